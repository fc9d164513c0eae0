package access

import (
	"bytes"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// links are the foreign keys that a table's writes concern, with the space to queue their events.
type links struct {
	foundIn            *catalog.Snapshot
	asReplica          bool
	outgoing, incoming []catalog.Link
	referenced         []int // the columns that the incoming ones refer to

	written  types.Vector
	values   []*types.Vector
	selected []int32
}

// findLinks reports whether the table has a part in any foreign key. Another table may gain or lose
// one while the Destination stays valid, though not while a statement holds its lock.
func (w *Writer) findLinks(c *Context) bool {
	l, table := &w.links, w.dest.Relation
	if c.Events != nil && (l.foundIn != c.Catalog || l.asReplica != c.Settings.ActsAsReplica()) {
		l.foundIn, l.outgoing, l.incoming, l.referenced = c.Catalog, table.ForeignKeys(), c.Catalog.ReferencesInto(table), nil
		l.asReplica = c.Settings.ActsAsReplica()
		disabled := func(link catalog.Link) bool { return l.asReplica || slices.Contains(table.DisabledKeys, link.OID) }
		l.outgoing, l.incoming = slices.DeleteFunc(l.outgoing, disabled), slices.DeleteFunc(l.incoming, disabled)
		for _, link := range l.incoming {
			l.referenced = include(l.referenced, link.Reference.Columns...)
		}
	}
	return len(l.outgoing)+len(l.incoming) > 0
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(column int) bool { return slices.Contains(b, column) })
}

// includeLinked adds the columns whose old values queueUpdated needs.
func (l *links) includeLinked(needed, changed []int) []int {
	for _, link := range l.incoming {
		if overlap(link.Reference.Columns, changed) {
			needed = include(needed, link.Reference.Columns...)
		}
	}
	for _, link := range l.outgoing {
		if overlap(link.Columns, changed) {
			needed = include(needed, link.Columns...)
		}
	}
	return needed
}

func (w *Writer) queue(c *Context, link catalog.Link, kind event.Kind, base int64, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	trigger := event.Trigger{Table: w.dest.Relation.OID, Constraint: link.OID, Kind: kind}
	return c.Events.Run(trigger, link.Reference, c.Database.Engine(), c.Settings.WorkMem).Add(base, w.links.values, rows)
}

func (l *links) setWritten(rows []storage.RowID) {
	l.written.Reset(types.KindInt64, len(rows))
	copy(types.Values[int64](&l.written), rows)
	l.values = append(l.values[:0], &l.written)
}

// queueInserted has new rows checked.
func (w *Writer) queueInserted(c *Context, rows []storage.RowID) (err error) {
	if !w.findLinks(c) {
		return nil
	}
	base := w.number(c, len(rows))
	w.links.setWritten(rows)
	for i := 0; i < len(w.links.outgoing) && err == nil; i++ {
		err = w.queue(c, w.links.outgoing[i], event.RowWritten, base, types.All(len(rows)))
	}
	return err
}

// loadOldKeys sets links.values to some old columns of n rows, and selects the rows with no NULL there.
func (w *Writer) loadOldKeys(c *Context, columns []int, n int) error {
	l := &w.links
	l.values, l.selected = l.values[:0], append(l.selected[:0], types.All(n)...)
	for _, column := range columns {
		old, err := expr.Expand(c.Env, &w.columns[column].old, types.All(n), &w.columns[column].oldExpanded)
		if err != nil {
			return err
		}
		if l.values = append(l.values, old); old.HasNulls() {
			l.selected = slices.DeleteFunc(l.selected, old.IsNull)
		}
	}
	return nil
}

// queueDeleted notes the keys of the first n rows of the batch.
func (w *Writer) queueDeleted(c *Context, n int) error {
	for i, base := 0, int64(0); i < len(w.links.incoming); i++ {
		if i == 0 {
			base = w.number(c, n)
		}
		link := w.links.incoming[i]
		if w.departsFrom != nil && w.refersToAncestor(link) { // See queueDeparted.
			continue
		}
		if err := w.loadOldKeys(c, link.Reference.Columns, n); err != nil {
			return err
		}
		if err := w.queue(c, link, event.KeyDeleted, base, w.links.selected); err != nil {
			return err
		}
	}
	return nil
}

// loadKeys is loadOldKeys, followed by the same columns as an update leaves them.
func (w *Writer) loadKeys(c *Context, columns []int, n int) error {
	if err := w.loadOldKeys(c, columns, n); err != nil {
		return err
	}
	err := w.expandKeys(c, columns, n)
	for _, column := range columns {
		w.links.values = append(w.links.values, w.keyRow[column])
	}
	return err
}

// keeps reports whether a row's loaded keys are equal, and if exactly is set, written alike too.
func (w *Writer) keeps(c *Context, columns []int, row int32, exactly bool) bool {
	for i, column := range columns {
		t := w.dest.Relation.Columns[column].Type
		image := func(dst []byte, v *types.Vector) []byte {
			if dst = types.AppendKey(dst, t, v, row, types.Order{}); exactly && !types.KeyIsLossless(t) && !v.IsNull(row) {
				return types.AppendText(dst, c.Env.Style, t, v, row)
			}
			return dst
		}
		w.key = image(w.key[:0], w.links.values[i])
		size := len(w.key)
		if w.key = image(w.key, w.links.values[len(columns)+i]); !bytes.Equal(w.key[:size], w.key[size:]) {
			return false
		}
	}
	return true
}

// queueUpdated notes the keys that have changed in the first n rows of the batch, which snap saw.
func (w *Writer) queueUpdated(c *Context, snap *storage.Snapshot, changed []int, n int) error {
	l, base := &w.links, w.number(c, n)
	for _, link := range l.incoming {
		columns := link.Reference.Columns
		if !overlap(columns, changed) {
			continue
		}
		if err := w.loadKeys(c, columns, n); err != nil {
			return err
		}
		l.selected = slices.DeleteFunc(l.selected, func(row int32) bool { return w.keeps(c, columns, row, true) })
		if err := w.queue(c, link, event.KeyUpdated, base, l.selected); err != nil {
			return err
		}
	}
	for _, link := range l.outgoing {
		if err := w.selectDoubtful(c, snap, link, changed, n); err != nil {
			return err
		}
		l.setWritten(w.places)
		if err := w.queue(c, link, event.RowWritten, base, l.selected); err != nil {
			return err
		}
	}
	return nil
}

// selectDoubtful selects the updated rows that a foreign key must check: those in which it has
// changed, and those that this transaction wrote before, whose check may not find them any more.
func (w *Writer) selectDoubtful(c *Context, snap *storage.Snapshot, link catalog.Link, changed []int, n int) error {
	l, table, assigned := &w.links, w.table(c), overlap(link.Columns, changed)
	if assigned {
		if err := w.loadKeys(c, link.Columns, n); err != nil {
			return err
		}
	}
	l.selected = l.selected[:0]
	for _, row := range types.All(n) {
		if !assigned || w.keeps(c, link.Columns, row, false) {
			stamp, err := table.Stamp(snap, w.ids[row])
			if err != nil {
				return err
			}
			if stamp.Xmin != uint32(c.Tx.ID()) {
				continue
			}
		}
		l.selected = append(l.selected, row)
	}
	return nil
}
