package access

import (
	"bytes"
	"cmp"
	"runtime"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/keysort"
	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// BuildIndex fills a new index. The caller holds a lock that keeps out the table's other writers.
//
// Only the newest rows get entries. An older version may have been updated in place to another key,
// and no entry could be right for both, so older snapshots must not use the index: see Usable.
func BuildIndex(c *Context, table, index *catalog.Relation) error {
	b := indexBuild{c: c, table: table, index: index, columns: keyColumns(index),
		rows: c.Database.Table(table.Storage), snapshot: newestSnapshot(c)}
	goroutines := min(runtime.GOMAXPROCS(0), 1+c.Settings.MaxParallelMaintenanceWorkers, 1+c.Settings.MaxParallelWorkers)
	b.keys = newKeySet(b.rows.Blocks())
	if err := parallel.For(c.Env.Context, goroutines, len(b.keys.blocks), b.readBlock); err != nil {
		return err
	}
	if err := b.keys.sort(c.Env.Context, goroutines); err != nil {
		return err
	}
	err := c.Database.Index(index.Storage).Build(c.Tx, b.yieldEntries)
	return cmp.Or(b.stopped, err)
}

type indexBuild struct {
	c            *Context
	table, index *catalog.Relation
	columns      []int
	rows         *storage.Table
	snapshot     storage.Snapshot
	keys         *keySet
	stopped      error // why yieldEntries ended early
}

// keyReader is what one goroutine reads blocks with.
type keyReader struct {
	view             storage.View
	loaded, expanded []*types.Vector // by key column
	values           []*types.Vector // by table column
	key              []byte
}

func (b *indexBuild) readBlock(r *keyReader, block int) (err error) {
	if r.values == nil {
		r.loaded, r.expanded = types.NewVectors(len(b.columns)), types.NewVectors(len(b.columns))
		r.values = make([]*types.Vector, len(b.table.Columns))
	}
	if err := b.rows.Read(&b.snapshot, block, b.columns, nil, &r.view); err != nil || len(r.view.Visible) == 0 {
		return err
	}
	for i, column := range b.columns {
		r.view.Load(i, r.view.Visible, r.loaded[i])
		if r.values[column], err = expr.Expand(b.c.Env, r.loaded[i], r.view.Visible, r.expanded[i]); err != nil {
			return err
		}
	}
	keys := b.keys.blocks[block]
	for _, slot := range r.view.Visible {
		var hasNull bool
		if r.key, hasNull = appendKey(r.key[:0], b.table, b.index, r.values, slot); len(r.key) > storage.MaxKeySize {
			return errKeyTooLong(b.schema(), b.table, b.index, len(r.key))
		}
		if !omits(b.index, hasNull) {
			keys.add(r.key, storage.MakeRowID(block, slot), hasNull)
		}
	}
	b.keys.blocks[block] = keys
	return nil
}

func (b *indexBuild) yieldEntries(yield func([]byte, storage.RowID) bool) {
	var buffers [2][keysort.PrefixSize]byte
	var previous []byte
	for i, sorted := range b.keys.entries {
		e := entry(sorted)
		key := b.keys.key(e, &buffers[i&1])
		if b.index.Index.Unique && !e.hasNull() && bytes.Equal(key, previous) {
			b.stopped = b.errDuplicated(e.row())
		} else if i%types.BatchSize == 0 {
			b.stopped = b.c.Env.Interrupted()
		}
		if b.stopped != nil || !yield(key, e.row()) {
			return
		}
		previous = key
	}
}

func (b *indexBuild) errDuplicated(row storage.RowID) error {
	fetched, values := types.NewVectors(len(b.columns)), make([]*types.Vector, len(b.table.Columns))
	if _, err := b.rows.Fetch(&b.snapshot, []storage.RowID{row}, b.columns, fetched, nil, nil); err != nil {
		return err
	}
	for i, column := range b.columns {
		values[column] = fetched[i]
	}
	return errDuplicateKey(b.c, b.schema(), b.table, b.index, values, 0, `could not create unique index "%s"`, "Key %s is duplicated.")
}

func (b *indexBuild) schema() string { return b.c.Catalog.Schema(b.table.Schema).Name }
