package expr

import "github.com/pgcalf/pgcalf/types"

// Strict declares an immutable function that is NULL if any argument is.
func Strict(oid types.OID, name string, kernel Kernel, result *types.Type, args ...*types.Type) *Func {
	return &Func{OID: oid, Name: name, Kernel: kernel, Result: result, Args: args, Strict: true}
}

// PerSite is Strict for a function that keeps state or needs the actual types of its arguments.
func PerSite(oid types.OID, name string, newKernel func(*Call) Kernel, result *types.Type, args ...*types.Type) *Func {
	return &Func{OID: oid, Name: name, NewKernel: newKernel, Result: result, Args: args, Strict: true}
}

// SetOf is Strict for a set-returning function.
func SetOf(oid types.OID, name string, newRows func(*Call) RowSource, result *types.Type, args ...*types.Type) *Func {
	return &Func{OID: oid, Name: name, NewRows: newRows, Result: result, Args: args, Strict: true}
}

// CalledOnNull makes f take NULL arguments like any others.
func (f *Func) CalledOnNull() *Func {
	f.Strict = false
	return f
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

// LiftRows makes a set-returning function of one that lists its whole set, of one column.
func LiftRows(site *Call, list func(*Env, []types.Value) ([]types.Value, error)) RowSource {
	return &listedRows{kind: site.Typ.Kind, list: list}
}

type listedRows struct {
	kind types.Kind
	list func(*Env, []types.Value) ([]types.Value, error)
	rest []types.Value
}

func (r *listedRows) Start(env *Env, args []types.Value) (err error) {
	r.rest, err = r.list(env, args)
	return err
}

func (r *listedRows) Next(_ *Env, limit int, out []*types.Vector) (int, error) {
	n := min(limit, len(r.rest))
	out[0].Reset(r.kind, 0)
	for _, value := range r.rest[:n] {
		out[0].AppendValue(value)
	}
	r.rest = r.rest[n:]
	return n, nil
}
