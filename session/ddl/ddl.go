// Package ddl runs the statements that define and maintain objects: CREATE, ALTER, DROP, TRUNCATE,
// VACUUM and ANALYZE.
//
// Invariants:
//   - Every change goes through the session's transaction, to the catalog and to storage alike, so
//     rolling back undoes it. After an error the caller must roll back.
//   - An object is locked before it is read for a change, a table before its indexes.
//   - A parse tree may belong to a prepared statement, and is never changed.
//   - A clause that is not built is refused by name.
//
// This package is internal to pgcalf; its API may change.
package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/planner/stats"
	"github.com/pgcalf/pgcalf/session/schemachange"
	"github.com/pgcalf/pgcalf/types"
)

// Context is what a statement needs of its session.
type Context struct {
	access.Context
	CatalogTx *catalog.Tx
	// Binder must resolve names in CatalogTx's newest snapshot.
	Binder        *binder.Context
	Stats         *stats.Cache
	Databases     Databases
	Functions     Functions
	Subscriptions Subscriptions
	// InBlock says that other statements share the transaction.
	InBlock  bool
	ReadOnly bool
	// Notice sends a NOTICE, or a WARNING if the code is of class 01.
	Notice func(*pgerr.Error)
	// Warn sends a WARNING and Inform an INFO, whatever the code.
	Warn, Inform func(*pgerr.Error)
	// Commit commits what the statement has done so far, unless InBlock, and begins another transaction.
	Commit func() error
	// BindSource binds the query of CREATE TABLE AS, which may be an EXECUTE.
	BindSource func(*pg_query.Node) (*query.Statement, error)
	// Run plans and runs a statement in CatalogTx's newest snapshot.
	Run func(*query.Statement) (rows int64, err error)
	// Read is Run for a query, whose rows it shows to consume.
	Read func(stmt *query.Statement, consume func(*types.Batch) error) error
	// SearchingFirst calls do with a context in which a schema heads the search path.
	SearchingFirst func(schema string, do func(*Context) error) error
	// WithSettings calls do with a context that has other settings. It is nil unless changes may have to be replicated.
	WithSettings func(options []catalog.Option, do func(*Context) error) error

	recorder *schemachange.Recorder // or nil
}

// command is one statement being run.
type command struct {
	*Context
	editor catalog.Editor
	// doubtedKeys, unless nil, collects the foreign keys to validate once a whole family has been altered.
	doubtedKeys *[]types.OID
	scrutiny    *scrutiny // nil for the bootstrap superuser
}

func newCommand(context *Context) *command {
	return &command{Context: context, editor: context.CatalogTx.Edit(context.Env.Context, context.Tx)}
}

// Execute runs a statement and returns its command tag. One that it does not know is refused by name.
func Execute(context *Context, stmt parser.Statement) (tag string, err error) {
	if context.WithSettings != nil {
		return executeRecording(*context, stmt)
	}
	return execute(context, stmt)
}

func execute(context *Context, stmt parser.Statement) (tag string, err error) {
	c := newCommand(context)
	if c.user() != catalog.SuperuserOID {
		return c.scrutinize(stmt)
	}
	return c.run(stmt)
}

