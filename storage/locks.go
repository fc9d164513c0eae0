package storage

import (
	"context"

	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// TryLock is Lock that reports whether it got the lock without a wait.
func (tx *Tx) TryLock(tag LockTag, mode LockMode) bool {
	before := tx.locks.Mark()
	return tx.locks.TryAcquire(tx.here(tag), mode) && tx.logLock(tx.here(tag), mode, before) == nil
}

// WaitForLockers waits until those who now hold a relation against the mode have let go of it.
func (tx *Tx) WaitForLockers(ctx context.Context, tag LockTag, mode LockMode) error {
	if err := tx.locks.WaitForHolders(ctx, tx.here(tag), mode); err != nil || mode != AccessExclusive {
		return err
	}
	return tx.logNote(recordAwaitLockers, ref{tx.database.id, tag.A})
}

func (tx *Tx) here(tag LockTag) LockTag {
	if tag.Kind != LockDatabase {
		tag.Database = tx.database.id
	}
	return tag
}

// Blocking reports whether another transaction waits for one of this one's strong locks.
func (tx *Tx) Blocking() bool { return tx.locks.Blocking() }

// Attach says who runs the transactions, and where they publish their waits.
func (tx *Tx) Attach(p lock.Process) {
	p.Transactions = tx.engine.transactionIDs
	tx.locks.Attach(&p)
	tx.usage.Blocks.Waiter, tx.pin.PID = tx, p.PID
}

// Waits returns where the transaction publishes its waits, or nil.
func (tx *Tx) Waits() *waitevent.Slot { return tx.locks.Process().Waits }

// flush is Engine.flush that publishes its wait.
func (tx *Tx) flush(upTo wal.LSN) error {
	if log := tx.engine.log; log != nil && log.Await(upTo, tx.Waits()) == nil {
		return nil
	}
	return tx.engine.flush(upTo) // which stops the engine if the log has failed
}

// AdvisoryKey is what an advisory lock is on, in one database.
type AdvisoryKey struct {
	Value uint64
	Parts int // the numbers that it was given as: keys of 1 and of 2 are distinct
}

func (k AdvisoryKey) tag() LockTag {
	return LockTag{Kind: lock.Advisory, A: k.Value, B: uint64(k.Parts)}
}

// LockAdvisory takes an advisory lock, or unless it is patient, reports that it would have to wait.
func (tx *Tx) LockAdvisory(ctx context.Context, key AdvisoryKey, mode LockMode, scope lock.Scope, patient bool) (got bool, err error) {
	if tx.leader != nil {
		return false, errInWorker("take advisory locks")
	}
	return tx.locks.Advise(ctx, tx.here(key.tag()), mode, scope, patient)
}

// UnlockAdvisory undoes one LockAdvisory for the session, and reports whether there was one.
func (tx *Tx) UnlockAdvisory(key AdvisoryKey, mode LockMode) bool {
	return tx.locks.Unkeep(tx.here(key.tag()), mode)
}

// UnlockAllAdvisory undoes them all. A session must call it as it ends.
func (tx *Tx) UnlockAllAdvisory() { tx.locks.UnkeepAll() }

// Locks lists the locks that are held or wanted.
func (e *Engine) Locks() []lock.Status { return e.locks.List(e.transactionIDs()) }

// Blockers returns the processes for which a process waits.
func (e *Engine) Blockers(pid int32) []int32 { return e.locks.Blockers(pid) }

// TransactionIDs returns the ids of the transactions that have one, by process.
func (e *Engine) TransactionIDs() map[int32]uint64 {
	ids := map[int32]uint64{}
	for owner, id := range e.transactionIDs() {
		ids[owner.Process().PID] = id
	}
	return ids
}

func (e *Engine) transactionIDs() map[*lock.Owner]uint64 {
	q, ids := &e.commits, map[*lock.Owner]uint64{}
	q.mu.Lock()
	defer q.mu.Unlock()
	for w := q.first; w != nil; w = w.next {
		ids[w.locks] = w.id
	}
	for _, w := range q.open {
		ids[w.locks] = w.id
	}
	delete(ids, nil)
	return ids
}
