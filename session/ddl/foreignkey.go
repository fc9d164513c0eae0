package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// foreignKey is a FOREIGN KEY or REFERENCES constraint as written.
type foreignKey struct {
	*pg_query.Constraint
	columns                        []string
	deferrable, deferred, notValid bool
}

// addForeignKey stores a table with a new foreign key. It does not check the rows.
func (c *command) addForeignKey(table *catalog.Relation, k foreignKey) error {
	constraint := catalog.Constraint{Name: k.Conname, Kind: catalog.ForeignKey}
	if constraint.Name == "" {
		for constraint.Name = range defaultNames(table.Name, k.columns, "fkey") {
			if !c.constraintExists(table, constraint.Name) {
				break
			}
		}
	} else if hasConstraint(table, constraint.Name) {
		return duplicateConstraint(table, constraint.Name)
	}
	referenced, err := c.openReferenced(table, k.Pktable)
	if err != nil {
		return err
	}
	if constraint.Columns, err = foreignKeyColumns(table, k.columns); err != nil {
		return err
	}
	reference := &catalog.Reference{
		Table: referenced.OID, OnUpdate: catalog.Action(k.FkUpdAction[0]), OnDelete: catalog.Action(k.FkDelAction[0]),
		MatchFull: k.FkMatchtype == "f", Deferrable: k.deferrable, InitiallyDeferred: k.deferred, NotValid: k.notValid,
	}
	if reference.SetColumns, err = foreignKeyColumns(table, words(k.FkDelSetCols)); err != nil {
		return err
	}
	for _, column := range reference.SetColumns {
		if !slices.Contains(constraint.Columns, column) {
			return pgerr.New(pgerr.InvalidColumnReference, `column "%s" referenced in ON DELETE SET action must be part of foreign key`, table.Columns[column].Name)
		}
	}
	if reference.Columns, reference.Index, err = c.referencedKey(referenced, words(k.PkAttrs)); err != nil {
		return err
	}
	if err := cmp.Or(c.checkReferences(referenced, reference.Columns...), checkActionsOnGenerated(table, constraint.Columns, reference)); err != nil {
		return err
	}
	if len(reference.Columns) != len(constraint.Columns) {
		return pgerr.New(pgerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	constraint.Reference, constraint.Uses = reference, []types.OID{reference.Index}
	if err := cmp.Or(c.checkKeyTypes(catalog.Link{Constraint: &constraint, From: table}), c.appendConstraint(table, constraint)); err != nil {
		return err
	}
	return c.putTable(table)
}

func (c *command) openReferenced(table *catalog.Relation, name *pg_query.RangeVar) (*catalog.Relation, error) {
	if found := c.finder(name)(c.snapshot()); found != nil && found.Kind == catalog.KindTable {
		if err := c.checkReferences(found); err != nil {
			return nil, err
		}
	}
	referenced, err := c.openRelation(name, storage.ShareRowExclusive)
	switch {
	case err != nil:
		return nil, err
	case referenced.Kind != catalog.KindTable:
		return nil, pgerr.New(pgerr.WrongObjectType, `referenced relation "%s" is not a table`, referenced.Name)
	}
	_, err = c.lockFamily(referenced, storage.ShareRowExclusive)
	return referenced, cmp.Or(err, checkNotSystem(referenced), c.checkReferable(table, referenced))
}

func foreignKeyColumns(table *catalog.Relation, names []string) (columns []int, err error) {
	for _, name := range names {
		switch columns = append(columns, table.FindColumn(name)); {
		case isSystemColumn(table, name):
			return nil, pgerr.New(pgerr.FeatureNotSupported, "system columns cannot be used in foreign keys")
		case columns[len(columns)-1] < 0:
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name)
		case len(columns) > maxIndexKeys:
			return nil, pgerr.New(pgerr.TooManyColumns, "cannot have more than %d keys in a foreign key", maxIndexKeys)
		}
	}
	return columns, nil
}

// referencedKey finds the unique index over the named columns, or the primary key if none is named.
func (c *command) referencedKey(table *catalog.Relation, names []string) (columns []int, index types.OID, err error) {
	if len(names) == 0 {
		if key := table.PrimaryKey(); key != nil {
			return key.Columns, key.Index, checkNotDeferrable(table, c.snapshot().Relation(key.Index), "primary key")
		}
		return nil, 0, pgerr.New(pgerr.UndefinedObject, `there is no primary key for referenced table "%s"`, table.Name)
	}
	if columns, err = foreignKeyColumns(table, names); err != nil {
		return nil, 0, err
	}
	if len(slices.Compact(slices.Sorted(slices.Values(columns)))) < len(columns) {
		return nil, 0, pgerr.New(pgerr.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	for _, oid := range table.Indexes {
		index := c.snapshot().Relation(oid)
		if index.Index.Unique && index.Index.Valid() && index.Index.Plain() && len(index.Index.Keys) == len(columns) &&
			!slices.ContainsFunc(columns, func(column int) bool { return !hasKey(index, column) }) {
			if err = checkNotDeferrable(table, index, "unique constraint"); err == nil {
				return columns, oid, nil
			}
		}
	}
	return nil, 0, cmp.Or[error](err, pgerr.New(pgerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, table.Name))
}

func (c *command) checkKeyTypes(link catalog.Link) error {
	referenced := c.snapshot().Relation(link.Reference.Table)
	for i, column := range link.Columns {
		from, to := link.From.Columns[column], referenced.Columns[link.Reference.Columns[i]]
		if t, _ := binder.KeyTypes(c.Binder, from.Type, to.Type); t == nil {
			return pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, link.Name).
				WithDetail(`Key columns "%s" and "%s" are of incompatible types: %s and %s.`, from.Name, to.Name, from.Type, to.Type)
		}
	}
	return nil
}

// lockFormerlyReferenced keeps out the users of the tables to which a table ceases to refer, whose
// statements count on the foreign keys that they found. Kept lists the constraints that stay.
func (c *command) lockFormerlyReferenced(table types.OID, kept []catalog.Constraint) error {
	stored := c.snapshot().Relation(table)
	if stored == nil {
		return nil
	}
	for _, link := range stored.ForeignKeys() {
		if slices.ContainsFunc(kept, func(k catalog.Constraint) bool { return k.OID == link.OID }) {
			continue
		}
		referenced, err := c.lockOID(link.Reference.Table, storage.AccessExclusive)
		if referenced != nil && link.Parent == 0 {
			_, err = c.lockFamily(referenced, storage.AccessExclusive)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withReferencing checks that no table outside a list to be truncated refers to one in it, or with
// CASCADE locks and adds those that do.
func (c *command) withReferencing(tables []*catalog.Relation, behavior pg_query.DropBehavior) ([]*catalog.Relation, error) {
	listed := map[types.OID]bool{}
	for _, table := range tables {
		listed[table.OID] = true
	}
	for i := 0; i < len(tables); i++ {
		for _, link := range c.snapshot().ReferencesInto(tables[i]) {
			if listed[link.From.OID] {
				continue
			}
			if behavior != pg_query.DropBehavior_DROP_CASCADE {
				return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, link.From.Name, tables[i].Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, link.From.Name)
			}
			if err := c.require(link.From, acl.Truncate); err != nil {
				return nil, err
			}
			table, err := c.lockOID(link.From.OID, storage.AccessExclusive)
			if err != nil {
				return nil, err
			}
			family, err := c.lockFamily(table, storage.AccessExclusive)
			if err != nil {
				return nil, err
			}
			for _, table := range slices.DeleteFunc(family, func(r *catalog.Relation) bool { return listed[r.OID] }) {
				c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `truncate cascades to table "%s"`, table.Name))
				tables, listed[table.OID] = append(tables, table), true
			}
		}
	}
	return tables, nil
}
