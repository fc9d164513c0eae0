package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func (c *command) createTrigger(stmt *pg_query.CreateTrigStmt) error {
	table, err := c.openPermitted(stmt.Relation, storage.ShareRowExclusive, acl.Trigger)
	if err != nil {
		return err
	}
	t := catalog.Trigger{
		Name: stmt.Trigname, Args: words(stmt.Args), Timing: catalog.TriggerTiming(stmt.Timing), Events: catalog.TriggerEvent(stmt.Events),
		ForEachRow: stmt.Row, Firing: catalog.FiresOnOrigin, Deferrable: stmt.Deferrable, InitiallyDeferred: stmt.Initdeferred,
	}
	if err := cmp.Or(checkTriggerRelation(table, &t, stmt), checkNotSystem(table), c.checkOwn("create triggers on", table)); err != nil {
		return err
	}
	if stmt.Constrrel != nil {
		from, err := c.openPermitted(stmt.Constrrel, storage.AccessShare, acl.Trigger)
		if err != nil {
			return err
		}
		t.From = from.OID
	}
	if err := cmp.Or(checkTriggerKind(&t, stmt), nameTransitions(table, &t, stmt)); err != nil {
		return err
	}
	if stmt.WhenClause != nil {
		condition, err := binder.BindTriggerCondition(c.Binder, stmt.WhenClause, table, &t)
		if err != nil {
			return err
		}
		t.When, t.WhenColumns, t.WhenUses = condition.SQL, condition.Columns, condition.Uses
	}
	if t.Function, err = c.triggerFunction(stmt.Funcname); err != nil {
		return err
	}
	for _, name := range words(stmt.Columns) {
		switch column := table.FindColumn(name); {
		case column < 0:
			return undefinedColumn(table, name)
		case slices.Contains(t.Columns, column):
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
		default:
			t.Columns = append(t.Columns, column)
		}
	}
	return c.addTrigger(table, t, stmt.Isconstraint, stmt.Replace)
}

func errRelationIs(code pgerr.Code, table *catalog.Relation, what, detail string) error {
	return pgerr.New(code, `"%s" is %s`, table.Name, what).WithDetail("%s", detail)
}

func checkTriggerRelation(table *catalog.Relation, t *catalog.Trigger, stmt *pg_query.CreateTrigStmt) error {
	switch view := table.Kind == catalog.KindView; {
	case !view && table.Kind != catalog.KindTable:
		return wrongKind(table, `relation "%s" cannot have triggers`, table.Name)
	case !view && t.Timing == catalog.InsteadOf:
		return errRelationIs(pgerr.WrongObjectType, table, "a table", "Tables cannot have INSTEAD OF triggers.")
	case table.Partitioning != nil && t.ForEachRow && len(stmt.TransitionRels) > 0:
		return errRelationIs(pgerr.FeatureNotSupported, table, "a partitioned table", "ROW triggers with transition tables are not supported on partitioned tables.")
	case view && t.Timing != catalog.InsteadOf && t.ForEachRow:
		return errRelationIs(pgerr.WrongObjectType, table, "a view", "Views cannot have row-level BEFORE or AFTER triggers.")
	case view && t.Events&catalog.OnTruncate != 0:
		return errRelationIs(pgerr.WrongObjectType, table, "a view", "Views cannot have TRUNCATE triggers.")
	}
	return nil
}

func checkTriggerKind(t *catalog.Trigger, stmt *pg_query.CreateTrigStmt) error {
	var problem string
	switch {
	case t.ForEachRow && t.Events&catalog.OnTruncate != 0:
		problem = "TRUNCATE FOR EACH ROW triggers are not supported"
	case t.Timing != catalog.InsteadOf:
		return nil
	case !t.ForEachRow:
		problem = "INSTEAD OF triggers must be FOR EACH ROW"
	case stmt.WhenClause != nil:
		problem = "INSTEAD OF triggers cannot have WHEN conditions"
	case len(stmt.Columns) > 0:
		problem = "INSTEAD OF triggers cannot have column lists"
	default:
		return nil
	}
	return pgerr.New(pgerr.FeatureNotSupported, "%s", problem)
}

