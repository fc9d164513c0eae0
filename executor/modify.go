package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// modify writes all the rows of its input, and then gives those of RETURNING.
type modify struct {
	*worker
	node      *plan.Modify
	input     operator
	writer    *access.Writer
	values    picker
	rowID     int       // its place in the input, for UPDATE and DELETE
	returning *programs // over the values, as the columns that they go to, and then the input
	newRow    []*types.Vector

	recheck  *recheck // made at the first need
	counters *explain.Counters
	written  bool
	results  spool
	scan     spoolScan
}

func (w *worker) newModify(n *plan.Modify, counters *explain.Counters) *modify {
	layout := n.Input().Info().Output
	var newRow []expr.ColumnID
	for _, column := range n.Assigned {
		newRow = append(newRow, n.Table.Columns[column])
	}
	for _, id := range layout {
		if slices.Contains(newRow[:len(n.Assigned)], id) { // The old value is hidden.
			id = n.Table.RowID
		}
		newRow = append(newRow, id)
	}
	return &modify{
		worker: w, node: n, counters: counters, input: w.build(n.Input()), writer: access.NewWriter(n.Table),
		values: newPicker(n.Values, layout), rowID: slices.Index(layout, n.Table.RowID),
		returning: w.compileAll(logical.ItemExprs(n.Returning), newRow),
		results:   w.newSpool(counters, len(n.Returning)), scan: w.newSpoolScan(counters, len(n.Returning)),
	}
}

func (m *modify) open() error {
	m.written = false
	return nil
}

func (m *modify) close() {
	m.results.reset()
	m.scan.close()
	if m.input.close(); m.recheck != nil {
		m.recheck.root.close()
	}
}

func (m *modify) next(wanted int) (*types.Batch, error) {
	if !m.written {
		m.written = true
		if err := m.writeAll(); err != nil {
			return nil, err
		}
		if err := m.results.finish(); err != nil {
			return nil, err
		}
		m.scan.start(&m.results)
	}
	return m.scan.next(wanted)
}

// writeAll writes the rows as they come, unless the statement has spilled. They may then come a
// partition at a time, and each would read and write every block again, so it sorts them first.
func (m *modify) writeAll() error {
	var byRowID *sorter
	err := drain(m.input, func(batch *types.Batch) error {
		if byRowID == nil && m.node.Command != logical.Insert && m.affected == 0 && m.space.Spilled() {
			byRowID = new(m.newSorter(m.counters, sortFields{{typ: types.Int8}}, len(m.node.Input().Info().Output)))
		}
		if byRowID == nil {
			return m.write(batch)
		}
		return byRowID.add(batch.Columns[m.rowID:], batch.Columns, batch.Sel)
	})
	if byRowID == nil || err != nil {
		return err
	}
	if err := byRowID.finish(); err != nil {
		return err
	}
	return consumeAll(byRowID, m.write)
}

func (m *modify) write(batch *types.Batch) error {
	for sel := batch.Sel; len(sel) > 0; sel = sel[1:] {
		done, conflict, err := m.writeUntilConflict(&m.Snapshot, batch.Columns, sel)
		if sel = sel[done:]; err != nil || len(sel) == 0 {
			return err
		}
		if err := m.resolve(conflict, batch.Columns, sel[:1]); err != nil {
			return err
		}
	}
	return nil
}

func (m *modify) writeUntilConflict(snapshot *storage.Snapshot, columns []*types.Vector, sel types.Selection) (done int, conflict storage.Conflict, err error) {
	c, values := &m.Context.Context, m.values.pick(columns)
	switch m.node.Command {
	case logical.Insert:
		done, err = len(sel), m.writer.Insert(c, values, sel)
	case logical.Update:
		done, conflict, err = m.writer.Update(c, snapshot, types.Values[int64](columns[m.rowID]), m.node.Assigned, values, sel)
	case logical.Delete:
		done, conflict, err = m.writer.Delete(c, snapshot, types.Values[int64](columns[m.rowID]), sel)
	}
	if m.affected += int64(done); err != nil || done == 0 || len(m.node.Returning) == 0 {
		return done, conflict, err
	}
	m.newRow = append(append(m.newRow[:0], values...), columns...)
	results, err := m.returning.eval(m.newRow, sel[:done])
	if err == nil {
		err = m.results.add(results, sel[:done])
	}
	return done, conflict, err
}

