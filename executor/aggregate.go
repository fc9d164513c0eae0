package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// aggregate numbers the groups of its input, and feeds each row to its group's accumulators.
// Over sorted input it gives out the groups so far whenever there are enough, and forgets them.
// So does the Partial phase when its memory is full; any other then needs more passes.
type aggregate struct {
	*worker
	node     *plan.Aggregate
	counters *explain.Counters
	input    operator
	keys     *hashKeys
	carried  picker
	calls    []*aggregateCall

	table    *groupTable // nil without keys; it keeps the keys and carried columns
	source   source      // of this pass
	groupOf  []int32     // by row
	firstRow []*types.Vector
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
		keys: w.newHashKeys(w.refs(n.Keys), layout), carried: newPicker(n.Carried, layout),
	}
	if len(n.Keys) > 0 {
		a.table = w.newGroupTable(n, counters, a.keys.kinds(), len(n.Keys)+len(n.Carried))
	}
	for i := range n.Aggregates {
		a.calls = append(a.calls, w.newAggregateCall(n, counters, i, layout))
	}
	return a
}

func (a *aggregate) open() error {
	a.reset()
	a.source, a.leftOver, a.drained = a.input, nil, false
	return a.input.open()
}

func (a *aggregate) close() {
	a.reset()
	a.input.close()
}

func (a *aggregate) reset() {
	if a.forget(); a.table != nil {
		a.table.dropPartitions()
	}
}

func (a *aggregate) forget() {
	if a.table != nil {
		a.table.forget()
	}
	for _, call := range a.calls {
		call.reset()
	}
	a.complete, a.given, a.reader.read = 0, 0, 0
}

func (a *aggregate) next(wanted int) (_ *types.Batch, err error) {
	if err := a.env.Interrupted(); err != nil {
		return nil, err
	}
	if a.given == a.complete {
		if a.forget(); a.drained && a.table != nil && a.table.startPass() {
			a.source, a.drained = &a.table.scans[0], false
		}
		if a.drained {
			return nil, nil
		}
		if err := a.accumulate(wanted); a.complete == 0 || err != nil {
			return nil, err
		}
	}
	first, end := a.given, min(a.complete, a.given+wanted)
	for _, call := range a.calls {
		if end, err = call.ready(first, end); err != nil {
			return nil, err
		}
	}
	a.given, a.batch.Sel, a.batch.Columns = end, types.All(end-first), a.batch.Columns[:0]
	if a.table != nil {
		a.batch.Columns = append(a.batch.Columns, a.reader.next(&a.table.kept, end-first).Columns...)
	}
	for _, call := range a.calls {
		if err := call.emit(first, end); err != nil {
			return nil, err
		}
		a.batch.Columns = append(a.batch.Columns, call.out...)
	}
	return &a.batch, nil
}

// accumulate reads the rows of a pass or, if it can give groups sooner, enough of them.
func (a *aggregate) accumulate(wanted int) (err error) {
	if !a.node.Sorted {
		wanted = types.BatchSize
	}
	batch := a.leftOver
	for a.leftOver = nil; a.leftOver == nil; batch = nil {
		if batch == nil {
			if batch, err = a.source.next(wanted); err != nil {
				return err
			}
		}
		if a.drained = batch == nil; a.drained {
			break
		}
		if err := a.add(batch, wanted); err != nil {
			return err
		}
		if a.measure(); a.node.Phase == plan.Partial && a.isFull() && !a.remembersRows() {
			break
		}
	}
	if a.complete = 1; a.table != nil {
		disk, err := a.table.endPass()
		if err != nil {
			return err
		}
		a.complete = a.table.groups.Len()
		a.counters.Disk, a.counters.Batches = max(a.counters.Disk, disk), max(a.counters.Batches, 1+a.table.partitions)
	}
	for _, call := range a.calls {
		if err := call.finish(a.complete); err != nil {
			return err
		}
		a.counters.Disk = max(a.counters.Disk, call.onDisk)
	}
	if a.leftOver != nil {
		a.complete--
	}
	return nil
}

// measure tells the budget what the groups hold. A call whose state grows with each row does so itself.
func (a *aggregate) measure() {
	if a.table == nil || a.node.Sorted {
		return
	}
	fixed, growing := 0, 0
	for _, call := range a.calls {
		if growing += call.growingBytes(); !call.collects {
			fixed += call.accumulator.Bytes()
		}
	}
	a.counters.Memory = max(a.counters.Memory, a.table.measure(fixed)+growing)
}

// remembersRows reports whether a group that was given out early could take the same row again.
func (a *aggregate) remembersRows() bool {
	return slices.ContainsFunc(a.calls, func(c *aggregateCall) bool { return c.seen != nil })
}

func (a *aggregate) isFull() bool {
	return a.table != nil && a.table.full || slices.ContainsFunc(a.calls, func(c *aggregateCall) bool { return c.full })
}

func (a *aggregate) add(batch *types.Batch, wanted int) error {
	sel, groups, count := batch.Sel, []int32(nil), 1
	if a.table != nil {
		keys, err := a.keys.eval(batch.Columns, sel)
		if err != nil {
			return err
		}
		var numbers, added []int32
		if sel, numbers, added, err = a.table.insert(keys, batch); len(sel) == 0 || err != nil {
			return err
		}
		if len(added) > 0 {
			a.firstRow = append(append(a.firstRow[:0], a.keys.values...), a.carried.pick(batch.Columns)...)
			a.table.kept.keep(&a.space, a.firstRow, added)
		}
		groups, count = a.byRow(numbers, sel), a.table.groups.Len()
		if a.node.Sorted && len(added) > 0 && (count > wanted || count > 1 && a.isFull()) {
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
