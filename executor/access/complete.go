package access

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
)

// CompleteIndex gives an index the entries that it lacks, beside writers. Every writer that is still
// open must have known of the index from its start, so that none changes a key in place.
func CompleteIndex(c *Context, table, index *catalog.Relation) error {
	if index.Index.Empty() {
		return nil
	}
	source, err := newEntrySource(c, table, index)
	if err != nil {
		return err
	}
	countScan(c, table)
	stored := c.Database.Index(index.Storage)
	stored.StartCompleting(source.snapshot)
	return source.sorted(func(e storage.Entry, unique bool) error {
		var rows *storage.Table
		if unique {
			rows = source.rows
		}
		duplicate, err := stored.Complete(c.Env.Context, c.Tx, e, rows)
		if duplicate {
			return source.errDuplicated(e.Row)
		}
		return err
	})
}
