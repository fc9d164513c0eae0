package array

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func searchFuncs() []*expr.Func {
	funcs := []*expr.Func{
		expr.PerSite(2748, "arraycontains", membership(0, 1, true), types.Bool, anyArray, anyArray).AsOperator("@>"),
		expr.PerSite(2749, "arraycontained", membership(1, 0, true), types.Bool, anyArray, anyArray).AsOperator("<@"),
		expr.PerSite(2747, "arrayoverlap", membership(0, 1, false), types.Bool, anyArray, anyArray).AsOperator("&&"),
		expr.PerSite(382, "btarraycmp", ordering(func(order int, _ []types.Value) types.Value { return types.IntValue(int64(order)) }), int4, anyArray, anyArray).Collating(expr.ForComparison),
		expr.PerSite(515, "array_larger", ordering(func(order int, args []types.Value) types.Value { return args[1-max(order, 0)] }), anyArray, anyArray, anyArray).Collating(expr.ForComparison),
		expr.PerSite(516, "array_smaller", ordering(func(order int, args []types.Value) types.Value { return args[1+min(order, 0)] }), anyArray, anyArray, anyArray).Collating(expr.ForComparison),
		expr.PerSite(3277, "array_position", generic(position), int4, array, compatible).CalledOnNull(),
		expr.PerSite(3278, "array_position", generic(position), int4, array, compatible, int4).CalledOnNull(),
		expr.PerSite(3279, "array_positions", generic(positions), int4.Array, array, compatible).CalledOnNull(),
		expr.PerSite(3167, "array_remove", generic(remove), array, array, compatible).CalledOnNull(),
		expr.PerSite(3168, "array_replace", generic(replace), array, array, compatible, compatible).CalledOnNull(),
	}
	for _, f := range funcs {
		f.ComparesElements = expr.Eq
	}
	return funcs
}

// ordering makes a function of the order of two arrays.
func ordering(result func(order int, args []types.Value) types.Value) func(*expr.Call) expr.Kernel {
	return func(site *expr.Call) expr.Kernel {
		return generic(func(elem *types.Type, args []types.Value) (types.Value, error) {
			if !elem.Ordered() {
				return types.Value{}, pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", elem)
			}
			return result(site.Func.Order().Compare(elem.Array, args[0], args[1]), args), nil
		})(site)
	}
}

// membership tests whether one argument has all, or any, of the elements of another. NULL is never had.
func membership(container, sought int, all bool) func(*expr.Call) expr.Kernel {
	return generic(func(elem *types.Type, args []types.Value) (types.Value, error) {
		compare := func(a, b types.Value) int { return types.CompareValues(elem, a, b) }
		members := slices.DeleteFunc(decode(elem, args[container]).Elements, func(v types.Value) bool { return v.Null })
		slices.SortFunc(members, compare)
		for reader := types.ReadArray(elem, args[sought].Str); reader.More(); {
			found := false
			if v := reader.Next(); !v.Null {
				_, found = slices.BinarySearchFunc(members, v, compare)
			}
			if found != all {
				return types.BoolValue(found), nil
			}
		}
		return types.BoolValue(all), nil
	})
}

// sameAs tests elements with IS NOT DISTINCT FROM.
func sameAs(elem *types.Type, want types.Value) func(types.Value) bool {
	return func(v types.Value) bool {
		return v.Null == want.Null && (v.Null || types.CompareValues(elem, v, want) == 0)
	}
}

// find lists the subscripts at which the array args[0] holds args[1].
func find(elem *types.Type, args []types.Value) (subscripts []types.Value, _ error) {
	a, same := decode(elem, args[0]), sameAs(elem, args[1])
	if len(a.Dims) > 1 {
		return nil, pgerr.Unsupported("searching for elements in multidimensional arrays")
	}
	for i, v := range a.Elements {
		if same(v) {
			subscripts = append(subscripts, types.IntValue(int64(a.Lower[0])+int64(i)))
		}
	}
	return subscripts, nil
}

func position(elem *types.Type, args []types.Value) (types.Value, error) {
	subscripts, err := find(elem, args)
	if err == nil && len(args) > 2 && args[2].Null && !args[0].Null {
		return types.Value{}, pgerr.New(pgerr.NullValueNotAllowed, "initial position must not be null")
	}
	for _, subscript := range subscripts {
		if len(args) == 2 || subscript.Int >= args[2].Int {
			return subscript, nil
		}
	}
	return types.Null(), err
}

func positions(elem *types.Type, args []types.Value) (types.Value, error) {
	subscripts, err := find(elem, args)
	if err != nil || args[0].Null {
		return types.Null(), err
	}
	return types.NewArray(subscripts...).Value(int4)
}

func remove(elem *types.Type, args []types.Value) (types.Value, error) {
	if args[0].Null {
		return types.Null(), nil
	}
	a := decode(elem, args[0])
	if len(a.Dims) > 1 {
		return types.Value{}, pgerr.Unsupported("removing elements from multidimensional arrays")
	}
	return withElements(elem, a, slices.DeleteFunc(a.Elements, sameAs(elem, args[1])))
}

func replace(elem *types.Type, args []types.Value) (types.Value, error) {
	if args[0].Null {
		return types.Null(), nil
	}
	a, same := decode(elem, args[0]), sameAs(elem, args[1])
	for i, v := range a.Elements {
		if same(v) {
			a.Elements[i] = args[2]
		}
	}
	return a.Value(elem)
}
