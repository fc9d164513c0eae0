package storage

import (
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/types"
)

// elsewhere is where the undo record of a deletion says that a row went, if it lives on in another
// table. Only those who met the row before it went care, so the log does not have it.
const elsewhere RowID = 1

// Depart is Delete for rows that move to another partition. A transaction that wants one then
// fails, since it cannot follow it there.
func (t *Table) Depart(ctx context.Context, tx *Tx, snap *Snapshot, rows []RowID, sel types.Selection) (done int, stop Conflict, err error) {
	return t.deleteRows(ctx, tx, snap, rows, sel, elsewhere)
}

func (t *Table) deleteRows(ctx context.Context, tx *Tx, snap *Snapshot, rows []RowID, sel types.Selection, to RowID) (done int, stop Conflict, err error) {
	defer t.repay(t.borrow(tx.imagesSize(t, len(sel))))
	w := t.newWrite(tx, snap, ForUpdate)
	return w.each(ctx, rows, sel, func(p *tableBlock, b *block.Block, slots, _ types.Selection) {
		tx.captureRows(t, b, slots, nil, logical.Delete)
		p.applyDelete(w.begin(), b, slots, deleted, to)
		tx.logRows(recordDelete, p, slots, nil)
	})
}

func errDeparted() error {
	return pgerr.New(pgerr.TRSerializationFailure, "tuple to be locked was already moved to another partition due to concurrent update")
}
