package logical

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Merging says what a MERGE does with each row of its join. In a row with no match, the table's row id is NULL.
type Merging struct {
	On      expr.Expr
	Actions []MergeAction
}

// MergeAction is a WHEN clause, over the columns of the join.
type MergeAction struct {
	Matched   bool
	Condition expr.Expr // or nil
	Command   Command
	Assigned  []int
	Values    []expr.Expr    // for each of Assigned
	Shared    []query.Target // as in query.Assignment
}

// Exprs lists all that the actions evaluate.
func (m *Merging) Exprs() (exprs []expr.Expr) {
	for _, action := range m.Actions {
		if action.Condition != nil {
			exprs = append(exprs, action.Condition)
		}
		exprs = append(exprs, action.Values...)
		for _, row := range action.Shared {
			exprs = append(exprs, row.Expr)
		}
	}
	return exprs
}

// Recheck tells whether a newer version of the table's row still matches the same row of the source.
func (m *Merging) Recheck(table *query.Table) *Recheck {
	return &Recheck{Tables: []*query.Table{table}, Steps: []RecheckStep{{Item: Item{Expr: m.On}, IsTest: true}}}
}

func (b *builder) merge(command *query.Merge) {
	table := command.Table
	b.Used.Add(table.RowID)
	join := &Join{Kind: query.InnerJoin, Left: b.fromItem(command.Source, false), Right: b.fromItem(table.Table, true)}
	merging := &Merging{On: b.expr(command.On)}
	for _, bound := range command.Actions {
		if bound.Insert != nil {
			join.Kind = query.LeftJoin
		}
		merging.Actions = append(merging.Actions, b.mergeAction(bound))
	}
	join.On, b.Root = Conjuncts(merging.On), join
	b.modify(Merge, table, nil, nil)
	b.Modify.Merging = merging
}

func (b *builder) mergeAction(bound query.MergeAction) MergeAction {
	action := MergeAction{Matched: bound.Matched, Condition: b.expr(bound.Condition), Command: Nothing}
	switch {
	case bound.Insert != nil:
		for _, target := range bound.Insert.Source.Targets {
			b.inlined[target.ID] = b.resolve(target.Expr)
		}
		action.Command, action.Values = Insert, b.exprs(bound.Insert.Row)
	case bound.Set != nil:
		action.Command, action.Shared = Update, b.rowsOfSet(bound.Set)
		action.Assigned, action.Values = b.assignments(bound.Set)
	case bound.Deletes:
		action.Command = Delete
	}
	return action
}
