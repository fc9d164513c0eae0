package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func constructors() []*expr.Func {
	fields := []*types.Type{types.Int4, types.Int4, types.Int4, types.Int4, types.Int4, types.Float8}
	names := []string{"year", "month", "mday", "hour", "min", "sec", "timezone"}
	return []*expr.Func{
		makeIntervalFunc(),
		declare(3846, "make_date", makeDate, date, fields[:3]...).Named("year", "month", "day"),
		declare(3847, "make_time", makeTime, timeOfDay, fields[3:]...).Named(names[3:6]...),
		declare(3461, "make_timestamp", makeTimestamp, timestamp, fields...).Named(names[:6]...),
		declare(3462, "make_timestamptz", makeTimestamp, timestamptz, fields...).Named(names[:6]...),
		expr.PerSite(3463, "make_timestamptz", perZone(len(fields), datetime.FindZoneOrOffset, makeInstant, timestamptz), types.Timestamptz,
			append(fields, types.Text)...).With(expr.Stable).Named(names...),
		binary(2025, "timestamp", date, timeOfDay, timestamp, datetime.Date.At),
		binaryIn(1176, "timestamptz", date, timeOfDay, timestamptz, localInstant),
		unary(1158, "to_timestamp", float8, timestamptz, datetime.FromUnix),
	}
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

func makeIntervalFunc() *expr.Func {
	zero := types.IntValue(0)
	return declare(3464, "make_interval", makeInterval, interval, types.Int4, types.Int4, types.Int4, types.Int4, types.Int4, types.Int4, types.Float8).
		Named("years", "months", "weeks", "days", "hours", "mins", "secs").WithDefaults(zero, zero, zero, zero, zero, zero, types.FloatValue(0))
}

func makeInterval(_ *time.Location, args []*types.Vector, row int32) (datetime.Interval, error) {
	count := func(arg int) int32 { return int4.get(args[arg], row) }
	return datetime.MakeInterval(count(0), count(1), count(2), count(3), count(4), count(5), float8.get(args[6], row))
}
