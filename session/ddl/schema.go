package ddl

import (
	"cmp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

func (c *command) createSchema(stmt *pg_query.CreateSchemaStmt) error {
	if err := refuse(clause{len(stmt.SchemaElts) > 0, "CREATE SCHEMA with schema elements"}); err != nil {
		return err
	}
	if role := stmt.Authrole; role != nil {
		if role.Roletype == pg_query.RoleSpecType_ROLESPEC_PUBLIC || role.Rolename != "" && role.Rolename != settings.User {
			return pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, cmp.Or(role.Rolename, "public"))
		}
	}
	schema := &catalog.Schema{Name: cmp.Or(stmt.Schemaname, settings.User), Owner: catalog.SuperuserOID}
	if strings.HasPrefix(schema.Name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, schema.Name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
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
	return c.editor.Put(schema)
}
