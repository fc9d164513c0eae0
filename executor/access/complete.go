package access

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
)

// CompleteIndex gives an index the entries that it lacks, beside writers. Every writer that is still
// open must have known of the index from its start, so that none changes a key in place.
func CompleteIndex(c *Context, table, index *catalog.Relation) error {
	countScan(c, table)
	source, stored := newEntrySource(c, table, index), c.Database.Index(index.Storage)
	stored.StartCompleting(source.snapshot)
	return source.sorted(func(key []byte, row storage.RowID, hasNull bool) error {
		var unique *storage.Table
		if index.Index.Unique && !hasNull {
			unique = source.rows
		}
		duplicate, err := stored.Complete(c.Env.Context, c.Tx, key, row, unique)
		if duplicate {
			return source.errDuplicated(row)
		}
		return err
	})
}
