package storage

import (
	"context"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/txn"
)

// ConflictKind says why a row could not be changed.
type ConflictKind uint8

// The kinds of conflict.
const (
	NoConflict   ConflictKind = iota
	SelfModified              // by this transaction, in a command that the snapshot does not see
	Updated                   // by a commit that the snapshot does not see
	Deleted                   // likewise
)

// Conflict is what stopped a write. After Updated, the transaction stays at the head of the row's
// queue until its next write, its next command or its end, so that it can read the row under a new
// snapshot and try again without being overtaken.
type Conflict struct {
	Kind ConflictKind
	Row  RowID // the row's newest place
}

// rowStatus is a row's newest change, as a would-be writer finds it.
type rowStatus struct {
	position txn.Position
	live     bool
	own      bool // it is the transaction's
	unseen   bool // by the snapshot
	moved    bool // and unseen
	movedTo  RowID
	// If it is another open transaction's: whom to wait for.
	holder *lock.Owner
	epoch  uint64
}

// status is called under the block's latch.
func (w *write) status(b *block.Block, slot int32) (rowStatus, error) {
	s := rowStatus{position: b.Undo(slot), live: b.State(slot) == block.Live}
	if w.snap.Settled(s.position) {
		return s, nil
	}
	u, err := w.table.engine.undoAt(s.position)
	if err != nil {
		return s, err
	}
	s.own, s.unseen = u.writer == w.tx.writer, !w.snap.Sees(&u.writer.Writer, u.command)
	s.moved, s.movedTo = s.unseen && u.change == moved, u.movedTo
	if s.unseen && !s.own && !u.writer.Committed() {
		// The epoch first: if the writer is still open after that, it has yet to leave it.
		if s.epoch = u.writer.locks.Epoch(); !u.writer.Committed() {
			s.holder = u.writer.locks
		}
	}
	return s, nil
}

func (w *write) latchedStatus(row RowID) (rowStatus, error) {
	p, slot, err := w.table.locate(row)
	if err == nil {
		err = w.table.engine.check()
	}
	if err != nil {
		return rowStatus{}, err
	}
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	b, err := p.read(nil, false, &w.tx.usage.Blocks)
	if err != nil {
		return rowStatus{}, err
	}
	return w.status(b, slot)
}

// writable reports whether a row can be changed now, without passing anybody who queues for it.
func (w *write) writable(b *block.Block, row RowID) bool {
	_, slot := SplitRowID(row)
	s, err := w.status(b, slot) // await meets the error again
	place := queuePlace{w.table, row}
	return err == nil && s.live && !s.unseen &&
		(s.own || w.table.queued.Load() == 0 || w.tx.place == place || !w.table.engine.locks.Held(place.tag()))
}

// await waits at the head of a row's queue until the row is writable or in conflict.
func (w *write) await(ctx context.Context, row RowID) (Conflict, error) {
	for followed := false; ; {
		s, err := w.latchedStatus(row)
		switch place := (queuePlace{w.table, row}); {
		case err != nil:
		case s.own && (s.unseen || followed || !s.live):
			return Conflict{SelfModified, row}, nil
		case s.own:
			return Conflict{}, nil
		case s.holder == nil && s.moved:
			row, followed = s.movedTo, true
		case s.holder == nil && !s.live:
			return Conflict{Deleted, row}, nil
		case w.tx.place != place:
			err = w.tx.enterQueue(ctx, place)
		case s.holder != nil:
			err = w.tx.locks.WaitFor(ctx, s.holder, s.epoch)
		case s.unseen || followed:
			return Conflict{Updated, row}, nil
		default:
			return Conflict{}, nil
		}
		if err != nil {
			return Conflict{}, err
		}
	}
}

// queuePlace names a row's queue. The zero queuePlace is none.
type queuePlace struct {
	table *Table
	row   RowID
}

func (q queuePlace) tag() LockTag {
	return LockTag{Kind: lock.Row, Database: q.table.database.id, A: q.table.id, B: uint64(q.row)}
}

func (tx *Tx) enterQueue(ctx context.Context, place queuePlace) error {
	tx.leaveQueue()
	place.table.queued.Add(1)
	if err := tx.locks.Enter(ctx, place.tag()); err != nil {
		place.table.queued.Add(-1)
		return err
	}
	tx.place = place
	return nil
}

func (tx *Tx) leaveQueue() {
	if place := tx.place; place.table != nil {
		tx.place = queuePlace{}
		tx.locks.Leave(place.tag())
		place.table.queued.Add(-1)
	}
}
