package planner

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

func (p *planner) aggregate(n *logical.Aggregate, order []query.SortKey) paths {
	template := plan.Aggregate{Aggregates: n.Aggregates}
	template.Keys, template.Carried = p.Determinants(n.Keys)
	keyOrder, givesOrder := groupOrder(template.Keys, order)
	input := p.inputOf(n, n.Input, keyOrder)
	groups := p.Groups(template.Keys, input.rows())
	p.Derived(logical.AggregateColumns(n.Aggregates), groups)

	ps := p.hashedGroups(template, input, groups)
	ps.consider(p.aggregateByPartition(n, template, groups))
	if len(template.Keys) == 0 {
		if first := p.extremeRow(n); first != nil {
			ps.consider(paths{whole: p.grouping(template, plan.Simple, first, 1)})
		}
		return ps
	}
	template.Sorted = true
	sorted := p.grouping(template, plan.Simple, p.sorted(input, keyOrder, nil, allRows), groups)
	if ps.consider(paths{whole: sorted}); givesOrder {
		if ps.sorted = sorted; input.leading != nil && p.hurries(order) {
			ps.sorted = p.grouping(template, plan.Simple, p.sorted(input, keyOrder, nil, sortedGoal), groups)
		}
	}
	return ps
}

// hashedGroups has the ways to group rows that come in any order.
func (p *planner) hashedGroups(template plan.Aggregate, input paths, groups float64) paths {
	ps := paths{whole: p.grouping(template, plan.Simple, p.complete(input, allRows), groups)}
	if input.partial != nil {
		ps.consider(p.parallelGroups(template, input.partial, groups))
	}
	return ps
}

// groupOrder chooses an order that brings equal keys together: the wanted one, if it can.
func groupOrder(keys []expr.ColumnID, wanted []query.SortKey) (order []query.SortKey, isWanted bool) {
	isWanted = len(wanted) > 0 && !slices.ContainsFunc(wanted, func(k query.SortKey) bool { return !slices.Contains(keys, k.Column) })
	if isWanted {
		order = slices.Clone(wanted)
	}
	for _, key := range keys {
		if !slices.ContainsFunc(order, func(k query.SortKey) bool { return k.Column == key }) {
			order = append(order, query.SortKey{Column: key})
		}
	}
	return order, isWanted
}

func needsAllRows(a *query.Aggregate) bool {
	return a.Distinct || len(a.OrderBy) > 0 || a.Func.Aggregate.StateTypes == nil || a.Func.Aggregate.StateTypes(typesOf(a.Args)) == nil
}

func typesOf(exprs []expr.Expr) []*types.Type {
	list := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type()
	}
	return list
}

// stateColumns makes the columns of each aggregate's partial result.
func (p *planner) stateColumns(aggregates []*query.Aggregate) [][]expr.ColumnID {
	states := make([][]expr.ColumnID, len(aggregates))
	for i, aggregate := range aggregates {
		for _, t := range aggregate.Func.Aggregate.StateTypes(typesOf(aggregate.Args)) {
			states[i] = append(states[i], p.tree.Columns.New(expr.Of(t)))
		}
	}
	return states
}

// partialGroups gives each participant's partial results.
func (p *planner) partialGroups(template plan.Aggregate, partial plan.Node, groups float64) plan.Node {
	in := partial.Info()
	// Half-way between groups that every participant meets and groups that only one does, unless they follow the table's order.
	scattered, alone := 0.5, p.share(groups, in.Workers)
	if groups >= manyGroups && len(template.Keys) > 0 {
		scattered *= 1 - math.Abs(p.Correlation(template.Keys[0]))
	}
	return p.grouping(template, plan.Partial, partial, min(in.Rows, alone+scattered*(groups-alone)))
}

func (p *planner) grouping(n plan.Aggregate, phase plan.AggregatePhase, input plan.Node, groups float64) plan.Node {
	width := p.width(slices.Concat(n.Keys, n.Carried)) + 8*len(n.Aggregates)
	perRow := accumulateCost*float64(len(n.Aggregates)) + hashCost*float64(len(n.Keys))
	if phase != plan.Finalize {
		perRow += p.evalCost(logical.AggregateInputs(n.Aggregates...)...) + keepingCost(n.Aggregates, input.Info().Rows)
	}
	if n.Sorted {
		n.Base = above(input, restartCost, perRow)
	} else {
		n.Base = blocking(input, perRow+missCost(groups, width))
		penalize(&n.Base, p.Settings.EnableHashAgg || len(n.Keys) == 0)
	}
	n.Phase, n.Rows, n.Width = phase, groups, width
	n.Total += groups * (hashInsertCost + copyCost(width))
	return &n
}

// extremeRow finds through an index the only row that a lone min or max needs, or returns nil.
func (p *planner) extremeRow(n *logical.Aggregate) plan.Node {
	if len(n.Aggregates) != 1 || !isScan(n.Input) || logical.PropertiesOf(n).Volatile {
		return nil
	}
	aggregate := n.Aggregates[0]
	if aggregate.Filter != nil || aggregate.Func.Name != "min" && aggregate.Func.Name != "max" {
		return nil
	}
	column, ok := aggregate.Args[0].(*expr.Column)
	if !ok {
		return nil
	}
	descending := aggregate.Func.Name == "max"
	order := []query.SortKey{{Column: column.ID, Order: types.Order{Descending: descending, NullsFirst: descending, Collator: aggregate.Func.Collation.Collator}}}
	sorted := p.paths(logical.PushDown(n.Input, []expr.Expr{&expr.IsNull{Arg: column, Not: true}}), order).sorted
	if sorted == nil {
		return nil
	}
	limit := &plan.Limit{Base: above(sorted, 0, 0), Count: &expr.Const{Typed: expr.Of(types.Int8), Value: types.IntValue(1)}}
	limit.Rows, limit.Total = 1, costOf(sorted, 1)
	return limit
}

func isScan(n logical.Node) bool { return scannedTable(n) != nil }

// scannedTable returns the table that n only reads and filters, or nil.
func scannedTable(n logical.Node) *query.Table {
	switch n := n.(type) {
	case *logical.Filter:
		return scannedTable(n.Input)
	case *logical.Scan:
		return n.Table
	}
	return nil
}
