package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// renameTag is the command tag of a RENAME, which says what kind of object the statement alters.
func renameTag(stmt *pg_query.RenameStmt) string {
	switch stmt.RenameType {
	case pg_query.ObjectType_OBJECT_COLUMN:
		return "ALTER " + objectWords(stmt.RelationType)
	case pg_query.ObjectType_OBJECT_ATTRIBUTE:
		return "ALTER TYPE"
	case pg_query.ObjectType_OBJECT_DOMCONSTRAINT:
		return "ALTER DOMAIN"
	case pg_query.ObjectType_OBJECT_TABCONSTRAINT:
		return "ALTER TABLE"
	}
	return "ALTER " + objectWords(stmt.RenameType)
}

func (c *command) rename(stmt *pg_query.RenameStmt) error {
	switch stmt.RenameType {
	case pg_query.ObjectType_OBJECT_TYPE, pg_query.ObjectType_OBJECT_DOMAIN:
		return c.renameType(stmt)
	case pg_query.ObjectType_OBJECT_DOMCONSTRAINT:
		return c.renameDomainCheck(stmt)
	case pg_query.ObjectType_OBJECT_POLICY:
		return c.renamePolicy(stmt)
	case pg_query.ObjectType_OBJECT_TRIGGER:
		return c.renameTrigger(stmt)
	case pg_query.ObjectType_OBJECT_SCHEMA:
		return c.renameSchema(stmt.Subname, stmt.Newname)
	case pg_query.ObjectType_OBJECT_FUNCTION, pg_query.ObjectType_OBJECT_PROCEDURE, pg_query.ObjectType_OBJECT_ROUTINE:
		return c.renameRoutine(stmt)
	}
	kind, whole := relationKinds[stmt.RenameType]
	_, ofRelation := relationKinds[stmt.RelationType]
	ofColumn := stmt.RenameType == pg_query.ObjectType_OBJECT_COLUMN && ofRelation || stmt.RenameType == pg_query.ObjectType_OBJECT_ATTRIBUTE
	if !whole && !ofColumn && stmt.RenameType != pg_query.ObjectType_OBJECT_TABCONSTRAINT {
		return pgerr.Unsupported("%s ... RENAME", renameTag(stmt))
	}
	mode := storage.AccessExclusive
	if kind == catalog.KindIndex {
		mode = storage.ShareUpdateExclusive // No query depends on an index's name.
	}
	if err := c.lockTableOfIndex(stmt.Relation, mode); err != nil {
		return err
	}
	relation, err := c.openAltered(stmt.Relation, mode, stmt.MissingOk)
	if relation != nil && relation.Kind != catalog.KindIndex { // ALTER INDEX may name anything.
		relation, err = c.lockOID(relation.OID, storage.AccessExclusive)
	}
	switch {
	case relation == nil:
		return err
	case ofColumn && relation.OfType != 0:
		return pgerr.New(pgerr.WrongObjectType, "cannot rename column of typed table")
	case ofColumn:
		rename := func(relation *catalog.Relation) error { return c.renameColumn(relation, stmt.Subname, stmt.Newname) }
		if err := c.renameInFamily(relation, stmt, "column", rename); err != nil {
			return err
		}
		return c.eachTypedTable(relation, stmt.Behavior, func(table *catalog.Relation) error { return c.renameInFamily(table, stmt, "column", rename) })
	case !whole:
		return c.renameInFamily(relation, stmt, "constraint", func(table *catalog.Relation) error { return c.renameConstraint(table, stmt.Subname, stmt.Newname) })
	case relation.Kind == catalog.KindComposite:
		return errIsComposite(relation)
	case kind != relation.Kind && kind != catalog.KindTable && kind != catalog.KindIndex:
		return notA(kind, relation)
	}
	if err := c.checkSchemaCreate(c.user(), c.snapshot().Schema(relation.Schema)); err != nil {
		return err
	}
	return c.renameRelation(relation, stmt.Newname)
}

// renameRelation gives a key's constraint the new name of its index, too.
func (c *command) renameRelation(old *catalog.Relation, name string) error {
	renamed := old.Clone()
	renamed.Name = name
	if existing, err := c.lockNames(old, renamed); err != nil {
		return err
	} else if existing != nil {
		return duplicateRelation(name)
	}
	if err := c.checkRowTypeName(renamed); err != nil {
		return err
	}
	if old.Index == nil {
		return c.putRenamed(renamed)
	}
	if err := c.editor.Put(renamed); err != nil {
		return err
	}
	table := c.snapshot().Relation(old.Index.Table)
	if i := slices.IndexFunc(table.Constraints, func(k catalog.Constraint) bool { return k.Index == old.OID }); i >= 0 {
		return c.setConstraintName(table, i, name)
	}
	return nil
}

func (c *command) renameConstraint(table *catalog.Relation, from, to string) error {
	i := slices.IndexFunc(table.Constraints, constraintNamed(from))
	switch {
	case i < 0:
		return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, from, table.Name)
	case table.Constraints[i].Index == 0:
		return c.setConstraintName(table, i, to)
	}
	index, err := c.lockOID(table.Constraints[i].Index, storage.AccessExclusive)
	if err != nil {
		return err
	}
	return c.renameRelation(index, to)
}

func (c *command) setConstraintName(table *catalog.Relation, i int, name string) error {
	if hasConstraint(table, name) {
		return duplicateConstraint(table, name)
	}
	table = table.Clone()
	table.Constraints[i].Name = name
	return c.editor.Put(table)
}

func (c *command) renameColumn(old *catalog.Relation, from, to string) error {
	i := old.FindColumn(from)
	switch {
	case old.Kind == catalog.KindSequence:
		return wrongKind(old, `cannot rename columns of relation "%s"`, old.Name)
	case i < 0:
		return cmp.Or[error](checkNotSystemColumn(old, from, "rename"), pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, from))
	case old.FindColumn(to) >= 0:
		return duplicateColumn(old, to)
	}
	renamed := old.Clone()
	renamed.Columns[i].Name = to
	if err := checkColumn(renamed, i); err != nil {
		return err
	}
	return c.putRenamed(renamed)
}
