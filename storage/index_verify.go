package storage

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Verify checks that the entries are in order.
func (x *Index) Verify(ctx context.Context) error {
	var cursor Cursor
	var lastKey []byte
	lastRow := RowID(-1)
	for x.Seek(&cursor, nil, nil, false); ctx.Err() == nil; {
		rows, keys, err := cursor.Next(types.BatchSize, true)
		if len(rows) == 0 {
			return err
		}
		for i, row := range rows {
			if cmp.Or(bytes.Compare(lastKey, keys[i]), cmp.Compare(lastRow, row)) >= 0 {
				return pgerr.New(pgerr.IndexCorrupted, "the entries of storage relation %d are out of order", x.id)
			}
			lastKey, lastRow = append(lastKey[:0], keys[i]...), row
		}
	}
	return context.Cause(ctx)
}

// Has reports whether an entry exists.
func (x *Index) Has(key []byte, row RowID) (bool, error) {
	var cursor Cursor
	for x.Seek(&cursor, key, append(slices.Clip(key), 0), false); ; {
		if rows, _, err := cursor.Next(types.BatchSize, false); len(rows) == 0 || slices.Contains(rows, row) {
			return len(rows) > 0, err
		}
	}
}
