package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// scan is what the ways to read a table share: it filters a run of rows, and has each column
// loaded only when, and only for the rows that, something needs it.
type scan struct {
	*worker
	counters *explain.Counters
	usage    *storage.Usage // or nil
	columns  []int          // of the table, that are read
	vectors  []*types.Vector
	system   systemColumns
	inputs   []*types.Vector // of the conditions: the system columns, and then vectors
	steps    []scanStep      // the last has no test, and loads what is only output
	batch    types.Batch
	pending  types.Selection   // the rows of the run that are yet to be filtered
	version  *storage.Snapshot // that the run was read with
	block    int               // that the run is, if it was not fetched
	found    []int32           // of the rows that were asked for, those that were fetched
	certain  bool              // the run needs no re-check

	counted types.OID // the table or index whose scans these are
	scans   activity.Scans
	stripe  *activity.Stripe
}

type scanStep struct {
	loads     []int // places in scan.vectors
	loaded    []*types.Vector
	system    bool // it is the first to read a system column
	recheck   bool // its condition is one that an index stands for
	condition *expr.Program
	keys      *scanKeyFilter
}

// A scanKeyFilter is a hash join's filter, which is dropped if it turns out to reject little.
type scanKeyFilter struct {
	number       int
	column       *types.Vector
	filter       *hashtable.KeyFilter
	seen, passed int
	buffer       []int32
}

func (w *worker) newScan(n *plan.Scan, counters *explain.Counters, recheck ...expr.Expr) scan {
	s := scan{worker: w, counters: counters, usage: w.blockUsage(counters), counted: n.Table.Relation.OID}
	s.system = newSystemColumns(n.Table, logical.ColumnsOf(n.Filter...).Union(logical.SetOf(n.Output...)))
	layout, unloaded := slices.Clone(s.system.ids), logical.SetOf(s.system.ids...)
	addStep := func(reads logical.ColumnSet) *scanStep {
		step := scanStep{system: reads.Intersects(unloaded)}
		if step.system {
			unloaded = nil
		}
		for id := range reads.All() {
			if column := slices.Index(n.Table.Columns, id); column >= 0 && !slices.Contains(layout, id) {
				v := new(types.Vector)
				step.loads, step.loaded = append(step.loads, len(s.vectors)), append(step.loaded, v)
				layout, s.columns, s.vectors = append(layout, id), append(s.columns, column), append(s.vectors, v)
			}
		}
		s.steps = append(s.steps, step)
		return &s.steps[len(s.steps)-1]
	}
	addConditions := func(conditions []expr.Expr) {
		for len(conditions) > 0 {
			reads, same := logical.ColumnsOf(conditions[0]), 1
			for same < len(conditions) && logical.ColumnsOf(conditions[same]).Minus(reads).Empty() {
				same++
			}
			step := addStep(reads)
			step.condition, conditions = w.compile(logical.And(conditions[:same]), layout), conditions[same:]
		}
	}
	if len(recheck) > 0 {
		step := addStep(logical.ColumnsOf(recheck...))
		step.recheck, step.condition = true, w.compile(logical.And(recheck), layout)
	}
	cheap := cheapConditions(n.Filter)
	addConditions(n.Filter[:cheap])
	for _, f := range n.KeyFilters {
		step := addStep(logical.SetOf(f.Column))
		step.keys = &scanKeyFilter{number: f.Number, column: s.vectors[slices.Index(layout, f.Column)-len(s.system.ids)]}
	}
	addConditions(n.Filter[cheap:])
	addStep(logical.SetOf(n.Output...))
	s.inputs = slices.Concat(s.system.vectors, s.vectors)
	s.batch.Columns = newPicker(n.Output, layout).pick(s.inputs)
	return s
}

// cheapConditions counts the leading conditions that cost less than a key filter.
func cheapConditions(conditions []expr.Expr) int {
	for i, condition := range conditions {
		compare, ok := condition.(*expr.Compare)
		if !ok || compare.Left.Type().Kind == types.KindBytes || logical.MayFail(compare) {
			return i
		}
	}
	return len(conditions)
}

