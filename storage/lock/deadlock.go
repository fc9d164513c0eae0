package lock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// edge is one step of a cycle: a waiter, and whether only its place in a queue holds it back.
type edge struct {
	waiter *Owner
	queued bool
}

// findDeadlock returns a cycle through o that reordering queues does not break, or nil.
func (o *Owner) findDeadlock() []edge {
	const maxReorderings = 32
	m := o.manager
	for reorderings := 0; ; reorderings++ {
		// A cycle of holders alone is hopeless, and must not cost anybody their place.
		m.searches++
		if cycle := o.pathTo(o, false); cycle != nil {
			return cycle
		}
		m.searches++
		cycle := o.pathTo(o, true)
		if cycle == nil || reorderings == maxReorderings {
			return cycle
		}
		w := cycle[slices.IndexFunc(cycle, func(e edge) bool { return e.queued })].waiter
		e := w.wait.entry
		e.queue = slices.Insert(without(e.queue, w), 0, w)
		// Any cycle that the move has closed runs through w.
		if m.advance(e); w != o && w.waiting() {
			w.timer.Reset(m.deadlockTimeout)
		}
	}
}

// pathTo returns the waits that lead from o to goal, last first, or nil.
func (o *Owner) pathTo(goal *Owner, throughQueues bool) []edge {
	if o.searched == o.manager.searches {
		return nil
	}
	o.searched = o.manager.searches
	for blocker, queued := range o.blockers {
		if queued && !throughQueues {
			break
		}
		if blocker == goal {
			return []edge{{o, queued}}
		}
		if path := blocker.pathTo(goal, throughQueues); path != nil {
			return append(path, edge{o, queued})
		}
	}
	return nil
}

// blockers yields those for whom o waits: holders, and then those queued ahead of it.
func (o *Owner) blockers(yield func(blocker *Owner, queued bool) bool) {
	w := o.wait
	if w.owner != nil {
		yield(w.owner, false)
	}
	if w.entry == nil {
		return
	}
	for _, h := range w.entry.holders {
		if h.blocks(o, w.mode) && !yield(h.owner, false) {
			return
		}
	}
	for _, ahead := range w.entry.queue {
		if ahead == o || ahead.wait.mode.conflicts()&w.mode.set() != 0 && !yield(ahead, true) {
			return
		}
	}
}

// giveUp ends o's wait, and returns the error that describes its cycle.
func (o *Owner) giveUp(cycle []edge) error {
	var waits []Status
	var pids []int32
	for _, step := range slices.Backward(cycle) {
		waits, pids = append(waits, step.waiter.waitStatus()), append(pids, step.waiter.Process().PID)
	}
	o.abandonWait()
	err := pgerr.New(pgerr.TRDeadlockDetected, "deadlock detected")
	o.report(func(p *Process) {
		lines := make([]string, len(waits))
		for i, status := range waits {
			lines[i] = fmt.Sprintf("Process %d waits for %s; blocked by process %d.", pids[i], p.describe(status), pids[(i+1)%len(pids)])
		}
		err = err.WithDetail("%s", strings.Join(lines, "\n")).WithHint("See server log for query details.")
		p.Session.LogDeadlock(err.Detail, pids)
	})
	return err
}
