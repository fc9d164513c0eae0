package access

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Update gives columns of the selected rows new values. Done counts the rows before the conflict
// that stopped it, if any. For a generated column that is listed, it puts the values in values.
func (w *Writer) Update(c *Context, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop storage.Conflict, err error) {
	if w.routing != nil {
		return w.routeUpdate(c, snap, rows, columns, values, sel)
	}
	if t := c.Triggers.Rows(w.dest.Relation); t != nil {
		return w.updateFiring(c, t, snap, rows, columns, values, sel)
	}
	return w.updateBatch(c, snap, rows, columns, values, sel)
}

func (w *Writer) updateBatch(c *Context, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop storage.Conflict, err error) {
	if err := cmp.Or(w.CheckIdentity(c, catalog.OnUpdate), w.confinement.refresh(c)); err != nil {
		return 0, stop, err
	}
	if len(w.generation.generators) > 0 {
		return w.updateGenerating(c, snap, rows, columns, values, sel)
	}
	return w.update(c, snap, rows, columns, values, sel)
}

func (w *Writer) update(c *Context, snap *storage.Snapshot, rows []storage.RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop storage.Conflict, err error) {
	w.take(columns, values, sel)
	w.takeIDs(rows, sel)
	usesChunks, linked := w.usesChunks(c, columns, len(sel)), w.findLinks(c)
	n, err := w.complete(c, snap, columns, w.oldColumns(columns, usesChunks))
	if err != nil {
		return 0, stop, err
	}
	n, fault := w.checkRows(c, columns, n)
	if err := w.findMoves(c, snap, columns, n); err != nil {
		return 0, stop, err
	}
	if err := w.makeReplacementDecodable(c, snap, w.ids, types.All(n)); err != nil {
		return 0, stop, err
	}
	if err := w.convert(c, columns, n, usesChunks); err != nil {
		return 0, stop, err
	}
	if done, stop, err = w.updateRows(c, snap, columns, n); err == nil && linked {
		err = w.queueUpdated(c, snap, columns, done)
	}
	if err == nil && usesChunks {
		err = w.freeUnused(c, columns, done, n)
	}
	if err != nil || stop.Kind != storage.NoConflict || fault == nil {
		return done, w.stopAt(done, stop), err
	}
	if _, err := w.complete(c, snap, columns, w.all); err != nil {
		return done, stop, err
	}
	return done, stop, w.describe(c, fault, int32(n))
}

// UpdateLockMode is the strongest lock that an update of columns takes on a row. It takes only
// ForNoKeyUpdate on one whose keys keep their values.
func (w *Writer) UpdateLockMode(columns []int) storage.RowLockMode {
	if slices.ContainsFunc(columns, func(column int) bool { return slices.Contains(w.unique, column) }) {
		return storage.ForUpdate
	}
	return storage.ForNoKeyUpdate
}

// NeededLockMode is the lock that the last Update needed on the row whose conflict stopped it.
func (w *Writer) NeededLockMode(done int) storage.RowLockMode {
	if done < len(w.rekeys) && w.rekeys[done] {
		return storage.ForUpdate
	}
	return storage.ForNoKeyUpdate
}

// oldColumns lists the columns whose old values an update needs: to check the new row, to see
// whether a key changes, and to free chunks.
func (w *Writer) oldColumns(changed []int, usesChunks bool) []int {
	w.needed = w.links.includeLinked(w.needed[:0], changed)
	for _, column := range changed {
		if slices.Contains(w.indexed, column) || usesChunks && slices.Contains(w.toastable, column) {
			w.needed = include(w.needed, column)
		}
	}
	for i := range w.checks {
		if w.checks[i].dependsOn(changed) {
			w.includeUnchanged(w.checks[i].columns, changed)
		}
	}
	if w.guard != nil {
		w.includeGuarded(changed)
	}
	if w.confinement.dependsOn(changed) {
		w.includeUnchanged(w.confinement.columns, changed)
	}
	return w.needed
}

func (w *Writer) includeUnchanged(columns, changed []int) {
	for _, column := range columns {
		if !slices.Contains(changed, column) {
			w.needed = include(w.needed, column)
		}
	}
}

