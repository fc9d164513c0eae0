package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/ssi"
)

// listReads shows the reads of serializable transactions as SIRead locks. A run of rows goes by its
// first page, and a range of keys by a page with no number.
func (n lockNamer) listReads(reads []ssi.Read, add func(pgLocks)) {
	targets := map[ssi.Relation]pgLocks{}
	for _, read := range reads {
		row, known := targets[read.Relation]
		if !known {
			database := n.databases[read.Database]
			row = pgLocks{Database: &database, Relation: new(n.tableStoredAs(database, read.ID)), Mode: "SIReadLock", Granted: true}
			targets[read.Relation] = row
		}
		row.LockType, row.VirtualTransaction, row.PID = "page", n.virtualID(read.Process), nonZero(read.Process)
		switch block, slot := storage.SplitRowID(read.FirstRow); {
		case *row.Relation == catalog.ClassCatalog: // Its storage is gone.
			continue
		case read.Whole:
			row.LockType = lock.Relation.String()
		case read.RowsEnd == read.FirstRow+1:
			row.LockType, row.Page, row.Tuple = lock.Row.String(), new(int32(block)), new(int16(slot+1))
		case read.RowsEnd > read.FirstRow:
			row.Page = new(int32(block))
		}
		add(row)
	}
}
