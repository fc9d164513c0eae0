package storage

import (
	"context"
	"errors"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/types"
)

// Verify checks that every entry is in order, and where a search looks for it.
func (x *Index) Verify(ctx context.Context) error {
	err := x.structure.Check(ctx)
	if errors.Is(err, entries.ErrDisorder) {
		return pgerr.New(pgerr.IndexCorrupted, "in %s, %v", x.database.name(x.id), err).WithHint("Please REINDEX it.")
	}
	return err
}

// Has reports whether an entry exists, with any payload if the key has none.
func (x *Index) Has(key []byte, row RowID) (bool, error) {
	var cursor Cursor
	for x.Seek(&cursor, key, pastPayloads(nil, key), false); ; {
		if rows, _, err := cursor.Next(types.BatchSize, false); len(rows) == 0 || slices.Contains(rows, row) {
			return len(rows) > 0, err
		}
	}
}
