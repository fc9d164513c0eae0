package temporal

import (
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// column ties a SQL type to the Go type of its values, so that the compiler checks each declaration
// against its body.
type column[T any] struct {
	*types.Type
	get func(v *types.Vector, row int32) T
	set func(v *types.Vector, row int32, value T)
}

var (
	boolean     = scalarColumn[bool](types.Bool)
	int4        = scalarColumn[int32](types.Int4)
	float8      = scalarColumn[float64](types.Float8)
	text        = scalarColumn[string](types.Text)
	date        = scalarColumn[datetime.Date](types.Date)
	timeOfDay   = scalarColumn[datetime.Time](types.Time)
	timetz      = scalarColumn[datetime.Timetz](types.Timetz)
	timestamp   = scalarColumn[datetime.Timestamp](types.Timestamp)
	timestamptz = scalarColumn[datetime.Timestamp](types.Timestamptz)
	interval    = column[datetime.Interval]{
		types.Interval,
		func(v *types.Vector, row int32) datetime.Interval { return datetime.DecodeInterval(text.get(v, row)) },
		func(v *types.Vector, row int32, span datetime.Interval) {
			text.set(v, row, v.Arena.Keep(span.Encode(v.Arena.Buffer(datetime.IntervalSize))))
		},
	}
)

func scalarColumn[T types.Scalar](t *types.Type) column[T] {
	return column[T]{
		t,
		func(v *types.Vector, row int32) T { return types.Values[T](v)[row] },
		func(v *types.Vector, row int32, value T) { types.Values[T](v)[row] = value },
	}
}

// rowFunc computes one row.
type rowFunc[R any] func(zone *time.Location, args []*types.Vector, row int32) (R, error)

// declare makes a strict function that is given a zone.
func declare[R any](oid types.OID, name string, f rowFunc[R], result column[R], argTypes ...*types.Type) *expr.Func {
	zoned := result.Type == types.Timestamptz || slices.Contains(argTypes, types.Timestamptz)
	kernel := func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		zone := zoneOf(env, zoned)
		for _, row := range sel {
			value, err := f(zone, args, row)
			if err != nil {
				return err
			}
			result.set(out, row, value)
		}
		return nil
	}
	return expr.Strict(oid, name, kernel, result.Type, argTypes...).With(volatilityOf(zoned))
}

func zoneOf(env *expr.Env, zoned bool) *time.Location {
	if zoned {
		return env.Style.Zone
	}
	return time.UTC
}

func volatilityOf(zoned bool) expr.Volatility {
	if zoned {
		return expr.Stable
	}
	return expr.Immutable
}

func unaryIn[A, R any](oid types.OID, name string, a column[A], result column[R], f func(A, *time.Location) (R, error)) *expr.Func {
	return declare(oid, name, func(zone *time.Location, args []*types.Vector, row int32) (R, error) {
		return f(a.get(args[0], row), zone)
	}, result, a.Type)
}

func binaryIn[A, B, R any](oid types.OID, name string, a column[A], b column[B], result column[R], f func(A, B, *time.Location) (R, error)) *expr.Func {
	return declare(oid, name, func(zone *time.Location, args []*types.Vector, row int32) (R, error) {
		return f(a.get(args[0], row), b.get(args[1], row), zone)
	}, result, a.Type, b.Type)
}

// unary and binary declare functions that need no zone.
func unary[A, R any](oid types.OID, name string, a column[A], result column[R], f func(A) (R, error)) *expr.Func {
	return declare(oid, name, func(_ *time.Location, args []*types.Vector, row int32) (R, error) {
		return f(a.get(args[0], row))
	}, result, a.Type).With(expr.Immutable)
}

func binary[A, B, R any](oid types.OID, name string, a column[A], b column[B], result column[R], f func(A, B) (R, error)) *expr.Func {
	return declare(oid, name, func(_ *time.Location, args []*types.Vector, row int32) (R, error) {
		return f(a.get(args[0], row), b.get(args[1], row))
	}, result, a.Type, b.Type).With(expr.Immutable)
}

// infallible adapts a function that returns no error.
func infallible[A, B, R any](f func(A, B) R) func(A, B) (R, error) {
	return func(a A, b B) (R, error) { return f(a, b), nil }
}

// commuted declares the operator that takes the arguments of f the other way round.
func commuted(oid types.OID, name string, f *expr.Func) *expr.Func {
	kernel := func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		return f.Kernel(env, []*types.Vector{args[1], args[0]}, sel, out)
	}
	return expr.Strict(oid, name, kernel, f.Result, f.Args[1], f.Args[0]).With(f.Volatility).AsOperator(f.Operator)
}
