// Package partition finds the partitions that a row belongs in, and those in which a condition can hold.
//
// Invariants:
//   - A statement is bound to the parent alone. A partition is locked, and then read from the newest
//     catalog, only when a plan keeps it or a row is routed to it.
//   - Rows, bounds and conditions are compared as index keys, so that one comparison of bytes serves
//     every type and any number of columns.
//   - Pruning only leaves partitions out: each scan still tests every condition.
//
// This package is internal to pgcalf; its API may change.
package partition

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Session is what opening a partition needs of its session.
type Session interface {
	// Catalog returns the newest catalog, with the transaction's own changes.
	Catalog() *catalog.Snapshot
	Binder() *binder.Context
	LockRelation(oid types.OID, mode storage.LockMode) error
}
