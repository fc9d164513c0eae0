package number

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// randomFuncs draw from the session's generator, which workers do not share.
func randomFuncs() []*expr.Func {
	f8 := types.Float8
	funcs := []*expr.Func{
		expr.Strict(1598, "random", uniform, f8).Having(expr.NoEffect),
		binary(6212, "random_normal", f8, expr.Lift2(normal)).Having(expr.NoEffect).
			Named("mean", "stddev").WithDefaults(types.FloatValue(0), types.FloatValue(1)),
		expr.Strict(1599, "setseed", expr.Lift1(setSeed), types.Void, f8).With(expr.Volatile),
	}
	for _, f := range funcs {
		f.LeaderOnly = true
	}
	return funcs
}

func uniform(env *expr.Env, _ []*types.Vector, sel types.Selection, out *types.Vector) error {
	random, result := env.Session.Random(), types.Values[float64](out)
	for _, i := range sel {
		result[i] = random.Float64()
	}
	return nil
}

// normal uses the Box-Muller transform.
func normal(env *expr.Env, mean, deviation float64) (float64, error) {
	random := env.Session.Random()
	radius := math.Sqrt(-2 * ln(1-random.Float64()))
	return mean + deviation*(radius*sin(2*math.Pi*(1-random.Float64()))), nil
}

func setSeed(env *expr.Env, seed float64) (string, error) {
	if math.Abs(seed) > 1 || isNaN(seed) {
		return "", pgerr.New(pgerr.InvalidParameterValue, "setseed parameter %.6g is out of allowed range [-1,1]", seed)
	}
	env.Session.Random().Seed(seed)
	return "", nil
}
