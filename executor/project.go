package executor

import (
	"math"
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
	items  *programs
	singly int // how many rows go one at a time, before batches do
	calls  int
	all    []*types.Vector // the computed columns, then the input's
	output picker
	batch  types.Batch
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
		singly:   w.rowsToTakeSingly(exprs),
		output:   newPicker(output, append(ids, layout...)),
	}
}

func (w *worker) rowsToTakeSingly(exprs []expr.Expr) int {
	// A short INSERT that fails then uses up no more of a sequence than it does in PostgreSQL.
	const shortStatement = 16
	switch {
	case !slices.ContainsFunc(exprs, logical.Volatile):
		return 0
	case w.plan.BatchesVolatile:
		return shortStatement
	}
	return math.MaxInt
}

// results gives the columns of a query in order, with packed values expanded.
func (w *worker) results(body plan.Body) *projection {
	items := make([]logical.Item, len(body.Result))
	for i, id := range body.Result {
		items[i] = logical.Item{ID: id, Expr: w.plan.Columns.Ref(id)}
	}
	return w.newProjection(body.Root, items, body.Result)
}

func (p *projection) open() error {
	p.calls = 0
	return p.rationer.open()
}

func (p *projection) next(wanted int) (*types.Batch, error) {
	if p.calls++; p.calls <= p.singly {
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
