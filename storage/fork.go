package storage

import (
	"errors"

	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Fork returns an independent engine in memory, with what was committed at one instant. The two
// share blocks until they change them, so a directory stays locked until its forks are closed too.
func (e *Engine) Fork() (fork *Engine, err error) {
	var pin txn.Pin // keeps the undo of the open transactions
	defer e.txns.Release(&pin)
	var writers []openWriter
	err = e.atInstant(e.promised, func(wal.LSN) {
		if e.closed.Load() {
			return
		}
		e.txns.Snapshot(&pin)
		fork, writers = e.share(), e.openWriters()
	})
	if fork == nil {
		return nil, errors.Join(e.check(), err)
	}
	for _, w := range writers {
		if err := fork.revertFrom(e, w.last); err != nil {
			return nil, errors.Join(err, fork.Close())
		}
	}
	return fork, nil
}

// promised is how much of the log must be durable before every commit in it may be visible. A fork
// waits for no more than that.
func (e *Engine) promised() wal.LSN {
	e.commits.mu.Lock()
	defer e.commits.mu.Unlock()
	return e.commits.lastSync
}

// share returns an engine in memory with the same blocks. The gate is closed.
func (e *Engine) share() *Engine {
	fork := newEngine(e.logger, e.deadlockTimeout)
	// Every position in its blocks lies below its first snapshot's bound.
	fork.txns = txn.NewManager(e.txns.Undo.End(), nil, fork.undoCodec)
	fork.commits.lastID, fork.origins.byID = e.commits.lastID, e.origins.all()
	fork.databases.lastID.Store(e.databases.lastID.Load())
	for _, d := range e.databases.all() {
		fork.databases.add(d.id, d.share(fork, d.id))
	}
	if fork.files = e.files; e.files != nil {
		e.files.users.Add(1)
	}
	return fork
}

// revertFrom rolls back a transaction that was open in the origin, whose undo log has its chains.
func (e *Engine) revertFrom(origin *Engine, last chains) error {
	for last.end() != 0 {
		chain := last.newest()
		u, err := origin.undoAt(last[chain])
		if err == nil {
			err = e.revert(u, nil, func() {})
		}
		if err != nil {
			return err
		}
		last[chain] = u.previous
	}
	return nil
}
