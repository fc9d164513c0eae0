package lock

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

// wait is what an owner sleeps for: a mode of an entry, or another owner's next epoch.
type wait struct {
	entry *entry
	mode  Mode
	owner *Owner
}

// Epoch counts the owner's calls of ReleaseTo. Read it before deciding to wait for the owner.
func (o *Owner) Epoch() uint64 { return o.epoch.Load() }

// WaitFor returns once other has left the epoch, by ending or by rolling back to a savepoint.
func (o *Owner) WaitFor(ctx context.Context, other *Owner, epoch uint64) error {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	if other.watched.Store(true); other.Epoch() != epoch {
		return nil
	}
	other.watchers = append(other.watchers, o)
	o.wait = wait{owner: other}
	return o.sleep(ctx)
}

func (o *Owner) wakeWatchers() {
	if o.epoch.Add(1); !o.watched.Load() {
		return
	}
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	for _, w := range o.watchers {
		w.resume()
	}
	o.watchers = slices.Delete(o.watchers, 0, len(o.watchers))
	o.watched.Store(false)
}

// resume ends the owner's wait.
func (o *Owner) resume() {
	o.wait = wait{}
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// sleep waits for resume. The Manager's mutex is held on entry and on return.
func (o *Owner) sleep(ctx context.Context) (err error) {
	m := o.manager
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, o.Timeout, pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout"))
		defer cancel()
	}
	timeout := m.deadlockTimeout
	if o.wake == nil {
		o.wake, o.timer = make(chan struct{}, 1), time.NewTimer(timeout)
	}
	o.timer.Reset(timeout)
	defer o.timer.Stop()
	for o.wait != (wait{}) {
		if err != nil {
			o.abandonWait()
			return err
		}
		m.mu.Unlock()
		select {
		case <-o.wake:
			m.mu.Lock()
		case <-ctx.Done():
			m.mu.Lock()
			err = context.Cause(ctx)
		case <-o.timer.C:
			m.mu.Lock()
			err = o.checkDeadlock()
			// Somebody's reordering of a queue may yet close a cycle.
			timeout *= 2
			o.timer.Reset(timeout)
		}
	}
	return nil
}

func (o *Owner) abandonWait() {
	w := o.wait
	if o.wait = (wait{}); w.owner != nil {
		w.owner.watchers = without(w.owner.watchers, o)
		return
	}
	w.entry.queue = without(w.entry.queue, o)
	o.manager.advance(w.entry)
}

func without(owners []*Owner, o *Owner) []*Owner {
	i := slices.Index(owners, o)
	return slices.Delete(owners, i, i+1)
}

// edge is one step of a cycle: a waiter, and whether only its place in a queue holds it back.
type edge struct {
	waiter *Owner
	queued bool
}

// checkDeadlock returns an error if o is on a cycle that reordering queues does not break.
func (o *Owner) checkDeadlock() error {
	const maxReorderings = 32
	m := o.manager
	for reorderings := 0; ; reorderings++ {
		// A cycle of holders alone is hopeless, and must not cost anybody their place.
		m.searches++
		if cycle := o.pathTo(o, false); cycle != nil {
			return deadlockError(cycle)
		}
		m.searches++
		cycle := o.pathTo(o, true)
		if cycle == nil {
			return nil
		}
		if reorderings == maxReorderings {
			return deadlockError(cycle)
		}
		w := cycle[slices.IndexFunc(cycle, func(e edge) bool { return e.queued })].waiter
		e := w.wait.entry
		e.queue = slices.Insert(without(e.queue, w), 0, w)
		m.advance(e)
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

func deadlockError(cycle []edge) error {
	slices.Reverse(cycle)
	lines := make([]string, len(cycle))
	for i, step := range cycle {
		wanted := "the end of a transaction"
		if w := step.waiter.wait; w.entry != nil {
			wanted = fmt.Sprintf("%v on %v", w.mode, w.entry.tag)
		}
		lines[i] = fmt.Sprintf("Waiter %d waits for %s; blocked by waiter %d.", i+1, wanted, (i+1)%len(cycle)+1)
	}
	return pgerr.New(pgerr.TRDeadlockDetected, "deadlock detected").WithDetail("%s", strings.Join(lines, "\n"))
}
