package event

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// RunOfTrigger is Run for a trigger, or anything else that SET CONSTRAINTS may defer.
func (q *Queue) RunOfTrigger(trigger Trigger, deferrable, initiallyDeferred bool, engine *storage.Engine, memory int) *Run {
	if deferrable && q.Deferred.defers(trigger.Constraint, deferrable, initiallyDeferred) {
		return q.Deferred.run(trigger, engine, memory)
	}
	return q.run(trigger, engine, memory)
}

// IsForTrigger reports whether the run's events call a function, and are not those of a key.
func (r *Run) IsForTrigger() bool { return r.Kind >= RowInserted }

// Concerns reports whether the statement has had events for a table that may not all be handled.
func (q *Queue) Concerns(table types.OID) bool {
	concerns := func(r *Run) bool { return r.Table == table }
	return slices.ContainsFunc(q.runs, concerns) || slices.ContainsFunc(q.firing, concerns)
}

// NextSerial returns the serial number of the first event that is due, or math.MaxInt64.
func (r *Run) NextSerial() (int64, error) {
	w, err := r.From(r.done)
	if w.First == w.End {
		return math.MaxInt64, err
	}
	return w.Serials[w.First], nil
}

// NextSerial returns the least NextSerial of some runs.
func NextSerial(runs []*Run) (int64, error) {
	least := int64(math.MaxInt64)
	for _, r := range runs {
		serial, err := r.NextSerial()
		if err != nil {
			return 0, err
		}
		least = min(least, serial)
	}
	return least, nil
}

// Tables keeps a statement's transition tables, as runs that are only read with From. The zero Tables is ready to use.
type Tables struct{ store }

// Add returns an empty table.
func (t *Tables) Add(engine *storage.Engine, memory int) *Run {
	return t.run(Trigger{Constraint: types.OID(len(t.runs))}, engine, memory)
}

// Clear drops them all.
func (t *Tables) Clear() { t.clear() }
