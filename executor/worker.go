package executor

import (
	"fmt"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A source gives rows.
type source interface {
	// next returns some rows, or nil at the end. wanted says how many the consumer can use: a
	// source avoids costly work past that, but may return more.
	next(wanted int) (*types.Batch, error)
}

// An operator gives the rows of a plan node.
type operator interface {
	source
	// open starts, or starts again with other outer values.
	open() error
	// close ends the statement. It may come at any time, also without open.
	close()
}

// A worker is one goroutine's part in a run: the leader, or a participant of a Gather.
type worker struct {
	*Run
	env    expr.Env
	number int   // for EXPLAIN
	team   *team // of its Gather
	// restarted is set while operators are built that may be opened many times.
	restarted bool
	// cleanups close what the worker's expressions have opened.
	cleanups []func()
}

func (r *Run) newWorker(number int) *worker {
	return &worker{Run: r, number: number, env: expr.Env{Outer: make([]types.Value, len(r.plan.Columns.Info))}}
}

// inherit takes on an environment, but keeps the worker's own outer values.
func (w *worker) inherit(env *expr.Env) {
	outer := w.env.Outer
	w.env, w.env.Outer = *env, outer
}

// refresh follows the session, which gives a suspended portal a new context for each Execute.
func (w *worker) refresh(env *expr.Env) { w.env.Context = env.Context }

func (w *worker) close() {
	for _, cleanup := range w.cleanups {
		cleanup()
	}
	clear(w.env.Outer)
	w.inherit(&expr.Env{})
}

func (w *worker) newAccount(counters *explain.Counters) spill.Account {
	account := w.space.Account(&counters.Temp)
	account.Waiter = w
	return account
}

// countersOf returns new counters for the worker's part in a node.
func (w *worker) countersOf(n plan.Node) *explain.Counters {
	if w.profile == nil {
		return new(explain.Counters)
	}
	return w.profile.Counters(n, w.number)
}

// forRestarts builds operators that may be opened many times in a statement.
func (w *worker) forRestarts(build func()) {
	was := w.restarted
	w.restarted = true
	build()
	w.restarted = was
}

// build makes the operators of a subtree.
func (w *worker) build(n plan.Node) operator {
	counters := w.countersOf(n)
	if w.profile == nil {
		return w.operator(n, counters)
	}
	return &measured{operator: w.operator(n, counters), counters: counters, timing: w.profile.Timing}
}

func (w *worker) operator(n plan.Node, counters *explain.Counters) operator {
	switch n := n.(type) {
	case *plan.SeqScan:
		if n.Table.Transition != nil {
			return &transitionScan{scan: w.newScan(&n.Scan, counters), node: n}
		}
		if n.Table.Relation.Computed {
			return &computedScan{scan: w.newScan(&n.Scan, counters), node: n, bounds: w.compileBounds(n.Bounds), sampler: w.newSampler(n.Sample)}
		}
		return &seqScan{scan: w.newScan(&n.Scan, counters), node: n, bounds: w.compileBounds(n.Bounds), sampler: w.newSampler(n.Sample)}
	case *plan.IndexScan:
		return w.newIndexScan(n, counters)
	case *plan.BitmapHeapScan:
		return w.newBitmapHeapScan(n, counters)
	case *plan.TidScan:
		return &tidScan{scan: w.newScan(&n.Scan, counters), node: n, value: w.compile(n.Bound.Value, nil)}
	case *plan.LockRows:
		return w.newLockRows(n)
	case *plan.Values:
		return w.newValues(n)
	case *plan.Sets:
		return w.newSets(n, counters)
	case *plan.CTEScan:
		return w.newCTEScan(n, counters)
	case *plan.RecursiveUnion:
		return w.newRecursiveUnion(n, counters)
	case *plan.WorkTableScan:
		return w.newWorkTableScan(n)
	case *plan.Filter:
		return w.newFilter(n, counters)
	case *plan.Project:
		return w.newProjection(n.Input(), n.Items, n.Output)
	case *plan.HashJoin:
		return w.newHashJoin(n, counters)
	case *plan.MergeJoin:
		return w.newMergeJoin(n, counters)
	case *plan.Memoize:
		return w.newMemoize(n, counters)
	case *plan.NestedLoop:
		return w.newNestedLoop(n)
	case *plan.Aggregate:
		if n.Sets != nil {
			return w.newGroupingSets(n, counters)
		}
		return w.newAggregate(n, counters)
	case *plan.Expand:
		return w.newExpand(n)
	case *plan.Window:
		return w.newWindow(n, counters)
	case *plan.Sort:
		if n.Presorted > 0 {
			return w.newIncrementalSort(n, counters)
		}
		return w.newSort(n, counters)
	case *plan.Unique:
		return w.newUnique(n)
	case *plan.Limit:
		return w.renewing(w.newLimit(n), n.Renews)
	case *plan.Append:
		if n.Keys != nil {
			return w.newMergeAppend(n)
		}
		if n.Parent != nil || n.Aware {
			return w.newPartitionScan(n)
		}
		return w.newAppend(n)
	case *plan.SetOp:
		return w.newSetOp(n, counters)
	case *plan.Redistribute:
		return w.newRedistribute(n, counters)
	case *plan.Gather:
		return w.newGather(n, counters)
	case *plan.Modify:
		if n.OnConflict != nil {
			return w.newUpsert(n, counters)
		}
		if n.Merging != nil {
			return w.newMerging(n, counters)
		}
		return w.newModify(n, counters)
	}
	panic(fmt.Sprintf("executor: unhandled %T", n))
}

func (w *worker) compile(e expr.Expr, layout []expr.ColumnID) *expr.Program {
	return expr.Compile(e, expr.Layout{Columns: layout, Subquery: w.subqueryKernel})
}

func (w *worker) compileAll(exprs []expr.Expr, layout []expr.ColumnID) *programs {
	p := &programs{env: &w.env, values: make([]*types.Vector, len(exprs))}
	for _, e := range exprs {
		p.list = append(p.list, w.compile(e, layout))
	}
	return p
}

// scalar evaluates a program that reads no input column.
func (w *worker) scalar(p *expr.Program) (types.Value, error) {
	v, err := p.Eval(&w.env, nil, types.All(1))
	if err != nil {
		return types.Value{}, err
	}
	return v.Get(0), nil
}

func (w *worker) refs(columns []expr.ColumnID) []expr.Expr {
	exprs := make([]expr.Expr, len(columns))
	for i, id := range columns {
		exprs[i] = w.plan.Columns.Ref(id)
	}
	return exprs
}

func (w *worker) typeOf(id expr.ColumnID) *types.Type { return w.plan.Columns.Info[id].Typ }

// drain opens an operator and gives all its batches to consume.
func drain(input operator, consume func(*types.Batch) error) error {
	if err := input.open(); err != nil {
		return err
	}
	return consumeAll(input, consume)
}

func consumeAll(input source, consume func(*types.Batch) error) error {
	for {
		batch, err := input.next(types.BatchSize)
		if batch == nil || err != nil {
			return err
		}
		if err := consume(batch); err != nil {
			return err
		}
	}
}
