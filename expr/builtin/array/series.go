package array

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func seriesFuncs() []*expr.Func {
	const name = "generate_series"
	bigint, decimal := types.Int8, types.Numeric
	return []*expr.Func{
		expr.SetOf(1067, name, newIntegerSeries[int32], int4, int4, int4),
		expr.SetOf(1066, name, newIntegerSeries[int32], int4, int4, int4, int4),
		expr.SetOf(1069, name, newIntegerSeries[int64], bigint, bigint, bigint),
		expr.SetOf(1068, name, newIntegerSeries[int64], bigint, bigint, bigint, bigint),
		expr.SetOf(3260, name, newNumericSeries, decimal, decimal, decimal),
		expr.SetOf(3259, name, newNumericSeries, decimal, decimal, decimal, decimal),
	}
}

func errZeroStep() error {
	return pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")
}

type integerSeries[T int32 | int64] struct {
	kind       types.Kind
	next, step T
	done       bool
	further    uint64 // the rows after next: counting them, nothing can overflow
}

func newIntegerSeries[T int32 | int64](site *expr.Call) expr.RowSource {
	return &integerSeries[T]{kind: site.Func.Result.Kind}
}

func (s *integerSeries[T]) Start(_ *expr.Env, args []types.Value) error {
	step := int64(1)
	if len(args) > 2 {
		step = args[2].Int
	}
	if step == 0 {
		return errZeroStep()
	}
	s.begin(args[0].Int, args[1].Int, step)
	return nil
}

func (s *integerSeries[T]) begin(first, last, step int64) {
	s.next, s.step = T(first), T(step)
	if step < 0 {
		first, last, step = last, first, -step
	}
	s.done, s.further = first > last, uint64(last-first)/uint64(step)
}

func (s *integerSeries[T]) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	if s.done {
		limit = 0
	} else if s.further < uint64(limit) {
		limit, s.done = int(s.further)+1, true
	}
	out[0].Reset(s.kind, limit)
	values, next, step := types.Values[T](out[0]), s.next, s.step
	for i := range values {
		values[i] = next
		next += step
	}
	s.next, s.further = next, s.further-uint64(limit)
	return limit, nil
}

type numericSeries struct{ next, last, step numeric.Number }

func newNumericSeries(*expr.Call) expr.RowSource { return new(numericSeries) }

func (s *numericSeries) Start(_ *expr.Env, args []types.Value) error {
	numbers := [...]numeric.Number{2: numeric.FromInt(1)}
	for i, name := range []string{"start value", "stop value", "step size"}[:len(args)] {
		switch numbers[i] = numeric.Decode(args[i].Str); {
		case numbers[i].IsNaN():
			return pgerr.New(pgerr.InvalidParameterValue, "%s cannot be NaN", name)
		case numbers[i].IsInfinite():
			return pgerr.New(pgerr.InvalidParameterValue, "%s cannot be infinity", name)
		}
	}
	if s.next, s.last, s.step = numbers[0], numbers[1], numbers[2]; s.step.IsZero() {
		return errZeroStep()
	}
	return nil
}

func (s *numericSeries) Next(_ *expr.Env, limit int, out []*types.Vector) (n int, err error) {
	out[0].Reset(types.KindNumeric, 0)
	for ; n < limit && s.next.Compare(s.last) != s.step.Sign(); n++ {
		out[0].AppendValue(types.NumericValue(s.next))
		s.next = s.next.Plus(s.step)
	}
	return n, nil
}
