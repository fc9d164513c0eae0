package storage

import (
	"context"
	"slices"
)

// InsertDeferring is Insert for a unique key that is checked later. It never waits and always adds
// the entry. If it reports a doubt, the caller must ask Duplicated before it commits.
//
// Of any two rows with one key, the one whose entry came second is in doubt, since an entry that
// is added without a doubt is added atomically with the search for rivals.
func (x *Index) InsertDeferring(ctx context.Context, tx *Tx, e Entry, t *Table, c *Cursor) (doubt bool, err error) {
	snap := tx.Snapshot()
	// This search ends at the first rival, of which a transaction may pile up any number.
	rival, err := x.FindRival(tx, &snap, t, e.UniquePart(), c)
	if err != nil {
		return false, err
	}
	if rival.State == NoRival {
		if added, err := x.TryInsert(ctx, tx, e, t); added || err != nil {
			return false, err
		}
	}
	_, err = x.Insert(ctx, tx, e, nil)
	return true, err
}

// Duplicated reports whether a row that the transaction wrote is still there, and so is another with
// its key. It waits for any open transaction on which that depends.
func (x *Index) Duplicated(ctx context.Context, tx *Tx, key []byte, row RowID, t *Table, c *Cursor) (bool, error) {
	const entriesAtOnce = 16
	w := write{table: t, tx: tx, snap: tx.Snapshot()}
	if own, err := w.latchedStatus(row); err != nil || !own.live {
		return false, err
	}
	c.Usage = &tx.usage.Blocks
	for x.Seek(c, key, pastPayloads(nil, key), false); ; {
		rows, keys, err := c.Next(entriesAtOnce, true)
		if err != nil {
			return false, err
		}
		last := len(rows) < entriesAtOnce
		if i := slices.Index(rows, row); i >= 0 {
			rows, keys = slices.Delete(rows, i, i+1), slices.Delete(keys, i, i+1)
		}
		switch live, err := x.anyLive(ctx, tx, t, keys, rows, true); {
		case live && err == nil:
			return x.Has(key, row) // The slot of an insertion that was taken back may be another row's by now.
		case err != nil || last:
			return false, err
		}
	}
}
