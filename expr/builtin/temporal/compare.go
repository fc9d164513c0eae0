package temporal

import (
	"cmp"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// supportFuncs are what PostgreSQL's aggregates, indexes and protocol are made of. SQL may call them too.
func supportFuncs() (funcs []*expr.Func) {
	comparisons := map[*types.Type]*expr.Func{}
	for _, s := range []struct {
		t                              *types.Type
		compare, larger, smaller, send types.OID
	}{
		{types.Date, 1092, 1138, 1139, 2469}, {types.Time, 1107, 1377, 1378, 2471}, {types.Timetz, 1358, 1379, 1380, 2473},
		{types.Timestamp, 2045, 2036, 2035, 2475}, {types.Timestamptz, 1314, 1196, 1195, 2477}, {types.Interval, 1315, 1198, 1197, 2479},
	} {
		comparisons[s.t] = expr.Comparison(s.compare, s.t.Name+"_cmp", s.t)
		funcs = append(funcs, comparisons[s.t], expr.Sender(s.send, s.t.Name+"_send", s.t),
			expr.Chooser(s.larger, s.t.Name+"_larger", s.t, 1), expr.Chooser(s.smaller, s.t.Name+"_smaller", s.t, -1))
	}
	for _, m := range []struct {
		narrow, wide           *types.Type
		narrowFirst, wideFirst types.OID
	}{{types.Date, types.Timestamp, 2344, 2370}, {types.Date, types.Timestamptz, 2357, 2383}, {types.Timestamp, types.Timestamptz, 2526, 2533}} {
		mixed := func(oid types.OID, left, right *types.Type) *expr.Func {
			f := expr.Strict(oid, left.Name+"_cmp_"+right.Name, nil, types.Int4, left, right).With(volatilityOf(m.wide == types.Timestamptz))
			f.Widened = comparisons[m.wide]
			return f
		}
		funcs = append(funcs, mixed(m.narrowFirst, m.narrow, m.wide), mixed(m.wideFirst, m.wide, m.narrow))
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
