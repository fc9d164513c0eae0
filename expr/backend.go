package expr

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Backend is a session as a holder of locks and as one among others. It is for LeaderOnly functions.
type Backend interface {
	// Transaction returns the holder of the session's locks.
	Transaction() *storage.Tx
	Processes() *activity.Processes
	// CatalogOf returns the newest catalog of a database, or nil if that is not in use.
	CatalogOf(database types.OID) *catalog.Snapshot
	Warn(*pgerr.Error)
}
