package expr

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (c *compiler) array(e *Array) node {
	elem := e.Typ.Elem
	nested := len(e.Elements) > 0 && e.Elements[0].Type().Elem != nil && e.Elements[0].Type() != elem
	build := func(_ *Env, elements []types.Value) (types.Value, error) {
		if nested {
			return StackArrays(elem, elements)
		}
		return types.NewArray(elements...).Value(elem)
	}
	// An IN list may have very many constants, which need no node each.
	if values, ok := constantValues(e.Elements); ok {
		if value, err := build(nil, values); err == nil {
			return &constant{kind: types.KindBytes, value: value}
		}
	}
	return newCall(LiftValues(build), false, e.Typ, c.values(e.Elements)...)
}

func constantValues(list []Expr) ([]types.Value, bool) {
	values := make([]types.Value, len(list))
	for i, e := range list {
		constant, ok := e.(*Const)
		if !ok {
			return nil, false
		}
		values[i] = constant.Value
	}
	return values, true
}

// StackArrays joins arrays of one shape along a new first dimension. NULL counts as empty.
func StackArrays(elem *types.Type, arrays []types.Value) (types.Value, error) {
	var stack types.Array
	for i, value := range arrays {
		var a types.Array
		if !value.Null {
			a = types.DecodeArray(elem, value.Str)
		}
		if i == 0 {
			stack.Dims, stack.Lower = append([]int32{int32(len(arrays))}, a.Dims...), append([]int32{1}, a.Lower...)
			if _, err := types.ArraySize(stack.Dims, stack.Lower); err != nil {
				return types.Value{}, err
			}
		}
		if !slices.Equal(a.Dims, stack.Dims[1:]) || !slices.Equal(a.Lower, stack.Lower[1:]) {
			return types.Value{}, pgerr.New(pgerr.ArrayElementError, "multidimensional arrays must have array expressions with matching dimensions")
		}
		stack.Elements = append(stack.Elements, a.Elements...)
	}
	return stack.Value(elem)
}

// elementCast converts arrays, a batch of elements at a time.
type elementCast struct {
	source, target *types.Type
	operand        operand
	convert        node
	elements       types.Vector
	in             input
}

func (n *elementCast) kernel(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
	n.in.env, n.operand.vector = env, &n.elements
	arrays, results := types.Values[string](args[0]), types.Values[string](out)
	for _, row := range sel {
		reader := types.ReadArray(n.source, arrays[row])
		result := reader.Shape()
		for reader.More() {
			batch := reader.NextBatch(types.BatchSize, &n.elements)
			converted, err := n.convert.eval(&n.in, batch)
			if err == nil {
				err = env.Interrupted()
			}
			if err != nil {
				return err
			}
			for _, i := range batch {
				result.Elements = append(result.Elements, converted.Get(i))
			}
		}
		if results[row], err = result.Encode(n.target); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) subscript(e *Subscript) node {
	subscripts := e.Upper
	if e.Slice {
		subscripts = sliceBounds(e.Lower, e.Upper)
	}
	return newCall(subscriptKernel(e.Array.Type(), len(subscripts), e.Slice), true, e.Typ, c.values(slices.Concat([]Expr{e.Array}, subscripts))...)
}

// sliceBounds lists both bounds of each dimension. One that is left out is as wide as can be: a slice is clipped to its array.
func sliceBounds(lower, upper []Expr) (bounds []Expr) {
	for dim := range upper {
		bounds = append(bounds, cmp.Or[Expr](lower[dim], NewConst(types.Int4, types.IntValue(math.MinInt32))),
			cmp.Or[Expr](upper[dim], NewConst(types.Int4, types.IntValue(math.MaxInt32))))
	}
	return bounds
}

// subscriptKernel takes the array and then the subscripts, or the bounds of a slice.
func subscriptKernel(container *types.Type, subscripts int, slice bool) Kernel {
	if container == types.JSONB {
		return readJSONB(subscripts)
	}
	if container == types.Name {
		return LiftValues(nameByte)
	}
	elem := container.Elem
	if slice {
		return LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
			return arraySlice(types.DecodeArray(elem, args[0].Str), args[1:]).Value(elem)
		})
	}
	cursor := arrayCursor{elem: elem}
	return func(_ *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		for _, row := range sel {
			out.Set(row, cursor.element(types.Values[string](args[0])[row], args[1:], row))
		}
		return nil
	}
}

// nameByte subscripts a name, which is as if padded with zeros to its full length.
func nameByte(_ *Env, args []types.Value) (types.Value, error) {
	switch name, i := args[0].Str, args[1].Int; {
	case len(args) > 2 || i < 0 || i >= int64(types.Name.Length):
		return types.Null(), nil
	case i >= int64(len(name)):
		return types.CharValue(0), nil
	default:
		return types.CharValue(name[i]), nil
	}
}

// arrayCursor keeps its place in the last array, so that a loop over the subscripts reads it once.
type arrayCursor struct {
	elem   *types.Type
	array  string
	reader types.ArrayReader
	offset int64
}

func (c *arrayCursor) element(array string, subscripts []*types.Vector, row int32) types.Value {
	reader := types.ReadArray(c.elem, array)
	if reader.Dims() != len(subscripts) {
		return types.Null()
	}
	var offset int64
	for dim, subscript := range subscripts {
		length, lower := reader.Dim(dim)
		index := subscript.Get(row).Int - int64(lower)
		if index < 0 || index >= int64(length) {
			return types.Null()
		}
		offset = offset*int64(length) + index
	}
	if offset < c.offset || array != c.array {
		c.array, c.reader, c.offset = array, reader, 0
	}
	c.reader.Skip(int(offset - c.offset))
	c.offset, reader = offset, c.reader
	return reader.Next()
}

// arraySlice cuts a to bounds, which holds a lower and an upper one for its leading dimensions.
func arraySlice(a types.Array, bounds []types.Value) types.Array {
	if len(bounds) > 2*len(a.Dims) {
		return types.Array{}
	}
	return a.Slice(func(dim int, lower, upper int64) (from, to int64) {
		if 2*dim < len(bounds) {
			return bounds[2*dim].Int, bounds[2*dim+1].Int
		}
		return lower, upper
	})
}
