package coerce

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Common chooses the type that the branches of a construct such as UNION or CASE share. It has a
// modifier only if they all have that type and modifier.
func (c *Coercer) Common(construct string, values ...Value) (expr.Typed, error) {
	common, misfit := c.widest(typesOf(values))
	if misfit >= 0 {
		v := values[misfit]
		return expr.Typed{}, pgerr.New(pgerr.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common, v.Type()).At(v.At)
	}
	typed := expr.Typed{Typ: common, Mod: values[0].Expr.Typmod()}
	for _, v := range values {
		if expr.TypeOf(v.Expr) != typed {
			return expr.Of(common), nil
		}
	}
	return typed, nil
}

// ToCommon converts a branch of a construct to the type that Common chose.
func (c *Coercer) ToCommon(construct string, v Value, common expr.Typed) (expr.Expr, error) {
	if !c.Can(v.Type(), common.Typ, expr.Implicit) {
		return nil, pgerr.New(pgerr.CannotCoerce, "%s could not convert type %s to %s", construct, v.Type(), common.Typ).At(v.At)
	}
	return c.To(v, common, expr.Implicit)
}

// Unify converts values to their common type.
func (c *Coercer) Unify(construct string, values ...Value) (common expr.Typed, converted []expr.Expr, err error) {
	if common, err = c.Common(construct, values...); err != nil {
		return common, nil, err
	}
	converted = make([]expr.Expr, len(values))
	for i, v := range values {
		if converted[i], err = c.ToCommon(construct, v, common); err != nil {
			return common, nil, err
		}
	}
	return common, converted, nil
}

// Compatible returns the common type of values if all convert to it, and otherwise nil.
func (c *Coercer) Compatible(values ...Value) *types.Type { return c.compatible(typesOf(values)) }

func (c *Coercer) compatible(list []*types.Type) *types.Type {
	common, misfit := c.widest(list)
	if misfit >= 0 {
		return nil
	}
	for _, t := range list {
		if !c.Can(t, common, expr.Implicit) {
			return nil
		}
	}
	return common
}

// widest picks the type that the others widen to. misfit is the first of another category, or -1.
func (c *Coercer) widest(list []*types.Type) (best *types.Type, misfit int) {
	if len(list) > 0 && list[0].Form == types.Domain && !slices.ContainsFunc(list, func(t *types.Type) bool { return t != list[0] }) {
		return list[0], -1
	}
	best = types.Unknown
	for i, t := range list {
		switch t = t.Underlying(); {
		case t == types.Unknown || t == best:
		case best == types.Unknown:
			best = t
		case t.Category != best.Category:
			return best, i
		case !best.Preferred && c.Can(best, t, expr.Implicit) && !c.Can(t, best, expr.Implicit):
			best = t
		}
	}
	if best == types.Unknown {
		best = types.Text
	}
	return best, -1
}

func typesOf(values []Value) []*types.Type {
	list := make([]*types.Type, len(values))
	for i, v := range values {
		list[i] = v.Type()
	}
	return list
}

// ArrayOf returns the array type whose elements are of type t.
func ArrayOf(t *types.Type, at int32) (*types.Type, error) {
	if t.Array == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, "could not find array type for data type %s", t).At(at)
	}
	return t.Array, nil
}
