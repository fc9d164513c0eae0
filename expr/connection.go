package expr

import (
	"time"

	"github.com/pgcalf/pgcalf/types"
)

// Connection is what a session keeps for its client: prepared statements, cursors and channels.
// It is for LeaderOnly functions and system views.
type Connection interface {
	PreparedStatements() []PreparedStatement
	Cursors() []Cursor
	// CurrentRow returns the tid of the row of a table that a cursor is on.
	CurrentRow(cursor string, table types.OID) (types.Value, error)

	Notify(channel, payload string) error
	Channels() []string
	// QueueUsage is the fraction of the queue of notifications that is taken.
	QueueUsage() float64
}

// PreparedStatement describes a prepared statement that has a name.
type PreparedStatement struct {
	Name, Text                string
	Made                      time.Time
	Params, Result            []*types.Type // Result is nil if it has no rows
	FromSQL                   bool
	GenericPlans, CustomPlans int64
}

// Cursor describes a portal that has a name.
type Cursor struct {
	Name, Text                   string
	Made                         time.Time
	Holdable, Binary, Scrollable bool
}
