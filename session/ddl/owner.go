package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// alterOwner is OWNER TO for what is no relation.
func (c *command) alterOwner(stmt *pg_query.AlterOwnerStmt) error {
	role, err := c.keepRole(stmt.Newowner)
	if err != nil {
		return err
	}
	var object catalog.Object
	switch kind, name := stmt.ObjectType, stmt.Object.GetString_().GetSval(); {
	case kind == pg_query.ObjectType_OBJECT_SCHEMA:
		object, err = c.owning().lockSchema(name, storage.AccessExclusive)
	case kind == pg_query.ObjectType_OBJECT_TYPE || kind == pg_query.ObjectType_OBJECT_DOMAIN:
		object, err = c.lockAlteredType(stmt.Object.GetList().Items, kind)
	case searchKindOf(kind) != 0:
		object, err = c.lockAlteredSearchObject(searchKindOf(kind), stmt.Object.GetList().Items)
	case kind == pg_query.ObjectType_OBJECT_COLLATION:
		object, err = c.lockCollation(stmt.Object.GetList().Items, storage.AccessExclusive)
	case kind == pg_query.ObjectType_OBJECT_TABLESPACE:
		object, err = lockTablespace(c.ownDatabases(), name)
	case kind == pg_query.ObjectType_OBJECT_DATABASE:
		object, err = c.lockOwnDatabase(name)
	case kind == pg_query.ObjectType_OBJECT_PUBLICATION:
		object, err = c.lockPublication(name, false)
	case isRoutine(kind):
		object, err = c.lockAlteredRoutine(kind, stmt.Object)
	default:
		err = pgerr.Unsupported("ALTER %s OWNER TO", objectWords(kind))
	}
	if err != nil {
		return err
	}
	return c.changeOwner(object, role)
}

// ownDatabases returns an editor that locks only the databases and tablespaces that the current user owns.
func (c *command) ownDatabases() catalog.Editor { return c.Databases.Edit().Guarded(c.checkOwner) }

func (c *command) lockOwnDatabase(name string) (*catalog.Database, error) {
	d, err := c.ownDatabases().LockDatabaseRow(catalog.DatabaseNamed(name))
	if d == nil {
		return nil, cmp.Or[error](err, catalog.UndefinedDatabase(name))
	}
	return d, nil
}

func changesOwner(action *pg_query.AlterTableCmd) bool {
	return action.Subtype == pg_query.AlterTableType_AT_ChangeOwner
}

// changeRelationOwner runs the OWNER TO actions of an ALTER TABLE, after its others.
func (c *command) changeRelationOwner(oid types.OID, actions []*pg_query.Node) error {
	for _, node := range actions {
		action, relation := node.GetAlterTableCmd(), c.snapshot().Relation(oid)
		if !changesOwner(action) {
			continue
		}
		switch role, err := c.keepRole(action.Newowner); {
		case err != nil:
			return err
		case role.OID == relation.Owner:
		case relation.Index != nil:
			c.Warn(pgerr.New(pgerr.WrongObjectType, `cannot change owner of index "%s"`, relation.Name).WithHint("Change the ownership of the index's table instead."))
		case isPart(relation):
			return c.errLinked(relation, `cannot change owner of sequence "`+relation.Name+`"`)
		default:
			if err := c.changeOwner(relation, role); err != nil {
				return err
			}
		}
	}
	return nil
}

// isPart reports whether an object follows a table in its schema and its owner.
func isPart(object catalog.Object) bool {
	r, ok := object.(*catalog.Relation)
	return ok && (r.Index != nil || r.Sequence != nil && r.Sequence.Table != 0)
}

// checkMayReceive checks that the current user could have made, as a role, what it gives to that role.
func (c *command) checkMayReceive(role *catalog.Role, schema types.OID) error {
	err := c.checkCanSetRole(role)
	if err == nil && schema != 0 && !c.authority().Superuser() {
		return c.checkSchemaCreate(role.OID, c.snapshot().Schema(schema))
	}
	return err
}

// changeOwner gives away a locked object of the current user's.
func (c *command) changeOwner(object catalog.Object, role *catalog.Role) error {
	if catalog.OwnerOf(object) == role.OID {
		return nil
	}
	err := c.checkMayReceive(role, catalog.SchemaOf(object))
	switch object := object.(type) {
	case *catalog.Publication:
		err = cmp.Or(err, c.checkMayOwnPublication(object, role))
	case *catalog.Tablespace:
		if err != nil {
			return err
		}
		return c.Databases.Edit().Put(catalog.WithOwner(object, role.OID))
	case *catalog.Database:
		if err := cmp.Or(err, c.checkCreatesDatabases("change owner of")); err != nil {
			return err
		}
		return c.Databases.Edit().Put(catalog.WithOwner(object, role.OID))
	case *catalog.Schema:
		err = cmp.Or(err, c.checkDatabaseCreate(c.user()))
	}
	if err := cmp.Or(err, refuse(clause{catalog.Pinned(object.ID()), "changing the owner of a built-in object"})); err != nil {
		return err
	}
	return c.putOwner(object, role.OID)
}

func (c *command) putOwner(object catalog.Object, owner types.OID) error {
	if err := c.editor.Put(catalog.WithOwner(object, owner)); err != nil {
		return err
	}
	table, ok := object.(*catalog.Relation)
	if !ok {
		return nil
	}
	return c.eachPart(table, func(part *catalog.Relation) error { return c.putOwner(part, owner) })
}

// eachPart locks and visits the indexes of a relation and the sequences that it owns.
func (c *command) eachPart(table *catalog.Relation, visit func(*catalog.Relation) error) error {
	for _, listed := range slices.Collect(c.snapshot().Dependents(table.OID)) {
		if (listed.Index == nil || listed.Index.Table != table.OID) && (listed.Sequence == nil || listed.Sequence.Table != table.OID) {
			continue
		}
		part, err := c.lockOID(listed.OID, storage.AccessExclusive)
		if part != nil {
			err = visit(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// asOwner runs what may call the functions that a relation's owner chose, with no more than that role's privileges.
func (c *command) asOwner(relation *catalog.Relation, do func() error) error {
	return c.Env.Caller.ActAs(relation.Owner, settings.Restricted, do)
}

// asIndexOwner is asOwner for work on an index, which runs nobody's code unless it has SQL of its own.
func (c *command) asIndexOwner(index *catalog.Relation, do func() error) error {
	if index.Index.Plain() {
		return do()
	}
	return c.asOwner(index, do)
}
