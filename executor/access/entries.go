package access

import (
	"runtime"
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// entrySource derives from a table's newest rows the entries that an index must have.
type entrySource struct {
	c        *Context
	*keyer   // of the leader
	rows     *storage.Table
	snapshot storage.Snapshot

	notifying *sync.Mutex
}

// sharedSession lets the goroutines of a build take turns to send notices.
type sharedSession struct {
	expr.Session
	notifying *sync.Mutex
}

func (s sharedSession) Notify(e *pgerr.Error) {
	s.notifying.Lock()
	defer s.notifying.Unlock()
	s.Session.Notify(e)
}

func newEntrySource(c *Context, table, index *catalog.Relation) (_ *entrySource, err error) {
	bound := &query.Table{Relation: table, Schema: c.Catalog.Schema(table.Schema).Name, Columns: make([]expr.ColumnID, len(table.Columns))}
	for i := range bound.Columns {
		bound.Columns[i] = expr.ColumnID(i)
	}
	if !index.Index.Plain() {
		indexed := c.Indexed
		if indexed == nil { // Only DDL has one.
			indexed = c.Session.Binder().IndexedTable
		}
		if bound, err = indexed(table, index); err != nil {
			return nil, err
		}
	}
	return &entrySource{c, newKeyer(bound, index), c.Database.Table(table.Storage), newestSnapshot(c), new(sync.Mutex)}, nil
}

// goroutines counts the leader and its workers.
func (s *entrySource) goroutines() int {
	if s.leaderOnly {
		return 1
	}
	settings := s.c.Settings
	return min(runtime.GOMAXPROCS(0), 1+settings.MaxParallelMaintenanceWorkers, 1+settings.MaxParallelWorkers, max(1, s.rows.Blocks()))
}

// sorted gives the entries by key and then row id, until yield fails. Workers read and sort them,
// within maintenance_work_mem. A key is valid only during its call.
func (s *entrySource) sorted(yield func(e storage.Entry, unique bool) error) error {
	ctx, goroutines := s.c.Env.Context, s.goroutines()
	var space spill.Space
	s.c.OpenSpace(&space, s.c.Settings.MaintenanceWorkMem)
	defer space.Close()
	sorter := spill.NewKeySorter(ctx, &space, goroutines, int(s.rows.LiveRows()))
	process := s.c.Env.Process
	process.Advance(activity.Indexing, func(t *activity.Task) {
		t.Table, t.Index, t.Phase = s.index.Index.Table, s.index.OID, activity.ScanningTable
		t.Blocks, t.Rows = activity.Share{Total: int64(s.rows.Blocks())}, activity.Share{}
	})
	if err := parallel.For(ctx, goroutines, s.rows.Blocks(), func(w *sortWorker, block int) error {
		if w.out == nil {
			w.keyReader, w.out = s.newReader(), sorter.NewWriter()
		}
		w.entries = 0
		defer process.Advance(activity.Indexing, func(t *activity.Task) { t.Blocks.Done, t.Rows.Total = t.Blocks.Done+1, t.Rows.Total+w.entries })
		return w.readBlock(block)
	}); err != nil {
		return err
	}
	var done int64
	return sorter.Each(func(key []byte, tag uint64) error {
		if done%types.BatchSize == 0 {
			process.Advance(activity.Indexing, func(t *activity.Task) { t.Phase, t.Rows.Done = activity.LoadingTree, done })
		}
		done++
		return yield(s.split(key, storage.RowID(tag>>1)), tag&1 != 0)
	})
}

// sortWorker feeds the sorter. It tags a key with its row id, above a bit that says it must be unique.
type sortWorker struct {
	*keyReader
	view    storage.View
	out     *spill.KeyWriter
	entries int64 // of the current block
}

func (w *sortWorker) readBlock(block int) error {
	if err := w.rows.Read(&w.snapshot, block, w.inputs, nil, &w.view); err != nil || len(w.view.Visible) == 0 {
		return err
	}
	for i, v := range w.loaded {
		w.view.Load(i, w.view.Visible, v)
	}
	for rest := w.view.Visible; len(rest) > 0; {
		sel := rest[:rowsWithin(maxCopyBytes, w.loaded, rest)]
		if err := w.takeLoaded(sel); err != nil {
			return err
		}
		for _, slot := range sel {
			if err := w.own.eachEntry(&w.env, slot, storage.MakeRowID(block, slot), w.add); err != nil {
				return err
			}
		}
		rest = rest[len(sel):]
	}
	return nil
}

func (w *sortWorker) add(e storage.Entry, unique bool) error {
	tag := uint64(e.Row) << 1
	if unique {
		tag |= 1
	}
	w.entries++
	return w.out.Add(e.Key, tag)
}

// keyReader makes keys of stored values, for one goroutine.
type keyReader struct {
	*entrySource
	own              *keyer
	env              expr.Env
	loaded, expanded []*types.Vector // as inputs
	values           []*types.Vector // by table column
}

func (s *entrySource) newReader() *keyReader {
	env := *s.c.Env
	if env.Session != nil {
		env.Session = sharedSession{env.Session, s.notifying}
	}
	return &keyReader{entrySource: s, own: newKeyer(s.table, s.index), env: env, values: make([]*types.Vector, len(s.table.Columns)),
		loaded: types.NewVectors(len(s.inputs)), expanded: types.NewVectors(len(s.inputs))}
}

// takeLoaded makes some loaded rows the batch of the reader's own keyer.
func (r *keyReader) takeLoaded(sel types.Selection) (err error) {
	for i, column := range r.inputs {
		if r.values[column], err = expr.Expand(&r.env, r.loaded[i], sel, r.expanded[i]); err != nil {
			return err
		}
	}
	r.own.take(&r.env, r.values, sel)
	return nil
}
