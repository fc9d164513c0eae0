package executor

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/planner/plan"
)

// Workers counts the parallel workers of an instance.
type Workers struct{ busy atomic.Int64 }

// NewWorkers returns a count of none.
func NewWorkers() *Workers { return new(Workers) }

// acquire reserves a worker, unless limit are busy already.
func (w *Workers) acquire(limit int) bool {
	for busy := w.busy.Load(); busy < int64(limit); busy = w.busy.Load() {
		if w.busy.CompareAndSwap(busy, busy+1) {
			return true
		}
	}
	return false
}

func (w *Workers) release() { w.busy.Add(-1) }

// A team is the participants of one run of a Gather.
type team struct {
	// The context ends when a participant fails, with its error as the cause, or the Gather stops.
	context.Context
	cancel  context.CancelCauseFunc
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
