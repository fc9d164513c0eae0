package access

import (
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func idKey(id int64) []byte {
	return types.AppendValueKey(nil, types.Int4, types.IntValue(id), types.Order{})
}

// insertBare adds a row behind the index's back.
func (f *fixture) insertBare(id int64) storage.RowID {
	values := vectors(types.IntValue(id), types.IntValue(0), types.StringValue("x"))
	rows, err := f.Database.Table(f.table.Storage).Insert(f.Tx, values, types.All(1), nil)
	must(f.t, err)
	return rows[0]
}

func (f *fixture) addEntry(id int64, row storage.RowID) {
	_, err := f.Database.Index(f.index.Storage).Insert(f.t.Context(), f.Tx, storage.Entry{Key: idKey(id), Row: row}, nil)
	must(f.t, err)
}

func TestVerifyIndexFindsEachFault(t *testing.T) {
	for fault, damage := range map[string]func(f *fixture){
		"lacks the entry of row (0,51)":      func(f *fixture) { f.insertBare(1000) },
		"has a wrong key for row (0,3)":      func(f *fixture) { f.addEntry(1000, 3) },
		"has a duplicate key in row (0,51)":  func(f *fixture) { f.addEntry(20, f.insertBare(20)) },
		"an entry for the missing row (7,0)": func(f *fixture) { f.addEntry(20, storage.MakeRowID(7, 0)) },
	} {
		f := newFixture(t)
		for id := range int64(50) {
			f.insert(id, "x")
		}
		rows, _ := f.find(10)
		f.update(rows, idColumn, vectors(types.IntValue(-10)))
		f.commit()
		must(t, VerifyIndex(f.Context, f.index))
		damage(f)
		f.commit()
		if err := VerifyIndex(f.Context, f.index); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("got %v, want %q", err, fault)
		}
	}
}
