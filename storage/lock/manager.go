package lock

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Manager is the table of locks.
type Manager struct {
	deadlockTimeout time.Duration

	// strong counts the strong locks held or wanted on relations, by a hash of the tag.
	strong  [256]atomic.Int32
	stripes [16]stripe
	owners  atomic.Uint32

	mu       sync.Mutex
	locks    map[Tag]*entry
	sleepers map[*Owner]struct{}
	searches uint64
}

// entry is a tag that is held or wanted.
type entry struct {
	tag     Tag
	holders []holder
	queue   []*Owner
}

type holder struct {
	owner *Owner
	grant uint64 // tells this holding from the owner's others
	modes [ForSession + 1]modeSet
}

func (h holder) all() modeSet { return h.modes[ForTransaction] | h.modes[ForSession] }

// NewManager returns a Manager whose waiters look for a deadlock after the timeout, unless their
// process has its own.
func NewManager(deadlockTimeout time.Duration) *Manager {
	return &Manager{deadlockTimeout: deadlockTimeout, locks: map[Tag]*entry{}, sleepers: map[*Owner]struct{}{}}
}

// Held reports whether anybody holds the tag, which must not be a relation's.
func (m *Manager) Held(tag Tag) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.locks[tag] != nil
}

func (m *Manager) strongCount(tag Tag) *atomic.Int32 {
	return &m.strong[(tag.A^tag.B)%uint64(len(m.strong))]
}

func (m *Manager) entry(tag Tag) *entry {
	e := m.locks[tag]
	if e == nil {
		e = &entry{tag: tag}
		m.locks[tag] = e
	}
	return e
}

// release gives up one mode of a lock in the table.
func (m *Manager) release(o *Owner, r request, scope Scope) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.locks[r.tag]
	i := e.holderIndex(o)
	if e.holders[i].modes[scope] &^= r.mode.set(); e.holders[i].all() == 0 {
		e.holders = slices.Delete(e.holders, i, i+1)
	}
	m.advance(e)
}

// advance grants what has become grantable, and forgets an entry that nobody uses.
func (m *Manager) advance(e *entry) {
	var blocked modeSet // by those who still wait ahead
	for i := 0; i < len(e.queue) && blocked != allModes; {
		w := e.queue[i]
		if mode := w.wait.mode; blocked&mode.set() != 0 || e.heldAgainst(w, mode) {
			blocked |= mode.conflicts()
			i++
			continue
		}
		e.queue = slices.Delete(e.queue, i, i+1)
		e.grant(w, w.wait.mode, w.wait.scope)
		w.resume()
	}
	if len(e.holders) == 0 {
		delete(m.locks, e.tag)
	}
}

func (e *entry) holderIndex(o *Owner) int {
	return slices.IndexFunc(e.holders, func(h holder) bool { return h.owner == o })
}

func (e *entry) heldBy(o *Owner) holder {
	if i := e.holderIndex(o); i >= 0 {
		return e.holders[i]
	}
	return holder{}
}

func (h holder) blocks(o *Owner, mode Mode) bool {
	return h.owner != o && h.all()&mode.conflicts() != 0
}

func (e *entry) heldAgainst(o *Owner, mode Mode) bool {
	return slices.ContainsFunc(e.holders, func(h holder) bool { return h.blocks(o, mode) })
}

func (e *entry) grant(o *Owner, mode Mode, scope Scope) {
	i := e.holderIndex(o)
	if i < 0 {
		o.grants++
		i, e.holders = len(e.holders), append(e.holders, holder{owner: o, grant: o.grants})
	}
	e.holders[i].modes[scope] |= mode.set()
}

// free reports whether o can have the mode without waiting, or passing anybody who waits.
func (e *entry) free(o *Owner, mode Mode) bool {
	return !e.heldAgainst(o, mode) && !slices.ContainsFunc(e.queue, func(w *Owner) bool { return w.wait.mode.conflicts()&mode.set() != 0 })
}

// place returns where o is to queue, which is ahead of those whom it blocks, and whether anybody
// keeps it waiting there.
func (e *entry) place(o *Owner, mode Mode) (place int, waits bool) {
	held := e.heldBy(o).all()
	waits = e.heldAgainst(o, mode)
	for i := 0; i < len(e.queue) && (!waits || held != 0); i++ {
		switch conflicts := e.queue[i].wait.mode.conflicts(); {
		case conflicts&held != 0:
			return i, waits
		case conflicts&mode.set() != 0:
			waits = true
		}
	}
	return len(e.queue), waits
}
