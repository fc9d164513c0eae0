package trigger

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/types"
)

// Follows reports whether After has anything to do for a command.
func (t *Table) Follows(command catalog.TriggerEvent) bool {
	return len(t.on(command).afterRow) > 0 || t.target.transitions(command) != nil || t.target.keepsRows() && command != catalog.OnDelete
}

// After takes n rows that a command has written, whose events are numbered from serial. The old rows are nil
// for INSERT, and the new for DELETE.
func (t *Table) After(command catalog.TriggerEvent, serial int64, newRows, oldRows []*types.Vector, n int) error {
	if t.target.keepsRows() && newRows != nil {
		t.target.row = t.inTargetOrder(t.target.row[:0], newRows, n)
	}
	if tables := t.target.transitions(command); tables != nil {
		if err := cmp.Or(t.capture(tables.newRows, newRows, n), t.capture(tables.oldRows, oldRows, n)); err != nil {
			return err
		}
	}
	s := t.statement
	t.values = append(append(t.values[:0], newRows...), oldRows...)
	for _, a := range t.on(command).afterRow {
		if !a.applies(t.updated) {
			continue
		}
		sel, err := a.selectRows(newRows, oldRows, n)
		if err == nil && len(sel) > 0 {
			key := event.Trigger{Table: t.OID, Constraint: a.eventID(), Kind: event.RowInserted + event.Kind(slices.Index(commands[:], command))}
			run := s.Events.RunOfTrigger(key, a.Deferrable, a.InitiallyDeferred, s.Session.Database().Engine(), s.Session.Settings().WorkMem)
			err = run.Add(serial, t.values, sel)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eventID is what SET CONSTRAINTS knows the trigger's events by.
func (a *armed) eventID() types.OID { return cmp.Or(a.Constraint, a.OID) }

// Constraints checks and enforces keys.
type Constraints interface {
	// HandleKeys handles the events of some runs whose serial numbers are below before.
	HandleKeys(runs []*event.Run, before int64) error
}

// constraintName is where the events of constraints come among the triggers of a row.
const constraintName = "RI_ConstraintTrigger"

// A head is the next event of a row trigger.
type head struct {
	serial int64
	*armed
	run *event.Run
}

func (h head) compare(other head) int {
	if h.serial != other.serial {
		return cmp.Compare(h.serial, other.serial)
	}
	return strings.Compare(h.Name, other.Name)
}

// A round is the handling of the events that were queued before it began.
type round struct {
	*Statement
	constraints Constraints
	keys        []*event.Run
	nextKey     int64
	end         int64
}

// Handle handles the events that are due in some runs, and the AFTER STATEMENT triggers. Those that it
// causes are left for the next call.
func (s *Statement) Handle(runs []*event.Run, constraints Constraints) error {
	if !s.Pending() && !slices.ContainsFunc(runs, (*event.Run).IsForTrigger) {
		return constraints.HandleKeys(runs, math.MaxInt64)
	}
	r := round{Statement: s, constraints: constraints, end: s.Events.Number(0)}
	s.heads = s.heads[:0]
	for _, run := range runs {
		if !run.IsForTrigger() {
			r.keys = append(r.keys, run)
		} else if a := s.findArmed(run); a == nil { // It has been dropped.
			run.Skip()
		} else if err := r.enqueue(head{armed: a, run: run}); err != nil {
			return err
		}
	}
	for more := true; more; {
		err := s.Env.Interrupted()
		if err == nil {
			more, err = r.step()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Statement) findArmed(run *event.Run) *armed {
	if s.Session.Catalog().Relation(run.Table) == nil {
		return nil
	}
	for _, a := range s.table(run.Table).on(commands[run.Kind-event.RowInserted]).afterRow {
		if a.eventID() == run.Constraint {
			return a
		}
	}
	return nil
}

// enqueue puts a run's next event, if the round has one, in its place among the heads. The first is last.
func (r *round) enqueue(h head) (err error) {
	if h.serial, err = h.run.NextSerial(); err == nil && h.serial < r.end {
		i, _ := slices.BinarySearchFunc(r.heads, h, func(a, b head) int { return b.compare(a) })
		r.heads = slices.Insert(r.heads, i, h)
	}
	return err
}

// step fires the next trigger, or handles the events of constraints that come before it.
func (r *round) step() (more bool, err error) {
	before, isRow := r.end, false
	if len(r.pending) > 0 {
		before = min(before, r.pending[0].serial)
	}
	if last := len(r.heads) - 1; last >= 0 && r.heads[last].serial < before {
		if before, isRow = r.heads[last].serial, true; r.heads[last].Name > constraintName {
			before++
		}
	}
	switch {
	case len(r.keys) > 0 && r.nextKey < before:
		if err = r.constraints.HandleKeys(r.keys, before); err == nil {
			r.nextKey, err = event.NextSerial(r.keys)
		}
		return true, err
	case isRow:
		return true, r.fireRow()
	case before < r.end:
		return true, r.fireStatement()
	}
	return false, nil
}

func (r *round) fireRow() error {
	h := r.heads[len(r.heads)-1]
	r.heads = r.heads[:len(r.heads)-1]
	w, err := h.run.Peek(math.MaxInt64, 1)
	if err != nil {
		return err
	}
	if w.First == w.End || w.Serials[w.First] != h.serial { // A trigger's SET CONSTRAINTS has fired it.
		return r.enqueue(h)
	}
	t := h.table
	var newRow, oldRow []types.Value
	if h.event != catalog.OnDelete {
		newRow = t.newRow
		t.load(newRow, w.Values, w.First)
	}
	if h.event != catalog.OnInsert {
		oldRow = t.oldRow
		t.load(oldRow, w.Values[len(newRow):], w.First)
	}
	h.run.Advance(1)
	var tables *Transitions
	if h.HasTransitions() {
		tables = r.findGroup(t.OID, h.event, h.serial).show()
	}
	if _, err := h.call(newRow, oldRow, nil, tables); err != nil {
		return err
	}
	return r.enqueue(h)
}

func (r *round) fireStatement() error {
	g := r.pending[0]
	a := g.due[0]
	if g.due = slices.Delete(g.due, 0, 1); len(g.due) == 0 {
		r.pending = slices.Delete(r.pending, 0, 1)
	}
	var tables *Transitions
	if a.HasTransitions() {
		tables = g.show()
	}
	_, err := a.call(nil, nil, nil, tables)
	return err
}

// show returns the transition tables, which may then grow no more.
func (g *group) show() *Transitions {
	g.closed = true
	return g.transitions
}
