package storage

import (
	"math"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// append appends what the log, and each manifest after it, keeps of a prepared transaction:
//
//	name | database | time | note | 1 if serializable | table locks | row locks
//
// Row locks go on to the end, each as a relation, a block, a mode and slots. No row is moving.
func (p *Prepared) append(dst []byte) []byte {
	dst = wire.AppendBytes(wire.AppendSigned(wire.Append(wire.AppendBytes(dst, p.Name), p.Database), p.Time.UnixMicro()), p.Note)
	if dst = append(dst, 0); p.serializable {
		dst[len(dst)-1] = 1
	}
	dst = wire.AppendBytes(dst, p.tableLocks)
	for _, locker := range p.rowLockers {
		seen := map[*tableBlock]bool{} // It is listed once for each mode.
		for _, b := range locker.blocks {
			if !seen[b] {
				dst, seen[b] = b.appendLocks(dst, locker), true
			}
		}
	}
	return dst
}

// preparedSize is about the most that append makes of the transaction.
func (tx *Tx) preparedSize(note []byte) int {
	size := len(note) + len(appendTableLocks(nil, tx.locks))
	for _, locker := range tx.rowLockers {
		locker.mu.Lock()
		size += len(locker.blocks) * 2 * block.MaxRows
		locker.mu.Unlock()
	}
	return size
}

func appendTableLocks(dst []byte, owner *lock.Owner) []byte {
	for tag, mode := range owner.Locks {
		dst = wire.Append(wire.Append(wire.Append(wire.Append(wire.Append(dst, tag.Kind), tag.Database), tag.A), tag.B), mode)
	}
	return dst
}

func (p *tableBlock) appendLocks(dst []byte, locker *rowLocker) []byte {
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	for _, l := range p.locks {
		if slots := l.slots.appendTo(nil); l.locker == locker && len(slots) > 0 {
			dst = block.AppendSlots(wire.Append(wire.Append(p.table.ref().append(dst), p.Number()), l.mode), slots)
		}
	}
	return dst
}

// applyPrepare makes a writer prepared, in recovery. Its row locks are taken at once, since replay may
// yet move the rows; resumePrepared does the rest.
func (e *Engine) applyPrepare(w *writer, r *wire.Reader) error {
	p := &Prepared{Name: string(r.Bytes()), Database: r.Uint(), ID: w.id, Time: time.UnixMicro(r.Signed()), Note: slices.Clone(r.Bytes())}
	p.serializable, p.tableLocks = r.Int(1) == 1, slices.Clone(r.Bytes())
	p.tx = e.newTx(e.Database(p.Database))
	p.tx.writer, p.tx.locks, w.prepared = w, e.ownerInReplay(w), p
	for r.Check(p.tx.database != nil); r.Len() > 0; {
		t, _ := e.relation(readRef(r)).(*Table)
		if !r.Check(t != nil) {
			break
		}
		b, mode, slots := t.block(int(r.Int64())), RowLockMode(r.Int(int(ForUpdate))), block.ReadSlots(r)
		// A crash empties an unlogged table.
		for i := 0; b != nil && i < len(slots); i++ {
			b.Latch.Lock()
			b.grant(p.tx.rowLocker(), mode, slots[i])
			b.Latch.Unlock()
		}
	}
	p.rowLockers = slices.Clone(p.tx.rowLockers)
	return r.Err()
}

// replayEnd frees the row locks of a writer, if it was prepared, whose end replay has come to.
func (w *writer) replayEnd() {
	if p := w.prepared; p != nil {
		p.tx.releaseRowLocks(0)
	}
}

// resumePrepared brings back a transaction that is still prepared at the end of the log.
func (e *Engine) resumePrepared(p *Prepared) error {
	// Prepared transactions held their locks together, so none has to wait.
	err := readTableLocks(p.tableLocks, func(tag LockTag, mode LockMode) error {
		if !p.tx.locks.TryAcquire(tag, mode) {
			return wire.ErrMalformed
		}
		return nil
	})
	if p.listed = true; p.serializable {
		p.tx.RecoverSerializable()
	}
	if err != nil || e.commits.prepared.add(p, math.MaxInt) != nil {
		return wire.ErrMalformed
	}
	for _, position := range p.tx.writer.last {
		if err := e.unsettle(p.tx, p.tx.writer, position); err != nil {
			return err
		}
	}
	return nil
}

// unsettle tells the blocks and indexes in a chain that not every snapshot sees them, and keeps
// room in the log to roll it back.
func (e *Engine) unsettle(tx *Tx, w *writer, position txn.Position) error {
	defer tx.ReleaseSnapshots()
	for position != 0 {
		u, err := e.undoAt(position)
		if err != nil {
			return err
		}
		switch subject := e.relation(u.subject).(type) {
		case *Index:
			if snap := tx.Snapshot(); u.change == created {
				subject.built.Store(&snap)
			}
		case *Table:
			if p := subject.block(int(u.block)); u.change.ofRows() && p != nil {
				p.newest.Store(max(p.newest.Load(), uint64(position)))
			}
		}
		e.owe(w)
		position = u.previous
	}
	return nil
}
