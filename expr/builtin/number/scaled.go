package number

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// safeBits is the largest n for which 2^n is within numeric.MaxScaled. ScaledNaN is above it, so
// the checks for overflow also send a NaN to the exact code.
const safeBits = 61

// scaledOperator computes on scaled vectors, and reports whether it is sure of its results.
type scaledOperator func(args []*types.Vector, sel types.Selection, out *types.Vector) bool

// longOperator computes on encoded values without allocating for each.
type longOperator func(w *numeric.Workspace, a, b string) (decimal, error)

// scaledFirst makes the kernel of an operator from its definition for each form of vector.
func scaledFirst(quick scaledOperator, exact func(a, b decimal) (decimal, error), long longOperator) expr.Kernel {
	careful := numeric2(exact)
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		if args[0].Kind == types.KindScaled && args[1].Kind == types.KindScaled && quick(args, sel, out) {
			return nil
		}
		if args[0].Kind == types.KindScaled || args[1].Kind == types.KindScaled || len(sel) == 1 {
			return careful(env, args, sel, out)
		}
		a, b, w := types.Values[string](args[0]), types.Values[string](args[1]), new(numeric.Workspace)
		return setNumbers(env, sel, out, func(i int32) (decimal, error) { return long(w, a[i], b[i]) })
	}
}

// addScaled adds the second argument times sign.
func addScaled(sign int64) scaledOperator {
	return func(args []*types.Vector, sel types.Selection, out *types.Vector) bool {
		scale := max(args[0].Scale, args[1].Scale)
		shiftA, shiftB := int(scale-args[0].Scale), int(scale-args[1].Scale)
		if max(shiftA, shiftB) > numeric.MaxScaledDigits {
			return false
		}
		factorA, factorB := numeric.Pow10(shiftA), sign*numeric.Pow10(shiftB)
		room := safeBits - 1 - bitLen(numeric.Pow10(max(shiftA, shiftB)))
		out.MakeScaled(scale)
		return loop[int64](func(a, b, result []int64) bool {
			return simd.Combine(a, b, result, factorA, factorB) <= room
		}).run(args, sel, out)
	}
}

func mulScaled(args []*types.Vector, sel types.Selection, out *types.Vector) bool {
	scale := args[0].Scale + args[1].Scale
	if scale > numeric.MaxScale {
		return false
	}
	out.MakeScaled(scale)
	return loop[int64](func(a, b, result []int64) bool { return simd.Multiply(a, b, result) <= safeBits }).run(args, sel, out)
}

func integerToNumeric[T integer]() expr.Kernel {
	careful := toNumeric(func(x T) (decimal, error) { return numeric.FromInt(int64(x)), nil })
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		if width[T]() > safeBits && sizeOf(types.Values[T](args[0]), sel) > safeBits {
			return careful(env, args, sel, out)
		}
		out.MakeScaled(0)
		return convert[T, int64](env, args, sel, out)
	}
}

// sizeOf returns n such that no selected value is further than 2^n from zero.
func sizeOf[T integer](values []T, sel types.Selection) int {
	var size int64
	for _, i := range sel {
		x := int64(values[i])
		size |= x ^ x>>63
	}
	return bitLen(size)
}
