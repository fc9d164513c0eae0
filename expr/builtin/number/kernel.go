package number

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

type (
	integer interface{ int16 | int32 | int64 }
	float   interface{ float32 | float64 }
	machine interface{ integer | float }
)

// loop computes every element of result, and reports whether it is sure that all are right.
// The slices have the same length.
type loop[T machine] func(a, b, result []T) bool

// sparseRatio is how many rows a loop computes in the time that it takes to call it for one.
const sparseRatio = 6

// run applies the loop to at least the selected rows.
func (l loop[T]) run(args []*types.Vector, sel types.Selection, out *types.Vector) bool {
	a, b, result := types.Values[T](args[0]), types.Values[T](args[1]), types.Values[T](out)
	first, end := int(sel[0]), types.Span(sel)
	if len(sel)*sparseRatio >= end-first && l(a[first:end], b[first:end], result[first:end]) {
		return true
	}
	for _, i := range sel { // the rows are few, or one between them may be to blame
		if !l(a[i:i+1], b[i:i+1], result[i:i+1]) {
			return false
		}
	}
	return true
}

// hot makes the kernel of an operator from its quick loop and its exact definition.
func hot[T machine](quick loop[T], exact func(a, b T) (T, error)) expr.Kernel {
	careful := checked2(exact)
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		if quick.run(args, sel, out) {
			return nil
		}
		return careful(env, args, sel, out)
	}
}

func checked1[A, R types.Scalar](f func(A) (R, error)) expr.Kernel {
	return expr.Lift1(func(_ *expr.Env, a A) (R, error) { return f(a) })
}

func checked2[T types.Scalar](f func(a, b T) (T, error)) expr.Kernel {
	return expr.Lift2(func(_ *expr.Env, a, b T) (T, error) { return f(a, b) })
}

func total1[A, R types.Scalar](f func(A) R) expr.Kernel {
	return expr.Lift1(func(_ *expr.Env, a A) (R, error) { return f(a), nil })
}

func total2[A, B types.Scalar](f func(A, B) A) expr.Kernel {
	return expr.Lift2(func(_ *expr.Env, a A, b B) (A, error) { return f(a, b), nil })
}

// convert is the kernel of a conversion that cannot fail.
func convert[A, R machine](_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	a, result := types.Values[A](args[0]), types.Values[R](out)
	if types.Dense(sel) {
		result = result[:len(sel)]
		for i, x := range a[:len(result)] {
			result[i] = R(x)
		}
		return nil
	}
	for _, i := range sel {
		result[i] = R(a[i])
	}
	return nil
}
