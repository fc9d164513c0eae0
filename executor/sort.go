package executor

import (
	"bytes"

	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/keysort"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// sortKeys encodes the sort keys of rows, so that they compare as bytes.
type sortKeys struct {
	*programs
	keys []query.SortExpr
}

func (w *worker) newSortKeys(keys []query.SortExpr, layout []expr.ColumnID) sortKeys {
	exprs := make([]expr.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return sortKeys{w.compileAll(exprs, layout), keys}
}

func (w *worker) newColumnSortKeys(keys []query.SortKey, layout []expr.ColumnID) sortKeys {
	exprs := make([]query.SortExpr, len(keys))
	for i, key := range keys {
		exprs[i] = query.SortExpr{Expr: w.plan.Columns.Ref(key.Column), Order: key.Order}
	}
	return w.newSortKeys(exprs, layout)
}

// append encodes a row of the batch that was last evaluated.
func (k sortKeys) append(dst []byte, row int32) []byte {
	for i, key := range k.keys {
		dst = types.AppendKey(dst, key.Expr.Type(), k.values[i], row, key.Order)
	}
	return dst
}

// A sorter collects rows and orders them. Equal ones keep their order.
type sorter struct {
	keys sortKeys
	// bound is how many of the first rows are needed. Once more are held, the others are dropped
	// from time to time, and no row that would come after cutoff is taken.
	bound  int64
	cutoff []byte

	rows    store
	encoded []byte
	ends    []int // in encoded, of each row's key
	taken   []int32
}

func (s *sorter) reset() {
	if s.rows.rows > types.BatchSize {
		s.encoded, s.ends = nil, nil
	}
	s.rows.reset()
	s.encoded, s.ends, s.cutoff = s.encoded[:0], s.ends[:0], nil
}

// add takes the selected rows of payload, with keys that are computed from columns.
func (s *sorter) add(columns, payload []*types.Vector, sel types.Selection) error {
	if _, err := s.keys.eval(columns, sel); err != nil {
		return err
	}
	s.taken = s.taken[:0]
	for _, row := range sel {
		start := len(s.encoded)
		if s.encoded = s.keys.append(s.encoded, row); s.cutoff != nil && bytes.Compare(s.encoded[start:], s.cutoff) >= 0 {
			s.encoded = s.encoded[:start]
			continue
		}
		s.ends, s.taken = append(s.ends, len(s.encoded)), append(s.taken, row)
	}
	if s.rows.add(payload, s.taken); int64(s.rows.rows/2) > max(s.bound, types.BatchSize/4) {
		return s.trim()
	}
	return nil
}

func (s *sorter) key(row int32) []byte {
	if row == 0 {
		return s.encoded[:s.ends[0]]
	}
	return s.encoded[s.ends[row-1]:s.ends[row]]
}

func (s *sorter) trim() error {
	order, err := s.sort()
	if err != nil {
		return err
	}
	kept, encoded, ends := newStore(len(s.rows.columns)), []byte(nil), make([]int, len(order))
	kept.add(s.rows.columns, order)
	for i, row := range order {
		encoded = append(encoded, s.key(row)...)
		ends[i] = len(encoded)
	}
	s.cutoff = bytes.Clone(s.key(order[len(order)-1]))
	s.rows, s.encoded, s.ends = kept, encoded, ends
	return nil
}

// sort returns the needed rows in order.
func (s *sorter) sort() ([]int32, error) {
	entries := make([]keysort.Entry, s.rows.rows)
	for i := range entries {
		entries[i] = keysort.Entry{Prefix: keysort.Prefix(s.key(int32(i))), Tag: uint64(i)}
	}
	err := keysort.Sort(s.keys.env.Context, 1, entries, func(e keysort.Entry) []byte { return s.key(int32(e.Tag)) })
	order := make([]int32, min(int64(len(entries)), s.bound))
	for i := range order {
		order[i] = int32(entries[i].Tag)
	}
	return order, err
}

type sortOperator struct {
	sorter
	input    operator
	payload  picker
	limit    *limitBounds // or nil
	counters *explain.Counters
	measured bool
	sorted   bool
	order    []int32 // of the rows that are yet to be given
	reader   storeReader
}

func (w *worker) newSort(n *plan.Sort, counters *explain.Counters) *sortOperator {
	layout := n.Input().Info().Output
	s := &sortOperator{
		sorter: sorter{keys: w.newColumnSortKeys(n.Keys, layout), rows: newStore(len(n.Output))},
		input:  w.build(n.Input()), payload: newPicker(n.Output, layout), counters: counters, measured: w.profile != nil,
	}
	if n.Limit != nil {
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
	s.order = nil
	s.input.close()
}

func (s *sortOperator) next(wanted int) (*types.Batch, error) {
	if !s.sorted {
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
	rows := s.order[:min(wanted, len(s.order))]
	if err := s.keys.env.Interrupted(); len(rows) == 0 || err != nil {
		return nil, err
	}
	s.order = s.order[len(rows):]
	return s.reader.gather(&s.rows, rows), nil
}

func (s *sortOperator) fill() error {
	err := drain(s.input, func(batch *types.Batch) error { return s.add(batch.Columns, s.payload.pick(batch.Columns), batch.Sel) })
	if err == nil {
		s.order, err = s.sort()
	}
	if s.sorted = true; s.measured {
		s.counters.Memory = max(s.counters.Memory, s.rows.bytes()+len(s.encoded)+24*s.rows.rows)
		s.counters.TopN = s.cutoff != nil || len(s.order) < s.rows.rows
	}
	return err
}

// unique keeps the first of each run of rows with equal keys.
type unique struct {
	operator
	keys          sortKeys
	started       bool
	previous, key []byte
	sel           []int32
	batch         types.Batch
}

func (w *worker) newUnique(n *plan.Unique) *unique {
	keys := make([]query.SortKey, len(n.Keys))
	for i, id := range n.Keys {
		keys[i].Column = id
	}
	return &unique{operator: w.build(n.Input()), keys: w.newColumnSortKeys(keys, n.Output)}
}

func (u *unique) open() error {
	u.started = false
	return u.operator.open()
}

func (u *unique) next(wanted int) (*types.Batch, error) {
	for u.sel = u.sel[:0]; len(u.sel) == 0; wanted = min(2*wanted, types.BatchSize) {
		batch, err := u.operator.next(wanted)
		if batch == nil || err != nil {
			return nil, err
		}
		if _, err := u.keys.eval(batch.Columns, batch.Sel); err != nil {
			return nil, err
		}
		for _, row := range batch.Sel {
			if u.key = u.keys.append(u.key[:0], row); !u.started || !bytes.Equal(u.key, u.previous) {
				u.sel, u.started = append(u.sel, row), true
				u.previous, u.key = u.key, u.previous
			}
		}
		u.batch = types.Batch{Columns: batch.Columns, Sel: u.sel}
	}
	return &u.batch, nil
}
