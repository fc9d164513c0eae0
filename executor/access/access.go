// Package access writes tables on behalf of SQL. It keeps what storage does not know of in step
// with the rows: constraints, the stored form of values, TOAST and index entries.
//
// Invariants:
//   - Every version of a row has its entries in every index whose predicate it meets. An update of
//     what an index reads therefore moves the row, and any other leaves it where it is.
//   - An index key is types.AppendKey of each key, and then types.AppendVerbatim of each included
//     column. A hash index has storage.HashKey of that, and no entry for a NULL. For GIN see package gin,
//     and for an exclusion constraint of another method than btree, package exclusion.
//   - Rows are written in order up to the first that violates something, so a batch fails with
//     the error that PostgreSQL, going row by row, would give. The caller then rolls back.
//   - A chunk of TOAST has one owner: it is freed with the value, or at once if a conflict keeps
//     the value from being stored.
//
// This package is internal to pgcalf; its API may change.
package access

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/toast"
)

// Context is the surroundings of a statement that reads or writes tables.
type Context struct {
	Env      *expr.Env
	Database *storage.Database
	Tx       *storage.Tx
	Snapshot storage.Snapshot
	Catalog  *catalog.Snapshot
	Settings *settings.Values
	Toast    *toast.Store
	Activity *activity.Recorder
	// Events takes what writes leave for foreign keys to do when the statement ends.
	Events *event.Queue
	// Triggers fires those of the writes that it has been told of.
	Triggers *trigger.Statement
	// Session opens the partitions that rows are routed to.
	Session partition.Session
	// Indexed binds the SQL of an index that is to be built or verified: see binder.IndexedTable.
	Indexed func(table, index *catalog.Relation) (*query.Table, error)
}

// Usable reports whether an index has an entry for every row that the statement sees. It does not
// if it was built after the snapshot was taken, which can happen under REPEATABLE READ.
func Usable(c *Context, index *catalog.Relation) bool {
	stored := c.Database.Index(index.Storage)
	return stored != nil && stored.Usable(&c.Snapshot)
}

// ErrConcurrent is how a statement above READ COMMITTED fails on an "update" or "delete" that it does not see.
func ErrConcurrent(change string) error {
	return pgerr.New(pgerr.TRSerializationFailure, "could not serialize access due to concurrent %s", change)
}

// countScan counts a reading of all of a table's rows by DDL.
func countScan(c *Context, table *catalog.Relation) {
	rows := c.Database.Table(table.Storage).LiveRows()
	c.Activity.Relation(table.OID).Stripe().Add(activity.Scans{Started: 1, Read: rows, Last: c.Env.StatementTime.UnixMicro()})
}

// newestSnapshot sees every row there is, given a lock that keeps out other writers. The
// statement's own snapshot may be older than that lock.
func newestSnapshot(c *Context) storage.Snapshot {
	c.Tx.NextCommand()
	return c.Tx.Snapshot()
}
