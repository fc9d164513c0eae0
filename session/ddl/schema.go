package ddl

import (
	"cmp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

func checkSchemaName(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	return nil
}

func (c *command) createSchema(stmt *pg_query.CreateSchemaStmt) error {
	if err := c.checkDatabaseCreate(c.user()); err != nil {
		return err
	}
	owner, err := c.chosenOwner(stmt.Authrole)
	if err != nil {
		return err
	}
	schema := &catalog.Schema{Name: cmp.Or(stmt.Schemaname, owner.Name), Owner: owner.OID}
	if err := checkSchemaName(schema.Name); err != nil {
		return err
	}
	existing, err := c.editor.LockName(schema)
	if err != nil {
		return err
	}
	if existing != nil {
		return c.skip(stmt.IfNotExists, pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, schema.Name))
	}
	if schema.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	if err := c.editor.Put(schema); err != nil || len(stmt.SchemaElts) == 0 {
		return err
	}
	if owner.OID == c.user() {
		return c.createElements(schema.Name, stmt.SchemaElts)
	}
	return c.Env.Session.ActAs(owner.OID, settings.InDefiner, func() error { return c.createElements(schema.Name, stmt.SchemaElts) })
}
