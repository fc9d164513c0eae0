package event

import (
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Queue holds the events of a running statement.
type Queue struct {
	// Deferred is where events go that wait for the end of the transaction.
	Deferred *Deferred
	store
	firing []*Run
}

// Number reserves serial numbers for some rows, and returns the first.
func (q *Queue) Number(rows int) int64 {
	q.Deferred.serial += int64(rows)
	return q.Deferred.serial - int64(rows)
}

// Run returns the run to which a foreign key's events are added, which may use so much memory
// before it needs a file of the engine.
func (q *Queue) Run(trigger Trigger, key *catalog.Reference, engine *storage.Engine, memory int) *Run {
	if Action(trigger.Kind, key) == catalog.NoAction && q.Deferred.defers(trigger.Constraint, key.Deferrable, key.InitiallyDeferred) {
		return q.Deferred.run(trigger, engine, memory)
	}
	return q.run(trigger, engine, memory)
}

// RunOfKey is Run for a deferrable unique key.
func (q *Queue) RunOfKey(trigger Trigger, key *catalog.Index, engine *storage.Engine, memory int) *Run {
	return q.RunOfTrigger(trigger, key.Deferrable, key.InitiallyDeferred, engine, memory)
}

// Action is what a foreign key does about a kind of event.
func Action(kind Kind, key *catalog.Reference) catalog.Action {
	return [...]catalog.Action{KeyDeleted: key.OnDelete, KeyUpdated: key.OnUpdate, RowWritten: catalog.NoAction}[kind]
}

// Empty reports whether there is nothing to Take.
func (q *Queue) Empty() bool { return len(q.runs) == 0 }

// Take returns the events so far, which stay valid until the next call. Those that handling them
// causes come after them all.
func (q *Queue) Take() []*Run {
	q.discard(q.firing)
	q.firing, q.runs = q.runs, q.firing[:0]
	return q.firing
}

// Clear ends the statement.
func (q *Queue) Clear() {
	if q.open {
		q.Take()
		q.Take()
		q.clear()
	}
}

// Deferred holds the events that wait for the end of a transaction, and what SET CONSTRAINTS has
// said. The zero Deferred is ready to use.
type Deferred struct {
	store
	serial int64
	modes  modes
}

// modes says of constraints whether they are deferred. It is never changed, since savepoints share it.
type modes map[types.OID]bool

// allConstraints stands in modes for those that it does not name.
const allConstraints types.OID = 0

func (d *Deferred) defers(constraint types.OID, deferrable, initially bool) bool {
	for _, oid := range [...]types.OID{constraint, allConstraints} {
		if deferred, set := d.modes[oid]; set {
			return deferred && deferrable
		}
	}
	return initially
}

// SetAll is SET CONSTRAINTS ALL.
func (d *Deferred) SetAll(deferred bool) { d.modes = modes{allConstraints: deferred} }

// Set is SET CONSTRAINTS for some deferrable constraints.
func (d *Deferred) Set(constraints []types.OID, deferred bool) {
	changed := modes{}
	maps.Copy(changed, d.modes)
	for _, oid := range constraints {
		changed[oid] = deferred
	}
	d.modes = changed
}

// Due lists the runs that have events left.
func (d *Deferred) Due() (runs []*Run) {
	for _, r := range d.runs {
		if r.Due() {
			runs = append(runs, r)
		}
	}
	return runs
}

// Savepoint is a place among a transaction's deferred events.
type Savepoint struct {
	modes modes
	runs  []progress
}

type progress struct {
	run        *Run
	rows, done int
}

// Savepoint returns the current place.
func (d *Deferred) Savepoint() Savepoint {
	s := Savepoint{modes: d.modes}
	for _, r := range d.runs {
		s.runs = append(s.runs, progress{r, r.rows, r.done})
	}
	return s
}

// DueSince reports whether an event that came after a savepoint has yet to be handled.
func (d *Deferred) DueSince(s Savepoint) bool {
	return slices.ContainsFunc(d.Due(), func(r *Run) bool {
		return !slices.ContainsFunc(s.runs, func(was progress) bool { return was.run == r && was.rows == r.rows })
	})
}

// RollbackTo forgets the events since a savepoint, and makes those handled since then due again.
func (d *Deferred) RollbackTo(s Savepoint) {
	d.modes, d.runs = s.modes, slices.DeleteFunc(d.runs, func(r *Run) bool {
		if len(s.runs) == 0 || s.runs[0].run != r {
			d.discard([]*Run{r})
			return true
		}
		r.truncate(s.runs[0].rows)
		r.done, s.runs = s.runs[0].done, s.runs[1:]
		return false
	})
}

// Clear ends the transaction.
func (d *Deferred) Clear() {
	d.clear()
	d.modes = nil
}
