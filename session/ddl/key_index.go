package ddl

import (
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// addKeyOver stores a table with the constraint that one of its indexes is to enforce.
func (c *command) addKeyOver(table, index *catalog.Relation) error {
	constraint := catalog.Constraint{Name: index.Name, Kind: catalog.Unique, Index: index.OID}
	if index.Index.Excludes() {
		constraint.Kind = catalog.Exclusion
	}
	for _, key := range index.Index.Keys {
		if !key.Computed() {
			constraint.Columns = append(constraint.Columns, key.Column)
		}
		if index.Index.Primary {
			constraint.Kind, table.Columns[key.Column].NotNull = catalog.PrimaryKey, true
		}
	}
	if err := c.appendConstraint(table, constraint); err != nil {
		return err
	}
	return c.putTable(table)
}

// adoptIndex is ADD CONSTRAINT ... USING INDEX.
func (a *alteration) adoptIndex(k key) error {
	index, err := catalog.LockFound(a.editor, storage.AccessExclusive, func(s *catalog.Snapshot) *catalog.Relation {
		return s.RelationByName(a.table.Schema, k.Indexname)
	})
	if err != nil {
		return err
	}
	if err := a.checkAdoptable(index, k); err != nil {
		return err.At(k.Location)
	}
	switch {
	case k.primary() && a.table.PrimaryKey() != nil:
		return multiplePrimaryKeys(a.table)
	case k.primary() && index.Index.NullsNotDistinct:
		return pgerr.New(pgerr.InvalidTableDefinition, "primary keys cannot use NULLS NOT DISTINCT indexes")
	case k.name != "" && k.name != index.Name:
		a.Notice(pgerr.New(pgerr.SuccessfulCompletion, `ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, index.Name, k.name))
		if err := a.renameRelation(index, k.name); err != nil {
			return err
		}
	}
	index = a.snapshot().Relation(index.OID).Clone()
	index.Index = index.Index.Clone()
	index.Index.Primary, index.Index.Deferrable, index.Index.InitiallyDeferred = k.primary(), k.deferrable, k.deferred
	return cmp.Or(a.editor.Put(index), a.addKeyOver(a.table, index))
}

func (a *alteration) checkAdoptable(index *catalog.Relation, k key) *pgerr.Error {
	state := func(format string, args ...any) *pgerr.Error {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, format, args...)
	}
	unfit := func(format string, args ...any) *pgerr.Error {
		return pgerr.New(pgerr.WrongObjectType, format, args...).WithDetail("Cannot create a primary key or unique constraint using such an index.")
	}
	switch name := k.Indexname; {
	case a.table.Partitioning != nil:
		return pgerr.New(pgerr.FeatureNotSupported, "ALTER TABLE / ADD CONSTRAINT USING INDEX is not supported on partitioned tables")
	case index == nil:
		return pgerr.New(pgerr.UndefinedObject, `index "%s" does not exist`, name)
	case index.Index == nil:
		return notA(catalog.KindIndex, index)
	case a.snapshot().Relation(index.Index.Table).KeyOf(index) != nil:
		return state(`index "%s" is already associated with a constraint`, name)
	case index.Index.Table != a.table.OID:
		return state(`index "%s" does not belong to table "%s"`, name, a.table.Name)
	case !index.Index.Valid():
		return state(`index "%s" is not valid`, name)
	case !index.Index.Unique:
		return unfit(`"%s" is not a unique index`, name)
	case !index.Index.Plain() && index.Index.Predicate == "":
		return unfit(`index "%s" contains expressions`, name)
	case !index.Index.Plain():
		return unfit(`"%s" is a partial index`, name)
	}
	for i, key := range index.Index.Keys {
		if key != (catalog.IndexKey{Column: key.Column}) {
			return unfit(`index "%s" column number %d does not have default sorting behavior`, index.Name, i+1)
		}
	}
	return nil
}

// checkNotDeferrable refuses a deferrable key as the target of a foreign key. The noun says what kind it is.
func checkNotDeferrable(table, index *catalog.Relation, noun string) error {
	if index.Index.Deferrable {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot use a deferrable %s for referenced table "%s"`, noun, table.Name)
	}
	return nil
}
