package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// lockCost is the cost of locking a row.
const lockCost = 0.02

// lock plans for the first wanted rows. A Sort keeps them all, since any number may be skipped.
func (p *planner) lock(n *logical.Lock, wanted float64) plan.Node {
	input := p.firstRows(n.Input, nil, wanted)
	return &plan.LockRows{Base: above(input, 0, lockCost), Recheck: p.tree.RecheckOf(n.Input, n.Tables...)}
}

// recheckReads returns what locking or writing the needed columns' rows reads of its input.
func (p *planner) recheckReads(r *logical.Recheck, needed logical.ColumnSet) logical.ColumnSet {
	reads := r.Prune(needed)
	for _, table := range r.Tables {
		if reads.Add(table.RowID); table.SpansTables() {
			reads.Add(table.TableOID)
		}
	}
	p.rechecks = append(p.rechecks, r)
	return reads
}

// finishRechecks comes last, so that subqueries which EXPLAIN does not show take the last numbers.
func (p *planner) finishRechecks() {
	for len(p.rechecks) > 0 {
		r := p.rechecks[0]
		p.rechecks = slices.Delete(p.rechecks, 0, 1)
		p.evaluated(r.Exprs()...)
	}
}
