package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// appender gives the rows of one input after another.
type appender struct {
	inputs  []operator
	columns []picker
	current int
	batch   types.Batch
}

func (w *worker) newAppend(n *plan.Append) *appender {
	a := &appender{}
	for i, input := range n.Inputs {
		a.inputs, a.columns = append(a.inputs, w.build(input)), append(a.columns, newPicker(n.Sources[i], input.Info().Output))
	}
	return a
}

func (a *appender) open() error {
	a.current = 0
	return a.inputs[0].open()
}

func (a *appender) close() {
	for _, input := range a.inputs {
		input.close()
	}
}

func (a *appender) next(wanted int) (*types.Batch, error) {
	for a.current < len(a.inputs) {
		batch, err := a.inputs[a.current].next(wanted)
		if batch != nil {
			a.batch = types.Batch{Columns: a.columns[a.current].pick(batch.Columns), Sel: batch.Sel}
			return &a.batch, nil
		}
		if a.current++; err == nil && a.current < len(a.inputs) {
			err = a.inputs[a.current].open()
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// setOp counts how often each row of its left input occurs on either side.
type setOp struct {
	node    *plan.SetOp
	inputs  [2]operator
	keys    [2]*hashKeys
	table   *groupTable
	counted bool
	counts  [][2]int
	group   int // being given
	copies  int // of it, so far
	rows    []int32
	reader  storeReader
}

func (w *worker) newSetOp(n *plan.SetOp, counters *explain.Counters) *setOp {
	s := &setOp{node: n}
	for side, input := range n.Inputs {
		s.inputs[side], s.keys[side] = w.build(input), w.newHashKeys(w.refs(n.Sources[side]), input.Info().Output)
	}
	s.table = w.newGroupTable(n, counters, s.keys[0].kinds(), len(n.Output))
	return s
}

func (s *setOp) open() error {
	s.forget()
	s.table.dropPartitions()
	s.counted = false
	return nil
}

func (s *setOp) forget() {
	s.table.forget()
	s.counts, s.group, s.copies = nil, 0, 0
}

func (s *setOp) close() {
	s.forget()
	s.table.dropPartitions()
	s.inputs[0].close()
	s.inputs[1].close()
}

// pass counts the rows of the inputs or, after those, of the current partition.
func (s *setOp) pass() (err error) {
	for side := 0; side < 2 && err == nil; side++ {
		count := func(batch *types.Batch) error { return s.count(side, batch) }
		if s.counted {
			err = consumeAll(&s.table.scans[side], count)
		} else {
			err = drain(s.inputs[side], count)
		}
	}
	if s.counted = true; err == nil {
		_, err = s.table.endPass()
	}
	return err
}

func (s *setOp) count(side int, batch *types.Batch) error {
	keys, err := s.keys[side].eval(batch.Columns, batch.Sel)
	if err != nil {
		return err
	}
	var numbers, added []int32
	if side == 0 {
		_, numbers, added, err = s.table.insert(keys, batch)
	} else {
		_, numbers, err = s.table.find(side, keys, batch)
	}
	if len(added) > 0 {
		s.table.kept.keep(s.table.account.Space(), s.keys[0].values, added)
		s.counts = append(s.counts, make([][2]int, len(added))...)
		s.table.measure(16 * len(s.counts))
	}
	for _, number := range numbers {
		s.counts[number][side]++
	}
	return err
}

// occurrences is how often a row is in the result.
func (s *setOp) occurrences(group int) int {
	left, right := s.counts[group][0], s.counts[group][1]
	if !s.node.All {
		left = 1
	}
	if s.node.Kind == query.Intersect {
		return min(left, right)
	}
	return left - right
}

func (s *setOp) next(wanted int) (*types.Batch, error) {
	for {
		for s.rows = s.rows[:0]; s.group < len(s.counts) && len(s.rows) < wanted; {
			if s.copies < s.occurrences(s.group) {
				s.rows, s.copies = append(s.rows, int32(s.group)), s.copies+1
			} else {
				s.group, s.copies = s.group+1, 0
			}
		}
		if err := s.keys[0].env.Interrupted(); err != nil {
			return nil, err
		}
		if len(s.rows) > 0 {
			return s.reader.gather(&s.table.kept, s.rows), nil
		}
		if s.forget(); s.counted && !s.table.startPass() {
			return nil, nil
		}
		if err := s.pass(); err != nil {
			return nil, err
		}
	}
}
