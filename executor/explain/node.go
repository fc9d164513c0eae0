package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// A node is a description in the making. Its properties so far say what it is, and details will
// follow its figures.
type node struct {
	*describer
	*description
	top, shown plan.Node
	details    description
	filter     []expr.Expr
	removed    int // by filter
	footnotes  description
}

func (n *node) counters(of plan.Node) Counters {
	if n.Profile == nil {
		return Counters{}
	}
	return n.Profile.sum(of, everyone)
}

func (n *node) wrap(wrapper plan.Node) {
	switch wrapper := wrapper.(type) {
	case *plan.Filter:
		n.filter, n.removed = append(n.filter, wrapper.Conditions...), n.removed+n.counters(wrapper).Removed
	case *plan.Expand:
		n.expand(wrapper)
	case *plan.Project:
		for _, item := range wrapper.Items {
			own := n.own
			if _, renames := item.Expr.(*expr.Column); renames { // as for a partition, whose columns the nodes above read
				n.own = nil
			}
			n.define(item.ID, n.print(item.Expr))
			n.own = own
		}
	}
}

func (n *node) finish(output []expr.ColumnID) *description {
	if len(n.filter) > 0 {
		n.details.add(both, "Filter", n.conditions(n.filter))
		n.addRemoved("Filter", n.removed)
	}
	n.own, n.effort.name = nil, n.title
	if base := n.top.Info(); n.Costs {
		startup, total, rows := number(base.Startup, 2), number(base.Total, 2), number(base.Rows, 0)
		n.title += fmt.Sprintf("  (cost=%s..%s rows=%s width=%d)", startup, total, rows, base.Width)
		n.add(jsonOnly, "Startup Cost", startup)
		n.add(jsonOnly, "Total Cost", total)
		n.add(jsonOnly, "Plan Rows", rows)
		n.add(jsonOnly, "Plan Width", integer(base.Width))
	}
	if n.Analyze {
		n.title += " (" + n.actual(n.description, n.counters(n.top)) + ")"
		n.addWorkers()
	}
	if n.Verbose && len(output) > 0 {
		n.add(both, "Output", list(n.columns(output)))
	}
	n.properties = slices.Concat(n.properties, n.details.properties, n.footnotes.properties)
	return n.description
}

// addRemoved shows how many rows, in a mean loop, something rejected.
func (n *node) addRemoved(by string, rows int) {
	in := both
	if rows == 0 {
		in = jsonOnly
	}
	if n.Analyze {
		n.details.add(in, "Rows Removed by "+by, number(float64(rows)/float64(max(1, n.counters(n.shown).Loops)), 0))
	}
}

// actual adds the figures of a mean loop to a JSON object, and returns them as text.
func (n *node) actual(object *description, c Counters) string {
	loops, summary := max(1, c.Loops), "actual "
	if n.Timing {
		startup, total := milliseconds(c.Startup/time.Duration(loops)), milliseconds(c.Total/time.Duration(loops))
		object.add(jsonOnly, "Actual Startup Time", startup)
		object.add(jsonOnly, "Actual Total Time", total)
		summary += fmt.Sprintf("time=%s..%s ", startup, total)
	}
	rows := number(float64(c.Rows)/float64(loops), 0)
	object.add(jsonOnly, "Actual Rows", rows)
	if object.add(jsonOnly, "Actual Loops", integer(c.Loops)); c.Loops == 0 {
		return "never executed"
	}
	return fmt.Sprintf("%srows=%s loops=%d", summary, rows, c.Loops)
}

// addWorkers shows each worker's share, under VERBOSE as PostgreSQL does.
func (n *node) addWorkers() {
	if !n.Verbose {
		return
	}
	last := Leader
	for _, c := range n.Profile.counters[n.top] {
		last = max(last, c.Worker)
	}
	for number := range last + 1 {
		if c := n.Profile.sum(n.top, func(c *Counters) bool { return c.Worker == number }); c.Loops > 0 {
			worker := &description{number: number}
			worker.add(jsonOnly, "Worker Number", integer(number))
			worker.title = fmt.Sprintf("Worker %d:  %s", number, n.actual(worker, c))
			n.workers = append(n.workers, worker)
		}
	}
}

func kilobytes(bytes int) int { return (bytes + 1023) / 1024 }
