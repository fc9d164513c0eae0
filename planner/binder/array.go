package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

const maxDimensions = 6

// array binds ARRAY[...]. If it is about to be cast, cast is the array type, and applies to each element.
func (b *binder) array(n *pg.A_ArrayExpr, cast expr.Typed) (expr.Expr, error) {
	defer b.ascend()
	if err := b.descend(); err != nil {
		return nil, err
	}
	values, err := mapEach(n.Elements, func(node *pg.Node) (value, error) {
		if inner := node.GetAArrayExpr(); inner != nil {
			e, err := b.array(inner, cast)
			return value{Expr: e, At: inner.Location}, err
		}
		return b.expr(node)
	})
	if err != nil {
		return nil, err
	}
	nested := slices.ContainsFunc(values, func(v value) bool { return v.Type().Elem != nil })
	if cast.Typ != nil {
		element := cast
		if !nested {
			element.Typ = cast.Typ.Elem
		}
		elements, err := mapEach(values, func(v value) (expr.Expr, error) { return b.coerce.To(v, element, expr.Explicit) })
		return &expr.Array{Typed: cast, Elements: elements}, err
	}
	if len(values) == 0 {
		return nil, pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].").At(n.Location)
	}
	typed, elements, err := b.coerce.Unify("ARRAY", values...)
	if err == nil && !nested {
		typed.Typ, err = coerce.ArrayOf(typed.Typ, n.Location)
	}
	return &expr.Array{Typed: typed, Elements: elements}, err
}

func (b *binder) subscript(n *pg.A_Indirection) (expr.Expr, error) {
	array, err := b.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	e := &expr.Subscript{Typed: expr.TypeOf(array.Expr), Array: array.Expr}
	for _, step := range n.Indirection {
		switch indices := step.GetAIndices(); {
		case step.GetAStar() != nil:
			return nil, pgerr.New(pgerr.WrongObjectType, "type %s is not composite", array.Type())
		case indices == nil:
			return nil, pgerr.New(pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type",
				step.GetString_().Sval, array.Type()).At(array.At)
		case array.Type().Elem == nil:
			return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", array.Type()).At(array.At)
		default:
			e.Slice = e.Slice || indices.IsSlice
		}
	}
	if len(n.Indirection) > maxDimensions {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", len(n.Indirection), maxDimensions)
	}
	for _, step := range n.Indirection {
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
	if !e.Slice {
		e.Typ = e.Typ.Elem
	}
	return e, nil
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
