package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

func (p *planner) window(n *logical.Window, order []query.SortKey) paths {
	keys := n.Keys()
	asked := keys
	if _, stacked := n.Input.(*logical.Window); stacked && len(keys) == 0 {
		asked = order // The window below has one order, whatever is asked of it.
	}
	input := p.inputOf(n, n.Input, asked)
	p.Derived(n.Results(), input.rows())
	perRow := sortKeyCost * float64(len(n.Calls))
	for _, call := range n.Calls {
		perRow += p.evalCost(call.Inputs()...)
	}
	over := func(rows plan.Node) plan.Node {
		base := above(rows, restartCost, perRow+2*copyCost(rows.Info().Width))
		base.Width += p.width(n.Results())
		return &plan.Window{Base: base, Windowing: n.Windowing}
	}
	serially := func(wanted float64) plan.Node {
		switch {
		case len(keys) > 0:
			return over(p.sorted(input, keys, nil, wanted))
		case input.wholeIsSorted:
			return over(input.whole)
		}
		return over(p.complete(input, wanted))
	}
	ps := paths{whole: serially(allRows), wholeIsSorted: len(keys) == 0 && input.wholeIsSorted}
	if rows := p.ownPartitions(n, input); rows != nil {
		ps.partial = over(rows)
	}
	if len(order) > 0 && len(order) <= len(keys) && slices.Equal(order, keys[:len(order)]) {
		if ps.sorted, ps.wholeIsSorted = serially(sortedGoal), true; ps.partial != nil {
			ps.whole = cheapest(allRows, ps.whole, p.gather(ps.partial, ps.rows(), order))
		}
	}
	return ps
}

// firstWindowRows is firstRows for a window, which may start sooner over an index than over a sort.
func (p *planner) firstWindowRows(n *logical.Window, wanted float64) plan.Node {
	ps := p.window(n, n.Keys())
	return cheapest(wanted, p.complete(ps, wanted), ps.sorted)
}

// windowReads returns the columns that a window reads, once it has dropped the calls that are not needed.
func (p *planner) windowReads(n *plan.Window, needed logical.ColumnSet) logical.ColumnSet {
	n.Calls = slices.DeleteFunc(slices.Clone(n.Calls), func(call *query.WindowCall) bool {
		return !needed.Has(call.ID) && !slices.ContainsFunc(call.Inputs(), logical.Volatile)
	})
	return sortColumns(n.Keys()).Union(p.evaluated(n.Exprs()...))
}
