package trigger

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Session is what a Statement needs of its session.
type Session interface {
	// Catalog returns the newest catalog, with the transaction's own changes.
	Catalog() *catalog.Snapshot
	Settings() *settings.Values
	Database() *storage.Database
	Binder() *binder.Context
	// Function readies the function of a trigger, which is not built in, for one kind of event.
	Function(*catalog.Relation, *catalog.Trigger, catalog.TriggerEvent) Function
}

// Function is a trigger's function. A row has a value for each of the table's columns.
type Function interface {
	// Reads is false only if all that the function does with a column is to return it.
	Reads(column int) bool
	// Call copies the row that the function returns, if it does, to result. The others may be nil too.
	Call(newRow, oldRow, result []types.Value, tables *Transitions) (returnedRow bool, err error)
}

// Statement fires the triggers of one statement after another. A nil Statement fires none.
type Statement struct {
	Session Session
	Env     *expr.Env
	Events  *event.Queue

	profile    *Profile // or nil
	catalog    *catalog.Snapshot
	tables     map[types.OID]*Table // as they are there
	holdsLarge bool                 // in the buffers of some

	targets []*Target
	groups  []*group
	pending []*group // those with AFTER STATEMENT triggers due, in their order
	kept    event.Tables
	running types.OID // the table whose trigger is being called
	heads   []head
}

// A group is the commands of one kind on one table that share statement triggers and transition tables. It
// takes in more until a trigger has seen those tables.
type group struct {
	table       types.OID
	event       catalog.TriggerEvent
	first       int64 // the least serial number of its events
	closed      bool
	transitions *Transitions // or nil

	due    []*armed
	serial int64 // of those
}

// Concern reports whether writing a relation may fire a trigger, or is to be kept from those of another write.
func Concern(relation *catalog.Relation) bool {
	return len(relation.Triggers) > 0 || relation.Partitioning != nil || relation.Partition != nil || relation.InHierarchy()
}

// Begin starts the commands that write a relation, and fires their BEFORE STATEMENT triggers. Updated are the
// columns that an UPDATE among them assigns. The target is nil if no trigger can be involved.
func (s *Statement) Begin(relation *catalog.Relation, events catalog.TriggerEvent, updated []int) (*Target, error) {
	if s == nil || !Concern(relation) {
		return nil, nil
	}
	table := s.table(relation.OID)
	if !table.family.any && len(s.targets) == 0 && relation.Partitioning == nil && !relation.HasHeirs {
		return nil, nil
	}
	t := grow(&s.targets)
	*t = Target{table: table, family: table.family, updated: updated, row: t.row}
	for i, command := range commands {
		if events&command == 0 {
			continue
		}
		if t.groups[i] = s.findGroup(table.OID, command, s.Events.Number(0)); t.groups[i] != nil && !t.groups[i].closed {
			continue
		}
		t.groups[i] = s.newGroup(table, command)
		if err := table.fireStatement(catalog.Before, command, updated); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// commands is the order of BEFORE STATEMENT triggers, and the reverse of that of AFTER STATEMENT triggers.
var commands = [...]catalog.TriggerEvent{catalog.OnInsert, catalog.OnUpdate, catalog.OnDelete}

// grow adds an item to a list, and uses again one that the list once had.
func grow[T any](list *[]*T) *T {
	n := len(*list)
	if *list = slices.Grow(*list, 1)[:n+1]; (*list)[n] == nil {
		(*list)[n] = new(T)
	}
	return (*list)[n]
}

// findGroup returns the group that an event with some serial number would belong to, or nil.
func (s *Statement) findGroup(table types.OID, command catalog.TriggerEvent, serial int64) *group {
	for _, g := range slices.Backward(s.groups) {
		if g.table == table && g.event == command && g.first <= serial {
			return g
		}
	}
	return nil
}

func (s *Statement) newGroup(table *Table, command catalog.TriggerEvent) *group {
	g := grow(&s.groups)
	*g = group{table: table.OID, event: command, first: s.Events.Number(0), transitions: s.newTransitions(table, command), due: g.due[:0]}
	return g
}

// End follows the last write of the latest target, and queues its AFTER STATEMENT triggers. Those that an
// earlier command of the same group has queued move behind it.
func (s *Statement) End(t *Target) error {
	if t == nil {
		return nil
	}
	s.targets = s.targets[:len(s.targets)-1]
	for i := len(commands) - 1; i >= 0; i-- {
		g := t.groups[i]
		if g == nil {
			continue
		}
		g.due, s.pending = g.due[:0], slices.DeleteFunc(s.pending, func(other *group) bool { return other == g })
		for _, a := range t.table.on(g.event).afterStatement {
			if fires, err := a.firesFor(t.updated, nil, nil); err != nil {
				return err
			} else if fires {
				g.due = append(g.due, a)
			}
		}
		if len(g.due) > 0 {
			g.serial, s.pending = s.Events.Number(1), append(s.pending, g)
		}
	}
	return nil
}

// FireTruncate fires the TRUNCATE triggers of some tables. They count as in use until Clear.
func (s *Statement) FireTruncate(timing catalog.TriggerTiming, relations []*catalog.Relation) error {
	if !slices.ContainsFunc(relations, func(r *catalog.Relation) bool { return len(r.Triggers) > 0 }) {
		return nil
	}
	for _, relation := range relations {
		s.newGroup(s.table(relation.OID), catalog.OnTruncate)
	}
	for _, relation := range relations {
		if err := s.table(relation.OID).fireStatement(timing, catalog.OnTruncate, nil); err != nil {
			return err
		}
	}
	return nil
}

// Pending reports whether AFTER STATEMENT triggers are due.
func (s *Statement) Pending() bool { return s != nil && len(s.pending) > 0 }

// Firing reports whether a trigger function is running.
func (s *Statement) Firing() bool { return s.running != 0 }

// Uses reports whether the statement writes a table, or has events for it.
func (s *Statement) Uses(table *catalog.Relation) bool {
	snapshot := s.Session.Catalog()
	return s.running == table.OID || s.Events.Concerns(table.OID) ||
		slices.ContainsFunc(s.groups, func(g *group) bool { return snapshot.Within(table, g.table) })
}

// Clear ends the statement, and drops its events.
func (s *Statement) Clear() {
	if s == nil || len(s.groups) == 0 {
		return
	}
	for _, g := range s.groups {
		if g.transitions != nil {
			*g.transitions, g.transitions = Transitions{}, nil
		}
	}
	if s.holdsLarge {
		s.catalog, s.tables, s.holdsLarge, s.targets, s.groups, s.heads = nil, nil, false, nil, nil, nil
	}
	const kept = 16
	if len(s.groups) > kept {
		s.groups = nil
	}
	s.targets, s.groups, s.pending = s.targets[:0], s.groups[:0], s.pending[:0]
	s.kept.Clear()
}
