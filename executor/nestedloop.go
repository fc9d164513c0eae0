package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// nestedLoop runs its inner input for each outer row, and collects the pairs into batches.
type nestedLoop struct {
	*worker
	node   *plan.NestedLoop
	outer  rationer
	inner  rationer
	params *programs
	output *pairColumns
	nulls  []*types.Vector // one row of the inner columns

	batch   *types.Batch
	rest    types.Selection // of batch: the current row and those after it
	running bool            // the inner input, for the current row
	matched bool
	left    []int32
	right   store
}

func (w *worker) newNestedLoop(n *plan.NestedLoop) *nestedLoop {
	outer, inner := n.Inputs[0].Info().Output, n.Inputs[1].Info().Output
	l := &nestedLoop{
		worker: w, node: n, outer: rationer{input: w.build(n.Inputs[0])},
		params: w.compileAll(w.refs(n.Params), outer), output: w.newPairColumns(n.Output, outer, inner),
		nulls: w.nullRow(inner), right: newStore(len(inner)),
	}
	w.forRestarts(func() { l.inner.input = w.build(n.Inputs[1]) })
	return l
}

func (w *worker) nullRow(columns []expr.ColumnID) []*types.Vector {
	row := types.NewVectors(len(columns))
	for i, id := range columns {
		row[i].Fill(w.typeOf(id).Kind, types.Null(), 1)
	}
	return row
}

func (l *nestedLoop) open() error {
	l.rest, l.running = nil, false
	return l.outer.open()
}

func (l *nestedLoop) close() {
	l.outer.close()
	l.inner.close()
}

func (l *nestedLoop) next(wanted int) (_ *types.Batch, err error) {
	l.left = l.left[:0]
	l.right.reset()
	for len(l.left) < wanted && (len(l.rest) > 0 || len(l.left) == 0) {
		if len(l.rest) == 0 {
			if l.batch, err = l.outer.next(wanted); l.batch == nil || err != nil {
				return nil, err
			}
			l.rest = l.batch.Sel
			_, err = l.params.eval(l.batch.Columns, l.rest)
		}
		if err == nil {
			err = l.advance(wanted - len(l.left))
		}
		if err != nil {
			return nil, err
		}
	}
	if l.node.Kind.TestsExistence() {
		return l.output.outerOnly(l.batch.Columns, l.left, &l.right), nil
	}
	return l.output.pairs(l.batch.Columns, l.left, l.right.columns, types.All(len(l.left))), nil
}

// advance reads one inner batch for the current outer row.
func (l *nestedLoop) advance(wanted int) error {
	row, kind := l.rest[0], l.node.Kind
	for i, id := range l.node.Params {
		l.env.Outer[id] = l.params.values[i].Get(row)
	}
	if !l.running {
		if err := l.inner.open(); err != nil {
			return err
		}
		l.running, l.matched = true, false
	}
	existence := kind.TestsExistence()
	if existence {
		wanted = 1
	}
	batch, err := l.inner.next(wanted)
	switch {
	case err != nil:
		return err
	case existence:
		if (batch != nil) == (kind == plan.SemiJoin) {
			l.left = append(l.left, row)
		}
	case batch != nil:
		l.collect(row, batch.Columns, batch.Sel)
		l.matched = true
		return nil
	case kind == plan.LeftJoin && !l.matched:
		l.collect(row, l.nulls, types.All(1))
	}
	l.rest, l.running = l.rest[1:], false
	return nil
}

func (l *nestedLoop) collect(row int32, inner []*types.Vector, sel types.Selection) {
	l.right.add(inner, sel)
	for range sel {
		l.left = append(l.left, row)
	}
}
