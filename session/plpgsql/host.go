// Package plpgsql runs PL/pgSQL. Package syntax parses a body, which is then compiled into closures,
// once for each session and each set of actual types.
//
// Invariants:
//   - Embedded SQL is bound at its first use. It is bound again when the catalog, a setting that affects
//     plans, or the type of a variable or field that it reads has changed. Runtime.epoch counts the first
//     two, and is brought up to date after anything that may have changed them.
//   - A SELECT of one expression with no subquery is evaluated on single values, without a plan.
//   - A variable never holds a TOAST header. A row or an array may be held as its parts, and is
//     encoded only when it is read as a whole.
//   - Compiled code keeps no state of a call, since a function may call itself.
//
// This package is internal to pgcalf; its API may change.
package plpgsql

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// Host is the session as one call sees it.
type Host interface {
	// Env is where the call evaluates expressions.
	Env() *expr.Env
	// Refresh brings Env up to date.
	Refresh() (*catalog.Snapshot, *settings.Values)
	Binder() *binder.Context
	Notice(level string, notice *pgerr.Error)

	// Bind binds a statement and locks its relations. With forCursor it is for OpenCursor.
	Bind(stmt parser.Statement, source string, variables binder.Variables, forCursor bool) (Query, error)
	// Revalidate locks a query's relations again, and reports whether it still means the same.
	Revalidate(Query) (bool, error)
	// CheckNeeds refuses a user who may not run a query. It is for those that are not started.
	CheckNeeds(Query) error
	// Start copies the parameters and runs a statement. The caller closes the rows, the latest first.
	Start(q Query, params []types.Value, purpose Purpose) (Rows, error)

	// OpenCursor makes up a name if it is given none.
	OpenCursor(name string, scroll syntax.Scroll, q Query, params []types.Value) (string, error)
	HasCursor(name string) bool
	Fetch(*pg.FetchStmt) (Rows, error)
	// ReadCursor is Start, for a loop over a cursor that has just been opened.
	ReadCursor(name string) (Rows, error)
	CloseCursor(name string) error

	// Protect runs do under a savepoint, to which it rolls back if that fails.
	Protect(do func() error) error
	// Recover readies the session to go on after an error, and reports whether it can.
	Recover(*pgerr.Error) bool
	EndTransaction(commit, chain bool) error

	// Keep takes some rows of the function's result, which is too large to be held as vectors.
	Keep(*types.Batch) error
}

// Query is a statement that a Host has bound.
type Query interface {
	// Bound is not for a utility statement.
	Bound() *query.Statement
}

// Purpose is why a statement is started.
type Purpose uint8

// The purposes.
const (
	ToRun  Purpose = iota
	ToLoop         // other statements run between its rows
	ToCall         // it is CALL or DO, and may end the transaction if its caller may
)

// Rows is a running statement.
type Rows interface {
	// Columns reports false if the statement is of a kind that gives no rows.
	Columns() ([]query.ResultColumn, bool)
	// Next returns a row, valid until the next call. If it has none at hand, it computes at most ahead.
	Next(ahead int) (row []types.Value, found bool, err error)
	// Finish runs the statement to its end, and returns the number of rows that it gave or wrote.
	Finish() (int64, error)
	// Writes reports whether the statement must be finished.
	Writes() bool
	Close()
}
