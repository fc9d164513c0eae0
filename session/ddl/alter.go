package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
)

// alteration is an ALTER TABLE being run.
type alteration struct {
	*command
	tableDefinition
	// unchecked is set once there is a NOT NULL or a CHECK that the rows may not meet.
	unchecked bool
}

func (c *command) alterTable(stmt *pg_query.AlterTableStmt) error {
	if stmt.Objtype != pg_query.ObjectType_OBJECT_TABLE {
		return pgerr.Unsupported("ALTER %s", objectWords(stmt.Objtype))
	}
	table, err := c.lockRelation(stmt.Relation, storage.AccessExclusive)
	switch {
	case err != nil:
		return err
	case table == nil && stmt.MissingOk:
		return c.skip(true, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, stmt.Relation.Relname))
	case table == nil:
		return c.undefinedRelation(stmt.Relation, "relation", written(stmt.Relation))
	case catalog.Pinned(table.OID):
		return checkNotSystem(table)
	case table.Kind != catalog.KindTable:
		return pgerr.Unsupported("ALTER TABLE on %s", nouns[table.Kind].withArticle)
	}
	a := &alteration{command: c, tableDefinition: tableDefinition{table: table.Clone()}}
	// As in PostgreSQL, whatever drops something goes first.
	for _, drops := range []bool{true, false} {
		for _, node := range stmt.Cmds {
			if action := node.GetAlterTableCmd(); isDrop(action) == drops {
				if err := a.apply(action); err != nil {
					return err
				}
			}
		}
	}
	return a.finish()
}

func isDrop(action *pg_query.AlterTableCmd) bool {
	return action.Subtype == pg_query.AlterTableType_AT_DropConstraint || action.Subtype == pg_query.AlterTableType_AT_DropNotNull ||
		action.Subtype == pg_query.AlterTableType_AT_ColumnDefault && action.Def == nil
}

func (a *alteration) apply(action *pg_query.AlterTableCmd) (err error) {
	switch action.Subtype {
	case pg_query.AlterTableType_AT_AddConstraint:
		constraint := action.Def.GetConstraint()
		return a.addConstraint(constraint, words(constraint.Keys))
	case pg_query.AlterTableType_AT_DropConstraint:
		return a.dropConstraint(action)
	case pg_query.AlterTableType_AT_SetRelOptions:
		a.table.Options, err = setParameters(a.table.Options, action.Def.GetList().Items, tableParameters)
		return err
	case pg_query.AlterTableType_AT_ResetRelOptions:
		a.table.Options, err = resetParameters(a.table.Options, action.Def.GetList().Items)
		return err
	case pg_query.AlterTableType_AT_ColumnDefault, pg_query.AlterTableType_AT_SetNotNull, pg_query.AlterTableType_AT_DropNotNull,
		pg_query.AlterTableType_AT_SetStorage, pg_query.AlterTableType_AT_SetCompression:
		return a.alterColumn(action)
	}
	return pgerr.Unsupported("ALTER TABLE %s", sqlWords(strings.TrimPrefix(action.Subtype.String(), "AT_")))
}

func (a *alteration) alterColumn(action *pg_query.AlterTableCmd) error {
	i := a.table.FindColumn(action.Name)
	if i < 0 {
		return undefinedColumn(a.table, action.Name)
	}
	column := &a.table.Columns[i]
	switch action.Subtype {
	case pg_query.AlterTableType_AT_ColumnDefault:
		return a.setDefault(column, action.Def)
	case pg_query.AlterTableType_AT_SetStorage:
		return setStrategy(column, action.Def.GetString_().GetSval())
	case pg_query.AlterTableType_AT_SetCompression:
		if def := action.Def.GetColumnDef(); def != nil {
			return a.setCompression(column, def.Compression, def.Fdwoptions)
		}
		return a.setCompression(column, action.Def.GetString_().GetSval(), nil)
	case pg_query.AlterTableType_AT_SetNotNull:
		a.unchecked = a.unchecked || !column.NotNull
		column.NotNull = true
	default:
		if key := a.table.PrimaryKey(); key != nil && slices.Contains(key.Columns, i) {
			return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is in a primary key`, column.Name)
		}
		column.NotNull = false
	}
	return nil
}

func (a *alteration) dropConstraint(action *pg_query.AlterTableCmd) error {
	i := slices.IndexFunc(a.table.Constraints, constraintNamed(action.Name))
	if i < 0 {
		return a.skip(action.MissingOk, pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, action.Name, a.table.Name))
	}
	constraint := a.table.Constraints[i]
	a.table.Constraints = slices.Delete(a.table.Constraints, i, i+1)
	if constraint.Kind == catalog.Check {
		return nil
	}
	if err := cmp.Or(a.putTable(a.table), a.remove(a.snapshot().Relation(constraint.Index))); err != nil || constraint.Kind != catalog.PrimaryKey {
		return err
	}
	views, err := a.viewsNeedingKey(a.table)
	if err != nil {
		return err
	}
	d, description := a.newDeletion(), a.describeConstraint(a.table, &constraint)
	for _, view := range slices.Backward(views) {
		if err := d.addDependent(view.OID, a.table, description); err != nil {
			return err
		}
	}
	return d.run(description, action.Behavior)
}

// finish adds the new constraints, stores the table and checks its rows.
func (a *alteration) finish() error {
	for _, k := range a.keys {
		for _, name := range k.columns {
			if i := a.table.FindColumn(name); k.primary() && i < 0 {
				return undefinedColumn(a.table, name)
			} else if k.primary() && !a.table.Columns[i].NotNull {
				a.unchecked = true
			}
		}
		if err := k.checkColumns(a.table); err != nil {
			return err
		}
		if err := a.addKey(a.table, k); err != nil {
			return err
		}
	}
	for _, check := range a.checks {
		if err := a.addCheck(a.table, check); err != nil {
			return err
		}
	}
	if err := a.putTable(a.table); err != nil || !a.unchecked && len(a.checks) == 0 {
		return err
	}
	destination, _, err := binder.BindDestination(a.Binder, a.snapshot().Relation(a.table.OID))
	if err != nil {
		return err
	}
	return access.Validate(a.access(), destination)
}
