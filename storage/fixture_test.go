package storage

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// row is a row of the test table, whose key is indexed and unique.
type row struct {
	key     int64
	balance types.Value
	note    types.Value
}

const (
	keyColumn = iota
	balanceColumn
	noteColumn
)

var (
	testColumns = []Column{{Kind: types.KindInt64}, {Kind: types.KindInt32}, {Kind: types.KindBytes}}
	allColumns  = []int{keyColumn, balanceColumn, noteColumn}
)

// The relations that fixture.create makes first.
const testTable, testIndex RelID = 2, 3

func account(key, balance int64) row { return row{key, types.IntValue(balance), types.Null()} }

func vectorsOf(rows ...row) []*types.Vector {
	v := types.NewVectors(len(testColumns))
	for i, c := range testColumns {
		c.Reset(v[i], len(rows))
	}
	for i, r := range rows {
		for column, value := range []types.Value{types.IntValue(r.key), r.balance, r.note} {
			v[column].Set(int32(i), value)
		}
	}
	return v
}

func rowAt(v []*types.Vector, i int32) row { return row{v[0].Get(i).Int, v[1].Get(i), v[2].Get(i)} }
func keyOf(key int64) []byte               { return binary.BigEndian.AppendUint64(nil, uint64(key)) }

// fixture is an engine with the test table.
type fixture struct {
	testing.TB
	*Engine
	*Database
	ctx   context.Context
	fs    *vfs.Memory
	table *Table
	index *Index
}

func optionsFor(fs *vfs.Memory) Options {
	if fs == nil {
		return Options{DeadlockTimeout: 5 * time.Millisecond}
	}
	return Options{Dir: "/db", FS: fs, Fsync: true, CacheSize: 128 << 10, DeadlockTimeout: 5 * time.Millisecond}
}

// open opens a database, in memory if fs is nil, and creates the test table unless it is there.
func open(t testing.TB, fs *vfs.Memory) *fixture { return openWith(t, fs, optionsFor(fs)) }

func openWith(t testing.TB, fs *vfs.Memory, options Options) *fixture {
	t.Helper()
	e, err := Open(options)
	if err != nil {
		t.Fatal(err)
	}
	return adopt(t, e, fs)
}

// adopt closes an engine when the test ends.
func adopt(t testing.TB, e *Engine, fs *vfs.Memory) *fixture {
	f := &fixture{TB: t, Engine: e, Database: e.Database(FirstDatabase), ctx: t.Context(), fs: fs}
	t.Cleanup(func() {
		if err := e.Close(); err != nil && e.failed() == nil {
			t.Error(err)
		}
	})
	if f.Table(testTable) == nil {
		f.commit(func(tx *Tx) {
			_, err := tx.CreateTable(testColumns, Logged)
			f.ok(err)
			_, err = tx.CreateIndex(BTree, Logged)
			f.ok(err)
		})
	}
	f.table, f.index = f.Table(testTable), f.Index(testIndex)
	return f
}

func (f *fixture) has(id RelID) bool { return f.exists(ref{f.ID(), id}) }

func (f *fixture) fork() *fixture {
	e, err := f.Fork()
	f.ok(err)
	return adopt(f.TB, e, nil)
}

// crash opens what a power cut would leave, if nothing unsynced survived it.
func (f *fixture) crash() *fixture { return open(f.TB, f.fs.Crash(nil)) }

func (f *fixture) ok(err error) {
	if err != nil {
		f.Helper()
		f.Fatal(err)
	}
}

func (f *fixture) wantCode(err error, code pgerr.Code) {
	if !pgerr.Is(err, code) {
		f.Helper()
		f.Errorf("got %v, want SQLSTATE %s", err, code)
	}
}

func (f *fixture) commit(work func(tx *Tx)) {
	tx := f.NewTx()
	work(tx)
	f.ok(tx.Commit(true, nil))
}

// statement begins a command and returns its snapshot.
func statement(tx *Tx) *Snapshot {
	tx.NextCommand()
	snap := tx.Snapshot()
	return &snap
}

func (f *fixture) insert(tx *Tx, rows ...row) []RowID {
	ids, err := f.table.Insert(tx, vectorsOf(rows...), types.All(len(rows)), nil)
	f.ok(err)
	for i, id := range ids {
		f.addEntry(tx, rows[i].key, id)
	}
	return ids
}

func (f *fixture) addEntry(tx *Tx, key int64, id RowID) {
	if duplicate, err := f.index.Insert(f.ctx, tx, Entry{Key: keyOf(key), Row: id}, f.table); duplicate || err != nil {
		f.Fatalf("key %d: duplicate %v, error %v", key, duplicate, err)
	}
}

