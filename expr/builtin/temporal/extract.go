package temporal

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func extractFuncs() []*expr.Func {
	dates := fields[datetime.Date]{date, anyZone(datetime.Date.Extract), infinityOf[datetime.Date],
		func(u datetime.Unit) bool { return u >= datetime.Day && u <= datetime.Epoch }}
	times := fields[datetime.Time]{timeOfDay, anyZone(datetime.Time.Extract), neverInfinite[datetime.Time],
		func(u datetime.Unit) bool { return u < datetime.Day || u == datetime.Epoch }}
	zonedTimes := fields[datetime.Timetz]{timetz, anyZone(datetime.Timetz.Extract), neverInfinite[datetime.Timetz],
		func(u datetime.Unit) bool { return u < datetime.Day || u >= datetime.Epoch }}
	timestamps := fields[datetime.Timestamp]{timestamp, datetime.Timestamp.Extract, infinityOf[datetime.Timestamp],
		func(u datetime.Unit) bool { return u <= datetime.Epoch }}
	instants := fields[datetime.Timestamp]{timestamptz, datetime.Timestamp.Extract, infinityOf[datetime.Timestamp],
		func(datetime.Unit) bool { return true }}
	intervals := fields[datetime.Interval]{interval, anyZone(datetime.Interval.Extract), neverInfinite[datetime.Interval],
		func(u datetime.Unit) bool {
			return u <= datetime.Millennium && u != datetime.Week || u == datetime.Epoch
		}}
	return []*expr.Func{
		withYearLoop(dates.extract(6199)), times.extract(6200), timestamps.extract(6202), instants.extract(6203), intervals.extract(6204),
		zonedTimes.extract(6201), zonedTimes.datePart(1273),
		ofWidenedDate(1384, timestamps.datePart(0)), times.datePart(1385), timestamps.datePart(2021), instants.datePart(1171), intervals.datePart(1172),
	}
}

// fields says how the values of one type are taken apart.
type fields[T any] struct {
	column[T]
	field    func(T, datetime.Unit, *time.Location) datetime.Quantity
	infinity func(T) (sign int)
	has      func(datetime.Unit) bool
}

func anyZone[T any](f func(T, datetime.Unit) datetime.Quantity) func(T, datetime.Unit, *time.Location) datetime.Quantity {
	return func(value T, unit datetime.Unit, _ *time.Location) datetime.Quantity { return f(value, unit) }
}

type bounded interface {
	~int32 | ~int64
	Finite() bool
}

func infinityOf[T bounded](value T) (sign int) {
	if value.Finite() {
		return 0
	}
	return cmp.Compare(value, 0)
}

func neverInfinite[T any](T) (sign int) { return 0 }

func (f fields[T]) extract(oid types.OID) *expr.Func {
	return f.declare(oid, "extract", types.Numeric, setExact)
}

func (f fields[T]) datePart(oid types.OID) *expr.Func {
	return f.declare(oid, "date_part", types.Float8, setApproximate)
}

// fieldWriter stores a field, which is q unless infinity is a sign.
type fieldWriter func(out *types.Vector, row int32, q datetime.Quantity, infinity int) error

func (f fields[T]) declare(oid types.OID, name string, result *types.Type, write fieldWriter) *expr.Func {
	zoned := f.Type == types.Timestamptz
	kernel := func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		zone := zoneOf(env, zoned)
		return eachRun(args[0], sel, func(unitName string, rows types.Selection) error {
			unit := datetime.ParseUnit(unitName)
			if unit == 0 || !f.has(unit) {
				return errUnit(unitName, f.Type, unit != 0)
			}
			if result == types.Numeric && len(rows) == len(sel) {
				out.MakeScaled(fieldScale(unit))
			}
			return f.writeRows(unit, zone, args[1], rows, out, write)
		})
	}
	return expr.Strict(oid, name, kernel, result, types.Text, f.Type).With(volatilityOf(zoned))
}

