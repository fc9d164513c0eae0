package storage

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// failing makes calls of one kind fail on files whose names have a part.
func (f *fixture) failing(op vfs.Op, part string, err error) {
	f.fs.Intercept(func(called vfs.Op, name string) error {
		if called == op && strings.Contains(name, part) {
			return err
		}
		return nil
	})
}

// TestCrashBeforeEveryCall covers creation, commits, checkpoints, Close and recovery itself.
func TestCrashBeforeEveryCall(t *testing.T) {
	fs := vfs.NewMemory()
	states, recorder := []map[RowID]row{{}}, recordCrashes(fs, 1)
	for round := range int64(2) {
		f := open(t, fs)
		unfinished := f.NewTx()
		for i := range int64(6) {
			f.insert(unfinished, account(-10*round-i-1, 0))
			f.commit(func(tx *Tx) {
				for id, r := range f.scan(statement(tx)) {
					f.update(tx, id, row{r.key, types.IntValue(i), types.StringValue(strings.Repeat("n", int(i)*300))})
				}
				f.insert(tx, account(10*round+i, 0))
				states = append(states, f.scan(statement(tx)))
			})
			if recorder.nextStep(); i%3 == 1 {
				f.ok(f.Checkpoint())
			}
		}
		f.ok(f.Close())
	}
	for _, c := range recorder.stop() {
		f := open(t, c.fs)
		snap := statement(f.NewTx())
		want := states[c.step]
		if !maps.Equal(f.scan(snap), want) {
			want = states[c.step+1] // the commit under way
		}
		f.wantRows(snap, want)
	}
}

func TestRelationsFollowTheirTransactions(t *testing.T) {
	for _, checkpoint := range []bool{false, true} {
		f := open(t, vfs.NewMemory())
		tx, unfinished := f.NewTx(), f.NewTx()
		kept, _ := tx.CreateIndex(BTree, Logged)
		savepoint := tx.Savepoint()
		undone, _ := tx.CreateTable(nil, Logged)
		f.ok(tx.Drop(kept))
		abandoned, _ := unfinished.CreateTable(testColumns, Logged)
		f.ok(unfinished.Drop(testTable))
		if checkpoint {
			f.ok(f.Checkpoint())
		}
		f.ok(tx.RollbackTo(savepoint))
		if f.ok(tx.Drop(testIndex)); !f.has(testIndex) {
			t.Error("a drop took effect before its commit")
		}
		f.ok(tx.Commit(true, nil))
		after := f.crash()
		for id, want := range map[RelID]bool{CatalogTable: true, kept: true, undone: false, abandoned: false, testTable: true, testIndex: false} {
			if after.has(id) != want {
				t.Errorf("checkpoint %v: relation %d exists: %v", checkpoint, id, !want)
			}
		}
		if id, _ := after.NewTx().CreateIndex(BTree, Logged); id <= abandoned {
			t.Errorf("id %d is reused", id)
		}
	}
}

func TestCommitsBecomeVisibleInLogOrderOnceFlushed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, vfs.NewMemory())
		disk, syncs := make(chan struct{}), 0
		f.fs.Intercept(func(op vfs.Op, _ string) error {
			if op == vfs.OpSync {
				<-disk
				syncs++
			}
			return nil
		})
		var order []int64
		for i := range int64(10) {
			tx := f.NewTx()
			f.insert(tx, account(i, 0))
			go func() { f.ok(tx.Commit(i%3 != 1, func() { order = append(order, i) })) }()
			synctest.Wait()
		}
		f.wantCommitted(nil)
		close(disk)
		if synctest.Wait(); len(order) != 10 || !slices.IsSorted(order) || syncs != 2 {
			t.Errorf("visible in order %v after %d syncs", order, syncs)
		}
	})
}

func TestAsynchronousCommitIsFlushedSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, vfs.NewMemory())
		tx := f.NewTx()
		want := map[RowID]row{f.insert(tx, account(1, 0))[0]: account(1, 0)}
		f.ok(tx.Commit(false, nil))
		f.wantCommitted(want)
		f.crash().wantCommitted(nil)
		time.Sleep(time.Second)
		f.crash().wantCommitted(want)
	})
}

func TestFailedSyncStopsTheDatabase(t *testing.T) {
	for _, file := range []string{logDirectory, dataFile, manifestFile} {
		f := open(t, vfs.NewMemory())
		id, tx := f.seed(account(1, 0))[0], f.NewTx()
		f.update(tx, id, account(1, 1))
		f.failing(vfs.OpSync, file, syscall.EIO)
		f.wantCode(f.Checkpoint(), pgerr.IOError)
		f.fs.Intercept(nil)
		f.wantCode(tx.Commit(true, nil), pgerr.IOError)
		f.wantCode(f.table.Read(statement(tx), 0, nil, nil, new(View)), pgerr.IOError)
		f.wantCode(f.Close(), pgerr.IOError)
		f.crash().wantCommitted(map[RowID]row{id: account(1, 0)})
	}
}

func TestPanicInAnOperationStopsTheDatabase(t *testing.T) {
	f := open(t, vfs.NewMemory())
	id, tx := f.seed(account(1, 0))[0], f.NewTx()
	f.table.layout.Store(&layout{columns: append(slices.Clip(testColumns), Column{})}) // with no fill
	_, err := f.tryUpdate(tx, statement(tx), id, account(1, 1))
	f.wantCode(err, pgerr.InternalError)
	f.wantCode(f.Checkpoint(), pgerr.InternalError)
	f.crash().wantCommitted(map[RowID]row{id: account(1, 0)})
}

