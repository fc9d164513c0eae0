package foreignkey

import (
	"math"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Session is what an Enforcer needs of its session.
type Session interface {
	// Catalog returns the newest catalog, with the transaction's own changes.
	Catalog() *catalog.Snapshot
	Binder() *binder.Context
}

// Enforcer handles the events of one statement after another.
type Enforcer struct {
	Session Session

	c              access.Context // of the statement, with the newest catalog
	repeatableRead bool
	keys           map[types.OID]*key // as they are in keysIn
	keysIn         *catalog.Snapshot
	search         search
	scratch
}

func (e *Enforcer) begin(c *access.Context, repeatableRead bool) {
	e.c, e.repeatableRead, e.search.Enforcer = *c, repeatableRead, e
}

// A place is an event's turn among those of some runs.
type place struct {
	serial int64
	run    int
}

// limit is the first serial number at which the events of a run no longer come before p.
func (p place) limit(run int) int64 {
	if run < p.run {
		return p.serial + 1
	}
	return p.serial
}

// maxRetries is how often a check waits for just the actions before it, at the price of a search or
// a scan each time. After that all the actions go first.
const maxRetries = 32

// handle is Handle, many rows at a time.
//
// The checks go ahead of the actions: no action can spoil one that has passed without queueing
// another. One that fails is tried again after the actions that come before it, if there are any.
func (e *Enforcer) handle(runs []*event.Run, before int64) error {
	for window, retries := math.MaxInt, 0; ; window, retries = 1, retries+1 {
		stop := place{serial: before}
		var first error
		for i, run := range runs {
			v, err := e.checkRun(run, stop.limit(i), window)
			if err != nil {
				return err
			}
			if v.err != nil {
				stop, first = place{v.serial, i}, v.err
			}
		}
		if retries == maxRetries {
			stop = place{serial: before}
		}
		acted := false
		for i, run := range runs {
			some, err := e.actOnRun(run, stop.limit(i))
			if err != nil {
				return err
			}
			acted = acted || some
		}
		if first == nil || !acted {
			return first
		}
	}
}

// A violation is an event whose check fails. The zero violation is none.
type violation struct {
	serial int64
	err    error
}

// checkRun stops at the first violation. It takes so many events at first, and more as they pass.
func (e *Enforcer) checkRun(run *event.Run, before int64, window int) (violation, error) {
	if run.Kind == event.KeyDoubted {
		return e.checkDoubted(run, before)
	}
	k, err := e.keyOf(run, false)
	if k == nil {
		return violation{}, err
	}
	for ; ; window += min(window, math.MaxInt-window) {
		if run.Kind == event.RowWritten {
			window = min(window, types.BatchSize)
		}
		w, err := run.Peek(before, window)
		if err != nil || w.First == w.End {
			return violation{}, err
		}
		var f fault
		if run.Kind == event.RowWritten {
			f, err = e.checkWritten(k, w)
		} else {
			f, err = e.checkUnreferenced(k, w, event.Action(run.Kind, k.Reference))
		}
		if err != nil {
			return violation{}, err
		}
		if f.err != nil {
			run.Advance(int(f.row - w.First))
			return violation{w.Serials[f.row], f.err}, nil
		}
		run.Advance(int(w.End - w.First))
	}
}

func (e *Enforcer) actOnRun(run *event.Run, before int64) (acted bool, err error) {
	k, err := e.keyOf(run, true)
	for k != nil {
		w, err := run.Peek(before, math.MaxInt)
		if err != nil || w.First == w.End {
			return acted, err
		}
		if w.End, err = e.actAsOwner(k, w, run.Kind); err != nil {
			return acted, err
		}
		run.Advance(int(w.End - w.First))
		acted = true
	}
	return false, err
}

// keyOf locks the other table of a run's foreign key, and returns the key. It returns nil unless the
// run has something to do that writes, or that does not, as asked.
func (e *Enforcer) keyOf(run *event.Run, writing bool) (*key, error) {
	if !run.Due() || run.Kind == event.KeyDoubted {
		return nil, nil
	}
	k, err := e.key(run.Constraint)
	if k != nil {
		action, other, mode := event.Action(run.Kind, k.Reference), k.From.OID, storage.RowShare
		if writing != writes(action) {
			return nil, nil
		}
		if writing {
			mode = storage.RowExclusive
		} else if run.Kind == event.RowWritten {
			other = k.Reference.Table
		}
		if err := e.c.Tx.Lock(e.c.Env.Context, catalog.RelationLock(other), mode); err != nil {
			return nil, err
		}
		k, err = e.key(run.Constraint)
	}
	if k == nil && err == nil { // It was dropped with the other table.
		run.Skip()
	}
	return k, err
}

// key returns a foreign key as it now is, or nil if there is none.
func (e *Enforcer) key(oid types.OID) (k *key, err error) {
	if e.c.Catalog = e.Session.Catalog(); e.c.Catalog != e.keysIn {
		e.keysIn, e.keys = e.c.Catalog, map[types.OID]*key{}
	}
	if k = e.keys[oid]; k != nil {
		return k, nil
	}
	table, constraint := e.c.Catalog.Constraint(oid)
	if constraint == nil {
		return nil, nil
	}
	if k, err = e.newKey(catalog.Link{Constraint: constraint, From: table}); err == nil {
		e.keys[oid] = k
	}
	return k, err
}

// newest starts a command, and returns a snapshot of all that is committed.
func (e *Enforcer) newest() storage.Snapshot {
	e.c.Tx.NextCommand()
	return e.c.Tx.Snapshot()
}

// current returns the snapshot of a statement that would start now, given the newest.
func (e *Enforcer) current(newest storage.Snapshot) storage.Snapshot {
	if e.repeatableRead {
		return e.c.Tx.Refresh(e.c.Snapshot)
	}
	return newest
}
