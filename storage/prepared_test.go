package storage

import (
	"context"
	"maps"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

var testLock = LockTag{Kind: LockRelation, A: 1}

func (f *fixture) finish(name string, end func(*Tx) error) {
	p, err := f.ClaimPrepared(name)
	f.ok(err)
	f.ok(p.Finish(end))
}

func commitNow(tx *Tx) error { return tx.Commit(true, nil) }

// restart makes some checkpoints and stops, by the bits of how.
func (f *fixture) restart(how int) *fixture {
	if how&1 != 0 {
		f.ok(f.Checkpoint())
	}
	if how&2 != 0 {
		f.ok(f.Close())
	}
	return f.crash()
}

func TestPreparedTransactionSurvivesWithItsLocks(t *testing.T) {
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	for how := range 32 {
		f := open(t, vfs.NewMemory())
		ids, tx := f.seed(accounts(5)...), f.NewTx()
		f.ok(tx.Lock(f.ctx, testLock, RowExclusive))
		f.update(tx, ids[0], account(0, 1))
		f.delete(tx, ids[1])
		added := f.insert(tx, account(9, 9))[0]
		f.lock(tx, statement(tx), ids[2], ForKeyShare, false)
		f.ok(tx.Prepare("one", []byte("note"), 1))
		f.wantCode(tx.Prepare("two", nil, 1), pgerr.OutOfMemory)
		f.wantCode(tx.Prepare("one", nil, 2), pgerr.DuplicateObject)
		// The Tx goes on to other work, which moves the locked row and is seen.
		shifted := f.shift(tx, ids[2])
		f.addEntry(tx, 2, shifted)
		f.update(tx, ids[3], account(3, 3))
		f.ok(tx.Commit(true, nil))
		want := map[RowID]row{ids[0]: account(0, 0), ids[1]: account(1, 0), shifted: account(2, 0), ids[3]: account(3, 3), ids[4]: account(4, 0)}

		f = f.restart(how).restart(how >> 2)
		if list := f.PreparedTransactions(); len(list) != 1 || list[0].Name != "one" || string(list[0].Note) != "note" {
			t.Fatalf("got %v", list)
		}
		f.vacuum()
		f.wantCommitted(want)
		f.fork().wantCommitted(want)
		if f.strongest(ids[0]) != ForKeyShare || f.strongest(ids[1]) != 0 || f.strongest(shifted) != ForNoKeyUpdate ||
			f.NewTx().Lock(impatient, testLock, Share) == nil {
			t.Errorf("case %d: a lock is lost", how)
		}

		reader := f.NewTx()
		snap, before := statement(reader), maps.Clone(want)
		if how&16 != 0 {
			f.finish("one", commitNow)
			want[ids[0]], want[added] = account(0, 1), account(9, 9)
			delete(want, ids[1])
		} else {
			f.finish("one", (*Tx).Rollback)
		}
		f.wantRows(snap, before)
		for _, after := range []*fixture{f, f.crash()} {
			if after.wantCommitted(want); len(after.PreparedTransactions()) != 0 || after.strongest(shifted) != ForUpdate {
				t.Errorf("case %d: it has not ended", how)
			}
			after.ok(after.NewTx().Lock(impatient, testLock, Share))
		}
	}
}

func TestHalfRolledBackTransactionIsNoLongerPrepared(t *testing.T) {
	for how := range 2 {
		f := open(t, vfs.NewMemory())
		tx := f.NewTx()
		f.insert(tx, account(1, 0))
		f.insert(tx, account(2, 0))
		f.ok(tx.Prepare("half", nil, 1))
		f.finish("half", (*Tx).undoLast)
		f.seed(account(3, 0)) // flushes the log
		if after := f.restart(how); len(after.PreparedTransactions()) != 0 || after.table.LiveRows() != 1 {
			t.Errorf("case %d: %d rows", how, after.table.LiveRows())
		}
	}
}

func TestFullDiskFailsALargePrepare(t *testing.T) {
	f := open(t, vfs.NewMemory())
	tx := f.NewTx()
	f.insert(tx, account(1, 0))
	f.fs.SetFree(0)
	f.wantCode(tx.Prepare("large", make([]byte, 8*logMargin), 1), pgerr.DiskFull)
	f.ok(tx.Rollback())
	f.fs.SetFree(-1)
	f.wantCommitted(nil)
}

func TestRestoredPreparedTransactionKeepsRoomToRollBack(t *testing.T) {
	f := open(t, vfs.NewMemory())
	tx := f.NewTx()
	for key := range int64(debtStep) {
		f.insert(tx, account(key, 0))
	}
	f.ok(tx.Prepare("one", nil, 1))
	if f = f.restart(1); f.debt.Load() < debtStep {
		t.Errorf("room is kept for %d changes", f.debt.Load())
	}
	if f.finish("one", (*Tx).Rollback); f.debt.Load() != 0 {
		t.Errorf("room is still kept for %d changes", f.debt.Load())
	}
}
