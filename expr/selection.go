package expr

import (
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
)

// input is the batch that a program is working on.
type input struct {
	env   *Env
	cols  []*types.Vector
	marks []bool // all false between uses
}

// rowBuffer holds the selections that one node returns. A method may be given the buffer's own
// previous result, which it then narrows in place.
type rowBuffer []int32

// room returns space for n rows.
func (b *rowBuffer) room(n int) []int32 {
	if n > len(*b) {
		*b = make([]int32, max(n, min(2*len(*b), types.BatchSize)))
	}
	return (*b)[:n]
}

// where returns the rows of sel whose flag is want.
func (b *rowBuffer) where(flags []bool, want bool, sel types.Selection) types.Selection {
	dst, n := b.room(len(sel)), 0
	for _, row := range sel {
		dst[n] = row
		n += simd.Bit(flags[row] == want)
	}
	return dst[:n]
}

// notNull returns the rows of sel that are not NULL in v.
func (b *rowBuffer) notNull(v *types.Vector, sel types.Selection) types.Selection {
	if !v.HasNulls() {
		return sel
	}
	if v.Const && v.Nulls[0] {
		return nil
	}
	return b.where(v.Nulls, false, sel)
}

// null returns the rows of sel that are NULL in v.
func (b *rowBuffer) null(v *types.Vector, sel types.Selection) types.Selection {
	if !v.HasNulls() {
		return nil
	}
	return b.where(v.Nulls, true, sel)
}

// without returns the rows of sel that are not in part, a subset of it that lies in another buffer.
func (b *rowBuffer) without(in *input, sel, part types.Selection) types.Selection {
	switch len(part) {
	case 0:
		return sel
	case len(sel):
		return nil
	}
	if span := types.Span(sel); span > len(in.marks) {
		in.marks = make([]bool, max(span, 2*len(in.marks)))
	}
	mark(in.marks, part, true)
	rest := b.where(in.marks, false, sel)
	mark(in.marks, part, false)
	return rest
}

func mark(flags []bool, sel types.Selection, value bool) {
	for _, row := range sel {
		flags[row] = value
	}
}

// nullExcept makes NULL the rows of sel that are not in known, a subset of it.
func nullExcept(out *types.Vector, sel, known types.Selection) {
	if len(known) < len(sel) {
		mark(out.NullMarks(), sel, true)
		mark(out.Nulls, known, false)
	}
}
