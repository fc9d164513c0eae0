package lock

import (
	"slices"
	"sync"
)

// maxNotes bounds the weak locks that an owner keeps to itself, and so the search among them.
const maxNotes = 16

// A note is a weak lock on a relation that the table does not know of, until it is moved there.
type note struct {
	request
	owner          *Owner
	moved          bool
	previous, next *note // on the same key, until it is moved
}

// stripe finds its owners' notes by relation, so that a strong lock meets only those that matter to it.
type stripe struct {
	mu    sync.Mutex
	first map[uint64]*note // by noteKey
	_     [48]byte         // fills a cache line
}

func noteKey(tag Tag) uint64 { return tag.Database<<32 ^ tag.A }

func (s *stripe) link(n *note) {
	if s.first == nil {
		s.first = map[uint64]*note{}
	}
	key := noteKey(n.tag)
	if n.next = s.first[key]; n.next != nil {
		n.next.previous = n
	}
	s.first[key] = n
}

func (s *stripe) unlink(n *note) {
	if n.next != nil {
		n.next.previous = n.previous
	}
	switch {
	case n.previous != nil:
		n.previous.next = n.next
	case n.next != nil:
		s.first[noteKey(n.tag)] = n.next
	default:
		delete(s.first, noteKey(n.tag))
	}
	n.previous, n.next = nil, nil
}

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
	if o.notes == nil {
		o.notes = make([]note, 0, maxNotes) // Linked notes must not move.
	}
	o.notes = append(o.notes, note{request: r, owner: o})
	s.link(&o.notes[len(o.notes)-1])
	return true
}

func (o *Owner) releaseNotes(keep int) {
	s := o.stripe
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := keep; i < len(o.notes); i++ {
		if n := &o.notes[i]; n.moved {
			o.manager.release(o, n.request, ForTransaction)
		} else {
			s.unlink(n)
		}
	}
	o.notes = o.notes[:keep]
}

// collectNotes moves the weak locks noted on a tag into the table.
func (m *Manager) collectNotes(tag Tag) {
	for i := range m.stripes {
		s := &m.stripes[i]
		s.mu.Lock()
		for next := s.first[noteKey(tag)]; next != nil; {
			n := next
			next, n.moved = n.next, true
			s.unlink(n)
			m.mu.Lock()
			m.entry(n.tag).grant(n.owner, n.mode, ForTransaction)
			m.mu.Unlock()
		}
		s.mu.Unlock()
	}
}
