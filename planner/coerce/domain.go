package coerce

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Underlying relabels a value of a domain as one of the type under it.
func Underlying(e expr.Expr) expr.Expr {
	if e.Type().Form != types.Domain {
		return e
	}
	t, typmod := e.Type().UnderlyingWith(types.NoTypmod)
	return &expr.Cast{Typed: expr.Typed{Typ: t, Mod: typmod}, Method: expr.Relabel, Arg: e}
}

// toDomain converts a value to the type under a domain, and applies the constraints.
func (c *Coercer) toDomain(v Value, domain *types.Type, context expr.CastContext) (expr.Expr, error) {
	t, typmod := domain.UnderlyingWith(types.NoTypmod)
	e, err := c.To(v, expr.Typed{Typ: t, Mod: typmod}, context)
	if err != nil {
		return nil, err
	}
	switch check, err := c.Constraints(domain); {
	case err != nil:
		return nil, err
	case check != nil:
		return castCall(check, e, expr.Of(domain), context == expr.Explicit), nil
	}
	return &expr.Cast{Typed: expr.Of(domain), Method: expr.Relabel, Arg: e, Explicit: context == expr.Explicit}, nil
}

// Redeclare gives a parameter a newer version of its type.
func (c *Coercer) Redeclare(index int, t *types.Type) { c.params[index] = t }

func underlyingTypes(list []*types.Type) []*types.Type {
	underlying := make([]*types.Type, len(list))
	for i, t := range list {
		underlying[i] = t.Underlying()
	}
	return underlying
}

func isUntypedParam(e expr.Expr) bool {
	_, ok := e.(*expr.Param)
	return ok && e.Type() == types.Unknown
}

// holds reports whether a type that DDL made has a field, or is over a type, that matches.
func holds(t *types.Type, match func(*types.Type) bool) bool {
	return t.Contains(func(t *types.Type) bool {
		return t.Base != nil && match(t.Base) || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return match(f.Type) })
	})
}
