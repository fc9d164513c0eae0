package array

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func shapeFuncs() []*expr.Func {
	return []*expr.Func{
		expr.PerSite(2176, "array_length", dimension(func(length, _ int32) int32 { return length }), int4, anyArray, int4),
		expr.PerSite(2091, "array_lower", dimension(func(_, lower int32) int32 { return lower }), int4, anyArray, int4),
		expr.PerSite(2092, "array_upper", dimension(func(length, lower int32) int32 { return lower + length - 1 }), int4, anyArray, int4),
		expr.PerSite(747, "array_dims", generic(dims), types.Text, anyArray),
		expr.PerSite(748, "array_ndims", generic(ndims), int4, anyArray),
		expr.PerSite(3179, "cardinality", generic(cardinality), int4, anyArray),
		expr.SetOf(2331, "unnest", newUnnest, types.AnyElement, anyArray),
		expr.SetOf(1192, "generate_subscripts", newSubscripts, int4, anyArray, int4),
		expr.SetOf(1191, "generate_subscripts", newSubscripts, int4, anyArray, int4, types.Bool),
	}
}

// bounds describes dimension args[1] of the array args[0]. The length is 0 if there is none.
func bounds(elem *types.Type, args []types.Value) (length, lower int32) {
	reader := types.ReadArray(elem, args[0].Str)
	if dim := int(args[1].Int); 1 <= dim && dim <= reader.Dims() {
		return reader.Dim(dim - 1)
	}
	return 0, 0
}

func dimension(pick func(length, lower int32) int32) func(*expr.Call) expr.Kernel {
	return generic(func(elem *types.Type, args []types.Value) (types.Value, error) {
		length, lower := bounds(elem, args)
		if length == 0 {
			return types.Null(), nil
		}
		return types.IntValue(int64(pick(length, lower))), nil
	})
}

func dims(elem *types.Type, args []types.Value) (types.Value, error) {
	reader := types.ReadArray(elem, args[0].Str)
	return types.Value{Str: string(reader.AppendBounds(nil)), Null: reader.Dims() == 0}, nil
}

func ndims(elem *types.Type, args []types.Value) (types.Value, error) {
	reader := types.ReadArray(elem, args[0].Str)
	return types.Value{Int: int64(reader.Dims()), Null: reader.Dims() == 0}, nil
}

func cardinality(elem *types.Type, args []types.Value) (types.Value, error) {
	reader := types.ReadArray(elem, args[0].Str)
	return types.IntValue(int64(reader.Len())), nil
}

type unnest struct {
	elem   *types.Type
	reader types.ArrayReader
}

func newUnnest(site *expr.Call) expr.RowSource { return &unnest{elem: elementType(site)} }

func (u *unnest) Start(_ *expr.Env, args []types.Value) error {
	u.reader = types.ReadArray(u.elem, args[0].Str)
	return nil
}

func (u *unnest) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	return len(u.reader.NextBatch(limit, out[0])), nil
}

type subscripts struct {
	elem *types.Type
	integerSeries[int32]
}

func newSubscripts(site *expr.Call) expr.RowSource {
	return &subscripts{elementType(site), integerSeries[int32]{kind: types.KindInt32}}
}

func (s *subscripts) Start(_ *expr.Env, args []types.Value) error {
	length, lower := bounds(s.elem, args)
	if first, last := int64(lower), int64(lower+length-1); len(args) > 2 && args[2].Bool() {
		s.begin(last, first, -1)
	} else {
		s.begin(first, last, 1)
	}
	return nil
}
