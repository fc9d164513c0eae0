package storage

import (
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

// Vacuum finds the rows that no snapshot can see, removes their entries from indexes, which must
// be all of the table's, and frees their slots. The caller holds a lock that keeps out index
// builds. A TOAST table is vacuumed by a call of its own.
func (t *Table) Vacuum(ctx context.Context, indexes []*Index) (removed int64, err error) {
	t.vacuuming.Lock()
	defer t.vacuuming.Unlock()
	// Vacuum is not undone, so this transaction only carries its records.
	tx, horizon := t.database.NewTx(), t.engine.txns.Horizon()
	doomed := make([]types.Selection, t.Blocks())
	for number := range doomed {
		if err := context.Cause(ctx); err != nil {
			return 0, err
		}
		if doomed[number], err = t.block(number).deadBelow(horizon); err != nil {
			return 0, err
		}
		removed += int64(len(doomed[number]))
	}
	if removed == 0 {
		return 0, nil
	}
	for _, x := range indexes {
		if err := x.sweep(ctx, tx, doomed); err != nil {
			return 0, err
		}
	}
	now := t.engine.txns.Now()
	for number, slots := range doomed {
		if len(slots) > 0 && err == nil {
			err = t.block(number).release(tx, slots, now)
		}
	}
	return removed, err
}

func (p *tableBlock) deadBelow(horizon txn.Position) (slots types.Selection, err error) {
	if p.dead.Load() == 0 {
		return nil, nil
	}
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	b, err := p.read(nil, true, nil)
	if err != nil {
		return nil, err
	}
	for slot := range int32(b.Rows()) {
		if b.State(slot) == block.Dead && b.Undo(slot) < horizon {
			slots = append(slots, slot)
		}
	}
	return slots, nil
}

// sweep removes the entries of the doomed slots, which are listed by block.
func (x *Index) sweep(ctx context.Context, tx *Tx, doomed []types.Selection) error {
	var cursor Cursor
	var run btree.Run
	for x.Seek(&cursor, nil, nil, false); ctx.Err() == nil; run.Reset() {
		rows, keys, err := cursor.Next(types.BatchSize, true)
		if err != nil || len(rows) == 0 {
			return err
		}
		for i, row := range rows {
			if number, slot := SplitRowID(row); number < len(doomed) {
				if _, found := slices.BinarySearch(doomed[number], slot); found {
					run.Add(keys[i], row)
				}
			}
		}
		if err := x.remove(tx, &run); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// release frees slots whose entries were gone by the ticket's moment.
func (p *tableBlock) release(tx *Tx, slots types.Selection, sweptAt txn.Ticket) (err error) {
	t := p.table
	if err := t.enter(tx); err != nil {
		return err
	}
	defer t.engine.leave(&err)
	t.inserting.Lock()
	defer t.inserting.Unlock()
	p.Latch.Lock()
	defer p.Latch.Unlock()
	b, err := p.whole(&tx.usage.Blocks)
	if err != nil {
		return err
	}
	p.quarantined = true
	p.sweptAt.Store(uint64(sweptAt))
	p.applyVacuum(b, slots, &tx.usage.Blocks)
	tx.logRows(recordVacuum, p, slots, nil)
	return nil
}
