package explain

import (
	"time"

	"github.com/pgcalf/pgcalf/planner/plan"
)

// An effort is what a shown node did, for the page that draws it.
type effort struct {
	name      string  // its title without figures
	estimated float64 // rows in a loop
	loops     int
	rows      int // over all loops
	spilled   int // bytes that it wrote itself
	shares    map[int]share
	own       time.Duration // over all participants, without the nodes below
}

// A share is one participant's part in a node and those below it.
type share struct {
	rows int
	time time.Duration
}

// measure takes the nodes that out stands for, the top one first, and the descriptions that ran within them.
func (d *describer) measure(out *description, nodes []plan.Node, below []*description) {
	e := &out.effort
	if e.estimated = nodes[0].Info().Rows; d.Profile == nil {
		return
	}
	e.shares = map[int]share{}
	for _, c := range d.Profile.counters[nodes[0]] {
		if s := e.shares[c.Worker]; c.Loops > 0 {
			e.shares[c.Worker], e.loops, e.rows = share{s.rows + c.Rows, s.time + c.Total}, e.loops+c.Loops, e.rows+c.Rows
		}
	}
	for _, n := range nodes {
		for _, c := range d.Profile.counters[n] {
			e.spilled += c.Temp.Written
		}
	}
	// The time of a worker below a Gather is no part of the Gather's.
	for worker, s := range e.shares {
		for _, child := range below {
			s.time -= child.effort.shares[worker].time
		}
		e.own += max(0, s.time)
	}
}
