package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// lockRows locks the rows of its input as they are wanted, and never more.
type lockRows struct {
	*worker
	node   *plan.LockRows
	input  operator
	rowIDs []int // for each table, the place of its row id in the input
	homes  []home
	holder *catalog.Relation // of the rows being locked

	batch types.Batch     // the input's columns, and the rows that were just locked
	rest  types.Selection // the input's rows that are yet to be locked
	// changed says that the first of rest is locked, but in versions that must be checked again.
	changed  bool
	versions []rowVersion
	recheck  *recheck // made at the first need
}

func (w *worker) newLockRows(n *plan.LockRows) *lockRows {
	l := &lockRows{worker: w, node: n, input: w.build(n.Input()), versions: make([]rowVersion, len(n.Recheck.Tables))}
	for _, table := range n.Recheck.Tables {
		l.rowIDs, l.homes = append(l.rowIDs, slices.Index(n.Output, table.RowID)), append(l.homes, newHome(table, n.Output))
	}
	return l
}

func (l *lockRows) open() error {
	l.rest, l.changed = nil, false
	return l.input.open()
}

func (l *lockRows) close() { l.input.close() }

func (l *lockRows) next(wanted int) (*types.Batch, error) {
	l.batch.Sel = l.batch.Sel[:0]
	for asked := wanted; len(l.batch.Sel) == 0; {
		switch {
		case l.changed:
			if batch, err := l.checkAgain(); batch != nil || err != nil {
				return batch, err
			}
		case len(l.rest) == 0:
			batch, err := l.input.next(asked)
			if batch == nil || err != nil {
				return nil, err
			}
			l.batch.Columns, l.rest, asked = batch.Columns, batch.Sel, min(2*asked, types.BatchSize)
		}
		for len(l.rest) > 0 && len(l.batch.Sel) < wanted && !l.changed {
			if err := l.lockSome(wanted - len(l.batch.Sel)); err != nil {
				return nil, err
			}
		}
	}
	return &l.batch, nil
}

// lockSome locks at most n rows, and ends with the first that it meets a conflict on. Where there
// are several tables it takes one row, so that the locks come in PostgreSQL's order.
func (l *lockRows) lockSome(n int) error {
	if len(l.rowIDs) > 1 {
		n = 1
	}
	sel := l.homes[0].shared(l.batch.Columns, l.rest[:min(n, len(l.rest))])
	for i, table := range l.node.Recheck.Tables {
		rows, version := types.Values[int64](l.batch.Columns[l.rowIDs[i]]), &l.versions[i]
		l.holder = l.homes[i].of(l.Catalog, l.batch.Columns, sel[0])
		done, conflict, err := l.lock(table, &l.Snapshot, rows, sel)
		if err != nil {
			return err
		}
		if done == len(sel) {
			version.row[0], version.snapshot = rows[sel[0]], l.Snapshot
			continue
		}
		l.pass(sel[:done])
		if l.changed, err = l.lockNewest(table, conflict, version); !l.changed {
			l.rest = l.rest[1:]
			return err
		}
	}
	if !l.changed {
		l.pass(sel)
	}
	return nil
}

func (l *lockRows) pass(rows types.Selection) {
	l.batch.Sel, l.rest = append(l.batch.Sel, rows...), l.rest[len(rows):]
}

func (l *lockRows) lock(table *query.Table, snapshot *storage.Snapshot, rows []storage.RowID, sel types.Selection) (int, storage.Conflict, error) {
	return l.Database.Table(l.holder.Storage).Lock(l.env.Context, l.Tx, snapshot, rows, sel, table.Lock.Mode, table.Lock.Wait == query.Wait)
}

// lockNewest follows a row that could not be locked to its newest version. It may have to skip the row.
func (l *lockRows) lockNewest(table *query.Table, conflict storage.Conflict, version *rowVersion) (locked bool, err error) {
	if l.RepeatableRead && (conflict.Kind == storage.Updated || conflict.Kind == storage.Deleted) {
		return false, access.ErrConcurrent("update")
	}
	for conflict.Kind == storage.Updated {
		version.newest(&l.Context.Context, conflict)
		if _, conflict, err = l.lock(table, &version.snapshot, version.row[:], types.All(1)); err != nil {
			return false, err
		}
	}
	if conflict.Kind == storage.Locked && table.Lock.Wait == query.NoWait {
		return false, pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, l.holder.Name)
	}
	return conflict.Kind == storage.NoConflict, nil
}

func (l *lockRows) checkAgain() (*types.Batch, error) {
	if l.recheck == nil {
		l.recheck = l.newRecheck(l.node.Recheck, l.node.Output)
	}
	row := l.rest[0]
	l.rest, l.changed = l.rest[1:], false
	return l.recheck.run(l.batch.Columns, row, l.versions)
}
