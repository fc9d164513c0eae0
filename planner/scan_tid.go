package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// byRowID gives the path that fetches the rows which a condition on ctid names, if there is one.
func (s *tableScan) byRowID() paths {
	for i, condition := range s.conditions {
		bound, ok := boundOf(condition, s.table, []expr.ColumnID{s.table.RowID})
		if !ok || bound.Op != expr.Eq {
			continue
		}
		bound.Value = s.guarded(bound.Value, s.conditions[:i])
		rest, rows := slices.Delete(slices.Clone(s.conditions), i, i+1), 1.0
		if bound.Any {
			rows = s.ArrayLength(bound.Value)
		}
		s.rows = min(s.rows, rows)
		work := rows * (float64(len(s.columns)+1)*nearFetchCost + s.filterCost(rest))
		return paths{whole: &plan.TidScan{Scan: plan.Scan{Base: s.base(0, restartCost, work), Table: s.table, Filter: rest}, Bound: bound}}
	}
	return paths{}
}
