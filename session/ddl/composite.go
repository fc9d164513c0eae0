package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func (c *command) createComposite(stmt *pg_query.CompositeTypeStmt) error {
	relation, existing, err := c.newRelation(stmt.Typevar, catalog.KindComposite)
	switch {
	case err != nil:
		return err
	case existing != nil:
		return cmp.Or[error](c.checkTypeName(relation.Schema, relation.Name), duplicateRelation(relation.Name))
	}
	definition := &tableDefinition{table: relation}
	for _, node := range stmt.Coldeflist {
		if err := c.defineAttribute(definition, node.GetColumnDef()); err != nil {
			return err
		}
	}
	if err := checkColumns(relation); err != nil {
		return err
	}
	if relation.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	return c.editor.Put(relation)
}

func (c *command) defineAttribute(d *tableDefinition, def *pg_query.ColumnDef) error {
	if names := words(def.TypeName.Names); len(names) == 1 && serialTypes[names[0]] != nil {
		return pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, names[0])
	}
	return c.defineColumn(d, def)
}

// alterComposite is ALTER TYPE with ADD, DROP or ALTER ATTRIBUTE.
func (c *command) alterComposite(old *catalog.Relation, actions []*pg_query.AlterTableCmd) error {
	a := &alteration{command: c, tableDefinition: tableDefinition{table: old.Clone()}, old: old}
	for _, action := range actions {
		if err := a.alterAttribute(action); err != nil {
			return err
		}
	}
	if err := c.editor.Put(a.table); err != nil {
		return err
	}
	if err := a.reshapeRowType(); err != nil {
		return err
	}
	if err := c.checkFieldChecks(old.OID); err != nil {
		return err
	}
	for _, action := range actions {
		if err := c.eachTypedTable(old, action.Behavior, func(table *catalog.Relation) error {
			return c.alterWithHeirs(table, []*pg_query.AlterTableCmd{action}, false, storage.AccessExclusive)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (a *alteration) alterAttribute(action *pg_query.AlterTableCmd) error {
	def := action.Def.GetColumnDef()
	switch action.Subtype {
	case pg_query.AlterTableType_AT_DropColumn:
		return a.dropColumn(action)
	case pg_query.AlterTableType_AT_AddColumn:
		if a.table.FindColumn(def.Colname) >= 0 {
			return duplicateColumn(a.table, def.Colname)
		}
		if err := a.defineAttribute(&a.tableDefinition, def); err != nil {
			return err
		}
		return checkColumn(a.table, len(a.table.Columns)-1)
	}
	i, err := a.findColumn(action.Name, "alter")
	if err != nil {
		return err
	}
	if err := a.checkUnread(i); err != nil {
		return err
	}
	retyped := tableDefinition{table: &catalog.Relation{}}
	if err := a.defineAttribute(&retyped, &pg_query.ColumnDef{Colname: action.Name, TypeName: def.TypeName, CollClause: def.CollClause}); err != nil {
		return err
	}
	a.table.Columns[i] = retyped.table.Columns[0]
	return checkColumn(a.table, i)
}

// reshapeRowType deals with the values of a row type once its relation is stored with other columns.
// Stored ones stay as they are, so they cannot be given a new type or a new field that is not NULL.
func (a *alteration) reshapeRowType() error {
	rewrites, reshapes := false, len(a.table.Columns) != len(a.old.Columns)
	for i, column := range a.table.Columns {
		if i >= len(a.old.Columns) {
			rewrites = rewrites || column.Default != "" || column.Type.Form == types.Domain && a.snapshot().Definition(column.Type.OID).Domain.Default != ""
			continue
		}
		was := a.old.Columns[i]
		rewrites = rewrites || !column.Dropped && (column.Type.OID != was.Type.OID || column.Typmod != was.Typmod)
		reshapes = reshapes || column.Dropped != was.Dropped
	}
	if !rewrites && !reshapes {
		return nil
	}
	uses, err := a.lockStoredUses(a.table.OID, storage.AccessExclusive)
	if err != nil {
		return err
	}
	var stale []types.OID
	for _, use := range uses {
		if rewrites {
			return errTypeInUse(strings.TrimPrefix(nouns[a.table.Kind].one, "composite "), a.table.Name, use)
		}
		a.Stats.Forget(use.relation.Storage)
		stale = append(stale, use.relation.Indexes...)
	}
	slices.Sort(stale)
	if err := a.rebuildIndexes(slices.Compact(stale)); err != nil {
		return err
	}
	if a.table.Kind != catalog.KindComposite { // Its row type may be the result of a function in FROM.
		return a.reprintEach(slices.DeleteFunc(a.mayName(a.old), func(oid types.OID) bool { return oid == a.old.OID || !a.hasQuery(oid) }), a.old)
	}
	return a.reprintAfter(a.old)
}

func errTypeInUse(noun, name string, use typeUse) error {
	what := "it"
	if noun != "type" {
		what = "its row type"
	}
	return pgerr.New(pgerr.FeatureNotSupported, `cannot alter %s "%s" because column "%s.%s" uses %s`,
		noun, name, use.relation.Name, use.relation.Columns[use.column].Name, what)
}

// addColumnsOfType takes in the columns of a locked table or composite type whose type an object defines,
// and the generated ones that name it.
func (d *deletion) addColumnsOfType(relation *catalog.Relation, object catalog.Object, cause string) error {
	for i, column := range slices.Backward(relation.Columns) {
		cause := cause
		if !column.Dropped && column.Type.Definer == object.ID() {
			cause = "type " + d.typeName(column.Type)
		} else if column.Dropped || column.Collation.OID != object.ID() && (!column.Generated || !slices.Contains(column.DefaultUses, object.ID())) {
			continue
		}
		description := d.describeColumn(relation, column)
		views, err := d.viewsReading(relation, i)
		for k := len(views) - 1; k >= 0 && err == nil; k-- {
			err = d.addDependent(views[k], relation, description)
		}
		if err != nil {
			return err
		}
		d.cascades = append(d.cascades, cascade{description, cause, relation.OID})
		d.steps = append(d.steps, func() error {
			if d.seen[relation.OID] || d.snapshot().Relation(relation.OID).Columns[i].Dropped {
				return nil
			}
			drop := &pg_query.AlterTableCmd{Subtype: pg_query.AlterTableType_AT_DropColumn, Name: column.Name, Behavior: pg_query.DropBehavior_DROP_CASCADE}
			return d.alter(d.snapshot().Relation(relation.OID), []*pg_query.AlterTableCmd{drop})
		})
	}
	return nil
}

func errIsComposite(relation *catalog.Relation) error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is a composite type`, relation.Name).WithHint("Use ALTER TYPE instead.")
}
