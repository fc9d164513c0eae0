package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
)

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
	nested := slices.ContainsFunc(values, func(v value) bool { return v.Type().Elem != nil && v.Type().Elem.Array == v.Type() })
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
