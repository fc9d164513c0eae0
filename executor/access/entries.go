package access

import (
	"runtime"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// entrySource derives from a table's newest rows the entries that an index must have.
type entrySource struct {
	c            *Context
	table, index *catalog.Relation
	columns      []int
	rows         *storage.Table
	snapshot     storage.Snapshot
}

func newEntrySource(c *Context, table, index *catalog.Relation) *entrySource {
	return &entrySource{c, table, index, keyColumns(index), c.Database.Table(table.Storage), newestSnapshot(c)}
}

func (s *entrySource) schema() string { return s.c.Catalog.Schema(s.table.Schema).Name }

// goroutines counts the leader and its workers.
func (s *entrySource) goroutines() int {
	settings := s.c.Settings
	return min(runtime.GOMAXPROCS(0), 1+settings.MaxParallelMaintenanceWorkers, 1+settings.MaxParallelWorkers, max(1, s.rows.Blocks()))
}

// sorted gives the entries by key and then row id, until yield fails. Workers read and sort them,
// within maintenance_work_mem. A key is valid only during its call.
func (s *entrySource) sorted(yield func(key []byte, row storage.RowID, hasNull bool) error) error {
	ctx, goroutines := s.c.Env.Context, s.goroutines()
	var space spill.Space
	space.Open(s.c.Database.Engine(), s.c.Settings.MaintenanceWorkMem)
	defer space.Close()
	sorter := spill.NewKeySorter(ctx, &space, goroutines, int(s.rows.LiveRows()))
	if err := parallel.For(ctx, goroutines, s.rows.Blocks(), func(w *sortWorker, block int) error {
		if w.out == nil {
			w.keyReader, w.out = s.newReader(), sorter.NewWriter()
		}
		return w.readBlock(block)
	}); err != nil {
		return err
	}
	return sorter.Each(func(key []byte, tag uint64) error { return yield(key, storage.RowID(tag>>1), tag&1 != 0) })
}

// sortWorker feeds the sorter. It tags a key with its row id, above a bit that says it has a NULL.
type sortWorker struct {
	*keyReader
	view storage.View
	out  *spill.KeyWriter
}

func (w *sortWorker) readBlock(block int) error {
	if err := w.rows.Read(&w.snapshot, block, w.columns, nil, &w.view); err != nil || len(w.view.Visible) == 0 {
		return err
	}
	for i, v := range w.loaded {
		w.view.Load(i, w.view.Visible, v)
	}
	for _, slot := range w.view.Visible {
		hasNull, err := w.readKey(slot)
		tag := uint64(storage.MakeRowID(block, slot)) << 1
		switch {
		case err != nil:
			return err
		case omits(w.index, hasNull):
			continue
		case hasNull:
			tag |= 1
		}
		if err := w.out.Add(w.key, tag); err != nil {
			return err
		}
	}
	return nil
}

// keyReader makes keys of stored values, for one goroutine.
type keyReader struct {
	*entrySource
	loaded, expanded []*types.Vector // by key column
	values           []*types.Vector // by table column
	key              []byte
}

func (s *entrySource) newReader() *keyReader {
	return &keyReader{entrySource: s, values: make([]*types.Vector, len(s.table.Columns)),
		loaded: types.NewVectors(len(s.columns)), expanded: types.NewVectors(len(s.columns))}
}

// readKey sets key to that of a loaded row. Values are expanded one at a time, as those of a hash
// index may be of any size.
func (r *keyReader) readKey(row int32) (hasNull bool, err error) {
	for i, column := range r.columns {
		if r.values[column] = r.loaded[i]; r.loaded[i].IsPacked(row) {
			if r.values[column], err = expr.Expand(r.c.Env, r.loaded[i], types.Only(row), r.expanded[i]); err != nil {
				return false, err
			}
		}
	}
	if r.key, hasNull = appendKey(r.key[:0], r.table, r.index, r.values, row); len(r.key) > storage.MaxKeySize {
		return false, errKeyTooLong(r.schema(), r.table, r.index, len(r.key))
	}
	return hasNull, nil
}
