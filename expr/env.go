package expr

import (
	"context"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Env is all that an expression can reach besides its input. Each goroutine of a statement has its
// own copy, with its own Outer.
type Env struct {
	// Context ends, with a *pgerr.Error as its cause, when the statement is cancelled.
	Context context.Context
	Style   *types.Style
	Params  []types.Value
	// Outer holds, by ColumnID, the columns that enclosing queries and nested loops have set.
	Outer         []types.Value
	Toast         Expander
	Session       Session
	Caller        Caller
	StatementTime time.Time
	// Process is the session or the worker that the goroutine is, or nil.
	Process *activity.Process
	// Yield, unless nil, lets other statements have the core if it is their turn.
	Yield func()
}

// Interrupted returns the reason to stop the statement, if there is one. Loops call it once a batch.
func (env *Env) Interrupted() error {
	if env.Yield != nil {
		env.Yield()
	}
	if env.Context.Err() == nil {
		return nil
	}
	return context.Cause(env.Context)
}

// Expander turns a packed value into the value that it stands for. It is safe for concurrent use.
type Expander interface {
	Expand(packed string) (string, error)
}

// Session is what functions ask of the connection that runs them. A worker has a copy, of which
// only the methods that read are of use; a function that needs the others is LeaderOnly.
type Session interface {
	Setting(name string) (value string, err error)
	SetSetting(name, value string, local bool) (shown string, err error)
	// Settings returns the values in force.
	Settings() *settings.Values
	// InitialSettings returns the values that RESET restores.
	InitialSettings() *settings.Values
	// Catalog returns the newest snapshot, with the transaction's own changes.
	Catalog() *catalog.Snapshot
	// SharedCatalog is Catalog for the list of databases.
	SharedCatalog() *catalog.Snapshot
	// Authority returns what the current user may do.
	Authority() catalog.Authority
	// ActAs runs do, on the session's goroutine, with another role as the current user.
	ActAs(role types.OID, why settings.Confinement, do func() error) error
	// CheckDomain and CheckLabel are those of types.ObjectNames.
	CheckDomain(domain *types.Type, v types.Value) error
	CheckLabel(enum *types.Type, label types.Label) error
	// Database returns the storage, for the sizes of relations.
	Database() *storage.Database
	// Activity returns the counts of scans, writes and vacuums.
	Activity() *activity.Database
	// LogStats returns the log's counts since ResetLogStats, and when that was.
	LogStats() (_ storage.LogStats, reset time.Time)
	ResetLogStats()
	// Sequences is for LeaderOnly functions.
	Sequences() Sequences
	// Backend is for LeaderOnly functions too.
	Backend() Backend
	// ExportSnapshot is pg_export_snapshot, a LeaderOnly function.
	ExportSnapshot() (name string, err error)
	Connection() Connection
	// TriggerDepth is pg_trigger_depth, a LeaderOnly function.
	TriggerDepth() int
	// Random is for LeaderOnly functions.
	Random() *Random
	// Identity says who is connected to what.
	Identity() Identity
	// Notify sends the client a notice.
	Notify(*pgerr.Error)
}

// Sequences is a session's use of the sequences with the given OIDs.
type Sequences interface {
	// Next fills values as that many calls of nextval would.
	Next(sequence types.OID, values []int64) error
	// NextIdentity is Next for an identity column, which needs no privilege.
	NextIdentity(sequence types.OID, values []int64) error
	Set(sequence types.OID, state storage.SequenceState) error
	// Current is currval, and Last is lastval.
	Current(sequence types.OID) (int64, error)
	Last() (int64, error)
	State(sequence types.OID) (storage.SequenceState, error)
}

// Identity is what a connection keeps from its start to its end.
type Identity struct {
	User, Database string
	DatabaseOID    types.OID
	PID            int32
}
