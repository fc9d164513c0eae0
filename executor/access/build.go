package access

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// BuildIndex fills a new index. The caller holds a lock that keeps out the table's other writers.
//
// Only the newest rows get entries. An older version may have been updated in place to another key,
// and no entry could be right for both, so older snapshots must not use the index: see Usable.
func BuildIndex(c *Context, table, index *catalog.Relation) error {
	if index.Index.Empty() {
		return nil
	}
	source, err := newEntrySource(c, table, index)
	if err != nil {
		return err
	}
	countScan(c, table)
	var stopped error
	var previous []byte
	var previousRow storage.RowID
	err = c.Database.Index(index.Storage).Build(c.Tx, source.goroutines(), func(yield func([]byte, storage.RowID) bool) {
		stopped = source.sorted(func(e storage.Entry, unique bool) error {
			if unique {
				if bytes.Equal(e.UniquePart(), previous) {
					if source.scheme != nil {
						return source.errConflictingRows(previousRow, e.Row)
					}
					return source.errDuplicated(e.Row)
				}
				previous, previousRow = append(previous[:0], e.UniquePart()...), e.Row
			}
			if !yield(e.Key, e.Row) {
				return errors.New("the index takes no more entries")
			}
			return nil
		})
	})
	if err = cmp.Or(err, stopped); err != nil || !index.Index.Hollow() {
		return err
	}
	return source.checkExcluded()
}

func (s *entrySource) errDuplicated(row storage.RowID) error {
	return s.errKeyOf(row, `could not create unique index "%s"`, "Key %s is duplicated.")
}

// errKeyOf is the unique violation of a stored row.
func (s *entrySource) errKeyOf(row storage.RowID, message, detail string) error {
	key, err := s.keyOf(row)
	return cmp.Or(err, s.errUnique(key, message, detail))
}

// keyOf is describeKey for a stored row. It is empty if that has gone.
func (s *entrySource) keyOf(row storage.RowID) (string, error) {
	r := s.newReader()
	if found, err := s.rows.Fetch(&s.snapshot, []storage.RowID{row}, s.inputs, r.loaded, nil, nil); err != nil || len(found) == 0 {
		return "", err
	}
	if err := r.takeLoaded(types.All(1)); err != nil {
		return "", err
	}
	if _, err := r.own.covers(&r.env, 0); err != nil {
		return "", err
	}
	return r.own.describeKey(&r.env, 0), nil
}
