package lock

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// maxNotes bounds the weak locks that an owner keeps to itself, and so the search among them.
const maxNotes = 16

// Owner holds a transaction's locks. One goroutine uses it at a time, except for Epoch.
type Owner struct {
	// Timeout, unless zero, is how long any one wait may last.
	Timeout time.Duration

	manager *Manager
	stripe  *stripe

	notes []note // changed under the stripe's mutex
	place int    // in the stripe, while there are notes
	held  []request

	epoch   atomic.Uint64
	watched atomic.Bool
	wake    chan struct{}
	timer   *time.Timer

	// Under the Manager's mutex.
	wait     wait
	watchers []*Owner
	searched uint64
}

type request struct {
	tag  Tag
	mode Mode
}

type note struct {
	request
	moved bool // into the table
}

// NewOwner returns an owner that holds nothing. The Manager knows of it only while it holds or waits.
func (m *Manager) NewOwner() *Owner {
	return &Owner{manager: m, stripe: &m.stripes[m.owners.Add(1)%uint32(len(m.stripes))]}
}

// Acquire takes a lock until ReleaseTo. It fails with the context's cause or a deadlock error.
func (o *Owner) Acquire(ctx context.Context, tag Tag, mode Mode) error {
	r := request{tag, mode}
	if tag.Kind == Relation && mode.weak() && o.note(r) {
		return nil
	}
	if r.closesWeakPath() {
		o.manager.strongCount(tag).Add(1)
		o.manager.collectNotes(tag)
	}
	taken, err := o.take(ctx, r)
	if taken {
		o.held = append(o.held, r)
	} else if r.closesWeakPath() {
		o.manager.strongCount(tag).Add(-1)
	}
	return err
}

func (r request) closesWeakPath() bool { return r.tag.Kind == Relation && r.mode.strong() }

// note takes a weak lock without the table, if it can.
func (o *Owner) note(r request) bool {
	for i := range o.notes {
		if o.notes[i].request == r {
			return true
		}
	}
	// The table may hold the same lock for this owner, and must not be given it twice.
	if len(o.notes) == maxNotes || len(o.held) > maxNotes || slices.Contains(o.held, r) {
		return false
	}
	s := o.stripe
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.manager.strongCount(r.tag).Load() != 0 {
		return false
	}
	if len(o.notes) == 0 {
		o.place, s.owners = len(s.owners), append(s.owners, o)
	}
	o.notes = append(o.notes, note{request: r})
	return true
}

// take gets a lock from the table, and reports whether it is new to the owner.
func (o *Owner) take(ctx context.Context, r request) (taken bool, err error) {
	m := o.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entry(r.tag)
	if e.heldBy(o)&r.mode.set() != 0 {
		return false, nil
	}
	if !e.request(o, r.mode) {
		err = o.sleep(ctx)
	}
	return err == nil, err
}

// Enter waits to be the first in the tag's queue. The place is kept until Leave, not ReleaseTo.
func (o *Owner) Enter(ctx context.Context, tag Tag) error {
	_, err := o.take(ctx, request{tag, AccessExclusive})
	return err
}

// Leave gives the place that Enter took to the next in the queue.
func (o *Owner) Leave(tag Tag) { o.manager.release(o, request{tag, AccessExclusive}) }

// Mark is the locks that an owner held at some time. The zero Mark is none.
type Mark struct{ notes, held int }

// Mark returns the locks held now.
func (o *Owner) Mark() Mark { return Mark{len(o.notes), len(o.held)} }

// ReleaseTo gives up the locks taken since the mark, and wakes those in WaitFor.
func (o *Owner) ReleaseTo(mark Mark) {
	if len(o.notes) > mark.notes {
		o.releaseNotes(mark.notes)
	}
	for _, r := range o.held[mark.held:] {
		if o.manager.release(o, r); r.closesWeakPath() {
			o.manager.strongCount(r.tag).Add(-1)
		}
	}
	o.held = o.held[:mark.held]
	o.wakeWatchers()
}

func (o *Owner) releaseNotes(keep int) {
	s := o.stripe
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range o.notes[keep:] {
		if n.moved {
			o.manager.release(o, n.request)
		}
	}
	if o.notes = o.notes[:keep]; keep == 0 {
		last := len(s.owners) - 1
		s.owners[o.place] = s.owners[last]
		s.owners[o.place].place = o.place
		s.owners = slices.Delete(s.owners, last, last+1)
	}
}