func (f fields[T]) writeRows(unit datetime.Unit, zone *time.Location, in *types.Vector, rows types.Selection, out *types.Vector, write fieldWriter) (err error) {
	for _, row := range rows {
		value := f.get(in, row)
		switch infinity := f.infinity(value); {
		case infinity == 0:
			err = write(out, row, f.field(value, unit, zone), 0)
		case growsWithTime(unit):
			err = write(out, row, datetime.Quantity{}, infinity)
		default:
			out.SetNull(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachRun visits the runs of rows that have the same name, so that each name is resolved once.
func eachRun(names *types.Vector, sel types.Selection, visit func(name string, rows types.Selection) error) error {
	values := types.Values[string](names)
	for len(sel) > 0 {
		name, n := values[sel[0]], 1
		if names.Const {
			n = len(sel)
		}
		for n < len(sel) && values[sel[n]] == name {
			n++
		}
		if err := visit(name, sel[:n]); err != nil {
			return err
		}
		sel = sel[n:]
	}
	return nil
}

func errUnit(name string, t *types.Type, known bool) *pgerr.Error {
	if known {
		return pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name), t)
	}
	return pgerr.New(pgerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), t)
}

func growsWithTime(unit datetime.Unit) bool {
	return unit >= datetime.Year && unit <= datetime.Millennium || unit >= datetime.ISOYear && unit <= datetime.Epoch
}

// fieldScale is the display scale that a field most likely has.
func fieldScale(unit datetime.Unit) int16 {
	switch unit {
	case datetime.Millisecond:
		return 3
	case datetime.Second, datetime.Epoch:
		return 6
	default:
		return 0
	}
}

func setExact(out *types.Vector, row int32, q datetime.Quantity, infinity int) (err error) {
	n := numeric.FromInt(q.Whole)
	switch {
	case infinity != 0:
		n = numeric.Infinity(infinity)
	case q.PartsPerWhole == 1000:
		n, err = n.Add(numeric.FromScaled(q.Part, 3))
	case q.PartsPerWhole == datetime.MicrosPerSecond:
		n, err = n.Add(numeric.FromScaled(q.Part, 6))
	case q.PartsPerWhole > 1:
		var fraction numeric.Number
		if fraction, err = numeric.FromInt(q.Part).Div(numeric.FromInt(q.PartsPerWhole)); err == nil {
			n, err = n.Add(fraction)
		}
	}
	out.SetNumber(row, n)
	return err
}

func setApproximate(out *types.Vector, row int32, q datetime.Quantity, infinity int) error {
	if infinity != 0 {
		float8.set(out, row, math.Inf(infinity))
	} else {
		float8.set(out, row, q.Float())
	}
	return nil
}

// withYearLoop speeds up the commonest case of extract: the years of ordinary dates.
func withYearLoop(f *expr.Func) *expr.Func {
	general := f.Kernel
	f.Kernel = func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		if !args[0].Const || datetime.ParseUnit(text.get(args[0], sel[0])) != datetime.Year {
			return general(env, args, sel, out)
		}
		out.MakeScaled(0)
		dates, years := types.Values[datetime.Date](args[1]), types.Values[int64](out)
		for _, row := range sel {
			d := dates[row]
			if d < datetime.FirstDateAD || d == datetime.LatestDate {
				return general(env, args, sel, out)
			}
			years[row] = d.Year()
		}
		return nil
	}
	return f
}

// ofWidenedDate declares f, whose second argument is a timestamp, for a date.
func ofWidenedDate(oid types.OID, f *expr.Func) *expr.Func {
	result := expr.Strict(oid, f.Name, nil, f.Result, f.Args[0], types.Date)
	result.NewKernel = func(*expr.Call) expr.Kernel {
		var midnights types.Vector
		return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
			midnights.Reset(types.KindInt64, types.Span(sel))
			if err := widenDates(env, args[1:], sel, &midnights); err != nil {
				return err
			}
			return f.Kernel(env, []*types.Vector{args[0], &midnights}, sel, out)
		}
	}
	return result
}
