package trigger

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Transitions are the rows that the commands of a group have written. They last as long as the statement.
type Transitions struct {
	table            types.OID
	newRows, oldRows *event.Run // nil if no trigger asks for them
}

func (s *Statement) newTransitions(table *Table, command catalog.TriggerEvent) *Transitions {
	rowsFor := func(named func(*armed) bool) *event.Run {
		if l := table.on(command); !slices.ContainsFunc(l.afterRow, named) && !slices.ContainsFunc(l.afterStatement, named) {
			return nil
		}
		return s.kept.Add(s.Session.Database().Engine(), s.Session.Settings().WorkMem)
	}
	newRows, oldRows := rowsFor(func(a *armed) bool { return a.NewTable != "" }), rowsFor(func(a *armed) bool { return a.OldTable != "" })
	if newRows == nil && oldRows == nil {
		return nil
	}
	return &Transitions{table.OID, newRows, oldRows}
}

func (t *Table) capture(into *event.Run, columns []*types.Vector, n int) error {
	if into == nil || columns == nil {
		return nil
	}
	t.values = t.inTargetOrder(t.values[:0], columns, n)
	return into.Add(0, t.values, types.All(n))
}

// Check fails unless these have the old or new rows of a table. They are gone for a cursor that outlives its trigger.
func (t *Transitions) Check(table types.OID, old bool) error {
	if t == nil || t.table != table || t.rows(old) == nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "a transition table cannot be read outside its trigger")
	}
	return nil
}

func (t *Transitions) rows(old bool) *event.Run {
	if old {
		return t.oldRows
	}
	return t.newRows
}

// Read returns some of the rows, from one on. The window is empty at their end.
func (t *Transitions) Read(old bool, row int) (event.Window, error) { return t.rows(old).From(row) }
