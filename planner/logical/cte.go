package logical

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// RecursiveUnion gives the rows of First, and then runs Next over those that it gave last, until
// there are none. It is always the whole body of a CTE.
type RecursiveUnion struct {
	cached
	All         bool
	First, Next Body
	Columns     []expr.ColumnID
	// Iteration is a column whose value is never the same for two runs of Next. To read the work table
	// is to read it, so whatever is kept while outer columns stay the same is never kept for too long.
	Iteration expr.ColumnID
}

// WorkTableScan reads the rows that a RecursiveUnion gave in its last iteration.
type WorkTableScan struct {
	cached
	Alias     string
	Columns   []expr.ColumnID
	Iteration *expr.Column // of its union
}

// cteRef inlines a CTE that is read once, unless that was forbidden or would change its effects.
func (b *builder) cteRef(ref *query.CTERef, nullable bool) Node {
	if ref.WorkTable {
		return &WorkTableScan{Alias: ref.Alias, Columns: ref.Columns, Iteration: b.Columns.Ref(b.iterations[ref.CTE])}
	}
	cte := b.ctes[ref.CTE]
	if cte != nil {
		return &CTEScan{CTE: cte, Alias: ref.Alias, Columns: ref.Columns}
	}
	if cte = (&CTE{Name: ref.CTE.Name}); ref.CTE.Recursion != nil {
		cte.Body = b.recursiveUnion(ref.CTE)
	} else {
		outputs := targetIDs(ref.CTE.Query.Outputs())
		root := b.query(ref.CTE.Query, nullable)
		if ref.CTE.References <= 1 && ref.CTE.Materialize != query.MaterializeAlways && PropertiesOf(root).Repeatable() {
			for i, id := range ref.Columns {
				b.inlined[id] = b.inlined[outputs[i]]
			}
			return root
		}
		cte.Root, cte.Output = b.materialize(root, outputs)
	}
	b.ctes[ref.CTE] = cte
	b.Restricted = b.Restricted || ref.CTE.Recursion != nil || !PropertiesOf(cte.Root).Free.Empty()
	return &CTEScan{CTE: cte, Alias: ref.Alias, Columns: ref.Columns}
}

func (b *builder) recursiveUnion(cte *query.CTE) Body {
	op := cte.Recursion.Union
	n := &RecursiveUnion{All: op.All, Columns: op.Columns, Iteration: b.Columns.New(expr.Of(types.Int8))}
	if b.iterations == nil {
		b.iterations = map[*query.CTE]expr.ColumnID{}
	}
	b.iterations[cte] = n.Iteration
	n.First, n.Next = b.body(op.Left), b.body(op.Right)
	return Body{Root: n, Output: n.Columns}
}

// sharesCorrelated reports whether a query has a CTE that reads outer columns, and has several readers.
// They must then stay together, so that they all read the rows for one outer row before those for the next.
func (b *builder) sharesCorrelated(s *query.Select) bool {
	for _, bound := range s.With {
		if cte := b.ctes[bound]; cte != nil && bound.References > 1 && !PropertiesOf(cte.Root).Free.Empty() {
			return true
		}
	}
	return false
}

// renewed lists the CTEs of a query that are volatile and read outer columns.
func (b *builder) renewed(s *query.Select) (ctes []*CTE) {
	for _, bound := range s.With {
		if cte := b.ctes[bound]; cte != nil && PropertiesOf(cte.Root).Volatile && !PropertiesOf(cte.Root).Free.Empty() {
			ctes = append(ctes, cte)
		}
	}
	return ctes
}
