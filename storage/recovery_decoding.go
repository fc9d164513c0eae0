package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// awaitRestartPoint is a standby's way to a place where decoding can begin: it waits for one of the
// primary's that the slot's log still has, and then for the transactions that were open there.
func (r *Recovery) awaitRestartPoint(ctx context.Context) (logical.RestartPoint, error) {
	e := r.engine
	var point *logical.RestartPoint
	for redo := e.Redo(); e.Recovery() != nil; {
		at := r.Replayed()
		if r.undecodable.Load() {
			return logical.RestartPoint{}, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "logical decoding on standby requires wal_level >= logical on the primary")
		}
		if e.restarts.undecodable.Load() {
			return logical.RestartPoint{}, logical.ErrPrimaryLevel()
		}
		if newest := e.restarts.replayed.Load(); point == nil && newest != nil && newest.From >= wal.SegmentStart(redo) {
			point = newest
		}
		if point != nil && !e.anyOpen(point.Open) {
			return *point, nil
		}
		if err := cmp.Or(e.AwaitReplay(ctx, at+1), context.Cause(ctx)); err != nil {
			return logical.RestartPoint{}, err
		}
	}
	return logical.RestartPoint{}, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery ended while the replication slot was being created").
		WithHint("Create it again.")
}

func (e *Engine) anyOpen(ids []uint64) bool {
	e.commits.mu.Lock()
	defer e.commits.mu.Unlock()
	return slices.ContainsFunc(ids, func(id uint64) bool { return e.commits.open[id] != nil })
}
