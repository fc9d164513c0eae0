package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func casts() []expr.CastRule {
	return []expr.CastRule{
		cast(expr.Implicit, saturating(expr.Strict(2024, "timestamp", widenDates, types.Timestamp, types.Date), date, startOfDay)),
		cast(expr.Implicit, saturating(unaryIn(1174, "timestamptz", date, timestamptz, startOfDay), date, startOfDay)),
		cast(expr.Implicit, saturating(unaryIn(2028, "timestamptz", timestamp, timestamptz, datetime.Timestamp.UTC), timestamp, datetime.Timestamp.UTC)),
		cast(expr.Assignment, unaryIn(2027, "timestamp", timestamptz, timestamp, wallClock)),
		cast(expr.Assignment, unaryIn(2029, "date", timestamp, date, localDate)),
		cast(expr.Assignment, unaryIn(1178, "date", timestamptz, date, localDate)),
		cast(expr.Assignment, timeCast(1316, timestamp, timeOfDay, localTime)),
		cast(expr.Assignment, timeCast(2019, timestamptz, timeOfDay, localTime)),
		cast(expr.Assignment, unary(1419, "time", interval, timeOfDay, func(span datetime.Interval) (datetime.Time, error) {
			return datetime.Time(0).Add(span), nil
		})),
		cast(expr.Implicit, unary(1370, "interval", timeOfDay, interval, func(t datetime.Time) (datetime.Interval, error) {
			return datetime.Interval{Micros: int64(t)}, nil
		})),
		cast(expr.Implicit, binary(1968, "time", timeOfDay, int4, timeOfDay, infallible(datetime.Time.Round))),
		cast(expr.Implicit, binary(1961, "timestamp", timestamp, int4, timestamp, infallible(datetime.Timestamp.Round))),
		cast(expr.Implicit, binary(1967, "timestamptz", timestamptz, int4, timestamptz, infallible(datetime.Timestamp.Round))),
		cast(expr.Implicit, binary(1200, "interval", interval, int4, interval, datetime.Interval.Restrict)),
	}
}

func cast(context expr.CastContext, f *expr.Func) expr.CastRule {
	return expr.CastRule{Source: f.Args[0], Target: f.Result, Context: context, Func: f}
}

// widenDates has a loop of its own because each comparison of a date with a timestamp runs it.
func widenDates(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
	dates, result := types.Values[datetime.Date](args[0]), types.Values[datetime.Timestamp](out)
	for _, row := range sel {
		if d := dates[row]; d.FitsTimestamp() {
			result[row] = d.Midnight()
		} else if result[row], err = d.Timestamp(); err != nil {
			return err
		}
	}
	return nil
}

func startOfDay(d datetime.Date, zone *time.Location) (datetime.Timestamp, error) {
	return d.Instant(0, zone)
}

func localInstant(d datetime.Date, clock datetime.Time, zone *time.Location) (datetime.Timestamp, error) {
	local, err := d.At(clock)
	if err != nil {
		return 0, err
	}
	return local.UTC(zone)
}

func wallClock(t datetime.Timestamp, zone *time.Location) (datetime.Timestamp, error) {
	if !t.Finite() {
		return t, nil
	}
	return datetime.NewTimestamp(int64(t.Local(zone)))
}

func localDate(t datetime.Timestamp, zone *time.Location) (datetime.Date, error) {
	return t.Local(zone).Date(), nil
}

func localTime(t datetime.Timestamp, zone *time.Location) datetime.Time { return t.Local(zone).Clock() }

// timeCast gives NULL for an infinity, which has no time of day.
func timeCast[T any](oid types.OID, source column[datetime.Timestamp], target column[T], convert func(datetime.Timestamp, *time.Location) T) *expr.Func {
	zoned := source.Type == types.Timestamptz
	kernel := func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		for _, row := range sel {
			if t := source.get(args[0], row); t.Finite() {
				target.set(out, row, convert(t, zoneOf(env, zoned)))
			} else {
				out.SetNull(row)
			}
		}
		return nil
	}
	return expr.Strict(oid, target.Name, kernel, target.Type, source.Type).With(volatilityOf(zoned))
}
