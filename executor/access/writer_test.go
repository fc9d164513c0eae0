package access

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/storagetest"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

const idColumn, countColumn, bodyColumn = 0, 1, 2

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is the table (id int unique, count int, body text storage external), with a session.
type fixture struct {
	*Context
	t            testing.TB
	writer       *Writer
	table, index *catalog.Relation
}

func newFixture(t *testing.T) *fixture { return newFixtureWith(t, storage.Options{}) }

func newFixtureWith(t testing.TB, options storage.Options) *fixture {
	engine, err := storage.Open(options)
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	store, tx := toast.NewStore(engine.Database(storage.FirstDatabase), toast.NewRegistry()), engine.Database(storage.FirstDatabase).NewTx()
	table := &catalog.Relation{OID: 20001, Schema: catalog.PublicSchemaOID, Name: "t", Kind: catalog.KindTable, Columns: []catalog.Column{
		{Name: "id", Type: types.Int4}, {Name: "count", Type: types.Int4}, {Name: "body", Type: types.Text, Strategy: catalog.External},
	}}
	index := &catalog.Relation{OID: 20002, Schema: table.Schema, Name: "t_id_key", Kind: catalog.KindIndex,
		Index: &catalog.Index{Table: table.OID, Unique: true, Keys: []catalog.IndexKey{{Column: idColumn}}}}
	table.Storage, err = tx.CreateTable([]storage.Column{{Kind: types.KindInt32}, {Kind: types.KindInt32}, {Kind: types.KindBytes}}, storage.Logged)
	must(t, err)
	table.Toast, err = toast.CreateTable(tx, storage.Logged)
	must(t, err)
	index.Storage, err = tx.CreateIndex(storage.BTree, storage.Logged)
	must(t, err)
	snapshot := catalog.Builtin().With(table, index)
	f := &fixture{t: t, table: snapshot.Relation(table.OID), index: index, Context: &Context{
		Activity: activity.NewDatabase(nil).NewRecorder(func(types.OID) {}),
		Env:      &expr.Env{Context: t.Context(), Style: new(types.Style), Toast: store},
		Database: engine.Database(storage.FirstDatabase), Tx: tx, Catalog: snapshot, Settings: settings.Defaults(), Toast: store,
	}}
	f.writer = NewWriter(&query.Destination{Table: &query.Table{Relation: f.table, Columns: []expr.ColumnID{0, 1, 2}, Indexes: []*catalog.Relation{index}}})
	f.commit()
	return f
}

func (f *fixture) session() *fixture {
	other, context := *f, *f.Context
	other.Context, other.Tx = &context, f.Database.NewTx()
	other.Snapshot = other.Tx.Snapshot()
	return &other
}

func (f *fixture) commit() {
	must(f.t, f.Tx.Commit(false, nil))
	f.Snapshot = f.Tx.Snapshot()
}

func vectors(values ...types.Value) []*types.Vector {
	columns := types.NewVectors(len(values))
	for i, value := range values {
		kind := types.KindInt32
		if value.Str != "" {
			kind = types.KindBytes
		}
		columns[i].Fill(kind, value, 1)
	}
	return columns
}

func (f *fixture) insert(id int64, body string) {
	must(f.t, f.writer.Insert(f.Context, vectors(types.IntValue(id), types.IntValue(0), types.StringValue(body)), types.All(1)))
	f.commit()
}

// find returns the place and the stored body of the row with an id, through the index.
func (f *fixture) find(id int64) ([]storage.RowID, []*types.Vector) {
	var cursor storage.Cursor
	key, body := types.AppendValueKey(nil, types.Int4, types.IntValue(id), types.Order{}), types.NewVectors(1)
	f.Database.Index(f.index.Storage).Seek(&cursor, key, append(key[:len(key):len(key)], 0), false)
	rows, _, err := cursor.Next(types.BatchSize, false)
	must(f.t, err)
	found, err := f.Database.Table(f.table.Storage).Fetch(&f.Snapshot, rows, []int{bodyColumn}, body, nil, nil)
	if err != nil || len(found) != 1 {
		f.t.Fatalf("id %d has %d rows, error %v", id, len(found), err)
	}
	return []storage.RowID{rows[found[0]]}, body
}

func (f *fixture) update(rows []storage.RowID, column int, values []*types.Vector) storage.ConflictKind {
	_, stop, err := f.writer.Update(f.Context, &f.Snapshot, rows, []int{column}, values, types.All(1))
	must(f.t, err)
	f.commit()
	return stop.Kind
}

func (f *fixture) expectBody(id int64, want string) {
	f.t.Helper()
	_, body := f.find(id)
	got, err := expr.Expand(f.Env, body[0], types.All(1), new(types.Vector))
	if must(f.t, err); got.Get(0).Str != want {
		f.t.Fatalf("id %d has body %.10q, want %.10q", id, got.Get(0).Str, want)
	}
}

