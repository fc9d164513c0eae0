package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// aggregateCall is one aggregate of an Aggregate node, with its FILTER, DISTINCT and ORDER BY.
type aggregateCall struct {
	env         *expr.Env
	phase       plan.AggregatePhase
	strict      bool
	accumulator expr.Accumulator
	filter      *expr.Program // or nil
	args        *hashKeys
	states      picker // in the Finalize phase
	out         []*types.Vector
	present     []int32

	groupColumn types.Vector
	columns     []*types.Vector
	seen        *hashtable.Groups // of arguments and group, for DISTINCT
	scratch     hashtable.Scratch
	ordered     *sorter // of arguments and group, for ORDER BY
	reader      storeReader
}

func (w *worker) newAggregateCall(n *plan.Aggregate, i int, layout []expr.ColumnID) *aggregateCall {
	a := n.Aggregates[i]
	c := &aggregateCall{
		env: &w.env, phase: n.Phase, strict: a.Func.Strict,
		accumulator: a.Func.Aggregate.New(typesOf(a.Args), a.Typ), out: types.NewVectors(1),
	}
	switch n.Phase {
	case plan.Finalize:
		c.states = newPicker(n.States[i], layout)
		return c
	case plan.Partial:
		c.out = types.NewVectors(len(n.States[i]))
	}
	if c.args = w.newHashKeys(a.Args, layout); a.Filter != nil {
		c.filter = w.compile(a.Filter, layout)
	}
	if a.Distinct {
		c.seen = hashtable.NewGroups(append(c.args.kinds(), types.KindInt32), true)
	}
	if len(a.OrderBy) > 0 {
		c.ordered = &sorter{keys: w.newSortKeys(a.OrderBy, layout), rows: newStore(len(a.Args) + 1), bound: noLimit}
	}
	return c
}

func (c *aggregateCall) reset() {
	if c.accumulator.Resize(0); c.seen != nil {
		c.seen.Reset()
	}
	if c.ordered != nil {
		c.ordered.reset()
	}
}

// add takes the selected rows. groups has their groups by row, of which there are now count.
func (c *aggregateCall) add(columns []*types.Vector, sel types.Selection, groups []int32, count int) (err error) {
	if c.accumulator.Resize(count); c.filter != nil && len(sel) > 0 {
		sel, err = c.filter.Filter(c.env, columns, sel)
	}
	if len(sel) == 0 || err != nil {
		return err
	}
	if c.phase == plan.Finalize {
		return c.accumulator.Merge(c.env, groups, c.states.pick(columns), sel)
	}
	args, err := c.args.programs.eval(columns, sel)
	if err != nil {
		return err
	}
	if c.strict {
		c.present = resized(c.present, len(sel))
		sel = hashtable.WithoutNulls(args, sel, c.present)
	}
	if c.seen != nil && len(sel) > 0 {
		_, sel = c.seen.Insert(c.withGroups(c.args.canonicalize(sel), groups, sel), sel, &c.scratch)
	}
	switch {
	case len(sel) == 0:
		return nil
	case c.ordered != nil:
		return c.ordered.add(columns, c.withGroups(args, groups, sel), sel)
	}
	return c.accumulator.Update(c.env, groups, args, sel)
}

// withGroups returns the vectors, and after them the groups as one more.
func (c *aggregateCall) withGroups(vectors []*types.Vector, groups []int32, sel types.Selection) []*types.Vector {
	c.groupColumn.Reset(types.KindInt32, types.Span(sel))
	column := types.Values[int32](&c.groupColumn)
	clear(column[copy(column, groups):])
	c.columns = append(append(c.columns[:0], vectors...), &c.groupColumn)
	return c.columns
}

// finish completes the input of so many groups.
func (c *aggregateCall) finish(count int) error {
	if c.accumulator.Resize(count); c.ordered == nil {
		return nil
	}
	order, err := c.ordered.sort()
	for rows := range slices.Chunk(order, types.BatchSize) {
		if err != nil {
			break
		}
		batch := c.reader.gather(&c.ordered.rows, rows)
		last := len(batch.Columns) - 1
		err = c.accumulator.Update(c.env, types.Values[int32](batch.Columns[last]), batch.Columns[:last], batch.Sel)
	}
	return err
}

// emit puts the results of some groups in c.out.
func (c *aggregateCall) emit(first, end int) error {
	if c.phase == plan.Partial {
		return c.accumulator.Partial(first, end, c.out)
	}
	return c.accumulator.Final(c.env, first, end, c.out[0])
}
