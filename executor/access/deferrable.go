package access

import (
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// doubts is the space in which a writer queues the rows whose deferrable keys may be taken.
type doubts struct {
	cursor   storage.Cursor
	row, key types.Vector
}

// insertDeferrable adds an entry to the index of a deferrable constraint, and has it checked later if need be.
func (w *Writer) insertDeferrable(c *Context, index *catalog.Relation, e storage.Entry) error {
	doubt, err := c.Database.Index(index.Storage).InsertDeferring(c.Env.Context, c.Tx, e, w.table(c), &w.doubts.cursor)
	if err != nil || !doubt {
		return err
	}
	return w.queueDoubt(c, index, e)
}

// queueDoubt has an entry checked when its constraint is due.
func (w *Writer) queueDoubt(c *Context, index *catalog.Relation, e storage.Entry) error {
	d := &w.doubts
	if c.Settings.ActsAsReplica() { // As in PostgreSQL, the check is an ordinary trigger.
		return nil
	}
	constraint := w.dest.Relation.KeyOf(index)
	if constraint == nil { // It is the twin that REINDEX CONCURRENTLY builds, and the original does the check.
		return nil
	}
	d.row.Fill(types.KindInt64, types.IntValue(e.Row), 1)
	d.key.Fill(types.KindBytes, types.StringValue(string(e.UniquePart())), 1)
	trigger := event.Trigger{Table: w.dest.Relation.OID, Constraint: constraint.OID, Kind: event.KeyDoubted}
	run := c.Events.RunOfKey(trigger, index.Index, c.Database.Engine(), c.Settings.WorkMem)
	return run.Add(c.Events.Number(1), []*types.Vector{&d.row, &d.key}, types.All(1))
}

// Recheck looks at a window of event.KeyDoubted. It returns the first row whose key is still taken and
// its violation, which is nil if there is none.
func Recheck(c *Context, constraint types.OID, w event.Window) (row int32, violation, err error) {
	table, key := c.Catalog.Constraint(constraint)
	if key == nil {
		return 0, nil, nil
	}
	index := c.Catalog.Relation(key.Index)
	stored, rows := c.Database.Index(index.Storage), c.Database.Table(table.Storage)
	ids, keys := types.Values[int64](w.Values[0]), types.Values[string](w.Values[1])
	if index.Index.Excludes() {
		source, err := newEntrySource(c, table, index)
		for row = w.First; row < w.End && err == nil; row++ {
			if violation, err = source.recheckExcluded([]byte(keys[row]), ids[row]); violation != nil {
				return row, violation, err
			}
		}
		return 0, nil, cmp.Or(err, c.Env.Interrupted())
	}
	var cursor storage.Cursor
	for row = w.First; row < w.End; row++ {
		switch duplicated, err := stored.Duplicated(c.Env.Context, c.Tx, []byte(keys[row]), ids[row], rows, &cursor); {
		case err != nil:
			return 0, nil, err
		case duplicated:
			source, err := newEntrySource(c, table, index)
			if err != nil {
				return 0, nil, err
			}
			return row, source.errKeyOf(ids[row], duplicateMessage, duplicateDetail), nil
		}
	}
	return 0, nil, c.Env.Interrupted()
}
