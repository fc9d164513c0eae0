package txn

import (
	"math"
	"sync"
	"sync/atomic"
)

// Pin keeps the undo that a transaction's snapshots need. The zero Pin keeps nothing.
type Pin struct {
	Holder
	commit uint64 // all its snapshots see this one
	link   link
	stripe *stripe
	held   bool // unlike the link, changed only by its owner
}

// Held reports whether a snapshot has been taken with the pin and not released.
func (p *Pin) Held() bool { return p.held }

// stripe lists some of the pins, so that no one mutex is taken by every reader.
type stripe struct {
	mu   sync.Mutex
	pins list
	// Of the oldest pin, or the highest value if there is none.
	floor, ticket atomic.Uint64
	_             [72]byte // fills two cache lines
}

func (s *stripe) publish() {
	if oldest := s.pins.oldest(); oldest != nil {
		s.floor.Store(uint64(oldest.floor))
		s.ticket.Store(uint64(oldest.ticket))
	} else {
		s.floor.Store(math.MaxUint64)
		s.ticket.Store(math.MaxUint64)
	}
}

// Snapshot returns a snapshot of the commits so far, valid until the pin is released.
func (m *Manager[R]) Snapshot(pin *Pin) Snapshot {
	if !pin.held {
		m.pin(pin)
	}
	// The bound is read after the pin is published, so whoever missed the pin saw no higher one. It
	// is read before the commit, with which an older bound is merely cautious.
	bound := Position(m.bound.Load())
	return Snapshot{bound: bound, commit: m.commit.Load(), ticket: pin.link.ticket}
}

func (m *Manager[R]) pin(pin *Pin) {
	if pin.stripe == nil {
		pin.stripe = &m.stripes[m.pinners.Add(1)%uint32(len(m.stripes))]
	}
	s := pin.stripe
	s.mu.Lock()
	defer s.mu.Unlock()
	pin.held, pin.link.floor, pin.link.ticket = true, Position(m.bound.Load()), Ticket(m.ticket.Load())
	pin.link.pin, pin.commit = pin, m.commit.Load()
	if s.pins.push(&pin.link); s.pins.oldest() == &pin.link {
		s.publish()
	}
}

// Adopt makes a pin that is not held keep what another does, which its caller keeps from being
// released meanwhile. The other's snapshots are then valid until either is released.
func (m *Manager[R]) Adopt(pin, other *Pin) {
	s := other.stripe
	s.mu.Lock()
	defer s.mu.Unlock()
	pin.adopt(other)
}

func (p *Pin) adopt(other *Pin) {
	p.held, p.stripe, p.link.floor, p.link.ticket = true, other.stripe, other.link.floor, other.link.ticket
	if p.link.pin, p.commit = p, other.commit; p.PID == 0 {
		p.Holder = other.Holder
	}
	p.link.insertAfter(&other.link)
}

// Release ends the snapshots taken with the pin.
func (m *Manager[R]) Release(pin *Pin) {
	if !pin.held {
		return
	}
	s := pin.stripe
	s.mu.Lock()
	oldest := s.pins.oldest() == &pin.link
	pin.held = false
	if pin.link.remove(); oldest {
		s.publish()
	}
	if s.mu.Unlock(); oldest && uint64(pin.link.floor) < m.bound.Load() {
		m.advance()
	}
}

// Horizon is the position below which every change is visible to every snapshot, now and later.
func (m *Manager[R]) Horizon() Position {
	horizon := m.bound.Load()
	for i := range m.stripes {
		horizon = min(horizon, m.stripes[i].floor.Load())
	}
	return Position(horizon)
}

// Now returns a ticket for this moment.
func (m *Manager[R]) Now() Ticket { return Ticket(m.ticket.Add(1) - 1) }

// Outlived reports whether every snapshot that was open at the ticket's moment has closed.
func (m *Manager[R]) Outlived(t Ticket) bool {
	for i := range m.stripes {
		if Ticket(m.stripes[i].ticket.Load()) <= t {
			return false
		}
	}
	return true
}
