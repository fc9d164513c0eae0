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
	NoConflict    ConflictKind = iota
	SelfModified               // by this transaction, in the snapshot's own command
	Updated                    // by a commit that the snapshot does not see
	Deleted                    // likewise
	Locked                     // by another transaction, and the caller would not wait
	ModifiedLater              // by this transaction, in a command after that of the snapshot
)

// Conflict is what stopped a write. After Updated, the transaction stays at the head of the row's
// queue until its next write, its next command or its end, so that it can read the row under a new
// snapshot and try again without being overtaken.
type Conflict struct {
	Kind ConflictKind
	Row  RowID // the row's newest place
}

// rowStatus is a row's newest change and its locks, as one who wants it in some mode finds them.
type rowStatus struct {
	position txn.Position
	live     bool
	own      bool // the change is the transaction's
	later    bool // and from a command after the snapshot's
	holds    bool // that, or the transaction has locked the row
	unseen   bool // by the snapshot, and in the way of the mode
	moved    bool // by a change that the snapshot does not see
	passed   bool // moved, by another transaction's change that is not in the way
	pending  bool // and that transaction is open
	movedTo  RowID
	// If another open transaction is in the way: whom to wait for.
	holder *lock.Owner
	epoch  uint64
}

// status is called under the block's latch. With no mode, every change is in the way and no lock is.
func (w *write) status(p *tableBlock, b *block.Block, slot int32) (rowStatus, error) {
	s := rowStatus{position: b.Undo(slot), live: b.State(slot) == block.Live}
	if !w.snap.Settled(s.position) {
		u, err := w.table.engine.undoAt(s.position)
		if err != nil {
			return s, err
		}
		w.meetChange(u, &s)
	}
	s.holds = s.own
	for _, l := range p.locks {
		switch {
		case !l.has(slot) || !s.live && !s.passed:
		case l.locker.owner == w.tx.locks:
			s.holds = true
		case s.holder == nil && l.mode.conflicts(w.mode):
			s.holder, s.epoch = l.locker.owner, l.locker.owner.Epoch()
		}
	}
	return s, nil
}

func (w *write) meetChange(u *undoRecord, s *rowStatus) {
	s.own, s.unseen = u.writer == w.tx.writer, !w.snap.Sees(&u.writer.Writer, u.command)
	s.later = s.own && u.command > w.snap.Command()
	s.moved, s.movedTo = s.unseen && u.change >= moved, u.movedTo
	switch {
	case !s.unseen || s.own:
	case w.mode != 0 && !u.change.mode().conflicts(w.mode):
		s.unseen, s.passed, s.pending = false, s.moved, !u.writer.Committed()
	case !u.writer.Committed():
		// The epoch first: if the writer is still open after that, it has yet to leave it.
		if s.epoch = u.writer.locks.Epoch(); !u.writer.Committed() {
			s.holder = u.writer.locks
		}
	}
}

// latched calls f with the head of a row's block, under its latch.
func (w *write) latched(row RowID, exclusive bool, f func(p *tableBlock, b *block.Block, slot int32) error) error {
	p, slot, err := w.table.locate(row)
	if err == nil {
		err = w.table.engine.check()
	}
	if err != nil {
		return err
	}
	if exclusive {
		p.Latch.Lock()
		defer p.Latch.Unlock()
	} else {
		p.Latch.RLock()
		defer p.Latch.RUnlock()
	}
	var usage *Usage
	if w.tx != nil {
		usage = &w.tx.usage.Blocks
	}
	b, err := p.read(nil, false, usage)
	if err != nil {
		return err
	}
	return f(p, b, slot)
}

func (w *write) latchedStatus(row RowID) (s rowStatus, err error) {
	err = w.latched(row, false, func(p *tableBlock, b *block.Block, slot int32) (err error) {
		s, err = w.status(p, b, slot)
		return err
	})
	return s, err
}

// writable reports whether a row can be had now, without passing anybody who queues for it.
func (w *write) writable(p *tableBlock, b *block.Block, row RowID) bool {
	_, slot := SplitRowID(row)
	s, err := w.status(p, b, slot) // await meets the error again
	return err == nil && s.live && !s.unseen && s.holder == nil && w.mayPass(&s, row)
}

// mayPass reports whether the transaction need not queue for a row. As in PostgreSQL, those who
// only share it do not, nor those who hold it already, for whom the queue may be waiting.
func (w *write) mayPass(s *rowStatus, row RowID) bool {
	place := queuePlace{w.table, row}
	return s.holds || w.mode <= ForShare && s.holder == nil || w.tx.place == place ||
		s.holder == nil && (w.table.queued.Load() == 0 || !w.table.engine.locks.Held(place.tag()))
}

// await waits at the head of a row's queue until the row can be had or is in conflict.
func (w *write) await(ctx context.Context, row RowID) (Conflict, error) {
	for followed := false; ; {
		s, err := w.latchedStatus(row)
		switch free := s.holder == nil; {
		case err != nil:
		case s.later:
			return Conflict{ModifiedLater, row}, nil
		case s.own && (s.unseen || followed || !s.live):
			return Conflict{SelfModified, row}, nil
		case free && s.passed && !followed:
			return Conflict{}, nil
		case free && s.passed && s.pending:
			return Conflict{Updated, row}, nil
		case free && s.moved:
			row, followed = s.movedTo, true
		case free && !s.live && s.unseen && s.movedTo == elsewhere:
			return Conflict{}, errDeparted()
		case free && !s.live:
			return Conflict{Deleted, row}, nil
		case w.impatient && (!free || !w.mayPass(&s, row)):
			return Conflict{Locked, row}, nil
		case !w.mayPass(&s, row) || free && (s.unseen || followed) && w.wantsPlace(&s, row):
			err = w.tx.enterQueue(ctx, queuePlace{w.table, row})
		case !free:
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

// wantsPlace reports whether the transaction should head a row's queue before it goes to look at the
// row again, so that it is not overtaken for ever.
func (w *write) wantsPlace(s *rowStatus, row RowID) bool {
	return !s.holds && !w.impatient && w.mode > ForShare && w.tx.place != queuePlace{w.table, row}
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
