package access

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
)

// BuildIndex fills a new index. The caller holds a lock that keeps out the table's other writers.
//
// Only the newest rows get entries. An older version may have been updated in place to another key,
// and no entry could be right for both, so older snapshots must not use the index: see Usable.
func BuildIndex(c *Context, table, index *catalog.Relation) error {
	countScan(c, table)
	source := newEntrySource(c, table, index)
	var stopped error
	var previous []byte
	err := c.Database.Index(index.Storage).Build(c.Tx, source.goroutines(), func(yield func([]byte, storage.RowID) bool) {
		stopped = source.sorted(func(key []byte, row storage.RowID, hasNull bool) error {
			if index.Index.Unique {
				if !hasNull && bytes.Equal(key, previous) {
					return source.errDuplicated(row)
				}
				previous = append(previous[:0], key...)
			}
			if !yield(key, row) {
				return errors.New("the index takes no more entries")
			}
			return nil
		})
	})
	return cmp.Or(err, stopped)
}

func (s *entrySource) errDuplicated(row storage.RowID) error {
	return s.errKeyOf(row, `could not create unique index "%s"`, "Key %s is duplicated.")
}

// errKeyOf is errDuplicateKey for a stored row.
func (s *entrySource) errKeyOf(row storage.RowID, message, detail string) error {
	r := s.newReader()
	if _, err := s.rows.Fetch(&s.snapshot, []storage.RowID{row}, s.columns, r.loaded, nil, nil); err != nil {
		return err
	}
	for i, column := range s.columns {
		r.values[column] = r.loaded[i]
	}
	return errDuplicateKey(s.c, s.schema(), s.table, s.index, r.values, 0, message, detail)
}
