package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// A recursion is a CTE that reads itself, while it is being bound. Its columns are known, and it
// comes into sight, once its first term is bound.
type recursion struct {
	cte    *query.CTE
	syntax *pg.CommonTableExpr
	first  []expr.Typed    // the types of the first term
	added  []expr.ColumnID // by SEARCH and CYCLE

	ref      *query.CTERef // by which it reads itself
	refScope *scope
}

func (b *binder) recursiveItem(cte *query.CTE, n *pg.CommonTableExpr) error {
	r := &recursion{cte: cte, syntax: n}
	defer swap(&b.scope.recursion, r)()
	sel, err := b.selection(n.Ctequery.GetSelectStmt())
	if err != nil {
		return err
	}
	union := sel.From[0].(*query.SetOp)
	for i, id := range union.Columns {
		if first, overall := r.first[i], b.columns[id].Typed; first != overall {
			return pgerr.New(pgerr.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				cte.Name, i+1, expr.TypeName(b.Style.Names, first), expr.TypeName(b.Style.Names, overall)).
				WithHint("Cast the output of the non-recursive term to the correct type.").At(sel.places[i])
		}
		if first, overall := b.collationOf(b.column(cte.Query.Targets[i].ID)), b.collationOf(b.column(id)); first.OID != overall.OID {
			return pgerr.New(pgerr.CollationMismatch, `recursive query "%s" column %d has collation "%s" in non-recursive term but collation "%s" overall`,
				cte.Name, i+1, b.collationName(first.OID), b.collationName(overall.OID)).
				WithHint("Use the COLLATE clause to set the collation of the non-recursive term.").At(sel.places[i])
		}
	}
	if cte.Query, cte.Recursion.Union = sel.Select, union; r.added != nil {
		cte.Recursion.Union, err = b.track(r, union)
	}
	return err
}

// startRecursion follows the binding of a set operation's left side, which may be the first term of a recursion.
func (b *binder) startRecursion(stmt *pg.SelectStmt, left *selection) error {
	owner := b.scope.parent
	r := owner.recursion
	if r == nil || r.syntax.Ctequery.GetSelectStmt() != stmt {
		return nil
	}
	// Until the whole query is bound, one that only has the columns stands in for it.
	r.cte.Query, r.cte.Recursion = &query.Select{}, &query.Recursion{}
	for i, output := range left.Outputs() {
		e, err := b.coerce.Known(left.target(i))
		if err != nil {
			return err
		}
		r.first, r.cte.Query.Targets = append(r.first, expr.TypeOf(e)), append(r.cte.Query.Targets, b.newTarget(output.Name, e))
	}
	if err := b.declareCTE(owner, r.cte, r.syntax.Location); err != nil {
		return err
	}
	err := b.trackingClauses(r)
	r.cte.Recursion.Union = &query.SetOp{Columns: append(outputIDs(r.cte.Query), r.added...)}
	return err
}

// refuseRecursiveAggregates refuses the aggregates of a query that reads a work table.
func (b *binder) refuseRecursiveAggregates() error {
	s := b.scope
	if !s.readsWorkTable || s.aggregates == nil {
		return nil
	}
	err := pgerr.New(pgerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	if i := slices.IndexFunc(b.references, func(v value) bool { return expr.Equal(v.Expr, b.column(s.aggregates[0].ID)) }); i >= 0 {
		return err.At(b.references[i].At)
	}
	return err
}
