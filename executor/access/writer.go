package access

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Writer inserts, updates and deletes the rows of one table. It serves one goroutine, for as many
// statements as its Destination stays valid. The values that it is given have their columns' types
// and modifiers, but may be packed, and in either numeric form. It never changes them.
type Writer struct {
	dest      *query.Destination
	columns   []column
	all       []int // every column
	toastable []int
	keyers    []*keyer // of the indexes that have entries
	indexed   []int
	exact     []int // of those, the ones in which any other value changes an entry, even an equal one
	unique    []int // the columns of unique indexes, to which a foreign key could refer
	checks    []check
	arbiters  int // the first indexes, in which a rival gives errLostRace: see Upserter
	links     links
	firing    firing
	doubts    doubts
	identity  IdentityCheck
	guard     *guarding  // or nil
	described *described // nil until logical decoding needs it

	generation generation

	routing     *routing     // of a partitioned table
	confinement *confinement // of a partition
	// departsFrom is set while a partition deletes rows that an update of that ancestor moves.
	departsFrom *catalog.Relation

	// The batch in hand. Its rows are numbered from 0, whatever the caller's selection was.
	row    []*types.Vector // by column: the new value, or the old one if that is needed
	keyRow []*types.Vector // the same, expanded, for the indexed columns
	stored []*types.Vector // the written columns, as storage takes them
	ids    []storage.RowID
	places []storage.RowID // of the rows, once they are written
	failed int32

	needed  []int // the columns to fetch
	fetched []*types.Vector
	found   []int32
	moves   []bool
	rekeys  []bool // the moves in which a unique column changes
	moved   []int32
	large   []int32
	key     []byte
}

// column is how one column is stored, with scratch vectors for each step.
type column struct {
	layout storage.Column

	gathered, converted, expanded, old, oldExpanded types.Vector
}

// NewWriter returns a writer for a table.
func NewWriter(dest *query.Destination) *Writer {
	width := len(dest.Relation.Columns)
	w := &Writer{dest: dest, checks: compileChecks(dest), generation: newGeneration(dest), columns: make([]column, width),
		row: make([]*types.Vector, width), keyRow: make([]*types.Vector, width)}
	w.routing, w.confinement = newRouting(dest.Table), newConfinement(dest.Relation)
	for i, definition := range dest.Relation.Columns {
		w.columns[i].layout, w.all = definition.Layout(), append(w.all, i)
		if toastable(definition) {
			w.toastable = append(w.toastable, i)
		}
	}
	for _, index := range dest.Indexes {
		if index.Index.Empty() {
			continue
		}
		k := newKeyer(dest.Table, index)
		w.indexed, w.exact = include(w.indexed, k.inputs...), include(w.exact, k.exact...)
		if index.Index.State != catalog.IndexAnnounced {
			w.keyers = append(w.keyers, k)
		}
		if index.Index.Unique && index.Index.Plain() {
			w.unique = include(w.unique, keyColumns(index)...)
		}
	}
	return w
}

// include adds the columns that list lacks.
func include(list []int, columns ...int) []int {
	for _, column := range columns {
		if !slices.Contains(list, column) {
			list = append(list, column)
		}
	}
	return list
}

// Insert adds the selected rows, which have a value for each of the table's columns. It puts those of
// generated columns in their places in columns.
func (w *Writer) Insert(c *Context, columns []*types.Vector, sel types.Selection) error {
	if w.routing != nil {
		return w.routeInsert(c, columns, sel)
	}
	if t := c.Triggers.Rows(w.dest.Relation); t != nil {
		return w.insertFiring(c, t, columns, sel)
	}
	return w.insertBatch(c, columns, sel)
}

func (w *Writer) insertBatch(c *Context, columns []*types.Vector, sel types.Selection) error {
	w.failed, w.ids = 0, w.ids[:0]
	if _, err := w.makeDecodable(c); err != nil {
		return err
	}
	if err := w.generate(c, columns, sel); err != nil {
		return err
	}
	w.take(w.all, columns, sel)
	n, fault := w.checkRows(c, w.all, len(sel))
	err := w.insertRows(c, n)
	w.places = append(w.places[:0], w.ids...)
	if err == nil {
		err = w.queueInserted(c, w.ids)
	}
	if w.count(c, activity.Writes{Inserted: int64(len(w.ids))}); err != nil || fault == nil {
		return err
	}
	w.failed = int32(n)
	return w.describe(c, fault, int32(n))
}

// Places lists where the rows that Insert or Update has just written are, in the order of its selection.
func (w *Writer) Places() []storage.RowID { return w.places }

// FailedRow is the place in its selection of the row that made Insert fail, or 0 if no one row did.
func (w *Writer) FailedRow() int32 { return w.failed }

func (w *Writer) insertRows(c *Context, n int) (err error) {
	if n == 0 {
		return nil
	}
	if err := w.expandKeys(c, w.indexed, n); err != nil {
		return err
	}
	w.computeKeys(c, types.All(n))
	if err := w.convert(c, w.all, n, false); err != nil {
		return err
	}
	if w.ids, err = w.table(c).Insert(c.Tx, w.stored, types.All(n), w.ids[:0]); err != nil || len(w.keyers) == 0 {
		return err
	}
	for row, id := range w.ids {
		if err := w.insertEntries(c, int32(row), id); err != nil {
			w.failed = int32(row)
			return err
		}
	}
	return nil
}

