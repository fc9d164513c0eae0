package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// TriggerEvent is a set of commands, as bits of pg_trigger.tgtype.
type TriggerEvent uint8

// The events.
const (
	OnInsert TriggerEvent = 4 << iota
	OnDelete
	OnUpdate
	OnTruncate
)

// TriggerEvents lists the events in the order in which a definition names them.
func TriggerEvents() [4]TriggerEvent {
	return [...]TriggerEvent{OnInsert, OnDelete, OnUpdate, OnTruncate}
}

// String spells a single event.
func (e TriggerEvent) String() string {
	return [...]string{OnInsert: "INSERT", OnDelete: "DELETE", OnUpdate: "UPDATE", OnTruncate: "TRUNCATE"}[e]
}

// TriggerTiming is when a trigger fires, as bits of pg_trigger.tgtype.
type TriggerTiming uint8

// The timings.
const (
	After     TriggerTiming = 0
	Before    TriggerTiming = 2
	InsteadOf TriggerTiming = 64
)

func (t TriggerTiming) String() string {
	switch t {
	case Before:
		return "BEFORE"
	case After:
		return "AFTER"
	}
	return "INSTEAD OF"
}

// TriggerFiring is pg_trigger.tgenabled: under which session_replication_role a trigger fires.
type TriggerFiring byte

// The choices of ENABLE and DISABLE TRIGGER.
const (
	FiresOnOrigin  TriggerFiring = 'O'
	FiresOnReplica TriggerFiring = 'R'
	FiresAlways    TriggerFiring = 'A'
	FiresNever     TriggerFiring = 'D'
)

// ConstraintTrigger is the kind of a constraint that only names a trigger for SET CONSTRAINTS.
const ConstraintTrigger ConstraintKind = 't'

// SuppressRedundantUpdates is the OID of a trigger function that is built in.
const SuppressRedundantUpdates types.OID = 1291

// Trigger is a trigger on a table or a view. Clones of the relation share its slices.
type Trigger struct {
	OID        types.OID
	Name       string
	Function   types.OID
	Args       []string `json:",omitempty"`
	Timing     TriggerTiming
	Events     TriggerEvent
	ForEachRow bool `json:",omitempty"`
	Firing     TriggerFiring
	Columns    []int `json:",omitempty"` // of UPDATE OF

	When        string      `json:",omitempty"` // as SQL with one meaning, over old and new
	WhenColumns []int       `json:",omitempty"`
	WhenUses    []types.OID `json:",omitempty"`

	OldTable, NewTable string `json:",omitempty"` // the names of its transition tables

	// Constraint is among the table's, if this is a constraint trigger. Only that has the next three.
	Constraint                    types.OID `json:",omitempty"`
	From                          types.OID `json:",omitempty"`
	Deferrable, InitiallyDeferred bool      `json:",omitempty"`

	// Parent is the trigger on a partitioned table of which this is a copy.
	Parent types.OID `json:",omitempty"`
}

// Level is ROW or STATEMENT.
func (t *Trigger) Level() string {
	if t.ForEachRow {
		return "ROW"
	}
	return "STATEMENT"
}

// HasTransitions reports whether the trigger has a transition table.
func (t *Trigger) HasTransitions() bool { return t.OldTable != "" || t.NewTable != "" }

// Reads reports whether the trigger's definition names a column.
func (t *Trigger) Reads(column int) bool {
	return slices.Contains(t.Columns, column) || slices.Contains(t.WhenColumns, column)
}

// Uses lists the objects that the trigger cannot outlive, besides its relation.
func (t *Trigger) Uses() []types.OID {
	return slices.DeleteFunc(append([]types.OID{t.Function, t.From}, t.WhenUses...), func(oid types.OID) bool { return oid < FirstUserOID })
}

// FindTrigger returns the place in Triggers of the one with that name, or -1.
func (r *Relation) FindTrigger(name string) int {
	return slices.IndexFunc(r.Triggers, func(t Trigger) bool { return t.Name == name })
}

// HasInsteadOf reports whether a view has a trigger that stands in for a command.
func (r *Relation) HasInsteadOf(event TriggerEvent) bool {
	return slices.ContainsFunc(r.Triggers, func(t Trigger) bool { return t.Timing == InsteadOf && t.Events&event != 0 })
}

// InterceptsRows reports whether a trigger may change or skip a row before it is written.
func (r *Relation) InterceptsRows() bool {
	return slices.ContainsFunc(r.Triggers, func(t Trigger) bool { return t.ForEachRow && t.Timing != After })
}

// TriggerOf returns the trigger that a constraint names, or nil.
func (r *Relation) TriggerOf(c *Constraint) *Trigger {
	if i := slices.IndexFunc(r.Triggers, func(t Trigger) bool { return t.Constraint == c.OID }); i >= 0 {
		return &r.Triggers[i]
	}
	return nil
}

func (r *Relation) appendTriggerUses(references []types.OID) []types.OID {
	for i := range r.Triggers {
		references = append(references, slices.DeleteFunc(r.Triggers[i].Uses(), func(oid types.OID) bool { return oid == r.OID })...)
	}
	return references
}

// Trigger returns the trigger with that OID, and its relation.
func (s *Snapshot) Trigger(oid types.OID) (*Relation, *Trigger) {
	owner, _ := s.owners.get(id(oid))
	if relation := s.Relation(owner); relation != nil {
		if i := slices.IndexFunc(relation.Triggers, func(t Trigger) bool { return t.OID == oid }); i >= 0 {
			return relation, &relation.Triggers[i]
		}
	}
	return nil, nil
}
