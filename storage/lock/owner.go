package lock

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// Owner holds a transaction's locks, and those that its session keeps.
// One goroutine uses it at a time, except for Epoch, and see Share.
type Owner struct {
	manager *Manager
	stripe  *stripe

	process atomic.Pointer[Process]

	shared *sharing // nil unless workers may be taking locks

	notes []note // changed under the stripe's mutex
	held  []request
	kept  map[request]int // how many times each was taken ForSession

	epoch   atomic.Uint64
	watched atomic.Bool
	wake    chan struct{}
	timer   *time.Timer // of the search for a deadlock

	// Under the Manager's mutex.
	wait     wait
	watchers []*Owner
	searched uint64
	grants   uint64
}

type request struct {
	tag  Tag
	mode Mode
}

// NewOwner returns an owner that holds nothing. The Manager knows of it only while it holds or waits.
func (m *Manager) NewOwner() *Owner {
	return &Owner{manager: m, stripe: &m.stripes[m.owners.Add(1)%uint32(len(m.stripes))]}
}

// Acquire takes a lock until ReleaseTo. It fails with the context's cause or a deadlock error.
func (o *Owner) Acquire(ctx context.Context, tag Tag, mode Mode) error {
	defer o.takeTurn().end()
	_, err := o.acquire(ctx, request{tag, mode}, true)
	return err
}

// TryAcquire is Acquire that reports whether it got the lock without a wait.
func (o *Owner) TryAcquire(tag Tag, mode Mode) bool {
	defer o.takeTurn().end()
	got, _ := o.acquire(context.Background(), request{tag, mode}, false) // Only a wait can fail.
	return got
}

func (o *Owner) acquire(ctx context.Context, r request, patient bool) (got bool, err error) {
	if r.tag.Kind == Relation && r.mode.weak() && o.note(r) {
		return true, nil
	}
	if r.closesWeakPath() {
		o.manager.strongCount(r.tag).Add(1)
		o.manager.collectNotes(r.tag)
	}
	answer, err := o.take(ctx, r, ForTransaction, patient)
	if answer == taken {
		o.held = append(o.held, r)
	} else if r.closesWeakPath() {
		o.manager.strongCount(r.tag).Add(-1)
	}
	return answer != refused, err
}

func (r request) closesWeakPath() bool { return r.tag.Kind == Relation && r.mode.strong() }

// An answer is what became of a request to the table.
type answer uint8

const (
	refused answer = iota
	taken
	heldAlready
)

func (o *Owner) take(ctx context.Context, r request, scope Scope, patient bool) (answer, error) {
	m := o.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entry(r.tag)
	own := e.heldBy(o)
	if own.modes[scope]&r.mode.set() != 0 {
		return heldAlready, nil
	}
	if !patient && own.all()&r.mode.set() == 0 && !e.free(o, r.mode) {
		return refused, nil
	}
	place, waits := e.place(o, r.mode)
	if !waits {
		e.grant(o, r.mode, scope)
		return taken, nil
	}
	// Two who each hold what the other wants need no timeout to find that out.
	doomed := place < len(e.queue) && e.heldBy(e.queue[place]).blocks(o, r.mode)
	e.queue = slices.Insert(e.queue, place, o)
	o.wait = wait{entry: e, mode: r.mode, scope: scope, kind: r.tag.Kind}
	if err := o.sleep(ctx, doomed); err != nil {
		return refused, err
	}
	return taken, nil
}

// Enter waits to be the first in the tag's queue. The place is kept until Leave, not ReleaseTo.
func (o *Owner) Enter(ctx context.Context, tag Tag) error {
	defer o.takeTurn().end()
	_, err := o.take(ctx, request{tag, Exclusive}, ForTransaction, true)
	return err
}

// Leave gives the place that Enter took to the next in the queue.
func (o *Owner) Leave(tag Tag) { o.manager.release(o, request{tag, Exclusive}, ForTransaction) }

// Mark is the locks that an owner held at some time. The zero Mark is none.
type Mark struct{ notes, held int }

// Mark returns the locks held now.
func (o *Owner) Mark() Mark {
	defer o.takeTurn().end()
	return Mark{len(o.notes), len(o.held)}
}

// ReleaseTo gives up the locks taken since the mark, and wakes those in WaitFor.
func (o *Owner) ReleaseTo(mark Mark) {
	if o.shared != nil && mark != (Mark{}) {
		defer o.takeTurn().end()
		mark = o.pastLent(mark)
	}
	if len(o.notes) > mark.notes {
		o.releaseNotes(mark.notes)
	}
	for _, r := range o.held[mark.held:] {
		if o.manager.release(o, r, ForTransaction); r.closesWeakPath() {
			o.manager.strongCount(r.tag).Add(-1)
		}
	}
	if o.held = o.held[:mark.held]; mark.held == 0 && cap(o.held) > maxSpareRequests {
		o.held = nil
	}
	o.wakeWatchers()
}

// Keep gives up all but the first locks of an owner that takes only strong ones.
func (o *Owner) Keep(n int) { o.ReleaseTo(Mark{held: n}) }

// maxSpareRequests is the room that a transaction's list of locks passes on to the next.
const maxSpareRequests = 256
