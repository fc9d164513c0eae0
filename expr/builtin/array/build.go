package array

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func buildFuncs() []*expr.Func {
	return []*expr.Func{
		expr.PerSite(378, "array_append", generic(appendElement), array, array, compatible).CalledOnNull().AsOperator("||"),
		expr.PerSite(379, "array_prepend", generic(prependElement), array, compatible, array).CalledOnNull().AsOperator("||"),
		expr.PerSite(383, "array_cat", generic(catenate), array, array, array).CalledOnNull().AsOperator("||"),
		expr.PerSite(1193, "array_fill", generic(fill), anyArray, types.AnyElement, int4.Array).CalledOnNull(),
		expr.PerSite(1286, "array_fill", generic(fill), anyArray, types.AnyElement, int4.Array, int4.Array).CalledOnNull(),
		expr.PerSite(6172, "trim_array", generic(trim), anyArray, anyArray, int4),
	}
}

// withElements encodes a list that starts where a, of at most one dimension, does.
func withElements(elem *types.Type, a types.Array, elements []types.Value) (types.Value, error) {
	if len(a.Dims) > 1 {
		return types.Value{}, pgerr.New(pgerr.DataException, "argument must be empty or one-dimensional array")
	}
	list := types.NewArray(elements...)
	copy(list.Lower, a.Lower)
	return list.Value(elem)
}

func appendElement(elem *types.Type, args []types.Value) (types.Value, error) {
	a := decode(elem, args[0])
	return withElements(elem, a, append(a.Elements, args[1]))
}

func prependElement(elem *types.Type, args []types.Value) (types.Value, error) {
	a := decode(elem, args[1])
	return withElements(elem, a, slices.Insert(a.Elements, 0, args[0]))
}

// catenate joins along the first dimension. An array with one dimension fewer counts as one slice.
func catenate(elem *types.Type, args []types.Value) (types.Value, error) {
	a, b := decode(elem, args[0]), decode(elem, args[1])
	switch {
	case args[0].Null || a.Dims == nil && !args[1].Null:
		return args[1], nil
	case b.Dims == nil:
		return args[0], nil
	}
	incompatible := pgerr.New(pgerr.ArrayElementError, "cannot concatenate incompatible arrays")
	whole, part, added, differing := a, b, int32(1), "dimensions"
	switch len(a.Dims) - len(b.Dims) {
	case 0:
		part, added, differing = types.Array{Dims: b.Dims[1:], Lower: b.Lower[1:]}, b.Dims[0], "element dimensions"
	case -1:
		whole, part = b, a
	case 1:
	default:
		return types.Value{}, incompatible.WithDetail("Arrays of %d and %d dimensions are not compatible for concatenation.", len(a.Dims), len(b.Dims))
	}
	if !slices.Equal(whole.Dims[1:], part.Dims) || !slices.Equal(whole.Lower[1:], part.Lower) {
		return types.Value{}, incompatible.WithDetail("Arrays with differing %s are not compatible for concatenation.", differing)
	}
	whole.Dims[0] += added
	whole.Elements = slices.Concat(a.Elements, b.Elements)
	return whole.Value(elem)
}

func errSubscripts(detail string) error {
	return pgerr.New(pgerr.ArrayElementError, "wrong number of array subscripts").WithDetail("%s", detail)
}

// dimensionList reads the lengths or the lower bounds given to array_fill.
func dimensionList(v types.Value) (list []int32, _ error) {
	if v.Null {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	a := types.DecodeArray(int4, v.Str)
	if len(a.Dims) > 1 {
		return nil, errSubscripts("Dimension array must be one dimensional.")
	}
	for _, element := range a.Elements {
		if element.Null {
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension values cannot be null")
		}
		list = append(list, int32(element.Int))
	}
	return list, nil
}

func fill(elem *types.Type, args []types.Value) (types.Value, error) {
	dims, err := dimensionList(args[1])
	lower := slices.Repeat([]int32{1}, len(dims))
	if err == nil && len(args) > 2 {
		lower, err = dimensionList(args[2])
	}
	if err != nil {
		return types.Value{}, err
	}
	if len(lower) != len(dims) {
		return types.Value{}, errSubscripts("Low bound array has different size than dimensions array.")
	}
	filled, err := types.FillArray(elem, dims, lower, args[0])
	return types.StringValue(filled), err
}

func trim(elem *types.Type, args []types.Value) (types.Value, error) {
	a, n, length := decode(elem, args[0]), args[1].Int, int64(0)
	if a.Dims != nil {
		length = int64(a.Dims[0])
	}
	if n < 0 || n > length {
		return types.Value{}, pgerr.New(pgerr.ArrayElementError, "number of elements to trim must be between 0 and %d", length)
	}
	return a.Slice(func(dim int, lower, upper int64) (int64, int64) {
		if dim == 0 {
			upper -= n
		}
		return lower, upper
	}).Value(elem)
}
