package array

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/text"
	"github.com/pgcalf/pgcalf/types"
)

func stringFuncs() []*expr.Func {
	t, toArray := types.Text, expr.LiftValues(stringToArray)
	toTable := func(site *expr.Call) expr.RowSource { return expr.LiftRows(site, split) }
	return []*expr.Func{
		expr.PerSite(395, "array_to_string", newArrayToString, t, anyArray, t).With(expr.Stable),
		expr.PerSite(384, "array_to_string", newArrayToString, t, anyArray, t, t).With(expr.Stable).CalledOnNull(),
		expr.Strict(394, "string_to_array", toArray, t.Array, t, t).CalledOnNull(),
		expr.Strict(376, "string_to_array", toArray, t.Array, t, t, t).CalledOnNull(),
		expr.SetOf(6160, "string_to_table", toTable, t, t, t).CalledOnNull(),
		expr.SetOf(6161, "string_to_table", toTable, t, t, t, t).CalledOnNull(),
	}
}

func newArrayToString(site *expr.Call) expr.Kernel {
	elem := elementType(site)
	return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		if args[0].Null || args[1].Null {
			return types.Null(), nil
		}
		elements := decode(elem, args[0]).Elements
		for i, v := range elements {
			if !v.Null {
				elements[i] = types.StringValue(string(elem.IO.Format(env.Style, nil, v)))
			} else if len(args) > 2 {
				elements[i] = args[2]
			}
		}
		return text.Join(elements, args[1].Str)
	})
}

// split cuts args[0] at args[1], or into characters if that is NULL. A part equal to args[2] is NULL.
func split(_ *expr.Env, args []types.Value) (parts []types.Value, _ error) {
	s, delimiter := args[0].Str, args[1]
	if s == "" {
		return nil, nil
	}
	pieces := slices.Values([]string{s})
	if delimiter.Null || delimiter.Str != "" {
		if _, err := types.ArraySize([]int32{int32(strings.Count(s, delimiter.Str))}, []int32{1}); err != nil {
			return nil, err
		}
		pieces = strings.SplitSeq(s, delimiter.Str)
	}
	for piece := range pieces {
		part := types.StringValue(piece)
		if len(args) > 2 && part == args[2] {
			part = types.Null()
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func stringToArray(env *expr.Env, args []types.Value) (types.Value, error) {
	parts, err := split(env, args)
	if err != nil || args[0].Null {
		return types.Null(), err
	}
	return types.NewArray(parts...).Value(types.Text)
}
