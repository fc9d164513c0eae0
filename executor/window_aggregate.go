package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// aggregateRows is where an aggregate over a window finds its rows, or partial results of them.
type aggregateRows struct {
	pageCursor
	partial bool
	// The arguments or states are the columns from first up to end. A row that is NULL in one
	// from firstTested up to endTested does not count.
	first, end             int
	firstTested, endTested int
	present                []int32
}

// apply gives an accumulator some rows of columns that are laid out as the pages are.
func (r *aggregateRows) apply(to expr.Accumulator, groups []int32, columns []*types.Vector, sel types.Selection) error {
	if r.partial {
		return to.Merge(r.rows.env, groups, columns, sel)
	}
	if sel = withoutNulls(columns[r.firstTested:r.endTested], sel, &r.present); len(sel) == 0 {
		return nil
	}
	return to.Update(r.rows.env, groups, columns[r.first:r.end], sel)
}

func (w *window) newWindowAggregate(call *query.WindowCall) windowCall {
	rows := aggregateRows{pageCursor: w.input.newCursor(), first: w.input.keep(call.Filter, call.Args...)}
	rows.end, rows.endTested = rows.first+len(call.Args), w.input.columns
	if rows.firstTested = rows.end; call.Func.Strict {
		rows.firstTested = rows.first
	}
	accumulator := call.Func.Aggregate.New(typesOf(call.Args), call.Typ)
	if w.frame.starts.kind == query.UnboundedPreceding && w.frame.exclude == query.ExcludeNoOthers {
		return &runningAggregate{window: w, rows: rows, accumulator: accumulator}
	}
	return w.newSlidingAggregate(call, rows, accumulator)
}

// runningAggregate is an aggregate over frames that start with their partition, and so only grow.
type runningAggregate struct {
	*window
	rows        aggregateRows
	accumulator expr.Accumulator
	taken       int          // the rows before this one
	result      types.Vector // of those
	distinct    types.Vector // the batch's results, once for each frame
	chosen      []int32
}

func (a *runningAggregate) reset() { a.accumulator.Resize(0) }

func (a *runningAggregate) compute(out *types.Vector) (oldest int, err error) {
	a.distinct.Resize(0)
	a.chosen = resized(a.chosen, a.size())
	for i, frame := range a.frame.parts[0] {
		restarts := a.first+i == frame.start
		if restarts {
			a.accumulator.Resize(0)
			a.accumulator.Resize(1)
			a.taken = frame.start
		}
		changes := restarts || a.taken < frame.end
		if changes {
			if err := a.takeUpTo(frame.end); err != nil {
				return 0, err
			}
		}
		if changes || i == 0 {
			a.distinct.Append(&a.result, types.All(1))
		}
		a.chosen[i] = int32(a.distinct.Len() - 1)
	}
	out.Gather(&a.distinct, a.chosen)
	return a.taken, nil
}

func (a *runningAggregate) takeUpTo(end int) error {
	for a.taken < end {
		sel, err := a.rows.stretch(a.taken, end)
		if err == nil {
			err = a.rows.apply(a.accumulator, nil, a.rows.page.columns, sel)
		}
		if err != nil {
			return err
		}
		a.taken += len(sel)
	}
	return a.accumulator.Final(&a.env, 0, 1, &a.result)
}
