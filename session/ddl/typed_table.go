package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// lockCompositeType finds the type of a typed table.
func (c *command) lockCompositeType(name *pg_query.TypeName) (*catalog.Relation, error) {
	t, definer, err := c.lockType(name, storage.AccessShare)
	if err != nil {
		return nil, err
	}
	if relation, ok := definer.(*catalog.Relation); ok && relation.Kind == catalog.KindComposite && t.Elem == nil {
		return relation, nil
	}
	return nil, pgerr.New(pgerr.WrongObjectType, "type %s is not a composite type", c.typeName(t))
}

// defineTyped gives a new table the columns of a type, with the options that its elements have for them.
func (c *command) defineTyped(d *tableDefinition, name *pg_query.TypeName, elements []*pg_query.Node) error {
	composite, err := c.lockCompositeType(name)
	if err != nil {
		return err
	}
	d.table.OfType = composite.OID
	options := map[string][]*pg_query.Node{}
	for _, element := range elements {
		if constraint := element.GetConstraint(); constraint != nil {
			err = d.addConstraint(constraint, words(constraint.Keys))
		} else {
			err = noteColumnOptions(options, composite, element.GetColumnDef())
		}
		if err != nil {
			return err
		}
	}
	for _, column := range composite.Columns {
		if column.Dropped {
			continue
		}
		if err := c.addColumn(d, column, options[column.Name]); err != nil {
			return err
		}
	}
	return nil
}

func noteColumnOptions(options map[string][]*pg_query.Node, composite *catalog.Relation, def *pg_query.ColumnDef) error {
	for _, node := range def.Constraints {
		switch node.GetConstraint().Contype {
		case pg_query.ConstrType_CONSTR_IDENTITY:
			return pgerr.New(pgerr.FeatureNotSupported, "identity columns are not supported on typed tables")
		case pg_query.ConstrType_CONSTR_GENERATED:
			return pgerr.New(pgerr.FeatureNotSupported, "generated columns are not supported on typed tables")
		}
	}
	switch _, repeated := options[def.Colname]; {
	case composite.FindColumn(def.Colname) < 0:
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, def.Colname)
	case repeated:
		return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, def.Colname)
	}
	options[def.Colname] = def.Constraints
	return nil // As in PostgreSQL, the type alone decides a column's collation.
}

func liveColumns(relation *catalog.Relation) []catalog.Column {
	return slices.DeleteFunc(slices.Clone(relation.Columns), func(column catalog.Column) bool { return column.Dropped })
}

// setOfType is OF.
func (a *alteration) setOfType(name *pg_query.TypeName) error {
	composite, err := a.lockCompositeType(name)
	if err != nil {
		return err
	}
	have, want := liveColumns(a.table), liveColumns(composite)
	for i, field := range want {
		switch {
		case i == len(have):
			return pgerr.New(pgerr.DatatypeMismatch, `table is missing column "%s"`, field.Name)
		case have[i].Name != field.Name:
			return pgerr.New(pgerr.DatatypeMismatch, `table has column "%s" where type requires "%s"`, have[i].Name, field.Name)
		case have[i].Type.OID != field.Type.OID || have[i].Typmod != field.Typmod || have[i].Collation != field.Collation:
			return pgerr.New(pgerr.DatatypeMismatch, `table "%s" has different type for column "%s"`, a.table.Name, field.Name)
		}
	}
	if len(have) > len(want) {
		return pgerr.New(pgerr.DatatypeMismatch, `table has extra column "%s"`, have[len(want)].Name)
	}
	a.table.OfType = composite.OID
	return nil
}

// dropOfType is NOT OF.
func (a *alteration) dropOfType() error {
	if a.table.OfType == 0 {
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a typed table`, a.table.Name)
	}
	a.table.OfType = 0
	return nil
}

// typedTableActions are those that reach a typed table only from its type.
var typedTableActions = map[pg_query.AlterTableType]string{
	pg_query.AlterTableType_AT_AddInherit:      "change inheritance of",
	pg_query.AlterTableType_AT_AddColumn:       "add column to",
	pg_query.AlterTableType_AT_DropColumn:      "drop column from",
	pg_query.AlterTableType_AT_AlterColumnType: "alter column type of",
}

func checkSuitTypedTable(table *catalog.Relation, actions []*pg_query.AlterTableCmd) error {
	for _, action := range actions {
		if verb := typedTableActions[action.Subtype]; verb != "" && table.OfType != 0 {
			return pgerr.New(pgerr.WrongObjectType, "cannot %s typed table", verb)
		}
	}
	return nil
}

// eachTypedTable locks the tables of a locked type and changes each, which takes CASCADE.
func (c *command) eachTypedTable(composite *catalog.Relation, behavior pg_query.DropBehavior, change func(*catalog.Relation) error) error {
	for _, listed := range slices.Collect(c.snapshot().Dependents(composite.OID)) {
		if listed.OfType != composite.OID {
			continue
		}
		if behavior != pg_query.DropBehavior_DROP_CASCADE {
			return pgerr.New(pgerr.DependentObjectsStillExist, `cannot alter type "%s" because it is the type of a typed table`, composite.Name).
				WithHint("Use ALTER ... CASCADE to alter the typed tables too.")
		}
		table, err := c.owning().lockOID(listed.OID, storage.AccessExclusive)
		if table != nil && table.OfType == composite.OID {
			err = change(table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
