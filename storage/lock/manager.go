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
	searches uint64
}

// stripe lists those of its owners that have noted weak locks.
type stripe struct {
	mu     sync.Mutex
	owners []*Owner
	_      [32]byte // fills a cache line
}

// entry is a tag that is held or wanted.
type entry struct {
	tag     Tag
	holders []holder
	queue   []*Owner
}

type holder struct {
	owner *Owner
	modes modeSet
}

// NewManager returns a Manager whose waiters look for a deadlock after the timeout.
func NewManager(deadlockTimeout time.Duration) *Manager {
	return &Manager{deadlockTimeout: deadlockTimeout, locks: map[Tag]*entry{}}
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

// collectNotes moves the weak locks noted on a tag into the table.
func (m *Manager) collectNotes(tag Tag) {
	for i := range m.stripes {
		s := &m.stripes[i]
		s.mu.Lock()
		for _, o := range s.owners {
			for j := range o.notes {
				if n := &o.notes[j]; n.tag == tag && !n.moved {
					n.moved = true
					m.mu.Lock()
					m.entry(tag).grant(o, n.mode)
					m.mu.Unlock()
				}
			}
		}
		s.mu.Unlock()
	}
}

// release gives up one mode of a lock in the table.
func (m *Manager) release(o *Owner, r request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.locks[r.tag]
	i := e.holderIndex(o)
	if e.holders[i].modes &^= r.mode.set(); e.holders[i].modes == 0 {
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
		e.grant(w, w.wait.mode)
		w.resume()
	}
	if len(e.holders) == 0 {
		delete(m.locks, e.tag)
	}
}

func (e *entry) holderIndex(o *Owner) int {
	return slices.IndexFunc(e.holders, func(h holder) bool { return h.owner == o })
}

func (e *entry) heldBy(o *Owner) modeSet {
	if i := e.holderIndex(o); i >= 0 {
		return e.holders[i].modes
	}
	return 0
}

func (h holder) blocks(o *Owner, mode Mode) bool {
	return h.owner != o && h.modes&mode.conflicts() != 0
}

func (e *entry) heldAgainst(o *Owner, mode Mode) bool {
	return slices.ContainsFunc(e.holders, func(h holder) bool { return h.blocks(o, mode) })
}

func (e *entry) grant(o *Owner, mode Mode) {
	if i := e.holderIndex(o); i >= 0 {
		e.holders[i].modes |= mode.set()
	} else {
		e.holders = append(e.holders, holder{o, mode.set()})
	}
}

// request grants the mode or queues o for it, and reports which.
func (e *entry) request(o *Owner, mode Mode) (granted bool) {
	held, place := e.heldBy(o), len(e.queue)
	granted = !e.heldAgainst(o, mode)
	for i := 0; i < place && (granted || held != 0); i++ {
		switch conflicts := e.queue[i].wait.mode.conflicts(); {
		case conflicts&held != 0:
			place = i
		case conflicts&mode.set() != 0:
			granted = false
		}
	}
	if granted {
		e.grant(o, mode)
		return true
	}
	e.queue = slices.Insert(e.queue, place, o)
	o.wait = wait{entry: e, mode: mode}
	return false
}
