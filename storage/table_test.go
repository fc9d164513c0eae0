package storage

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func accounts(n int) []row {
	rows := make([]row, n)
	for i := range rows {
		rows[i] = account(int64(i), 0)
	}
	return rows
}

func TestCommandDoesNotSeeItsOwnWrites(t *testing.T) {
	f := open(t, nil)
	id, tx := f.seed(account(1, 0))[0], f.NewTx()
	snap := statement(tx)
	f.noConflict(f.tryUpdate(tx, snap, id, account(1, 1)))
	f.insert(tx, account(2, 0))
	again := tx.Snapshot()
	for _, snap := range []*Snapshot{snap, &again} {
		f.wantRows(snap, map[RowID]row{id: account(1, 0)})
		if stop, _ := f.tryUpdate(tx, snap, id, account(1, 2)); stop.Kind != SelfModified {
			t.Errorf("second update in one command: %v", stop)
		}
	}
}

func TestRefreshSeesOwnWritesButNoNewCommits(t *testing.T) {
	f := open(t, nil)
	ids, tx := f.seed(accounts(2)...), f.NewTx()
	first := statement(tx)
	f.commit(func(other *Tx) { f.update(other, ids[0], account(0, 5)) })
	f.noConflict(f.tryUpdate(tx, first, ids[1], account(1, 7)))
	tx.NextCommand()
	second := tx.Refresh(*first)
	f.wantRows(&second, map[RowID]row{ids[0]: account(0, 0), ids[1]: account(1, 7)})
	if stop, _ := f.tryUpdate(tx, &second, ids[0], account(0, 1)); stop != (Conflict{Updated, ids[0]}) {
		t.Errorf("update of a row changed since the snapshot: %v", stop)
	}
}

func TestViewOutlastsWriters(t *testing.T) {
	f := open(t, nil)
	old := row{1, types.IntValue(1), types.StringValue("old")}
	id := f.seed(old)[0]
	var view View
	f.ok(f.table.Read(statement(f.NewTx()), 0, allColumns, nil, &view))
	for i := range int64(50) {
		f.commit(func(tx *Tx) {
			f.update(tx, id, row{1, types.Null(), types.StringValue(strings.Repeat("new", int(i)))})
			f.insert(tx, account(2+i, 0))
		})
	}
	out := types.NewVectors(3)
	for i := range out {
		view.Load(i, view.Visible, out[i])
	}
	if len(view.Visible) != 1 || rowAt(out, 0) != old {
		t.Errorf("view shows %v in slots %v", rowAt(out, 0), view.Visible)
	}
}

func TestRangesSkipBlocksButNotOldVersions(t *testing.T) {
	f := open(t, nil)
	id := f.seed(account(1, 10), account(2, 20), row{3, types.Null(), types.Null()})[0]
	snap := statement(f.NewTx())
	f.commit(func(tx *Tx) { f.update(tx, id, account(1, 30)) })
	for r, want := range map[Range]int{{1, 10, 10}: 3, {1, 30, 99}: 3, {1, -5, 9}: 0, {1, 31, 99}: 0, {2, 0, 0}: 3} {
		var view View
		if f.ok(f.table.Read(snap, 0, nil, []Range{r}, &view)); len(view.Visible) != want {
			t.Errorf("range %v: %d rows, want %d", r, len(view.Visible), want)
		}
	}
}

func TestBlocksFillByRowsOrBytes(t *testing.T) {
	f := open(t, nil)
	f.seed(accounts(types.BatchSize)...)
	wide := make([]row, 300)
	for i := range wide {
		wide[i] = row{int64(-1 - i), types.Null(), types.StringValue(strings.Repeat("x", 2036))}
	}
	if ids := f.seed(wide...); ids[0] != MakeRowID(1, 0) || ids[128] != MakeRowID(2, 0) || f.table.Blocks() != 4 {
		t.Errorf("rows went to %x", ids)
	}
}

