package expr

import "github.com/pgcalf/pgcalf/types"

// Strict declares an immutable function that is NULL if any argument is.
func Strict(oid types.OID, name string, kernel Kernel, result *types.Type, args ...*types.Type) *Func {
	return &Func{OID: oid, Name: name, Kernel: kernel, Result: result, Args: args, Strict: true}
}

// AsOperator makes f the implementation of an operator.
func (f *Func) AsOperator(symbol string) *Func {
	f.Operator = symbol
	return f
}

// With sets f's volatility.
func (f *Func) With(volatility Volatility) *Func {
	f.Volatility = volatility
	return f
}

// Lift1 makes a kernel of a scalar function. It costs a call per row: give hot operators their own loop.
func Lift1[A, R types.Scalar](f func(*Env, A) (R, error)) Kernel {
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		a, result := types.Values[A](args[0]), types.Values[R](out)
		for _, i := range sel {
			if result[i], err = f(env, a[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// Lift2 is Lift1 for two arguments.
func Lift2[A, B, R types.Scalar](f func(*Env, A, B) (R, error)) Kernel {
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		a, b, result := types.Values[A](args[0]), types.Values[B](args[1]), types.Values[R](out)
		for _, i := range sel {
			if result[i], err = f(env, a[i], b[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// Lift3 is Lift1 for three arguments.
func Lift3[A, B, C, R types.Scalar](f func(*Env, A, B, C) (R, error)) Kernel {
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		a, b, c := types.Values[A](args[0]), types.Values[B](args[1]), types.Values[C](args[2])
		result := types.Values[R](out)
		for _, i := range sel {
			if result[i], err = f(env, a[i], b[i], c[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// LiftValues makes a kernel of a function over single values, of any kinds, NULL included. It is
// the slowest form, for functions that are rarely on a hot path. f must not keep its slice.
func LiftValues(f func(*Env, []types.Value) (types.Value, error)) Kernel {
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		row := make([]types.Value, len(args))
		for _, i := range sel {
			for k, arg := range args {
				row[k] = arg.Get(i)
			}
			result, err := f(env, row)
			if err != nil {
				return err
			}
			out.Set(i, result)
		}
		return nil
	}
}
