package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// minKeyFilterRows is the smallest table whose scan is worth filtering by a join's keys.
const minKeyFilterRows = 1000

// addKeyFilters lets each hash join that drops unmatched outer rows drop them in the scans instead.
// A join fills its table before it starts its outer input, so the filter is always ready in time.
func (p *planner) addKeyFilters(n plan.Node) {
	if p.rescanned { // A table that outlives a restart must not depend on one that does not.
		return
	}
	inputs := n.Info().Inputs
	switch n.(type) {
	case *plan.NestedLoop, *plan.RecursiveUnion:
		inputs = inputs[:1]
	}
	for _, input := range inputs {
		p.addKeyFilters(input)
	}
	join, ok := n.(*plan.HashJoin)
	if !ok || join.Kind.KeepsUnmatchedOuter() {
		return
	}
	hash := join.Hash()
	for _, key := range join.OuterKeys {
		number := -1
		if column, ok := key.(*expr.Column); ok && isInteger(column.Typ) && p.attachKeyFilter(join.Input(), column.ID, p.result.KeyFilters) {
			number = p.result.KeyFilters
			p.result.KeyFilters++
		}
		hash.KeyFilters = append(hash.KeyFilters, number)
	}
}

// attachKeyFilter gives a filter to the scans below n that produce the column, or one that a join
// equates with it. That is safe under outer joins too: a row that loses its match gets a NULL key,
// or has one that the filter rejects, and the join that made the filter drops it either way.
func (p *planner) attachKeyFilter(n plan.Node, column expr.ColumnID, number int) (attached bool) {
	attach := func(scan *plan.Scan) bool {
		if !slices.Contains(scan.Table.Columns, column) || p.Size(scan.Table).Rows < minKeyFilterRows || scan.Table.Relation.Computed {
			return false
		}
		scan.KeyFilters = append(scan.KeyFilters, plan.KeyFilter{Number: number, Column: column})
		return true
	}
	switch n := n.(type) {
	case *plan.SeqScan:
		return attach(&n.Scan)
	case *plan.IndexScan:
		return attach(&n.Scan)
	case *plan.BitmapHeapScan:
		return attach(&n.Scan)
	case *plan.Project:
		for _, item := range n.Items {
			if source, renames := item.Expr.(*expr.Column); renames && item.ID == column {
				column = source.ID
			}
		}
		return p.attachKeyFilter(n.Input(), column, number)
	case *plan.Append:
		if place := slices.Index(n.Output, column); n.Parent != nil && place >= 0 {
			for i, input := range n.Inputs {
				attached = p.attachKeyFilter(input, n.Sources[i][place], number) || attached
			}
		}
	case *plan.Filter, *plan.Hash, *plan.NestedLoop, *plan.Gather, *plan.Redistribute:
		return p.attachKeyFilter(n.Info().Input(), column, number)
	case *plan.Aggregate:
		return slices.Contains(n.Keys, column) && p.attachKeyFilter(n.Input(), column, number)
	case *plan.HashJoin:
		keys := [2][]expr.Expr{n.OuterKeys, n.Hash().Keys}
		for side, input := range n.Inputs {
			if !slices.Contains(input.Info().Output, column) && !logical.ColumnsOf(keys[side]...).Has(column) {
				continue
			}
			attached = p.attachKeyFilter(input, column, number)
			for i, key := range keys[side] {
				if own, other, ok := logical.ColumnEquality(&expr.Compare{Op: expr.Eq, Left: key, Right: keys[1-side][i]}); ok && own.ID == column {
					return p.attachKeyFilter(n.Inputs[1-side], other.ID, number) || attached
				}
			}
		}
	}
	return attached
}
