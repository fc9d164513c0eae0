package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

func withIndirection(arg *pg.Node, steps []*pg.Node) *pg.Node {
	if len(steps) == 0 {
		return arg
	}
	return &pg.Node{Node: &pg.Node_AIndirection{AIndirection: &pg.A_Indirection{Arg: arg, Indirection: steps}}}
}

// leadingSubscripts counts the steps before the first field.
func leadingSubscripts(steps []*pg.Node) int {
	if i := slices.IndexFunc(steps, func(step *pg.Node) bool { return step.GetAIndices() == nil }); i >= 0 {
		return i
	}
	return len(steps)
}

// indirection binds the subscripts and fields that follow an expression.
func (b *binder) indirection(n *pg.A_Indirection) (expr.Expr, error) {
	v, err := b.expr(n.Arg)
	defer swap(&b.depth, b.depth)()
	for done := 0; err == nil && done < len(n.Indirection); {
		steps := n.Indirection[done:]
		switch count := leadingSubscripts(steps); {
		case count > 0:
			v.Expr, err = b.subscript(v, steps[:count])
			done += count
		case steps[0].GetAStar() != nil:
			err = pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`).At(v.At)
		default:
			v.Expr, err = b.dotted(v, withIndirection(n.Arg, n.Indirection[:done]), steps[0].GetString_().Sval)
			done++
		}
		if err == nil {
			err = b.descend()
		}
	}
	return v.Expr, err
}

// dotted binds v.name, a field or else a call. node is how v was written.
func (b *binder) dotted(v value, node *pg.Node, name string) (expr.Expr, error) {
	e, err := b.selectField(v, name)
	if e == nil && err == nil {
		e, err = b.callAsField(node, name, v.At)
	}
	if e == nil && err == nil {
		err = b.errMissingField(v, name)
	}
	return e, err
}

// subscript binds one run of subscripts.
func (b *binder) subscript(container value, steps []*pg.Node) (*expr.Subscript, error) {
	array := coerce.Underlying(container.Expr)
	switch {
	case array.Type() == types.JSONB:
		return b.jsonbSubscript(array, steps)
	case array.Type() == types.Name:
		return b.nameSubscript(array, steps)
	case array.Type().Elem == nil:
		return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", array.Type()).At(container.At)
	case len(steps) > types.MaxArrayDims:
		return nil, types.TooManyDimensions(len(steps))
	}
	e := &expr.Subscript{Typed: expr.TypeOf(array), Array: array}
	e.Slice = slices.ContainsFunc(steps, func(step *pg.Node) bool { return step.GetAIndices().IsSlice })
	for _, step := range steps {
		indices := step.GetAIndices()
		bounds, err := mapEach([]*pg.Node{indices.Lidx, indices.Uidx}, b.subscriptBound)
		if err != nil {
			return nil, err
		}
		if !indices.IsSlice {
			bounds[0] = newConst(types.Int4, types.IntValue(1))
		}
		if e.Upper = append(e.Upper, bounds[1]); e.Slice {
			e.Lower = append(e.Lower, bounds[0])
		}
	}
	if e.Typ = e.Typ.Elem; e.Slice {
		e.Typ = e.Typ.Array // A slice of an int2vector is a plain array.
	}
	return e, nil
}

// nameSubscript reads a name as an array of its bytes, from 0.
func (b *binder) nameSubscript(name expr.Expr, steps []*pg.Node) (*expr.Subscript, error) {
	if slices.ContainsFunc(steps, func(step *pg.Node) bool { return step.GetAIndices().IsSlice }) {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "slices of fixed-length arrays not implemented")
	}
	subscripts, err := mapEach(steps, func(step *pg.Node) (expr.Expr, error) { return b.subscriptBound(step.GetAIndices().Uidx) })
	return &expr.Subscript{Typed: expr.Of(types.Char), Array: name, Upper: subscripts}, err
}

func (b *binder) subscriptBound(node *pg.Node) (expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	v, err := b.expr(node)
	if err != nil {
		return nil, err
	}
	if !b.coerce.Can(v.Type(), types.Int4, expr.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "array subscript must have type integer").At(v.At)
	}
	return b.coerce.To(v, expr.Of(types.Int4), expr.Assignment)
}
