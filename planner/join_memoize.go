package planner

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
)

const (
	memoLookupCost = 0.05
	memoInsertCost = 0.3
	// memoEntryBytes is what an entry takes besides its rows.
	memoEntryBytes = 80
	// fewestMemoCalls spares small queries the estimate.
	fewestMemoCalls = 16
)

// memoized returns the inner input of a nested loop that starts it so many times, and the mean cost
// of a start. That is a Memoize if at least half the starts are expected to be hits.
func (p *planner) memoized(inner plan.Node, params []expr.ColumnID, calls, wanted float64) (plan.Node, float64) {
	cost := costOf(inner, wanted)
	if !p.Settings.EnableMemoize || calls < fewestMemoCalls || len(params) == 0 {
		return inner, cost
	}
	in, distinct := inner.Info(), p.Groups(params, calls)
	rows := min(in.Rows, wanted)
	capacity := float64(p.Settings.WorkMem) / 2 / (memoEntryBytes + rows*float64(in.Width))
	hits := (1 - distinct/calls) * min(1, capacity/distinct)
	mean := memoLookupCost + (1-hits)*(cost+memoInsertCost+rows*copyCost(in.Width))
	if hits < 0.5 || mean >= cost {
		return inner, cost
	}
	// What a disabled node costs is not for a cache to save.
	if cost >= disabledCost {
		mean = cost
	}
	return &plan.Memoize{Base: above(inner, memoLookupCost, 0), FirstRow: wanted == 1}, mean
}
