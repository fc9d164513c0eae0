package storage

import (
	"maps"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

// in returns a fixture for a copy of the first database.
func (f *fixture) in(id DatabaseID) *fixture {
	c := *f
	c.Database = f.Engine.Database(id)
	c.table, c.index = c.Table(testTable), c.Index(testIndex)
	return &c
}

func (f *fixture) copyDatabase(tx *Tx) DatabaseID {
	id, err := tx.CreateDatabase(f.Database)
	f.ok(err)
	return id
}

func TestTemplateSharesBlocksUntilTheyAreWritten(t *testing.T) {
	for _, checkpoint := range []bool{false, true} {
		f := open(t, vfs.NewMemory())
		ids := f.seed(noisyAccounts(2000)...)
		want := f.scan(statement(f.NewTx()))
		f.ok(f.Checkpoint())
		size, start := f.dataSize(), f.LSN()
		var id DatabaseID
		f.commit(func(tx *Tx) { id = f.copyDatabase(tx) })
		if logged := f.LSN() - start; logged > 64 {
			t.Errorf("logged %d bytes", logged)
		}
		f.commit(func(tx *Tx) { f.update(tx, ids[0], account(0, 1)) })
		f.commit(func(tx *Tx) { f.in(id).update(tx, ids[0], account(0, 2)) })
		if checkpoint {
			f.ok(f.Checkpoint())
		}
		if f.dataSize() > size*3/2 {
			t.Errorf("the file grew from %d to %d bytes", size, f.dataSize())
		}
		after := f.crash()
		want[ids[0]] = account(0, 1)
		after.wantCommitted(want)
		// The copy outlives its template, whose space is then overwritten.
		after.commit(func(tx *Tx) { after.ok(tx.DropDatabase(FirstDatabase)) })
		after.ok(after.Checkpoint())
		after = after.in(id)
		want[ids[0]] = account(0, 2)
		more := noisyAccounts(4000)[2000:]
		for i, id := range after.seed(more...) {
			want[id] = more[i]
		}
		after.wantCommitted(want)
	}
}

func TestDatabasesFollowTheirTransactions(t *testing.T) {
	for _, checkpoint := range []bool{false, true} {
		f := open(t, vfs.NewMemory())
		var kept, dropped DatabaseID
		f.commit(func(tx *Tx) { kept, dropped = f.copyDatabase(tx), f.copyDatabase(tx) })
		unfinished, tx := f.NewTx(), f.NewTx()
		abandoned := f.copyDatabase(unfinished)
		f.ok(unfinished.DropDatabase(kept))
		if f.ok(tx.DropDatabase(dropped)); checkpoint {
			f.ok(f.Checkpoint())
		}
		f.ok(tx.Commit(true, nil))
		for _, after := range []*fixture{f.fork(), f.crash()} {
			for id, want := range map[DatabaseID]bool{kept: true, dropped: false, abandoned: false} {
				if after.exists(ref{database: id}) != want {
					t.Errorf("checkpoint %v: database %d exists: %v", checkpoint, id, !want)
				}
			}
		}
	}
}

func TestForkKeepsItsDirectory(t *testing.T) {
	f := open(t, vfs.NewMemory())
	ids := f.seed(noisyAccounts(2000)...)
	fork := f.fork()
	want, grandchild := maps.Clone(fork.scan(statement(fork.NewTx()))), fork.fork()
	f.commit(func(tx *Tx) { f.delete(tx, ids...) })
	f.vacuum()
	f.ok(f.Checkpoint())
	f.seed(noisyAccounts(4000)[2000:]...)
	f.ok(f.Close())
	f.ok(fork.Close())
	grandchild.wantCommitted(want)
	_, err := Open(optionsFor(f.fs))
	f.wantCode(err, pgerr.LockFileExists)
	f.ok(grandchild.Close())
	open(t, f.fs)
}

func TestForkAllocatesTheSameWhateverTheSize(t *testing.T) {
	allocations := func(rows int) float64 {
		f := open(t, nil)
		f.seed(noisyAccounts(rows)...)
		return testing.AllocsPerRun(5, func() {
			fork, err := f.Fork()
			f.ok(err)
			f.ok(fork.Close())
		})
	}
	if small, large := allocations(1), allocations(20000); large > small {
		t.Errorf("%v allocations for one row, and %v for many", small, large)
	}
}

func TestManifestListsSharedBlocksOnce(t *testing.T) {
	const copies, bytesPerCopy = 20, 64
	manifestSize := func(f *fixture) int {
		f.ok(f.Checkpoint())
		data, err := vfs.ReadFile(f.fs, "/db/"+manifestFile)
		f.ok(err)
		return len(data)
	}
	f := open(t, vfs.NewMemory())
	ids := f.seed(noisyAccounts(3000)...)
	want, alone := f.scan(statement(f.NewTx())), manifestSize(f)
	var last DatabaseID
	for range 2 { // The second time, what is shared comes from a manifest.
		for range copies / 2 {
			f.commit(func(tx *Tx) { last = f.copyDatabase(tx) })
		}
		if size := manifestSize(f); size > alone+copies*bytesPerCopy {
			t.Errorf("the manifest grew from %d to %d bytes", alone, size)
		}
		f = f.crash()
	}
	f.commit(func(tx *Tx) { f.in(last).update(tx, ids[0], account(0, 1)) })
	f.ok(f.Checkpoint())
	f = f.crash()
	f.wantCommitted(want)
	f.in(last - 1).wantCommitted(want)
	want[ids[0]] = account(0, 1)
	f.in(last).wantCommitted(want)
}
