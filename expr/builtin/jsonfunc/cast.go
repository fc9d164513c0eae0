package jsonfunc

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func casts(numberCasts []expr.CastRule) (family expr.Family) {
	add := func(context expr.CastContext, f *expr.Func) {
		if f.OID != 0 {
			family.Funcs = append(family.Funcs, f)
		}
		family.Casts = append(family.Casts, expr.CastRule{Source: f.Args[0], Target: f.Result, Context: context, Func: f})
	}
	add(expr.Assignment, expr.PerSite(0, "jsonb", building(parse), jsonb, types.JSON))
	add(expr.Assignment, expr.Strict(0, "json", spell, types.JSON, jsonb))
	add(expr.Explicit, expr.Strict(3556, "bool", expr.Lift1(toBool), boolean, jsonb))
	fromNumeric := map[*types.Type]expr.Kernel{}
	for _, rule := range numberCasts {
		if rule.Source == types.Numeric && rule.Target != types.Numeric {
			fromNumeric[rule.Target] = rule.Func.Kernel
		}
	}
	for _, c := range []struct {
		oid    types.OID
		target *types.Type
	}{{3449, types.Numeric}, {3450, types.Int2}, {3451, int4}, {3452, types.Int8}, {3453, types.Float4}, {2580, types.Float8}} {
		convert := fromNumeric[c.target]
		newKernel := func(*expr.Call) expr.Kernel { return toNumber(c.target, convert) }
		add(expr.Explicit, expr.PerSite(c.oid, c.target.Name, newKernel, c.target, jsonb))
	}
	return family
}

func parse(b *json.Builder, _ *pathCache, args []types.Value) error { return b.AddText(args[0].Str) }

func spell(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	values, result := types.Values[json.Binary](args[0]), types.Values[string](out)
	for _, row := range sel {
		result[row] = spelled(&out.Arena, values[row])
	}
	return nil
}

func errCast(v json.Binary, target *types.Type) error {
	kind := v.Kind().String()
	if v.Kind() == json.Number {
		kind = "numeric"
	}
	return errInvalid("cannot cast jsonb %s to type %s", kind, target)
}

func toBool(_ *expr.Env, v json.Binary) (bool, error) {
	if v.Kind() != json.Boolean {
		return false, errCast(v, boolean)
	}
	return v == json.True, nil
}

// toNumber casts to numeric, and then by convert unless that is nil.
func toNumber(target *types.Type, convert expr.Kernel) expr.Kernel {
	numerics := types.NewVectors(1)
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		values, found := types.Values[json.Binary](args[0]), out
		if convert != nil {
			found = numerics[0]
			found.Reset(types.KindNumeric, types.Span(sel))
		}
		for _, row := range sel {
			if values[row].Kind() != json.Number {
				return errCast(values[row], target)
			}
			types.Values[string](found)[row] = values[row].Str()
		}
		if convert == nil {
			return nil
		}
		return convert(env, numerics, sel, out)
	}
}
