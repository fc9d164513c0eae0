package executor

import (
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A tableWriter is the one way by which INSERT, UPDATE, DELETE and the actions of MERGE reach a table.
type tableWriter struct {
	*access.Writer
	mode storage.RowLockMode // that the write which last met a conflict needed

	guard             *access.Guard // or nil
	inserted, updated *access.Verdict
}

// write inserts, updates or deletes the selected rows. Done counts those before the conflict that stopped it, if any.
func (w *tableWriter) write(c *access.Context, command logical.Command, snapshot *storage.Snapshot, rowIDs *types.Vector,
	assigned []int, values []*types.Vector, sel types.Selection,
) (done int, conflict storage.Conflict, err error) {
	switch command {
	case logical.Insert:
		w.expect(w.inserted)
		if err = w.Insert(c, values, sel); err == nil {
			done = len(sel)
		}
	case logical.Update:
		w.expect(w.updated)
		done, conflict, err = w.Update(c, snapshot, types.Values[int64](rowIDs), assigned, values, sel)
		w.mode = w.NeededLockMode(done)
	case logical.Delete:
		done, conflict, err = w.Delete(c, snapshot, types.Values[int64](rowIDs), sel)
		w.mode = storage.ForUpdate
	}
	return done, conflict, err
}
