package vacuum

import (
	"encoding/binary"
	"testing"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPassesStayWithinMemory(t *testing.T) {
	const blocks, memory, kept = 10, 1000, 48
	engine := must(storage.Open(storage.Options{}))
	defer engine.Close()
	database := engine.Database(storage.FirstDatabase)
	tx := database.NewTx()
	table := &catalog.Relation{OID: catalog.FirstUserOID, Schema: catalog.PublicSchemaOID, Name: "t", Kind: catalog.KindTable,
		Storage: must(tx.CreateTable([]storage.Column{{Kind: types.KindInt64}}, storage.Logged))}
	index := &catalog.Relation{OID: table.OID + 1, Schema: table.Schema, Name: "i", Kind: catalog.KindIndex,
		Storage: must(tx.CreateIndex(storage.BTree, storage.Logged)), Index: &catalog.Index{Table: table.OID}}
	rows, entries, values := database.Table(table.Storage), database.Index(index.Storage), types.NewVectors(1)
	values[0].Fill(types.KindInt64, types.IntValue(0), types.BatchSize)
	for range blocks {
		ids := must(rows.Insert(tx, values, types.All(types.BatchSize), nil))
		for _, id := range ids {
			must(entries.Insert(t.Context(), tx, storage.Entry{Key: binary.LittleEndian.AppendUint64(nil, uint64(id)), Row: id}, nil))
		}
		tx.NextCommand()
		if _, _, err := rows.Delete(t.Context(), tx, new(tx.Snapshot()), ids, types.All(len(ids))[kept:]); err != nil {
			t.Fatal(err)
		}
	}
	must(0, tx.Commit(false, nil))

	var vacuums activity.Vacuums
	var last activity.Progress
	job := Job{Process: new(activity.Process), Database: database, Activity: activity.NewDatabase(&vacuums), Memory: memory, Check: func() error {
		if last = vacuums.List()[0]; last.DeadRows > last.MaxDeadRows {
			t.Errorf("a pass holds too many rows: %+v", last)
		}
		return nil
	}}
	objects := catalog.Builtin().With(table, index)
	must(job.Vacuum(t.Context(), objects, Target{Table: objects.Relation(table.OID)}))
	var cursor storage.Cursor
	entries.Seek(&cursor, nil, nil, false)
	left, _, err := cursor.Next(types.BatchSize, false)
	if err != nil || len(left) != blocks*kept || rows.DeadRows() != 0 || last.IndexPasses != 4 || last.PagesVacuumed != last.Pages {
		t.Errorf("%d entries and %d dead rows are left after %+v; error %v", len(left), rows.DeadRows(), last, err)
	}
}
