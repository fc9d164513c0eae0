package trigger

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// A condition is a compiled WHEN.
type condition struct {
	program *expr.Program
	reads   []read
	input   []*types.Vector
}

// A read is a column of OLD or NEW that a condition needs. Column -1 is tableoid.
type read struct {
	old    bool
	column int
	own    types.Vector
}

func (a *armed) condition() (*condition, error) {
	if a.when != nil {
		return a.when, nil
	}
	bound, err := binder.StoredTriggerCondition(a.table.statement.Session.Binder(), a.table.Relation, a.Trigger)
	if err != nil {
		return nil, err
	}
	c := &condition{}
	var layout expr.Layout
	expr.Walk(bound.Expr, func(e expr.Expr) bool {
		if column, ok := e.(*expr.Column); ok && !slices.Contains(layout.Columns, column.ID) {
			old, place := bound.Find(column.ID)
			layout.Columns, c.reads = append(layout.Columns, column.ID), append(c.reads, read{old: old, column: place})
		}
		return true
	})
	c.program, c.input, a.when = expr.Compile(bound.Expr, layout), make([]*types.Vector, len(c.reads)), c
	return c, nil
}

// filter returns those of n rows for which the condition is true, given a way to get their columns.
func (a *armed) filter(n int, column func(*read) *types.Vector) (types.Selection, error) {
	c, err := a.condition()
	if err != nil {
		return nil, err
	}
	for i := range c.reads {
		if r := &c.reads[i]; r.column >= 0 {
			c.input[i] = column(r)
		} else {
			r.own.Fill(types.KindInt64, types.IntValue(int64(a.table.OID)), n)
			c.input[i] = &r.own
		}
	}
	return c.program.Filter(a.table.statement.Env, c.input, types.All(n))
}

func (a *armed) holdsFor(newRow, oldRow []types.Value) (bool, error) {
	sel, err := a.filter(1, func(r *read) *types.Vector {
		if r.old {
			return a.table.store(&r.own, r.column, oldRow[r.column])
		}
		return a.table.store(&r.own, r.column, newRow[r.column])
	})
	return err == nil && len(sel) > 0, err
}

func (a *armed) selectRows(newRows, oldRows []*types.Vector, n int) (types.Selection, error) {
	if a.When == "" {
		return types.All(n), nil
	}
	return a.filter(n, func(r *read) *types.Vector {
		if r.old {
			return oldRows[r.column]
		}
		return newRows[r.column]
	})
}
