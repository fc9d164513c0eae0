package storage

import (
	"context"
)

// Complete adds an entry to an index that the table's writers already keep up. It is Insert, except
// that a row that has since been deleted or has moved is nobody's duplicate.
func (x *Index) Complete(ctx context.Context, tx *Tx, e Entry, unique *Table) (duplicate bool, err error) {
	if duplicate, err = x.Insert(ctx, tx, e, unique); !duplicate || err != nil {
		return false, err
	}
	// The rival was live a moment ago, so if this row still is, they both were.
	if live, err := x.anyLive(ctx, tx, unique, [][]byte{e.Key}, []RowID{e.Row}, true); live || err != nil {
		return live, err
	}
	return x.Insert(ctx, tx, e, nil)
}

// StartCompleting turns away the snapshots that are older than the one whose rows Complete will add.
func (x *Index) StartCompleting(snap Snapshot) { x.built.Store(&snap) }
