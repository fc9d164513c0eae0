package executor

import (
	"errors"
	"slices"

	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// FireEvents ends a statement's writes, by doing what they have left for constraints and AFTER triggers.
func (c *Context) FireEvents() error {
	for c.Events != nil && (!c.Events.Empty() || c.Triggers.Pending()) {
		if err := c.Triggers.Handle(c.Events.Take(), c); err != nil {
			return err
		}
	}
	return nil
}

// ClearEvents ends a statement, whether or not its events have fired.
func (c *Context) ClearEvents() {
	if c.Events != nil {
		c.Events.Clear()
		c.Triggers.Clear()
	}
}

// HandleKeys makes c a trigger.Constraints.
func (c *Context) HandleKeys(runs []*event.Run, before int64) error {
	return c.Keys.Handle(&c.Context, c.RepeatableRead, runs, before)
}

// triggered is the part of a writing operator that its table's triggers need.
type triggered struct {
	target *trigger.Target // while it writes
	alone  types.Batch
}

// around returns the operator's work with its statement triggers.
func (t *triggered) around(w *worker, n *plan.Modify, write func() error) func() error {
	if write = identified(w, n, write); !trigger.Concern(n.Table.Relation) {
		return write
	}
	events, updated := n.Events()
	return func() (err error) {
		if t.target, err = w.Triggers.Begin(n.Table.Relation, events, updated); err != nil {
			return err
		}
		defer func() { t.target = nil }()
		if len(n.Returning) > 0 || n.OnConflict != nil {
			t.target.KeepRows()
		}
		if err := write(); err != nil {
			return err
		}
		return w.Triggers.End(t.target)
	}
}

// insert gives write a batch of new rows, one at a time if a trigger may change them.
func (t *triggered) insert(batch *types.Batch, write func(*types.Batch) error) error {
	if !t.target.Intercepts() {
		if err := write(batch); !errors.Is(err, trigger.ErrIntercepted) {
			return err
		}
	}
	return t.singly(batch, write)
}

// singly gives write each row of a batch as a batch of its own.
func (t *triggered) singly(batch *types.Batch, write func(*types.Batch) error) error {
	if len(batch.Sel) == 1 && batch.Sel[0] == 0 {
		return write(batch)
	}
	if t.alone.Columns == nil {
		t.alone = types.Batch{Columns: types.NewVectors(len(batch.Columns)), Sel: types.All(1)}
	}
	for i := range batch.Sel {
		for column, v := range t.alone.Columns {
			v.Gather(batch.Columns[column], batch.Sel[i:i+1])
		}
		if err := write(&t.alone); err != nil {
			return err
		}
	}
	return nil
}

// placesAmong returns the place of each of a layout's columns among some others, or -1.
func placesAmong(layout, columns []expr.ColumnID) []int {
	places := make([]int, len(layout))
	for i, id := range layout {
		places[i] = slices.Index(columns, id)
	}
	return places
}

// showWritten gives RETURNING the row as triggers have left it.
func (m *modify) showWritten() {
	if m.node.Command == logical.Delete || !m.target.Intercepts() {
		return
	}
	for i, column := range m.returned {
		if column >= 0 {
			m.newRow[i] = m.target.LastRow()[column]
		}
	}
}

// writeView has INSTEAD OF triggers update or delete some rows.
func (m *modify) writeView(columns, values []*types.Vector, sel types.Selection) (err error) {
	view, old := m.Triggers.Rows(m.node.Table.Relation), m.oldRow.pick(columns)
	for i := 0; i < len(sel) && err == nil; i++ {
		if m.node.Command == logical.Update {
			_, _, err = view.BeforeUpdate(old, sel[i], m.node.Assigned, values, sel[i])
		} else {
			_, err = view.BeforeDelete(old, sel[i])
		}
	}
	return err
}

// transitionScan reads a transition table.
type transitionScan struct {
	scan
	node   *plan.SeqScan
	tables *trigger.Transitions
	window event.Window
	rows   []int32
	read   int
}

func (s *transitionScan) open() error {
	s.restart()
	s.tables, s.window, s.read = s.Transitions(), event.Window{}, 0
	return nil
}

func (s *transitionScan) next(int) (*types.Batch, error) {
	for w, of := &s.window, s.node.Table.Transition; ; {
		err := s.env.Interrupted()
		if err == nil && len(s.pending) == 0 {
			if err = s.tables.Check(of.Table, of.Old); err == nil && w.First == w.End {
				*w, err = s.tables.Read(of.Old, s.read)
			}
			if err != nil || w.First == w.End {
				return nil, err
			}
			s.rows = appendRange(s.rows[:0], int(w.First), int(min(w.End, w.First+types.BatchSize)))
			for i, column := range s.columns {
				s.vectors[i].Gather(w.Values[column], s.rows)
			}
			s.pending, s.read, w.First = types.All(len(s.rows)), s.read+len(s.rows), w.First+int32(len(s.rows))
		}
		if err != nil {
			return nil, err
		}
		if batch, err := s.filterPending(nil); batch != nil || err != nil {
			return batch, err
		}
	}
}

func (s *transitionScan) close() {
	s.scan.close()
	s.tables, s.window = nil, event.Window{}
}
