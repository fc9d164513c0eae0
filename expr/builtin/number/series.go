package number

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func seriesFuncs() (funcs []*expr.Func) {
	declare := func(oid types.OID, t *types.Type, newRows func(*expr.Call) expr.RowSource) {
		stepped, plain := expr.Strict(oid, "generate_series", nil, t, t, t, t), binary(oid+1, "generate_series", t, nil)
		stepped.NewRows, plain.NewRows = newRows, newRows
		funcs = append(funcs, stepped, plain)
	}
	declare(1066, types.Int4, func(*expr.Call) expr.RowSource { return new(integerSeries[int32]) })
	declare(1068, types.Int8, func(*expr.Call) expr.RowSource { return new(integerSeries[int64]) })
	declare(3259, types.Numeric, func(*expr.Call) expr.RowSource { return new(numericSeries) })
	return funcs
}

func errZeroStep() error {
	return pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")
}

// integerSeries counts the steps that are left, so that passing the type's range is harmless.
type integerSeries[T integer] struct {
	next, step T
	steps      uint64 // after next
	done       bool
}

func (s *integerSeries[T]) Start(_ *expr.Env, args []types.Value) error {
	start, stop, step := args[0].Int, args[1].Int, int64(1)
	if len(args) > 2 {
		step = args[2].Int
	}
	s.next, s.step = T(start), T(step)
	switch {
	case step > 0:
		s.steps, s.done = uint64(stop-start)/uint64(step), start > stop
	case step < 0:
		s.steps, s.done = uint64(start-stop)/uint64(-step), start < stop
	default:
		return errZeroStep()
	}
	return nil
}

func (s *integerSeries[T]) Next(_ *expr.Env, limit int, out []*types.Vector) (n int, err error) {
	if !s.done {
		n = int(min(uint64(limit-1), s.steps)) + 1
		s.steps, s.done = s.steps-uint64(n), s.steps < uint64(limit)
	}
	out[0].Reset(integerType[T]().Kind, n)
	values, first, step := types.Values[T](out[0]), s.next, s.step
	for i := range values {
		values[i] = first + T(i)*step
	}
	s.next += T(n) * step
	return n, nil
}

type numericSeries struct{ next, stop, step decimal }

func (s *numericSeries) Start(_ *expr.Env, args []types.Value) error {
	values := [...]decimal{2: numeric.FromInt(1)}
	for i, name := range []string{"start value", "stop value", "step size"}[:len(args)] {
		switch values[i] = numeric.Decode(args[i].Str); {
		case values[i].IsNaN():
			return pgerr.New(pgerr.InvalidParameterValue, "%s cannot be NaN", name)
		case values[i].IsInfinite():
			return pgerr.New(pgerr.InvalidParameterValue, "%s cannot be infinity", name)
		}
	}
	if s.next, s.stop, s.step = values[0], values[1], values[2]; s.step.IsZero() {
		return errZeroStep()
	}
	return nil
}

func (s *numericSeries) Next(_ *expr.Env, limit int, out []*types.Vector) (n int, err error) {
	out[0].Reset(types.KindNumeric, 0)
	for ; err == nil && n < limit && s.next.Compare(s.stop) != s.step.Sign(); n++ {
		out[0].AppendValue(types.NumericValue(s.next))
		s.next, err = s.next.Add(s.step)
	}
	return n, err
}
