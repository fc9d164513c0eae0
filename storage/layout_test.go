package storage

import (
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

const addedColumnNumber = 3

// added returns the first added column of some rows, which a scan and a fetch must agree on.
func (f *fixture) added(tx *Tx, ids ...RowID) (values []types.Value) {
	snap, out, columns := statement(tx), types.NewVectors(1), []int{addedColumnNumber}
	for _, id := range ids {
		_, err := f.table.Fetch(snap, []RowID{id}, columns, out, nil, nil)
		f.ok(err)
		values = append(values, out[0].Get(0))
		var view View
		number, slot := SplitRowID(id)
		f.ok(f.table.Read(snap, number, columns, nil, &view))
		if view.Load(0, view.Visible, out[0]); out[0].Get(slot) != values[len(values)-1] {
			f.Errorf("a scan reads %v, and a fetch %v", out[0].Get(slot), values[len(values)-1])
		}
	}
	return values
}

func (f *fixture) setAdded(tx *Tx, id RowID, value types.Value) {
	v := types.NewVectors(1)
	f.table.Columns()[addedColumnNumber].Reset(v[0], 1)
	v[0].Set(0, value)
	_, stop, err := f.table.Update(f.ctx, tx, statement(tx), []RowID{id}, []int{addedColumnNumber}, v, types.All(1))
	f.noConflict(stop, err)
}

func TestAddColumn(t *testing.T) {
	for _, checkpoint := range []bool{false, true} {
		f := open(t, vfs.NewMemory())
		ids := f.seed(accounts(types.BatchSize + 2)...)
		ids = []RowID{ids[0], ids[len(ids)-2], ids[len(ids)-1]}
		tx := f.NewTx()
		savepoint := tx.Savepoint()
		f.ok(f.table.AddColumn(tx, Column{Kind: types.KindInt16}, Cell{Bits: 7}))
		if dirtied := tx.Usage().Blocks.Dirtied; dirtied != 0 {
			t.Errorf("adding a column changed %d blocks", dirtied)
		}
		if f.setAdded(tx, ids[1], types.IntValue(8)); checkpoint {
			f.ok(f.Checkpoint())
		}
		for _, unfinished := range []*fixture{f.fork(), f.crash()} {
			if unfinished.Verify(unfinished.ok); len(unfinished.table.Columns()) != len(testColumns) {
				t.Error("an uncommitted column is there")
			}
		}
		// The next column takes the place of the first, in blocks that had it too.
		f.ok(tx.RollbackTo(savepoint))
		f.ok(f.table.AddColumn(tx, Column{Kind: types.KindBytes}, Cell{Text: "fill"}))
		f.setAdded(tx, ids[2], types.Null())
		if f.ok(tx.Commit(true, nil)); checkpoint {
			f.ok(f.Checkpoint())
		}
		want := []types.Value{types.StringValue("fill"), types.StringValue("fill"), types.Null()}
		for _, after := range []*fixture{f, f.fork(), f.crash()} {
			if after.Verify(after.ok); !slices.Equal(after.added(after.NewTx(), ids...), want) {
				t.Errorf("checkpoint %v: got %v", checkpoint, after.added(after.NewTx(), ids...))
			}
		}
	}
}

func TestRangesSkipBlocksByTheirFill(t *testing.T) {
	f := open(t, nil)
	f.seed(account(1, 0))
	f.commit(func(tx *Tx) { f.ok(f.table.AddColumn(tx, Column{Kind: types.KindInt32}, Cell{Bits: 7})) })
	for low, want := range map[int64]int{7: 1, 8: 0} {
		var view View
		f.ok(f.table.Read(statement(f.NewTx()), 0, nil, []Range{{addedColumnNumber, low, 9}}, &view))
		if len(view.Visible) != want {
			t.Errorf("from %d: %d rows", low, len(view.Visible))
		}
	}
}
