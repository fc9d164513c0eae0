package aggregate

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/number"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// spread says which member of the variance family is wanted.
type spread struct {
	lost int64 // degrees of freedom: 1 for a sample, 0 for a population
	root bool
}

func varianceFuncs() (funcs []*expr.Func) {
	for _, v := range []struct {
		first types.OID
		name  string
		spread
	}{
		{2718, "var_pop", spread{0, false}}, {2641, "var_samp", spread{1, false}}, {2148, "variance", spread{1, false}},
		{2724, "stddev_pop", spread{0, true}}, {2712, "stddev_samp", spread{1, true}}, {2154, "stddev", spread{1, true}},
	} {
		exact := copiesOf(exactSpread{spread: v.spread}, types.Numeric, types.Int8, types.Numeric)
		approximate := floatStatistic(v.ofMoments, true)
		funcs = append(funcs,
			declare(v.first, v.name, exact, types.Numeric, types.Int8),
			declare(v.first+1, v.name, exact, types.Numeric, types.Int4),
			declare(v.first+2, v.name, exact, types.Numeric, types.Int2),
			declare(v.first+3, v.name, approximate, types.Float8, types.Float4),
			declare(v.first+4, v.name, approximate, types.Float8, types.Float8),
			declare(v.first+5, v.name, exact, types.Numeric, types.Numeric))
	}
	return funcs
}

// exactSpread is for integers and numerics. Its partial result is that of the mean, and the sum of squares.
type exactSpread struct {
	spread
	values  exactMean
	squares exactSum
	scratch types.Vector
}

func (s *exactSpread) Resize(groups int) {
	s.values.Resize(groups)
	s.squares.Resize(groups)
}

func (s *exactSpread) Bytes() int { return s.values.Bytes() + s.squares.Bytes() }

func (s *exactSpread) Update(env *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	s.scratch.Reset(types.KindNumeric, types.Span(sel))
	err := s.scratch.SetNumbers(sel, func(row int32) (numeric.Number, error) {
		n := exactValue(args[0], row)
		return n.Times(n), nil
	})
	if err != nil {
		return err
	}
	if err := s.squares.Update(env, groups, []*types.Vector{&s.scratch}, sel); err != nil {
		return err
	}
	return s.values.Update(env, groups, args, sel)
}

func (s *exactSpread) Merge(env *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	if err := s.squares.Merge(env, groups, states[2:], sel); err != nil {
		return err
	}
	return s.values.Merge(env, groups, states, sel)
}

func (s *exactSpread) Partial(first, end int, states []*types.Vector) error {
	if err := s.squares.Partial(first, end, states[2:]); err != nil {
		return err
	}
	return s.values.Partial(first, end, states)
}

func (s *exactSpread) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	sel := s.values.filled(first, end, s.lost+1, types.KindNumeric, out)
	return out.SetNumbers(sel, func(row int32) (numeric.Number, error) { return s.result(first + int(row)) })
}

func (s *exactSpread) result(group int) (numeric.Number, error) {
	count, sum := s.values.count(group), s.values.total(group)
	n := numeric.FromInt(count)
	numerator := n.Times(s.squares.total(group)).Minus(sum.Times(sum))
	if numerator.Sign() <= 0 {
		return numeric.Number{}, nil
	}
	variance, err := numerator.Div(n.Times(numeric.FromInt(count - s.lost)))
	if s.root {
		return variance.SqrtAt(variance.Scale()), err
	}
	return variance, err
}

// moments summarises floats by the method of Youngs and Cramer, which keeps the sum of squared
// deviations from the mean and so avoids cancellation.
type moments struct{ count, sum, deviations float64 }

func (m moments) mean() types.Value {
	if m.count == 0 {
		return types.Null()
	}
	return types.FloatValue(m.sum / m.count)
}

func (s spread) ofMoments(m moments) types.Value {
	freedom := m.count - float64(s.lost)
	switch {
	case freedom <= 0:
		return types.Null()
	case s.root:
		return types.FloatValue(math.Sqrt(m.deviations / freedom))
	}
	return types.FloatValue(m.deviations / freedom)
}

// deviate accounts for x, which count and sum already include.
func (m *moments) deviate(x float64) (ok bool) {
	if math.IsInf(m.sum, 0) || math.IsNaN(m.sum) {
		m.deviations = math.NaN()
	} else if m.count > 1 {
		distance := float64(x*m.count) - m.sum // the conversion forbids a fused multiply-add
		m.deviations += distance * distance / (m.count * (m.count - 1))
	}
	return !math.IsInf(m.deviations, 0)
}

func (m *moments) merge(other moments) (ok bool) {
	switch old := *m; {
	case old.count == 0:
		*m = other
	case other.count > 0:
		distance := old.sum/old.count - other.sum/other.count
		m.count, m.sum = old.count+other.count, old.sum+other.sum
		m.deviations = old.deviations + other.deviations + old.count*other.count*distance*distance/m.count
		return !overflowed(m.sum, old.sum, other.sum) && !overflowed(m.deviations, old.sum, other.sum)
	}
	return true
}

// floatMoments is the average or the spread of floats. Its partial result is the moments.
type floatMoments struct {
	groups     []moments
	result     func(moments) types.Value
	deviations bool // whether result needs them
}

func floatStatistic(result func(moments) types.Value, deviations bool) *expr.Aggregate {
	return copiesOf(floatMoments{result: result, deviations: deviations}, types.Float8, types.Float8, types.Float8)
}

func (f *floatMoments) Resize(groups int) { f.groups = resize(f.groups, groups) }

func (f *floatMoments) Bytes() int { return bytesOf(f.groups) }

func (f *floatMoments) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	if args[0].Kind == types.KindFloat32 {
		return observe(f, explicit(groups), types.Values[float32](args[0]), sel)
	}
	return observe(f, explicit(groups), types.Values[float64](args[0]), sel)
}

func observe[T float32 | float64](f *floatMoments, groups []int32, values []T, sel types.Selection) error {
	for _, row := range sel {
		m, x := &f.groups[groups[row]], float64(values[row])
		old := m.sum
		m.count, m.sum = m.count+1, old+x
		if overflowed(m.sum, old, x) || f.deviations && !m.deviate(x) {
			return number.FloatOverflow()
		}
	}
	return nil
}

func (f *floatMoments) Merge(_ *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	groups = explicit(groups)
	counts, sums, deviations := types.Values[float64](states[0]), types.Values[float64](states[1]), types.Values[float64](states[2])
	for _, row := range sel {
		if !f.groups[groups[row]].merge(moments{counts[row], sums[row], deviations[row]}) {
			return number.FloatOverflow()
		}
	}
	return nil
}

func (f *floatMoments) Partial(first, end int, states []*types.Vector) error {
	emitField(f.groups[first:end], types.KindFloat64, states[0], func(m *moments) float64 { return m.count })
	emitField(f.groups[first:end], types.KindFloat64, states[1], func(m *moments) float64 { return m.sum })
	emitField(f.groups[first:end], types.KindFloat64, states[2], func(m *moments) float64 { return m.deviations })
	return nil
}

func (f *floatMoments) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return emit(f.groups[first:end], types.KindFloat64, out, func(m *moments) (types.Value, error) { return f.result(*m), nil })
}
