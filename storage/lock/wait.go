package lock

import (
	"context"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

// wait is what an owner sleeps for: a mode of an entry, or another owner's next epoch.
type wait struct {
	entry *entry
	mode  Mode
	scope Scope
	owner *Owner
	kind  Kind
	since time.Time
}

func (o *Owner) waiting() bool { return o.wait.kind != 0 }

// Epoch counts the owner's calls of ReleaseTo. Read it before deciding to wait for the owner.
func (o *Owner) Epoch() uint64 { return o.epoch.Load() }

// WaitFor returns once other has left the epoch, by ending or by rolling back to a savepoint.
func (o *Owner) WaitFor(ctx context.Context, other *Owner, epoch uint64) error {
	return o.waitFor(ctx, other, epoch, Transaction)
}

func (o *Owner) waitFor(ctx context.Context, other *Owner, epoch uint64, kind Kind) error {
	defer o.takeTurn().end()
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	if other.watched.Store(true); other.Epoch() != epoch {
		return nil
	}
	other.watchers = append(other.watchers, o)
	o.wait = wait{owner: other, mode: Share, kind: kind}
	return o.sleep(ctx, false)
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
func (o *Owner) sleep(ctx context.Context, doomed bool) error {
	m, process := o.manager, o.Process()
	patience := o.patience()
	if patience.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, patience.Timeout, pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout"))
		defer cancel()
	}
	if o.wake == nil {
		o.wake, o.timer = make(chan struct{}, 1), time.NewTimer(0)
	}
	if o.timer.Reset(patience.DeadlockTimeout); doomed {
		o.timer.Reset(0)
	}
	defer o.timer.Stop()
	defer process.Waits.Begin(kindEvents[o.wait.kind]).End()
	o.wait.since, m.sleepers[o] = time.Now(), struct{}{}
	defer delete(m.sleepers, o)
	status, logged := o.waitStatus(), false
	for o.waiting() {
		m.mu.Unlock()
		select {
		case <-o.wake:
			m.mu.Lock()
		case <-ctx.Done():
			if m.mu.Lock(); o.waiting() {
				o.abandonWait()
				return context.Cause(ctx)
			}
		case <-o.timer.C:
			m.mu.Lock()
			if cycle := o.findDeadlock(); cycle != nil {
				return o.giveUp(cycle)
			}
			if patience.Log && !logged && o.waiting() {
				logged = true
				o.logWait("still waiting for", status, o.company())
			}
		}
	}
	if logged {
		o.logWait("acquired", status, "")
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