// resolve deals with a row that could not be written. Under READ COMMITTED, one that another
// transaction updated is put through the plan again as it is now, and written if it still qualifies.
func (m *modify) resolve(conflict storage.Conflict, columns []*types.Vector, row types.Selection) error {
	if m.RepeatableRead && conflict.Kind != storage.SelfModified {
		change := "update"
		if conflict.Kind == storage.Deleted {
			change = "delete"
		}
		return pgerr.New(pgerr.TRSerializationFailure, "could not serialize access due to concurrent %s", change)
	}
	for conflict.Kind == storage.Updated {
		if m.recheck == nil {
			m.recheck = m.newRecheck()
		}
		pinned := &m.recheck.pinned
		pinned.row, pinned.snapshot, pinned.missing = conflict.Row, m.Tx.Snapshot(), false
		if err := m.recheck.root.open(); err != nil {
			return err
		}
		batch, err := m.recheck.root.next(1)
		switch {
		case err != nil:
			return err
		case batch != nil:
			_, conflict, err = m.writeUntilConflict(&pinned.snapshot, batch.Columns, batch.Sel[:1])
		case !pinned.missing:
			return nil
		default: // Yet another commit has moved or deleted it. The original attempt finds out where it went.
			if _, conflict, err = m.writeUntilConflict(&m.Snapshot, columns, row); conflict.Row == pinned.row {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A recheck is a second copy of the input, in which the target table has only one row.
type recheck struct {
	pinned pinnedRow
	root   operator
}

type pinnedRow struct {
	rowID    expr.ColumnID // of the target table
	row      storage.RowID
	snapshot storage.Snapshot
	missing  bool // the snapshot has no row there
}

func (p *pinnedRow) replaces(n *plan.Scan) bool { return p != nil && p.rowID == n.Table.RowID }

func (m *modify) newRecheck() *recheck {
	r := &recheck{pinned: pinnedRow{rowID: m.node.Table.RowID}}
	m.pinned = &r.pinned
	r.root = m.build(m.node.Input())
	m.pinned = nil
	return r
}

// pinnedScan gives the pinned row, if it satisfies all that a scan of its table would test.
type pinnedScan struct {
	scan
	node    *plan.Scan
	row     *pinnedRow
	fetched bool
	found   []int32
}

func (w *worker) newPinnedScan(n *plan.Scan, bounds []plan.Bound) *pinnedScan {
	tested := *n
	tested.Filter = nil
	for _, bound := range bounds {
		tested.Filter = append(tested.Filter, bound.Condition)
	}
	tested.Filter = append(tested.Filter, n.Filter...)
	return &pinnedScan{scan: w.newScan(&tested, new(explain.Counters)), node: n, row: w.pinned}
}

func (s *pinnedScan) open() error {
	s.fetched = false
	return nil
}

func (s *pinnedScan) next(int) (_ *types.Batch, err error) {
	if s.fetched {
		return nil, nil
	}
	s.fetched = true
	s.rowIDs.Fill(types.KindInt64, types.IntValue(s.row.row), 1)
	table := s.Database.Table(s.node.Table.Relation.Storage)
	s.found, err = table.Fetch(&s.row.snapshot, types.Values[int64](s.rowIDs), s.columns, s.vectors, s.found[:0], nil)
	if s.row.missing = len(s.found) == 0; s.row.missing || err != nil {
		return nil, err
	}
	s.pending = types.All(1)
	return s.filterPending(nil)
}
