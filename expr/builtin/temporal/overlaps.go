package temporal

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func overlapFuncs() []*expr.Func {
	return slices.Concat(overlapsOf(1304, types.Timestamptz), overlapsOf(1308, types.Time), overlapsOf(2041, types.Timestamp),
		overlapsOf(1271, types.Timetz)[:1]) // which has no forms with a length
}

// overlapsOf declares OVERLAPS for periods that are given by their ends, or by a start and a length.
func overlapsOf(firstOID types.OID, t *types.Type) (funcs []*expr.Func) {
	for i, ends := range [...][2]*types.Type{{t, t}, {types.Interval, types.Interval}, {t, types.Interval}, {types.Interval, t}} {
		kernel := expr.LiftValues(func(env *expr.Env, args []types.Value) (_ types.Value, err error) {
			for side, end := range ends {
				if period := args[2*side:]; end == types.Interval {
					if period[1], err = periodEnd(env, t, period[0], period[1]); err != nil {
						return types.Value{}, err
					}
				}
			}
			return overlaps(newPeriod(args[0], args[1]), newPeriod(args[2], args[3])), nil
		})
		funcs = append(funcs, &expr.Func{
			OID: firstOID + types.OID(i), Name: "overlaps", Args: []*types.Type{t, ends[0], t, ends[1]}, Result: types.Bool,
			Kernel: kernel, Volatility: volatilityOf(t == types.Timestamptz && i > 0),
		})
	}
	return funcs
}

func periodEnd(env *expr.Env, t *types.Type, start, length types.Value) (types.Value, error) {
	if start.Null || length.Null {
		return types.Null(), nil
	}
	span := datetime.DecodeInterval(length.Str)
	if t == types.Time {
		return types.IntValue(int64(datetime.Time(start.Int).Add(span))), nil
	}
	end, err := datetime.Timestamp(start.Int).Add(span, zoneOf(env, t == types.Timestamptz))
	return types.IntValue(int64(end)), err
}

// period has its ends in order. If only one is known, that is the start.
type period struct{ start, end types.Value }

func newPeriod(a, b types.Value) period {
	if a.Null || !b.Null && b.Int < a.Int {
		return period{b, a}
	}
	return period{a, b}
}

func overlaps(first, second period) types.Value {
	if second.start.Int < first.start.Int {
		first, second = second, first
	}
	switch {
	case first.end.Null || second.start.Null:
		return types.Null()
	case first.start.Int < second.start.Int && second.start.Int < first.end.Int:
		return types.BoolValue(true)
	case second.end.Null:
		return types.Null()
	}
	return types.BoolValue(first.start.Int == second.start.Int)
}
