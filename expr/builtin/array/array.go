// Package array holds the built-in functions and operators of arrays, and generate_series.
//
// Invariants:
//   - A function learns its element type from its call site, where the binder has resolved it.
//   - Every result passes through types.Array.Encode, which checks the limits.
//
// This package is internal to pgcalf; its API may change.
package array

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// The types that most declarations name.
var (
	anyArray   = types.AnyArray
	array      = types.AnyCompatibleArray
	compatible = types.AnyCompatible
	int4       = types.Int4
)

// Family declares the package's built-ins.
func Family() expr.Family {
	return expr.Family{Funcs: slices.Concat(shapeFuncs(), buildFuncs(), searchFuncs(), sampleFuncs(), stringFuncs(), seriesFuncs())}
}

// elementType is the type of the elements of the arrays that a call gives or takes first.
func elementType(site *expr.Call) *types.Type {
	if site.Func.Result == anyArray || site.Func.Result == array {
		return site.Typ.Elem
	}
	return site.Args[0].Type().Elem
}

// generic makes a kernel of a function that needs the element type.
func generic(f func(elem *types.Type, args []types.Value) (types.Value, error)) func(*expr.Call) expr.Kernel {
	return func(site *expr.Call) expr.Kernel {
		elem := elementType(site)
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			if err := env.Interrupted(); err != nil {
				return types.Value{}, err
			}
			return f(elem, args)
		})
	}
}

// decode takes NULL for an empty array.
func decode(elem *types.Type, v types.Value) types.Array {
	if v.Null {
		return types.Array{}
	}
	return types.DecodeArray(elem, v.Str)
}
