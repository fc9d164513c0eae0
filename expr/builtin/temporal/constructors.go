package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func constructors() []*expr.Func {
	fields := []*types.Type{types.Int4, types.Int4, types.Int4, types.Int4, types.Int4, types.Float8}
	zoned := declare(3462, "make_timestamptz", makeTimestamp, timestamptz, fields...)
	return append(makeIntervalFuncs(),
		declare(3846, "make_date", makeDate, date, fields[:3]...),
		declare(3847, "make_time", makeTime, timeOfDay, fields[3:]...),
		declare(3461, "make_timestamp", makeTimestamp, timestamp, fields...),
		zoned, expr.PerSite(3463, zoned.Name, perZone(len(fields), datetime.FindZoneOrOffset, makeInstant, timestamptz), types.Timestamptz,
			append(fields, types.Text)...).With(expr.Stable),
		binary(2025, "timestamp", date, timeOfDay, timestamp, datetime.Date.At),
		binaryIn(1176, "timestamptz", date, timeOfDay, timestamptz, localInstant),
		unary(1158, "to_timestamp", float8, timestamptz, datetime.FromUnix),
	)
}

func makeDate(_ *time.Location, args []*types.Vector, row int32) (datetime.Date, error) {
	return datetime.MakeDate(int4.get(args[0], row), int4.get(args[1], row), int4.get(args[2], row))
}

func makeTime(_ *time.Location, args []*types.Vector, row int32) (datetime.Time, error) {
	return datetime.MakeTime(int4.get(args[0], row), int4.get(args[1], row), float8.get(args[2], row))
}

func makeTimestamp(zone *time.Location, args []*types.Vector, row int32) (datetime.Timestamp, error) {
	day, err := makeDate(zone, args, row)
	if err != nil {
		return 0, err
	}
	clock, err := makeTime(zone, args[3:], row)
	if err != nil {
		return 0, err
	}
	return localInstant(day, clock, zone)
}

func makeInstant(_ *expr.Env, zone datetime.NamedZone, args []*types.Vector, row int32) (datetime.Timestamp, error) {
	local, err := makeTimestamp(time.UTC, args, row)
	if err != nil {
		return 0, err
	}
	return zone.UTC(local)
}

// makeIntervalFuncs declares an overload for each number of arguments, as those left out are zero.
// Only the full one has a row in pg_proc.
func makeIntervalFuncs() (funcs []*expr.Func) {
	fields := []*types.Type{types.Int4, types.Int4, types.Int4, types.Int4, types.Int4, types.Int4, types.Float8}
	for n := range fields {
		funcs = append(funcs, declare(0, "make_interval", makeInterval, interval, fields[:n]...))
	}
	return append(funcs, declare(3464, "make_interval", makeInterval, interval, fields...))
}

func makeInterval(_ *time.Location, args []*types.Vector, row int32) (datetime.Interval, error) {
	var counts [6]int32
	var seconds float64
	for i, arg := range args {
		if i < len(counts) {
			counts[i] = int4.get(arg, row)
		} else {
			seconds = float8.get(arg, row)
		}
	}
	return datetime.MakeInterval(counts[0], counts[1], counts[2], counts[3], counts[4], counts[5], seconds)
}
