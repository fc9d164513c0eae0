package number

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

type decimal = numeric.Number

func numericFuncs() []*expr.Func {
	t := types.Numeric
	one := func(oid types.OID, name string, f func(decimal) (decimal, error)) *expr.Func {
		return unary(oid, name, t, numeric1(f))
	}
	two := func(oid types.OID, name string, f func(a, b decimal) (decimal, error)) *expr.Func {
		return binary(oid, name, t, numeric2(f))
	}
	log10 := func(n decimal) (decimal, error) { return numeric.FromInt(10).Log(n) }
	trunc := func(n decimal, scale int) (decimal, error) { return n.Trunc(scale), nil }
	return []*expr.Func{
		binary(1724, "numeric_add", t, scaledFirst(addScaled(1), decimal.Add, (*numeric.Workspace).Add)).AsOperator("+"),
		binary(1725, "numeric_sub", t, scaledFirst(addScaled(-1), decimal.Sub, (*numeric.Workspace).Sub)).AsOperator("-"),
		binary(1726, "numeric_mul", t, scaledFirst(mulScaled, decimal.Mul, (*numeric.Workspace).Mul)).AsOperator("*"),
		two(1727, "numeric_div", decimal.Div).AsOperator("/"),
		two(1729, "numeric_mod", decimal.Mod).AsOperator("%"),
		two(1739, "numeric_power", decimal.Pow).AsOperator("^"),
		one(1915, "numeric_uplus", infallible(func(n decimal) decimal { return n })).AsOperator("+"),
		one(1771, "numeric_uminus", infallible(decimal.Neg)).AsOperator("-"),
		one(1704, "numeric_abs", infallible(decimal.Abs)).AsOperator("@"),
		one(1705, "abs", infallible(decimal.Abs)),
		one(1706, "sign", infallible(numericSign)),

		one(1711, "ceil", decimal.Ceil),
		one(2167, "ceiling", decimal.Ceil),
		one(1712, "floor", decimal.Floor),
		one(1708, "round", func(n decimal) (decimal, error) { return n.Round(0) }),
		one(1710, "trunc", func(n decimal) (decimal, error) { return trunc(n, 0) }),
		expr.Strict(1707, "round", numericAndInt(decimal.Round), t, t, types.Int4),
		expr.Strict(1709, "trunc", numericAndInt(trunc), t, t, types.Int4),
		one(5043, "trim_scale", infallible(decimal.Trim)),
		expr.Strict(3281, "scale", scaleOf(decimal.Scale), types.Int4, t),
		expr.Strict(5042, "min_scale", scaleOf(func(n decimal) int { return n.Trim().Scale() }), types.Int4, t),

		two(1728, "mod", decimal.Mod),
		two(1973, "div", decimal.DivTrunc),
		two(5048, "gcd", decimal.GCD),
		two(5049, "lcm", decimal.LCM),
		expr.Strict(1376, "factorial", toNumeric(numeric.Factorial), t, types.Int8),
		one(1730, "sqrt", decimal.Sqrt),
		one(1732, "exp", decimal.Exp),
		one(1734, "ln", decimal.Ln),
		one(1741, "log", log10),
		one(1481, "log10", log10),
		two(1736, "log", decimal.Log),
		two(1738, "pow", decimal.Pow),
		two(2169, "power", decimal.Pow),
	}
}

func infallible(f func(decimal) decimal) func(decimal) (decimal, error) {
	return func(n decimal) (decimal, error) { return f(n), nil }
}

func numericSign(n decimal) decimal {
	if n.IsNaN() {
		return n
	}
	return numeric.FromInt(int64(n.Sign()))
}

// rowsPerInterruptCheck is small because one operation on long numerics can take milliseconds.
const rowsPerInterruptCheck = 16

func setNumbers(env *expr.Env, sel types.Selection, out *types.Vector, compute func(row int32) (decimal, error)) error {
	done := 0
	return out.SetNumbers(sel, func(row int32) (decimal, error) {
		if done++; done%rowsPerInterruptCheck == 0 {
			if err := env.Interrupted(); err != nil {
				return decimal{}, err
			}
		}
		return compute(row)
	})
}

func numeric1(f func(decimal) (decimal, error)) expr.Kernel {
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		return setNumbers(env, sel, out, func(i int32) (decimal, error) { return f(args[0].Number(i)) })
	}
}

func numeric2(f func(a, b decimal) (decimal, error)) expr.Kernel {
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		return setNumbers(env, sel, out, func(i int32) (decimal, error) { return f(args[0].Number(i), args[1].Number(i)) })
	}
}

func numericAndInt(f func(decimal, int) (decimal, error)) expr.Kernel {
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		b := types.Values[int32](args[1])
		return setNumbers(env, sel, out, func(i int32) (decimal, error) { return f(args[0].Number(i), int(b[i])) })
	}
}

func toNumeric[T machine](f func(T) (decimal, error)) expr.Kernel {
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		a := types.Values[T](args[0])
		return setNumbers(env, sel, out, func(i int32) (decimal, error) { return f(a[i]) })
	}
}

func fromNumeric[T machine](f func(decimal) (T, error)) expr.Kernel {
	return func(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		result := types.Values[T](out)
		for _, i := range sel {
			if result[i], err = f(args[0].Number(i)); err != nil {
				return err
			}
		}
		return nil
	}
}

// scaleOf gives NULL for NaN and the infinities.
func scaleOf(f func(decimal) int) expr.Kernel {
	return expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		if n := numeric.Decode(args[0].Str); n.IsFinite() {
			return types.IntValue(int64(f(n))), nil
		}
		return types.Null(), nil
	})
}
