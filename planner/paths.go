package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// paths holds the cheapest known ways to get the rows of one logical node.
type paths struct {
	whole   plan.Node // all the rows, without a Gather on top
	partial plan.Node // a share of them, or nil
	sorted  plan.Node // all of them in the order asked for, without a Sort on top, or nil
	// leading and leadingPartial, unless nil, may be in the order of the first keys asked for: see presorted.
	leading, leadingPartial plan.Node
	// wholeIsSorted says that whole is in that order too.
	wholeIsSorted bool
}

func (ps paths) rows() float64 { return ps.whole.Info().Rows }

// each puts a streaming node on top of every path.
func (ps paths) each(top func(input plan.Node) plan.Node) paths {
	for _, path := range []*plan.Node{&ps.whole, &ps.partial, &ps.sorted, &ps.leading, &ps.leadingPartial} {
		if *path != nil {
			*path = top(*path)
		}
	}
	return ps
}

// sortedGoal is the number of rows by which sorted paths are compared. They mostly win under a
// LIMIT, so starting soon counts for more than finishing soon.
const sortedGoal = 100

func (ps *paths) consider(other paths) {
	ps.whole, ps.wholeIsSorted = cheapest(allRows, ps.whole, other.whole), false
	ps.partial = cheapest(allRows, ps.partial, other.partial)
	ps.sorted = cheapest(sortedGoal, ps.sorted, other.sorted)
	ps.leading = cheapest(sortedGoal, ps.leading, other.leading)
	ps.leadingPartial = cheapest(allRows, ps.leadingPartial, other.leadingPartial)
}

// abandoned stands for the rest of a cancelled statement, whose plan is never run.
func abandoned() paths { return paths{whole: &plan.Values{}} }

// paths plans a node. order, if not nil, is an order that would save the caller a sort.
func (p *planner) paths(n logical.Node, order []query.SortKey) paths {
	if p.Env.Interrupted() != nil {
		return abandoned()
	}
	switch n := n.(type) {
	case *logical.Scan:
		return p.scan(n.Table, nil, order)
	case *logical.Filter:
		switch input := n.Input.(type) {
		case *logical.Scan:
			effects, rest := logical.SplitEffects(n.Conditions)
			return p.filter(p.filteredScan(input.Table, rest, order), effects)
		case *logical.Join:
			if input.Kind != query.FullJoin {
				return p.joinByPartition(n, func() paths { return p.joins(n, order) })
			}
		}
		return p.filter(p.paths(n.Input, order), n.Conditions)
	case *logical.Barrier:
		return p.paths(n.Input, order)
	case *logical.Extend:
		p.noteOrder(n.Items, order)
		return p.project(p.paths(n.Input, order), n.Items)
	case *logical.Join:
		if n.Kind == query.FullJoin {
			return p.joinByPartition(n, func() paths { return p.fullJoin(n) })
		}
		return p.joinByPartition(n, func() paths { return p.joins(n, order) })
	case *logical.Aggregate:
		return p.aggregate(n, order)
	case *logical.GroupingSets:
		return p.groupingSets(n)
	case *logical.Window:
		return p.window(n, order)
	case *logical.Sets:
		return p.sets(n, p.inputOf(n, n.Input, nil))
	case *logical.Append:
		return p.append(n.Inputs, n.Columns, order)
	}
	return paths{whole: p.onlyPath(n)}
}

// onlyPath plans the nodes that are never partial, and whose order is their own affair.
func (p *planner) onlyPath(n logical.Node) plan.Node {
	switch n := n.(type) {
	case *logical.Values:
		rows := float64(len(n.Rows))
		p.Derived(n.Columns, rows)
		return &plan.Values{Base: plan.Base{Rows: rows, Total: rows * hashInsertCost}, List: n.Rows, Columns: n.Columns}
	case *logical.CTEScan:
		return p.cteScan(n)
	case *logical.WorkTableScan:
		return p.workTableScan(n)
	case *logical.SampleScan:
		return p.sampleScan(n)
	case *logical.Sort, *logical.Lock:
		return p.firstRows(n, nil, allRows)
	case *logical.Limit:
		return p.limit(n)
	case *logical.Unique:
		unique := &plan.Unique{Base: above(p.complete(p.paths(n.Input, nil), allRows), 0, sortKeyCost), Keys: n.Keys}
		unique.Rows = p.Groups(n.Keys, unique.Rows)
		return unique
	case *logical.SetOp:
		op := &plan.SetOp{Append: *p.append([]logical.Body{n.Left, n.Right}, n.Columns, nil).whole.(*plan.Append), Kind: n.Kind, All: n.All}
		op.Total += op.Rows * hashInsertCost
		op.Startup, op.Rows = op.Total, op.Input().Info().Rows
		return op
	}
	panic(fmt.Sprintf("planner: unhandled %T", n))
}

func (p *planner) filter(input paths, conditions []expr.Expr) paths {
	if len(conditions) == 0 {
		return input
	}
	conditions = p.inEvaluationOrder(conditions)
	cost, selectivity := p.filterCost(conditions), p.Selectivity(conditions...)
	return p.toEvaluate(input, conditions...).each(func(input plan.Node) plan.Node {
		n := &plan.Filter{Base: above(input, 0, cost), Conditions: conditions}
		n.Rows = max(1, n.Rows*selectivity)
		return n
	})
}

