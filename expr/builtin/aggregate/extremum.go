package aggregate

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
)

func extremumFuncs() (funcs []*expr.Func) {
	least, greatest := extremum(-1).under(types.Order{}), extremum(1).under(types.Order{})
	for _, e := range []struct {
		t        *types.Type
		min, max types.OID
	}{
		{types.Int2, 2133, 2117}, {types.Int4, 2132, 2116}, {types.Int8, 2131, 2115}, {types.Oid, 2134, 2118},
		{types.Float4, 2135, 2119}, {types.Float8, 2136, 2120}, {types.Numeric, 2146, 2130},
		{types.Text, 2145, 2129}, {types.Bpchar, 2245, 2244}, {types.AnyArray, 2051, 2050},
		{types.Date, 2138, 2122}, {types.Time, 2139, 2123}, {types.Timetz, 2140, 2124}, {types.Interval, 2144, 2128},
		{types.Timestamp, 2142, 2126}, {types.Timestamptz, 2143, 2127}, {types.LSN, 4190, 4189},
		{types.Xid8, 5100, 5099}, {types.Tid, 2798, 2797}, {types.Inet, 3565, 3564}, {types.AnyEnum, 3527, 3526},
	} {
		funcs = append(funcs, declare(e.min, "min", least, e.t, e.t), declare(e.max, "max", greatest, e.t, e.t))
	}
	for _, f := range funcs {
		f.ComparesElements, f.Collates = expr.Lt, expr.ForComparison
	}
	return funcs
}

// extremum is -1 for min and 1 for max: how the winner compares with the loser. Of equal values
// that look different, such as 1.0 and 1.00, the later one wins, as in PostgreSQL.
type extremum int

func (e extremum) under(order types.Order) *expr.Aggregate {
	aggregate := folding(func(f *fold, groups []int32, v *types.Vector, sel types.Selection) error {
		e.combine(order, f, groups, v, sel)
		return nil
	})
	aggregate.Under = e.under
	return aggregate
}

func (e extremum) combine(order types.Order, f *fold, groups []int32, v *types.Vector, sel types.Selection) {
	if v.Kind != f.state.Kind || v.Scale != f.state.Scale {
		e.combineNumerics(f, groups, v, sel)
		return
	}
	switch v.Kind {
	case types.KindInt16:
		extremeIntegers[int16](e, f, groups, v, sel)
	case types.KindInt32:
		extremeIntegers[int32](e, f, groups, v, sel)
	case types.KindInt64, types.KindScaled:
		extremeIntegers[int64](e, f, groups, v, sel)
	case types.KindFloat32:
		extremeValues(e, f, groups, v, sel, types.CompareFloats[float32])
	case types.KindFloat64:
		extremeValues(e, f, groups, v, sel, types.CompareFloats[float64])
	default:
		compare := order.Comparator(f.t)
		if compare == nil {
			compare = strings.Compare
		}
		extremeValues(e, f, groups, v, sel, compare)
	}
}

func extremeIntegers[T integer](e extremum, f *fold, groups []int32, v *types.Vector, sel types.Selection) {
	state, empty, values := types.Values[T](&f.state), f.state.Nulls, types.Values[T](v)
	flip := T(e >> 1) // inverting both sides reverses a comparison
	if len(state) == 1 && len(sel) > 1 && types.Dense(sel) {
		least, most := simd.Range(values[:len(sel)])
		if x := max(T(least)^flip, T(most)^flip); empty[0] || x > state[0]^flip {
			state[0], empty[0] = x^flip, false
		}
		return
	}
	for _, row := range sel {
		if group, x := groups[row], values[row]; empty[group] || x^flip > state[group]^flip {
			state[group], empty[group] = x, false
		}
	}
}

func extremeValues[T types.Scalar](e extremum, f *fold, groups []int32, v *types.Vector, sel types.Selection, compare func(a, b T) int) {
	state, empty, values := types.Values[T](&f.state), f.state.Nulls, types.Values[T](v)
	for _, row := range sel {
		if group, x := groups[row], values[row]; empty[group] || compare(x, state[group])*int(e) >= 0 {
			state[group], empty[group] = x, false
		}
	}
}

// combineNumerics is for a vector whose form is not that of the state.
func (e extremum) combineNumerics(f *fold, groups []int32, v *types.Vector, sel types.Selection) {
	for _, row := range sel {
		if group, n := groups[row], v.Number(row); f.state.Nulls[group] || n.Compare(f.state.Number(group))*int(e) >= 0 {
			f.state.SetNumber(group, n)
			f.state.Nulls[group] = false
		}
	}
}
