package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// zoneFuncs declares AT TIME ZONE.
func zoneFuncs() []*expr.Func {
	return []*expr.Func{
		atZone(1159, timestamptz, timestamp, func(_ *expr.Env, zone datetime.NamedZone, t datetime.Timestamp) (datetime.Timestamp, error) {
			if !t.Finite() {
				return t, nil
			}
			return datetime.NewTimestamp(int64(t) + zone.Offset(t)*datetime.MicrosPerSecond)
		}),
		atZone(2069, timestamp, timestamptz, func(_ *expr.Env, zone datetime.NamedZone, t datetime.Timestamp) (datetime.Timestamp, error) {
			return zone.UTC(t)
		}),
		atZone(2037, timetz, timetz, func(env *expr.Env, zone datetime.NamedZone, t datetime.Timetz) (datetime.Timetz, error) {
			return t.Rotate(zone.Offset(now(env)))
		}).With(expr.Stable),
		binary(1026, "timezone", interval, timestamptz, timestamp, displace(1)),
		binary(2070, "timezone", interval, timestamp, timestamptz, displace(-1)),
		binary(2038, "timezone", interval, timetz, timetz, func(offset datetime.Interval, t datetime.Timetz) (datetime.Timetz, error) {
			if err := checkOffset(offset); err != nil {
				return 0, err
			}
			return t.Rotate(offset.Micros / datetime.MicrosPerSecond)
		}),
	}
}

func atZone[T any](oid types.OID, from, to column[T], convert func(*expr.Env, datetime.NamedZone, T) (T, error)) *expr.Func {
	return expr.PerSite(oid, "timezone", perZone(0, datetime.FindZone, func(env *expr.Env, zone datetime.NamedZone, args []*types.Vector, row int32) (T, error) {
		return convert(env, zone, from.get(args[1], row))
	}, to), to.Type, types.Text, from.Type)
}

// perZone makes the kernel of a function whose argument at some position names a zone.
func perZone[T any](position int, find func(string) (datetime.NamedZone, error),
	compute func(*expr.Env, datetime.NamedZone, []*types.Vector, int32) (T, error), result column[T]) func(*expr.Call) expr.Kernel {
	return func(*expr.Call) expr.Kernel {
		zones := newCache(find)
		return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
			return eachRun(args[position], sel, func(name string, rows types.Selection) error {
				zone, err := zones.get(name)
				for i := 0; i < len(rows) && err == nil; i++ {
					var value T
					value, err = compute(env, zone, args, rows[i])
					result.set(out, rows[i], value)
				}
				return err
			})
		}
	}
}

func checkOffset(offset datetime.Interval) error {
	if offset.Months != 0 || offset.Days != 0 {
		return pgerr.New(pgerr.InvalidParameterValue, `interval time zone "%s" must not include months or days`, offset)
	}
	return nil
}

func displace(sign int64) func(datetime.Interval, datetime.Timestamp) (datetime.Timestamp, error) {
	return func(offset datetime.Interval, t datetime.Timestamp) (datetime.Timestamp, error) {
		if err := checkOffset(offset); err != nil && t.Finite() {
			return 0, err
		}
		return t.Add(datetime.Interval{Micros: sign * offset.Truncate(datetime.Second).Micros}, time.UTC)
	}
}

// withZoneArgument declares the overload of f whose third argument names the zone to use in place
// of the session's.
func withZoneArgument(oid types.OID, f *expr.Func) *expr.Func {
	return expr.PerSite(oid, f.Name, func(*expr.Call) expr.Kernel {
		zones, inner := newCache(datetime.FindZone), expr.Env{Style: new(types.Style)}
		return func(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
			return eachRun(args[2], sel, func(name string, rows types.Selection) error {
				zone, err := zones.get(name)
				if err != nil {
					return err
				}
				inner.Style.Zone = zone.Location
				return f.Kernel(&inner, args[:2], rows, out)
			})
		}
	}, f.Result, f.Args[0], f.Args[1], types.Text)
}
