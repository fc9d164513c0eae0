package storage

import (
	"context"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/ssi"
	"github.com/pgcalf/pgcalf/storage/txn"
)

// Tx is a transaction, for one goroutine at a time. After Commit or Rollback it is ready for the
// next; it needs no closing.
type Tx struct {
	engine   *Engine
	database *Database
	usage    TxUsage
	locks    *lock.Owner
	leader   *lock.Owner // that takes its locks, if it is a worker's
	pin      txn.Pin
	command  txn.Command
	writer   *writer  // nil until the first write
	serial   *ssi.Txn // nil unless it is serializable

	committed uint64 // see Committed

	rowLockers    []*rowLocker
	sealedLockers int        // how many of them a savepoint has closed
	place         queuePlace // held at the head of a row's queue

	origin    logical.Origin
	decodable decodable

	// Scratch space.
	record []byte
	slots  []int32
	cells  []block.Cell
	run    entries.Run
}

// NewTx returns a transaction that creates, drops and locks relations in this database. It may
// read and write the tables of any.
func (d *Database) NewTx() *Tx { return d.engine.newTx(d) }

func (e *Engine) newTx(d *Database) *Tx {
	tx := &Tx{engine: e, database: d, locks: e.locks.NewOwner()}
	if d != nil {
		tx.pin.Database = d.id
	}
	return tx
}

// TxUsage is what a Tx's writes have cost since NewTx.
type TxUsage struct {
	Blocks               Usage
	LogRecords, LogBytes int64
}

// Usage returns the totals so far.
func (tx *Tx) Usage() TxUsage { return tx.usage }

// ID is the transaction's id, or 0 if it has not written.
func (tx *Tx) ID() uint64 {
	if tx.writer == nil {
		return 0
	}
	return tx.writer.id
}

// AssignID returns the transaction's id, giving it one if it has none.
func (tx *Tx) AssignID() (id uint64, err error) {
	if tx.leader != nil {
		return 0, errInWorker("assign XIDs")
	}
	if err := tx.enter(); err != nil {
		return 0, err
	}
	defer tx.engine.leave(&err)
	return tx.write().id, nil
}

// Snapshot sees every commit so far and the transaction's earlier commands: call NextCommand
// first to see the current command's writes. It is valid until ReleaseSnapshots or the end.
func (tx *Tx) Snapshot() Snapshot { return tx.Refresh(tx.engine.txns.Snapshot(&tx.pin)) }

// Refresh returns a snapshot with the same commits as s, which must still be valid, and the
// current command.
func (tx *Tx) Refresh(s Snapshot) Snapshot { return s.As(tx.self(), tx.command) }

// Newest returns a snapshot that sees every commit so far, but only those of the transaction's
// commands that s sees.
func (tx *Tx) Newest(s *Snapshot) Snapshot { return tx.Snapshot().As(tx.self(), s.Command()) }

func (tx *Tx) self() *txn.Writer {
	if tx.writer == nil {
		return nil
	}
	return &tx.writer.Writer
}

// ReleaseSnapshots ends the transaction's snapshots, so that undo and dead rows can go.
func (tx *Tx) ReleaseSnapshots() {
	tx.leaveQueue()
	tx.engine.txns.Release(&tx.pin)
}

// NextCommand makes the writes so far visible to the transaction's later snapshots.
func (tx *Tx) NextCommand() {
	tx.leaveQueue()
	tx.command++
}

// Lock takes a lock until the transaction ends, or rolls back to an earlier savepoint. It fails
// with 40P01 on a deadlock, and with the context's cause if that ends the wait.
func (tx *Tx) Lock(ctx context.Context, tag LockTag, mode LockMode) error {
	if tag.Kind != LockDatabase {
		tag.Database = tx.database.id
	}
	if mode > RowExclusive {
		if err := tx.lockStrongly(ctx, tag, mode); err != nil {
			return err
		}
	} else if err := tx.acquire(ctx, tag, mode); err != nil {
		return err
	}
	// A commit that failed may have removed what the lock is for, and left the catalog naming it.
	return tx.engine.failed()
}

