package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A projection computes columns, for no more rows than are wanted.
type projection struct {
	rationer
	items    *programs
	rowByRow bool
	all      []*types.Vector // the computed columns, then the input's
	output   picker
	batch    types.Batch
}

func (w *worker) newProjection(input plan.Node, items []logical.Item, output []expr.ColumnID) *projection {
	exprs, layout := logical.ItemExprs(items), input.Info().Output
	ids := make([]expr.ColumnID, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	return &projection{
		rationer: rationer{input: w.build(input)},
		items:    w.compileAll(exprs, layout),
		rowByRow: !w.plan.BatchesVolatile && slices.ContainsFunc(exprs, logical.Volatile),
		output:   newPicker(output, append(ids, layout...)),
	}
}

// results gives the columns of a query in order, with packed values expanded.
func (w *worker) results(body plan.Body) *projection {
	items := make([]logical.Item, len(body.Result))
	for i, id := range body.Result {
		items[i] = logical.Item{ID: id, Expr: w.plan.Columns.Ref(id)}
	}
	return w.newProjection(body.Root, items, body.Result)
}

func (p *projection) next(wanted int) (*types.Batch, error) {
	if p.rowByRow {
		wanted = 1
	}
	batch, err := p.rationer.next(wanted)
	if batch == nil || err != nil {
		return nil, err
	}
	values, err := p.items.eval(batch.Columns, batch.Sel)
	if err != nil {
		return nil, err
	}
	p.all = append(append(p.all[:0], values...), batch.Columns...)
	p.batch = types.Batch{Columns: p.output.pick(p.all), Sel: batch.Sel}
	return &p.batch, nil
}

// A filter keeps the rows for which a condition is true.
type filter struct {
	rationer
	env       *expr.Env
	condition *expr.Program
	rowByRow  bool
	counters  *explain.Counters
	batch     types.Batch
}

func (w *worker) newFilter(n *plan.Filter, counters *explain.Counters) *filter {
	condition := logical.And(n.Conditions)
	return &filter{
		rationer: rationer{input: w.build(n.Input())}, env: &w.env, counters: counters,
		condition: w.compile(condition, n.Output), rowByRow: logical.Volatile(condition),
	}
}

func (f *filter) next(wanted int) (*types.Batch, error) {
	for ; ; wanted = min(2*wanted, types.BatchSize) {
		if f.rowByRow {
			wanted = 1
		}
		batch, err := f.rationer.next(wanted)
		if batch == nil || err != nil {
			return nil, err
		}
		sel, err := f.condition.Filter(f.env, batch.Columns, batch.Sel)
		if err != nil {
			return nil, err
		}
		if f.counters.Removed += len(batch.Sel) - len(sel); len(sel) > 0 {
			f.batch = types.Batch{Columns: batch.Columns, Sel: sel}
			return &f.batch, nil
		}
	}
}
