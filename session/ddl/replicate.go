package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/schemachange"
	"github.com/pgcalf/pgcalf/types"
)

// executeRecording runs a statement, and logs its changes for subscribers: at its end, and before
// it commits or writes rows.
func executeRecording(context Context, stmt parser.Statement) (tag string, err error) {
	r := &schemachange.Recorder{Catalog: context.CatalogTx, Storage: context.Tx, Renames: onlyRenames(stmt.Node)}
	r.Enter = func(do func(schemachange.Host) error) error {
		return context.WithSettings(schemachange.Settings(), func(c *Context) error { return do(schemachange.Host{Env: c.Env, Read: c.readSQL}) })
	}
	commit, run := context.Commit, context.Run
	context.recorder = r
	context.Commit = func() error {
		defer r.Mark()
		if err := r.Flush(); err != nil {
			return err
		}
		return commit()
	}
	context.Run = func(bound *query.Statement) (int64, error) {
		defer r.Mark() // The statements of functions that it calls are recorded by themselves.
		if err := r.Flush(); err != nil {
			return 0, err
		}
		return run(bound)
	}
	r.Mark()
	if tag, err = execute(&context, stmt); err != nil {
		return "", err
	}
	return tag, r.Flush()
}

func onlyRenames(node *pg_query.Node) bool {
	return node.GetRenameStmt() != nil || node.GetAlterObjectSchemaStmt() != nil || node.GetAlterEnumStmt() != nil
}

func (c *Context) readSQL(sql string, consume func(*types.Batch) error) error {
	parsed, err := parser.Parse(sql)
	if err != nil {
		return err
	}
	bound, err := binder.Bind(c.Binder, parsed[0].Node)
	if err != nil {
		return err
	}
	return c.Read(bound, consume)
}
