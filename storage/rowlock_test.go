package storage

import (
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

func (f *fixture) lock(tx *Tx, snap *Snapshot, id RowID, mode RowLockMode, wait bool) Conflict {
	_, stop, err := f.table.Lock(f.ctx, tx, snap, []RowID{id}, types.All(1), mode, wait)
	f.ok(err)
	return stop
}

// strongest returns the strongest mode in which a row can be had at once, or 0.
func (f *fixture) strongest(id RowID) (strongest RowLockMode) {
	for mode := ForKeyShare; mode <= ForUpdate; mode++ {
		f.commit(func(tx *Tx) {
			if f.lock(tx, statement(tx), id, mode, false).Kind == NoConflict {
				strongest = mode
			}
		})
	}
	return strongest
}

// shift moves a row and keeps its key.
func (f *fixture) shift(tx *Tx, id RowID) RowID {
	to, stop, err := f.table.Move(f.ctx, tx, statement(tx), id, nil, nil, 0, false)
	f.noConflict(stop, err)
	return to
}

func TestRowLockModes(t *testing.T) {
	lock := func(mode RowLockMode) func(*fixture, *Tx, RowID) {
		return func(f *fixture, tx *Tx, id RowID) { f.noConflict(f.lock(tx, statement(tx), id, mode, false), nil) }
	}
	for i, c := range []struct {
		hold func(*fixture, *Tx, RowID)
		want RowLockMode
	}{
		{lock(ForKeyShare), ForNoKeyUpdate},
		{lock(ForShare), ForShare},
		{lock(ForNoKeyUpdate), ForKeyShare},
		{lock(ForUpdate), 0},
		{func(f *fixture, tx *Tx, id RowID) { f.update(tx, id, account(1, 1)) }, ForKeyShare},
		{func(f *fixture, tx *Tx, id RowID) { f.shift(tx, id) }, ForKeyShare},
		{func(f *fixture, tx *Tx, id RowID) { f.move(tx, id, account(2, 0)) }, 0},
		{func(f *fixture, tx *Tx, id RowID) { f.delete(tx, id) }, 0},
		{func(f *fixture, tx *Tx, id RowID) { f.delete(tx, f.shift(tx, id)) }, 0},
		{func(f *fixture, tx *Tx, id RowID) { lock(ForUpdate)(f, tx, f.shift(tx, id)) }, 0},
	} {
		f := open(t, nil)
		id, tx := f.seed(account(1, 0))[0], f.NewTx()
		savepoint := tx.Savepoint()
		if c.hold(f, tx, id); f.strongest(id) != c.want {
			t.Errorf("case %d: others can have mode %d, want %d", i, f.strongest(id), c.want)
		}
		if f.ok(tx.RollbackTo(savepoint)); f.strongest(id) != ForUpdate {
			t.Errorf("case %d: the lock outlived its savepoint", i)
		}
	}
}

func TestKeyShareFollowsTheRow(t *testing.T) {
	for _, lockFirst := range []bool{true, false} {
		f := open(t, nil)
		id, locker, mover := f.seed(account(1, 0))[0], f.NewTx(), f.NewTx()
		snap := statement(locker)
		if lockFirst {
			f.lock(locker, snap, id, ForKeyShare, false)
		}
		to := f.shift(mover, f.shift(mover, id))
		f.noConflict(f.lock(locker, snap, id, ForKeyShare, false), nil)
		if f.ok(mover.Commit(true, nil)); f.strongest(to) != ForNoKeyUpdate {
			t.Errorf("lock first %v: the new place is not locked", lockFirst)
		}
		if f.ok(locker.Rollback()); f.strongest(to) != ForUpdate {
			t.Errorf("lock first %v: the new place is still locked", lockFirst)
		}
	}
}

func TestKeyShareWaitsAtALaterPlace(t *testing.T) {
	for commit, want := range map[bool]ConflictKind{true: Deleted, false: NoConflict} {
		synctest.Test(t, func(t *testing.T) {
			f := open(t, nil)
			id, locker, writer := f.seed(account(1, 0))[0], f.NewTx(), f.NewTx()
			f.delete(writer, f.shift(writer, id))
			got := make(chan Conflict)
			go func() { got <- f.lock(locker, statement(locker), id, ForKeyShare, true) }()
			if synctest.Wait(); commit {
				f.ok(writer.Commit(true, nil))
			}
			f.ok(writer.Rollback())
			if stop := <-got; stop.Kind != want {
				t.Errorf("commit %v: got %v", commit, stop)
			}
		})
	}
}

func TestSharerUpgradesPastTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, nil)
		id, sharer, waiter := f.seed(account(1, 0))[0], f.NewTx(), f.NewTx()
		f.lock(sharer, statement(sharer), id, ForShare, true)
		got := make(chan Conflict)
		go func() { got <- f.lock(waiter, statement(waiter), id, ForUpdate, true) }()
		synctest.Wait()
		f.update(sharer, id, account(1, 1))
		if f.ok(sharer.Commit(true, nil)); <-got != (Conflict{Updated, id}) {
			t.Error("the waiter did not meet the update")
		}
	})
}

func TestRowLocksTakeLittleMemory(t *testing.T) {
	f := open(t, nil)
	ids, tx := f.seed(accounts(20*types.BatchSize)...), f.NewTx()
	snap := statement(tx)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, id := range ids {
		savepoint := tx.Savepoint()
		tx.Release(savepoint)
		f.lock(tx, snap, id, ForUpdate, false)
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(len(ids)) {
		t.Errorf("%d bytes for %d rows", after.TotalAlloc-before.TotalAlloc, len(ids))
	}
}

func TestStamps(t *testing.T) {
	f := open(t, vfs.NewMemory())
	want := func(f *fixture, snap *Snapshot, id RowID, xmin, xmax uint64) {
		t.Helper()
		if got, err := f.table.Stamp(snap, id); err != nil || got != (Stamp{uint32(xmin), uint32(xmax)}) {
			t.Errorf("got %v, want %d and %d: %v", got, xmin, xmax, err)
		}
	}
	tx, reader := f.NewTx(), f.NewTx()
	ids, first := f.insert(tx, accounts(3)...), tx.ID()
	f.ok(tx.Commit(true, nil))
	old := statement(reader)
	f.lock(tx, statement(tx), ids[2], ForShare, false)
	f.update(tx, ids[0], account(0, 1))
	second, savepoint := tx.ID(), tx.Savepoint()
	f.update(tx, ids[1], account(1, 1))
	f.ok(tx.RollbackTo(savepoint))
	want(f, old, ids[0], first, second)
	want(f, old, ids[2], first, second)
	want(f, statement(tx), ids[0], second, 0)
	f.ok(tx.Commit(true, nil))
	replayed := f.crash()
	f.ok(f.Checkpoint())
	for _, after := range []*fixture{f, replayed, f.crash()} {
		want(after, statement(after.NewTx()), ids[0], second, 0)
		want(after, statement(after.NewTx()), ids[1], first, 0)
	}
}
