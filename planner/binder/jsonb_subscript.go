package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (b *binder) jsonbSubscript(container expr.Expr, steps []*pg.Node) (*expr.Subscript, error) {
	subscripts, err := mapEach(steps, b.jsonbStep)
	return &expr.Subscript{Typed: expr.Of(types.JSONB), Array: container, Upper: subscripts}, err
}

// jsonbStep binds a subscript as an integer or a text.
func (b *binder) jsonbStep(step *pg.Node) (expr.Expr, error) {
	indices := step.GetAIndices()
	if indices.IsSlice {
		err := pgerr.New(pgerr.DatatypeMismatch, "jsonb subscript does not support slices")
		for _, bound := range []*pg.Node{indices.Uidx, indices.Lidx} {
			if bound != nil {
				err = err.At(locate(bound))
			}
		}
		return nil, err
	}
	v, err := b.expr(indices.Uidx)
	if err != nil {
		return nil, err
	}
	for _, t := range []*types.Type{types.Text, types.Int4} {
		if b.coerce.Can(v.Type(), t, expr.Implicit) {
			return b.coerce.To(v, expr.Of(t), expr.Implicit)
		}
	}
	return nil, pgerr.New(pgerr.DatatypeMismatch, "subscript type %s is not supported", v.Type()).
		WithHint("jsonb subscript must be coercible to either integer or text.").At(v.At)
}