// Savepoint is a place in a transaction.
type Savepoint struct {
	undo                     txn.Position
	locks                    lock.Mark
	rowLockers, sealedBefore int
	exclusiveLocks           int
	decodable                decodableMark
}

// Savepoint returns the current place.
func (tx *Tx) Savepoint() Savepoint {
	s := Savepoint{locks: tx.locks.Mark(), rowLockers: len(tx.rowLockers), sealedBefore: tx.sealedLockers, decodable: tx.decodable.mark()}
	tx.sealedLockers = len(tx.rowLockers)
	if tx.writer != nil {
		s.undo, s.exclusiveLocks = tx.writer.last.end(), tx.exclusiveLocks()
	}
	return s
}

// Release says that the transaction will not roll back to a savepoint or a later one, which saves
// memory where there are many.
func (tx *Tx) Release(s Savepoint) {
	tx.sealedLockers = s.sealedBefore
	tx.releaseDecodable(s.decodable)
}

// RollbackTo undoes the changes and releases the locks since a savepoint, which stays valid.
func (tx *Tx) RollbackTo(s Savepoint) error {
	if err := tx.rollBackDecodable(s.decodable); err != nil {
		return err
	}
	for tx.writer != nil && tx.writer.last.end() > s.undo {
		if err := tx.undoLast(); err != nil {
			return err
		}
	}
	if err := tx.logUnlock(s.exclusiveLocks); err != nil {
		return err
	}
	tx.leaveQueue()
	tx.releaseRowLocks(s.rowLockers)
	tx.locks.ReleaseTo(s.locks)
	return nil
}

func (tx *Tx) undoLast() (err error) {
	e := tx.engine
	if err := e.enter(); err != nil {
		return err
	}
	defer e.leave(&err)
	chain := tx.writer.last.newest()
	err = e.applyUndo(tx.writer, chain, func() {
		if chain == Logged {
			tx.log(recordUndo, ref{}, nil)
		}
	})
	if err != nil {
		return e.stop(err)
	}
	return nil
}

// Rollback undoes the transaction and ends it. It fails only if the engine has stopped or closed.
func (tx *Tx) Rollback() error {
	defer tx.end()
	if tx.abortSerial(); tx.writer == nil {
		return nil
	}
	if err := tx.RollbackTo(Savepoint{locks: tx.locks.Mark(), rowLockers: len(tx.rowLockers), exclusiveLocks: tx.exclusiveLocks()}); err != nil {
		return err
	}
	return tx.abort()
}

func (tx *Tx) abort() (err error) {
	e := tx.engine
	if err := e.enter(); err != nil {
		return err
	}
	defer e.leave(&err)
	tx.logEnd(recordAbort, nil)
	if e.applyAbort(tx.writer); e.disk != nil {
		e.log.FlushSoon() // A standby may hold its locks, and keeps its undo.
	}
	return nil
}

// write returns the writer, for a change in the current command. It is called in an operation.
func (tx *Tx) write() *writer {
	if tx.writer == nil {
		tx.writer = tx.engine.begin(0, tx.locks)
		if tx.writer.usage = &tx.usage.Blocks; tx.serial != nil {
			tx.serial.Identify(tx.writer.id)
		}
		for _, locker := range tx.rowLockers {
			locker.mu.Lock()
			locker.xid = tx.writer.id
			locker.mu.Unlock()
		}
	}
	tx.writer.command = tx.command
	return tx.writer
}

// maxScratch is how many bytes or cells of scratch space a transaction passes on to the next.
const maxScratch = 4 << 10

func (tx *Tx) end() {
	if tx.serial != nil { // A rollback has ended it already.
		tx.serial.Commit()
		tx.serial = nil
	}
	tx.leaveQueue()
	tx.releaseRowLocks(0)
	tx.locks.ReleaseTo(lock.Mark{})
	tx.engine.txns.Release(&tx.pin)
	tx.writer, tx.command = nil, 0
	tx.decodable.reset()
	if cap(tx.record) > maxScratch || cap(tx.cells) > maxScratch || cap(tx.run.Bytes()) > maxScratch {
		tx.record, tx.cells, tx.run = nil, nil, entries.Run{}
	}
}
