package storage

import (
	"context"
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// Insert adds the selected rows and appends their ids to rows. There is a vector for each column,
// with exactly its layout.
func (t *Table) Insert(tx *Tx, columns []*types.Vector, sel types.Selection, rows []RowID) (_ []RowID, err error) {
	if len(columns) != len(t.Columns()) {
		return rows, pgerr.New(pgerr.InternalError, "%d values for %d stored columns", len(columns), len(t.Columns()))
	}
	for column, v := range columns {
		if err := t.checkVector(column, v, sel); err != nil {
			return rows, err
		}
	}
	// A record has what fills one block, and the row that overfills it.
	all, one := t.logSize(columns, sel)
	defer t.repay(t.borrow(min(all, logMargin/2+one)))
	for start := len(rows); err == nil && len(rows)-start < len(sel); {
		rows, err = t.insertInBlock(tx, columns, sel[len(rows)-start:], rows)
	}
	if tx.serial != nil && err == nil && len(sel) > 0 {
		err = tx.serial.Inserted(t.ref().tracked())
	}
	return rows, err
}

// checkVector refuses what would panic halfway through a change, and so stop the engine.
func (t *Table) checkVector(column int, v *types.Vector, sel types.Selection) error {
	whole := func(marks []bool) bool { return len(marks) == 0 || len(marks) >= types.Span(sel) }
	if len(sel) == 0 || t.Columns()[column].Matches(v) && v.Len() >= types.Span(sel) && whole(v.Nulls) && whole(v.Packed) {
		return nil
	}
	return pgerr.New(pgerr.InternalError, "values do not have the layout of stored column %d", column+1)
}

func (t *Table) checkVectors(columns []int, values []*types.Vector, sel types.Selection) error {
	for i, column := range columns {
		if slices.Contains(columns[:i], column) {
			return pgerr.New(pgerr.InternalError, "stored column %d is assigned twice", column+1)
		}
		if err := t.checkVector(column, values[i], sel); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) insertInBlock(tx *Tx, columns []*types.Vector, sel types.Selection, rows []RowID) (_ []RowID, err error) {
	if err := t.enter(tx); err != nil {
		return rows, err
	}
	defer t.engine.leave(&err)
	t.inserting.Lock()
	defer t.inserting.Unlock()
	p := t.target(tx)
	p.Latch.Lock()
	defer p.Latch.Unlock()
	b, err := p.whole(&tx.usage.Blocks)
	if err != nil {
		return rows, err
	}
	slots := b.Place(columns, sel)
	sel = sel[:len(slots)]
	p.applyInsert(tx.write(), b, slots, columns, sel)
	tx.logRows(recordInsert, p, slots, func(dst []byte) []byte {
		for _, v := range columns {
			dst = block.AppendVector(dst, v, sel)
		}
		if t.backdating {
			dst = append(dst, backdated)
		}
		return dst
	})
	for _, slot := range slots {
		rows = append(rows, MakeRowID(p.Number(), slot))
	}
	return rows, nil
}

// Update sets some columns of rows[i] to row i of values, for each i of sel, waiting for other
// writers. None of the columns may be indexed. Done counts the elements of sel before the one whose
// conflict stopped it.
func (t *Table) Update(ctx context.Context, tx *Tx, snap *Snapshot, rows []RowID, columns []int, values []*types.Vector, sel types.Selection) (done int, stop Conflict, err error) {
	if err := t.checkVectors(columns, values, sel); err != nil {
		return 0, stop, err
	}
	size, _ := t.logSize(values, sel)
	defer t.repay(t.borrow(size + tx.imagesSize(t, len(sel))))
	w := t.newWrite(tx, snap, ForNoKeyUpdate)
	return w.each(ctx, rows, sel, func(p *tableBlock, b *block.Block, slots, sel types.Selection) {
		cells := tx.cells[:0]
		for _, i := range sel {
			for j, column := range columns {
				cells = append(cells, block.CellOf(column, values[j], i))
			}
		}
		w.begin()
		tx.captureRows(t, b, slots, cells, logical.Update)
		tx.logRows(recordUpdate, p, slots, func(dst []byte) []byte { return appendChanges(dst, b, slots, cells) })
		p.applyUpdate(tx.writer, b, slots, cells)
		tx.keepCells(cells)
	})
}

// keepCells keeps scratch space without the values in it, which may be huge.
func (tx *Tx) keepCells(cells []block.Cell) {
	clear(cells)
	tx.cells = cells
}

// Delete removes rows[i] for each i of sel, in the manner of Update.
func (t *Table) Delete(ctx context.Context, tx *Tx, snap *Snapshot, rows []RowID, sel types.Selection) (done int, stop Conflict, err error) {
	return t.deleteRows(ctx, tx, snap, rows, sel, 0)
}

// Move is Update for one row, from row i of values, that gives the row a new place, for which the
// caller adds index entries. Writers that wait for the old place are led to the new.
// KeyChanges says that a column changes that a foreign key could refer to.
func (t *Table) Move(ctx context.Context, tx *Tx, snap *Snapshot, row RowID, columns []int, values []*types.Vector, i int32, keyChanges bool) (to RowID, stop Conflict, err error) {
	if err := t.checkVectors(columns, values, types.Only(i)); err != nil {
		return 0, stop, err
	}
	size, _ := t.logSize(values, types.Only(i))
	defer t.repay(t.borrow(size))
	c := moved
	if keyChanges {
		c = rekeyed
	}
	w := t.newWrite(tx, snap, c.mode())
	for ok := false; !ok && err == nil && stop.Kind == NoConflict; {
		if to, ok, err = w.tryMove(row, columns, values, i, c); !ok && err == nil {
			stop, err = w.await(ctx, row)
		}
	}
	if w.finish(stop); tx.serial != nil && err == nil && stop.Kind == NoConflict {
		err = w.wroteRows([]RowID{row}, types.All(1))
	}
	return to, stop, err
}

// write is one call of Update, Delete, Move or Lock.
type write struct {
	table     *Table
	tx        *Tx
	snap      Snapshot
	mode      RowLockMode
	impatient bool
}

func (t *Table) newWrite(tx *Tx, snap *Snapshot, mode RowLockMode) write {
	if snap.IgnoresVisibility() {
		// The newest version, but the row's lock must still be respected.
		return write{table: t, tx: tx, snap: tx.Snapshot().As(tx.self(), math.MaxUint64), mode: mode}
	}
	return write{table: t, tx: tx, snap: *snap, mode: mode}
}

// begin returns the writer for a change, which belongs to the command of the snapshot even if functions
// that it called have run others since. So a statement can tell its own changes from theirs.
func (w *write) begin() *writer {
	writer := w.tx.write()
	writer.command = min(writer.command, w.snap.Command())
	return writer
}

// rowChange changes and logs writable rows of a latched block, which sel selected.
type rowChange func(p *tableBlock, b *block.Block, slots, sel types.Selection)

func (w *write) each(ctx context.Context, rows []RowID, sel types.Selection, apply rowChange) (done int, stop Conflict, err error) {
	for done < len(sel) && err == nil && stop.Kind == NoConflict {
		var n int
		if n, err = w.tryInBlock(rows, sel[done:], apply); n == 0 && err == nil {
			stop, err = w.await(ctx, rows[sel[done]])
		} else if err == nil {
			err = w.wroteRows(rows, sel[done:done+n])
		}
		done += n
	}
	w.finish(stop)
	return done, stop, err
}

// finish keeps the transaction's place in a row's queue only if the caller will come back for it.
func (w *write) finish(stop Conflict) {
	if stop.Kind != Updated {
		w.tx.leaveQueue()
	}
}

// tryInBlock changes the first rows for as long as they ascend in one block and need no wait.
func (w *write) tryInBlock(rows []RowID, sel types.Selection, apply rowChange) (n int, err error) {
	p, _, err := w.table.locate(rows[sel[0]])
	if err == nil {
		err = w.table.enter(w.tx)
	}
	if err != nil {
		return 0, err
	}
	defer w.table.engine.leave(&err)
	p.Latch.Lock()
	defer p.Latch.Unlock()
	b, err := p.whole(&w.tx.usage.Blocks)
	if err != nil {
		return 0, err
	}
	slots := w.tx.slots[:0]
	for _, i := range sel {
		number, slot := SplitRowID(rows[i])
		if number != p.Number() || int(slot) < types.Span(slots) || !w.writable(p, b, rows[i]) {
			break
		}
		slots = append(slots, slot)
	}
	if w.tx.slots = slots; len(slots) > 0 {
		apply(p, b, slots, sel[:len(slots)])
	}
	return len(slots), nil
}

func (t *Table) locate(row RowID) (*tableBlock, int32, error) {
	number, slot := SplitRowID(row)
	if p := t.block(number); p != nil {
		return p, slot, nil
	}
	return nil, 0, pgerr.New(pgerr.InternalError, "storage relation %d has no block %d", t.id, number)
}

func (w *write) tryMove(row RowID, columns []int, values []*types.Vector, i int32, c change) (to RowID, ok bool, err error) {
	t, tx := w.table, w.tx
	p, slot, err := t.locate(row)
	if err == nil {
		err = t.enter(tx)
	}
	if err != nil {
		return 0, false, err
	}
	defer t.engine.leave(&err)
	t.inserting.Lock()
	defer t.inserting.Unlock()
	p.Latch.Lock()
	defer p.Latch.Unlock()
	b, err := p.whole(&tx.usage.Blocks)
	if err != nil || !w.writable(p, b, row) {
		return 0, false, err
	}
	target := place{tableBlock: t.target(tx), block: b}
	if target.tableBlock != p {
		target.Latch.Lock()
		defer target.Latch.Unlock()
		if target.block, err = target.whole(&tx.usage.Blocks); err != nil {
			return 0, false, err
		}
	}
	target.slot = target.block.NextSlot()
	cells := tx.cells[:0]
	for column := range b.Width() {
		cells = append(cells, b.Cell(slot, uint16(column)))
	}
	for j, column := range columns {
		cells[column] = block.CellOf(column, values[j], i)
	}
	w.begin()
	to = MakeRowID(target.Number(), target.slot)
	tx.captureRows(t, b, types.Only(slot), cells, logical.Update)
	tx.logRows(recordMove, p, types.Only(slot), func(dst []byte) []byte { return appendMove(wire.Append(dst, c-moved), b, slot, to, cells) })
	applyMove(tx.writer, place{p, b, slot}, target, cells, c)
	tx.keepCells(cells)
	return to, true, nil
}
