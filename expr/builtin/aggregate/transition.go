package aggregate

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/number"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// transitionFuncs are the steps of PostgreSQL's own aggregates, as plain functions. It keeps
// moments and comoments in arrays of floats.
func transitionFuncs() []*expr.Func {
	const momentFields = 3
	float, state, boolean := types.Float8, types.Float8.Array, types.Bool
	momentsOf := func(f []float64) moments { return moments{f[0], f[1], f[2]} }
	ofMoments := func(m moments, ok bool) (types.Value, error) { return stateArray(ok, m.count, m.sum, m.deviations) }
	ofComoments := func(m comoments, ok bool) (types.Value, error) {
		fields := m.fields()
		return stateArray(ok, fields[:]...)
	}
	accumulate := func(f []float64) (types.Value, error) {
		m, x := moments{f[0] + 1, f[1] + f[3], f[2]}, f[3]
		ok := !overflowed(m.sum, f[1], x) && m.deviate(x)
		return ofMoments(m, ok)
	}
	final := func(oid types.OID, name string, result func(moments) types.Value) *expr.Func {
		return overStates(oid, name, momentFields, func(f []float64) (types.Value, error) { return result(momentsOf(f)), nil }, float, state)
	}
	return []*expr.Func{
		expr.Strict(2515, "booland_statefunc", expr.Lift2(func(_ *expr.Env, a, b bool) (bool, error) { return a && b, nil }), boolean, boolean, boolean),
		expr.Strict(2516, "boolor_statefunc", expr.Lift2(func(_ *expr.Env, a, b bool) (bool, error) { return a || b, nil }), boolean, boolean, boolean),
		overStates(208, "float4_accum", momentFields, accumulate, state, state, types.Float4),
		overStates(222, "float8_accum", momentFields, accumulate, state, state, float),
		overStates(276, "float8_combine", momentFields, func(f []float64) (types.Value, error) {
			m := momentsOf(f)
			ok := m.merge(momentsOf(f[momentFields:]))
			return ofMoments(m, ok)
		}, state, state, state),
		overStates(2806, "float8_regr_accum", comomentFields, func(f []float64) (types.Value, error) {
			m := comomentsOf([comomentFields]float64(f))
			ok := m.add(f[comomentFields], f[comomentFields+1])
			return ofComoments(m, ok)
		}, state, state, float, float),
		overStates(3342, "float8_regr_combine", comomentFields, func(f []float64) (types.Value, error) {
			m := comomentsOf([comomentFields]float64(f))
			ok := m.merge(comomentsOf([comomentFields]float64(f[comomentFields:])))
			return ofComoments(m, ok)
		}, state, state, state),
		final(1830, "float8_avg", moments.mean),
		final(2512, "float8_var_pop", spread{0, false}.ofMoments),
		final(1831, "float8_var_samp", spread{1, false}.ofMoments),
		final(2513, "float8_stddev_pop", spread{0, true}.ofMoments),
		final(1832, "float8_stddev_samp", spread{1, true}.ofMoments),
	}
}

// overStates declares a function of floats and of arrays of so many. f gets them all in one list.
func overStates(oid types.OID, name string, size int, f func([]float64) (types.Value, error), result *types.Type, params ...*types.Type) *expr.Func {
	return expr.Strict(oid, name, expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		var floats []float64
		for i, arg := range args {
			if params[i].Elem == nil {
				floats = append(floats, arg.Float())
				continue
			}
			state := types.DecodeArray(types.Float8, arg.Str)
			if len(state.Dims) != 1 || len(state.Elements) != size || slices.Contains(state.Elements, types.Null()) {
				return types.Value{}, pgerr.New(pgerr.InternalError, "%s: expected %d-element float8 array", name, size)
			}
			for _, element := range state.Elements {
				floats = append(floats, element.Float())
			}
		}
		return f(floats)
	}), result, params...)
}

// stateArray makes an array of a state's fields, if computing them did not overflow.
func stateArray(ok bool, fields ...float64) (types.Value, error) {
	if !ok {
		return types.Value{}, number.FloatOverflow()
	}
	elements := make([]types.Value, len(fields))
	for i, field := range fields {
		elements[i] = types.FloatValue(field)
	}
	return types.NewArray(elements...).Value(types.Float8)
}
