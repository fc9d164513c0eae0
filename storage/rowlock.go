package storage

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/types"
)

// RowLockMode is one of PostgreSQL's four row lock modes. A change holds ForNoKeyUpdate, or
// ForUpdate if it deletes the row or changes a key.
type RowLockMode uint8

// The modes, weakest first.
const (
	ForKeyShare RowLockMode = iota + 1
	ForShare
	ForNoKeyUpdate
	ForUpdate
)

func (m RowLockMode) conflicts(other RowLockMode) bool { return m+other > ForUpdate }

// rowLocker holds the explicit row locks that a transaction took between two savepoints.
type rowLocker struct {
	owner *lock.Owner
	depth int // among its transaction's

	// Whoever moves a locked row adds to another transaction's locks.
	mu       sync.Mutex
	xid      uint64
	blocks   []*tableBlock
	released bool
}

// rowLocks are the rows of a block that a locker holds in one mode. They are kept under the block's
// latch, and take the same memory for one row as for all.
type rowLocks struct {
	locker *rowLocker
	mode   RowLockMode
	slots  slotSet
}

// slotSet has a bit for each slot of a block.
type slotSet [block.MaxRows / 64]uint64

func (s *slotSet) has(slot int32) bool { return s[slot/64]&(1<<(slot%64)) != 0 }
func (s *slotSet) add(slot int32)      { s[slot/64] |= 1 << (slot % 64) }
func (s *slotSet) remove(slot int32)   { s[slot/64] &^= 1 << (slot % 64) }

func (s *slotSet) appendTo(slots types.Selection) types.Selection {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			slots = append(slots, int32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return slots
}

func (l *rowLocks) has(slot int32) bool { return l.slots.has(slot) }

// grant locks a row. The write latch is held.
func (p *tableBlock) grant(locker *rowLocker, mode RowLockMode, slot int32) {
	i := slices.IndexFunc(p.locks, func(l *rowLocks) bool { return l.locker == locker && l.mode == mode })
	if i < 0 && slices.ContainsFunc(p.locks, func(l *rowLocks) bool {
		return l.locker.owner == locker.owner && l.locker.depth < locker.depth && l.mode >= mode && l.has(slot)
	}) {
		return // held from before the savepoint
	}
	if i < 0 {
		locker.mu.Lock()
		defer locker.mu.Unlock()
		if locker.released {
			return
		}
		i, p.locks = len(p.locks), append(p.locks, &rowLocks{locker: locker, mode: mode})
		locker.blocks = append(locker.blocks, p)
	}
	p.locks[i].slots.add(slot)
}

// copyLocks gives a row's locks to its new place too.
func copyLocks(from, to place) {
	for _, l := range from.locks {
		if l.has(from.slot) {
			to.grant(l.locker, l.mode, to.slot)
		}
	}
}

// forgetLocks keeps the locks of dead rows from the rows that will take their slots.
func (p *tableBlock) forgetLocks(slots types.Selection) {
	for _, l := range p.locks {
		for _, slot := range slots {
			l.slots.remove(slot)
		}
	}
}

// rowLocker returns the locker for new locks.
func (tx *Tx) rowLocker() *rowLocker {
	if len(tx.rowLockers) == tx.sealedLockers {
		tx.rowLockers = append(tx.rowLockers, &rowLocker{owner: tx.locks, depth: len(tx.rowLockers), xid: tx.ID()})
	}
	return tx.rowLockers[len(tx.rowLockers)-1]
}

// releaseRowLocks releases all but the first lockers. It comes before the Owner's ReleaseTo, which
// wakes those who saw the locks.
func (tx *Tx) releaseRowLocks(keep int) {
	for _, locker := range tx.rowLockers[keep:] {
		locker.mu.Lock()
		locker.released = true
		locker.mu.Unlock()
		for _, p := range locker.blocks {
			p.Latch.Lock()
			p.locks = slices.DeleteFunc(p.locks, func(l *rowLocks) bool { return l.locker == locker })
			p.Latch.Unlock()
		}
	}
	clear(tx.rowLockers[keep:])
	tx.rowLockers, tx.sealedLockers = tx.rowLockers[:keep], keep
}

// Lock locks rows[i] for each i of sel, in the manner of Update, until the transaction ends or rolls
// back to an earlier savepoint. Unless told to wait, it stops with Locked where it would have to.
//
// ForKeyShare passes over changes that keep the row's keys, committed or not, and then locks the
// row's later places too.
func (t *Table) Lock(ctx context.Context, tx *Tx, snap *Snapshot, rows []RowID, sel types.Selection, mode RowLockMode, wait bool) (done int, stop Conflict, err error) {
	w := t.newWrite(tx, snap, mode)
	w.impatient = !wait
	for done < len(sel) && err == nil && stop.Kind == NoConflict {
		var n int
		if n, err = w.lockInBlock(rows, sel[done:]); n == 0 && err == nil {
			if stop, err = w.lockSlowly(ctx, rows[sel[done]]); stop.Kind == NoConflict && err == nil {
				n = 1
			}
		}
		done += n
	}
	w.finish(stop)
	return done, stop, err
}

// lockInBlock locks the first rows for as long as they lie in one block, need no wait and have not moved.
func (w *write) lockInBlock(rows []RowID, sel types.Selection) (n int, err error) {
	err = w.latched(rows[sel[0]], true, func(p *tableBlock, b *block.Block, _ int32) error {
		for _, i := range sel {
			if number, slot := SplitRowID(rows[i]); number == p.Number() && w.writable(p, b, rows[i]) {
				p.grant(w.tx.rowLocker(), w.mode, slot)
				n++
			} else {
				break
			}
		}
		return nil
	})
	return n, err
}

// lockSlowly locks a row that is contended or has moved.
func (w *write) lockSlowly(ctx context.Context, row RowID) (stop Conflict, err error) {
	// A conflict at a later place counts only if the row is still there, and was not rolled back.
	for conflictAt := RowID(-1); ; {
		at, locked, err := w.lockPlaces(row)
		switch {
		case locked || err != nil:
			return Conflict{}, err
		case at == conflictAt && stop.Kind != NoConflict:
			return stop, nil
		}
		if stop, err = w.await(ctx, at); err != nil {
			return stop, err
		}
		conflictAt = at
	}
}

// lockPlaces locks a row and the places that it has moved to, up to one that it cannot have now.
func (w *write) lockPlaces(row RowID) (at RowID, locked bool, err error) {
	for passed := true; passed && err == nil; {
		err = w.latched(row, true, func(p *tableBlock, b *block.Block, slot int32) error {
			s, err := w.status(p, b, slot)
			passed, locked = s.passed && s.holder == nil, w.writable(p, b, row)
			if passed || locked {
				p.grant(w.tx.rowLocker(), w.mode, slot)
			}
			if passed {
				row = s.movedTo
			}
			return err
		})
	}
	return row, locked, err
}
