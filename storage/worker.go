package storage

import (
	"cmp"
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/lock"
)

// ForWorker returns a transaction that does not write, for a parallel worker of tx. It may call Lock
// between ShareLocks and UnshareLocks, and those locks are then tx's. Rollback ends it.
func (tx *Tx) ForWorker(process lock.Process) *Tx {
	worker := tx.database.NewTx()
	worker.leader = cmp.Or(tx.leader, tx.locks)
	worker.Attach(process)
	return worker
}

// ShareLocks comes before workers start that may take locks.
func (tx *Tx) ShareLocks() { tx.locks.Share() }

// UnshareLocks follows their end.
func (tx *Tx) UnshareLocks() { tx.locks.Unshare() }

func (tx *Tx) acquire(ctx context.Context, tag LockTag, mode LockMode) error {
	if tx.leader != nil {
		return tx.leader.AcquireFor(ctx, tx.locks, tag, mode)
	}
	return tx.locks.Acquire(ctx, tag, mode)
}

func errInWorker(action string) error {
	return pgerr.New(pgerr.InvalidTransactionState, "cannot %s during a parallel operation", action)
}
