package ddl

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/types"
)

// require refuses a user who has none of some privileges on an object.
func (c *command) require(object catalog.Object, anyOf acl.Privileges) error {
	return c.authority().Require(c.snapshot(), catalog.SecurableOf(object), anyOf)
}

// checkSchemaCreate refuses a role that may not have objects made in a schema.
func (c *command) checkSchemaCreate(role types.OID, schema *catalog.Schema) error {
	return c.authority().As(role).Require(c.snapshot(), catalog.SecurableOf(schema), acl.Create)
}

// checkDatabaseCreate refuses a role that may not have schemas made in the current database.
func (c *command) checkDatabaseCreate(role types.OID) error {
	a := c.authority().As(role)
	return a.Require(a.Shared, catalog.SecurableOf(a.Shared.Database(a.Database)), acl.Create)
}
