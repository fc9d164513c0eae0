package senders

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// A waiter is a commit whose record ends at a position.
type waiter struct {
	at       wal.LSN
	released chan struct{}
}

// LevelOf returns what a value of synchronous_commit waits for, if it waits for standbys.
func LevelOf(synchronousCommit string) (_ Level, waits bool) {
	switch synchronousCommit {
	case "remote_write":
		return Written, true
	case "on":
		return Flushed, true
	case "remote_apply":
		return Applied, true
	}
	return 0, false
}

// Configure takes synchronous_standby_names, and has every sender look at its settings. It asks for the
// value under its lock, so that of two reloads the later wins.
func (r *Registry) Configure(current func() *settings.Standbys) {
	r.mu.Lock()
	defer r.mu.Unlock()
	standbys := current()
	r.standbys = standbys
	r.synchronous.Store(standbys != nil)
	if r.release(); standbys == nil {
		for level := range levels {
			r.wakeFirst(level, len(r.waiters[level]))
		}
	}
	for _, s := range r.senders {
		s.Wake()
	}
}

// Synchronous reports whether any standby is named.
func (r *Registry) Synchronous() bool { return r.synchronous.Load() }

// Await returns once enough standbys have reached a position, or with the cause of the context's end.
func (r *Registry) Await(ctx context.Context, at wal.LSN, level Level, waits *waitevent.Slot) error {
	released := r.enqueue(at, level)
	if released == nil {
		return nil
	}
	defer waits.Begin(waitevent.SyncRep).End()
	select {
	case <-released:
		return nil
	case <-ctx.Done():
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.waiters[level], func(w waiter) bool { return w.released == released })
	if i < 0 {
		return nil
	}
	r.waiters[level] = slices.Delete(r.waiters[level], i, i+1)
	r.waiting.Add(-1)
	return context.Cause(ctx)
}

// enqueue returns nil if there is nothing to wait for.
func (r *Registry) enqueue(at wal.LSN, level Level) chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.standbys == nil || at <= r.confirmed[level] {
		return nil
	}
	queue := r.waiters[level]
	place := len(queue)
	for place > 0 && queue[place-1].at > at {
		place--
	}
	w := waiter{at, make(chan struct{})}
	r.waiters[level] = slices.Insert(queue, place, w)
	r.waiting.Add(1)
	return w.released
}

func (r *Registry) wakeFirst(level Level, n int) {
	for _, w := range r.waiters[level][:n] {
		close(w.released)
	}
	r.waiters[level] = slices.Delete(r.waiters[level], 0, n)
	r.waiting.Add(int32(-n))
}

func (s *Sender) priority() int {
	if s.inRecovery == nil || s.inRecovery() {
		return 0
	}
	return s.registry.standbys.Priority(s.application)
}

// choose returns the senders whose reports count, which may be too few. The next call overwrites them.
func (r *Registry) choose() []*Sender {
	clear(r.chosen)
	r.chosen = r.chosen[:0]
	for _, s := range r.senders {
		if state := s.status.State; (state == Streaming || state == Stopping) && s.status.Reported[Flushed] != 0 && s.priority() > 0 {
			r.chosen = append(r.chosen, s)
		}
	}
	if len(r.chosen) == 0 || r.standbys.Quorum {
		return r.chosen
	}
	slices.SortStableFunc(r.chosen, func(a, b *Sender) int { return cmp.Compare(a.priority(), b.priority()) })
	return r.chosen[:min(len(r.chosen), r.standbys.Count)]
}

// release wakes the commits that enough standbys have reached.
func (r *Registry) release() {
	if r.standbys == nil {
		return
	}
	chosen := r.choose()
	if len(chosen) < r.standbys.Count {
		return
	}
	for level := range levels {
		slices.SortFunc(chosen, func(a, b *Sender) int { return cmp.Compare(b.status.Reported[level], a.status.Reported[level]) })
		r.confirmed[level] = max(r.confirmed[level], chosen[r.standbys.Count-1].status.Reported[level])
		n, queue := 0, r.waiters[level]
		for n < len(queue) && queue[n].at <= r.confirmed[level] {
			n++
		}
		r.wakeFirst(level, n)
	}
}
