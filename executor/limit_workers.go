package executor

import "github.com/pgcalf/pgcalf/planner/plan"

// A bounded operator stops once it has given all the rows that a Limit further up could use.
type bounded struct{ limit }

// bound returns input itself if there is no Limit.
func (w *worker) bound(input operator, n *plan.Limit) operator {
	if n == nil {
		return input
	}
	return &bounded{limit{operator: input, bounds: w.newLimitBounds(n)}}
}

func (b *bounded) open() error {
	err := b.limit.open()
	if b.left > 0 {
		b.skip, b.left = 0, b.skip+b.left
	}
	return err
}
