package text

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// variadic declares a function over the texts of any number of values. A NULL array, given for them
// with VARIADIC, either stands for none or makes the result NULL.
func variadic(oid types.OID, name string, f func(*expr.Env, []types.Value) (types.Value, error), nullIsEmpty bool, fixed ...*types.Type) *expr.Func {
	overArray := func(site *expr.Call) expr.Kernel {
		last := len(fixed)
		elem := site.Args[last].Type().Underlying().Elem
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			array, texts := args[last], slices.Clone(args[:last])
			if array.Null && nullIsEmpty {
				return f(env, texts)
			} else if array.Null {
				return array, nil
			}
			var arena types.Arena
			for reader := types.ReadArray(elem, array.Str); reader.More(); {
				v := reader.Next()
				if !v.Null {
					v = types.StringValue(arena.Keep(elem.IO.Format(env.Style, arena.Buffer(2*len(v.Str)+1), v)))
				}
				texts = append(texts, v)
			}
			return f(env, texts)
		})
	}
	return expr.PerSite(oid, name, onText(types.AppendText, expr.LiftValues(f)), text, append(fixed, types.Any)...).
		CalledOnNull().With(expr.Stable).VariadicOr(overArray)
}
