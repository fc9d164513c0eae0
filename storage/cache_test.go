package storage

import (
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// noisyAccounts returns rows of about 1 KiB that hardly compress.
func noisyAccounts(n int) []row {
	rows, random, note := accounts(n), rand.NewChaCha8([32]byte{byte(n)}), make([]byte, 500)
	for i := range rows {
		_, _ = random.Read(note)
		rows[i].note = types.StringValue(hex.EncodeToString(note))
	}
	return rows
}

func (f *fixture) dataSize() int {
	data, err := vfs.ReadFile(f.fs, "/db/"+dataFile)
	f.ok(err)
	return len(data)
}

func openWithCache(t *testing.T, size int64) *fixture {
	fs := vfs.NewMemory()
	options := optionsFor(fs)
	options.CacheSize = size
	return openWith(t, fs, options)
}

// updateAll gives the rows other notes.
func (f *fixture) updateAll(tx *Tx, ids []RowID, round int) {
	rows := noisyAccounts(len(ids) + round)[:len(ids)]
	_, stop, err := f.table.Update(f.ctx, tx, statement(tx), ids, allColumns[1:], vectorsOf(rows...)[1:], types.All(len(ids)))
	f.noConflict(stop, err)
}

func TestUndoIsEvictedAndGivenBack(t *testing.T) {
	const limit = 1 << 20
	f := openWithCache(t, limit)
	ids, reader := f.seed(noisyAccounts(1000)...), f.NewTx()
	snap := statement(reader)
	old := f.scan(snap)
	f.ok(f.Checkpoint())
	size := f.dataSize()
	f.commit(func(tx *Tx) {
		for round := range 12 {
			if f.updateAll(tx, ids, 1+round); f.cache.Used() > 2*limit {
				t.Fatalf("%d bytes are in memory", f.cache.Used())
			}
		}
		// The writer was open when its records were evicted.
		f.wantCommitted(old)
	})
	current := f.scan(statement(reader))
	undone := f.NewTx()
	for round := range 3 {
		f.updateAll(undone, ids, 20+round)
	}
	f.ok(f.Checkpoint())
	f.crash().wantCommitted(current)
	f.ok(undone.Rollback())
	if f.wantRows(snap, old); f.dataSize() < 10*size {
		t.Errorf("the file has only %d bytes", f.dataSize())
	}
	f.ok(reader.Rollback())
	for range 2 {
		f.commit(func(tx *Tx) { f.updateAll(tx, ids, 30) })
		f.ok(f.Checkpoint())
	}
	if f.dataSize() > 4*size {
		t.Errorf("the file had %d bytes, and still has %d", size, f.dataSize())
	}
}

func TestEvictionBetweenCheckpointsReusesSpace(t *testing.T) {
	f, random := openWithCache(t, 512<<10), rand.New(rand.NewPCG(1, 0))
	rows := noisyAccounts(2000)
	ids := f.seed(rows...)
	f.ok(f.Checkpoint())
	size := f.dataSize()
	for range 200 {
		i := random.IntN(len(ids))
		f.commit(func(tx *Tx) { f.update(tx, ids[i], rows[i]) })
	}
	if f.dataSize() > size*5/2 {
		t.Errorf("the file grew from %d to %d bytes", size, f.dataSize())
	}
}

func TestBigScanLeavesHotBlocks(t *testing.T) {
	f := openWithCache(t, 2<<20)
	ids := f.seed(noisyAccounts(8000)...)
	touch := func() (usage Usage) {
		for _, id := range []RowID{ids[1000], ids[3000], ids[5000]} {
			_, err := f.table.Fetch(statement(f.NewTx()), []RowID{id}, allColumns, types.NewVectors(len(allColumns)), nil, &usage)
			f.ok(err)
		}
		return usage
	}
	for range 3 {
		touch()
	}
	for range 5 {
		f.scan(statement(f.NewTx()))
	}
	if usage := touch(); usage != (Usage{Hits: 3}) {
		t.Errorf("got %+v", usage)
	}
}

func TestOnlyTheColumnsThatAreReadAreLoaded(t *testing.T) {
	f := openWithCache(t, 64<<20)
	f.seed(noisyAccounts(2000)...)
	f.ok(f.Close())
	f = f.crash()
	var view View
	view.Usage = new(Usage)
	for range 2 {
		for number := range f.table.Blocks() {
			f.ok(f.table.Read(statement(f.NewTx()), number, []int{keyColumn}, nil, &view))
		}
	}
	if n := int64(f.table.Blocks()); *view.Usage != (Usage{Hits: n, Reads: n}) {
		t.Errorf("2 MB of notes pushed the keys out of 128 KiB: %+v", *view.Usage)
	}
}

func TestDroppingGivesBackMemoryAndSpace(t *testing.T) {
	f := openWithCache(t, 64<<20)
	f.seed(noisyAccounts(2000)...)
	f.ok(f.Checkpoint())
	f.commit(func(tx *Tx) {
		f.ok(tx.Drop(testTable))
		f.ok(tx.Drop(testIndex))
	})
	if f.ok(f.Checkpoint()); f.cache.Used() != 0 || f.dataSize() > 4096 {
		t.Errorf("%d bytes in memory and %d on disk", f.cache.Used(), f.dataSize())
	}
}

func TestFullDiskFailsOnlyWhatTakesRoom(t *testing.T) {
	f := openWithCache(t, 1<<20)
	kept, undone := f.NewTx(), f.NewTx()
	want := map[RowID]row{f.insert(kept, account(-1, 0))[0]: account(-1, 0)}
	f.fs.SetFree(3 << 20)
	var err error
	for rows := range slices.Chunk(noisyAccounts(8000), 10) {
		if _, err = f.table.Insert(undone, vectorsOf(rows...), types.All(len(rows)), nil); err != nil {
			break
		}
	}
	f.wantCode(err, pgerr.DiskFull)
	f.ok(kept.Commit(true, nil))
	f.ok(undone.Rollback())
	f.wantCommitted(want)
	f.crash().wantCommitted(want)
	f.fs.SetFree(1 << 30)
	want[f.seed(account(-2, 0))[0]] = account(-2, 0)
	f.crash().wantCommitted(want)
}

func TestCheckpointTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := vfs.NewMemory()
		options := optionsFor(fs)
		options.CheckpointTimeout = time.Minute
		f := openWith(t, fs, options)
		for key := range int64(2) {
			f.seed(account(key, 0))
			if time.Sleep(time.Minute - time.Second); f.disk.redo.Load() == f.LSN() {
				t.Error("the checkpoint came early")
			}
			if time.Sleep(2 * time.Second); f.disk.redo.Load() != f.LSN() || f.disk.timer.Load() != nil {
				t.Error("there was no checkpoint, or the timer still runs")
			}
		}
	})
}
