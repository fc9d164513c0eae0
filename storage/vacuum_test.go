package storage

import (
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
)

// seedBlocks fills blocks with rows of some 100 bytes, and returns their ids by block.
func (f *fixture) seedBlocks(blocks int) (ids [][]RowID) {
	rows := make([]row, block.MaxRows)
	for number := range blocks {
		for i := range rows {
			rows[i] = row{int64(number*len(rows) + i), types.IntValue(0), types.StringValue(strings.Repeat("x", 90))}
		}
		ids = append(ids, f.seed(rows...))
	}
	return ids
}

func TestVacuumSparesTheCache(t *testing.T) {
	const blocks, hotBlocks = 80, 2
	fs := vfs.NewMemory()
	options := optionsFor(fs)
	options.CacheSize = 2 << 20
	f := openWith(t, fs, options)
	ids := f.seedBlocks(blocks)
	f.commit(func(tx *Tx) {
		for _, some := range ids[blocks/4:] {
			f.delete(tx, some[0], some[1000])
		}
	})
	f.ok(f.Close())
	f = openWith(t, fs, options)
	readHot := func() (usage Usage) {
		tx := f.NewTx()
		defer tx.ReleaseSnapshots()
		for _, some := range ids[:hotBlocks] {
			_, err := f.table.Fetch(statement(tx), some[:1], allColumns, types.NewVectors(len(allColumns)), nil, &usage)
			f.ok(err)
		}
		return usage
	}
	readHot()
	readHot()
	if removed := f.vacuum(); removed != 2*(blocks-blocks/4) {
		t.Errorf("vacuum removed %d rows", removed)
	}
	if usage := readHot(); usage.Reads > 0 {
		t.Errorf("%d hot blocks had to be read again", usage.Reads)
	}
	v := f.table.StartVacuum()
	defer v.Close()
	for number := range f.table.Blocks() {
		if step, err := v.Scan(number, false); step != (VacuumStep{}) || err != nil {
			t.Fatalf("block %d has nothing dead, but took %+v and error %v", number, step, err)
		}
	}
}

// Some snapshot is always open, so the blocks that the last vacuum freed are never ready at once.
func TestAQueueKeepsItsBlocks(t *testing.T) {
	f := open(t, nil)
	for round := range int64(100) {
		reader := f.NewTx()
		statement(reader)
		f.vacuum()
		during := f.seed(account(2*round, 0))
		reader.ReleaseSnapshots()
		after := f.seed(account(2*round+1, 0))
		f.commit(func(tx *Tx) {
			f.delete(tx, during...)
			f.delete(tx, after...)
		})
	}
	if f.table.Blocks() > 4 {
		t.Errorf("two rows at a time took %d blocks", f.table.Blocks())
	}
}

func TestFreeSlotsCountUntilTheirBlockIsEmpty(t *testing.T) {
	fs := vfs.NewMemory()
	f := open(t, fs)
	ids := f.seed(account(1, 0), account(2, 0))
	size := f.table.Bytes()
	f.commit(func(tx *Tx) { f.delete(tx, ids[0]) })
	f.vacuum()
	f.ok(f.Close())
	if f = open(t, fs); f.table.Bytes() != size {
		t.Errorf("the size went from %d to %d", size, f.table.Bytes())
	}
	f.commit(func(tx *Tx) { f.delete(tx, ids[1]) })
	if f.vacuum(); f.table.Bytes() != 0 {
		t.Errorf("an empty table has %d bytes", f.table.Bytes())
	}
}

func TestBackdatedRowsRollBackAndRecover(t *testing.T) {
	f := open(t, vfs.NewMemory())
	old := f.NewTx()
	snap, r := statement(old), account(1, 10)
	fill := func(tx *Tx) (id RowID) {
		f.ok(f.table.Backdate(func() error { id = f.insert(tx, r)[0]; return nil }))
		return id
	}
	undone := f.NewTx()
	fill(undone)
	f.ok(f.Checkpoint())
	f.crash().wantCommitted(map[RowID]row{})
	f.ok(undone.Rollback())
	want := map[RowID]row{}
	f.commit(func(tx *Tx) { want[fill(tx)] = r })
	f.wantRows(snap, want)
	f.crash().wantCommitted(want)
}
