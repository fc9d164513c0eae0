package executor

import (
	"context"
	"sync"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
)

// A team is the participants of one run of a Gather.
type team struct {
	// The context ends when a participant fails, with its error as the cause, or the Gather stops.
	context.Context
	cancel  context.CancelCauseFunc
	size    int
	crew    expr.Crew // or nil, if the leader is alone and uses its own session
	running sync.WaitGroup
	states  sync.Map // by partial node
}

// sharedState returns the state that the copies of a node share: own, unless the node is partial
// and another copy came first.
func sharedState[T any](w *worker, n plan.Node, own *T) *T {
	if n.Info().Workers == 0 {
		return own
	}
	state, _ := w.team.states.LoadOrStore(n, own)
	return state.(*T)
}
