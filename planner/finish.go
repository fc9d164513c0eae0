package planner

import (
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// finish completes the chosen nodes of a query, and of the subqueries and CTEs that it reads.
func (p *planner) finish(body plan.Body, fixed ...expr.ColumnID) {
	defer func(outer logical.ColumnSet) { p.fixed = outer }(p.fixed)
	p.fixed = logical.SetOf(fixed...)
	earlier := len(p.leaderPlans)
	p.prune(body.Root, logical.SetOf(body.Result...))
	p.setLeaderPlansAside(body.Root, earlier)
	p.addKeyFilters(body.Root)
}

// prune sets the output of n, which must have those of the needed columns that it can give, and
// drops what only other columns would take. It returns the outer columns that n reads.
func (p *planner) prune(n plan.Node, needed logical.ColumnSet) (free logical.ColumnSet) {
	base := n.Info()
	free = p.reads(n, needed)
	if gather, ok := n.(*plan.Gather); ok {
		defer func(earlier int) { gather.InitPlans = slices.Clone(p.leaderPlans[earlier:]) }(len(p.leaderPlans))
		p.gathered, p.result.Gathers = p.gathered+1, true
		defer func() { p.gathered-- }()
	}
	var available []expr.ColumnID
	wanted := needed.Union(free)
	for _, input := range base.Inputs {
		free = free.Union(p.prune(input, wanted))
		available = append(available, input.Info().Output...)
	}
	all, choose := outputs(n, available)
	if base.Output = all; choose {
		base.Output = slices.DeleteFunc(slices.Clone(all), func(id expr.ColumnID) bool { return !needed.Has(id) })
	}
	base.Width = p.width(base.Output)
	free = free.Minus(logical.SetOf(available...)).Minus(logical.SetOf(all...))
	switch n := n.(type) {
	case *plan.Hash:
		n.Reusable = free.Minus(p.fixed).Empty()
	case *plan.Memoize:
		n.Keys = free.List()
	case *plan.RecursiveUnion:
		free = free.Minus(logical.SetOf(n.Iteration))
	}
	return free
}

// outputs lists the columns that n has at hand, and says whether it can choose among them.
func outputs(n plan.Node, available []expr.ColumnID) (all []expr.ColumnID, choose bool) {
	switch n := n.(type) {
	case *plan.SeqScan:
		return n.Table.AllColumns(), true
	case *plan.IndexScan:
		return n.Table.AllColumns(), true
	case *plan.TidScan:
		return n.Table.AllColumns(), true
	case *plan.BitmapHeapScan:
		return n.Table.AllColumns(), true
	case *plan.Values:
		return n.Columns, true
	case *plan.WorkTableScan:
		return n.Columns, true
	case *plan.Sets:
		return append(available, logical.SetColumns(n.Calls, n.Ordinality)...), true
	case *plan.Project:
		for _, item := range n.Items {
			available = append(available, item.ID)
		}
		return available, true
	case *plan.Aggregate:
		all = slices.Concat(n.Keys, n.Carried)
		if n.Phase == plan.Partial {
			return append(all, slices.Concat(n.States...)...), false
		}
		return append(all, logical.AggregateColumns(n.Aggregates)...), false
	case *plan.Expand:
		all = slices.Concat(available, n.Keys(), n.GroupingColumns())
		return logical.SetOf(all...).List(), true
	case *plan.Window:
		return append(available, n.Results()...), true
	case *plan.Filter, *plan.Limit, *plan.Unique, *plan.LockRows, *plan.Memoize:
		return available, false
	case *plan.CTEScan, *plan.RecursiveUnion, *plan.Append, *plan.SetOp, *plan.Modify:
		return n.Info().Output, false
	}
	return available, true
}

// reads returns the columns that n itself reads, once it has dropped the work that is not needed.
func (p *planner) reads(n plan.Node, needed logical.ColumnSet) logical.ColumnSet {
	switch n := n.(type) {
	case *plan.SeqScan:
		return p.evaluated(append(n.Sample.Exprs(), n.Filter...)...)
	case *plan.IndexScan:
		// Only now is it known which columns nothing but the index's own conditions reads.
		n.Only = n.Only || p.covers(n, needed.Union(logical.ColumnsOf(n.Filter...)))
		return p.evaluated(slices.Concat(n.Filter, n.Conditions())...)
	case *plan.BitmapHeapScan:
		return p.evaluated(slices.Concat(n.Recheck, n.Filter)...)
	case *plan.BitmapIndexScan:
		return p.evaluated(n.Conditions()...)
	case *plan.BitmapAnd, *plan.BitmapOr, *plan.Memoize:
		return nil
	case *plan.TidScan:
		return p.evaluated(n.Filter...).Union(p.evaluated(n.Bound.Condition))
	case *plan.LockRows:
		return p.recheckReads(n.Recheck, needed)
	case *plan.Values:
		return p.evaluated(slices.Concat(n.List...)...)
	case *plan.Sets:
		var exprs []expr.Expr
		for _, call := range n.Calls {
			exprs = append(exprs, call.Call)
		}
		return p.evaluated(exprs...)
	case *plan.CTEScan:
		n.CTE.Scans, p.result.SharesCTEs = n.CTE.Scans+1, p.result.SharesCTEs || p.gathered > 0
		p.finishCTE(n.CTE)
		p.leaderPlans = append(p.leaderPlans, p.leaderPlansOf[n.CTE.Root]...)
		return logical.SetOf(n.CTE.Params...)
	case *plan.RecursiveUnion:
		return logical.SetOf(slices.Concat(n.Sources...)...)
	case *plan.WorkTableScan:
		return logical.SetOf(n.Union.Iteration)
	case *plan.Filter:
		return p.evaluated(n.Conditions...)
	case *plan.Project:
		n.Items = slices.DeleteFunc(slices.Clone(n.Items), func(item logical.Item) bool {
			return !needed.Has(item.ID) && !logical.Volatile(item.Expr)
		})
		return p.evaluated(logical.ItemExprs(n.Items)...)
	case *plan.HashJoin:
		return p.evaluated(slices.Concat(n.OuterKeys, n.Filter)...)
	case *plan.MergeJoin:
		return sortColumns(slices.Concat(n.OuterKeys, n.InnerKeys)).Union(p.evaluated(n.Filter...))
	case *plan.Hash:
		return p.evaluated(n.Keys...)
	case *plan.Redistribute:
		return p.evaluated(n.Keys...)
	case *plan.NestedLoop:
		return logical.SetOf(n.Params...)
	case *plan.Aggregate:
		dropUnreadAggregates(n, needed)
		keys := logical.SetOf(slices.Concat(n.Keys, n.Carried)...)
		if n.Phase == plan.Finalize {
			return keys.Union(logical.SetOf(slices.Concat(n.States...)...))
		}
		return keys.Union(p.evaluated(logical.AggregateInputs(n.Aggregates...)...))
	case *plan.Expand:
		return logical.SetOf(n.Sources()...)
	case *plan.Window:
		return p.windowReads(n, needed)
	case *plan.Sort:
		return sortColumns(n.Keys)
	case *plan.Gather:
		return sortColumns(n.Keys)
	case *plan.Unique:
		return logical.SetOf(n.Keys...)
	case *plan.Limit:
		return p.evaluated(n.Offset, n.Count).Union(sortColumns(n.Ties))
	case *plan.Append:
		dropUnneeded(n, needed.Union(sortColumns(n.Keys)))
		return logical.SetOf(slices.Concat(n.Sources...)...)
	case *plan.SetOp:
		return logical.SetOf(slices.Concat(n.Sources...)...)
	case *plan.Modify:
		return p.modifyReads(n)
	}
	panic(fmt.Sprintf("planner: unhandled %T", n))
}

func sortColumns(keys []query.SortKey) logical.ColumnSet {
	return logical.SetOf(logical.SortColumns(keys)...)
}

func dropUnreadAggregates(n *plan.Aggregate, needed logical.ColumnSet) {
	aggregates, states := n.Aggregates, n.States
	n.Aggregates, n.States = nil, nil
	for i, aggregate := range aggregates {
		if needed.Has(aggregate.ID) || slices.ContainsFunc(logical.AggregateInputs(aggregate), logical.Volatile) {
			if n.Aggregates = append(n.Aggregates, aggregate); states != nil {
				n.States = append(n.States, states[i])
			}
		}
	}
}

func dropUnneeded(n *plan.Append, needed logical.ColumnSet) {
	keep := func(columns []expr.ColumnID) (kept []expr.ColumnID) {
		for i, id := range n.Output {
			if needed.Has(id) {
				kept = append(kept, columns[i])
			}
		}
		return kept
	}
	for i, source := range n.Sources {
		n.Sources[i] = keep(source)
	}
	n.Output = keep(n.Output)
}

func (p *planner) modifyReads(n *plan.Modify) logical.ColumnSet {
	p.evaluated(n.Inserted, n.Updated) // They read the rows that are written.
	if n.OnConflict != nil {
		p.evaluated(n.OnConflict.Exprs()...) // They read nothing of the input.
	}
	assigned := logical.SetOf(n.Table.SystemColumns()...)
	for _, column := range n.Assigned {
		assigned.Add(n.Table.Columns[column])
	}
	columns := p.evaluated(logical.ItemExprs(n.Returning)...).Minus(assigned).Union(logical.SetOf(n.Values...))
	if n.Merging != nil {
		columns = columns.Union(p.evaluated(n.Merging.Exprs()...))
	}
	if n.ChangesView() {
		return columns.Union(logical.SetOf(n.Table.Columns...))
	}
	if n.Command != logical.Insert {
		columns.Add(n.Table.RowID)
		return columns.Union(p.recheckReads(n.Recheck, columns))
	}
	return columns
}

// evaluated returns the columns that expressions read, and finishes the subqueries in them.
func (p *planner) evaluated(exprs ...expr.Expr) logical.ColumnSet {
	for _, e := range exprs {
		if e == nil {
			continue
		}
		expr.Walk(e, func(e expr.Expr) bool {
			if s, ok := e.(*expr.Subquery); ok && p.subPlan(s).Number == 0 {
				sub := p.subPlan(s)
				p.within(sub.Correlated, func() { p.finish(sub.Body) })
				p.result.SubPlanCount++
				sub.Number = p.result.SubPlanCount
			} else if ok && p.gathered > 0 { // It was finished elsewhere, and may read a CTE.
				p.result.SharesCTEs = true
			}
			p.noteLeaderPlans(e)
			return true
		})
	}
	return logical.ColumnsOf(exprs...)
}