// complete fetches old values, and fills the batch in with those that do not change.
func (w *Writer) complete(c *Context, snap *storage.Snapshot, changed, columns []int) (n int, err error) {
	for _, column := range columns {
		if !slices.Contains(changed, column) {
			w.row[column] = &w.columns[column].old
		}
	}
	return w.fetchOld(c, snap, w.ids, columns)
}

// findMoves marks the rows in which a key changes. If there is one, it gets all their keys ready.
func (w *Writer) findMoves(c *Context, snap *storage.Snapshot, changed []int, n int) error {
	w.moves, w.rekeys = slices.Grow(w.moves[:0], n)[:n], slices.Grow(w.rekeys[:0], n)[:n]
	clear(w.moves)
	clear(w.rekeys)
	for i, column := range changed {
		if !slices.Contains(w.indexed, column) {
			continue
		}
		old, err := expr.Expand(c.Env, &w.columns[column].old, types.All(n), &w.columns[column].oldExpanded)
		if err = cmp.Or(err, w.expandKeys(c, changed[i:i+1], n)); err != nil {
			return err
		}
		t, unique, exact := w.dest.Relation.Columns[column].Type, slices.Contains(w.unique, column), slices.Contains(w.exact, column)
		for _, row := range types.All(n) {
			if exact && old.Get(row) != w.keyRow[column].Get(row) {
				w.moves[row] = true
			}
			if (unique || !exact) && w.keysDiffer(t, old, w.keyRow[column], row) {
				w.moves[row], w.rekeys[row] = true, w.rekeys[row] || unique
			}
		}
	}
	w.moved = w.moved[:0]
	for row, moves := range w.moves {
		if moves {
			w.moved = append(w.moved, int32(row))
		}
	}
	if len(w.moved) == 0 {
		return nil
	}
	w.needed = w.needed[:0]
	w.includeUnchanged(w.indexed, changed)
	if _, err := w.complete(c, snap, changed, w.needed); err != nil {
		return err
	}
	if err := w.expandKeys(c, w.needed, n); err != nil {
		return err
	}
	w.computeKeys(c, w.moved)
	return nil
}

func (w *Writer) keysDiffer(t *types.Type, a, b *types.Vector, row int32) bool {
	w.key = types.AppendKey(w.key[:0], t, a, row, types.Order{})
	size := len(w.key)
	w.key = types.AppendKey(w.key, t, b, row, types.Order{})
	return !bytes.Equal(w.key[:size], w.key[size:])
}

// updateRows writes the batch in order: each run of rows that stay at once, the others singly.
func (w *Writer) updateRows(c *Context, snap *storage.Snapshot, columns []int, n int) (done int, stop storage.Conflict, err error) {
	table := w.table(c)
	var written activity.Writes
	w.places = append(w.places[:0], w.ids...)
	for done < n && stop.Kind == storage.NoConflict && err == nil {
		if w.moves[done] {
			var id storage.RowID
			id, stop, err = table.Move(c.Env.Context, c.Tx, snap, w.ids[done], columns, w.stored, int32(done), w.rekeys[done])
			if err == nil && stop.Kind == storage.NoConflict {
				written.Move(w.ids[done], id)
				w.places[done] = id
				err = w.insertEntries(c, int32(done), id)
				done++
			}
			continue
		}
		end, count := done+1, 0
		for end < n && !w.moves[end] {
			end++
		}
		count, stop, err = table.Update(c.Env.Context, c.Tx, snap, w.ids, columns, w.stored, types.All(end)[done:])
		done += count
		written.InPlace += int64(count)
	}
	w.count(c, written)
	return done, stop, err
}

// freeUnused frees the chunks of the values that were replaced, and of those that were not stored.
func (w *Writer) freeUnused(c *Context, columns []int, done, n int) error {
	for i, column := range columns {
		if !slices.Contains(w.toastable, column) {
			continue
		}
		old, stored := &w.columns[column].old, w.stored[i]
		if err := cmp.Or(freeChunks(c, old, stored, types.All(done)), freeChunks(c, stored, old, types.All(n)[done:])); err != nil {
			return err
		}
	}
	return nil
}
