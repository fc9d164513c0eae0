package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// expand gives each batch once for each grouping set, without copying it.
type expand struct {
	operator
	env       *expr.Env
	node      *plan.Expand
	sources   []int // of the copies, in the input
	nulls     []*types.Vector
	kinds     []types.Kind
	constants []*types.Vector // the set's number, and the results of GROUPING

	input  *types.Batch
	set    int // the next for input
	all    []*types.Vector
	output picker
	batch  types.Batch
}

func (w *worker) newExpand(n *plan.Expand) *expand {
	layout := n.Input().Info().Output
	e := &expand{
		operator: w.build(n.Input()), env: &w.env, node: n,
		nulls: types.NewVectors(len(n.Copies)), constants: types.NewVectors(1 + len(n.Groupings)),
	}
	all := append([]expr.ColumnID{n.Number}, n.GroupingColumns()...)
	for _, key := range n.Copies {
		all, e.sources, e.kinds = append(all, key.ID), append(e.sources, slices.Index(layout, key.Source)), append(e.kinds, w.typeOf(key.ID).Kind)
	}
	e.output = newPicker(n.Output, append(all, layout...))
	return e
}

func (e *expand) open() error {
	e.set = len(e.node.Sets)
	return e.operator.open()
}

func (e *expand) next(wanted int) (_ *types.Batch, err error) {
	if err := e.env.Interrupted(); err != nil {
		return nil, err
	}
	if e.set == len(e.node.Sets) {
		if e.input, err = e.operator.next(wanted); e.input == nil || err != nil {
			return nil, err
		}
		e.set = 0
	}
	set, rows := e.node.Sets[e.set], types.Span(e.input.Sel)
	e.constants[0].Fill(types.KindInt32, types.IntValue(int64(e.set)), rows)
	for i, grouping := range e.node.Groupings {
		e.constants[1+i].Fill(types.KindInt32, types.IntValue(grouping.Value(set)), rows)
	}
	e.all = append(e.all[:0], e.constants...)
	for i, key := range e.node.Copies {
		v := e.nulls[i]
		if slices.Contains(set, key.ID) {
			v = e.input.Columns[e.sources[i]]
		} else if v.Len() < rows {
			v.Fill(e.kinds[i], types.Null(), rows)
		}
		e.all = append(e.all, v)
	}
	e.set, e.all = e.set+1, append(e.all, e.input.Columns...)
	e.batch = types.Batch{Columns: e.output.pick(e.all), Sel: e.input.Sel}
	return &e.batch, nil
}

// withEmptySets is an aggregate over grouping sets, of which the empty ones have a group even if there is no row.
type withEmptySets struct {
	operator
	ofNoRows operator
	current  source // nil before the first batch
	deal     *deal  // of its input, if it is partial
}

func (w *worker) newGroupingSets(n *plan.Aggregate, counters *explain.Counters) operator {
	groups := w.newAggregate(n, counters)
	if n.Phase == plan.Partial || !n.Sets.HasEmptySet() {
		return groups
	}
	totals := &plan.Aggregate{Aggregates: n.Aggregates}
	totals.Inputs, totals.Output = []plan.Node{&plan.Values{}}, logical.AggregateColumns(n.Aggregates)
	empty := *n.Sets
	empty.Sets = slices.DeleteFunc(slices.Clone(empty.Sets), func(set []expr.ColumnID) bool { return len(set) > 0 })
	ofNoRows := &plan.Expand{Base: plan.Base{Inputs: []plan.Node{totals}, Output: n.Output}, Expansion: &empty}
	e := &withEmptySets{operator: groups, ofNoRows: w.newExpand(ofNoRows)}
	if input, partial := n.Input().(*plan.Redistribute); partial {
		e.deal = w.dealOf(input)
	}
	return e
}

func (e *withEmptySets) open() error {
	e.current = nil
	return e.operator.open()
}

func (e *withEmptySets) close() {
	e.operator.close()
	e.ofNoRows.close()
}

func (e *withEmptySets) next(wanted int) (*types.Batch, error) {
	if e.current == nil {
		e.current = e.operator
		if batch, err := e.operator.next(wanted); batch != nil || err != nil || e.deal != nil && !e.deal.claimEmpty() {
			return batch, err
		}
		e.current = e.ofNoRows
		if err := e.ofNoRows.open(); err != nil {
			return nil, err
		}
	}
	return e.current.next(wanted)
}