// seed commits some rows.
func (f *fixture) seed(rows ...row) (ids []RowID) {
	f.commit(func(tx *Tx) {
		for batch := range slices.Chunk(rows, types.BatchSize) {
			ids = append(ids, f.insert(tx, batch...)...)
		}
	})
	return ids
}

// tryUpdate sets a row's balance and note.
func (f *fixture) tryUpdate(tx *Tx, snap *Snapshot, id RowID, r row) (Conflict, error) {
	_, stop, err := f.table.Update(f.ctx, tx, snap, []RowID{id}, allColumns[1:], vectorsOf(r)[1:], types.All(1))
	return stop, err
}

func (f *fixture) noConflict(stop Conflict, err error) {
	if stop.Kind != NoConflict || err != nil {
		f.Helper()
		f.Fatalf("conflict %v, error %v", stop, err)
	}
}

func (f *fixture) update(tx *Tx, id RowID, r row) {
	f.noConflict(f.tryUpdate(tx, statement(tx), id, r))
}

func (f *fixture) delete(tx *Tx, ids ...RowID) {
	_, stop, err := f.table.Delete(f.ctx, tx, statement(tx), ids, types.All(len(ids)))
	f.noConflict(stop, err)
}

func (f *fixture) move(tx *Tx, id RowID, r row) RowID {
	to, stop, err := f.table.Move(f.ctx, tx, statement(tx), id, allColumns, vectorsOf(r), 0, true)
	f.noConflict(stop, err)
	f.addEntry(tx, r.key, to)
	return to
}

// vacuum makes one pass over the table.
func (f *fixture) vacuum() (removed int64) {
	v, blocks := f.table.StartVacuum(), f.table.Blocks()
	defer v.Close()
	for number := range blocks {
		step, err := v.Scan(number, false)
		f.ok(err)
		removed += step.Rows
	}
	if removed > 0 {
		f.ok(v.Sweep(f.index, func(VacuumStep) error { return nil }))
	}
	for number := range blocks {
		_, err := v.Release(number)
		f.ok(err)
	}
	return removed
}

func (f *fixture) scan(snap *Snapshot) map[RowID]row {
	rows, out := map[RowID]row{}, types.NewVectors(len(allColumns))
	var view View
	for block := range f.table.Blocks() {
		f.ok(f.table.Read(snap, block, allColumns, nil, &view))
		for i := range out {
			view.Load(i, view.Visible, out[i])
		}
		for _, slot := range view.Visible {
			rows[MakeRowID(block, slot)] = rowAt(out, slot)
		}
	}
	return rows
}

// scanIndex is scan through the index, whose entries must be right for what they find.
func (f *fixture) scanIndex(snap *Snapshot) map[RowID]row {
	rows, out := map[RowID]row{}, types.NewVectors(len(allColumns))
	var cursor Cursor
	for f.index.Seek(&cursor, nil, nil, false); ; {
		ids, keys, err := cursor.Next(300, true)
		if f.ok(err); len(ids) == 0 {
			return rows
		}
		found, err := f.table.Fetch(snap, ids, allColumns, out, nil, nil)
		f.ok(err)
		for i, at := range found {
			if rows[ids[at]] = rowAt(out, int32(i)); string(keyOf(rows[ids[at]].key)) != string(keys[at]) {
				f.Fatalf("entry %x leads to %v", keys[at], rows[ids[at]])
			}
		}
		for _, id := range ids {
			block, _ := SplitRowID(id)
			if _, seen := rows[id]; !seen && f.table.AllVisible(snap, block) {
				f.Fatalf("block %d is all visible, but row %x is not", block, id)
			}
		}
	}
}

func (f *fixture) fetch(snap *Snapshot, id RowID) (row, bool) {
	out := types.NewVectors(len(allColumns))
	found, err := f.table.Fetch(snap, []RowID{id}, allColumns, out, nil, nil)
	if f.ok(err); len(found) == 0 {
		return row{}, false
	}
	return rowAt(out, 0), true
}

func (f *fixture) wantRows(snap *Snapshot, want map[RowID]row) {
	f.Helper()
	for path, got := range map[string]map[RowID]row{"scan": f.scan(snap), "index scan": f.scanIndex(snap)} {
		if !maps.Equal(got, want) {
			for id, r := range want {
				if got[id] != r {
					f.Fatalf("%s: row %x is %.80v, want %.80v", path, id, got[id], r)
				}
			}
			f.Fatalf("%s: got %d rows, want %d", path, len(got), len(want))
		}
	}
}

func (f *fixture) wantCommitted(want map[RowID]row) {
	f.Helper()
	f.commit(func(tx *Tx) { f.wantRows(statement(tx), want) })
}