func (c *command) run(stmt parser.Statement) (tag string, err error) {
	if IsSelectInto(stmt.Node) {
		return c.createTableAs("SELECT INTO", selectIntoAsCreate(stmt.Node))
	}
	if tag, err := c.aboutDatabase(stmt.Node); tag != "" {
		return tag, err
	}
	if tag, err := c.aboutTablespace(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutPrivileges(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutRole(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutExtension(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutSubscription(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutPublication(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutTextSearch(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutCollation(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutStatistics(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	if tag, err := c.aboutType(stmt.Node); tag != "" || err != nil {
		return tag, err
	}
	switch n := stmt.Node.Node.(type) {
	case *pg_query.Node_CreateSchemaStmt:
		return write(c, "CREATE SCHEMA", c.createSchema, n.CreateSchemaStmt)
	case *pg_query.Node_CreateStmt:
		return write(c, "CREATE TABLE", c.createTable, n.CreateStmt)
	case *pg_query.Node_RefreshMatViewStmt:
		return write(c, "REFRESH MATERIALIZED VIEW", c.refresh, n.RefreshMatViewStmt)
	case *pg_query.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg_query.ObjectType_OBJECT_MATVIEW {
			return c.createMaterializedView(n.CreateTableAsStmt)
		}
		return c.createTableAs("CREATE TABLE AS", n.CreateTableAsStmt)
	case *pg_query.Node_ViewStmt:
		return write(c, "CREATE VIEW", c.createView, n.ViewStmt)
	case *pg_query.Node_CreateFunctionStmt:
		if n.CreateFunctionStmt.IsProcedure {
			return write(c, "CREATE PROCEDURE", c.createFunction, n.CreateFunctionStmt)
		}
		return write(c, "CREATE FUNCTION", c.createFunction, n.CreateFunctionStmt)
	case *pg_query.Node_AlterFunctionStmt:
		return write(c, "ALTER "+objectWords(n.AlterFunctionStmt.Objtype), c.alterFunction, n.AlterFunctionStmt)
	case *pg_query.Node_CreatePolicyStmt:
		return write(c, "CREATE POLICY", c.createPolicy, n.CreatePolicyStmt)
	case *pg_query.Node_AlterPolicyStmt:
		return write(c, "ALTER POLICY", c.alterPolicy, n.AlterPolicyStmt)
	case *pg_query.Node_CreateTrigStmt:
		return write(c, "CREATE TRIGGER", c.createTrigger, n.CreateTrigStmt)
	case *pg_query.Node_IndexStmt:
		defer c.showProgress("CREATE INDEX", n.IndexStmt.Concurrent)()
		return write(c, "CREATE INDEX", c.createIndex, n.IndexStmt)
	case *pg_query.Node_ReindexStmt:
		concurrently := slices.ContainsFunc(n.ReindexStmt.Params, func(o *pg_query.Node) bool { return o.GetDefElem().Defname == "concurrently" })
		defer c.showProgress("REINDEX", concurrently)()
		return "REINDEX", c.reindex(n.ReindexStmt)
	case *pg_query.Node_AlterRoleSetStmt:
		return write(c, "ALTER ROLE", c.setForRole, n.AlterRoleSetStmt)
	case *pg_query.Node_CreateAmStmt:
		return write(c, "CREATE ACCESS METHOD", c.createAccessMethod, n.CreateAmStmt)
	case *pg_query.Node_AlterTableStmt:
		return write(c, "ALTER "+objectWords(n.AlterTableStmt.Objtype), c.alterTable, n.AlterTableStmt)
	case *pg_query.Node_RenameStmt:
		return write(c, renameTag(n.RenameStmt), c.rename, n.RenameStmt)
	case *pg_query.Node_AlterObjectSchemaStmt:
		return write(c, "ALTER "+objectWords(n.AlterObjectSchemaStmt.ObjectType), c.setSchema, n.AlterObjectSchemaStmt)
	case *pg_query.Node_AlterOwnerStmt:
		return write(c, "ALTER "+objectWords(n.AlterOwnerStmt.ObjectType), c.alterOwner, n.AlterOwnerStmt)
	case *pg_query.Node_ClusterStmt:
		return "CLUSTER", c.cluster(n.ClusterStmt)
	case *pg_query.Node_CreateSeqStmt:
		return write(c, "CREATE SEQUENCE", c.createSequence, n.CreateSeqStmt)
	case *pg_query.Node_AlterSeqStmt:
		return write(c, "ALTER SEQUENCE", c.alterSequence, n.AlterSeqStmt)
	case *pg_query.Node_DropStmt:
		return write(c, "DROP "+objectWords(n.DropStmt.RemoveType), c.drop, n.DropStmt)
	case *pg_query.Node_CommentStmt:
		return write(c, "COMMENT", c.comment, n.CommentStmt)
	case *pg_query.Node_TruncateStmt:
		return write(c, "TRUNCATE TABLE", c.truncate, n.TruncateStmt)
	case *pg_query.Node_LockStmt:
		return "LOCK TABLE", c.lockTables(n.LockStmt)
	case *pg_query.Node_VacuumStmt:
		return c.vacuum(n.VacuumStmt)
	}
	return "", pgerr.Unsupported("%s", CommandWords(stmt.Node))
}

// write runs a statement that changes the database and whose tag is its name.
func write[Stmt any](c *command, tag string, run func(Stmt) error, stmt Stmt) (string, error) {
	if err := c.checkWritable(tag); err != nil {
		return "", err
	}
	return tag, run(stmt)
}

func (c *command) checkWritable(name string) error {
	if c.ReadOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", name)
	}
	return nil
}

func (c *command) snapshot() *catalog.Snapshot { return c.CatalogTx.Snapshot() }

// access returns the context for reading a table's rows, with the statement's changes to the catalog.
func (c *command) access() *access.Context {
	current := c.Context.Context
	current.Catalog, current.Indexed = c.snapshot(), c.Binder.IndexedTable
	return &current
}

// skip turns an error into the notice of IF EXISTS or IF NOT EXISTS, when that was given.
func (c *command) skip(given bool, err *pgerr.Error) error {
	if !given {
		return err
	}
	code := pgerr.SuccessfulCompletion
	if err.Code == pgerr.DuplicateTable || err.Code == pgerr.DuplicateSchema || err.Code == pgerr.DuplicateColumn || err.Code == pgerr.DuplicateObject {
		code = err.Code
	}
	c.Notice(pgerr.New(code, "%s, skipping", err.Message))
	return nil
}
