package temporal

import (
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func truncateFuncs() []*expr.Func {
	zoned := dateTrunc(1217, timestamptz, datetime.Timestamp.Truncate)
	return []*expr.Func{
		zoned, withZoneArgument(1284, zoned),
		dateTrunc(2020, timestamp, datetime.Timestamp.Truncate),
		dateTrunc(1218, interval, func(span datetime.Interval, unit datetime.Unit, _ *time.Location) (datetime.Interval, error) {
			if unit == datetime.Week {
				return span, errUnit("week", types.Interval, true).WithDetail("Months usually have fractional weeks.")
			}
			return span.Truncate(unit), nil
		}),
		dateBin(6177, timestamp), dateBin(6178, timestamptz),
	}
}

func dateTrunc[T any](oid types.OID, of column[T], truncate func(T, datetime.Unit, *time.Location) (T, error)) *expr.Func {
	zoned := of.Type == types.Timestamptz
	kernel := func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		return eachRun(args[0], sel, func(unitName string, rows types.Selection) error {
			unit := datetime.ParseUnit(unitName)
			if unit == 0 || unit > datetime.Millennium {
				return errUnit(unitName, of.Type, unit >= datetime.Zone)
			}
			for _, row := range rows {
				value, err := truncate(of.get(args[1], row), unit, zoneOf(env, zoned))
				if err != nil {
					return err
				}
				of.set(out, row, value)
			}
			return nil
		})
	}
	return expr.Strict(oid, "date_trunc", kernel, of.Type, types.Text, of.Type).With(volatilityOf(zoned))
}

func dateBin(oid types.OID, of column[datetime.Timestamp]) *expr.Func {
	return declare(oid, "date_bin", func(_ *time.Location, args []*types.Vector, row int32) (datetime.Timestamp, error) {
		return of.get(args[1], row).Bin(interval.get(args[0], row), of.get(args[2], row))
	}, of, types.Interval, of.Type, of.Type).With(expr.Immutable)
}

func calendarFuncs() []*expr.Func {
	add := binaryIn(6221, "date_add", timestamptz, interval, timestamptz, datetime.Timestamp.Add)
	subtract := binaryIn(6223, "date_subtract", timestamptz, interval, timestamptz, subtractInterval)
	return []*expr.Func{
		add, withZoneArgument(6222, add),
		subtract, withZoneArgument(6273, subtract),
		binaryIn(2058, "age", timestamp, timestamp, interval, datetime.Timestamp.Age),
		binaryIn(1199, "age", timestamptz, timestamptz, interval, datetime.Timestamp.Age),
		ageToday(2059, types.Timestamp), ageToday(1386, types.Timestamptz),
		unary(1175, "justify_hours", interval, interval, datetime.Interval.JustifyHours),
		unary(1295, "justify_days", interval, interval, datetime.Interval.JustifyDays),
		unary(2711, "justify_interval", interval, interval, datetime.Interval.Justify),
		isFinite(1373, date, infinityOf), isFinite(2048, timestamp, infinityOf),
		isFinite(1389, timestamptz, infinityOf), isFinite(1390, interval, neverInfinite),
	}
}

func ageToday(oid types.OID, of *types.Type) *expr.Func {
	kernel := expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		zone := zoneOf(env, of == types.Timestamptz)
		today, err := startOfDay(localNow(env).Date(), zone)
		if err != nil {
			return types.Value{}, err
		}
		age, err := today.Age(datetime.Timestamp(args[0].Int), zone)
		return types.IntervalValue(age), err
	})
	return expr.Strict(oid, "age", kernel, types.Interval, of).With(expr.Stable)
}

func isFinite[T any](oid types.OID, of column[T], infinity func(T) int) *expr.Func {
	return unary(oid, "isfinite", of, boolean, func(value T) (bool, error) { return infinity(value) == 0, nil })
}
