package expr

import (
	"math"

	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// holdsIntegers reports whether v's elements are integers that order as its values do.
func holdsIntegers(v *types.Vector) bool {
	return v.Kind == types.KindScaled || types.KindInt16 <= v.Kind && v.Kind <= types.KindInt64
}

// integerRange is the integers from low to high. It is empty if low is the greater.
type integerRange struct{ low, high int64 }

func everyInteger() integerRange { return integerRange{math.MinInt64, math.MaxInt64} }

func (r integerRange) intersect(other integerRange) integerRange {
	return integerRange{max(r.low, other.low), min(r.high, other.high)}
}

// pick returns the rows of sel whose element is in r, or with negate outside it.
func (r integerRange) pick(buffer *rowBuffer, v *types.Vector, sel types.Selection, negate bool) types.Selection {
	switch v.Kind {
	case types.KindInt16:
		return pickRange[int16](buffer, r.intersect(integerRange{math.MinInt16, math.MaxInt16}), v, sel, negate)
	case types.KindInt32:
		return pickRange[int32](buffer, r.intersect(integerRange{math.MinInt32, math.MaxInt32}), v, sel, negate)
	default:
		return pickRange[int64](buffer, r, v, sel, negate)
	}
}

func pickRange[T simd.Integer](buffer *rowBuffer, r integerRange, v *types.Vector, sel types.Selection, negate bool) types.Selection {
	if r.low <= r.high {
		return simd.Between(buffer.room(len(sel)), types.Values[T](v), T(r.low), T(r.high), sel, negate)
	}
	if negate {
		return sel
	}
	return nil
}

// integerRange returns the elements of v that satisfy the comparison with a constant. For Ne it
// returns those that do not.
func (c *comparer) integerRange(v, constant *types.Vector) integerRange {
	var limit ceiling
	if v.Kind == types.KindScaled {
		limit = c.scaledCeiling(constant, v.Scale)
	} else {
		limit = ceiling{constant.Get(0).Int, true}
	}
	r, empty := everyInteger(), integerRange{1, 0}
	switch x := limit.value; {
	case c.op == Eq || c.op == Ne:
		if r = (integerRange{x, x}); !limit.exact {
			return empty
		}
	case c.op == Le && limit.exact:
		r.high = x
	case c.op == Le || c.op == Lt:
		if r.high = x - 1; x == math.MinInt64 {
			return empty
		}
	case c.op == Gt && limit.exact:
		if r.low = x + 1; x == math.MaxInt64 {
			return empty
		}
	default:
		r.low = x
	}
	return r
}

// ceiling is the least integer that is not below some constant.
type ceiling struct {
	value int64
	exact bool // it equals the constant
}

// numericComparer is what a comparer needs when numerics differ in form.
type numericComparer struct {
	converted types.Vector
	// The latest constant whose ceiling had to be searched for.
	constant string
	scale    int16
	found    ceiling
}

func (c *comparer) numericState() *numericComparer {
	if c.numerics == nil {
		c.numerics = new(numericComparer)
	}
	return c.numerics
}

// scaledCeiling places a numeric constant among the scaled values of one scale.
func (c *comparer) scaledCeiling(constant *types.Vector, scale int16) ceiling {
	if constant.Kind == types.KindScaled {
		x := types.Values[int64](constant)[0]
		if constant.Scale <= scale {
			return ceiling{scaleUp(x, scale-constant.Scale), true}
		}
		return scaleDown(x, constant.Scale-scale)
	}
	n := c.numericState()
	if encoded := types.Values[string](constant)[0]; encoded != n.constant || scale != n.scale {
		n.constant, n.scale, n.found = encoded, scale, searchCeiling(encoded, scale, c.order)
	}
	return n.found
}

// scaleUp multiplies by 10^digits. A result that is too large stays beyond every finite scaled value.
func scaleUp(x int64, digits int16) int64 {
	for ; digits > 0 && x != 0 && x != numeric.ScaledNaN; digits-- {
		if x > numeric.MaxScaled/10 {
			return numeric.MaxScaled + 1
		} else if x < -numeric.MaxScaled/10 {
			return -numeric.MaxScaled - 1
		}
		x *= 10
	}
	return x
}

// scaleDown divides by 10^digits.
func scaleDown(x int64, digits int16) ceiling {
	quotient, exact := x, true
	for ; digits > 0 && quotient != 0 && x != numeric.ScaledNaN; digits-- {
		quotient, exact = quotient/10, exact && quotient%10 == 0
	}
	return ceiling{quotient + int64(simd.Bit(!exact && x > 0)), exact}
}

// searchCeiling bisects the scaled values, which suits a constant of any size, infinities too.
func searchCeiling(constant string, scale int16, order func(a, b string) int) ceiling {
	var buffer [numeric.MaxScaledSize]byte
	compare := func(x int64) int { return order(string(numeric.AppendScaled(buffer[:0], x, scale)), constant) }
	if compare(numeric.ScaledNaN) == 0 {
		return ceiling{numeric.ScaledNaN, true}
	}
	low, high := int64(-numeric.MaxScaled), int64(numeric.MaxScaled+1)
	for low < high {
		if middle := low + (high-low)/2; compare(middle) < 0 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return ceiling{low, compare(low) == 0}
}

// matchForms converts one of two numeric vectors so that their elements compare directly.
func (n *numericComparer) matchForms(left, right *types.Vector, sel types.Selection) (_, _ *types.Vector) {
	if left.Kind == types.KindScaled && (right.Kind != types.KindScaled || left.Scale < right.Scale) {
		return n.convert(left, right, sel), right
	}
	if right.Const {
		sel = types.All(1)
	}
	converted := n.convert(right, left, sel)
	converted.Const = right.Const
	return left, converted
}

// convert gives the scaled vector v the form of like.
func (n *numericComparer) convert(v, like *types.Vector, sel types.Selection) *types.Vector {
	if like.Kind == types.KindNumeric {
		n.converted.Reset(types.KindNumeric, types.Span(sel))
		n.converted.Merge(v, sel)
		return &n.converted
	}
	n.converted.ResetScaled(like.Scale, types.Span(sel))
	from, to := types.Values[int64](v), types.Values[int64](&n.converted)
	for _, row := range sel {
		to[row] = scaleUp(from[row], like.Scale-v.Scale)
	}
	return &n.converted
}
