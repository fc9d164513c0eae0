package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Lock locks the rows of Tables that each row of Input is made of.
type Lock struct {
	cached
	Input  Node
	Tables []*query.Table
}

// lock locks the marked tables that were met since b.unlocked had first of them. A subquery that an
// enclosing query's clause reaches leaves that to it, unless it sorts or limits its rows.
func (b *builder) lock(input Node, s *query.Select, first int) Node {
	if len(b.unlocked) == first || s.Locking == nil && s.OrderBy == nil && s.Offset == nil && s.Limit == nil {
		return input
	}
	n := &Lock{Input: input, Tables: slices.Clone(b.unlocked[first:])}
	b.unlocked, b.LeaderOnly = b.unlocked[:first], true
	padded := paddedColumns(PushDown(input, nil))
	for _, table := range n.Tables {
		if b.Used.Add(table.RowID); padded.Has(table.RowID) && b.err == nil {
			b.err = pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", table.Lock)
		}
	}
	return n
}

// paddedColumns returns the columns that an outer join in n may fill with NULL.
func paddedColumns(n Node) (padded ColumnSet) {
	if join, ok := n.(*Join); ok && join.Kind == query.FullJoin {
		return outputOf(join)
	} else if ok && join.Kind != query.InnerJoin {
		return paddedColumns(join.Left).Union(outputOf(join.Right))
	}
	inputs, _ := parts(n)
	for _, input := range inputs {
		padded = padded.Union(paddedColumns(input))
	}
	return padded
}
