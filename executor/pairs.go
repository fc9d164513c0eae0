package executor

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// pairColumns puts together some columns of a join's two sides.
type pairColumns struct {
	outer, inner []pairColumn
	batch        types.Batch
}

type pairColumn struct {
	from, to int // places in the side's columns and in the batch's
	kind     types.Kind
	own      *types.Vector
}

func (w *worker) newPairColumns(columns, outer, inner []expr.ColumnID) *pairColumns {
	p := &pairColumns{batch: types.Batch{Columns: make([]*types.Vector, len(columns))}}
	for to, id := range columns {
		c := pairColumn{from: slices.Index(outer, id), to: to, kind: w.typeOf(id).Kind, own: new(types.Vector)}
		if c.from >= 0 {
			p.outer = append(p.outer, c)
		} else {
			c.from = slices.Index(inner, id)
			p.inner = append(p.inner, c)
		}
	}
	return p
}

// pairs joins the outer rows, which never descend, each to the inner row at the same place.
func (p *pairColumns) pairs(outer []*types.Vector, left []int32, inner []*types.Vector, right []int32) *types.Batch {
	if p.batch.Sel = types.All(len(left)); slices.Equal(left, p.batch.Sel) {
		p.borrow(p.outer, outer)
	} else {
		p.gather(p.outer, outer, left)
	}
	p.gather(p.inner, inner, right)
	return &p.batch
}

// outerOnly pads the selected outer rows. The NULLs take the form of the inner rows, so that those
// who collect numerics can keep them scaled.
func (p *pairColumns) outerOnly(outer []*types.Vector, sel types.Selection, inner *store) *types.Batch {
	p.borrow(p.outer, outer)
	for _, c := range p.inner {
		if like := inner.columns[c.from]; inner.rows > 0 && like.Kind == types.KindScaled {
			c.own.ResetScaled(like.Scale, 1)
			c.own.SetNull(0)
			c.own.Repeat(c.own, 0, types.Span(sel))
		} else {
			c.own.Fill(c.kind, types.Null(), types.Span(sel))
		}
		p.batch.Columns[c.to] = c.own
	}
	p.batch.Sel = sel
	return &p.batch
}

// innerOnly pads some inner rows.
func (p *pairColumns) innerOnly(inner []*types.Vector, rows []int32) *types.Batch {
	for _, c := range p.outer {
		c.own.Fill(c.kind, types.Null(), len(rows))
		p.batch.Columns[c.to] = c.own
	}
	p.gather(p.inner, inner, rows)
	p.batch.Sel = types.All(len(rows))
	return &p.batch
}

func (p *pairColumns) borrow(columns []pairColumn, side []*types.Vector) {
	for _, c := range columns {
		p.batch.Columns[c.to] = side[c.from]
	}
}

func (p *pairColumns) gather(columns []pairColumn, side []*types.Vector, rows []int32) {
	for _, c := range columns {
		c.own.Gather(side[c.from], rows)
		p.batch.Columns[c.to] = c.own
	}
}
