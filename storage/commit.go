package storage

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// writer is a transaction that has written. Undo records point to it, so it outlives its Tx.
type writer struct {
	txn.Writer
	id      uint64
	locks   *lock.Owner // to wait on; may be nil in replay
	command txn.Command
	last    chains
	drops   []ref
	changes int64  // in its logged chain
	usage   *Usage // nil in replay
	aborted atomic.Bool

	// For standbys.
	wroteCatalog bool
	exclusive    []ref // the relations that it has locked against readers

	prepared *Prepared // until it begins to roll back

	// In the commit queue.
	unlisted bool // by restart points, since it is known to have no decodable change
	next     *writer
	visible  func()
}

// chains are the ends of a writer's chains of undo records, by Persistence. Unlogged changes have
// their own, because replay undoes "the last change" of those that it has seen.
type chains [Unlogged + 1]txn.Position

func (c chains) end() txn.Position { return max(c[Logged], c[Unlogged]) }

func (c chains) newest() Persistence {
	if c[Unlogged] > c[Logged] {
		return Unlogged
	}
	return Logged
}

// commitQueue makes commits visible in the order of their records.
type commitQueue struct {
	mu     sync.Mutex
	lastID uint64
	open   map[uint64]*writer // those with neither a commit nor an abort in the log
	// Logged and not yet visible.
	first, last *writer
	// lastSync is the end of the newest synchronous commit's record.
	lastSync wal.LSN

	prepared preparedList
}

// begin returns an open writer: the one with the id, which replay knows, or with 0 a new one.
func (e *Engine) begin(id uint64, locks *lock.Owner) *writer {
	q := &e.commits
	q.mu.Lock()
	defer q.mu.Unlock()
	fresh := id == 0
	if fresh {
		id = q.lastID + 1
	} else if w := q.open[id]; w != nil {
		return w
	}
	w := &writer{id: id, locks: locks, unlisted: fresh}
	q.open[id], q.lastID = w, max(q.lastID, id)
	e.txns.Begin(&w.Writer)
	return w
}

// unfinished returns the open writers, newest first. No operation is running.
func (e *Engine) unfinished() []*writer {
	return slices.SortedFunc(maps.Values(e.commits.open), func(a, b *writer) int { return cmp.Compare(b.id, a.id) })
}

// Commit ends the transaction, whatever it returns. With sync it waits until the commit is on
// disk. Visible, unless nil, runs as the commit becomes visible, in commit order and before the
// locks go; it may run on another goroutine, and must not use the Engine. After 40001 it has rolled
// back. After another error the engine has stopped or closed, and only the next Open can tell whether
// the transaction committed.
func (tx *Tx) Commit(sync bool, visible func()) error {
	if err := tx.CheckSerializable(); err != nil {
		return cmp.Or(tx.Rollback(), err)
	}
	defer tx.end()
	e, w := tx.engine, tx.writer
	if tx.committed = 0; w == nil {
		if visible != nil {
			visible()
		}
		return nil
	}
	w.visible = visible
	durable, err := tx.logCommit(sync)
	if err != nil {
		return err
	}
	if e.log != nil && !sync {
		e.log.FlushSoon()
	}
	if err := tx.flush(durable); err != nil {
		return err
	}
	e.publishThrough(w)
	return nil
}

// Committed is where the record of the last commit ends, for waiting on standbys. It is 0 if that
// was asynchronous, wrote nothing, or changed only what is not logged.
func (tx *Tx) Committed() wal.LSN { return tx.committed }

// logCommit returns how much of the log must be durable before the commit is visible. An
// asynchronous commit needs that too, because it cannot pass the synchronous ones before it.
func (tx *Tx) logCommit(sync bool) (durable wal.LSN, err error) {
	e, q := tx.engine, &tx.engine.commits
	if err := e.enter(); err != nil {
		return 0, err
	}
	defer e.leave(&err)
	q.mu.Lock()
	defer q.mu.Unlock()
	end := tx.logEnd(recordCommit, nil)
	if sync {
		q.lastSync = end
	}
	if last := tx.writer.last; sync && (last[Logged] != 0 || last[Unlogged] == 0) {
		tx.committed = end
	}
	e.applyCommit(tx.writer)
	return q.lastSync, nil
}

// applyCommit queues a writer to become visible. The queue's mutex is held.
func (e *Engine) applyCommit(w *writer) {
	q := &e.commits
	delete(q.open, w.id)
	e.settle(w)
	for _, name := range w.drops {
		e.remove(name)
	}
	if q.first == nil {
		q.first = w
	} else {
		q.last.next = w
	}
	q.last = w
}

// publishThrough makes w visible, and first those ahead of it, which need no more of the log. With
// nil it empties the queue.
func (e *Engine) publishThrough(w *writer) {
	q := &e.commits
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.first != nil && (w == nil || !w.Committed()) {
		head, visible := q.first, q.first.visible
		q.first, head.next, head.visible = head.next, nil, nil
		if e.txns.Commit(&head.Writer); visible != nil {
			visible()
		}
	}
}

// applyAbort ends a writer that has nothing left to undo.
func (e *Engine) applyAbort(w *writer) {
	q := &e.commits
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.open, w.id)
	e.settle(w)
	w.aborted.Store(true)
	e.txns.Abort(&w.Writer)
}
