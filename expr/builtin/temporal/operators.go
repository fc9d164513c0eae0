package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func dateOperators() []*expr.Func {
	plusDays := expr.Strict(1141, "date_pli", shiftDays(1), types.Date, types.Date, types.Int4).AsOperator("+")
	plusTime := binary(1272, "datetime_pl", date, timeOfDay, timestamp, datetime.Date.At).AsOperator("+")
	plusInterval := binaryIn(2071, "date_pl_interval", date, interval, timestamp, fromMidnight(datetime.Timestamp.Add)).AsOperator("+")
	return []*expr.Func{
		plusDays, commuted(2550, "integer_pl_date", plusDays),
		plusTime, commuted(1296, "timedate_pl", plusTime),
		plusInterval, commuted(2546, "interval_pl_date", plusInterval),
		expr.Strict(1142, "date_mii", shiftDays(-1), types.Date, types.Date, types.Int4).AsOperator("-"),
		binary(1140, "date_mi", date, date, int4, datetime.Date.Sub).AsOperator("-"),
		binaryIn(2072, "date_mi_interval", date, interval, timestamp, fromMidnight(subtractInterval)).AsOperator("-"),
	}
}

func shiftDays(sign int64) expr.Kernel {
	return expr.Lift2(func(_ *expr.Env, d datetime.Date, days int32) (datetime.Date, error) {
		return d.AddDays(sign * int64(days))
	})
}

// shift moves a value by an interval.
type shift[T any] func(T, datetime.Interval, *time.Location) (datetime.Timestamp, error)

func fromMidnight(move shift[datetime.Timestamp]) shift[datetime.Date] {
	return func(d datetime.Date, span datetime.Interval, zone *time.Location) (datetime.Timestamp, error) {
		t, err := d.Timestamp()
		if err != nil {
			return 0, err
		}
		return move(t, span, zone)
	}
}

func subtractInterval(t datetime.Timestamp, span datetime.Interval, zone *time.Location) (datetime.Timestamp, error) {
	negated, err := span.Negate()
	if err != nil {
		return 0, err
	}
	return t.Add(negated, zone)
}

func timestampOperators() []*expr.Func {
	plus := binaryIn(2032, "timestamp_pl_interval", timestamp, interval, timestamp, datetime.Timestamp.Add).AsOperator("+")
	zonedPlus := binaryIn(1189, "timestamptz_pl_interval", timestamptz, interval, timestamptz, datetime.Timestamp.Add).AsOperator("+")
	timePlus := binary(1747, "time_pl_interval", timeOfDay, interval, timeOfDay, infallible(datetime.Time.Add)).AsOperator("+")
	return []*expr.Func{
		plus, commuted(2548, "interval_pl_timestamp", plus),
		zonedPlus, commuted(2549, "interval_pl_timestamptz", zonedPlus),
		timePlus, commuted(1848, "interval_pl_time", timePlus),
		binaryIn(2033, "timestamp_mi_interval", timestamp, interval, timestamp, subtractInterval).AsOperator("-"),
		binaryIn(1190, "timestamptz_mi_interval", timestamptz, interval, timestamptz, subtractInterval).AsOperator("-"),
		binary(2031, "timestamp_mi", timestamp, timestamp, interval, datetime.Timestamp.Sub).AsOperator("-"),
		binary(1188, "timestamptz_mi", timestamptz, timestamptz, interval, datetime.Timestamp.Sub).AsOperator("-"),
		binary(1748, "time_mi_interval", timeOfDay, interval, timeOfDay, func(t datetime.Time, span datetime.Interval) (datetime.Time, error) {
			return t.Add(backwards(span)), nil
		}).AsOperator("-"),
		binary(1690, "time_mi_time", timeOfDay, timeOfDay, interval, func(a, b datetime.Time) (datetime.Interval, error) {
			return datetime.Interval{Micros: int64(a - b)}, nil
		}).AsOperator("-"),
	}
}

func intervalOperators() []*expr.Func {
	times := binary(1618, "interval_mul", interval, float8, interval, datetime.Interval.Mul).AsOperator("*")
	return []*expr.Func{
		times, commuted(1624, "mul_d_interval", times),
		binary(1326, "interval_div", interval, float8, interval, datetime.Interval.Div).AsOperator("/"),
		binary(1169, "interval_pl", interval, interval, interval, datetime.Interval.Add).AsOperator("+"),
		binary(1170, "interval_mi", interval, interval, interval, datetime.Interval.Sub).AsOperator("-"),
		unary(1168, "interval_um", interval, interval, datetime.Interval.Negate).AsOperator("-"),
	}
}
