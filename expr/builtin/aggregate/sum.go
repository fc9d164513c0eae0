package aggregate

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func sumFuncs() []*expr.Func {
	sum, smallSum := copiesOf(exactSum{}, types.Numeric), copiesOf(bigintSum{}, types.Numeric)
	mean := copiesOf(exactMean{}, types.Numeric, types.Int8)
	floatMean := floatStatistic(moments.mean, false)
	return []*expr.Func{
		declare(2109, "sum", smallSum, types.Int8, types.Int2),
		declare(2108, "sum", smallSum, types.Int8, types.Int4),
		declare(2107, "sum", sum, types.Numeric, types.Int8),
		declare(2114, "sum", sum, types.Numeric, types.Numeric),
		declare(2110, "sum", folding(sumFloats[float32]), types.Float4, types.Float4),
		declare(2111, "sum", folding(sumFloats[float64]), types.Float8, types.Float8),
		declare(2113, "sum", copiesOf(intervalSum{}, types.Interval, types.Int8), types.Interval, types.Interval),
		declare(2102, "avg", mean, types.Numeric, types.Int2),
		declare(2101, "avg", mean, types.Numeric, types.Int4),
		declare(2100, "avg", mean, types.Numeric, types.Int8),
		declare(2103, "avg", mean, types.Numeric, types.Numeric),
		declare(2104, "avg", floatMean, types.Float8, types.Float4),
		declare(2105, "avg", floatMean, types.Float8, types.Float8),
		declare(2106, "avg", copiesOf(intervalSum{mean: true}, types.Interval, types.Int8), types.Interval, types.Interval),
	}
}

type integer interface{ int16 | int32 | int64 }

// exactSum adds integers or numerics. A group's total has two parts. The quick part is a scaled value
// at the scale of the first batch. The rest, which exists only once some group needs it, takes
// the values of other scales and whatever overflows the quick part; it has 128 bits before it allocates.
type exactSum struct {
	quick    []quickSum
	rest     []restSum
	scale    int16
	hasScale bool
	rows     rowFilter
	long     *numeric.Workspace // once there is a vector that is not scaled
}

type quickSum struct{ sum, count int64 }

type restSum struct {
	sum   numeric.Sum
	count int64
}

func (s *exactSum) Resize(groups int) {
	s.quick = resize(s.quick, groups)
	if len(s.rest) > 0 {
		s.rest = resize(s.rest, groups)
	}
	s.hasScale = s.hasScale && groups > 0
}

func (s *exactSum) Bytes() int { return bytesOf(s.quick) + bytesOf(s.rest) }

func (s *exactSum) Update(_ *expr.Env, groups []int32, args []*types.Vector, sel types.Selection) error {
	v := args[0]
	if !s.hasScale && v.Kind != types.KindNumeric {
		s.scale, s.hasScale = v.Scale, true
	}
	switch {
	case v.Kind == types.KindInt16:
		addAll[int16](s, groups, v, sel)
	case v.Kind == types.KindInt32:
		addAll[int32](s, groups, v, sel)
	case v.Kind != types.KindNumeric && v.Scale == s.scale:
		addAll[int64](s, groups, v, sel)
	case v.Kind == types.KindNumeric:
		s.addEncoded(explicit(groups), types.Values[string](v), sel)
	default:
		groups = explicit(groups)
		for _, row := range sel {
			s.addToRest(groups[row], v.Number(row), 1)
		}
	}
	return nil
}

func (s *exactSum) addEncoded(groups []int32, values []string, sel types.Selection) {
	if s.long == nil {
		s.long = new(numeric.Workspace)
	}
	for _, row := range sel {
		s.addToRest(groups[row], s.long.Decode(values[row]), 1)
	}
}

// addAll runs a quick loop, which stops at each row that needs more care.
func addAll[T integer](s *exactSum, groups []int32, v *types.Vector, sel types.Selection) {
	values := types.Values[T](v)
	if groups == nil && types.Dense(sel) && addColumn(&s.quick[0], values[:len(sel)]) {
		return
	}
	for len(sel) > 0 {
		var done int
		switch first, end := int(sel[0]), types.Span(sel); {
		case groups == nil:
			done = addUngrouped(&s.quick[0], values, sel)
		case end-first == len(sel):
			done = addDense(s.quick, groups[first:end], values[first:end])
		default:
			done = addSparse(s.quick, groups, values, sel)
		}
		if done == len(sel) {
			break
		}
		s.overflow(explicit(groups)[sel[done]], exactValue(v, sel[done]))
		sel = sel[done+1:]
	}
}

// fits reports whether the sum of a quick part and any int64 is a true scaled value. A sum that has
// wrapped around is not, and nor is one that includes ScaledNaN.
func fits(sum int64) bool { return uint64(sum+numeric.MaxScaled) <= 2*numeric.MaxScaled }

// addColumn adds all of the values or, if they may be too large, none.
func addColumn[T integer](state *quickSum, values []T) bool {
	sum, size := simd.Sum(values)
	if size > 62 || !fits(state.sum+sum) {
		return false
	}
	state.sum, state.count = state.sum+sum, state.count+int64(len(values))
	return true
}

func addUngrouped[T integer](state *quickSum, values []T, sel types.Selection) (done int) {
	total := state.sum
	for ; done < len(sel); done++ {
		sum := total + int64(values[sel[done]])
		if !fits(sum) {
			break
		}
		total = sum
	}
	state.sum, state.count = total, state.count+int64(done)
	return done
}

