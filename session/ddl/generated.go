package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
)

// valueSources names the clauses that say where a column's values come from. It may have only one.
var valueSources = []struct {
	kind           pg_query.ConstrType
	name, repeated string
}{
	{pg_query.ConstrType_CONSTR_DEFAULT, "default", "multiple default values specified"},
	{pg_query.ConstrType_CONSTR_IDENTITY, "identity", "multiple identity specifications"},
	{pg_query.ConstrType_CONSTR_GENERATED, "generation expression", "multiple generation clauses specified"},
}

// clashOfSources says what is wrong with having both of two such clauses.
func clashOfSources(first, second pg_query.ConstrType) string {
	var names []string
	for _, source := range valueSources {
		if source.kind == first && first == second {
			return source.repeated
		}
		if source.kind == first || source.kind == second {
			names = append(names, source.name)
		}
	}
	return "both " + names[0] + " and " + names[1] + " specified"
}

// setGeneration binds the expression of a generated column.
func (c *command) setGeneration(table *catalog.Relation, i int, node *pg_query.Node) error {
	column := &table.Columns[i]
	definition, err := binder.BindGenerated(c.Binder, node, table, *column)
	if err != nil {
		return err
	}
	column.Default, column.DefaultUses = definition.SQL, definition.Uses
	column.DefaultOID, err = c.editor.NewOID()
	return err
}

// defineGenerated binds the generated columns of a new table. They may name it, so it is stored first.
func (c *command) defineGenerated(d *tableDefinition) error {
	if !slices.ContainsFunc(d.table.Columns, func(column catalog.Column) bool { return column.Generated }) {
		return nil
	}
	for i, node := range d.defaults {
		if !d.table.Columns[i].Generated {
			continue
		}
		if err := c.setGeneration(d.table, i, node); err != nil {
			return err
		}
	}
	return c.putTable(d.table)
}

// appendGenerated binds a generated column that has just been added, and has the rows get its values.
func (a *alteration) appendGenerated(i int, node *pg_query.Node) error {
	if err := a.setGeneration(a.table, i, node); err != nil {
		return err
	}
	generated, err := binder.Generation(a.Binder, a.table, i)
	a.values[i] = generated.Value
	return err
}

func (a *alteration) dropExpression(column *catalog.Column, ifExists bool) error {
	if !column.Generated {
		return a.skip(ifExists, a.columnState(column, "is not a stored generated column"))
	}
	column.Generated = false
	return a.setDefault(column, nil)
}

// changeDefault is SET DEFAULT, or DROP DEFAULT if node is nil.
func (a *alteration) changeDefault(column *catalog.Column, node *pg_query.Node) error {
	what, instead := "an identity", "IDENTITY"
	if column.Generated {
		what, instead = "a generated", "EXPRESSION"
	} else if column.Identity == 0 {
		return a.setDefault(column, node)
	}
	err := pgerr.New(pgerr.SyntaxError, `column "%s" of relation "%s" is %s column`, column.Name, a.table.Name, what)
	if node == nil {
		return err.WithHint("Use ALTER TABLE ... ALTER COLUMN ... DROP %s instead.", instead)
	}
	return err
}

// generatedFrom lists the generated columns of a table that read a column.
func (c *command) generatedFrom(table *catalog.Relation, column int) (readers []int, err error) {
	for i := range table.Columns {
		if !table.Columns[i].Generated {
			continue
		}
		generated, err := binder.Generation(c.Binder, table, i)
		if err != nil {
			return nil, err
		}
		if slices.Contains(generated.Reads, column) {
			readers = append(readers, i)
		}
	}
	return readers, nil
}

// dropGeneratedFrom reports the generated columns that go with a column, and under CASCADE drops them.
func (a *alteration) dropGeneratedFrom(column int, behavior pg_query.DropBehavior) (cascades []cascade, err error) {
	readers, err := a.generatedFrom(a.table, column)
	for _, i := range slices.Backward(readers) {
		reader := a.table.Columns[i]
		cascades = append(cascades, cascade{a.describeColumn(a.table, reader), a.describeColumn(a.table, a.table.Columns[column]), a.table.OID})
		if behavior == pg_query.DropBehavior_DROP_CASCADE && err == nil {
			err = a.dropColumn(&pg_query.AlterTableCmd{Name: reader.Name, Behavior: behavior})
		}
	}
	return cascades, err
}

// checkRetypable comes before a change of a column's type, whose USING may be nil.
func (a *alteration) checkRetypable(i int, using *pg_query.Node) error {
	column := a.table.Columns[i]
	if column.Generated && using != nil {
		return pgerr.New(pgerr.InvalidColumnDefinition, "cannot specify USING when altering type of generated column").
			WithDetail(`Column "%s" is a generated column.`, column.Name)
	}
	readers, err := a.generatedFrom(a.table, i)
	if len(readers) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a generated column").
			WithDetail(`Column "%s" is used by generated column "%s".`, column.Name, a.table.Columns[readers[0]].Name)
	}
	return err
}

// checkActionsOnGenerated refuses a foreign key whose actions would assign to a generated column.
func checkActionsOnGenerated(table *catalog.Relation, columns []int, r *catalog.Reference) error {
	sets := func(action catalog.Action) bool { return action == catalog.SetNull || action == catalog.SetDefault }
	const message = "invalid %s action for foreign key constraint containing generated column"
	switch {
	case !slices.ContainsFunc(columns, func(i int) bool { return table.Columns[i].Generated }):
	case sets(r.OnUpdate) || r.OnUpdate == catalog.Cascade:
		return pgerr.New(pgerr.SyntaxError, message, "ON UPDATE")
	case sets(r.OnDelete):
		return pgerr.New(pgerr.SyntaxError, message, "ON DELETE")
	}
	return nil
}
