package executor

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// modify writes all the rows of its input, and then gives those of RETURNING.
type modify struct {
	*worker
	stash
	triggered
	node      *plan.Modify
	input     operator
	writer    tableWriter
	values    picker
	rowID     int // its place in the input, for UPDATE and DELETE
	home      home
	returning *programs // over system, the values as the columns that they go to, and then the input
	system    systemColumns
	newRow    []*types.Vector
	returned  []int  // for each of newRow, the table's column that it is, or -1
	oldRow    picker // of a view

	recheck  *recheck // made at the first need
	version  [1]rowVersion
	counters *explain.Counters
}

// hidden stands in a layout for a column that is not to be read.
const hidden expr.ColumnID = -1

func (w *worker) newModify(n *plan.Modify, counters *explain.Counters) *modify {
	layout := n.Input().Info().Output
	system := newSystemColumns(n.Table.Table, logical.ColumnsOf(logical.ItemExprs(n.Returning)...))
	newRow := slices.Clone(system.ids)
	for _, column := range n.Assigned {
		newRow = append(newRow, n.Table.Columns[column])
	}
	for i, id := range layout {
		if slices.Contains(newRow[:len(newRow)-i], id) { // The old value is hidden.
			id = hidden
		}
		newRow = append(newRow, id)
	}
	m := &modify{
		worker: w, node: n, counters: counters, input: w.build(n.Input()), writer: w.newTableWriter(n),
		values: newPicker(n.Values, layout), rowID: slices.Index(layout, n.Table.RowID), home: newHome(n.Table.Table, layout),
		system: system, returning: w.compileAll(logical.ItemExprs(n.Returning), newRow),
	}
	if m.returned = placesAmong(newRow, n.Table.Columns); n.ChangesView() {
		m.oldRow = newPicker(n.Table.Columns, layout)
	}
	m.stash = w.newStash(counters, len(n.Returned()), m.around(w, n, m.writeAll))
	return m
}

func (m *modify) close() {
	m.stash.close()
	m.input.close()
}

// writeAll writes the rows as they come, unless the statement has spilled. They may then come a
// partition at a time, and each would read and write every block again, so it sorts them first.
func (m *modify) writeAll() error {
	if m.plan.Gathers { // No worker may be left when the statement's events fire.
		defer m.input.close()
	}
	var byRowID *sorter
	err := drain(m.input, func(batch *types.Batch) error {
		if byRowID == nil && m.node.Recheck != nil && m.home.place < 0 && m.affected == 0 && m.space.Spilled() {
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
	switch {
	case len(m.node.Returning) == 0:
	case m.node.Command == logical.Insert:
		return m.insert(batch, m.writeRows)
	case m.target.Intercepts():
		return m.singly(batch, m.writeRows)
	}
	return m.writeRows(batch)
}

func (m *modify) writeRows(batch *types.Batch) error {
	for sel := batch.Sel; len(sel) > 0; sel = sel[1:] {
		done, conflict, err := m.writeUntilConflict(&m.Snapshot, batch.Columns, sel)
		if sel = sel[done:]; err != nil || len(sel) == 0 {
			return err
		}
		if err := m.resolve(conflict, batch.Columns, sel[0]); err != nil {
			return err
		}
	}
	return nil
}

func (m *modify) writeUntilConflict(snapshot *storage.Snapshot, columns []*types.Vector, sel types.Selection) (done int, conflict storage.Conflict, err error) {
	var rowIDs *types.Vector
	if m.node.Recheck != nil {
		rowIDs = columns[m.rowID]
		m.writer.Locate(m.home.oids(columns))
	}
	values := m.values.pick(columns)
	if m.node.ChangesView() {
		done, err = len(sel), m.writeView(columns, values, sel)
	} else {
		done, conflict, err = m.writer.write(&m.Context.Context, m.node.Command, snapshot, rowIDs, m.node.Assigned, values, sel)
	}
	written := done - m.target.TakeSkipped()
	if m.affected += int64(written); err != nil || written == 0 || len(m.node.Returning) == 0 {
		return done, conflict, err
	}
	if err := m.loadSystemColumns(snapshot, columns, sel[:done]); err != nil {
		return done, conflict, err
	}
	m.newRow = append(append(append(m.newRow[:0], m.system.vectors...), values...), columns...)
	m.showWritten()
	results, err := m.returning.eval(m.newRow, sel[:done])
	if err == nil {
		err = m.keepReturned(m.node, results, sel[:done])
	}
	return done, conflict, err
}

// loadSystemColumns gives RETURNING those of the versions that were just written, or deleted.
func (m *modify) loadSystemColumns(snapshot *storage.Snapshot, columns []*types.Vector, sel types.Selection) error {
	if m.system.homes = m.writer.Homes(); m.node.Command != logical.Delete {
		return m.system.loadAt(m.Database, storage.AnyVersion(), m.writer.Places(), sel)
	}
	if m.system.rowIDs != nil {
		copy(m.system.resetRowIDs(sel), types.Values[int64](columns[m.rowID]))
	}
	return m.system.load(m.Database, snapshot, sel)
}

// resolve deals with a row that could not be written. Under READ COMMITTED, one that another
// transaction updated is written as it is now if it still qualifies, and otherwise only locked.
// Meanwhile the transaction heads the row's queue, and so needs no lock to keep others from it.
func (m *modify) resolve(conflict storage.Conflict, columns []*types.Vector, row int32) error {
	switch {
	case conflict.Kind == storage.Deleted && m.RepeatableRead:
		return access.ErrConcurrent("delete")
	case conflict.Kind != storage.Updated:
	case m.RepeatableRead:
		return access.ErrConcurrent("update")
	case m.recheck == nil:
		m.recheck = m.newRecheck(m.node.Recheck, m.node.Input().Info().Output)
	}
	for version := &m.version[0]; conflict.Kind == storage.Updated; {
		version.newest(&m.Context.Context, conflict)
		batch, err := m.recheck.run(columns, row, m.version[:])
		if batch != nil {
			_, conflict, err = m.writeUntilConflict(&version.snapshot, batch.Columns, batch.Sel)
		} else if err == nil {
			table := m.Database.Table(m.home.of(m.Catalog, columns, row).Storage)
			_, conflict, err = table.Lock(m.env.Context, m.Tx, &version.snapshot, version.row[:], types.All(1), m.writer.mode, true)
		}
		if err != nil {
			return err
		}
	}
	if conflict.Kind == storage.ModifiedLater {
		return access.ErrModifiedLater(strings.ToLower(m.node.Command.String()) + "d")
	}
	return nil
}

// keepReturned keeps the results of RETURNING, if there is one, and not those of the check options before them.
func (s *stash) keepReturned(n *plan.Modify, results []*types.Vector, sel types.Selection) error {
	if results = results[len(n.Table.ViewChecks):]; len(results) == 0 {
		return nil
	}
	return s.kept.add(results, sel)
}
