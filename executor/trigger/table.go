package trigger

import (
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr/builtin/textsearch"
	"github.com/pgcalf/pgcalf/types"
)

// Table is the triggers of a table or a view, ready to fire.
type Table struct {
	*catalog.Relation
	statement *Statement
	lists     [4]lists // by event
	family    family
	target    *Target
	updated   []int // the target's, as the table's own columns

	packable               []int // the columns that may be packed
	generated              []int
	changedBy              string
	newRow, oldRow, result []types.Value
	arena                  types.Arena
	vectors                []types.Vector // of one row
	changed                []int
	values                 []*types.Vector

	mappedTo *Table
	mapping  []int // from its columns
	filler   types.Vector
}

// family says what kinds of trigger a table and its partitions have among them.
type family struct{ any, forEachRow, intercepts bool }

func (f *family) include(member *catalog.Relation) {
	for _, trigger := range member.Triggers {
		f.any, f.forEachRow = true, f.forEachRow || trigger.ForEachRow
	}
	f.intercepts = f.intercepts || member.InterceptsRows()
}

// lists has the triggers for one event, in the order of their names. Those of INSTEAD OF are in beforeRow.
type lists struct{ beforeStatement, beforeRow, afterRow, afterStatement []*armed }

func (t *Table) on(command catalog.TriggerEvent) *lists {
	events := catalog.TriggerEvents()
	return &t.lists[slices.Index(events[:], command)]
}

// armed is a trigger for one of its events.
type armed struct {
	*catalog.Trigger
	table    *Table
	event    catalog.TriggerEvent
	function Function   // made at the first call
	when     *condition // likewise
}

// table returns the triggers that a relation has now.
func (s *Statement) table(oid types.OID) *Table {
	if newest := s.Session.Catalog(); newest != s.catalog {
		s.catalog, s.tables = newest, map[types.OID]*Table{}
	}
	t := s.tables[oid]
	if t == nil {
		t = s.newTable(s.catalog.Relation(oid))
		s.tables[oid] = t
	}
	return t
}

func (s *Statement) newTable(relation *catalog.Relation) *Table {
	t := &Table{Relation: relation, statement: s}
	for _, member := range s.catalog.Hierarchy(relation) {
		t.family.include(member)
	}
	for i := range relation.Triggers {
		for _, command := range catalog.TriggerEvents() {
			if trigger := &relation.Triggers[i]; trigger.Events&command != 0 {
				t.on(command).add(&armed{Trigger: trigger, table: t, event: command})
			}
		}
	}
	if width := len(relation.Columns); len(relation.Triggers) > 0 {
		t.newRow, t.oldRow, t.result = make([]types.Value, width), make([]types.Value, width), make([]types.Value, width)
		t.vectors, t.values = make([]types.Vector, width), make([]*types.Vector, 0, width) // Nil would mean a skipped row.
	}
	for i, column := range relation.Columns {
		if column.Type.Kind == types.KindBytes {
			t.packable = append(t.packable, i)
		}
		if column.Generated {
			t.generated = append(t.generated, i)
		}
	}
	return t
}

func (l *lists) add(a *armed) {
	switch after := a.Timing == catalog.After; {
	case a.ForEachRow && after:
		l.afterRow = append(l.afterRow, a)
	case a.ForEachRow:
		l.beforeRow = append(l.beforeRow, a)
	case after:
		l.afterStatement = append(l.afterStatement, a)
	default:
		l.beforeStatement = append(l.beforeStatement, a)
	}
}

// applies reports whether the trigger is enabled, and for an UPDATE whether one of its columns is assigned.
func (a *armed) applies(updated []int) bool {
	replica := a.table.statement.Session.Settings().ActsAsReplica()
	if a.Firing == catalog.FiresNever || a.Firing != catalog.FiresAlways && replica != (a.Firing == catalog.FiresOnReplica) {
		return false
	}
	return a.event != catalog.OnUpdate || len(a.Columns) == 0 ||
		slices.ContainsFunc(a.Columns, func(column int) bool { return slices.Contains(updated, column) })
}

// firesFor is applies, with the trigger's condition on one row.
func (a *armed) firesFor(updated []int, newRow, oldRow []types.Value) (bool, error) {
	if applies := a.applies(updated); !applies || a.When == "" {
		return applies, nil
	}
	return a.holdsFor(newRow, oldRow)
}

func (t *Table) fireStatement(timing catalog.TriggerTiming, command catalog.TriggerEvent, updated []int) error {
	list := t.on(command).beforeStatement
	if timing == catalog.After {
		list = t.on(command).afterStatement
	}
	for _, a := range list {
		fires, err := a.firesFor(updated, nil, nil)
		if fires {
			_, err = a.call(nil, nil, nil, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *armed) call(newRow, oldRow, result []types.Value, tables *Transitions) (returnedRow bool, err error) {
	s := a.table.statement
	switch {
	case a.function != nil:
	case a.Function == catalog.SuppressRedundantUpdates:
		a.function = suppressor{a}
	case a.Function == textsearch.UpdateTrigger || a.Function == textsearch.UpdateTriggerColumn:
		a.function = &vectorUpdater{armed: a}
	default:
		a.function = s.Session.Function(a.table.Relation, a.Trigger, a.event)
	}
	if err := a.expand(newRow, oldRow); err != nil {
		return false, err
	}
	if s.profile != nil {
		defer s.profile.count(a, time.Now())
	}
	s.running = a.table.OID
	defer func() { s.running = 0 }()
	return a.function.Call(newRow, oldRow, result, tables)
}
