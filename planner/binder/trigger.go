package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

const inTriggerWhen clause = "trigger WHEN conditions"

// TriggerCondition is the WHEN of a trigger.
type TriggerCondition struct {
	expr.Expr
	old, new *query.Table
}

// Find says which row a column is of, and where it is among the table's. That is -1 for tableoid.
func (t TriggerCondition) Find(id expr.ColumnID) (old bool, column int) {
	if old = slices.Contains(t.old.AllColumns(), id); old {
		return true, slices.Index(t.old.Columns, id)
	}
	return false, slices.Index(t.new.Columns, id)
}

// Namer returns the names of the columns, as they are in a version of the table.
func (t TriggerCondition) Namer(table *catalog.Relation) func(expr.ColumnID) string {
	return func(id expr.ColumnID) string {
		old, column := t.Find(id)
		row, name := "new.", "tableoid"
		if old {
			row = "old."
		}
		if column >= 0 {
			name = types.QuoteIdentifier(table.Columns[column].Name)
		}
		return row + name
	}
}

func (b *binder) triggerCondition(node *pg.Node, rel *catalog.Relation) (t TriggerCondition, err error) {
	show := func(name string) *query.Table {
		table, item := b.scan(rel, name)
		item.aliased, item.system = true, []rangeColumn{{"tableoid", b.column(table.TableOID)}}
		b.scope.show(item)
		return table
	}
	t.old, t.new = show("old"), show("new")
	t.Expr, err = b.conditionIn(inTriggerWhen, node)
	return t, err
}

// StoredTriggerCondition binds the condition that the catalog keeps for a trigger.
func StoredTriggerCondition(c *Context, rel *catalog.Relation, trigger *catalog.Trigger) (TriggerCondition, error) {
	node, err := parser.ParseExpr(trigger.When)
	if err != nil {
		return TriggerCondition{}, unplaced(err)
	}
	b := newBinder(c)
	b.calls.stored = true
	b.enter(b.isolatedScope())
	t, err := b.triggerCondition(node, rel)
	return t, unplaced(err)
}

// BindTriggerCondition checks the condition of a new trigger.
func BindTriggerCondition(c *Context, node *pg.Node, rel *catalog.Relation, trigger *catalog.Trigger) (Definition, error) {
	b := newBinder(c)
	t, err := b.triggerCondition(node, rel)
	if err != nil {
		return Definition{}, err
	}
	expr.Walk(t.Expr, func(e expr.Expr) bool {
		if problem := t.check(e, rel, trigger); problem != nil && err == nil {
			if i := slices.IndexFunc(b.references, func(v value) bool { return v.Expr == e }); i >= 0 {
				problem = problem.At(b.references[i].At)
			}
			err = problem
		}
		return err == nil
	})
	d := b.defineWith(t.Expr, t.Namer(rel))
	ids := d.Columns
	d.Columns = nil
	for _, id := range ids {
		if _, column := t.Find(expr.ColumnID(id)); column >= 0 && !slices.Contains(d.Columns, column) {
			d.Columns = append(d.Columns, column)
		}
	}
	return d, err
}

// check refuses a node that is a value which the trigger does not have.
func (t TriggerCondition) check(e expr.Expr, rel *catalog.Relation, trigger *catalog.Trigger) *pgerr.Error {
	const whole = -2
	old, column := false, whole
	if c, ok := e.(*expr.Column); ok {
		old, column = t.Find(c.ID)
	} else if row, ok := e.(*expr.Row); ok && row.Whole != "" {
		old = row.Whole == t.old.Alias
	} else {
		return nil
	}
	invalid := func(kind, what string) *pgerr.Error {
		return pgerr.New(pgerr.InvalidObjectDefinition, "%s trigger's WHEN condition cannot reference %s", kind, what)
	}
	switch {
	case !trigger.ForEachRow:
		return invalid("statement", "column values")
	case old && trigger.Events&catalog.OnInsert != 0:
		return invalid("INSERT", "OLD values")
	case old:
	case trigger.Events&catalog.OnDelete != 0:
		return invalid("DELETE", "NEW values")
	case trigger.Timing != catalog.Before:
	case column == -1:
		return pgerr.New(pgerr.FeatureNotSupported, "BEFORE trigger's WHEN condition cannot reference NEW system columns")
	case column == whole && slices.ContainsFunc(rel.Columns, func(c catalog.Column) bool { return c.Generated }):
		return invalid("BEFORE", "NEW generated columns").WithDetail("A whole-row reference is used and the table contains generated columns.")
	case column != whole && rel.Columns[column].Generated:
		return invalid("BEFORE", "NEW generated columns").WithDetail(`Column "%s" is a generated column.`, rel.Columns[column].Name)
	}
	return nil
}

func (r *reprinter) triggers(old, rel *catalog.Relation) {
	for i := range rel.Triggers {
		r.expression(&rel.Triggers[i].When, func(node *pg.Node) (Definition, error) {
			b := newBinder(r.before)
			t, err := b.triggerCondition(node, old)
			if err != nil {
				return Definition{}, err
			}
			return b.defineWith(t.Expr, t.Namer(rel)), nil
		})
	}
}

// Firing is the trigger whose function has the statement that is being bound. The zero Firing is none.
type Firing struct {
	Table   *catalog.Relation
	Trigger *catalog.Trigger
}

func (b *binder) namesTransition(n *pg.RangeVar) bool {
	t := b.Firing.Trigger
	return t != nil && n.Schemaname == "" && (n.Relname == t.OldTable || n.Relname == t.NewTable) && b.seesVariables()
}

// transitionItem binds the name of a transition table. The binding rests on the trigger's table, and so ends when that changes.
func (b *binder) transitionItem(n *pg.RangeVar) (fromItem, error) {
	of := b.Firing.Table
	if _, err := b.Catalog.Relation(&pg.RangeVar{Schemaname: b.schemaName(of), Relname: of.Name}, storage.AccessShare); err != nil {
		return fromItem{}, err
	}
	rel := &catalog.Relation{Schema: of.Schema, Name: n.Relname, Kind: catalog.KindTable, Columns: of.Columns, Computed: true}
	table, item := b.scan(rel, aliasOr(n.Alias, n.Relname))
	table.Transition, item.relation = &query.Transition{Table: of.OID, Old: n.Relname == b.Firing.Trigger.OldTable}, nil
	return single(table, item), b.rename(item, n.Alias)
}

func errTransitionWritten(n *pg.RangeVar) error {
	return pgerr.New(pgerr.FeatureNotSupported, `relation "%s" cannot be the target of a modifying statement`, n.Relname)
}

// rowsOfView returns what an UPDATE or a DELETE reads, of a view that INSTEAD OF triggers write.
func (b *binder) rowsOfView(view *catalog.Relation, alias string) (*query.Derived, error) {
	b.views = append(b.views, view)
	body, err := b.viewBody(view, false)
	return &query.Derived{Alias: alias, Query: body, View: view, Schema: b.schemaName(view)}, unplaced(err)
}
