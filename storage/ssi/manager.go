package ssi

import (
	"container/list"
	"sync"
)

// Limits bound a Manager's memory.
type Limits struct {
	Spans     int // of rows or keys, that a transaction has read of a relation
	Readers   int // committed transactions whose reads are kept apart
	Committed int // committed transactions that are known by id; no fewer than Readers
}

// DefaultLimits returns limits that only a large or a long transaction reaches.
func DefaultLimits() Limits { return Limits{Spans: 1024, Readers: 1024, Committed: 32768} }

// Manager tracks the serializable transactions of an instance.
type Manager struct {
	limits Limits

	mu        sync.RWMutex
	clock     moment
	open      list.List // of *Txn, by start
	mayWrite  int       // how many of them are neither read-only nor doomed
	undecided txnSet    // the read-only ones that may yet become safe
	readers   map[Relation][]*readSet
	writers   map[uint64]*Txn

	committed  []*Txn // in order
	summarised int    // how many of them have left their reads to oldReader
	// Each stands for the worst of many committed transactions, or is nil.
	oldReader, oldWriter *Txn
}

// NewManager returns a Manager with no transactions.
func NewManager(limits Limits) *Manager {
	return &Manager{limits: limits, clock: longAgo, readers: map[Relation][]*readSet{}, writers: map[uint64]*Txn{}}
}

func (m *Manager) tick() moment {
	m.clock++
	return m.clock
}

func (m *Manager) newTxn(start moment, readOnly bool) *Txn {
	t := &Txn{manager: m, readOnly: readOnly, start: start, reach: indefinitely, firstOut: never}
	if readOnly {
		t.reach = start
	} else {
		m.mayWrite++
	}
	return t
}

// Begin starts a transaction with the snapshot that takeSnapshot takes.
func (m *Manager) Begin(readOnly bool, takeSnapshot func()) *Txn {
	m.mu.Lock()
	defer m.mu.Unlock()
	takeSnapshot()
	t := m.newTxn(m.tick(), readOnly)
	if t.open = m.open.PushBack(t); readOnly {
		t.awaited, t.decided, m.undecided = m.mayWrite, make(chan struct{}), m.undecided.with(t)
		if t.awaited == 0 {
			m.decide(t, true)
		}
	}
	return t
}

// Join starts a transaction with the snapshot of another, or returns nil if that one has ended. Only
// a read-only transaction may join a read-only one.
func (m *Manager) Join(other *Txn, readOnly bool) *Txn {
	m.mu.Lock()
	defer m.mu.Unlock()
	if other.open == nil && !other.Safe() {
		return nil
	}
	t := m.newTxn(other.start, readOnly)
	if t.safe.Store(other.Safe()); t.Safe() {
		return t
	}
	if t.open = m.open.InsertAfter(t, other.open); readOnly {
		return t
	}
	for reader := range m.undecided {
		if t.start < reader.start {
			reader.awaited++
		}
	}
	if other.isDoomed() { // Snapshots have been found safe without regard to this one.
		m.doom(t)
	}
	return t
}

// Recover starts a transaction that was prepared before a restart, when its conflicts were lost.
// Whoever reads past its writes will fail. No cycle can then lead to it, so its reads do not matter.
func (m *Manager) Recover(id uint64) *Txn {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.newTxn(longAgo, false)
	t.id, t.wrote, t.prepared, t.firstOut = id, true, longAgo, longAgo
	t.open, m.writers[id] = m.open.PushFront(t), t
	return t
}

func (m *Manager) doom(t *Txn) {
	t.doomed.Store(m.tick())
	m.mayWrite--
}

// writerEnded tells the read-only transactions that await t. It has made a snapshot unsafe if it is
// a pivot whose Out that snapshot may see.
func (m *Manager) writerEnded(t *Txn) {
	if !t.isDoomed() {
		m.mayWrite--
	}
	for reader := range m.undecided {
		if reader.start < t.start || t.isDoomed() && t.doomed.Load() < reader.start {
			continue
		}
		if t.committed != 0 && t.wrote && t.firstOut <= reader.reach {
			m.decide(reader, false)
		} else if reader.awaited--; reader.awaited == 0 {
			m.decide(reader, true)
		}
	}
}

func (m *Manager) decide(reader *Txn, safe bool) {
	if delete(m.undecided, reader); safe {
		reader.safe.Store(true)
		reader.close()
	}
	close(reader.decided)
}
