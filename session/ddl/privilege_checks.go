package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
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
	if a.Superuser() {
		return nil
	}
	return a.Require(a.Shared, catalog.SecurableOf(a.Shared.Database(a.Database)), acl.Create)
}

func (c *command) checkTemporary() error {
	a := c.authority()
	if database := a.Shared.Database(a.Database); !a.Has(a.Shared, catalog.SecurableOf(database), acl.Temporary) {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create temporary tables in database "%s"`, database.Name)
	}
	return nil
}

// CheckLanguage refuses a user who may not write in a language.
func CheckLanguage(user catalog.Authority, s *catalog.Snapshot, language catalog.Language) error {
	return user.Require(s, catalog.SecurableLanguage(language.String()), acl.Usage)
}

// openPermitted is openRelation for a user who must have one of some privileges. It checks before it waits
// too, so that nobody else can keep the relation's users out.
func (c *command) openPermitted(name *pg_query.RangeVar, mode storage.LockMode, anyOf acl.Privileges) (*catalog.Relation, error) {
	if err := cmp.Or(c.snapshot().CheckQualifier(name.Schemaname), c.requireOnRelation(c.finder(name)(c.snapshot()), anyOf)); err != nil {
		return nil, err
	}
	relation, err := c.openRelation(name, mode)
	return relation, cmp.Or(err, c.requireOnRelation(relation, anyOf))
}

// requireOnRelation leaves what is nil, or no table or view, for the caller to refuse.
func (c *command) requireOnRelation(relation *catalog.Relation, anyOf acl.Privileges) error {
	if relation == nil || !lockable(relation) {
		return nil
	}
	return c.require(relation, anyOf)
}

// lockPrivileges returns those of which LOCK TABLE needs one.
func lockPrivileges(mode storage.LockMode) acl.Privileges {
	privileges := acl.Update | acl.Delete | acl.Truncate
	if mode <= storage.RowExclusive {
		privileges |= acl.Insert
	}
	if mode == storage.AccessShare {
		privileges |= acl.Select
	}
	return privileges
}

// checkReferences refuses a user who may not refer to some columns of a table or, with none listed, to any.
func (c *command) checkReferences(table *catalog.Relation, columns ...int) error {
	if !c.authority().HasOnColumns(c.snapshot(), table, acl.References, catalog.Attnums(columns...)) {
		return catalog.SecurableOf(table).Denied()
	}
	return nil
}
