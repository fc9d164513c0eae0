package aggregate

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/number"
	"github.com/pgcalf/pgcalf/types"
)

// regressionFuncs are the statistics of pairs. Their arguments are y and then x.
func regressionFuncs() []*expr.Func {
	float := types.Float8
	// of declares a statistic that is NULL for no rows, and where it is not defined.
	of := func(oid types.OID, name string, statistic func(m comoments) (value float64, defined bool)) *expr.Func {
		result := func(m *comoments) (types.Value, error) {
			if value, defined := statistic(*m); defined && m.x.count > 0 {
				return types.FloatValue(value), nil
			}
			return types.Null(), nil
		}
		return declare(oid, name, copiesOf(regression{result: result}, slices.Repeat([]*types.Type{float}, comomentFields)...), float, float, float)
	}
	count := countFuncs()[0].Aggregate
	return []*expr.Func{
		declare(2818, "regr_count", count, types.Int8, float, float),
		of(2819, "regr_sxx", func(m comoments) (float64, bool) { return m.x.deviations, true }),
		of(2820, "regr_syy", func(m comoments) (float64, bool) { return m.y.deviations, true }),
		of(2821, "regr_sxy", func(m comoments) (float64, bool) { return m.products, true }),
		of(2822, "regr_avgx", func(m comoments) (float64, bool) { return m.x.sum / m.x.count, true }),
		of(2823, "regr_avgy", func(m comoments) (float64, bool) { return m.y.sum / m.y.count, true }),
		of(2824, "regr_r2", comoments.determination),
		of(2825, "regr_slope", func(m comoments) (float64, bool) { return m.products / m.x.deviations, m.x.deviations != 0 }),
		of(2826, "regr_intercept", func(m comoments) (float64, bool) {
			return (m.y.sum - m.x.sum*m.products/m.x.deviations) / m.x.count, m.x.deviations != 0
		}),
		of(2827, "covar_pop", func(m comoments) (float64, bool) { return m.products / m.x.count, true }),
		of(2828, "covar_samp", func(m comoments) (float64, bool) { return m.products / (m.x.count - 1), m.x.count > 1 }),
		of(2829, "corr", func(m comoments) (float64, bool) {
			return m.products / math.Sqrt(m.x.deviations*m.y.deviations), m.x.deviations != 0 && m.y.deviations != 0
		}),
	}
}

// comoments are the moments of two variables, and the sum of the products of their deviations.
type comoments struct {
	x, y     moments
	products float64
}

const comomentFields = 6

// fields lists the state as PostgreSQL's transition array has it.
func (m *comoments) fields() [comomentFields]float64 {
	return [...]float64{m.x.count, m.x.sum, m.x.deviations, m.y.sum, m.y.deviations, m.products}
}

func comomentsOf(f [comomentFields]float64) comoments {
	return comoments{moments{f[0], f[1], f[2]}, moments{f[0], f[3], f[4]}, f[5]}
}

func (m comoments) determination() (float64, bool) {
	if m.y.deviations == 0 {
		return 1, m.x.deviations != 0
	}
	return m.products * m.products / (m.x.deviations * m.y.deviations), m.x.deviations != 0
}

func (m *comoments) add(y, x float64) (ok bool) {
	oldX, oldY := m.x.sum, m.y.sum
	n := m.x.count + 1
	m.x.count, m.y.count, m.x.sum, m.y.sum = n, n, oldX+x, oldY+y
	// An infinite input makes its distance NaN. The conversions forbid fused multiply-adds.
	dx, dy, weight := float64(x*n)-m.x.sum, float64(y*n)-m.y.sum, 1/(n*max(n-1, 1))
	m.x.deviations += float64(dx * dx * weight)
	m.y.deviations += float64(dy * dy * weight)
	m.products += float64(dx * dy * weight)
	return !overflowed(m.x.sum, oldX, x) && !overflowed(m.y.sum, oldY, y) &&
		!math.IsInf(m.x.deviations, 0) && !math.IsInf(m.y.deviations, 0) && !math.IsInf(m.products, 0)
}

func (m *comoments) merge(other comoments) (ok bool) {
	n1, n2 := m.x.count, other.x.count
	if m.products += other.products; n1 > 0 && n2 > 0 {
		m.products += n1 * n2 * (m.x.sum/n1 - other.x.sum/n2) * (m.y.sum/n1 - other.y.sum/n2) / (n1 + n2)
	}
	return m.x.merge(other.x) && m.y.merge(other.y) && !math.IsInf(m.products, 0)
}

// regression is a statistic of pairs. Its partial result is the fields of the comoments.
type regression struct {
	groups []comoments
	result func(*comoments) (types.Value, error)
}

func (r *regression) Resize(groups int) { r.groups = resize(r.groups, groups) }

func (r *regression) Bytes() int { return bytesOf(r.groups) }

func (r *regression) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	groups, y, x := explicit(groups), types.Values[float64](args[0]), types.Values[float64](args[1])
	for _, row := range sel {
		if !r.groups[groups[row]].add(y[row], x[row]) {
			return number.FloatOverflow()
		}
	}
	return nil
}

func (r *regression) Merge(_ *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	groups = explicit(groups)
	for _, row := range sel {
		var fields [comomentFields]float64
		for i := range fields {
			fields[i] = types.Values[float64](states[i])[row]
		}
		if !r.groups[groups[row]].merge(comomentsOf(fields)) {
			return number.FloatOverflow()
		}
	}
	return nil
}

func (r *regression) Partial(first, end int, states []*types.Vector) error {
	for i := range comomentFields {
		emitField(r.groups[first:end], types.KindFloat64, states[i], func(m *comoments) float64 { return m.fields()[i] })
	}
	return nil
}

func (r *regression) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return emit(r.groups[first:end], types.KindFloat64, out, r.result)
}
