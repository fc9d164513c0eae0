package expr

import "github.com/pgcalf/pgcalf/types"

// Pure1 makes a kernel of a function that cannot fail.
func Pure1[A, R types.Scalar](f func(A) R) Kernel {
	return func(_ *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		a, result := types.Values[A](args[0]), types.Values[R](out)
		for _, row := range sel {
			result[row] = f(a[row])
		}
		return nil
	}
}

// Pure2 is Pure1 for two arguments.
func Pure2[A, B, R types.Scalar](f func(A, B) R) Kernel {
	return func(_ *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		a, b, result := types.Values[A](args[0]), types.Values[B](args[1]), types.Values[R](out)
		for _, row := range sel {
			result[row] = f(a[row], b[row])
		}
		return nil
	}
}