func (s *scan) restart() {
	s.pending, s.version = nil, &s.Snapshot
	for _, step := range s.steps {
		if f := step.keys; f != nil {
			f.filter, f.seen, f.passed = s.keyFilters[f.number].Load(), 0, 0
		}
	}
}

func (s *scan) close() {
	for _, step := range s.steps {
		if step.keys != nil {
			step.keys.filter = nil
		}
	}
	if s.scans != (activity.Scans{}) {
		s.reportScans()
	}
}

func (s *scan) reportScans() {
	if s.stripe == nil {
		s.stripe = s.Activity.Relation(s.counted).Stripe()
	}
	s.scans.Last = s.env.StatementTime.UnixMicro()
	s.stripe.Add(s.scans)
	s.scans = activity.Scans{}
}

// fetch makes the pending run of those of the rows that snapshot sees.
func (s *scan) fetch(table *storage.Table, snapshot *storage.Snapshot, rows []storage.RowID) (err error) {
	s.found, err = table.Fetch(snapshot, rows, s.columns, s.vectors, s.found[:0], s.usage)
	if s.pending, s.version = types.All(len(s.found)), snapshot; s.system.rowIDs != nil {
		ids := s.system.resetRowIDs(s.pending)
		for i, place := range s.found {
			ids[i] = rows[place]
		}
	}
	return err
}

func (s *scan) loadSystemColumns(sel types.Selection, wholeBlock bool) error {
	if wholeBlock && s.system.rowIDs != nil {
		ids := s.system.resetRowIDs(sel)
		for _, slot := range sel {
			ids[slot] = storage.MakeRowID(s.block, slot)
		}
	}
	return s.system.load(s.Database, s.version, sel)
}

// filterPending returns the pending rows that pass, or nil if none does. It may leave some
// pending. view has the columns, unless it is nil and they are all loaded.
func (s *scan) filterPending(view *storage.View) (_ *types.Batch, err error) {
	rows, sel := s.pending, s.pending
	s.pending = nil
	for i := range s.steps {
		step := &s.steps[i]
		if view != nil {
			for _, place := range step.loads {
				view.Load(place, sel, s.vectors[place])
			}
		}
		if step.system {
			if err := s.loadSystemColumns(sel, view != nil); err != nil {
				return nil, err
			}
		}
		if some := expandable(step.loaded, sel); len(some) < len(sel) {
			end, _ := slices.BinarySearch(rows, sel[len(some)])
			sel, s.pending = some, rows[end:]
		}
		before := len(sel)
		switch {
		case step.recheck && s.certain:
		case step.recheck:
			sel, err = step.condition.Filter(&s.env, s.inputs, sel)
			s.counters.RemovedByRecheck += before - len(sel)
		case step.condition != nil:
			sel, err = step.condition.Filter(&s.env, s.inputs, sel)
			s.counters.Removed += before - len(sel)
		case step.keys != nil:
			sel = step.keys.apply(sel)
			s.counters.RemovedByKeys += before - len(sel)
		}
		if len(sel) == 0 || err != nil {
			return nil, err
		}
	}
	s.batch.Sel = sel
	return &s.batch, nil
}

func (f *scanKeyFilter) apply(sel types.Selection) types.Selection {
	if f.filter == nil {
		return sel
	}
	f.buffer = f.filter.Select(f.column, sel, f.buffer)
	const trial = 16 * types.BatchSize
	if f.seen, f.passed = f.seen+len(sel), f.passed+len(f.buffer); f.seen > trial && f.passed > f.seen*3/4 {
		f.filter = nil
	}
	return f.buffer
}

func (w *worker) compileBounds(bounds []plan.Bound) []*expr.Program {
	list := make([]*expr.Program, len(bounds))
	for i, bound := range bounds {
		if bound.Value != nil {
			list[i] = w.compile(bound.Value, nil)
		}
	}
	return list
}
