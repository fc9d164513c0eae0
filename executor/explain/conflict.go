package explain

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
)

func (n *node) onConflict(modify *plan.Modify) {
	clause, resolution := modify.OnConflict, "NOTHING"
	if clause.Updates() {
		resolution = "UPDATE"
	}
	n.details.add(both, "Conflict Resolution", text(resolution))
	if clause.Targeted {
		var names []string
		for _, index := range clause.Arbiters {
			names = append(names, index.Name)
		}
		n.details.add(both, "Conflict Arbiter Indexes", list(names))
	}
	counters := n.counters(modify)
	if n.printAll(clause.Values()...); clause.Where != nil {
		n.details.add(both, "Conflict Filter", n.conditions([]expr.Expr{clause.Where}))
		n.addRemoved("Conflict Filter", counters.Removed)
	}
	if n.Analyze {
		n.details.add(both, "Tuples Inserted", integer(counters.Inserted))
		n.details.add(both, "Conflicting Tuples", integer(counters.Conflicting))
	}
}
