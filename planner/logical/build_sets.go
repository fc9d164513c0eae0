package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// sets extends input by set-returning calls of a select list. Those that nest equally deep advance together.
func (b *builder) sets(input Node, calls []query.SetCall) Node {
	for len(calls) > 0 {
		pending := SetOf(SetColumns(calls, nil)...)
		ready, later := partition(calls, func(set query.SetCall) bool { return !ColumnsOf(set.Call).Intersects(pending) })
		input, calls = &Sets{Input: input, Calls: b.setCalls(ready)}, later
	}
	return input
}

func (b *builder) setCalls(calls []query.SetCall) []query.SetCall {
	calls = slices.Clone(calls)
	for i := range calls {
		call := *calls[i].Call
		call.Args, calls[i].Call = b.exprs(call.Args), &call
		b.noteSafety(&call)
	}
	return calls
}

// windowSets splits a query's set-returning calls into those that its windows' keys need, and the others.
func windowSets(s *query.Select) (before, after []query.SetCall) {
	var keys []expr.Expr
	for _, call := range s.WindowCalls {
		keys = append(keys, call.Window.PartitionBy...)
		for _, key := range call.Window.OrderBy {
			keys = append(keys, key.Expr)
		}
	}
	return query.SplitSets(s.Sets, keys...)
}

// setsFollowOrder reports whether the calls extend the rows that ORDER BY has sorted, and DISTINCT ON
// has kept. As in PostgreSQL they all do, unless a key needs one.
func setsFollowOrder(s *query.Select, calls []query.SetCall) bool {
	if len(calls) == 0 || len(s.OrderBy) == 0 || s.Distinct && s.DistinctOn == nil {
		return false
	}
	keys, sets := SetOf(append(SortColumns(s.OrderBy), s.DistinctOn...)...), SetOf(SetColumns(calls, nil)...)
	return !slices.ContainsFunc(s.Targets, func(t query.Target) bool { return keys.Has(t.ID) && ColumnsOf(t.Expr).Intersects(sets) })
}
