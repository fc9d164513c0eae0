package executor

import (
	"math"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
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

	// What grows with each row, seen or a collection, has an account of its own.
	account  spill.Account
	collects bool
	taken    int // rows
	full     bool

	orderedSet expr.SortedAccumulator // the accumulator, under WITHIN GROUP
	direct     int                    // its first arguments, which are not sorted

	ordered  bool
	deferred *deferredRows // nil if it never defers any
	sliding  bool          // its results come from the window of deferred
	groups   int
	onDisk   int // bytes, at finish
}

func (w *worker) newAggregateCall(n *plan.Aggregate, counters *explain.Counters, i int, layout []expr.ColumnID) *aggregateCall {
	a := n.Aggregates[i]
	c := &aggregateCall{
		env: &w.env, phase: n.Phase, strict: a.Func.Strict,
		out:     types.NewVectors(1),
		account: w.newAccount(counters), collects: a.Func.Aggregate.Collects, ordered: len(a.OrderBy) > 0,
	}
	if how := a.Func.Aggregate.OrderedSet; how != nil {
		c.orderedSet = how.New(typesOf(a.AggregatedArgs()), a.WithinGroup, a.Typ)
		c.accumulator, c.direct, c.ordered = c.orderedSet, len(a.DirectArgs()), true
	} else {
		c.accumulator = a.Func.Aggregate.New(typesOf(a.Args), a.Typ)
	}
	// Collections that can be given out early, or of which there is only one, gain nothing by waiting.
	defers := a.Distinct || c.ordered || c.collects && len(n.Keys) > 0 && !n.Sorted && n.Phase != plan.Partial
	switch n.Phase {
	case plan.Finalize:
		if c.states = newPicker(n.States[i], layout); defers {
			c.deferred = w.newDeferredRows(a, counters, len(n.States[i]), layout)
		}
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
	if defers {
		c.deferred = w.newDeferredRows(a, counters, len(a.AggregatedArgs()), layout)
	}
	return c
}

func (c *aggregateCall) reset() {
	if c.accumulator.Resize(0); c.seen != nil {
		c.seen.Reset()
	}
	if c.deferred != nil {
		c.deferred.reset()
	}
	c.account.Release()
	c.taken, c.full, c.sliding, c.onDisk = 0, false, false, 0
}

// add takes the selected rows. groups has their groups by row, of which there are now count.
func (c *aggregateCall) add(columns []*types.Vector, sel types.Selection, groups []int32, count int) (err error) {
	if c.accumulator.Resize(count); c.filter != nil && len(sel) > 0 {
		sel, err = c.filter.Filter(c.env, columns, sel)
	}
	if len(sel) == 0 || err != nil {
		return err
	}
	var args []*types.Vector
	if c.phase == plan.Finalize {
		args = c.states.pick(columns)
	} else if args, err = c.args.programs.eval(columns, sel); err != nil {
		return err
	} else if c.strict {
		sel = withoutNulls(args, sel, &c.present)
	}
	if c.seen != nil && len(sel) > 0 {
		sel = c.unseen(groups, sel)
	}
	switch {
	case len(sel) == 0:
		return nil
	case c.orderedSet != nil:
		c.orderedSet.Survey(groups, args[:c.direct], sel)
		err = c.deferred.add(columns, c.withGroups(args[c.direct:], groups, sel), sel)
	case c.ordered || c.full && c.deferred != nil:
		err = c.deferred.add(columns, c.withGroups(args, groups, sel), sel)
	default:
		err = c.apply(c.accumulator, groups, args, sel)
	}
	if c.taken += len(sel); c.seen != nil || c.collects {
		c.full = !c.account.Hold(c.taken, c.growingBytes()) || c.full
	}
	return err
}

func (c *aggregateCall) apply(to expr.Accumulator, groups []int32, args []*types.Vector, sel types.Selection) error {
	if c.phase == plan.Finalize {
		return to.Merge(c.env, groups, args, sel)
	}
	return to.Update(c.env, groups, args, sel)
}

func (c *aggregateCall) growingBytes() (bytes int) {
	if c.seen != nil {
		bytes = c.seen.Bytes()
	}
	if c.collects {
		bytes += c.accumulator.Bytes()
	}
	return bytes
}

// unseen returns the rows whose arguments are new to their group. Once the memory is full they are
// not remembered, and so may repeat until they are sorted.
func (c *aggregateCall) unseen(groups []int32, sel types.Selection) types.Selection {
	keys := c.withGroups(c.args.canonicalize(sel), groups, sel)
	if !c.full {
		confine(c.seen, &c.account)
		_, added := c.seen.Insert(keys, sel, &c.scratch)
		return added
	}
	numbers := c.seen.Find(keys, sel, &c.scratch)
	absent := numbers[:0]
	for i, number := range numbers {
		if number == hashtable.Absent {
			absent = append(absent, sel[i])
		}
	}
	return absent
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
	c.accumulator.Resize(count)
	if c.groups = count; c.deferred == nil || c.deferred.isEmpty() {
		return nil
	}
	if c.seen != nil {
		c.seen.Reset()
		c.account.Hold(c.taken, c.growingBytes())
	}
	err := c.deferred.finish()
	if c.sliding, c.onDisk = c.collects, c.deferred.onDisk(); !c.sliding && err == nil {
		_, err = c.deferred.feed(c, c.accumulator, 0, count, math.MaxInt)
	}
	return err
}

// ready completes the groups from first up to end, or at least one of them, and returns how far it came.
func (c *aggregateCall) ready(first, end int) (_ int, err error) {
	switch {
	case !c.collects:
		return end, nil
	case !c.sliding:
		return min(end, first+groupsInBatch(c.accumulator, c.groups)), nil
	case first >= c.deferred.end:
		err = c.deferred.slide(c, first, c.groups)
	}
	return min(end, c.deferred.end, first+groupsInBatch(c.deferred.window, c.deferred.end-c.deferred.first)), err
}

// groupsInBatch is about how many of an accumulator's groups make a batch that is not too large.
func groupsInBatch(a expr.Accumulator, groups int) int {
	return 1 + groups*spill.BatchBytes/max(a.Bytes(), 1)
}

// emit puts the results of some groups that are ready in c.out.
func (c *aggregateCall) emit(first, end int) error {
	switch {
	case c.phase == plan.Partial:
		return c.accumulator.Partial(first, end, c.out)
	case c.sliding:
		return c.deferred.window.Final(c.env, first-c.deferred.first, end-c.deferred.first, c.out[0])
	}
	return c.accumulator.Final(c.env, first, end, c.out[0])
}