// nameTransitions takes in the REFERENCING clause.
func nameTransitions(table *catalog.Relation, t *catalog.Trigger, stmt *pg_query.CreateTrigStmt) error {
	for _, node := range stmt.TransitionRels {
		transition := node.GetTriggerTransition()
		name, which, never, others := &t.OldTable, "OLD", catalog.OnInsert, "a DELETE"
		if transition.IsNew {
			name, which, never, others = &t.NewTable, "NEW", catalog.OnDelete, "an INSERT"
		}
		switch {
		case !transition.IsTable:
			return pgerr.New(pgerr.FeatureNotSupported, "ROW variable naming in the REFERENCING clause is not supported").
				WithHint("Use OLD TABLE or NEW TABLE for naming transition tables.")
		case table.Kind == catalog.KindView:
			return errRelationIs(pgerr.WrongObjectType, table, "a view", "Triggers on views cannot have transition tables.")
		case t.ForEachRow && table.Partition != nil:
			return errTransitionsOnPartition()
		case t.ForEachRow && len(table.Inherits) > 0:
			return pgerr.New(pgerr.FeatureNotSupported, heirTransitions)
		case t.Timing != catalog.After:
			return pgerr.New(pgerr.InvalidObjectDefinition, "transition table name can only be specified for an AFTER trigger")
		case t.Events&catalog.OnTruncate != 0:
			return pgerr.New(pgerr.FeatureNotSupported, "TRUNCATE triggers with transition tables are not supported")
		case t.Events&(t.Events-1) != 0:
			return pgerr.New(pgerr.FeatureNotSupported, "transition tables cannot be specified for triggers with more than one event")
		case len(stmt.Columns) > 0:
			return pgerr.New(pgerr.FeatureNotSupported, "transition tables cannot be specified for triggers with column lists")
		case t.Events == never:
			return pgerr.New(pgerr.InvalidObjectDefinition, "%s TABLE can only be specified for %s or UPDATE trigger", which, others)
		case *name != "":
			return pgerr.New(pgerr.InvalidObjectDefinition, "%s TABLE cannot be specified multiple times", which)
		}
		*name = transition.Name
	}
	if t.OldTable != "" && t.OldTable == t.NewTable {
		return pgerr.New(pgerr.InvalidObjectDefinition, "OLD TABLE name and NEW TABLE name cannot be the same")
	}
	return nil
}

func errTransitionsOnPartition() *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "ROW triggers with transition tables are not supported on partitions")
}

func (c *command) triggerFunction(name []*pg_query.Node) (types.OID, error) {
	f, err := c.lockFunction(pg_query.ObjectType_OBJECT_FUNCTION, &pg_query.ObjectWithArgs{Objname: name}, storage.AccessShare)
	parts := words(name)
	switch builtin, overloads := pgerr.Is(err, pgerr.DependentObjectsStillExist), c.Binder.Registry.Funcs(parts[len(parts)-1]); {
	case builtin && len(overloads) == 1 && overloads[0].Result == types.Trigger:
		return overloads[0].OID, nil
	case err != nil && !builtin:
		return 0, err
	case builtin || f.Result.Type != types.Trigger:
		return 0, pgerr.New(pgerr.InvalidObjectDefinition, "function %s must return type trigger", strings.Join(parts, "."))
	case f.Language != catalog.PLpgSQL:
		return 0, pgerr.Unsupported("a trigger function in another language than PL/pgSQL")
	}
	return f.OID, c.require(f, acl.Execute)
}

func errTriggerIs(table *catalog.Relation, name, what string) error {
	return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" %s`, name, table.Name, what)
}

// addTrigger gives a locked relation a trigger, and its partitions copies of one that is for each row.
func (c *command) addTrigger(table *catalog.Relation, t catalog.Trigger, isConstraint, replace bool) (err error) {
	table = c.snapshot().Relation(table.OID).Clone()
	switch i := table.FindTrigger(t.Name); {
	case i < 0:
		if t.OID, err = c.editor.NewOID(); err != nil {
			return err
		}
	case !replace:
		return errTriggerIs(table, t.Name, "already exists")
	case table.Triggers[i].Parent != 0 && t.Parent == 0:
		return errTriggerIs(table, t.Name, "is an internal or a child trigger")
	case table.Triggers[i].Constraint != 0:
		return errTriggerIs(table, t.Name, "is a constraint trigger")
	default:
		if t.OID = table.Triggers[i].OID; !t.ForEachRow {
			err = c.eachCopy(table, t.OID, storage.ShareRowExclusive, c.removeTrigger)
		}
		table.Triggers = slices.Delete(table.Triggers, i, i+1)
	}
	if isConstraint && err == nil {
		if hasConstraint(table, t.Name) {
			return duplicateConstraint(table, t.Name)
		}
		t.Constraint, err = c.editor.NewOID()
		table.Constraints = append(table.Constraints, catalog.Constraint{OID: t.Constraint, Name: t.Name, Kind: catalog.ConstraintTrigger})
	}
	if err != nil {
		return err
	}
	table.Triggers = append(table.Triggers, t)
	if err := c.putTriggers(table); err != nil || !t.ForEachRow {
		return err
	}
	return c.eachPartition(table, storage.ShareRowExclusive, func(partition *catalog.Relation) error {
		return c.copyTrigger(table, partition, t, replace)
	})
}

// putTriggers stores a clone of a locked relation whose triggers have changed.
func (c *command) putTriggers(table *catalog.Relation) error {
	slices.SortFunc(table.Triggers, func(a, b catalog.Trigger) int { return strings.Compare(a.Name, b.Name) })
	return c.editor.Put(table)
}
