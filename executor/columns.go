package executor

import (
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// programs evaluates several expressions over one batch.
type programs struct {
	env    *expr.Env
	list   []*expr.Program
	values []*types.Vector
	// shared, unless nil, computes further columns for the others to read.
	shared   *programs
	extended []*types.Vector
}

// compileSet compiles the values of a SET, with the rows that they share.
func (w *worker) compileSet(values []expr.Expr, rows []query.Target, layout []expr.ColumnID) *programs {
	extended, shared := slices.Clone(layout), []expr.Expr(nil)
	for _, row := range rows {
		extended, shared = append(extended, row.ID), append(shared, row.Expr)
	}
	p := w.compileAll(values, extended)
	if shared != nil {
		p.shared = w.compileAll(shared, layout)
	}
	return p
}

func (p *programs) eval(columns []*types.Vector, sel types.Selection) (_ []*types.Vector, err error) {
	if p.shared != nil {
		if _, err := p.shared.eval(columns, sel); err != nil {
			return nil, err
		}
		p.extended = append(append(p.extended[:0], columns...), p.shared.values...)
		columns = p.extended
	}
	for i, program := range p.list {
		if p.values[i], err = program.Eval(p.env, columns, sel); err != nil {
			return nil, err
		}
	}
	return p.values, nil
}

// hashKeys evaluates the keys of a hash table.
type hashKeys struct {
	*programs
	types              []*types.Type
	canonical, scratch []*types.Vector
}

func (w *worker) newHashKeys(exprs []expr.Expr, layout []expr.ColumnID) *hashKeys {
	return &hashKeys{w.compileAll(exprs, layout), typesOf(exprs), make([]*types.Vector, len(exprs)), types.NewVectors(len(exprs))}
}

// eval returns the keys in canonical form, and leaves their values in k.values.
func (k *hashKeys) eval(columns []*types.Vector, sel types.Selection) ([]*types.Vector, error) {
	if _, err := k.programs.eval(columns, sel); err != nil {
		return nil, err
	}
	return k.canonicalize(sel), nil
}

func (k *hashKeys) canonicalize(sel types.Selection) []*types.Vector {
	for i, v := range k.values {
		k.canonical[i] = types.Canonical(k.types[i], v, sel, k.scratch[i])
	}
	return k.canonical
}

// appendKey encodes a row of canonical keys, whose strings are equal only if their bytes are.
func (k *hashKeys) appendKey(dst []byte, keys []*types.Vector, row int32) []byte {
	for i, v := range keys {
		t := k.types[i]
		if !t.Kind.Fixed() {
			t = types.Bytea
		}
		dst = types.AppendKey(dst, t, v, row, types.Order{})
	}
	return dst
}

// encode is appendKey for each of some rows.
func (k *hashKeys) encode(keys []*types.Vector, sel types.Selection) [][]byte {
	var buffer []byte
	encoded := make([][]byte, len(sel))
	for i, row := range sel {
		start := len(buffer)
		buffer = k.appendKey(buffer, keys, row)
		encoded[i] = buffer[start:]
	}
	return encoded
}

func (k *hashKeys) kinds() []types.Kind {
	kinds := make([]types.Kind, len(k.types))
	for i, t := range k.types {
		kinds[i] = t.Kind
	}
	return kinds
}

func typesOf(exprs []expr.Expr) []*types.Type {
	list := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type()
	}
	return list
}

// A picker takes some columns out of batches, without copying them.
type picker struct {
	places []int
	picked []*types.Vector
}

func newPicker(columns, layout []expr.ColumnID) picker {
	p := picker{make([]int, len(columns)), make([]*types.Vector, len(columns))}
	for i, id := range columns {
		if p.places[i] = slices.Index(layout, id); p.places[i] < 0 {
			panic(fmt.Sprintf("executor: column %d is not among %v", id, layout))
		}
	}
	return p
}

func (p picker) pick(columns []*types.Vector) []*types.Vector {
	for i, place := range p.places {
		p.picked[i] = columns[place]
	}
	return p.picked
}

// among returns the columns that are in layout.
func among(columns, layout []expr.ColumnID) []expr.ColumnID {
	return slices.DeleteFunc(slices.Clone(columns), func(id expr.ColumnID) bool { return !slices.Contains(layout, id) })
}

// withoutNulls returns the rows that are NULL in none of the vectors, perhaps in buffer.
func withoutNulls(vectors []*types.Vector, rows []int32, buffer *[]int32) []int32 {
	*buffer = resized(*buffer, len(rows))
	return hashtable.WithoutNulls(vectors, rows, *buffer)
}

// resized returns a slice of n arbitrary elements, in the memory of s if that is large enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// expandable returns as much of sel as can be expanded at once: at least a row.
func expandable(columns []*types.Vector, sel types.Selection) types.Selection {
	for _, v := range columns {
		if len(v.Packed) == 0 {
			continue
		}
		headers, bytes := types.Values[string](v), 0
		for i, row := range sel {
			if v.Packed[row] && !v.IsNull(row) {
				if bytes += toast.RawSize(headers[row]); bytes > spill.BatchBytes {
					sel = sel[:i+1]
					break
				}
			}
		}
	}
	return sel
}

// A rationer hands out the batches of an operator in pieces.
type rationer struct {
	input operator
	rest  types.Selection
	piece types.Batch
}

func (r *rationer) open() error {
	r.rest = nil
	return r.input.open()
}

// next returns at most wanted rows, whose packed values are few enough to expand.
func (r *rationer) next(wanted int) (*types.Batch, error) {
	if len(r.rest) == 0 {
		batch, err := r.input.next(wanted)
		if batch == nil || err != nil {
			return nil, err
		}
		r.piece.Columns, r.rest = batch.Columns, batch.Sel
	}
	r.piece.Sel = expandable(r.piece.Columns, r.rest[:min(wanted, len(r.rest))])
	r.rest = r.rest[len(r.piece.Sel):]
	return &r.piece, nil
}

func (r *rationer) close() { r.input.close() }
