package txn

import (
	"math"
	"sync"

	"github.com/pgcalf/pgcalf/storage/cache"
)

// Manager publishes snapshots and keeps the undo log, whose records are of type R.
type Manager[R any] struct {
	Undo UndoLog[R]

	mu            sync.Mutex
	commit        uint64
	bound         Position
	ticket        Ticket
	writers, pins list

	// waiting are to be called when the horizon is past awaited.
	waiting []func()
	awaited Position
}

// Pin keeps the undo that a transaction's snapshots need. The zero Pin keeps nothing.
type Pin struct {
	link link
	held bool // unlike the link, changed only by its owner
}

// Held reports whether a snapshot has been taken with the pin and not released.
func (p *Pin) Held() bool { return p.held }

// NewManager returns a Manager whose empty undo log begins at a position. The cache may be nil.
func NewManager[R any](start Position, c *cache.Cache, codec RecordCodec[R]) *Manager[R] {
	m := &Manager[R]{bound: start}
	m.Undo.init(start, c, codec)
	m.writers.init()
	m.pins.init()
	return m
}

// ShareUndo returns the undo of the writers that have not ended. The caller keeps out new records
// meanwhile.
func (m *Manager[R]) ShareUndo() *UndoImage[R] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if oldest := m.writers.oldest(); oldest != nil {
		return m.Undo.share(oldest.floor)
	}
	return m.Undo.share(m.Undo.End())
}

// Restore returns a Manager with the undo that UndoImage.Append wrote, and the writers that need it.
func Restore[R any](r *cache.Manifest, c *cache.Cache, codec RecordCodec[R], writers []*Writer) *Manager[R] {
	m := NewManager(Position(r.Int(math.MaxInt)), c, codec)
	r.Check(m.bound >= FirstPosition)
	for _, w := range writers {
		m.Begin(w)
	}
	for i := range uint64(r.Count()) {
		m.Undo.extend(cache.ReadFrame(r, m.Undo.codec))
		m.Undo.end.Store((uint64(m.bound)/blockRecords + i + 1) * blockRecords)
	}
	return m
}

// Snapshot returns a snapshot of the commits so far, valid until the pin is released.
func (m *Manager[R]) Snapshot(pin *Pin) Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !pin.held {
		m.ticket++
		pin.held, pin.link.floor, pin.link.ticket = true, m.bound, m.ticket
		m.pins.push(&pin.link)
	}
	return Snapshot{commit: m.commit, bound: m.bound, ticket: pin.link.ticket}
}

// Release ends the snapshots taken with the pin.
func (m *Manager[R]) Release(pin *Pin) {
	if !pin.held {
		return
	}
	m.mu.Lock()
	pin.held = false
	pin.link.remove()
	m.unlockAndTrim()
}

// Begin registers a new Writer, before its first undo record is added.
func (m *Manager[R]) Begin(w *Writer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w.link.floor = m.Undo.End()
	m.writers.push(&w.link)
}

// Commit makes a writer's changes visible to new snapshots.
func (m *Manager[R]) Commit(w *Writer) {
	m.mu.Lock()
	m.commit++
	w.commit.Store(m.commit)
	m.end(w)
	m.unlockAndTrim()
}

// Abort forgets a writer whose changes have been undone.
func (m *Manager[R]) Abort(w *Writer) {
	m.mu.Lock()
	m.end(w)
	m.unlockAndTrim()
}

func (m *Manager[R]) end(w *Writer) {
	w.link.remove()
	if oldest := m.writers.oldest(); oldest != nil {
		m.bound = oldest.floor
	} else {
		m.bound = m.Undo.End()
	}
}

func (m *Manager[R]) unlockAndTrim() {
	horizon := m.horizon()
	var due []func()
	if m.waiting != nil && horizon > m.awaited {
		due, m.waiting = m.waiting, nil
	}
	m.mu.Unlock()
	m.Undo.trim(horizon)
	for _, notify := range due {
		notify()
	}
}

// WhenHorizonPasses calls notify as soon as the horizon is past a position that it has had.
func (m *Manager[R]) WhenHorizonPasses(p Position, notify func()) {
	m.mu.Lock()
	passed := m.horizon() > p
	if !passed {
		m.waiting, m.awaited = append(m.waiting, notify), p
	}
	if m.mu.Unlock(); passed {
		notify()
	}
}

func (m *Manager[R]) horizon() Position {
	if oldest := m.pins.oldest(); oldest != nil {
		return oldest.floor
	}
	return m.bound
}

// Horizon is the position below which every change is visible to every snapshot, now and later.
func (m *Manager[R]) Horizon() Position {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.horizon()
}

// Now returns a ticket for this moment.
func (m *Manager[R]) Now() Ticket {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.ticket
}

// Outlived reports whether every snapshot that was open at the ticket's moment has closed.
func (m *Manager[R]) Outlived(t Ticket) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	oldest := m.pins.oldest()
	return oldest == nil || oldest.ticket > t
}
