package executor

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// A rowMark says how a row's keys differ from those of the row before.
type rowMark int16

const (
	isPeer rowMark = iota
	startsGroup
	startsPartition
)

const markColumn = 0

// windowInput reads a window's input on demand. It keeps each row's mark, the columns that pass
// through, and the values that calls have asked for.
type windowInput struct {
	*pagedRows
	worker  *worker
	source  rationer
	layout  []expr.ColumnID
	wanted  int
	drained bool
	err     error // once set, no more rows come

	keys          *programs // those of the partition come first
	keyTypes      []*types.Type
	partitionKeys int
	previous      []types.Value // the last row's keys
	canonical     types.Vector
	marks         types.Vector

	passed picker
	values []*windowValues
	row    []*types.Vector
}

// windowValues are columns that are computed as the rows arrive.
type windowValues struct {
	programs *programs
	// filter, unless nil, says for which rows. The others are NULL, also in one more column that comes last.
	filter *expr.Program
	// encoded keeps numerics out of the scaled form, for those who read them one by one.
	encoded bool
	copies  []*types.Vector
}

func (w *worker) newWindowInput(n *plan.Window, passed []expr.ColumnID) *windowInput {
	layout := n.Input().Info().Output
	keys := w.refs(append(logical.SortColumns(n.PartitionBy), logical.SortColumns(n.OrderBy)...))
	return &windowInput{
		worker: w, source: rationer{input: w.build(n.Input())}, layout: layout, passed: newPicker(passed, layout),
		keys: w.compileAll(keys, layout), keyTypes: typesOf(keys), partitionKeys: len(n.PartitionBy), previous: make([]types.Value, len(keys)),
	}
}

func (in *windowInput) newCursor() pageCursor { return pageCursor{rows: in.pagedRows} }

// keep adds columns for some expressions, and returns the first.
func (in *windowInput) keep(filter expr.Expr, exprs ...expr.Expr) (column int) {
	values := &windowValues{programs: in.worker.compileAll(exprs, in.layout), copies: types.NewVectors(len(exprs))}
	if filter != nil {
		values.filter, values.copies = in.worker.compile(filter, in.layout), append(values.copies, new(types.Vector))
	}
	column, in.columns, in.values = in.columns, in.columns+len(values.copies), append(in.values, values)
	return column
}

// keepEncoded is keep for a column that is read as single values.
func (in *windowInput) keepEncoded(e expr.Expr) (column int) {
	column = in.keep(nil, e)
	in.values[len(in.values)-1].encoded = true
	return column
}

func (in *windowInput) open() error {
	in.drained, in.err = false, nil
	return in.source.open()
}

func (in *windowInput) close() {
	clear(in.previous)
	in.source.close()
}

// has reads up to a row, and reports whether there is one.
func (in *windowInput) has(row int) bool {
	for row >= in.end && !in.drained && in.err == nil {
		in.err = in.pull()
		in.wanted = min(2*in.wanted, types.BatchSize)
	}
	return row < in.end && in.err == nil
}

// mark reads a row's mark. After the last row, and after a failure, a partition starts.
func (in *windowInput) mark(c *pageCursor, row int) rowMark {
	if !c.holds(row) {
		if !in.has(row) {
			return startsPartition
		}
		if in.err = c.seek(row); in.err != nil {
			return startsPartition
		}
	}
	return types.Values[rowMark](c.page.columns[markColumn])[c.place(row)]
}

func (in *windowInput) pull() error {
	batch, err := in.source.next(in.wanted)
	if in.drained = batch == nil; in.drained || err != nil {
		return err
	}
	if err := in.markRows(batch); err != nil {
		return err
	}
	in.row = append(append(in.row[:0], &in.marks), in.passed.pick(batch.Columns)...)
	for _, values := range in.values {
		columns, err := values.eval(batch)
		if err != nil {
			return err
		}
		in.row = append(in.row, columns...)
	}
	return in.add(in.row, batch.Sel)
}

func (v *windowValues) eval(batch *types.Batch) (_ []*types.Vector, err error) {
	sel, rows := batch.Sel, types.Span(batch.Sel)
	if v.filter != nil {
		if sel, err = v.filter.Filter(v.programs.env, batch.Columns, sel); err != nil {
			return nil, err
		}
	}
	values, err := v.programs.eval(batch.Columns, sel)
	if err != nil || v.filter == nil && (!v.encoded || values[0].Kind != types.KindScaled) {
		return values, err
	}
	for i, value := range values {
		kind := value.Kind
		if v.encoded {
			kind = types.KindNumeric
		}
		v.copies[i].Fill(kind, types.Null(), rows)
		if kind == types.KindScaled {
			v.copies[i].Scale = value.Scale
		}
		v.copies[i].Merge(value, sel)
	}
	if v.filter != nil {
		passes := v.copies[len(values)]
		passes.Fill(types.KindBool, types.Null(), rows)
		for _, row := range sel {
			passes.Nulls[row] = false
		}
	}
	return v.copies, nil
}

func (in *windowInput) markRows(batch *types.Batch) error {
	keys, err := in.keys.eval(batch.Columns, batch.Sel)
	if err != nil {
		return err
	}
	sel := batch.Sel
	in.marks.Reset(types.KindInt16, types.Span(sel))
	marks := types.Values[rowMark](&in.marks)
	clear(marks)
	for i := len(keys) - 1; i >= 0; i-- { // The keys of the partition have the last word.
		v, t, mark := keys[i], in.keyTypes[i], startsGroup
		if i < in.partitionKeys {
			mark = startsPartition
		}
		if x, y := in.previous[i], v.Get(sel[0]); in.end > 0 && (x.Null != y.Null || !x.Null && types.CompareValues(t, x, y) != 0) {
			marks[sel[0]] = mark
		}
		if in.previous[i] = v.Get(sel[len(sel)-1]); v.Kind != types.KindScaled {
			v = types.Canonical(t, v, sel, &in.canonical)
		}
		switch v.Kind.Width() {
		case 1:
			markChanges[bool](marks, mark, v, sel)
		case 2:
			markChanges[int16](marks, mark, v, sel)
		case 4:
			markChanges[int32](marks, mark, v, sel)
		case 8:
			markChanges[int64](marks, mark, v, sel)
		default:
			markChanges[string](marks, mark, v, sel)
		}
	}
	if in.end == 0 {
		marks[sel[0]] = startsPartition
	}
	return nil
}

// markChanges marks the selected rows, after the first, whose value is not that of the one before.
func markChanges[T types.Scalar](marks []rowMark, mark rowMark, v *types.Vector, sel types.Selection) {
	values := types.Values[T](v)
	for i, row := range sel[1:] {
		if null := v.IsNull(row); null != v.IsNull(sel[i]) || !null && values[row] != values[sel[i]] {
			marks[row] = mark
		}
	}
}
