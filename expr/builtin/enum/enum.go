// Package enum declares the functions of enums. Their comparisons are those of every ordered type.
//
// This package is internal to pgcalf; its API may change.
package enum

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Family returns the functions.
func Family() expr.Family {
	return expr.Family{Funcs: []*expr.Func{
		declare(3528, "enum_first", end(func(labels []types.Label) types.Label { return labels[0] }), types.AnyEnum, 1),
		declare(3529, "enum_last", end(func(labels []types.Label) types.Label { return labels[len(labels)-1] }), types.AnyEnum, 1),
		declare(3530, "enum_range", labelRange, types.AnyArray, 2),
		declare(3531, "enum_range", labelRange, types.AnyArray, 1),
	}}
}

type function func(env *expr.Env, enum *types.Type, args []types.Value) (types.Value, error)

func declare(oid types.OID, name string, f function, result *types.Type, args int) *expr.Func {
	newKernel := func(site *expr.Call) expr.Kernel {
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) { return f(env, site.Args[0].Type(), args) })
	}
	return expr.PerSite(oid, name, newKernel, result, slices.Repeat([]*types.Type{types.AnyEnum}, args)...).With(expr.Stable).CalledOnNull()
}

func end(pick func([]types.Label) types.Label) function {
	return func(env *expr.Env, enum *types.Type, _ []types.Value) (types.Value, error) {
		if len(enum.Labels) == 0 {
			return types.Value{}, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "enum %s contains no values", enum)
		}
		return pick(enum.Labels).Value(env.Style, enum)
	}
}

// labelRange lists the labels between two bounds, or all of them if it has one argument.
func labelRange(env *expr.Env, enum *types.Type, args []types.Value) (types.Value, error) {
	var values []types.Value
	for _, label := range enum.Labels {
		if len(args) == 2 && (!args[0].Null && label.Rank < args[0].Str || !args[1].Null && label.Rank > args[1].Str) {
			continue
		}
		v, err := label.Value(env.Style, enum)
		if err != nil {
			return v, err
		}
		values = append(values, v)
	}
	return types.NewArray(values...).Value(enum)
}
