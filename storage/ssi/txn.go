package ssi

import (
	"cmp"
	"container/list"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// moment is a reading of a Manager's clock. Zero is none.
type moment = uint64

const (
	longAgo moment = 1
	// An open writer reaches indefinitely, but not to an event that never happens.
	indefinitely moment = math.MaxUint64 - 1
	never        moment = math.MaxUint64
)

// Txn is a serializable transaction. Its reads may be reported concurrently, and all else by one
// goroutine at a time.
type Txn struct {
	// Process is who runs it, for Reads to report.
	Process atomic.Int32

	manager  *Manager
	readOnly bool // as declared
	wrote    bool
	safe     atomic.Bool   // it only reads, from a snapshot that no anomaly can involve
	doomed   atomic.Uint64 // since when

	// Under the Manager's mutex.
	id                         uint64
	open                       *list.Element // nil once it has ended or is safe
	start, prepared, committed moment
	in, out                    txnSet // the open readers of its writes, and writers of its reads
	// reach is the last moment at which an Out can prepare and endanger a structure with this as its In.
	reach       moment
	committedIn moment // the furthest reach of the committed readers of its writes
	firstOut    moment // when the first writer of its reads prepared, if before its own commit
	awaited     int    // the writers that may yet make a read-only snapshot unsafe
	decided     chan struct{}

	mu    sync.Mutex
	reads map[Relation]*readSet // changed under both mutexes
}

func (t *Txn) isDoomed() bool { return t.doomed.Load() != 0 }

type txnSet map[*Txn]bool

func (s txnSet) with(t *Txn) txnSet {
	if s == nil {
		s = txnSet{}
	}
	s[t] = true
	return s
}

func (s txnSet) sorted() []*Txn {
	if len(s) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(s), func(a, b *Txn) int { return cmp.Compare(a.start, b.start) })
}

// Identify gives the transaction's id, before it writes anything.
func (t *Txn) Identify(id uint64) {
	t.manager.mu.Lock()
	defer t.manager.mu.Unlock()
	if t.open != nil {
		t.id, t.manager.writers[id] = id, t
	}
}

// Decided is closed once a read-only transaction from Begin is known to be Safe or not.
func (t *Txn) Decided() <-chan struct{} { return t.decided }

// Safe reports whether the transaction needs no more tracking, and cannot fail.
func (t *Txn) Safe() bool { return t.safe.Load() }

// Commit ends a prepared transaction that has become visible.
func (t *Txn) Commit() { t.end(true) }

// Abort ends a transaction whose changes will never be visible.
func (t *Txn) Abort() { t.end(false) }

func (t *Txn) end(commit bool) {
	if t.safe.Load() {
		return
	}
	m := t.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if t.open == nil {
		return
	}
	if commit {
		if t.committed, t.reach = m.tick(), t.start; t.wrote {
			t.reach = t.committed
		}
		m.committed = append(m.committed, t)
	}
	if t.close(); !t.readOnly {
		m.writerEnded(t)
	}
	m.trim()
}

// close takes the transaction from among the open, and unless it has committed leaves no trace of it.
func (t *Txn) close() {
	m := t.manager
	m.open.Remove(t.open)
	delete(m.undecided, t)
	for reader := range t.in {
		delete(reader.out, t)
	}
	for writer := range t.out {
		if delete(writer.in, t); t.committed != 0 {
			writer.committedIn = max(writer.committedIn, t.reach)
		}
	}
	if t.open, t.in, t.out = nil, nil, nil; t.committed == 0 {
		t.dropReads()
		delete(m.writers, t.id)
	}
}
