package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// This file makes and ends the tie between a table and a parent that it inherits from.

const heirTransitions = "ROW triggers with transition tables are not supported on inheritance children"

// lockHierarchy locks the partitions or the heirs of a locked table, and returns it with them.
func (c *command) lockHierarchy(root *catalog.Relation, mode storage.LockMode) ([]*catalog.Relation, error) {
	if !root.HasHeirs {
		return c.lockFamily(root, mode)
	}
	heirsOf := func(parent types.OID) catalog.Heirs { return c.snapshot().Heirs(parent) }
	return catalog.WalkHeirs(root, heirsOf, func(oid types.OID) (*catalog.Relation, error) {
		heir, err := c.lockOID(oid, mode)
		return heir, cmp.Or(err, c.Env.Interrupted())
	})
}

// openParent locks a table that another is to inherit from. The lock keeps out those that would alter it.
func (c *command) openParent(table *catalog.Relation, name *pg_query.RangeVar) (*catalog.Relation, error) {
	parent, err := c.owning().openRelation(name, storage.ShareUpdateExclusive)
	wrong := func(format string, args ...any) (*catalog.Relation, error) {
		return nil, pgerr.New(pgerr.WrongObjectType, format, args...)
	}
	switch s, isNew := c.snapshot(), table.OID == 0; {
	case err != nil:
		return nil, err
	case parent.Kind != catalog.KindTable && isNew:
		return wrong(`inherited relation "%s" is not a table or foreign table`, parent.Name)
	case parent.Kind != catalog.KindTable:
		return nil, wrongKind(parent, `ALTER action INHERIT cannot be performed on relation "%s"`, parent.Name)
	case parent.Partitioning != nil:
		return wrong(`cannot inherit from partitioned table "%s"`, parent.Name)
	case parent.Partition != nil && isNew:
		return wrong(`cannot inherit from partition "%s"`, parent.Name)
	case parent.Partition != nil:
		return wrong("cannot inherit from a partition")
	case s.IsTemporary(parent) && !s.IsTemporary(table):
		return wrong(`cannot inherit from temporary relation "%s"`, parent.Name)
	case s.IsOthersTemporary(parent):
		return wrong("cannot inherit from temporary relation of another session")
	case slices.Contains(table.Inherits, parent.OID):
		return nil, pgerr.New(pgerr.DuplicateTable, `relation "%s" would be inherited from more than once`, parent.Name)
	}
	return parent, checkNotSystem(parent)
}

func errCircular(parent, table *catalog.Relation) error {
	return pgerr.New(pgerr.DuplicateTable, "circular inheritance not allowed").WithDetail(`"%s" is already a child of "%s".`, parent.Name, table.Name)
}

// addParent is INHERIT.
func (a *alteration) addParent(name *pg_query.RangeVar) error {
	table := a.table
	parent, err := a.openParent(table, name)
	if err != nil {
		return err
	}
	if _, err := a.lockHierarchy(a.snapshot().Relation(table.OID), storage.AccessShare); err != nil {
		return err
	}
	if a.snapshot().Within(parent, table.OID) {
		return errCircular(parent, table)
	}
	if i := slices.IndexFunc(table.Triggers, func(t catalog.Trigger) bool { return t.ForEachRow && t.HasTransitions() }); i >= 0 {
		return pgerr.New(pgerr.FeatureNotSupported, `trigger "%s" prevents table "%s" from becoming an inheritance child`, table.Triggers[i].Name, table.Name).
			WithDetail("%s.", heirTransitions)
	}
	if err := cmp.Or(checkHasColumns(parent, table), checkHasChecks(parent, table)); err != nil {
		return err
	}
	for _, model := range parent.Constraints {
		if model.Heritable() {
			err = cmp.Or(err, checkStandsFor(table.FindConstraint(constraintNamed(model.Name)), model, table, "child table"))
		}
	}
	table.Inherits = append(slices.Clip(table.Inherits), parent.OID)
	return err
}

// dropParent is NO INHERIT.
func (a *alteration) dropParent(name *pg_query.RangeVar) error {
	parent, err := a.guarded(nil).openRelation(name, storage.AccessShare)
	if err != nil {
		return err
	}
	i := slices.Index(a.table.Inherits, parent.OID)
	if i < 0 {
		return pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a parent of relation "%s"`, parent.Name, a.table.Name)
	}
	a.table.Inherits = slices.Concat(a.table.Inherits[:i], a.table.Inherits[i+1:])
	a.adoptOrphans()
	return nil
}

// adoptOrphans makes local the columns and checks that no parent has any longer.
func (a *alteration) adoptOrphans() {
	for i := range a.table.Columns {
		column := &a.table.Columns[i]
		column.Inherited = column.Inherited && a.snapshot().Donors(a.table, catalog.ColumnLegacy(column.Name)) != nil
	}
	for i := range a.table.Constraints {
		check := &a.table.Constraints[i]
		check.Inherited = check.Inherited && a.snapshot().Donors(a.table, catalog.CheckLegacy(check.Name)) != nil
	}
}

// checkStandsFor checks that a table's own constraint will do for a parent's check of the same name.
func checkStandsFor(own *catalog.Constraint, model catalog.Constraint, table *catalog.Relation, noun string) error {
	const conflict = `constraint "%s" conflicts with %s constraint on %s "%s"`
	switch {
	case own.Check != model.Check:
		return duplicateConstraint(table, model.Name)
	case own.NoInherit:
		return pgerr.New(pgerr.InvalidObjectDefinition, conflict, model.Name, "non-inherited", noun, table.Name)
	case model.NoInherit:
		return pgerr.New(pgerr.InvalidObjectDefinition, conflict, model.Name, "inherited", noun, table.Name)
	case own.NotValid && !model.NotValid:
		return pgerr.New(pgerr.InvalidObjectDefinition, conflict, model.Name, "NOT VALID", noun, table.Name)
	}
	return nil
}

// mergeCheck takes a constraint that a table has for one that it is being given.
func (c *command) mergeCheck(table *catalog.Relation, own *catalog.Constraint, given catalog.Constraint) error {
	if err := checkStandsFor(own, given, table, "relation"); err != nil {
		return err
	}
	c.noticeMerge(`merging constraint "%s" with inherited definition`, given.Name)
	return nil
}

func (c *command) noticeMerge(format string, args ...any) {
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, format, args...))
}

// bequeathCheck gives an heir, which has all its columns, a copy of a parent's check.
func (c *command) bequeathCheck(parent *catalog.Relation, check catalog.Constraint, heir *catalog.Relation) error {
	alone := parent.Clone()
	alone.Constraints = []catalog.Constraint{check}
	bound, err := binder.BindChecks(c.Binder, alone)
	if err != nil {
		return err
	}
	expr.Walk(bound.Checks[0].Condition, func(e expr.Expr) bool {
		if row, ok := e.(*expr.Row); ok && row.Whole != "" {
			err = pgerr.New(pgerr.FeatureNotSupported, "cannot convert whole-row table reference").
				WithDetail(`Constraint "%s" contains a whole-row reference to table "%s".`, check.Name, parent.Name)
		}
		return true
	})
	if err != nil {
		return err
	}
	check.Inherited, check.Columns = true, catalog.MapColumns(parent, heir, check.Columns)
	return c.appendConstraint(heir, check)
}
