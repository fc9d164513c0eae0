package planner

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// presorted is how many leading keys of an order a node's rows are known to follow. For a partial
// node that is within each participant.
func presorted(n plan.Node, order []query.SortKey) int {
	switch n := n.(type) {
	case *plan.IndexScan:
		return commonKeys(n.Order, order)
	case *plan.Sort:
		return commonKeys(n.Keys, order)
	case *plan.Gather:
		return commonKeys(n.Keys, order)
	case *plan.Append:
		return commonKeys(n.Keys, order)
	case *plan.Project:
		return presorted(n.Input(), beforeRenaming(order, n.Items))
	case *plan.Filter, *plan.Limit, *plan.Unique, *plan.NestedLoop, *plan.Window:
		return presorted(n.Info().Input(), order)
	case *plan.HashJoin:
		if n.KeepsOrder {
			return presorted(n.Input(), order)
		}
	case *plan.MergeJoin:
		if n.Kind.KeepsUnmatchedInner() {
			return 0
		}
		outer := slices.Clone(order)
		for i, key := range order {
			if k := slices.Index(n.InnerKeys, key); k >= 0 && n.Kind == plan.InnerJoin {
				outer[i] = n.OuterKeys[k]
			}
		}
		return max(commonKeys(n.OuterKeys, outer), presorted(n.Input(), outer))
	}
	return 0
}

func beforeRenaming(order []query.SortKey, items []logical.Item) []query.SortKey {
	order = slices.Clone(order)
	for _, item := range items {
		for i, key := range order {
			if source, renames := item.Expr.(*expr.Column); renames && item.ID == key.Column {
				order[i].Column = source.ID
			}
		}
	}
	return order
}

func commonKeys(a, b []query.SortKey) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// hurries reports whether only the first rows in an order are wanted.
func (p *planner) hurries(order []query.SortKey) bool {
	return len(order) > 0 && p.limitedBy.Has(order[0].Column)
}

// sort orders a node's rows, making use of the order that they have. limit may be nil.
func (p *planner) sort(input plan.Node, keys []query.SortKey, limit *plan.Limit, wanted float64) plan.Node {
	leading, in := presorted(input, keys), input.Info()
	if leading == len(keys) {
		return input
	}
	perRow := func(rows float64) float64 {
		kept := max(2, rows)
		if limit != nil {
			kept = max(2, min(kept, wanted))
		}
		return sortKeyCost + (compareCost*math.Log2(kept)+2*copyCost(in.Width))*kept/max(2, rows)
	}
	if leading == 0 || !p.Settings.EnableIncrementalSort {
		n := &plan.Sort{Base: blocking(input, perRow(in.Rows)), Keys: keys, Limit: limit}
		penalize(&n.Base, p.Settings.EnableSort)
		return n
	}
	// Groups are seldom of one size, and the first that is met is likely a large one.
	const skew, fewest = 2, 32
	group := min(in.Rows, max(fewest, skew*in.Rows/p.Groups(logical.SortColumns(keys[:leading]), in.Rows)))
	n := &plan.Sort{Base: above(input, restartCost, perRow(group)), Keys: keys, Presorted: leading, Limit: limit}
	n.Startup = costOf(n, group)
	return n
}

// sorted gives the cheapest way to get the first wanted rows in order. limit may be nil.
func (p *planner) sorted(input paths, keys []query.SortKey, limit *plan.Limit, wanted float64) plan.Node {
	if input.wholeIsSorted {
		return cheapest(wanted, input.whole, input.sorted)
	}
	best := cheapest(wanted, input.sorted, p.sort(p.complete(input, allRows), keys, limit, wanted))
	if input.leading != nil {
		best = cheapest(wanted, best, p.sort(input.leading, keys, limit, wanted))
	}
	if input.partial == nil {
		return best
	}
	return cheapest(wanted, best, p.gather(p.sortedShare(input, keys, limit, wanted), input.rows(), keys))
}

// sortedShare is sorted for each participant's rows.
func (p *planner) sortedShare(input paths, keys []query.SortKey, limit *plan.Limit, wanted float64) plan.Node {
	best := p.sort(input.partial, keys, limit, wanted)
	if input.leadingPartial == nil {
		return best
	}
	return cheapest(wanted, best, p.sort(input.leadingPartial, keys, limit, wanted))
}

// armOrder translates the order of a UNION ALL for one of its arms. It is nil if that cannot give it.
func (p *planner) armOrder(order []query.SortKey, columns []expr.ColumnID, arm logical.Body) []query.SortKey {
	own := slices.Clone(order)
	for i, key := range order {
		place := slices.Index(columns, key.Column)
		if place < 0 {
			return nil
		}
		own[i].Column = arm.Output[place]
	}
	if p.hurries(order) {
		p.limitedBy.Add(own[0].Column)
	}
	return own
}

// sortedArm plans an input of an Append that is in order. It starts no workers, as there may be many.
func (p *planner) sortedArm(ps paths, order []query.SortKey) plan.Node {
	ps.partial = nil
	return p.sorted(ps, order, nil, sortedGoal)
}

// mergeInputs makes a Merge Append of an Append whose inputs are each in the order.
func mergeInputs(n *plan.Append, order []query.SortKey) *plan.Append {
	n.Keys, n.Startup = order, 0
	for _, input := range n.Inputs {
		n.Startup += input.Info().Startup + restartCost
	}
	n.Total += float64(len(n.Inputs))*restartCost + n.Rows*(sortKeyCost+2*compareCost*math.Log2(float64(len(n.Inputs)))+2*copyCost(n.Width))
	return n
}

// savesSort reports whether a sorted node got its order other than by sorting all its rows.
func savesSort(n plan.Node) bool {
	sort, sorts := n.(*plan.Sort)
	return !sorts || sort.Presorted > 0
}

// passDown tells the sorts and workers whose rows all reach a Limit how many it can use.
func passDown(limit *plan.Limit, n plan.Node) {
	switch n := n.(type) {
	case *plan.Sort:
		n.Limit = limit
	case *plan.Gather:
		n.Limit = limit
		passDown(limit, n.Input())
	case *plan.Project, *plan.Append:
		for _, input := range n.Info().Inputs {
			passDown(limit, input)
		}
	}
}
