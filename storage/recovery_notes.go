package storage

import (
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// These records change nothing, but tell a standby when replay must wait for its readers. In those of
// locks, the relation is the number in the lock's tag.
const (
	recordLock         recordKind = 40 + iota // in AccessExclusive mode
	recordUnlock                              // how many of the transaction's such locks stay
	recordAwaitLockers                        // those who held the relation have let go of it
	recordSettled                             // every snapshot sees the same rows in the table
	recordIndexPrune                          // the table's id | a run of entries, whose rows no snapshot sees
)

// backdated ends the record of an insertion that every snapshot sees.
const backdated = 1

func relationTag(name ref) LockTag {
	return LockTag{Kind: LockRelation, Database: name.database, A: name.relation}
}

// lockStrongly refuses on a standby the locks that would hold up replay or mean nothing.
func (tx *Tx) lockStrongly(ctx context.Context, tag LockTag, mode LockMode) error {
	if tx.engine.InRecovery() && (tag.Kind == LockRelation || tag.Kind == LockObject) {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot acquire lock mode %v on database objects while recovery is in progress", mode).
			WithHint("Only RowExclusiveLock or less can be acquired on database objects during recovery.")
	}
	before := tx.locks.Mark()
	if err := tx.acquire(ctx, tag, mode); err != nil {
		return err
	}
	return tx.logLock(tag, mode, before)
}

// logLock follows the taking of a lock. If it cannot log one that keeps readers out, it gives that up.
func (tx *Tx) logLock(tag LockTag, mode LockMode, before lock.Mark) (err error) {
	e := tx.engine
	if mode != AccessExclusive || tag.Kind != LockRelation || e.disk == nil || tx.locks.Mark() == before {
		return nil
	}
	if err := tx.enter(); err != nil {
		tx.locks.ReleaseTo(before)
		return err
	}
	defer e.leave(&err)
	w, name := tx.write(), ref{tag.Database, tag.A}
	w.exclusive = append(w.exclusive, name)
	tx.log(recordLock, name, nil)
	e.log.FlushSoon()
	return nil
}

// exclusiveLocks counts the locks that the transaction has logged.
func (tx *Tx) exclusiveLocks() int {
	if tx.writer == nil {
		return 0
	}
	return len(tx.writer.exclusive)
}

// logUnlock precedes the release of all but the first of those.
func (tx *Tx) logUnlock(keep int) (err error) {
	e := tx.engine
	if keep >= tx.exclusiveLocks() {
		return nil
	}
	if err := e.enter(); err != nil {
		return err
	}
	defer e.leave(&err)
	tx.writer.exclusive = tx.writer.exclusive[:keep]
	tx.log(recordUnlock, ref{}, func(dst []byte) []byte { return wire.Append(dst, keep) })
	e.log.FlushSoon()
	return nil
}

// logNote logs a record that has no body.
func (tx *Tx) logNote(kind recordKind, name ref) (err error) {
	if tx.engine.disk == nil {
		return nil
	}
	if err := tx.enter(); err != nil {
		return err
	}
	defer tx.engine.leave(&err)
	tx.log(kind, name, nil)
	return nil
}

// replayNote keeps the list of a writer's locks even in crash recovery, for the next manifest.
func (e *replayer) replayNote(r *wire.Reader, kind recordKind, xid uint64, name ref) error {
	switch {
	case kind == recordUnlock && xid != 0:
		w := e.begin(xid, nil)
		if keep := r.Int(len(w.exclusive)); r.Close() == nil {
			if w.exclusive = w.exclusive[:keep]; e.standby != nil {
				e.standby.owner(w).Keep(keep)
			}
		}
	case r.Close() != nil:
	case kind == recordLock && xid != 0:
		w := e.begin(xid, nil)
		if err := e.standby.lock(w, name); err != nil {
			return err
		}
		w.exclusive = append(w.exclusive, name)
	case kind == recordAwaitLockers:
		return e.standby.awaitLockers(name)
	case kind == recordSettled:
		t, _ := e.relation(name).(*Table)
		if r.Check(t != nil) {
			return e.standby.awaitSettled(t)
		}
	default:
		return wire.ErrMalformed
	}
	return r.Err()
}

// appendLocks appends, for each of a manifest's writers, the locks that it has logged.
func (m *manifest) appendLocks(dst []byte) []byte {
	for _, w := range m.writers {
		if len(w.exclusive) > 0 {
			dst = wire.Append(wire.Append(dst, w.id), len(w.exclusive))
			for _, name := range w.exclusive {
				dst = name.append(dst)
			}
		}
	}
	return dst
}

func (e *Engine) restoreLocks(r *wire.Reader) {
	for r.Len() > 0 {
		w := e.commits.open[r.Uint()]
		if !r.Check(w != nil) {
			return
		}
		for range r.Count() {
			w.exclusive = append(w.exclusive, readRef(r))
		}
	}
}