func addDense[T integer](states []quickSum, groups []int32, values []T) (done int) {
	values = values[:len(groups)]
	for i, group := range groups {
		state := &states[group]
		sum := state.sum + int64(values[i])
		if !fits(sum) {
			return i
		}
		state.sum = sum
		state.count++
	}
	return len(groups)
}

func addSparse[T integer](states []quickSum, groups []int32, values []T, sel types.Selection) (done int) {
	for i, row := range sel {
		state := &states[groups[row]]
		sum := state.sum + int64(values[row])
		if !fits(sum) {
			return i
		}
		state.sum = sum
		state.count++
	}
	return len(sel)
}

// exactValue returns a row of a vector of integers or numerics.
func exactValue(v *types.Vector, row int32) numeric.Number {
	if v.Kind == types.KindScaled || v.Kind == types.KindNumeric {
		return v.Number(row)
	}
	return numeric.FromInt(v.Get(row).Int)
}

// overflow moves a group's quick part to the rest, along with the value that did not fit.
func (s *exactSum) overflow(group int32, n numeric.Number) {
	quick := s.quick[group]
	s.quick[group] = quickSum{}
	s.addToRest(group, n.Plus(numeric.FromScaled(quick.sum, s.scale)), quick.count+1)
}

func (s *exactSum) addToRest(group int32, n numeric.Number, count int64) {
	if len(s.rest) == 0 {
		s.rest = resize(s.rest, len(s.quick))
	}
	rest := &s.rest[group]
	rest.sum.Add(n)
	rest.count += count
}

func (s *exactSum) count(group int) int64 {
	if len(s.rest) == 0 {
		return s.quick[group].count
	}
	return s.quick[group].count + s.rest[group].count
}

func (s *exactSum) total(group int) numeric.Number {
	quick := numeric.FromScaled(s.quick[group].sum, s.scale)
	switch {
	case len(s.rest) == 0:
		return quick
	case s.quick[group].count == 0: // its scale must not show
		return s.rest[group].sum.Total()
	}
	return s.rest[group].sum.Total().Plus(quick)
}

// filled resets out to NULL for each group that has fewer than least rows, and selects the others.
func (s *exactSum) filled(first, end int, least int64, kind types.Kind, out *types.Vector) types.Selection {
	out.Reset(kind, end-first)
	s.rows = s.rows[:0]
	for row := range int32(end - first) {
		if s.count(first+int(row)) < least {
			out.SetNull(row)
		} else {
			s.rows = append(s.rows, row)
		}
	}
	return s.rows
}

func (s *exactSum) Merge(env *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	if sel = s.rows.notNull(states[0], sel); len(sel) == 0 {
		return nil
	}
	return s.Update(env, groups, states, sel)
}

// Partial may pass numeric's limits, which hold only for the whole sum.
func (s *exactSum) Partial(first, end int, states []*types.Vector) error {
	return s.emit(first, end, states[0], func(n numeric.Number) (numeric.Number, error) { return n, nil })
}

func (s *exactSum) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return s.emit(first, end, out, numeric.Number.Checked)
}

func (s *exactSum) emit(first, end int, out *types.Vector, check func(numeric.Number) (numeric.Number, error)) error {
	if len(s.rest) > 0 {
		sel := s.filled(first, end, 1, types.KindNumeric, out)
		return out.SetNumbers(sel, func(row int32) (numeric.Number, error) { return check(s.total(first + int(row))) })
	}
	out.ResetScaled(s.scale, end-first)
	s.copyQuick(first, out)
	return nil
}

func (s *exactSum) copyQuick(first int, out *types.Vector) {
	sums := types.Values[int64](out)
	for row, state := range s.quick[first : first+len(sums)] {
		if sums[row] = state.sum; state.count == 0 {
			out.SetNull(int32(row))
		}
	}
}

// bigintSum is the sum of smallint or integer.
type bigintSum struct{ exactSum }

func (s *bigintSum) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	if len(s.rest) == 0 {
		out.Reset(types.KindInt64, end-first)
		s.copyQuick(first, out)
		return nil
	}
	for _, row := range s.filled(first, end, 1, types.KindInt64, out) {
		sum, ok := s.total(first + int(row)).Int64()
		if !ok {
			return pgerr.New(pgerr.NumericValueOutOfRange, "bigint out of range")
		}
		types.Values[int64](out)[row] = sum
	}
	return nil
}

// exactMean is the average of integers or numerics. Its partial result is the sum and the count.
type exactMean struct{ exactSum }

func (m *exactMean) Merge(env *expr.Env, groups []int32, states []*types.Vector, sel types.Selection) error {
	if err := m.exactSum.Merge(env, groups, states, sel); err != nil {
		return err
	}
	groups, counts := explicit(groups), types.Values[int64](states[1])
	for _, row := range sel {
		switch group, uncounted := groups[row], counts[row]-1; { // the partial sum was counted as one row
		case uncounted <= 0:
		case m.quick[group].count > 0:
			m.quick[group].count += uncounted
		default:
			m.rest[group].count += uncounted
		}
	}
	return nil
}

func (m *exactMean) Partial(first, end int, states []*types.Vector) error {
	states[1].Reset(types.KindInt64, end-first)
	counts := types.Values[int64](states[1])
	for row := range counts {
		counts[row] = m.count(first + row)
	}
	return m.exactSum.Partial(first, end, states)
}

func (m *exactMean) Final(_ *expr.Env, first, end int, out *types.Vector) error {
	return out.SetNumbers(m.filled(first, end, 1, types.KindNumeric, out), func(row int32) (numeric.Number, error) {
		group := first + int(row)
		total, err := m.total(group).Checked()
		if err != nil {
			return total, err
		}
		return total.Div(numeric.FromInt(m.count(group)))
	})
}
