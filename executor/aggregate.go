package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// aggregate numbers the groups of its input, and feeds each row to its group's accumulators.
// Over sorted input it gives out the groups so far whenever there are enough, and forgets them.
type aggregate struct {
	*worker
	node     *plan.Aggregate
	counters *explain.Counters
	input    operator
	keys     *hashKeys
	carried  picker
	calls    []*aggregateCall

	groups   *hashtable.Groups // nil without keys
	scratch  hashtable.Scratch
	groupOf  []int32 // by row
	firstRow []*types.Vector
	kept     store // the keys and carried columns of each group
	reader   storeReader

	leftOver *types.Batch // sorted rows that come after the groups being given
	held     types.Batch
	complete int // groups
	given    int
	drained  bool
	batch    types.Batch
}

func (w *worker) newAggregate(n *plan.Aggregate, counters *explain.Counters) *aggregate {
	layout := n.Input().Info().Output
	a := &aggregate{
		worker: w, node: n, counters: counters, input: w.build(n.Input()),
		keys: w.newHashKeys(w.refs(n.Keys), layout), carried: newPicker(n.Carried, layout), kept: newStore(len(n.Keys) + len(n.Carried)),
	}
	if len(n.Keys) > 0 {
		a.groups = hashtable.NewGroups(a.keys.kinds(), true)
	}
	for i := range n.Aggregates {
		a.calls = append(a.calls, w.newAggregateCall(n, i, layout))
	}
	return a
}

func (a *aggregate) open() error {
	a.forget()
	a.leftOver, a.drained = nil, false
	return a.input.open()
}

func (a *aggregate) close() {
	a.forget()
	a.input.close()
}

func (a *aggregate) forget() {
	if a.groups != nil {
		a.groups.Reset()
	}
	a.kept.reset()
	for _, call := range a.calls {
		call.reset()
	}
	a.complete, a.given, a.reader.read = 0, 0, 0
}

func (a *aggregate) next(wanted int) (*types.Batch, error) {
	if err := a.env.Interrupted(); err != nil {
		return nil, err
	}
	if a.given == a.complete && !a.drained {
		a.forget()
		if err := a.accumulate(wanted); err != nil {
			return nil, err
		}
	}
	first, end := a.given, min(a.complete, a.given+wanted)
	if first == end {
		return nil, nil
	}
	a.given, a.batch.Sel, a.batch.Columns = end, types.All(end-first), a.batch.Columns[:0]
	if a.groups != nil {
		a.batch.Columns = append(a.batch.Columns, a.reader.next(&a.kept, end-first).Columns...)
	}
	for _, call := range a.calls {
		if err := call.emit(first, end); err != nil {
			return nil, err
		}
		a.batch.Columns = append(a.batch.Columns, call.out...)
	}
	return &a.batch, nil
}

// accumulate reads the whole input or, if it is sorted, enough of it to complete some groups.
func (a *aggregate) accumulate(wanted int) (err error) {
	if !a.node.Sorted {
		wanted = types.BatchSize
	}
	batch := a.leftOver
	for a.leftOver = nil; a.leftOver == nil; batch = nil {
		if batch == nil {
			if batch, err = a.input.next(wanted); err != nil {
				return err
			}
		}
		if a.drained = batch == nil; a.drained {
			break
		}
		if err := a.add(batch, wanted); err != nil {
			return err
		}
	}
	if a.complete = 1; a.groups != nil {
		a.complete = a.groups.Len()
		a.counters.Memory = max(a.counters.Memory, a.groups.Bytes()+a.complete*a.node.Width)
	}
	for _, call := range a.calls {
		if err := call.finish(a.complete); err != nil {
			return err
		}
	}
	if a.leftOver != nil {
		a.complete--
	}
	return nil
}

func (a *aggregate) add(batch *types.Batch, wanted int) error {
	sel, groups, count := batch.Sel, []int32(nil), 1
	if a.groups != nil {
		keys, err := a.keys.eval(batch.Columns, sel)
		if err != nil {
			return err
		}
		numbers, added := a.groups.Insert(keys, sel, &a.scratch)
		if len(added) > 0 {
			a.firstRow = append(append(a.firstRow[:0], a.keys.values...), a.carried.pick(batch.Columns)...)
			a.kept.add(a.firstRow, added)
		}
		groups, count = a.byRow(numbers, sel), a.groups.Len()
		if a.node.Sorted && len(added) > 0 && count > wanted {
			// The last group may go on in the next batch, so it is left for the next round.
			cut := slices.Index(sel, added[len(added)-1])
			a.held = types.Batch{Columns: batch.Columns, Sel: sel[cut:]}
			a.leftOver, sel = &a.held, sel[:cut]
		}
	}
	for _, call := range a.calls {
		if err := call.add(batch.Columns, sel, groups, count); err != nil {
			return err
		}
	}
	return nil
}

// byRow spreads numbers, which has one for each element of sel, out to the selected rows.
func (a *aggregate) byRow(numbers []int32, sel types.Selection) []int32 {
	if types.Dense(sel) {
		return numbers
	}
	a.groupOf = resized(a.groupOf, types.Span(sel))
	for i, row := range sel {
		a.groupOf[row] = numbers[i]
	}
	return a.groupOf
}
