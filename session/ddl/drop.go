package ddl

import (
	"cmp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

var relationKinds = map[pg_query.ObjectType]catalog.RelationKind{
	pg_query.ObjectType_OBJECT_TABLE:    catalog.KindTable,
	pg_query.ObjectType_OBJECT_VIEW:     catalog.KindView,
	pg_query.ObjectType_OBJECT_MATVIEW:  catalog.KindMaterialized,
	pg_query.ObjectType_OBJECT_INDEX:    catalog.KindIndex,
	pg_query.ObjectType_OBJECT_SEQUENCE: catalog.KindSequence,
}

func (c *command) drop(stmt *pg_query.DropStmt) error {
	if stmt.Concurrent {
		return c.dropConcurrently(stmt)
	}
	if stmt.RemoveType == pg_query.ObjectType_OBJECT_POLICY {
		return c.dropPolicy(stmt)
	}
	if stmt.RemoveType == pg_query.ObjectType_OBJECT_TRIGGER {
		return c.dropTrigger(stmt)
	}
	var targets []catalog.Object
	for _, node := range stmt.Objects {
		target, err := c.owning().lockTarget(stmt, node)
		switch {
		case err != nil:
			return err
		case target == nil:
			continue
		case catalog.Pinned(target.ID()):
			return c.errRequired(target)
		}
		targets = append(targets, target)
	}
	return c.dropAll(targets, stmt.Behavior)
}

func (c *command) dropAll(targets []catalog.Object, behavior pg_query.DropBehavior) error {
	d := c.newDeletion()
	for _, target := range targets {
		d.targets[target.ID()] = true
	}
	for _, target := range targets {
		if err := d.add(target, ""); err != nil {
			return err
		}
	}
	var only string
	if len(targets) == 1 {
		only = c.describe(targets[0])
	}
	return d.run(only, behavior)
}

// lockTarget finds and locks an object that DROP names. It returns nil if IF EXISTS finds none.
func (c *command) lockTarget(stmt *pg_query.DropStmt, node *pg_query.Node) (catalog.Object, error) {
	name := node.GetString_().GetSval()
	switch stmt.RemoveType {
	case pg_query.ObjectType_OBJECT_SCHEMA:
		schema, err := catalog.LockFound(c.editor, storage.AccessExclusive, func(s *catalog.Snapshot) *catalog.Schema { return s.SchemaByName(name) })
		if schema == nil && err == nil {
			return nil, c.skip(stmt.MissingOk, undefinedSchema(name))
		}
		return schema, err
	case pg_query.ObjectType_OBJECT_FUNCTION, pg_query.ObjectType_OBJECT_PROCEDURE, pg_query.ObjectType_OBJECT_ROUTINE:
		return c.lockDroppedFunction(stmt.RemoveType, node.GetObjectWithArgs(), stmt.MissingOk)
	case pg_query.ObjectType_OBJECT_TYPE, pg_query.ObjectType_OBJECT_DOMAIN:
		return c.lockDroppedType(node.GetTypeName(), stmt)
	case pg_query.ObjectType_OBJECT_PUBLICATION:
		return c.lockPublication(name, stmt.MissingOk)
	case pg_query.ObjectType_OBJECT_EXTENSION:
		return c.lockExtension(name, stmt.MissingOk)
	case pg_query.ObjectType_OBJECT_TSCONFIGURATION, pg_query.ObjectType_OBJECT_TSDICTIONARY:
		return c.lockDroppedSearchObject(searchKindOf(stmt.RemoveType), node.GetList().Items, stmt.MissingOk)
	case pg_query.ObjectType_OBJECT_COLLATION:
		return c.lockDroppedCollation(node.GetList().Items, stmt.MissingOk)
	case pg_query.ObjectType_OBJECT_ACCESS_METHOD:
		method, err := c.lockMethod(name, storage.AccessExclusive)
		if method == nil && err == nil {
			return nil, c.skip(stmt.MissingOk, undefinedMethod(name))
		}
		return method, err
	}
	kind, built := relationKinds[stmt.RemoveType]
	if !built {
		return nil, pgerr.Unsupported("DROP %s", objectWords(stmt.RemoveType))
	}
	relation, err := relationNamed(words(node.GetList().Items))
	if err != nil {
		return nil, err
	}
	return c.lockDroppedRelation(relation, kind, stmt)
}

func (c *command) lockDroppedRelation(name *pg_query.RangeVar, kind catalog.RelationKind, stmt *pg_query.DropStmt) (catalog.Object, error) {
	if err := cmp.Or(c.lockTableOfIndex(name, tableLockFor(stmt.Concurrent)), c.lockParentOf(name)); err != nil {
		return nil, err
	}
	relation, err := c.lockRelation(name, storage.AccessExclusive)
	switch {
	case err != nil:
		return nil, err
	case relation == nil:
		return nil, c.skip(stmt.MissingOk, c.undefinedRelation(name, nouns[kind].one, name.Relname))
	case relation.Kind != kind:
		actual := nouns[relation.Kind]
		return nil, notA(kind, relation).WithHint("Use DROP %s to remove %s.", strings.ToUpper(strings.TrimPrefix(actual.one, "composite ")), actual.withArticle)
	case kind == catalog.KindIndex:
		if err := c.checkIndexStandsAlone(relation, stmt.Concurrent); err != nil {
			return nil, err
		}
		table := c.snapshot().Relation(relation.Index.Table)
		if key := table.FindConstraint(func(k catalog.Constraint) bool { return k.Index == relation.OID }); key != nil {
			owner := c.describeConstraint(table, key)
			return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", c.describe(relation), owner).
				WithHint("You can drop %s instead.", owner)
		}
	}
	return relation, cmp.Or(checkNotSystem(relation), c.checkNotIdentitySequence(relation))
}

func (c *command) describeConstraint(table *catalog.Relation, constraint *catalog.Constraint) string {
	return "constraint " + constraint.Name + " on " + c.describe(table)
}

// remove drops a locked object that has no dependents left.
func (c *command) remove(object catalog.Object) error { return c.removeBy(c.editor.Remove, object) }

func (c *command) removeBy(remove func(catalog.Object) error, object catalog.Object) error {
	if relation, ok := object.(*catalog.Relation); ok {
		if err := cmp.Or(c.checkNoPendingEvents("DROP TABLE", relation), c.lockFormerlyReferenced(relation.OID, nil), c.dropStorage(relation)); err != nil {
			return err
		}
		if relation.Kind.HoldsRows() {
			if err := c.Tx.Overwrite(relation.Storage); err != nil {
				return err
			}
		}
	}
	return remove(object)
}
