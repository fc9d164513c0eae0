package lock

import (
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
)

// MaxLocks is how many locks an owner may hold and still take an advisory one.
const MaxLocks = 1_000_000

// Advise takes an advisory lock, or unless it is patient, reports that it would have to wait. A lock
// taken ForSession is held until it has been given to Unkeep as many times.
func (o *Owner) Advise(ctx context.Context, tag Tag, mode Mode, scope Scope, patient bool) (got bool, err error) {
	defer o.takeTurn().end()
	r := request{tag, mode}
	if len(o.held)+len(o.kept) >= MaxLocks {
		return false, pgerr.New(pgerr.OutOfMemory, "too many advisory locks").WithDetail("A session may hold %d locks.", MaxLocks)
	}
	if scope == ForTransaction {
		return o.acquire(ctx, r, patient)
	}
	if answer, err := o.take(ctx, r, scope, patient); answer == refused {
		return false, err
	}
	if o.kept == nil {
		o.kept = map[request]int{}
	}
	o.kept[r]++
	return true, nil
}

// Unkeep undoes one Advise ForSession, and reports whether there was one.
func (o *Owner) Unkeep(tag Tag, mode Mode) bool {
	r := request{tag, mode}
	switch o.kept[r] {
	case 0:
		return false
	case 1:
		delete(o.kept, r)
		o.manager.release(o, r, ForSession)
	default:
		o.kept[r]--
	}
	return true
}

// UnkeepAll gives up every lock that was taken ForSession.
func (o *Owner) UnkeepAll() {
	for r := range o.kept {
		o.manager.release(o, r, ForSession)
	}
	o.kept = nil
}
