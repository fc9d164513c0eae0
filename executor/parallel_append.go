package executor

import (
	"cmp"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/planner/plan"
)

// inputClaims spreads the participants of a Parallel Append over its inputs. One that is not partial
// goes to a single participant. A partial one takes any number, until one of them has come to its end.
type inputClaims struct {
	mu     sync.Mutex
	closed []bool // by place in the node's Inputs
	turn   int    // in the participants' order
}

// orderForClaims puts first the inputs that only one participant can work on, from the costliest.
func orderForClaims(n *plan.Append, places []int) {
	urgency := func(place int) float64 {
		if input := n.Inputs[place].Info(); input.Workers == 0 {
			return input.Total
		}
		return -1
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(urgency(b), urgency(a)) })
}

// claim returns where in order the caller is to go on, or its length. ended is where it has been, or -1.
func (c *inputClaims) claim(n *plan.Append, order []int, ended int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ended >= 0 {
		c.closed[order[ended]] = true
	}
	for range order {
		at := c.turn % len(order)
		if c.turn++; !c.closed[order[at]] {
			c.closed[order[at]] = n.Inputs[order[at]].Info().Workers == 0
			return at
		}
	}
	return len(order)
}
