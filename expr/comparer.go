package expr

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
)

// comparer compares vectors of one type, with a loop for each kind.
type comparer struct {
	typ        *types.Type
	op         CompareOp // one of the six that are NULL for a NULL
	order      func(a, b string) int
	yes, known rowBuffer
	padded     string           // the latest bpchar constant, at the column's width
	numerics   *numericComparer // made when first needed
}

func newComparer(t *types.Type, op CompareOp) comparer {
	c := comparer{typ: t, op: op}
	if !t.Kind.Fixed() {
		c.order = types.Comparator(t)
	}
	return c
}

// compare returns the rows where "left op right" is true, and those where it is not NULL.
// Of a Const right side it reads only the first row.
func (c *comparer) compare(left, right *types.Vector, sel types.Selection) (yes, known types.Selection) {
	known = c.known.notNull(left, sel)
	if !right.Const || right.IsNull(0) {
		known = c.known.notNull(right, known)
	}
	if len(known) == 0 {
		return nil, nil
	}
	if right.Const && holdsIntegers(left) {
		return c.integerRange(left, right).pick(&c.yes, left, known, c.op == Ne), known
	}
	if left.Kind != right.Kind || left.Scale != right.Scale {
		left, right = c.numericState().matchForms(left, right, known)
	}
	return c.compareAlike(c.yes.room(len(known)), left, right, known), known
}

func (c *comparer) compareAlike(dst []int32, left, right *types.Vector, sel types.Selection) types.Selection {
	switch left.Kind {
	case types.KindInt16:
		return compareIntegers[int16](dst, c.op, left, right, sel)
	case types.KindInt32:
		return compareIntegers[int32](dst, c.op, left, right, sel)
	case types.KindInt64, types.KindScaled:
		return compareIntegers[int64](dst, c.op, left, right, sel)
	case types.KindFloat32:
		return compareFloats[float32](dst, c.op, left, right, sel)
	case types.KindFloat64:
		return compareFloats[float64](dst, c.op, left, right, sel)
	case types.KindBool:
		return compareBy(dst, c.op, left, right, sel, func(a, b bool) int { return simd.Bit(a) - simd.Bit(b) })
	}
	if right.Const && (c.op == Eq || c.op == Ne) && (c.order == nil || c.typ == types.Bpchar) {
		return c.equalText(dst, types.Values[string](left), types.Values[string](right)[0], sel)
	}
	if c.order == nil {
		return compareBy(dst, c.op, left, right, sel, strings.Compare)
	}
	return compareBy(dst, c.op, left, right, sel, c.order)
}

func compareIntegers[T simd.Integer](dst []int32, op CompareOp, left, right *types.Vector, sel types.Selection) types.Selection {
	a, b := types.Values[T](left), types.Values[T](right)
	switch op {
	case Gt, Le:
		return simd.Greater(dst, a, b, sel, op == Le)
	case Lt, Ge:
		return simd.Greater(dst, b, a, sel, op == Ge)
	default:
		return simd.Equal(dst, a, b, sel, op == Ne)
	}
}

// outcomes is 1 where op holds of a left side that is less than, equal to and greater than the right.
func (op CompareOp) outcomes() [3]int {
	return [3]int{simd.Bit(op.Holds(-1)), simd.Bit(op.Holds(0)), simd.Bit(op.Holds(1))}
}

// rowMask turns a row's number into 0 if v is Const.
func rowMask(v *types.Vector) int32 { return int32(simd.Bit(v.Const)) - 1 }

func compareFloats[T float32 | float64](dst []int32, op CompareOp, left, right *types.Vector, sel types.Selection) types.Selection {
	a, b, mask := types.Values[T](left), types.Values[T](right), rowMask(right)
	outcomes, n := op.outcomes(), 0
	for _, row := range sel {
		// NaN, which alone is unequal to itself, equals NaN and is greater than any number.
		x, y := a[row], b[row&mask]
		order := simd.Bit(x > y) - simd.Bit(x < y) + simd.Bit(x != x) - simd.Bit(y != y)
		dst[n] = row
		n += outcomes[order+1]
	}
	return dst[:n]
}

func compareBy[T bool | string](dst []int32, op CompareOp, left, right *types.Vector, sel types.Selection, compare func(a, b T) int) types.Selection {
	a, b, mask := types.Values[T](left), types.Values[T](right), rowMask(right)
	outcomes, n := op.outcomes(), 0
	for _, row := range sel {
		order := compare(a[row], b[row&mask])
		dst[n] = row
		n += outcomes[1+simd.Bit(order > 0)-simd.Bit(order < 0)]
	}
	return dst[:n]
}