// inEvaluationOrder puts first the conditions that reject the most rows for their cost. Those that
// may fail stay behind all others, as written, and subqueries come last.
func (p *planner) inEvaluationOrder(conditions []expr.Expr) []expr.Expr {
	if len(conditions) < 2 {
		return conditions
	}
	ranks := make(map[expr.Expr]float64, len(conditions))
	for _, e := range conditions {
		switch {
		case logical.Volatile(e) || logical.HasSubquery(e) && logical.MayFail(e):
			ranks[e] = 2
		case logical.MayFail(e):
			ranks[e] = 1
		default:
			ranks[e] = (p.Selectivity(e) - 1) / (p.evalCost(e) + fixedOperandCost)
		}
	}
	// Conditions on one column stay together, so that a range is tested in one pass.
	for _, e := range conditions {
		if c, ok := e.(*expr.Compare); ok && ranks[e] <= 0 && len(conditions) < 32 {
			for _, other := range conditions {
				if o, ok := other.(*expr.Compare); ok && ranks[other] <= 0 && expr.Equal(c.Left, o.Left) {
					ranks[e] = min(ranks[e], ranks[other])
				}
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(conditions), func(a, b expr.Expr) int { return cmp.Compare(ranks[a], ranks[b]) })
}

// filterCost is the cost for one input row of conditions that each see what the others left.
func (p *planner) filterCost(conditions []expr.Expr) (cost float64) {
	share := 1.0
	for _, condition := range conditions {
		cost += share * p.evalCost(condition)
		share *= p.Selectivity(condition)
	}
	return cost
}

func (p *planner) project(input paths, items []logical.Item) paths {
	for _, item := range items {
		p.Computed(item.ID, item.Expr)
	}
	exprs := logical.ItemExprs(items)
	cost := p.evalCost(exprs...)
	return p.toEvaluate(input, exprs...).each(func(input plan.Node) plan.Node { return &plan.Project{Base: above(input, 0, cost), Items: items} })
}

func (p *planner) sets(n *logical.Sets, input paths) paths {
	rows := 1.0
	for _, call := range n.Calls {
		rows = max(rows, p.SetRows(call.Call))
	}
	p.Derived(logical.SetColumns(n.Calls, n.Ordinality), rows)
	return input.each(func(input plan.Node) plan.Node {
		base := above(input, 0, restartCost+rows*hashCost)
		base.Rows *= rows
		return &plan.Sets{Base: base, Calls: n.Calls, Ordinality: n.Ordinality, Alias: n.Alias}
	})
}

func (p *planner) append(arms []logical.Body, columns []expr.ColumnID, order []query.SortKey) paths {
	var whole, sorted []plan.Node
	inputs := make([]paths, len(arms))
	for i, arm := range arms {
		own := p.armOrder(order, columns, arm)
		ps := p.paths(arm.Root, own)
		if inputs[i], whole = ps, append(whole, p.complete(ps, allRows)); len(own) > 0 {
			sorted = append(sorted, p.sortedArm(ps, own))
		}
	}
	serial := p.appendArms(arms, columns, whole)
	ps := paths{whole: serial}
	if !slices.ContainsFunc(arms, func(arm logical.Body) bool { return p.needsLeader(arm.Root) }) {
		ps.partial = p.partialAppend(serial, inputs)
	}
	p.Derived(columns, ps.rows())
	if slices.ContainsFunc(sorted, savesSort) {
		ps.sorted = mergeInputs(p.appendArms(arms, columns, sorted), order)
	}
	return ps
}

func (p *planner) appendArms(arms []logical.Body, columns []expr.ColumnID, inputs []plan.Node) *plan.Append {
	n := &plan.Append{Base: plan.Base{Inputs: inputs, Output: columns, Width: p.width(columns), Startup: inputs[0].Info().Startup}}
	for i, input := range inputs {
		n.Sources = append(n.Sources, arms[i].Output)
		n.Rows, n.Total = n.Rows+input.Info().Rows, n.Total+input.Info().Total
	}
	return n
}

// firstRows gives the cheapest way to get the first wanted rows of a node. limit may be nil.
func (p *planner) firstRows(n logical.Node, limit *plan.Limit, wanted float64) plan.Node {
	if p.Env.Interrupted() != nil {
		return abandoned().whole
	}
	switch n := n.(type) {
	case *logical.Sort:
		if wanted < allRows && len(n.Keys) > 0 {
			p.limitedBy.Add(n.Keys[0].Column)
		}
		return p.sorted(p.paths(n.Input, n.Keys), n.Keys, limit, wanted)
	case *logical.Lock:
		return p.lock(n, wanted)
	case *logical.Window:
		return p.firstWindowRows(n, wanted)
	case *logical.Extend:
		if _, sorted := n.Input.(*logical.Sort); sorted {
			return p.project(paths{whole: p.firstRows(n.Input, limit, wanted)}, n.Items).whole
		}
	case *logical.Sets: // Any number of its input's rows may give none.
		if _, sorted := n.Input.(*logical.Sort); sorted {
			return p.sets(n, paths{whole: p.firstRows(n.Input, nil, wanted)}).whole
		}
	}
	return p.complete(p.paths(n, nil), wanted)
}

func (p *planner) limit(n *logical.Limit) plan.Node {
	limit := &plan.Limit{Offset: n.Offset, Count: n.Count, Ties: n.Ties}
	for _, cte := range n.Renews {
		limit.Renews = append(limit.Renews, p.cte(cte))
	}
	offset, count := p.RowCount(n.Offset, 0), p.RowCount(n.Count, allRows)
	bound := limit
	if n.Ties != nil || p.restricted(n.Offset, n.Count) {
		bound = nil
	}
	input := p.firstRows(n.Input, bound, offset+count)
	if counts := []expr.Expr{n.Offset, n.Count}; bound != nil && n.Count != nil && !slices.ContainsFunc(counts, logical.Volatile) && !slices.ContainsFunc(counts, logical.HasSubquery) {
		passDown(limit, input)
	}
	limit.Base = above(input, 0, 0)
	limit.Rows, limit.Total = max(1, min(count, limit.Rows-offset)), costOf(input, offset+count)
	return limit
}
