package storage

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

// Obstacle is why replay waits for a process. The methods that wait do nothing for a nil Recovery,
// which is that of a crash.
type Obstacle uint8

// The obstacles.
const (
	// OldSnapshot may see what is to be removed.
	OldSnapshot Obstacle = iota
	// HeldLock conflicts with one of the primary's.
	HeldLock
	// Deadlock is either of those, of a process that waits for a lock which replay holds.
	Deadlock
)

const minPoll, maxPoll = 100 * time.Microsecond, 20 * time.Millisecond

// ownerInReplay returns the holder of a writer's locks, which it has not had any need of so far.
func (e *Engine) ownerInReplay(w *writer) *lock.Owner {
	if w.locks == nil {
		e.commits.mu.Lock()
		defer e.commits.mu.Unlock()
		w.locks = e.locks.NewOwner()
	}
	return w.locks
}

func (r *Recovery) owner(w *writer) *lock.Owner {
	r.engine.ownerInReplay(w).Attach(&r.process)
	return w.locks
}

func (r *Recovery) lock(w *writer, name ref) error {
	if r == nil || r.owner(w).TryAcquire(relationTag(name), AccessExclusive) {
		return nil
	}
	return r.outside(func() error { return r.acquire(w.locks, relationTag(name), AccessExclusive) })
}

func (r *Recovery) acquire(owner *lock.Owner, tag LockTag, mode LockMode) error {
	return r.waitForLock(func(ctx context.Context) error { return owner.Acquire(ctx, tag, mode) })
}

// unlock follows the end of a writer.
func (r *Recovery) unlock(w *writer) {
	if r != nil && w.locks != nil {
		w.locks.Keep(0)
	}
}

func (r *Recovery) awaitLockers(name ref) error {
	if r == nil {
		return nil
	}
	owner := r.engine.locks.NewOwner()
	owner.Attach(&r.process)
	return r.outside(func() error {
		return r.waitForLock(func(ctx context.Context) error { return owner.WaitForHolders(ctx, relationTag(name), AccessExclusive) })
	})
}

// waitForLock keeps its place in the lock's queue while the host is told who is in the way.
func (r *Recovery) waitForLock(wait func(context.Context) error) error {
	ctx, finish := context.WithCancel(r.ctx)
	defer finish()
	return parallel.For(context.Background(), 2, 2, func(_ *struct{}, stage int) error {
		defer finish()
		if stage == 1 {
			r.poll(ctx, HeldLock, func() ([]int32, bool) { return r.engine.locks.Blockers(r.process.PID), false })
			return nil
		}
		for {
			if err := wait(ctx); !pgerr.Is(err, pgerr.TRDeadlockDetected) { // The other has to give way.
				return err
			}
		}
	})
}

// poll returns when nothing is in the way any more, or the context ends.
func (r *Recovery) poll(ctx context.Context, why Obstacle, inTheWay func() (pids []int32, over bool)) {
	timer := time.NewTimer(minPoll)
	defer timer.Stop()
	for interval := minPoll; ; timer.Reset(interval) {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		pids, over := inTheWay()
		if over {
			return
		}
		pids = slices.DeleteFunc(pids, func(pid int32) bool {
			stuck := pid != 0 && slices.Contains(r.engine.locks.Blockers(pid), r.process.PID)
			if stuck {
				r.host.Obstructed(Deadlock, []int32{pid})
			}
			return stuck
		})
		r.host.Obstructed(why, pids)
		interval = min(2*interval, maxPoll)
	}
}

// awaitSnapshots waits for the snapshots that are Behind.
func (r *Recovery) awaitSnapshots(t *Table, commit uint64, p txn.Position) error {
	behind := func() ([]int32, bool) {
		pids := r.engine.txns.Behind(t.database.id, commit, p)
		return pids, len(pids) == 0
	}
	if _, over := behind(); over {
		return nil
	}
	return r.outside(func() error {
		defer r.process.Waits.Begin(waitevent.RecoveryConflictSnapshot).End()
		r.poll(r.ctx, OldSnapshot, behind)
		return context.Cause(r.ctx)
	})
}

// awaitSettled waits until every snapshot sees the same rows in a table.
func (r *Recovery) awaitSettled(t *Table) error {
	if r == nil {
		return nil
	}
	return r.awaitSnapshots(t, r.engine.txns.LastCommit(), t.newest())
}

// awaitUnseen waits until no snapshot sees any of some dead rows. No query reads a catalog's table.
func (r *Recovery) awaitUnseen(t *Table, rows func(visit func(RowID) error) error) error {
	if r == nil || t.id == CatalogTable {
		return nil
	}
	commit, err := t.lastDeletion(rows)
	if commit == 0 || err != nil {
		return err
	}
	return r.awaitSnapshots(t, commit, math.MaxUint64)
}

// lastDeletion returns the newest commit that changed one of the rows, or 0 if every snapshot has them all settled.
func (t *Table) lastDeletion(rows func(visit func(RowID) error) error) (commit uint64, err error) {
	var pin txn.Pin
	floor, held := t.engine.txns.HoldOldest(&pin)
	if !held {
		return 0, nil
	}
	defer t.engine.txns.Release(&pin)
	err = rows(func(row RowID) error {
		p, slot, err := t.locate(row)
		if err != nil || txn.Position(p.newest.Load()) < floor {
			return err
		}
		p.Latch.RLock()
		defer p.Latch.RUnlock()
		b, err := p.read(nil, false, nil)
		if err != nil || b.Undo(slot) < floor {
			return err
		}
		u, err := t.engine.undoAt(b.Undo(slot))
		if err == nil {
			commit = max(commit, u.writer.Number())
		}
		return err
	})
	return commit, err
}

func rowsOfSlots(p *tableBlock, slots types.Selection) func(func(RowID) error) error {
	return func(visit func(RowID) error) (err error) {
		for i := 0; i < len(slots) && err == nil; i++ {
			err = visit(MakeRowID(p.Number(), slots[i]))
		}
		return err
	}
}

func rowsOfRun(run []byte) func(func(RowID) error) error {
	return func(visit func(RowID) error) error {
		return entries.Read(run, func(_ []byte, row RowID) error { return visit(row) })
	}
}
