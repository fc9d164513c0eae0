package builtin

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// nullCountFamily counts the arguments that are NULL, or that are not.
func nullCountFamily() expr.Family {
	counting := func(oid types.OID, name string, null bool) *expr.Func {
		f := expr.Strict(oid, name, countArguments(null), types.Int4, types.Any).CalledOnNull()
		f.Variadic, f.ReadsPacked = true, true
		return f
	}
	return expr.Family{Funcs: []*expr.Func{counting(438, "num_nulls", true), counting(440, "num_nonnulls", false)}}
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
