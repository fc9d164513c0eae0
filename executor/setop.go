package executor

import (
	"github.com/pgcalf/pgcalf/executor/hashtable"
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
	groups  *hashtable.Groups
	scratch hashtable.Scratch
	counted bool
	kept    store
	counts  [][2]int
	group   int // being given
	copies  int // of it, so far
	rows    []int32
	reader  storeReader
}

func (w *worker) newSetOp(n *plan.SetOp) *setOp {
	s := &setOp{node: n, kept: newStore(len(n.Output))}
	for side, input := range n.Inputs {
		s.inputs[side], s.keys[side] = w.build(input), w.newHashKeys(w.refs(n.Sources[side]), input.Info().Output)
	}
	s.groups = hashtable.NewGroups(s.keys[0].kinds(), true)
	return s
}

func (s *setOp) open() error {
	s.forget()
	return nil
}

func (s *setOp) forget() {
	s.groups.Reset()
	s.kept.reset()
	s.counted, s.counts, s.group, s.copies = false, nil, 0, 0
}

func (s *setOp) close() {
	s.forget()
	s.inputs[0].close()
	s.inputs[1].close()
}

func (s *setOp) count(side int) error {
	return drain(s.inputs[side], func(batch *types.Batch) error {
		keys, err := s.keys[side].eval(batch.Columns, batch.Sel)
		if err != nil {
			return err
		}
		var numbers, added []int32
		if side == 0 {
			numbers, added = s.groups.Insert(keys, batch.Sel, &s.scratch)
			s.kept.add(s.keys[0].values, added)
			s.counts = append(s.counts, make([][2]int, len(added))...)
		} else {
			numbers = s.groups.Find(keys, batch.Sel, &s.scratch)
		}
		for _, number := range numbers {
			if number != hashtable.Absent {
				s.counts[number][side]++
			}
		}
		return nil
	})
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
	for side := 0; side < 2 && !s.counted; side++ {
		if err := s.count(side); err != nil {
			return nil, err
		}
	}
	for s.counted, s.rows = true, s.rows[:0]; s.group < len(s.counts) && len(s.rows) < wanted; {
		if s.copies < s.occurrences(s.group) {
			s.rows, s.copies = append(s.rows, int32(s.group)), s.copies+1
		} else {
			s.group, s.copies = s.group+1, 0
		}
	}
	if err := s.keys[0].env.Interrupted(); len(s.rows) == 0 || err != nil {
		return nil, err
	}
	return s.reader.gather(&s.kept, s.rows), nil
}
