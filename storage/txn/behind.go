package txn

import "math"

// These serve a standby, whose replay cannot leave alone what a snapshot needs, and so must find its holder.

// Holder is whose a pin is. It changes only while the pin is not held.
type Holder struct {
	PID      int32 // 0 for background work
	Database uint64
}

// Bound is the position below which every writer has ended.
func (m *Manager[R]) Bound() Position { return Position(m.bound.Load()) }

// LastCommit is the Number of the newest commit.
func (m *Manager[R]) LastCommit() uint64 { return m.commit.Load() }

// Current returns a snapshot that nothing pins, and so is only for Covers.
func (m *Manager[R]) Current() Snapshot { return Snapshot{commit: m.commit.Load()} }

// HoldOldest makes a pin that is not held keep all the undo that any snapshot needs, and returns where
// that begins. It holds nothing if there is no snapshot.
func (m *Manager[R]) HoldOldest(pin *Pin) (floor Position, held bool) {
	for {
		var oldest *stripe
		least := uint64(math.MaxUint64)
		for i := range m.stripes {
			if floor := m.stripes[i].floor.Load(); floor < least {
				oldest, least = &m.stripes[i], floor
			}
		}
		if oldest == nil {
			return 0, false
		}
		oldest.mu.Lock()
		if first := oldest.pins.oldest(); first != nil && uint64(first.floor) == least {
			pin.adopt(first.pin)
		}
		if oldest.mu.Unlock(); pin.held {
			return Position(least), true
		}
	}
}

// Behind returns the processes that have a snapshot of a database which may miss a commit, and for
// which a position is not settled.
func (m *Manager[R]) Behind(database, commit uint64, p Position) (pids []int32) {
	for i := range m.stripes {
		s := &m.stripes[i]
		s.mu.Lock()
		for k := s.pins.root.next; k != &s.pins.root; k = k.next {
			if k.pin.Database == database && k.pin.commit < commit && k.floor <= p {
				pids = append(pids, k.pin.PID)
			}
		}
		s.mu.Unlock()
	}
	return pids
}
