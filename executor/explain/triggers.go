package explain

import (
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// triggers describes the calls of each trigger, as a line of text and as an object.
func (r Report) triggers() (list []*description) {
	written, _ := r.Plan.Root.(*plan.Modify)
	severalTables := written == nil || len(r.Plan.Writes) > 0 ||
		slices.ContainsFunc(r.Triggers, func(u trigger.Usage) bool { return u.Table.OID != written.Table.Relation.OID })
	for _, u := range r.Triggers {
		d := &description{title: "Trigger"}
		d.add(jsonOnly, "Trigger Name", text(u.Trigger.Name))
		_, constraint := r.Catalog.Constraint(u.Trigger.Constraint)
		if constraint == nil || r.Verbose {
			d.title += " " + u.Trigger.Name
		}
		if constraint != nil {
			d.title += " for constraint " + constraint.Name
			d.add(jsonOnly, "Constraint Name", text(constraint.Name))
		}
		if d.add(jsonOnly, "Relation", text(u.Table.Name)); severalTables {
			d.title += " on " + u.Table.Name
		}
		if d.title += ":"; r.Timing {
			d.title += " time=" + milliseconds(u.Time).String()
			d.add(jsonOnly, "Time", milliseconds(u.Time))
		}
		d.title += fmt.Sprintf(" calls=%d", u.Calls)
		d.add(jsonOnly, "Calls", integer(u.Calls))
		list = append(list, d)
	}
	return list
}
