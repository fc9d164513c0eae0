package array

import (
	"math/rand/v2"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func sampleFuncs() []*expr.Func {
	return []*expr.Func{
		expr.PerSite(6215, "array_shuffle", generic(sample), anyArray, anyArray).Having(expr.NoEffect),
		expr.PerSite(6216, "array_sample", generic(sample), anyArray, anyArray, int4).Having(expr.NoEffect),
	}
}

// sample picks args[1] items of the first dimension, or all, in random order. As in PostgreSQL, setseed has no say.
func sample(elem *types.Type, args []types.Value) (types.Value, error) {
	a, length := decode(elem, args[0]), 0
	if a.Dims != nil {
		length = int(a.Dims[0])
	}
	wanted := length
	if len(args) > 1 {
		if wanted = int(args[1].Int); wanted < 0 || wanted > length {
			return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, "sample size must be between 0 and %d", length)
		}
	}
	if wanted == 0 {
		return types.StringValue(types.EmptyArray), nil
	}
	items := slices.Collect(slices.Chunk(a.Elements, len(a.Elements)/length))
	rand.Shuffle(length, func(i, j int) { items[i], items[j] = items[j], items[i] })
	if a.Elements, a.Dims[0] = slices.Concat(items[:wanted]...), int32(wanted); len(args) > 1 {
		a.Lower[0] = 1
	}
	return a.Value(elem)
}
