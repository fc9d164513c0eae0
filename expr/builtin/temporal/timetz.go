package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func timetzFuncs() []*expr.Func {
	plus := binary(1749, "timetz_pl_interval", timetz, interval, timetz, infallible(datetime.Timetz.Add)).AsOperator("+")
	onDate := binary(1297, "datetimetz_pl", date, timetz, timestamptz, timetzOn).AsOperator("+")
	return []*expr.Func{
		plus, commuted(2547, "interval_pl_timetz", plus),
		onDate, commuted(1298, "timetzdate_pl", onDate),
		binary(1359, "timestamptz", date, timetz, timestamptz, timetzOn),
		binary(1750, "timetz_mi_interval", timetz, interval, timetz, func(t datetime.Timetz, span datetime.Interval) (datetime.Timetz, error) {
			return t.Add(backwards(span)), nil
		}).AsOperator("-"),
	}
}

// backwards negates as much of an interval as moves a clock, which cannot overflow.
func backwards(span datetime.Interval) datetime.Interval {
	return datetime.Interval{Micros: -(span.Micros % datetime.MicrosPerDay)}
}

func timetzOn(d datetime.Date, t datetime.Timetz) (datetime.Timestamp, error) {
	return d.Instant(t.UTC(), time.UTC)
}

func timetzCasts() []expr.CastRule {
	today := expr.Lift1(func(env *expr.Env, t datetime.Time) (datetime.Timetz, error) {
		local := localNow(env).Date().Midnight() + datetime.Timestamp(t)
		instant, err := local.UTC(env.Style.Zone)
		return t.WithOffset(int64(local-instant) / datetime.MicrosPerSecond), err
	})
	return []expr.CastRule{
		cast(expr.Implicit, expr.Strict(2047, "timetz", today, types.Timetz, types.Time).With(expr.Stable)),
		cast(expr.Assignment, timeCast(1388, timestamptz, timetz, localTimetz)),
		cast(expr.Assignment, unary(2046, "time", timetz, timeOfDay, func(t datetime.Timetz) (datetime.Time, error) { return t.Clock(), nil })),
		cast(expr.Implicit, binary(1969, "timetz", timetz, int4, timetz, infallible(datetime.Timetz.Round))),
	}
}

func localTimetz(t datetime.Timestamp, zone *time.Location) datetime.Timetz {
	return localTime(t, zone).WithOffset(t.Offset(zone))
}
