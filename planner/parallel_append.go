package planner

import (
	"slices"

	"github.com/pgcalf/pgcalf/planner/plan"
)

// joiningCost is what a participant of a Parallel Append spends on coming to an input.
const joiningCost = 2.0

// partialAppend returns the partial form of an Append that has an input for each of some paths, or nil.
// Unless it may be a Parallel Append, all its participants go through all the inputs.
func (p *planner) partialAppend(serial *plan.Append, inputs []paths) plan.Node {
	workers, aware := p.workersFor(0, 0), p.Settings.EnableParallelAppend
	if workers == 0 || !aware && slices.ContainsFunc(inputs, func(ps paths) bool { return ps.partial == nil }) {
		return nil
	}
	n := *serial
	n.Base = plan.Base{Output: serial.Output, Width: serial.Width, Workers: workers}
	n.Sources, n.Aware = slices.Clone(serial.Sources), aware
	participants, longest := p.participants(workers), 0.0
	for _, ps := range inputs {
		input := ps.partial
		if aware {
			if input == nil || !hasGather(ps.whole) {
				input = cheapest(allRows, ps.partial, ps.whole)
			}
			n.Total += joiningCost
		}
		in, sharers, rows := input.Info(), 1.0, input.Info().Rows
		if in.Workers == 0 {
			rows /= participants
		}
		if in.Workers == 0 && !hasGather(input) { // One that has keeps the cores busy by itself.
			sharers, longest = participants, max(longest, in.Total)
		}
		n.Inputs, n.Rows, n.Total = append(n.Inputs, input), n.Rows+rows, n.Total+in.Total/sharers
	}
	n.Startup, n.Total = n.Input().Info().Startup, max(n.Total, longest+joiningCost)
	return &n
}

func hasGather(n plan.Node) bool {
	_, gathers := n.(*plan.Gather)
	return gathers || slices.ContainsFunc(n.Info().Inputs, hasGather)
}
