package txn

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/cache"
)

// Manager publishes snapshots and keeps the undo log, whose records are of type R.
type Manager[R any] struct {
	Undo UndoLog[R]

	// What a snapshot is. They change under the mutex, and are read without it.
	commit, bound atomic.Uint64
	ticket        atomic.Uint64
	stripes       [16]stripe
	pinners       atomic.Uint32

	mu      sync.Mutex
	writers list
	// waiting are to be called when the horizon is past awaited, which is the highest position while
	// there are none.
	waiting []func()
	awaited atomic.Uint64
}

// NewManager returns a Manager whose empty undo log begins at a position. The cache may be nil.
func NewManager[R any](start Position, c *cache.Cache, codec RecordCodec[R]) *Manager[R] {
	m := new(Manager[R])
	m.Undo.init(start, c, codec)
	m.bound.Store(uint64(start))
	m.commit.Store(firstCommit)
	m.ticket.Store(1)
	m.awaited.Store(math.MaxUint64)
	m.writers.init()
	for i := range m.stripes {
		m.stripes[i].pins.init()
		m.stripes[i].publish()
	}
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
	r.Check(m.Undo.Start() >= FirstPosition)
	for _, w := range writers {
		m.Begin(w)
	}
	for i := range uint64(r.Count()) {
		m.Undo.extend(cache.ReadFrame(r, m.Undo.codec))
		m.Undo.end.Store((m.bound.Load()/blockRecords + i + 1) * blockRecords)
	}
	return m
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
	number := m.commit.Load() + 1
	w.commit.Store(number)
	m.commit.Store(number)
	w.visible.Store(true)
	m.end(w)
	m.mu.Unlock()
	m.advance()
}

// Abort forgets a writer whose changes have been undone.
func (m *Manager[R]) Abort(w *Writer) {
	m.mu.Lock()
	m.end(w)
	m.mu.Unlock()
	m.advance()
}

func (m *Manager[R]) end(w *Writer) {
	w.link.remove()
	if oldest := m.writers.oldest(); oldest != nil {
		m.bound.Store(uint64(oldest.floor))
	} else {
		m.bound.Store(uint64(m.Undo.End()))
	}
}

// advance follows a move of the horizon.
func (m *Manager[R]) advance() {
	horizon := m.Horizon()
	if m.Undo.trim(horizon); uint64(horizon) <= m.awaited.Load() {
		return
	}
	m.mu.Lock()
	due := m.waiting
	m.waiting = nil
	m.awaited.Store(math.MaxUint64)
	m.mu.Unlock()
	for _, notify := range due {
		notify()
	}
}

// WhenHorizonPasses calls notify as soon as the horizon is past a position that it has had.
func (m *Manager[R]) WhenHorizonPasses(p Position, notify func()) {
	m.mu.Lock()
	m.waiting = append(m.waiting, notify)
	m.awaited.Store(uint64(p))
	m.mu.Unlock()
	m.advance()
}