// Delete deletes the selected rows. Done counts those before the conflict that stopped it, if any.
func (w *Writer) Delete(c *Context, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) (done int, stop storage.Conflict, err error) {
	if w.routing != nil {
		return w.routeDelete(c, snap, rows, sel)
	}
	if t := c.Triggers.Rows(w.dest.Relation); t != nil {
		return w.deleteFiring(c, t, snap, rows, sel)
	}
	return w.deleteBatch(c, snap, rows, sel)
}

func (w *Writer) deleteBatch(c *Context, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) (done int, stop storage.Conflict, err error) {
	if err := w.CheckIdentity(c, w.deletionEvent()); err != nil {
		return 0, stop, err
	}
	defer func() { w.count(c, activity.Writes{Deleted: int64(done)}) }()
	if err := w.makeReplacementDecodable(c, snap, rows, sel); err != nil {
		return 0, stop, err
	}
	var owners []int // of chunks
	if w.findLinks(c); w.hasChunks(c) {
		owners = w.toastable
	}
	if w.needed = include(append(w.needed[:0], owners...), w.links.referenced...); len(w.needed) == 0 {
		return w.deleteRows(c, snap, rows, sel)
	}
	w.takeIDs(rows, sel)
	n, err := w.fetchOld(c, snap, w.ids, w.needed)
	if err != nil {
		return 0, stop, err
	}
	if done, stop, err = w.deleteRows(c, snap, w.ids, types.All(n)); err != nil {
		return done, stop, err
	}
	err = w.queueDeleted(c, done)
	for _, column := range owners {
		err = cmp.Or(err, freeChunks(c, &w.columns[column].old, nil, types.All(done)))
	}
	return done, w.stopAt(done, stop), err
}

func (w *Writer) count(c *Context, rows activity.Writes) { c.Activity.Wrote(w.dest.Relation, rows) }

func (w *Writer) table(c *Context) *storage.Table { return c.Database.Table(w.dest.Relation.Storage) }

// take makes the selected values the batch in hand.
func (w *Writer) take(columns []int, values []*types.Vector, sel types.Selection) {
	for i, column := range columns {
		if w.row[column] = values[i]; !types.Dense(sel) {
			w.row[column] = &w.columns[column].gathered
			w.row[column].Gather(values[i], sel)
		}
	}
}

func (w *Writer) takeIDs(rows []storage.RowID, sel types.Selection) {
	w.ids = w.ids[:0]
	for _, i := range sel {
		w.ids = append(w.ids, rows[i])
	}
}

// fetchOld reads columns of rows as snap sees them. That is the version that a write replaces,
// or else the write stops at a conflict. It returns how many rows come before the first it cannot see.
func (w *Writer) fetchOld(c *Context, snap *storage.Snapshot, rows []storage.RowID, columns []int) (n int, err error) {
	if len(columns) == 0 {
		return len(rows), nil
	}
	w.fetched = w.fetched[:0]
	for _, column := range columns {
		w.fetched = append(w.fetched, &w.columns[column].old)
	}
	w.found, err = w.table(c).Fetch(snap, rows, columns, w.fetched, w.found[:0], nil)
	for n < len(w.found) && int(w.found[n]) == n {
		n++
	}
	return n, err
}

// stopAt accounts for a write that ended early only because fetchOld could not see the next row.
func (w *Writer) stopAt(done int, stop storage.Conflict) storage.Conflict {
	if stop.Kind == storage.NoConflict && done < len(w.ids) {
		return storage.Conflict{Kind: storage.Deleted, Row: w.ids[done]}
	}
	return stop
}

func (w *Writer) expandKeys(c *Context, columns []int, n int) (err error) {
	for _, column := range columns {
		if w.keyRow[column], err = expr.Expand(c.Env, w.row[column], types.All(n), &w.columns[column].expanded); err != nil {
			return err
		}
	}
	return nil
}

// computeKeys readies the entries of some rows of the batch, whose indexed columns are expanded.
func (w *Writer) computeKeys(c *Context, sel types.Selection) {
	for _, k := range w.keyers {
		k.take(c.Env, w.keyRow, sel)
	}
}

// insertEntries indexes a row of the batch, which is stored at id.
func (w *Writer) insertEntries(c *Context, row int32, id storage.RowID) error {
	for i, k := range w.keyers {
		if err := k.eachEntry(c.Env, row, id, func(e storage.Entry, unique bool) error {
			stored := c.Database.Index(k.index.Storage)
			var table *storage.Table
			switch {
			case k.scheme != nil && (unique || k.index.Index.Hollow()):
				return w.insertExcluding(c, k, row, e, i < w.arbiters)
			case unique && k.index.Index.Deferrable:
				return w.insertDeferrable(c, k.index, e)
			case unique && i < w.arbiters:
				if added, err := stored.TryInsert(c.Env.Context, c.Tx, e, w.table(c)); err != nil || !added {
					return cmp.Or(err, errLostRace)
				}
				return nil
			case unique:
				table = w.table(c)
			}
			duplicate, err := stored.Insert(c.Env.Context, c.Tx, e, table)
			if duplicate && err == nil {
				return k.errDuplicate(c.Env, row, duplicateMessage, duplicateDetail)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
