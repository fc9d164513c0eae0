package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// firing is the space that a writer needs for row triggers.
type firing struct {
	preceded bool  // the rows have been through their BEFORE triggers
	serial   int64 // of the first row of the last write, or unnumbered

	updating, deleting, oldRows, newRows wholeRows
	places                               []storage.RowID
}

const unnumbered = -1

// number reserves serial numbers for the events of the rows that have just been written.
func (w *Writer) number(c *Context, rows int) int64 {
	w.firing.serial = c.Events.Number(rows)
	return w.firing.serial
}

// wholeRows are all the columns of some rows.
type wholeRows struct {
	columns []*types.Vector
	ids     []storage.RowID
	found   []int32
}

// fetchWhole returns how many of the selected rows come before the first that snap cannot see.
func (w *Writer) fetchWhole(c *Context, into *wholeRows, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) (n int, err error) {
	if into.ids = into.ids[:0]; into.columns == nil {
		into.columns = types.NewVectors(len(w.all))
	}
	for _, row := range sel {
		into.ids = append(into.ids, rows[row])
	}
	into.found, err = w.table(c).Fetch(snap, into.ids, w.all, into.columns, into.found[:0], nil)
	for n < len(into.found) && int(into.found[n]) == n {
		n++
	}
	return n, err
}

// ErrModifiedLater is for a row that a function has changed since its caller began.
func ErrModifiedLater(done string) error {
	return pgerr.New(pgerr.TriggeredDataChangeViolation, "tuple to be %s was already modified by an operation triggered by the current command", done).
		WithHint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
}

// after shows AFTER triggers and transition tables the rows that have just been written, which snap saw as they were.
func (w *Writer) after(c *Context, t *trigger.Table, command catalog.TriggerEvent, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) error {
	n, f := len(sel), &w.firing
	if n == 0 || !t.Follows(command) {
		return nil
	}
	fetch := func(into *wholeRows, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) ([]*types.Vector, error) {
		found, err := w.fetchWhole(c, into, snap, rows, sel)
		if err == nil && found < n {
			err = ErrModifiedLater("updated")
		}
		return into.columns, err
	}
	var newRows, oldRows []*types.Vector
	var err error
	if command != catalog.OnDelete {
		written := storage.AnyVersion()
		newRows, err = fetch(&f.newRows, &written, w.places, types.All(n))
	}
	if command != catalog.OnInsert && err == nil {
		oldRows, err = fetch(&f.oldRows, snap, rows, sel)
	}
	if err != nil {
		return err
	}
	if f.serial == unnumbered {
		w.number(c, n)
	}
	return t.After(command, f.serial, newRows, oldRows, n)
}

// nowhere is the place of a row that a trigger has skipped.
const nowhere storage.RowID = -1

// notePlace adds to the places of a write that goes row by row.
func (w *Writer) notePlace(written bool) {
	place := nowhere
	if written {
		place = w.places[0]
	}
	w.firing.places = append(w.firing.places, place)
}

func (w *Writer) publishPlaces() {
	w.places, w.firing.places = append(w.places[:0], w.firing.places...), w.firing.places[:0]
}

// insertFiring is Insert with triggers. Each row is written before the BEFORE triggers of the next fire.
func (w *Writer) insertFiring(c *Context, t *trigger.Table, columns []*types.Vector, sel types.Selection) error {
	if w.firing.preceded || !t.Precedes(catalog.OnInsert) {
		return w.insertAndQueue(c, t, columns, sel)
	}
	defer w.publishPlaces()
	for i, row := range sel {
		changed, err := w.beforeInsert(c, t, columns, row)
		written := changed != nil && w.dest.Relation.Kind != catalog.KindView
		if written {
			err = w.insertAndQueue(c, t, changed, types.All(1))
		}
		if err != nil {
			w.failed = int32(i)
			return err
		}
		w.notePlace(written)
	}
	return nil
}

func (w *Writer) insertAndQueue(c *Context, t *trigger.Table, columns []*types.Vector, sel types.Selection) error {
	w.firing.serial = unnumbered
	if err := w.insertBatch(c, columns, sel); err != nil {
		return err
	}
	return w.after(c, t, catalog.OnInsert, nil, nil, sel)
}

