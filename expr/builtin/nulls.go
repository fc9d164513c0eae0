package builtin

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// nullCountFamily counts the arguments that are NULL, or that are not.
func nullCountFamily() expr.Family {
	counting := func(oid types.OID, name string, null bool) *expr.Func {
		f := expr.Strict(oid, name, countArguments(null), types.Int4, types.Any).CalledOnNull().VariadicOr(countElements(null))
		f.ReadsPacked = true
		return f
	}
	return expr.Family{Funcs: []*expr.Func{counting(438, "num_nulls", true), counting(440, "num_nonnulls", false)}}
}

func countElements(null bool) func(*expr.Call) expr.Kernel {
	return func(site *expr.Call) expr.Kernel {
		elem := site.Args[0].Type().Underlying().Elem
		return expr.LiftValues(func(_ *expr.Env, args []types.Value) (count types.Value, _ error) {
			if args[0].Null {
				return types.Null(), nil
			}
			for _, element := range types.DecodeArray(elem, args[0].Str).Elements {
				if element.Null == null {
					count.Int++
				}
			}
			return count, nil
		})
	}
}

func countArguments(null bool) expr.Kernel {
	return func(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		counts := types.Values[int32](out)
		clear(counts)
		for _, arg := range args {
			for _, row := range sel {
				if arg.IsNull(row) == null {
					counts[row]++
				}
			}
		}
		return nil
	}
}
