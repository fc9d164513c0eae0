package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// limitWithTies goes on past its count, for as long as rows have the keys of the last that it counted.
type limitWithTies struct {
	limit
	input   *rationer // keeps what the limit does not take
	keys    *programs
	repeats repeats
	tying   bool // there was a last row, and none has differed yet
	most    int  // the rows to read ahead
}

func (w *worker) newLimit(n *plan.Limit) operator {
	input, bounds := w.build(n.Input()), w.newLimitBounds(n)
	if n.Ties == nil {
		return &limit{operator: input, bounds: bounds}
	}
	keys := w.newColumnSortKeys(n.Ties, n.Output)
	l := &limitWithTies{input: &rationer{input: input}, keys: keys.programs, repeats: repeats{fields: keys.fields}, most: types.BatchSize}
	if _, locks := n.Input().(*plan.LockRows); locks {
		l.most = 1
	}
	l.limit = limit{operator: l.input, bounds: bounds}
	return l
}

func (l *limitWithTies) open() error {
	l.tying = false
	return l.limit.open()
}

func (l *limitWithTies) next(wanted int) (*types.Batch, error) {
	if l.left > 0 {
		batch, err := l.limit.next(wanted)
		if l.tying = batch != nil && l.left == 0; l.tying {
			l.repeats.reset()
			_, err = l.changes(batch.Columns, batch.Sel[len(batch.Sel)-1:])
		}
		return batch, err
	}
	if !l.tying {
		return nil, nil
	}
	batch, err := l.input.next(min(wanted, l.most))
	if l.tying = batch != nil; batch == nil || err != nil {
		return nil, err
	}
	changes, err := l.changes(batch.Columns, batch.Sel)
	if l.batch = *batch; len(changes) > 0 {
		l.tying, l.batch.Sel = false, batch.Sel[:slices.Index(batch.Sel, changes[0])]
	}
	if len(l.batch.Sel) == 0 || err != nil {
		return nil, err
	}
	return &l.batch, nil
}

// changes returns the rows whose keys are not those of the row before.
func (l *limitWithTies) changes(columns []*types.Vector, sel types.Selection) (types.Selection, error) {
	keys, err := l.keys.eval(columns, sel)
	if err != nil {
		return nil, err
	}
	return l.repeats.drop(keys, sel), nil
}