func large(letter int) string { return strings.Repeat(string(rune('a'+letter%26)), 2*toast.Threshold) }

// Whatever happens to the rows, each large body has exactly one chunk.
func TestChunksFollowTheirRows(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	var ids []int64
	var bodies []string
	for step := range 400 {
		if len(ids) < 4 {
			ids, bodies = append(ids, int64(-step)), append(bodies, large(step))
			f.insert(int64(-step), large(step))
		}
		i, other := random.IntN(len(ids)), random.IntN(len(ids))
		rows, _ := f.find(ids[i])
		switch random.IntN(5) {
		case 0:
			ids[i] = int64(step + 1)
			f.update(rows, idColumn, vectors(types.IntValue(ids[i])))
		case 1:
			_, packed := f.find(ids[other])
			bodies[i] = bodies[other]
			f.update(rows, bodyColumn, packed)
		case 2:
			stale := f.session()
			bodies[i] = large(step)
			f.update(rows, bodyColumn, vectors(types.StringValue(bodies[i])))
			if kind := stale.update(rows, bodyColumn, vectors(types.StringValue(large(0)))); kind != storage.Updated {
				t.Fatalf("a stale update met conflict %d", kind)
			}
			stale.Tx.ReleaseSnapshots()
		case 3:
			_, _, err := f.writer.Delete(f.Context, &f.Snapshot, rows, types.All(1))
			must(t, err)
			ids, bodies = append(ids[:i], ids[i+1:]...), append(bodies[:i], bodies[i+1:]...)
		case 4:
			f.vacuum()
		}
		f.commit()
		for i, id := range ids {
			f.expectBody(id, bodies[i])
		}
		if chunks := f.Database.Table(f.table.Toast).LiveRows(); chunks != int64(len(ids)) {
			t.Fatalf("step %d: %d rows have %d chunks", step, len(ids), chunks)
		}
	}
}

func (f *fixture) vacuum() {
	must(f.t, storagetest.Vacuum(f.Database.Table(f.table.Storage), f.Database.Index(f.index.Storage)))
	must(f.t, storagetest.Vacuum(f.Database.Table(f.table.Toast)))
}

func TestUnchangedValuesStayInPlace(t *testing.T) {
	f := newFixture(t)
	f.insert(1, large(0))
	rows, body := f.find(1)
	chunkChanges := f.Database.Table(f.table.Toast).Changes()
	f.update(rows, idColumn, vectors(types.IntValue(1)))
	f.update(rows, bodyColumn, body)
	if after, _ := f.find(1); after[0] != rows[0] {
		t.Errorf("the row moved from %d to %d", rows[0], after[0])
	}
	f.update(rows, idColumn, vectors(types.IntValue(2)))
	if f.expectBody(2, large(0)); f.Database.Table(f.table.Toast).Changes() != chunkChanges {
		t.Error("chunks were written")
	}
}

func TestOldSnapshotKeepsItsChunks(t *testing.T) {
	f := newFixture(t)
	f.insert(1, large(0))
	old := f.session()
	for step := range 3 {
		rows, _ := f.find(1)
		f.update(rows, bodyColumn, vectors(types.StringValue(large(step+1))))
		f.vacuum()
	}
	old.expectBody(1, large(0))
}

func TestPlainUpdateAllocatesNothing(t *testing.T) {
	f := newFixture(t)
	f.insert(1, large(0))
	rows, _ := f.find(1)
	columns, values := []int{countColumn}, vectors(types.IntValue(7))
	allocations := testing.AllocsPerRun(200, func() {
		f.Tx.NextCommand()
		f.Snapshot = f.Tx.Refresh(f.Snapshot)
		if done, _, err := f.writer.Update(f.Context, &f.Snapshot, rows, columns, values, types.All(1)); done != 1 {
			t.Fatalf("updated %d rows, error %v", done, err)
		}
	})
	if f.commit(); allocations > 0 {
		t.Errorf("an update made %g allocations", allocations)
	}
}

func TestBuiltIndexTurnsOlderSnapshotsAway(t *testing.T) {
	f := newFixture(t)
	f.insert(1, "x")
	old := f.session()
	rows, _ := f.find(1)
	f.update(rows, countColumn, vectors(types.IntValue(7)))
	index := &catalog.Relation{Index: &catalog.Index{Keys: []catalog.IndexKey{{Column: countColumn}}}}
	var err error
	index.Storage, err = f.Tx.CreateIndex(storage.BTree, storage.Logged)
	must(t, err)
	must(t, BuildIndex(f.Context, f.table, index))
	if f.commit(); Usable(old.Context, index) || !Usable(f.Context, index) {
		t.Errorf("usable before the build: %v, after: %v", Usable(old.Context, index), Usable(f.Context, index))
	}
}
