package planner

import (
	"math"

	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
)

// workersFor is the number of workers to plan for a scan of so many bytes.
func (p *planner) workersFor(bytes float64, minimum int) int {
	if p.rescanned || p.tree.LeaderOnly || max(bytes, p.siblingBytes) < float64(minimum) {
		return 0
	}
	return p.Settings.MaxParallelWorkersPerGather
}

// participants is the number of goroutines that share a node's rows.
func (p *planner) participants(workers int) float64 {
	if workers == 0 || p.Settings.ParallelLeaderParticipation {
		return float64(workers + 1)
	}
	return float64(workers)
}

// share is one participant's part of some rows.
func (p *planner) share(rows float64, workers int) float64 {
	return max(1, rows/p.participants(workers))
}

// complete gives the cheapest way to get the rows on one goroutine.
func (p *planner) complete(ps paths, wanted float64) plan.Node {
	if ps.partial == nil {
		return ps.whole
	}
	return cheapest(wanted, ps.whole, p.gather(ps.partial, ps.whole.Info().Rows, nil))
}

// gather collects the rows of a partial node: in order, if it has keys.
func (p *planner) gather(partial plan.Node, rows float64, keys []query.SortKey) plan.Node {
	n := &plan.Gather{Base: above(partial, p.Settings.ParallelSetupCost, 0), Keys: keys}
	perRow := p.Settings.ParallelTupleCost
	if keys != nil {
		perRow += compareCost * math.Log2(p.participants(n.Workers)+1)
		penalize(&n.Base, p.Settings.EnableGatherMerge)
	}
	n.Workers, n.Rows, n.Total = 0, rows, n.Total+perRow*rows
	return n
}
