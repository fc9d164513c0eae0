package storage

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

const barn, barnDir = TablespaceID(20_000), "/barn"

// herd commits rows that fill several blocks, and returns all that there are.
func (f *fixture) herd(from int64) (rows map[RowID]row) {
	var added []row
	for key := range int64(90) {
		added = append(added, row{from + key, types.IntValue(key), types.StringValue(strings.Repeat("moo", 2000))})
	}
	for some := range slices.Chunk(added, 30) {
		f.seed(some...)
	}
	f.commit(func(tx *Tx) { rows = f.scan(statement(tx)) })
	return rows
}

func (f *fixture) buildBarn() {
	f.commit(func(tx *Tx) { f.ok(tx.CreateTablespace(barn, barnDir)) })
}

func (f *fixture) relocate(tx *Tx, to TablespaceID) {
	f.ok(tx.Relocate(f.ctx, testTable, to))
	f.ok(tx.Relocate(f.ctx, testIndex, to))
}

// wantPlaced makes a checkpoint, and requires that it has every block in its relation's tablespace.
func (f *fixture) wantPlaced() {
	f.Helper()
	f.ok(f.Checkpoint())
	for _, r := range f.disk.durable.databases[FirstDatabase].relations.all() {
		extents := cache.Extents{}
		r.blocks().ListExtents(extents)
		if delete(extents, r.base().Tablespace()); len(extents) > 0 {
			f.Fatalf("relation %d of tablespace %d has blocks in %v", r.base().id, r.base().Tablespace(), slices.Collect(maps.Keys(extents)))
		}
	}
	f.Verify(func(damage error) { f.Error(damage) })
}

func TestTablespacesSurviveACrashBeforeEveryCall(t *testing.T) {
	f := open(t, vfs.NewMemory())
	rows, recorder := f.herd(0), recordCrashes(f.fs, 2)
	steps := []struct {
		run  func()
		ends TablespaceID
	}{
		{f.buildBarn, DefaultTablespace},
		{func() { tx := f.NewTx(); f.relocate(tx, barn); f.ok(f.Checkpoint()); f.ok(tx.Rollback()) }, DefaultTablespace},
		{func() { f.commit(func(tx *Tx) { f.relocate(tx, barn) }) }, barn},
		{f.wantPlaced, barn},
		{func() { f.commit(func(tx *Tx) { f.relocate(tx, DefaultTablespace) }) }, DefaultTablespace},
		{func() { f.commit(func(tx *Tx) { f.ok(tx.DropTablespace(barn)) }) }, DefaultTablespace},
		{f.wantPlaced, DefaultTablespace},
	}
	for i, step := range steps {
		if step.run(); i+1 < len(steps) {
			recorder.nextStep()
		}
	}
	crashes := recorder.stop()
	if left, _ := f.fs.List(barnDir); len(left) > 0 {
		t.Errorf("the dropped tablespace has left %v", left)
	}
	for _, c := range crashes {
		f := open(t, c.fs)
		if in := f.table.Tablespace(); in != steps[c.step].ends && in != steps[max(c.step-1, 0)].ends {
			t.Fatalf("after a crash in step %d the table is in tablespace %d", c.step, in)
		}
		f.wantCommitted(rows)
		f.wantPlaced()
		f.ok(f.Close())
	}
}

func TestACheckpointInTheMiddleOfAMove(t *testing.T) {
	f := open(t, vfs.NewMemory())
	rows := f.herd(0)
	f.buildBarn()
	tx := f.NewTx()
	f.applyRelocate(tx.write(), f.table, barn)
	tx.log(recordRelocate, f.table.ref(), func(dst []byte) []byte { return wire.Append(dst, barn) })
	f.ok(f.table.pages.Move(0, true))
	f.ok(f.Checkpoint())
	undone := f.crash()
	tx.log(recordRelocated, f.table.ref(), nil)
	f.ok(tx.Commit(true, nil))
	for want, f := range map[TablespaceID]*fixture{DefaultTablespace: undone, barn: f.crash()} {
		if f.wantPlaced(); f.table.Tablespace() != want {
			t.Errorf("the table is in tablespace %d, want %d", f.table.Tablespace(), want)
		}
		f.wantCommitted(rows)
	}
}

func TestOlderSnapshotsSeeAMovedTable(t *testing.T) {
	f := open(t, vfs.NewMemory())
	rows, reader := f.herd(0), f.NewTx()
	snap := statement(reader)
	f.herd(1000)
	f.buildBarn()
	f.commit(func(tx *Tx) { f.relocate(tx, barn) })
	f.wantRows(snap, rows)
}

func TestAMoveToAFullDiskFailsAlone(t *testing.T) {
	f := open(t, vfs.NewMemory())
	rows := f.herd(0)
	f.buildBarn()
	f.failing(vfs.OpWrite, barnDir, syscall.ENOSPC)
	tx := f.NewTx()
	f.wantCode(tx.Relocate(f.ctx, testTable, barn), pgerr.DiskFull)
	f.ok(tx.Rollback())
	f.wantPlaced()
	f.wantCommitted(rows)
}

func TestATablespaceInUseCannotBeDropped(t *testing.T) {
	f := open(t, vfs.NewMemory())
	rows := f.herd(0)
	f.buildBarn()
	wantRefusal := func() {
		f.commit(func(tx *Tx) {
			if err := tx.DropTablespace(barn); !errors.Is(err, ErrTablespaceNotEmpty) {
				t.Errorf("got %v", err)
			}
		})
	}
	f.commit(func(tx *Tx) { f.relocate(tx, barn) })
	wantRefusal()
	fork := f.fork()
	f.commit(func(tx *Tx) {
		f.relocate(tx, DefaultTablespace)
		wantRefusal() // A rollback would need it.
	})
	f.commit(func(tx *Tx) { f.ok(tx.DropTablespace(barn)) })
	f.wantPlaced()
	fork.wantCommitted(rows)
}

func TestAMissingTablespaceIsReported(t *testing.T) {
	f := open(t, vfs.NewMemory())
	f.buildBarn()
	f.ok(f.Close())
	data, err := f.disk.directory().DataPath(barn)
	f.ok(err)
	f.ok(f.fs.Remove(data))
	_, err = Open(optionsFor(f.fs))
	f.wantCode(err, pgerr.DataCorrupted)
}
