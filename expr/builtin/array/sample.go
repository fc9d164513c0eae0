package array

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// sampleFuncs draw from the session's generator, which workers do not share.
func sampleFuncs() []*expr.Func {
	funcs := []*expr.Func{
		expr.PerSite(6215, "array_shuffle", newSample, anyArray, anyArray).Having(expr.NoEffect),
		expr.PerSite(6216, "array_sample", newSample, anyArray, anyArray, int4).Having(expr.NoEffect),
	}
	for _, f := range funcs {
		f.LeaderOnly = true
	}
	return funcs
}

// newSample picks args[1] items of the first dimension, or all, in random order.
func newSample(site *expr.Call) expr.Kernel {
	elem := elementType(site)
	return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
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
		items, random := slices.Collect(slices.Chunk(a.Elements, len(a.Elements)/length)), env.Session.Random()
		for i := range wanted {
			j := i + int(random.UpTo(uint64(length-1-i)))
			items[i], items[j] = items[j], items[i]
		}
		if a.Elements, a.Dims[0] = slices.Concat(items[:wanted]...), int32(wanted); len(args) > 1 {
			a.Lower[0] = 1
		}
		if err := env.Interrupted(); err != nil {
			return types.Value{}, err
		}
		return a.Value(elem)
	})
}
