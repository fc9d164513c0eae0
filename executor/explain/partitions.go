package explain

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// partitions describes the scans under a parent's Append, whose aliases are numbered after its own.
func (d *describer) partitions(n *plan.Append) (inputs []*description) {
	d.alias(n.Parent.Alias, n.Parent.AllColumns())
	for _, id := range n.Output { // In a partition-wise plan they may have stood for another partition's.
		delete(d.definitions, id)
	}
	for _, place := range d.unpruned(n) {
		inputs = append(inputs, d.describe(n.Inputs[place], "Member", n.Inputs[place].Info().Output))
	}
	return inputs
}

// unpruned lists the inputs that are left by the values which are known when the statement starts.
func (d *describer) unpruned(n *plan.Append) (places []int) {
	if n.Pruning == nil {
		for place := range n.Inputs {
			places = append(places, place)
		}
		return places
	}
	n.Pruning.Each(func(e expr.Expr) (types.Value, bool) {
		if !partition.KnownAtStart(e) || len(d.Env.Params) < len(d.Plan.Statement.Params) {
			return types.Value{}, false
		}
		value, err := expr.Evaluate(d.Env, e)
		return value, err == nil
	}, func(oid types.OID) {
		if place, planned := n.Places[oid]; planned {
			places = append(places, place)
		}
	})
	slices.Sort(places)
	return places
}
