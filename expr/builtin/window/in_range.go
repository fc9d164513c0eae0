package window

import (
	"cmp"
	"math"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func inRangeFuncs() []*expr.Func {
	return []*expr.Func{
		inRange(4126, types.Int8, types.Int8, integers),
		inRange(4127, types.Int4, types.Int8, integers),
		inRange(4128, types.Int4, types.Int4, integers),
		inRange(4129, types.Int4, types.Int2, integers),
		inRange(4130, types.Int2, types.Int8, integers),
		inRange(4131, types.Int2, types.Int4, integers),
		inRange(4132, types.Int2, types.Int2, integers),
		inRange(4133, types.Date, types.Interval, dates),
		inRange(4134, types.Timestamp, types.Interval, timestamps),
		inRange(4135, types.Timestamptz, types.Interval, instants).With(expr.Stable),
		inRange(4136, types.Interval, types.Interval, intervals),
		inRange(4137, types.Time, types.Interval, times),
		inRange(4138, types.Timetz, types.Interval, zonedTimes),
		inRange(4139, types.Float8, types.Float8, floats),
		inRange(4140, types.Float4, types.Float8, floats),
		inRange(4141, types.Numeric, types.Numeric, numerics),
	}
}

// A comparison returns -1, 0 or 1 as value is below, at or above base plus or minus offset.
type comparison func(env *expr.Env, value, base, offset types.Value, subtract bool) (int, error)

func inRange(oid types.OID, key, distance *types.Type, compare comparison) *expr.Func {
	test := func(env *expr.Env, value, base, offset types.Value, subtract, less bool) (bool, error) {
		order, err := compare(env, value, base, offset, subtract)
		return order == 0 || less == (order < 0), err
	}
	f := expr.Strict(oid, "in_range", expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		within, err := test(env, args[0], args[1], args[2], args[3].Bool(), args[4].Bool())
		return types.BoolValue(within), err
	}), types.Bool, key, key, distance, types.Bool, types.Bool)
	f.InRange = test
	return f
}

func errInvalidOffset() error {
	return pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
}

func integers(_ *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	switch {
	case offset.Int < 0:
		return 0, errInvalidOffset()
	case subtract && base.Int < math.MinInt64+offset.Int:
		return 1, nil
	case subtract:
		return cmp.Compare(value.Int, base.Int-offset.Int), nil
	case base.Int > math.MaxInt64-offset.Int:
		return -1, nil
	}
	return cmp.Compare(value.Int, base.Int+offset.Int), nil
}

// floats takes infinity minus infinity to reach every value but NaN. So does numerics.
func floats(_ *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	x, from, distance := value.Float(), base.Float(), offset.Float()
	if math.IsNaN(distance) || distance < 0 {
		return 0, errInvalidOffset()
	}
	if subtract {
		distance = -distance
	}
	switch {
	case math.IsNaN(x) || math.IsNaN(from):
		return types.CompareFloats(x, from), nil
	case math.IsNaN(from + distance):
		return 0, nil
	}
	return cmp.Compare(x, from+distance), nil
}

func numerics(_ *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	x, from, distance := numeric.Decode(value.Str), numeric.Decode(base.Str), numeric.Decode(offset.Str)
	if distance.IsNaN() || distance.Sign() < 0 {
		return 0, errInvalidOffset()
	}
	if x.IsNaN() || from.IsNaN() {
		return x.Compare(from), nil
	}
	if subtract {
		distance = distance.Neg()
	}
	if bound := from.Plus(distance); !bound.IsNaN() {
		return x.Compare(bound), nil
	}
	return 0, nil
}

// times heeds only the hours, minutes and seconds of the offset, and does not wrap around at midnight.
func times(env *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	return integers(env, value, base, types.IntValue(datetime.DecodeInterval(offset.Str).Micros), subtract)
}

func zonedTimes(env *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	x, from := datetime.Timetz(value.Int), datetime.Timetz(base.Int)
	order, err := times(env, types.IntValue(int64(x.UTC())), types.IntValue(int64(from.UTC())), offset, subtract)
	return cmp.Or(order, cmp.Compare(from.Offset(), x.Offset())), err
}

func signedInterval(offset types.Value, subtract bool) (datetime.Interval, error) {
	distance := datetime.DecodeInterval(offset.Str)
	switch {
	case distance.Compare(datetime.Interval{}) < 0:
		return distance, errInvalidOffset()
	case subtract:
		return distance.Negate()
	}
	return distance, nil
}

func intervals(_ *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	distance, err := signedInterval(offset, subtract)
	if err != nil {
		return 0, err
	}
	bound, err := datetime.DecodeInterval(base.Str).Add(distance)
	return datetime.DecodeInterval(value.Str).Compare(bound), err
}

func dates(_ *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	x, err := datetime.Date(value.Int).Timestamp()
	if err != nil {
		return 0, err
	}
	from, err := datetime.Date(base.Int).Timestamp()
	if err != nil {
		return 0, err
	}
	return compareInZone(x, from, offset, subtract, time.UTC)
}

func timestamps(_ *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	return compareInZone(datetime.Timestamp(value.Int), datetime.Timestamp(base.Int), offset, subtract, time.UTC)
}

func instants(env *expr.Env, value, base, offset types.Value, subtract bool) (int, error) {
	return compareInZone(datetime.Timestamp(value.Int), datetime.Timestamp(base.Int), offset, subtract, env.Style.Zone)
}

func compareInZone(value, base datetime.Timestamp, offset types.Value, subtract bool, zone *time.Location) (int, error) {
	distance, err := signedInterval(offset, subtract)
	if err != nil {
		return 0, err
	}
	bound, err := base.Add(distance, zone)
	return cmp.Compare(value, bound), err
}