// eachLocked locks one row after another, up to the first conflict, and lets write deal with each as it then is.
// That is row at of old.
func (w *Writer) eachLocked(c *Context, old *wholeRows, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection, mode storage.RowLockMode,
	write func(row, at int32) (storage.Conflict, error),
) (done int, stop storage.Conflict, err error) {
	const fetchedAtOnce = 128
	for some := range slices.Chunk(sel, fetchedAtOnce) {
		seen, err := w.fetchWhole(c, old, snap, rows, some)
		if err != nil {
			return done, stop, err
		}
		for at, row := range some {
			switch _, stop, err = w.table(c).Lock(c.Env.Context, c.Tx, snap, rows, some[at:at+1], mode, true); {
			case err != nil || stop.Kind != storage.NoConflict:
			case at >= seen:
				stop = storage.Conflict{Kind: storage.Deleted, Row: rows[row]}
			default:
				stop, err = write(row, int32(at))
			}
			if err != nil || stop.Kind != storage.NoConflict {
				return done, stop, err
			}
			done++
		}
	}
	return done, stop, nil
}

// eachUpdated fires the BEFORE UPDATE triggers of one row after another, and lets write store what they leave.
// For a row that they skip, it has no values.
func (w *Writer) eachUpdated(c *Context, t *trigger.Table, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection,
	write func(row []storage.RowID, columns []int, values []*types.Vector) (storage.Conflict, error),
) (int, storage.Conflict, error) {
	old := &w.firing.updating
	return w.eachLocked(c, old, snap, rows, sel, w.UpdateLockMode(columns), func(row, at int32) (storage.Conflict, error) {
		changed, newValues, err := t.BeforeUpdate(old.columns, at, columns, values, row)
		if err != nil {
			return storage.Conflict{}, err
		}
		return write(rows[row:row+1], changed, newValues)
	})
}

func (w *Writer) updateFiring(c *Context, t *trigger.Table, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop storage.Conflict, err error) {
	if w.firing.preceded || !t.Precedes(catalog.OnUpdate) {
		return w.updateAndQueue(c, t, snap, rows, columns, values, sel)
	}
	defer w.publishPlaces()
	done, stop, err = w.eachUpdated(c, t, snap, rows, columns, values, sel, func(row []storage.RowID, columns []int, values []*types.Vector) (stop storage.Conflict, err error) {
		if values != nil {
			_, stop, err = w.updateAndQueue(c, t, snap, row, columns, values, types.All(1))
		}
		if err == nil && stop.Kind == storage.NoConflict {
			w.notePlace(values != nil)
		}
		return stop, err
	})
	if stop.Kind != storage.NoConflict { // for NeededLockMode
		w.rekeys = slices.Repeat([]bool{w.UpdateLockMode(columns) == storage.ForUpdate}, done+1)
	}
	return done, stop, err
}

func (w *Writer) updateAndQueue(c *Context, t *trigger.Table, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop storage.Conflict, err error) {
	w.firing.serial = unnumbered
	if done, stop, err = w.updateBatch(c, snap, rows, columns, values, sel); err == nil {
		err = w.after(c, t, catalog.OnUpdate, snap, rows, sel[:done])
	}
	return done, stop, err
}

func (w *Writer) deleteFiring(c *Context, t *trigger.Table, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) (done int, stop storage.Conflict, err error) {
	if !t.Precedes(catalog.OnDelete) {
		return w.deleteAndQueue(c, t, snap, rows, sel)
	}
	return w.eachLocked(c, &w.firing.deleting, snap, rows, sel, storage.ForUpdate, func(row, at int32) (stop storage.Conflict, err error) {
		proceed, err := t.BeforeDelete(w.firing.deleting.columns, at)
		if proceed {
			_, stop, err = w.deleteAndQueue(c, t, snap, rows[row:row+1], types.All(1))
		}
		return stop, err
	})
}

func (w *Writer) deleteAndQueue(c *Context, t *trigger.Table, snap *storage.Snapshot, rows []storage.RowID, sel types.Selection) (done int, stop storage.Conflict, err error) {
	w.firing.serial = unnumbered
	if done, stop, err = w.deleteBatch(c, snap, rows, sel); err == nil {
		err = w.after(c, t, catalog.OnDelete, snap, rows, sel[:done])
	}
	return done, stop, err
}

// precede fires the BEFORE INSERT triggers of a proposed row, which comes alone if there are any. The columns
// are nil if they skip it.
func (u *Upserter) precede(c *Context, columns []*types.Vector, sel types.Selection) ([]*types.Vector, types.Selection, error) {
	t := c.Triggers.Rows(u.proposed.dest.Relation)
	if u.intercepted = u.routed == nil && t != nil && t.Precedes(catalog.OnInsert); !u.intercepted {
		return columns, sel, nil
	}
	u.next, u.good, u.fault = 0, 0, nil
	changed, err := u.proposed.beforeInsert(c, t, columns, sel[0])
	return changed, types.All(1), err
}
