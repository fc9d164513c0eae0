package logical

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// Window adds the results of the calls over one window. Its rows come sorted by Keys.
type Window struct {
	cached
	Input Node
	Windowing
}

// Windowing is a window and its calls, over columns.
type Windowing struct {
	PartitionBy, OrderBy []query.SortKey
	Frame                query.Frame
	Calls                []*query.WindowCall
}

// Keys is the order that the window needs.
func (w *Windowing) Keys() (keys []query.SortKey) {
	var seen ColumnSet
	for _, key := range slices.Concat(w.PartitionBy, w.OrderBy) {
		if !seen.Has(key.Column) {
			seen.Add(key.Column)
			keys = append(keys, key)
		}
	}
	return keys
}

// Exprs lists what the window evaluates, some of which may be nil.
func (w *Windowing) Exprs() []expr.Expr {
	exprs := []expr.Expr{w.Frame.Start.Offset, w.Frame.End.Offset}
	for _, call := range w.Calls {
		exprs = append(exprs, call.Inputs()...)
	}
	return exprs
}

// Results lists the columns that the window adds.
func (w *Windowing) Results() (columns []expr.ColumnID) {
	for _, call := range w.Calls {
		columns = append(columns, call.ID)
	}
	return columns
}

// keyNumbers numbers the expressions that a query sorts or groups by, in the order in which
// PostgreSQL meets them. That decides the order of its windows, and so that of unsorted results.
type keyNumbers []expr.Expr

func (k keyNumbers) find(e expr.Expr) int {
	return slices.IndexFunc(k, func(other expr.Expr) bool { return expr.Equal(other, e) })
}

func (k *keyNumbers) of(e expr.Expr) expr.ColumnID {
	i := k.find(e)
	if i < 0 {
		i, *k = len(*k), append(*k, e)
	}
	return expr.ColumnID(i)
}

func (b *builder) numberKeys(s *query.Select) (numbers keyNumbers) {
	ofTargets := func(ids []expr.ColumnID) {
		for _, id := range ids {
			numbers.of(s.Targets[slices.IndexFunc(s.Targets, func(t query.Target) bool { return t.ID == id })].Expr)
		}
	}
	ofTargets(SortColumns(s.OrderBy))
	for _, key := range s.GroupBy {
		numbers.of(b.Columns.Ref(key.ID))
	}
	if ofTargets(s.DistinctOn); s.Distinct && s.DistinctOn == nil {
		ofTargets(targetIDs(s.Targets))
	}
	return numbers
}

// windows computes a query's window calls. It also returns the columns of the targets that are keys.
func (b *builder) windows(input Node, s *query.Select) (Node, map[expr.ColumnID]expr.Expr) {
	if len(s.WindowCalls) == 0 {
		return input, nil
	}
	numbers := b.numberKeys(s)
	var windows []Windowing // whose keys are numbers at first
	for _, window := range s.Windows {
		if w := b.windowing(window, s.WindowCalls, &numbers); len(w.Calls) > 0 {
			windows = append(windows, w)
		}
	}
	slices.SortStableFunc(windows, func(x, y Windowing) int { return slices.CompareFunc(y.Keys(), x.Keys(), compareKeys) })
	columns := map[expr.ColumnID]expr.Expr{}
	for _, w := range windows {
		for _, keys := range [][]query.SortKey{w.PartitionBy, w.OrderBy} {
			for i, key := range keys {
				if columns[key.Column] == nil {
					var ids []expr.ColumnID
					input, ids = b.columnsFor(input, []expr.Expr{b.expr(numbers[key.Column])})
					columns[key.Column] = b.Columns.Ref(ids[0])
				}
				keys[i].Column = columns[key.Column].(*expr.Column).ID
			}
		}
	}
	for _, w := range windows {
		input = &Window{Input: input, Windowing: w}
	}
	targets := map[expr.ColumnID]expr.Expr{}
	for _, target := range s.Targets {
		targets[target.ID] = columns[expr.ColumnID(numbers.find(target.Expr))]
	}
	return input, targets
}

func compareKeys(x, y query.SortKey) int {
	weight := func(key query.SortKey) (weight int) {
		if key.Order.Descending {
			weight = 2
		}
		if key.Order.NullsFirst {
			weight++
		}
		return weight
	}
	return cmp.Or(cmp.Compare(x.Column, y.Column), cmp.Compare(weight(x), weight(y)))
}

func (b *builder) windowing(window *query.Window, calls []*query.WindowCall, numbers *keyNumbers) (w Windowing) {
	for _, key := range window.OrderBy {
		w.OrderBy = append(w.OrderBy, query.SortKey{Column: numbers.of(key.Expr), Order: key.Order})
	}
	for _, e := range window.PartitionBy {
		key := query.SortKey{Column: numbers.of(e)}
		if i := slices.IndexFunc(w.OrderBy, func(other query.SortKey) bool { return other.Column == key.Column }); i >= 0 {
			key = w.OrderBy[i]
		}
		w.PartitionBy = append(w.PartitionBy, key)
	}
	for _, bound := range calls {
		if bound.Window == window {
			call := *bound
			call.Args, call.Filter, w.Calls = b.exprs(call.Args), b.expr(call.Filter), append(w.Calls, &call)
		}
	}
	if slices.ContainsFunc(w.Calls, func(call *query.WindowCall) bool { return call.Func.ReadsFrame() }) {
		w.Frame = window.Frame
		w.Frame.Start.Offset, w.Frame.End.Offset = b.expr(w.Frame.Start.Offset), b.expr(w.Frame.End.Offset)
	}
	return w
}