func TestEveryKindSurvivesRestarts(t *testing.T) {
	layouts := []Column{{Kind: types.KindBool}, {Kind: types.KindInt16}, {Kind: types.KindFloat32}, {Kind: types.KindFloat64},
		{Kind: types.KindScaled, Scale: 2}, {Kind: types.KindNumeric}, {Kind: types.KindBytes}}
	values := []types.Value{types.BoolValue(true), types.IntValue(-3), types.FloatValue(-1.5), types.FloatValue(1e300),
		types.StringValue(string(numeric.AppendScaled(nil, -125, 2))), types.StringValue("packed"), types.StringValue(strings.Repeat("z", 5<<20))}
	in, out := types.NewVectors(len(layouts)), types.NewVectors(len(layouts))
	for i, layout := range layouts {
		layout.Reset(in[i], 2)
		in[i].Set(0, values[i])
		in[i].SetNull(1)
	}
	in[5].PackedMarks()[0] = true
	f := open(t, vfs.NewMemory())
	var id, empty RelID
	f.commit(func(tx *Tx) {
		id, _ = tx.CreateTable(layouts, Logged)
		empty, _ = tx.CreateTable(nil, Logged)
		_, err := f.Table(id).Insert(tx, in, types.All(2), nil)
		f.ok(err)
		_, err = f.Table(empty).Insert(tx, nil, types.All(7), nil)
		f.ok(err)
	})
	replayed := f.crash()
	f.ok(f.Checkpoint())
	for _, f := range []*fixture{f, replayed, f.crash()} {
		snap := statement(f.NewTx())
		found, err := f.Table(id).Fetch(snap, []RowID{MakeRowID(1, 0), 5, -1, 1 << 40, 0}, []int{0, 1, 2, 3, 4, 5, 6}, out, nil, nil)
		if f.ok(err); !slices.Equal(found, []int32{0, 4}) {
			t.Fatalf("found %v", found)
		}
		for i, v := range out {
			if !v.IsNull(0) || v.Get(1) != values[i] || v.IsPacked(1) != (i == 5) {
				t.Errorf("column %d: %.40v", i, v.Get(1))
			}
		}
		var view View
		if f.ok(f.Table(empty).Read(snap, 0, nil, nil, &view)); len(view.Visible) != 7 {
			t.Errorf("%d rows without columns", len(view.Visible))
		}
	}
}

func TestMistakesOfCallersAreRefused(t *testing.T) {
	f := open(t, nil)
	tx := f.NewTx()
	_, err := f.table.Insert(tx, vectorsOf(account(1, 1)), types.All(2), nil)
	f.wantCode(err, pgerr.InternalError)
	_, _, err = f.table.Update(f.ctx, tx, statement(tx), []RowID{0}, []int{1}, vectorsOf(account(1, 1)), types.All(1))
	f.wantCode(err, pgerr.InternalError)
	_, err = f.index.Insert(f.ctx, tx, Entry{Key: make([]byte, MaxKeySize+1)}, nil)
	f.wantCode(err, pgerr.ProgramLimitExceeded)
	f.commit(func(tx *Tx) { f.ok(tx.Drop(testTable)) })
	_, err = f.table.Insert(tx, vectorsOf(account(1, 1)), types.All(1), nil)
	f.wantCode(err, pgerr.InternalError)
	f.ok(f.check())
}

func TestVacuumWaitsForSnapshots(t *testing.T) {
	f := open(t, nil)
	ids, reader, anyVersion := f.seed(accounts(2)...), f.NewTx(), AnyVersion()
	if !f.table.AllVisible(statement(reader), 0) {
		t.Error("a settled block is not all visible")
	}
	f.commit(func(tx *Tx) { f.delete(tx, ids[0]) })
	if _, ok := f.fetch(&anyVersion, ids[0]); !ok || f.vacuum() != 0 {
		t.Fatal("a row that a snapshot sees is gone")
	}
	reader.ReleaseSnapshots()
	during := statement(reader) // may have read the entry that vacuum now removes
	if f.vacuum() != 1 || f.table.AllVisible(during, 0) || f.seed(account(2, 0))[0] == ids[0] {
		t.Error("a slot was reused, or its block all visible, under a snapshot older than the vacuum")
	}
	reader.ReleaseSnapshots()
	if !f.table.AllVisible(statement(reader), 0) || f.seed(account(3, 0))[0] != ids[0] {
		t.Error("the slot was not reused")
	}
}