func TestCheckpointOnAFullDiskCanBeRepeated(t *testing.T) {
	f := open(t, vfs.NewMemory())
	id := f.seed(account(1, 0))[0]
	f.failing(vfs.OpWrite, dataFile, syscall.ENOSPC)
	f.wantCode(f.Checkpoint(), pgerr.DiskFull)
	f.fs.Intercept(nil)
	f.ok(f.Checkpoint())
	f.crash().wantCommitted(map[RowID]row{id: account(1, 0)})
}

func TestCheckpointIsOneInstant(t *testing.T) {
	f := open(t, vfs.NewMemory())
	ids := f.seed(accounts(types.BatchSize)...)
	last := f.seed(account(-1, 0))[0]
	want := f.scan(statement(f.NewTx()))
	f.fs.Intercept(func(op vfs.Op, name string) error {
		if op == vfs.OpWrite && strings.Contains(name, dataFile) {
			f.fs.Intercept(nil) // the first block is written, and the rest wait
			tx := f.NewTx()
			f.update(tx, last, account(-1, 1))
			f.move(tx, ids[0], account(-2, 1))
		}
		return nil
	})
	f.ok(f.Checkpoint())
	f.crash().wantCommitted(want)
}

func TestUpdateLogsOnlyTheDifference(t *testing.T) {
	f := open(t, vfs.NewMemory())
	half := strings.Repeat("x", 5000)
	changed := row{1, types.IntValue(0), types.StringValue(half + "new" + half)}
	id := f.seed(row{1, types.IntValue(0), types.StringValue(half + "before" + half)})[0]
	start := f.LSN()
	if f.commit(func(tx *Tx) { f.update(tx, id, changed) }); f.LSN()-start > 64 {
		t.Errorf("logged %d bytes", f.LSN()-start)
	}
	f.crash().wantCommitted(map[RowID]row{id: changed})
}

func TestSpaceIsReused(t *testing.T) {
	fs := vfs.NewMemory()
	options := optionsFor(fs)
	options.MaxLogSize = 1 << 20
	f := openWith(t, fs, options)
	id, note := f.seed(account(1, 0))[0], make([]byte, 1<<20)
	for seed := range byte(18) {
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(note)
		f.commit(func(tx *Tx) { f.update(tx, id, row{1, types.Null(), types.StringValue(string(note))}) })
		f.disk.background.Wait()
	}
	segments, _ := fs.List("/db/" + logDirectory)
	data, _ := vfs.ReadFile(fs, "/db/"+dataFile)
	if !slices.Equal(segments, []string{"000000010000000000000001"}) || len(data) > 5<<20 {
		t.Errorf("segments %v and %d bytes of data", segments, len(data))
	}
}

func TestBlocksLoadWhenNeeded(t *testing.T) {
	f := open(t, vfs.NewMemory())
	f.seed(accounts(types.BatchSize)...)
	id, size := f.seed(account(-1, 0))[0], f.table.Bytes()
	f.ok(f.Close())
	var reads atomic.Int32
	f.fs.Intercept(func(op vfs.Op, name string) error {
		if op == vfs.OpRead && strings.Contains(name, dataFile) {
			reads.Add(1)
		}
		return nil
	})
	f = open(t, f.fs)
	if _, ok := f.fetch(statement(f.NewTx()), id); !ok || reads.Load() != 2 || f.table.Bytes() != size {
		t.Errorf("found %v after %d reads, want those of the header and one block", ok, reads.Load())
	}
	f.failing(vfs.OpRead, dataFile, syscall.EIO)
	f.wantCode(f.table.Read(statement(f.NewTx()), 0, nil, nil, new(View)), pgerr.IOError)
	f.fs.Intercept(nil)
	f.ok(f.table.Read(statement(f.NewTx()), 0, nil, nil, new(View)))
}

func TestDamageIsReported(t *testing.T) {
	flip := func(at int) func([]byte) { return func(data []byte) { data[at] ^= 1 } }
	for _, c := range []struct {
		file   string
		damage func(data []byte)
		want   pgerr.Code
	}{
		{dataFile, flip(0), pgerr.DataCorrupted},
		{dataFile, flip(4100), pgerr.DataCorrupted},
		{manifestFile, flip(22), pgerr.DataCorrupted},
		{manifestFile, func(data []byte) {
			data[len(manifestMagic)]++
			binary.LittleEndian.PutUint32(data[len(data)-4:], wire.Checksum(0, data[:len(data)-4]))
		}, pgerr.ObjectNotInPrerequisiteState},
	} {
		f := open(t, vfs.NewMemory())
		f.seed(account(1, 0))
		f.ok(f.Close())
		data, _ := vfs.ReadFile(f.fs, "/db/"+c.file)
		c.damage(data)
		f.ok(vfs.WriteFile(f.fs, "/db/"+c.file, data))
		e, err := Open(optionsFor(f.fs))
		if err == nil {
			err = e.Database(FirstDatabase).Table(testTable).Read(statement(e.Database(FirstDatabase).NewTx()), 0, nil, nil, new(View))
		}
		f.wantCode(err, c.want)
	}
}

func TestLostManifestIsNotANewDatabase(t *testing.T) {
	f := open(t, vfs.NewMemory())
	f.ok(f.Close())
	f.ok(f.fs.Remove("/db/" + manifestFile))
	_, err := Open(optionsFor(f.fs))
	f.wantCode(err, pgerr.DataCorrupted)
}

func TestRealDirectory(t *testing.T) {
	options := Options{Dir: t.TempDir() + "/new/db", Fsync: true}
	f := openWith(t, nil, options)
	id := f.seed(account(1, 2))[0]
	_, err := Open(options)
	f.wantCode(err, pgerr.LockFileExists)
	f.ok(f.Close())
	f.wantCode(f.Checkpoint(), pgerr.AdminShutdown)
	openWith(t, nil, options).wantCommitted(map[RowID]row{id: account(1, 2)})
}
