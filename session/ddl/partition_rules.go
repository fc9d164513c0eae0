package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// This file has what may not be done to one member of a family alone.

const notOnlyHint = "Do not specify the ONLY keyword."

func errUnlike(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, format, args...)
}

// checkSuitsPartition refuses to make a partition differ from its parent.
func (c *command) checkSuitsPartition(table *catalog.Relation, action *pg_query.AlterTableCmd) error {
	parent := c.snapshot().Parent(table)
	if parent == nil {
		return nil
	}
	column := parent.FindColumn(action.Name)
	switch kind := action.Subtype; {
	case kind == pg_query.AlterTableType_AT_AddColumn:
		return pgerr.New(pgerr.WrongObjectType, "cannot add column to a partition")
	case kind == pg_query.AlterTableType_AT_AddOf:
		return errTypedHeir()
	case kind == pg_query.AlterTableType_AT_AddInherit || kind == pg_query.AlterTableType_AT_DropInherit:
		return pgerr.New(pgerr.WrongObjectType, "cannot change inheritance of a partition")
	case kind == pg_query.AlterTableType_AT_DropConstraint:
		if k := table.FindConstraint(constraintNamed(action.Name)); k != nil && k.Parent != 0 {
			return errDropsInherited(table, k.Name)
		}
	case kind == pg_query.AlterTableType_AT_AlterConstraint:
		if k := table.FindConstraint(constraintNamed(action.Def.GetConstraint().Conname)); k != nil && k.Parent != 0 && k.Kind == catalog.ForeignKey {
			owner, model := c.snapshot().Constraint(k.Parent)
			for model.Parent != 0 {
				owner, model = c.snapshot().Constraint(model.Parent)
			}
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot alter constraint "%s" on relation "%s"`, k.Name, table.Name).
				WithDetail(`Constraint "%s" is derived from constraint "%s" of relation "%s".`, k.Name, model.Name, owner.Name).
				WithHint("You may alter the constraint it derives from instead.")
		}
	case column < 0:
	case kind == pg_query.AlterTableType_AT_DropNotNull && parent.Columns[column].NotNull:
		return errUnlike(`column "%s" is marked NOT NULL in parent table`, action.Name)
	default:
		return checkSparesInherited(action)
	}
	return nil
}

// checkSparesInherited is for an action on a column that a parent has.
func checkSparesInherited(action *pg_query.AlterTableCmd) error {
	switch action.Subtype {
	case pg_query.AlterTableType_AT_DropColumn:
		return errUnlike(`cannot drop inherited column "%s"`, action.Name)
	case pg_query.AlterTableType_AT_AlterColumnType:
		return errUnlike(`cannot alter inherited column "%s"`, action.Name)
	case pg_query.AlterTableType_AT_DropExpression:
		return errUnlike("cannot drop generation expression from inherited column")
	}
	return nil
}

func errTypedHeir() error           { return pgerr.New(pgerr.WrongObjectType, "typed tables cannot inherit") }
func errColumnForOnly() error       { return errUnlike("column must be added to child tables too") }
func errCheckForOnly() *pgerr.Error { return errUnlike("constraint must be added to child tables too") }

func errDropsInherited(table *catalog.Relation, constraint string) error {
	return errUnlike(`cannot drop inherited constraint "%s" of relation "%s"`, constraint, table.Name)
}

// checkSuitsParent refuses what a partitioned table or index cannot have, or not without its partitions.
func (c *command) checkSuitsParent(table *catalog.Relation, action *pg_query.AlterTableCmd, only bool) error {
	if !c.snapshot().IsPartitioned(table) {
		return nil
	}
	written := action.Def.GetConstraint()
	switch kind := action.Subtype; {
	case kind == pg_query.AlterTableType_AT_SetRelOptions && table.Index != nil:
		return wrongKind(table, `ALTER action SET cannot be performed on relation "%s"`, table.Name)
	case kind == pg_query.AlterTableType_AT_SetRelOptions:
		return errParametersOfParent()
	case kind == pg_query.AlterTableType_AT_SetAccessMethod:
		return pgerr.New(pgerr.WrongObjectType, "cannot change access method of a partitioned table")
	case kind == pg_query.AlterTableType_AT_AddInherit:
		return pgerr.New(pgerr.WrongObjectType, "cannot change inheritance of partitioned table")
	case kind != pg_query.AlterTableType_AT_AddConstraint || written.Contype != pg_query.ConstrType_CONSTR_FOREIGN:
	case only:
		return pgerr.New(pgerr.WrongObjectType, `cannot use ONLY for foreign key on partitioned table "%s" referencing relation "%s"`, table.Name, written.Pktable.Relname)
	case written.SkipValidation:
		return pgerr.New(pgerr.WrongObjectType, `cannot add NOT VALID foreign key on partitioned table "%s" referencing relation "%s"`, table.Name, written.Pktable.Relname).
			WithDetail("This feature is not yet supported on partitioned tables.")
	}
	if !only || c.snapshot().Partitions(table.OID).Empty() {
		return nil
	}
	return checkSuitsOnly(table, action)
}

func checkSuitsOnly(table *catalog.Relation, action *pg_query.AlterTableCmd) error {
	check := table.FindConstraint(func(k catalog.Constraint) bool { return k.Name == action.Name && k.Kind == catalog.Check })
	switch kind, isColumn := action.Subtype, table.FindColumn(action.Name) >= 0; {
	case kind == pg_query.AlterTableType_AT_AddColumn:
		return errColumnForOnly()
	case kind == pg_query.AlterTableType_AT_DropColumn && isColumn:
		return errUnlike("cannot drop column from only the partitioned table when partitions exist").WithHint(notOnlyHint)
	case kind == pg_query.AlterTableType_AT_AlterColumnType && isColumn:
		return errUnlike(`type of inherited column "%s" must be changed in child tables too`, action.Name)
	case kind == pg_query.AlterTableType_AT_DropExpression:
		return pgerr.New(pgerr.FeatureNotSupported, "ALTER TABLE / DROP EXPRESSION must be applied to child tables too")
	case kind == pg_query.AlterTableType_AT_AddConstraint && action.Def.GetConstraint().Contype == pg_query.ConstrType_CONSTR_CHECK:
		return errCheckForOnly()
	case kind == pg_query.AlterTableType_AT_DropNotNull, kind == pg_query.AlterTableType_AT_DropConstraint && check != nil:
		return errUnlike("cannot remove constraint from only the partitioned table when partitions exist").WithHint(notOnlyHint)
	case kind == pg_query.AlterTableType_AT_ValidateConstraint && check != nil && check.NotValid:
		return errUnlike("constraint must be validated on child tables too")
	}
	return nil
}

var keyChanges = map[pg_query.AlterTableType]string{pg_query.AlterTableType_AT_DropColumn: "drop", pg_query.AlterTableType_AT_AlterColumnType: "alter"}

func checkSparesKey(table *catalog.Relation, actions []*pg_query.AlterTableCmd) error {
	for _, action := range actions {
		if verb := keyChanges[action.Subtype]; verb != "" && table.Partitioning != nil && slices.Contains(table.Partitioning.Columns, table.FindColumn(action.Name)) {
			return errUnlike(`cannot %s column "%s" because it is part of the partition key of relation "%s"`, verb, action.Name, table.Name)
		}
	}
	return nil
}

// renameInFamily renames a column or a check, as noun says, in a table and then in its descendants.
func (c *command) renameInFamily(table *catalog.Relation, stmt *pg_query.RenameStmt, noun string, rename func(*catalog.Relation) error) error {
	gives := catalog.ColumnLegacy(stmt.Subname)
	if noun == "constraint" {
		gives = catalog.CheckLegacy(stmt.Subname)
	}
	only := !stmt.Relation.Inh && stmt.RenameType != pg_query.ObjectType_OBJECT_ATTRIBUTE
	inherited := errUnlike(`cannot rename inherited %s "%s"`, noun, stmt.Subname)
	switch parent := c.snapshot().Parent(table); {
	case !gives(table):
		return rename(table)
	case only && (table.HasHeirs || !c.snapshot().Partitions(table.OID).Empty()):
		return errUnlike(`inherited %s "%s" must be renamed in child tables too`, noun, stmt.Subname)
	case parent != nil && gives(parent), c.snapshot().Donors(table, gives) != nil:
		return inherited
	}
	family, err := c.lockHierarchy(table, storage.AccessExclusive)
	if err == nil && c.sharing(family, gives) != nil {
		return inherited
	}
	for i := 0; i < len(family) && err == nil; i++ {
		if err = cmp.Or(c.checkOwner(family[i]), c.checkOwn("alter", family[i])); err == nil {
			err = rename(c.snapshot().Relation(family[i].OID))
		}
	}
	return err
}
