package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
)

// This file has SET SCHEMA, and RENAME of schemas and routines.

func isRoutine(kind pg_query.ObjectType) bool {
	return kind == pg_query.ObjectType_OBJECT_FUNCTION || kind == pg_query.ObjectType_OBJECT_PROCEDURE || kind == pg_query.ObjectType_OBJECT_ROUTINE
}

func (c *command) lockSchema(name string, mode storage.LockMode) (*catalog.Schema, error) {
	schema, err := catalog.LockFound(c.editor, mode, func(s *catalog.Snapshot) *catalog.Schema { return s.SchemaByName(name) })
	if schema == nil && err == nil {
		return nil, undefinedSchema(name)
	}
	return schema, err
}

// lockAlteredRoutine locks a routine that is to be renamed or moved.
func (c *command) lockAlteredRoutine(kind pg_query.ObjectType, name *pg_query.Node) (*catalog.Function, error) {
	f, err := c.owning().lockFunction(kind, name.GetObjectWithArgs(), storage.AccessExclusive)
	if pgerr.Is(err, pgerr.DependentObjectsStillExist) {
		return nil, pgerr.Unsupported("altering a built-in function")
	}
	return f, err
}

func (c *command) renameSchema(from, to string) error {
	old, err := c.owning().lockSchema(from, storage.AccessExclusive)
	if err != nil {
		return err
	}
	if err := refuse(clause{catalog.Pinned(old.OID) || old.IsTemporary(), "renaming a system schema"}); err != nil {
		return err
	}
	renamed := new(*old)
	renamed.Name = to
	switch existing, err := c.lockNames(old, renamed); {
	case err != nil:
		return err
	case existing != nil:
		return pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, to)
	}
	if err := cmp.Or(c.checkDatabaseCreate(c.user()), checkSchemaName(to)); err != nil {
		return err
	}
	// A transaction that is defining something over the contents stores the schema's old name.
	for _, object := range slices.Collect(c.snapshot().DependentObjects(old.OID)) {
		if err := c.editor.Lock(object, storage.AccessExclusive); err != nil {
			return err
		}
	}
	return c.putRenamed(renamed)
}

// lockNames locks the name that an object gives up and the one that it takes, and returns what has the latter.
func (c *command) lockNames(old, renamed catalog.Object) (existing catalog.Object, err error) {
	if _, err := c.editor.LockName(old); err != nil {
		return nil, err
	}
	return c.editor.LockName(renamed)
}

func (c *command) renameRoutine(stmt *pg_query.RenameStmt) error {
	old, err := c.lockAlteredRoutine(stmt.RenameType, stmt.Object)
	if err != nil {
		return err
	}
	renamed := new(*old)
	renamed.Name = stmt.Newname
	if err := c.checkSchemaCreate(c.user(), c.snapshot().Schema(old.Schema)); err != nil {
		return err
	}
	return c.moveRoutine(old, renamed)
}

func (c *command) moveRoutine(old, f *catalog.Function) error {
	switch existing, err := c.lockNames(old, f); {
	case err != nil:
		return err
	case existing != nil:
		return pgerr.New(pgerr.DuplicateFunction, `function %s(%s) already exists in schema "%s"`,
			f.Name, binder.TypeList(f.InputTypes(), ", "), c.snapshot().Schema(f.Schema).Name)
	}
	return c.putRenamed(f)
}

func (c *command) setSchema(stmt *pg_query.AlterObjectSchemaStmt) error {
	object, err := c.lockMoved(stmt)
	if object == nil || err != nil {
		return err
	}
	if stmt.Newschema == catalog.TemporaryAlias {
		return errMovesTemporary()
	}
	schema, err := c.lockSchema(stmt.Newschema, storage.AccessShare)
	if err == nil {
		err = c.checkSchemaCreate(c.user(), schema)
	}
	switch {
	case err != nil:
		return err
	case schema.IsTemporary() || c.snapshot().IsTemporary(object):
		return errMovesTemporary()
	case c.snapshot().DependsOn(object.ID(), schema.OID):
		return nil
	}
	if relation, ok := object.(*catalog.Relation); ok {
		return c.moveRelation(relation, schema)
	}
	if catalog.Pinned(schema.OID) {
		return pgerr.Unsupported("moving a type or a function to a system schema")
	}
	if f, ok := object.(*catalog.Function); ok {
		moved := new(*f)
		moved.Schema = schema.OID
		return c.moveRoutine(f, moved)
	}
	moved := object.(*catalog.Type).Clone()
	moved.Schema = schema.OID
	if _, err := c.lockNames(object, moved); err != nil {
		return err
	}
	if c.checkTypeName(schema.OID, moved.Name) != nil {
		return errTypeInSchema(moved.Name, schema)
	}
	return c.putRenamed(moved)
}

func errMovesTemporary() error {
	return pgerr.New(pgerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
}

func errTypeInSchema(name string, schema *catalog.Schema) error {
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists in schema "%s"`, name, schema.Name)
}

// lockMoved finds what SET SCHEMA names. It returns nil if IF EXISTS finds none.
func (c *command) lockMoved(stmt *pg_query.AlterObjectSchemaStmt) (catalog.Object, error) {
	kind, isRelation := relationKinds[stmt.ObjectType]
	switch {
	case isRoutine(stmt.ObjectType):
		return c.lockAlteredRoutine(stmt.ObjectType, stmt.Object)
	case stmt.ObjectType == pg_query.ObjectType_OBJECT_TYPE || stmt.ObjectType == pg_query.ObjectType_OBJECT_DOMAIN:
		return c.lockAlteredType(stmt.Object.GetList().Items, stmt.ObjectType)
	case !isRelation:
		return nil, pgerr.Unsupported("ALTER %s SET SCHEMA", objectWords(stmt.ObjectType))
	}
	switch relation, err := c.openAltered(stmt.Relation, storage.AccessExclusive, stmt.MissingOk); {
	case relation == nil:
		return nil, err
	case kind != catalog.KindTable && kind != relation.Kind:
		return nil, notA(kind, relation)
	case relation.Kind == catalog.KindComposite:
		return nil, errIsComposite(relation)
	case relation.Index != nil:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot change schema of index "%s"`, relation.Name).WithHint("Change the schema of the table instead.")
	case relation.Sequence != nil && relation.Sequence.Table != 0:
		return nil, c.errLinked(relation, "cannot move an owned sequence into another schema")
	default:
		return relation, nil
	}
}

// moveRelation takes a locked relation to another schema, with its indexes and the sequences that it owns.
func (c *command) moveRelation(old *catalog.Relation, schema *catalog.Schema) error {
	moved := old.Clone()
	moved.Schema = schema.OID
	switch existing, err := c.lockNames(old, moved); {
	case err != nil:
		return err
	case existing != nil:
		return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists in schema "%s"`, old.Name, schema.Name)
	case c.checkRowTypeName(moved) != nil:
		return errTypeInSchema(old.Name, schema)
	}
	if err := c.putRenamed(moved); err != nil {
		return err
	}
	return c.eachPart(old, func(part *catalog.Relation) error { return c.moveRelation(part, schema) })
}
