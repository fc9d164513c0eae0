package storage

import (
	"syscall"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// A block that is written after its writer's end has no undo positions, so that end must be durable.
func TestCheckpointDuringRollbackOfPreparedShowsNoneOfIt(t *testing.T) {
	f := open(t, vfs.NewMemory())
	id, tx := f.seed(account(1, 0))[0], f.NewTx()
	f.update(tx, id, account(1, 1))
	f.ok(tx.Prepare("one", nil, 1))
	m, err := f.freeze(false)
	f.ok(err)
	f.finish("one", func(tx *Tx) error {
		f.ok(tx.Rollback())
		f.ok(f.save(m))
		f.crash().wantCommitted(map[RowID]row{id: account(1, 0)})
		return nil
	})
}

func TestRecoveredWriterWithoutUndoAtTheCheckpointKeepsItsPlaceAmongCommits(t *testing.T) {
	f := open(t, vfs.NewMemory())
	ids, tx := f.seed(noisyAccounts(2000)...), f.NewTx()
	_, err := tx.AssignID()
	f.ok(err)
	f.ok(f.Checkpoint())
	f.update(tx, ids[0], account(0, 1))
	f.ok(tx.Prepare("one", nil, 1))

	f = f.crash()
	snap := statement(f.NewTx())
	before, _ := f.fetch(snap, ids[0])
	f.undoCodec.prune()
	f.finish("one", commitNow)
	for round := range 3 { // evicts its undo
		f.commit(func(tx *Tx) { f.updateAll(tx, ids[1:], round) })
	}
	if after, _ := f.fetch(snap, ids[0]); after != before {
		t.Errorf("an old snapshot sees %.40v", after)
	}
}

func TestCheckpointThatCloseOvertookWritesNothing(t *testing.T) {
	f := open(t, vfs.NewMemory())
	id := f.seed(account(1, 0))[0]
	f.fork() // keeps the files open
	f.failing(vfs.OpWrite, dataFile, syscall.ENOSPC)
	f.wantCode(f.Close(), pgerr.DiskFull)
	f.fs.Intercept(nil)
	f.wantCode(f.checkpoint(false), pgerr.AdminShutdown)
	f.crash().wantCommitted(map[RowID]row{id: account(1, 0)})
}

func TestFullDiskFailsAChangeLargerThanTheMargin(t *testing.T) {
	huge := row{1, types.IntValue(0), types.StringValue(string(make([]byte, 8*logMargin)))}
	for name, change := range map[string]func(f *fixture, tx *Tx, ids []RowID) error{
		"update": func(f *fixture, tx *Tx, ids []RowID) error {
			_, _, err := f.table.Update(f.ctx, tx, statement(tx), ids, allColumns[1:], vectorsOf(noisyAccounts(len(ids))...)[1:], types.All(len(ids)))
			return err
		},
		"insert": func(f *fixture, tx *Tx, _ []RowID) error {
			_, err := f.table.Insert(tx, vectorsOf(huge), types.All(1), nil)
			return err
		},
		"move": func(f *fixture, tx *Tx, ids []RowID) error {
			_, _, err := f.table.Move(f.ctx, tx, statement(tx), ids[0], allColumns, vectorsOf(huge), 0, true)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := openWithCache(t, 64<<20)
			ids, tx := f.seed(accounts(types.BatchSize)...), f.NewTx()
			want := f.scan(statement(tx))
			f.fs.SetFree(0)
			f.wantCode(change(f, tx, ids), pgerr.DiskFull)
			f.ok(tx.Rollback())
			f.ok(f.flush(f.LSN()))
			f.wantCommitted(want)
			f.fs.SetFree(-1)
			f.ok(change(f, tx, ids))
			f.ok(tx.Commit(true, nil))
			if debt := f.debt.Load(); debt != 0 {
				t.Errorf("room is still kept for %d changes", debt)
			}
		})
	}
}