func TestUniqueInsertRemovesEntriesOfDeadRows(t *testing.T) {
	f := open(t, nil)
	id := f.seed(account(1, 0))[0]
	for range 100 {
		f.commit(func(tx *Tx) { id = f.move(tx, id, account(1, 0)) })
	}
	var cursor Cursor
	f.index.Seek(&cursor, nil, nil, false)
	if rows, _, _ := cursor.Next(200, false); len(rows) > 2 {
		t.Errorf("%d entries for one row", len(rows))
	}
}

func TestBuiltIndexTurnsAwayOlderSnapshots(t *testing.T) {
	f := open(t, vfs.NewMemory())
	old := statement(f.NewTx())
	f.seed(account(1, 0))
	const entries = 50000
	var id RelID
	start := f.LSN()
	f.commit(func(tx *Tx) {
		id, _ = tx.CreateIndex(BTree, Logged)
		f.ok(f.Index(id).Build(tx, 1, func(yield func([]byte, RowID) bool) {
			for i := int64(0); i < entries && yield(keyOf(i), i); {
				i++
			}
		}))
	})
	if f.Index(id).Usable(old) || !f.Index(id).Usable(statement(f.NewTx())) {
		t.Error("the index is usable by the wrong snapshots")
	}
	var cursor Cursor
	f.crash().Index(id).Seek(&cursor, nil, nil, true)
	if rows, _, _ := cursor.Next(2*entries, false); len(rows) != entries || f.LSN()-start > 5*entries {
		t.Errorf("%d entries after a crash, from %d bytes of log", len(rows), f.LSN()-start)
	}
}

func TestOldVersionsAreFreed(t *testing.T) {
	f := open(t, nil)
	id, note := f.seed(account(1, 0))[0], strings.Repeat("x", 1<<20)
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	reader, before := f.NewTx(), heap()
	reader.Snapshot()
	for i := range 30 {
		f.commit(func(tx *Tx) { f.update(tx, id, row{1, types.Null(), types.StringValue(note[i:])}) })
	}
	if reader.ReleaseSnapshots(); heap() > before+5<<20 {
		t.Errorf("the heap grew from %d to %d", before, heap())
	}
	runtime.KeepAlive(f)
}

func TestPointOperationsAllocateLittle(t *testing.T) {
	f := open(t, nil)
	f.seed(accounts(2000)...)
	tx, key, above, out, found := f.NewTx(), keyOf(7), keyOf(8), vectorsOf(account(0, 0)), make([]int32, 1)
	var cursor Cursor
	var snap Snapshot
	read := func() []RowID {
		f.ok(tx.Lock(f.ctx, LockTag{Kind: LockRelation, A: 1}, AccessShare))
		snap = tx.Snapshot()
		f.index.Seek(&cursor, key, above, false)
		ids, _, _ := cursor.Next(10, false)
		found, _ = f.table.Fetch(&snap, ids, allColumns, out, found[:0], nil)
		return ids
	}
	if n := testing.AllocsPerRun(500, func() { read(); f.ok(tx.Commit(true, nil)) }); n > 0 {
		t.Errorf("a read allocates %v times", n)
	}
	n := testing.AllocsPerRun(500, func() {
		ids := read()
		types.Values[int32](out[1])[0]++
		_, stop, err := f.table.Update(f.ctx, tx, &snap, ids, allColumns[1:2], out[1:2], types.All(1))
		f.noConflict(stop, err)
		f.ok(tx.Commit(true, nil))
	})
	if n > 1 {
		t.Errorf("an update allocates %v times", n)
	}
}
