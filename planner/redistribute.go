package planner

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

const (
	meetingCost = 30.0  // the participants' wait for each other
	dealingCost = 0.004 // choosing a row's partition, given the hash

	// keysPerParticipant is how many distinct keys it takes to give each about the same number of rows.
	keysPerParticipant = 4
	// manyGroups are too many partial results for the leader to merge in no time.
	manyGroups = 2000
)

func (p *planner) refs(columns []expr.ColumnID) []expr.Expr {
	exprs := make([]expr.Expr, len(columns))
	for i, id := range columns {
		exprs[i] = p.tree.Columns.Ref(id)
	}
	return exprs
}

// redistribute brings the rows of a partial node that have equal keys to one participant.
func (p *planner) redistribute(partial plan.Node, keys []expr.Expr) plan.Node {
	if isDealtBy(partial, keys) {
		return partial
	}
	in := partial.Info()
	perRow := dealingCost + hashCost*float64(len(keys)) + p.evalCost(keys...) + copyCost(in.Width)
	if in.Rows*p.participants(in.Workers)*float64(in.Width) > float64(p.Settings.WorkMem) {
		perRow += 4 * copyCost(in.Width)
	}
	n := &plan.Redistribute{Base: blocking(partial, perRow), Keys: keys}
	n.Startup, n.Total = n.Startup+meetingCost, n.Total+meetingCost
	return n
}

// isDealtBy reports whether rows with equal keys are with one participant already.
func isDealtBy(n plan.Node, keys []expr.Expr) bool {
	switch n := n.(type) {
	case *plan.Redistribute:
		return !slices.ContainsFunc(n.Keys, func(own expr.Expr) bool {
			return !slices.ContainsFunc(keys, func(key expr.Expr) bool { return expr.Equal(own, key) })
		})
	case *plan.Window, *plan.Sort, *plan.Project, *plan.Filter, *plan.Aggregate:
		return isDealtBy(n.Info().Input(), keys)
	}
	return false
}

func (p *planner) spreads(distinct float64, partial plan.Node) bool {
	return distinct >= keysPerParticipant*p.participants(partial.Info().Workers)
}

// parallelGroups has the participants do as much of an aggregation as pays.
func (p *planner) parallelGroups(template plan.Aggregate, partial plan.Node, groups float64) (ps paths) {
	if !slices.ContainsFunc(template.Aggregates, needsAllRows) {
		template.States = p.stateColumns(template.Aggregates)
		results := p.partialGroups(template, partial, groups)
		ps.whole = p.grouping(template, plan.Finalize, p.gatherAll(results), groups)
		if groups >= manyGroups {
			ps.partial = p.ownMergedGroups(template, partial, results, groups)
		}
		return ps
	}
	if fewer := p.withoutRepeats(template, partial); fewer != nil {
		partial, ps.whole = fewer, p.grouping(template, plan.Simple, p.gatherAll(fewer), groups)
	}
	if p.spreads(groups, partial) {
		ps.partial = p.ownGroups(template, plan.Simple, partial, groups)
	}
	if args := distinctArguments(template.Aggregates); args != nil && p.spreads(p.Distinct(args[0]), partial) {
		template.States = p.stateColumns(template.Aggregates)
		results := p.partialGroups(template, p.redistribute(partial, append(p.refs(template.Keys), args...)), groups)
		ps.whole = cheapest(allRows, ps.whole, p.grouping(template, plan.Finalize, p.gatherAll(results), groups))
	}
	return ps
}

// ownMergedGroups is ownGroups for aggregates whose partial results can be merged.
func (p *planner) ownMergedGroups(template plan.Aggregate, partial, results plan.Node, groups float64) plan.Node {
	if slices.ContainsFunc(template.Keys, p.IsGuessed) {
		// A guess is an upper bound. Grouping twice then loses little if it is right, and gains much if it is not.
		const overestimate = 4
		return p.ownGroups(template, plan.Finalize, p.partialGroups(template, partial, groups/overestimate), groups)
	}
	merged := p.ownGroups(template, plan.Finalize, results, groups)
	template.States = nil
	return cheapest(allRows, merged, p.ownGroups(template, plan.Simple, partial, groups))
}

// ownGroups has each participant complete a share of the groups.
func (p *planner) ownGroups(template plan.Aggregate, phase plan.AggregatePhase, partial plan.Node, groups float64) plan.Node {
	if len(template.Keys) == 0 {
		return nil
	}
	return p.grouping(template, phase, p.redistribute(partial, p.refs(template.Keys)), p.share(groups, partial.Info().Workers))
}

// gatherAll collects rows whose number is known only for each participant.
func (p *planner) gatherAll(partial plan.Node) plan.Node {
	in := partial.Info()
	return p.gather(partial, in.Rows*p.participants(in.Workers), nil)
}

// withoutRepeats has each participant drop the rows that no aggregate would take twice. It returns
// nil if some aggregate would, or few rows repeat.
func (p *planner) withoutRepeats(template plan.Aggregate, partial plan.Node) plan.Node {
	if template.Sets != nil {
		return nil
	}
	columns := logical.SetOf(template.Keys...)
	for _, a := range template.Aggregates {
		if !a.Distinct || a.Filter != nil || slices.ContainsFunc(logical.AggregateInputs(a), isComputed) {
			return nil
		}
		columns = columns.Union(logical.ColumnsOf(a.Args...))
	}
	distinct := plan.Aggregate{Keys: columns.Minus(logical.SetOf(template.Carried...)).List(), Carried: template.Carried}
	in := partial.Info()
	const leastRepeats = 4
	if rows := p.Groups(distinct.Keys, in.Rows*p.participants(in.Workers)); rows*leastRepeats <= in.Rows {
		return p.partialGroups(distinct, partial, rows)
	}
	return nil
}

func isComputed(e expr.Expr) bool {
	_, plain := e.(*expr.Column)
	return !plain
}

// distinctArguments returns those that all the DISTINCT aggregates have, or nil. Partial results
// can then be merged, provided that no two participants have rows with the same arguments.
func distinctArguments(aggregates []*query.Aggregate) (args []expr.Expr) {
	for _, a := range aggregates {
		plain := *a
		plain.Distinct = false
		switch {
		case needsAllRows(&plain) || a.Func.Aggregate.Collects:
			return nil
		case !a.Distinct:
			continue
		case args != nil && !slices.EqualFunc(args, a.Args, expr.Equal):
			return nil
		}
		// They are evaluated once more, and for the rows that FILTER rejects too.
		if args = a.Args; slices.ContainsFunc(args, func(e expr.Expr) bool { return logical.Volatile(e) || a.Filter != nil && isComputed(e) }) {
			return nil
		}
	}
	return args
}

// keepingCost is what aggregates spend on each of some rows that they must remember or sort.
func keepingCost(aggregates []*query.Aggregate, rows float64) (cost float64) {
	for _, a := range aggregates {
		if a.Distinct {
			cost += hashInsertCost + missCost(rows, 8)
		}
		if len(a.OrderBy)+len(a.WithinGroup) > 0 {
			cost += sortKeyCost + compareCost*math.Log2(max(2, rows))
		}
	}
	return cost
}

// ownPartitions gives each participant whole partitions of a window's input, in its order. It returns
// nil if there are too few.
func (p *planner) ownPartitions(n *logical.Window, input paths) plan.Node {
	columns := logical.SortColumns(n.PartitionBy)
	if input.partial == nil || len(columns) == 0 || !p.spreads(p.Groups(columns, input.rows()), input.partial) {
		return nil
	}
	return p.sort(p.redistribute(input.partial, p.refs(columns)), n.Keys(), nil, allRows)
}
