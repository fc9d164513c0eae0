package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
)

func newColumn(name string, t expr.Typed) catalog.Column {
	return catalog.Column{Name: name, Type: t.Typ, Typmod: t.Mod, Strategy: catalog.DefaultStrategy(t.Typ)}
}

func (c *command) defineColumn(d *tableDefinition, def *pg_query.ColumnDef) error {
	typeName, isSerial := def.TypeName, false
	if names := words(typeName.Names); len(names) == 1 && serialTypes[names[0]] != nil {
		typeName, isSerial = proto.Clone(typeName).(*pg_query.TypeName), true
		typeName.Names = []*pg_query.Node{pg_query.MakeStrNode(serialTypes[names[0]].Name)}
	}
	if isSerial && len(typeName.ArrayBounds) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "array of serial is not implemented").At(typeName.Location)
	}
	if err := refuse(
		clause{def.Compression == "" && len(def.Fdwoptions) > 0, "OPTIONS on a column without COMPRESSION"},
	); err != nil {
		return err
	}
	if def.TypeName.Setof {
		return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, def.Colname)
	}
	t, err := binder.BindType(c.Binder, typeName)
	if err != nil {
		return err
	}
	column := newColumn(def.Colname, t)
	if column.Collation, err = binder.BindCollation(c.Binder, def.CollClause, t.Typ); err != nil {
		return err
	}
	if def.StorageName != "" {
		if err := setStrategy(&column, def.StorageName); err != nil {
			return err
		}
	}
	if def.Compression != "" {
		if err := c.setCompression(&column, def.Compression, def.Fdwoptions); err != nil {
			return err
		}
	}
	var implied []*pg_query.Node
	if isSerial {
		if implied, err = c.serialConstraints(d, column); err != nil {
			return err
		}
	}
	return c.addColumn(d, column, slices.Concat(def.Constraints, implied))
}

func (c *command) addColumn(d *tableDefinition, column catalog.Column, constraints []*pg_query.Node) error {
	var defaultValue *pg_query.Node
	var nullable bool
	var source *pg_query.Constraint // of its values
	for i, node := range constraints {
		constraint := node.GetConstraint()
		conflict := func(what string) error {
			return pgerr.New(pgerr.SyntaxError, `%s for column "%s" of table "%s"`, what, column.Name, d.table.Name).At(constraint.Location)
		}
		switch constraint.Contype {
		case pg_query.ConstrType_CONSTR_NULL:
			nullable = true
		case pg_query.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg_query.ConstrType_CONSTR_DEFAULT, pg_query.ConstrType_CONSTR_IDENTITY, pg_query.ConstrType_CONSTR_GENERATED:
			if source != nil {
				return conflict(clashOfSources(source.Contype, constraint.Contype))
			}
			source, defaultValue = constraint, constraint.RawExpr
			column.Generated = constraint.Contype == pg_query.ConstrType_CONSTR_GENERATED
			column.NotNull = column.NotNull || constraint.Contype == pg_query.ConstrType_CONSTR_IDENTITY
		case pg_query.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, pg_query.ConstrType_CONSTR_ATTR_IMMEDIATE,
			pg_query.ConstrType_CONSTR_ATTR_DEFERRABLE, pg_query.ConstrType_CONSTR_ATTR_DEFERRED:
			if err := d.addAttribute(constraints[:i+1]); err != nil {
				return err
			}
		default:
			if err := d.addConstraint(constraint, []string{column.Name}); err != nil {
				return err
			}
		}
		if nullable && column.NotNull {
			return conflict("conflicting NULL/NOT NULL declarations")
		}
	}
	if source.GetContype() == pg_query.ConstrType_CONSTR_IDENTITY {
		if err := c.addIdentity(d, &column, len(d.table.Columns), source); err != nil {
			return err
		}
	}
	d.table.Columns, d.defaults = append(d.table.Columns, column), append(d.defaults, defaultValue)
	return nil
}

// setDefault binds a column's default. A nil node removes it.
func (c *command) setDefault(column *catalog.Column, node *pg_query.Node) (err error) {
	if column.Default, column.DefaultUses = "", nil; node == nil {
		return nil
	}
	definition, err := binder.BindDefault(c.Binder, node, *column)
	if err != nil {
		return err
	}
	column.Default, column.DefaultUses = definition.SQL, definition.Uses
	column.DefaultOID, err = c.editor.NewOID()
	return err
}

func undefinedColumn(table *catalog.Relation, name string) error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
}

func duplicateColumn(table *catalog.Relation, name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, table.Name)
}

func isSystemColumn(relation *catalog.Relation, name string) bool {
	_, found := catalog.FindSystemColumn(name)
	return found && relation.Kind.HoldsRows()
}

func checkNotSystemColumn(relation *catalog.Relation, name, verb string) error {
	if isSystemColumn(relation, name) {
		return pgerr.New(pgerr.FeatureNotSupported, `cannot %s system column "%s"`, verb, name)
	}
	return nil
}

func (c *command) describeColumn(table *catalog.Relation, column catalog.Column) string {
	if table.Kind == catalog.KindComposite {
		return "column " + column.Name + " of composite " + c.describe(table)
	}
	return "column " + column.Name + " of " + c.describe(table)
}
