package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// deferredRows are the rows that an aggregate takes only after its input has ended, sorted by
// group: all of them if it has ORDER BY or WITHIN GROUP, and otherwise those that came once its memory was full.
type deferredRows struct {
	sorter                  // of the arguments and the group
	orderBy *programs       // the sort keys that are not arguments
	inputs  []*types.Vector // the arguments, and then the results of orderBy
	places  []int           // of each sort key in inputs
	keys    []*types.Vector // the group, the sort keys and, under DISTINCT or WITHIN GROUP, the arguments
	repeats *repeats        // under DISTINCT

	rest    types.Batch // sorted, but not yet fed
	shifted []int32

	// A collecting aggregate completes a few groups at a time, from first up to end, in window.
	window     expr.Accumulator
	states     []*types.Vector
	first, end int
}

func (w *worker) newDeferredRows(a *query.Aggregate, counters *explain.Counters, columns int, layout []expr.ColumnID) *deferredRows {
	d, group := &deferredRows{}, sortFields{{typ: types.Int4}}
	fields := slices.Clone(group)
	var computed []expr.Expr
	for _, key := range a.OrderBy {
		// A key that is also an argument has that one's value, even if it is volatile.
		place := slices.IndexFunc(a.Args, func(arg expr.Expr) bool { return expr.Equal(arg, key.Expr) })
		if place < 0 {
			place, computed = columns+len(computed), append(computed, key.Expr)
		}
		d.places, fields = append(d.places, place), append(fields, sortField{key.Expr.Type(), key.Order})
	}
	d.orderBy = w.compileAll(computed, layout)
	for i, order := range a.WithinGroup {
		fields = append(fields, sortField{a.AggregatedArgs()[i].Type(), order})
	}
	if a.Distinct {
		var args sortFields
		for _, arg := range a.Args {
			args = append(args, sortField{typ: arg.Type()})
		}
		fields, d.repeats = append(fields, args...), &repeats{fields: slices.Concat(args, group)}
	}
	if how := a.Func.Aggregate; how.Collects {
		d.window, d.states = how.New(typesOf(a.Args), a.Typ), types.NewVectors(len(how.StateTypes(typesOf(a.Args))))
	}
	d.sorter = w.newSorter(counters, fields, columns+1)
	return d
}

func (d *deferredRows) reset() {
	d.sorter.reset()
	if d.rest, d.first, d.end = (types.Batch{}), 0, 0; d.window != nil {
		d.window.Resize(0)
	}
	if d.repeats != nil {
		d.repeats.reset()
	}
}

// add takes the selected rows of an input batch, given their arguments and then their groups.
func (d *deferredRows) add(columns, withGroups []*types.Vector, sel types.Selection) error {
	orderBy, err := d.orderBy.eval(columns, sel)
	if err != nil {
		return err
	}
	last := len(withGroups) - 1
	d.inputs, d.keys = append(append(d.inputs[:0], withGroups[:last]...), orderBy...), append(d.keys[:0], withGroups[last])
	for _, place := range d.places {
		d.keys = append(d.keys, d.inputs[place])
	}
	d.keys = append(d.keys, withGroups[:last]...)
	return d.sorter.add(d.keys, withGroups, sel)
}

// feed gives an accumulator the rows of the groups from first up to end, numbered from 0. Once that
// holds more than limit bytes it stops at the end of a group. It returns where it stopped.
func (d *deferredRows) feed(c *aggregateCall, to expr.Accumulator, first, end, limit int) (int, error) {
	for {
		if len(d.rest.Sel) == 0 {
			batch, err := d.next(types.BatchSize)
			if batch == nil || err != nil {
				return end, err
			}
			if d.rest = *batch; d.repeats != nil {
				d.rest.Sel = d.repeats.drop(batch.Columns, batch.Sel)
			}
			continue
		}
		last, sel := len(d.rest.Columns)-1, d.rest.Sel
		groups := types.Values[int32](d.rest.Columns[last])
		d.shifted = resized(d.shifted, types.Span(sel))
		n := 0
		for ; n < len(sel) && int(groups[sel[n]]) < end; n++ {
			d.shifted[sel[n]] = groups[sel[n]] - int32(first)
		}
		if n == 0 {
			return end, nil
		}
		if err := c.apply(to, d.shifted, d.rest.Columns[:last], sel[:n]); err != nil {
			return 0, err
		}
		if d.rest.Sel = sel[n:]; to.Bytes() > limit {
			end = int(groups[sel[n-1]]) + 1
		}
	}
}

// slide moves the window on to the groups from first, of count in all.
func (d *deferredRows) slide(c *aggregateCall, first, count int) (err error) {
	n := min(count-first, types.BatchSize)
	d.window.Resize(0)
	if d.window.Resize(n); !c.ordered { // Start with what was collected before the memory was full.
		if err := c.accumulator.Partial(first, first+n, d.states); err != nil {
			return err
		}
		if err := d.window.Merge(d.env, types.All(n), d.states, types.All(n)); err != nil {
			return err
		}
	}
	// Groups that are left for the next window are merged again, so each window takes as much as it merged.
	d.first = first
	d.end, err = d.feed(c, d.window, first, first+n, 2*d.window.Bytes()+spill.BatchBytes)
	return err
}
