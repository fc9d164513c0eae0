package executor

import (
	"bytes"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// sortFields encode the sort keys of rows, so that they compare as bytes.
type sortFields []sortField

type sortField struct {
	typ   *types.Type
	order types.Order
}

func (f sortFields) append(dst []byte, keys []*types.Vector, row int32) []byte {
	for i, field := range f {
		dst = types.AppendKey(dst, field.typ, keys[i], row, field.order)
	}
	return dst
}

// sortKeys evaluates the values of some fields.
type sortKeys struct {
	*programs
	fields sortFields
}

func (w *worker) newSortKeys(keys []query.SortExpr, layout []expr.ColumnID) sortKeys {
	exprs, fields := make([]expr.Expr, len(keys)), make(sortFields, len(keys))
	for i, key := range keys {
		exprs[i], fields[i] = key.Expr, sortField{key.Expr.Type(), key.Order}
	}
	return sortKeys{w.compileAll(exprs, layout), fields}
}

func (w *worker) newColumnSortKeys(keys []query.SortKey, layout []expr.ColumnID) sortKeys {
	exprs := make([]query.SortExpr, len(keys))
	for i, key := range keys {
		exprs[i] = query.SortExpr{Expr: w.plan.Columns.Ref(key.Column), Order: key.Order}
	}
	return w.newSortKeys(exprs, layout)
}

type sortOperator struct {
	sorter
	input    operator
	keys     sortKeys
	payload  picker
	limit    *limitBounds // or nil
	counters *explain.Counters
	sorted   bool
}

func (w *worker) newSort(n *plan.Sort, counters *explain.Counters) *sortOperator {
	layout := n.Input().Info().Output
	s := &sortOperator{keys: w.newColumnSortKeys(n.Keys, layout), input: w.build(n.Input()), payload: newPicker(n.Output, layout), counters: counters}
	if s.sorter = w.newSorter(counters, s.keys.fields, len(n.Output)); n.Limit != nil {
		s.limit = new(w.newLimitBounds(n.Limit))
	}
	return s
}

func (s *sortOperator) open() error {
	s.reset()
	if s.sorted, s.bound = false, noLimit; s.limit == nil {
		return nil
	}
	offset, count, err := s.limit.eval()
	s.bound = offset + count
	return err
}

func (s *sortOperator) close() {
	s.reset()
	s.input.close()
}

func (s *sortOperator) next(wanted int) (*types.Batch, error) {
	if !s.sorted {
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
	return s.sorter.next(wanted)
}

func (s *sortOperator) fill() error {
	err := drain(s.input, func(batch *types.Batch) error {
		keys, err := s.keys.eval(batch.Columns, batch.Sel)
		if err != nil {
			return err
		}
		return s.add(keys, s.payload.pick(batch.Columns), batch.Sel)
	})
	if err != nil {
		return err
	}
	return s.seal()
}

// seal sorts the rows that have been added.
func (s *sortOperator) seal() error {
	err, c := s.finish(), s.counters
	c.Memory, c.Disk, c.TopN = max(c.Memory, s.bytes()), max(c.Disk, s.onDisk()), s.cutoff != nil
	s.sorted, c.Sorts, c.SortedBytes = true, c.Sorts+1, c.SortedBytes+s.bytes()+s.onDisk()
	return err
}

// repeats finds the rows whose keys are those of the row before.
type repeats struct {
	fields        sortFields
	previous, key []byte
	sel           []int32
}

// reset starts another sequence of rows.
func (r *repeats) reset() { r.previous = r.previous[:0] }

// drop returns the other rows.
func (r *repeats) drop(keys []*types.Vector, sel types.Selection) types.Selection {
	r.sel = r.sel[:0]
	for _, row := range sel {
		// The first byte keeps a key of no fields from being empty.
		if r.key = r.fields.append(append(r.key[:0], 0), keys, row); !bytes.Equal(r.key, r.previous) {
			r.sel, r.previous, r.key = append(r.sel, row), r.key, r.previous
		}
	}
	return r.sel
}

// unique keeps the first of each run of rows with equal keys.
type unique struct {
	operator
	keys    *programs
	repeats repeats
	batch   types.Batch
}

func (w *worker) newUnique(n *plan.Unique) *unique {
	keys := make([]query.SortKey, len(n.Keys))
	for i, id := range n.Keys {
		keys[i].Column = id
	}
	encoded := w.newColumnSortKeys(keys, n.Output)
	return &unique{operator: w.build(n.Input()), keys: encoded.programs, repeats: repeats{fields: encoded.fields}}
}

func (u *unique) open() error {
	u.repeats.reset()
	return u.operator.open()
}

func (u *unique) next(wanted int) (*types.Batch, error) {
	for u.batch.Sel = nil; len(u.batch.Sel) == 0; wanted = min(2*wanted, types.BatchSize) {
		batch, err := u.operator.next(wanted)
		if batch == nil || err != nil {
			return nil, err
		}
		keys, err := u.keys.eval(batch.Columns, batch.Sel)
		if err != nil {
			return nil, err
		}
		u.batch = types.Batch{Columns: batch.Columns, Sel: u.repeats.drop(keys, batch.Sel)}
	}
	return &u.batch, nil
}
