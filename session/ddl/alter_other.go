package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

// knownAction has an action's name in messages, and the kinds of relation other than tables that take it.
type knownAction struct {
	name  string
	kinds string // of catalog.RelationKind
}

// knownActions has the actions that are built.
var knownActions = map[pg_query.AlterTableType]knownAction{
	pg_query.AlterTableType_AT_AddColumn:          {name: "ADD COLUMN"},
	pg_query.AlterTableType_AT_DropColumn:         {name: "DROP COLUMN"},
	pg_query.AlterTableType_AT_AddConstraint:      {name: "ADD CONSTRAINT"},
	pg_query.AlterTableType_AT_DropConstraint:     {name: "DROP CONSTRAINT"},
	pg_query.AlterTableType_AT_AlterConstraint:    {name: "ALTER CONSTRAINT"},
	pg_query.AlterTableType_AT_ValidateConstraint: {name: "VALIDATE CONSTRAINT"},
	pg_query.AlterTableType_AT_AlterColumnType:    {name: "ALTER COLUMN ... SET DATA TYPE"},
	pg_query.AlterTableType_AT_SetNotNull:         {name: "ALTER COLUMN ... SET NOT NULL"},
	pg_query.AlterTableType_AT_DropNotNull:        {name: "ALTER COLUMN ... DROP NOT NULL"},
	pg_query.AlterTableType_AT_AddIdentity:        {name: "ALTER COLUMN ... ADD IDENTITY"},
	pg_query.AlterTableType_AT_SetIdentity:        {name: "ALTER COLUMN ... SET"},
	pg_query.AlterTableType_AT_DropIdentity:       {name: "ALTER COLUMN ... DROP IDENTITY"},
	pg_query.AlterTableType_AT_DropExpression:     {name: "ALTER COLUMN ... DROP EXPRESSION"},
	pg_query.AlterTableType_AT_DropOids:           {name: "SET WITHOUT OIDS"},
	pg_query.AlterTableType_AT_EnableRowSecurity:  {name: "ENABLE ROW SECURITY"},
	pg_query.AlterTableType_AT_DisableRowSecurity: {name: "DISABLE ROW SECURITY"},
	pg_query.AlterTableType_AT_ForceRowSecurity:   {name: "FORCE ROW SECURITY"},
	pg_query.AlterTableType_AT_NoForceRowSecurity: {name: "NO FORCE ROW SECURITY"},
	pg_query.AlterTableType_AT_AddOf:              {name: "OF"},
	pg_query.AlterTableType_AT_DropOf:             {name: "NOT OF"},
	pg_query.AlterTableType_AT_ColumnDefault:      {"ALTER COLUMN ... SET DEFAULT", "v"},
	pg_query.AlterTableType_AT_SetStorage:         {"ALTER COLUMN ... SET STORAGE", "m"},
	pg_query.AlterTableType_AT_SetCompression:     {"ALTER COLUMN ... SET COMPRESSION", "m"},
	pg_query.AlterTableType_AT_SetStatistics:      {"ALTER COLUMN ... SET STATISTICS", "mi"},
	pg_query.AlterTableType_AT_SetOptions:         {"ALTER COLUMN ... SET", "m"},
	pg_query.AlterTableType_AT_ResetOptions:       {"ALTER COLUMN ... RESET", "m"},
	pg_query.AlterTableType_AT_ClusterOn:          {"CLUSTER ON", "m"},
	pg_query.AlterTableType_AT_DropCluster:        {"SET WITHOUT CLUSTER", "m"},
	pg_query.AlterTableType_AT_ReplicaIdentity:    {"REPLICA IDENTITY", "m"},
	pg_query.AlterTableType_AT_SetAccessMethod:    {"SET ACCESS METHOD", "m"},
	pg_query.AlterTableType_AT_SetTableSpace:      {"SET TABLESPACE", "mi"},
	pg_query.AlterTableType_AT_SetRelOptions:      {"SET", "miv"},
	pg_query.AlterTableType_AT_ResetRelOptions:    {"RESET", "miv"},
	pg_query.AlterTableType_AT_SetLogged:          {"SET LOGGED", "S"},
	pg_query.AlterTableType_AT_SetUnLogged:        {"SET UNLOGGED", "S"},
}

// alterOther is ALTER TABLE on a relation that is no table.
func (c *command) alterOther(relation *catalog.Relation, actions []*pg_query.AlterTableCmd) error {
	a := &alteration{command: c, tableDefinition: tableDefinition{table: relation.Clone()}, old: relation}
	for _, action := range actions {
		switch known, built := knownActions[action.Subtype]; {
		case !built:
			return pgerr.Unsupported("%s on %s", actionWords(action), nouns[relation.Kind].withArticle)
		case !slices.Contains([]catalog.RelationKind(known.kinds), relation.Kind):
			return wrongKind(relation, `ALTER action %s cannot be performed on relation "%s"`, known.name, relation.Name)
		}
		if err := a.apply(action); err != nil {
			return err
		}
	}
	if err := cmp.Or(a.runLater(), c.checkAlteredView(a.table)); err != nil {
		return err
	}
	if relation.Sequence != nil && a.table.Unlogged != relation.Unlogged {
		return c.restartSequence(a.table, c.stateOf(relation))
	}
	return c.editor.Put(a.table)
}

// parametersOf returns the storage parameters that a relation takes.
func parametersOf(relation *catalog.Relation) map[string]parameter {
	switch {
	case relation.Kind == catalog.KindView:
		return viewParameters
	case relation.Index == nil:
		return tableParameters
	}
	return indexMethods[relation.Index.Method()].parameters
}

// addViewDefaults takes in the column defaults of a view that name an object, if its query does not.
func (d *deletion) addViewDefaults(view *catalog.Relation, object catalog.Object, cause string) (onlyDefaults bool) {
	isOfType := func(column catalog.Column) bool { return column.Type.Definer == object.ID() }
	if view.Schema == object.ID() || slices.Contains(view.Uses, object.ID()) || slices.ContainsFunc(view.Columns, isOfType) {
		return false
	}
	parts := d.removeParts(view.Clone(), object)
	for _, part := range slices.Backward(parts) {
		d.cascades = append(d.cascades, cascade{part, cause, view.OID})
	}
	d.steps = append(d.steps, func() error {
		if d.seen[view.OID] {
			return nil
		}
		view := d.snapshot().Relation(view.OID).Clone()
		d.removeParts(view, object)
		return d.editor.Put(view)
	})
	return len(parts) > 0
}

// keepDefaults gives a view the column defaults and the triggers of the one that it replaces.
func keepDefaults(old, view *catalog.Relation) {
	view.Triggers = old.Triggers
	for i, was := range old.Columns[:min(len(old.Columns), len(view.Columns))] {
		column := &view.Columns[i]
		column.Default, column.DefaultOID, column.DefaultUses = was.Default, was.DefaultOID, was.DefaultUses
	}
}
