package temporal

import (
	"cmp"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// orderFuncs declares the functions behind indexes, min and max, which SQL may also call.
func orderFuncs() (funcs []*expr.Func) {
	for _, o := range []struct {
		t                        *types.Type
		compare, larger, smaller types.OID
	}{
		{types.Date, 1092, 1138, 1139}, {types.Time, 1107, 1377, 1378}, {types.Timetz, 1358, 1379, 1380},
		{types.Timestamp, 2045, 2036, 2035}, {types.Timestamptz, 1314, 1196, 1195}, {types.Interval, 1315, 1198, 1197},
	} {
		ordered := func(oid types.OID, suffix string, result *types.Type, choose func(order int, args []types.Value) types.Value) {
			funcs = append(funcs, expr.Strict(oid, o.t.Name+suffix, expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
				return choose(types.CompareValues(o.t, args[0], args[1]), args), nil
			}), result, o.t, o.t))
		}
		ordered(o.compare, "_cmp", types.Int4, func(order int, _ []types.Value) types.Value { return types.IntValue(int64(order)) })
		ordered(o.larger, "_larger", o.t, func(order int, args []types.Value) types.Value { return args[1-max(order, 0)] })
		ordered(o.smaller, "_smaller", o.t, func(order int, args []types.Value) types.Value { return args[1+min(order, 0)] })
	}
	return funcs
}

// saturating gives a widening cast the twin that comparisons use.
func saturating[T bounded](f *expr.Func, from column[T], widen func(T, *time.Location) (datetime.Timestamp, error)) *expr.Func {
	twin := *f
	twin.Kernel = func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		if f.Kernel(env, args, sel, out) == nil {
			return nil
		}
		for _, row := range sel {
			value := from.get(args[0], row)
			t, err := widen(value, zoneOf(env, f.Result == types.Timestamptz))
			if err != nil { // beyond every finite timestamp, but short of infinity
				t = datetime.Timestamp(cmp.Compare(value, 0)) * (datetime.Latest - 1)
			}
			timestamp.set(out, row, t)
		}
		return nil
	}
	f.Saturating = &twin
	return f
}
