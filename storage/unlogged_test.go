package storage

import (
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

// The relations that openUnlogged adds.
const unloggedTable, unloggedIndex, unloggedSequence RelID = 4, 5, 6

func openUnlogged(t *testing.T) *fixture {
	f := open(t, vfs.NewMemory())
	f.commit(func(tx *Tx) {
		_, err := tx.CreateTable(testColumns, Unlogged)
		f.ok(err)
		_, err = tx.CreateIndex(BTree, Unlogged)
		f.ok(err)
	})
	f.newSequence(1, Unlogged)
	return f
}

// unlogged returns a fixture whose table is the unlogged one.
func (f *fixture) unlogged() *fixture {
	u := *f
	u.table, u.index = f.Table(unloggedTable), f.Index(unloggedIndex)
	return &u
}

func TestUnloggedRelationsSurviveOnlyACleanStop(t *testing.T) {
	f := openUnlogged(t)
	tx := f.NewTx()
	want := map[RowID]row{f.unlogged().insert(tx, account(1, 1))[0]: account(1, 1)}
	if f.next(unloggedSequence); tx.Usage().LogRecords != 0 {
		t.Errorf("logged %+v", tx.Usage())
	}
	f.ok(tx.Commit(true, nil))
	f.unlogged().insert(tx, account(2, 2))
	f.fork().unlogged().wantCommitted(want)
	f.crash().unlogged().wantCommitted(nil)
	f.ok(f.Checkpoint())
	f.crash().unlogged().wantCommitted(nil)

	f.ok(f.Close())
	f = f.crash()
	f.unlogged().wantCommitted(want)
	crashed := f.crash()
	crashed.unlogged().wantCommitted(nil)
	if kept, lost := f.next(unloggedSequence), crashed.next(unloggedSequence); kept != 2 || lost != 1 {
		t.Errorf("the sequence gives %d after a clean stop and %d after a crash", kept, lost)
	}
}

func TestUnloggedChangesHaveTheirOwnChain(t *testing.T) {
	f := openUnlogged(t)
	tx, u := f.NewTx(), f.unlogged()
	kept := f.insert(tx, account(1, 0))[0]
	keptUnlogged := u.insert(tx, account(1, 0))[0]
	savepoint := tx.Savepoint()
	for key := range int64(3) {
		u.insert(tx, account(10+key, 0))
		f.insert(tx, account(10+key, 0))
		u.update(tx, keptUnlogged, account(1, key+1))
	}
	f.ok(tx.RollbackTo(savepoint))
	f.ok(tx.Commit(true, nil))
	u.wantCommitted(map[RowID]row{keptUnlogged: account(1, 0)})
	f.crash().wantCommitted(map[RowID]row{kept: account(1, 0)})
}
