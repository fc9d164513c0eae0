package jsonfunc

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func containFuncs() []*expr.Func {
	compare := func(a, b json.Binary) int32 { return int32(json.Compare(a, b)) }
	return []*expr.Func{
		expr.Strict(4046, "jsonb_contains", contains(0, 1), boolean, jsonb, jsonb).AsOperator("@>"),
		expr.Strict(4050, "jsonb_contained", contains(1, 0), boolean, jsonb, jsonb).AsOperator("<@"),
		expr.Strict(4047, "jsonb_exists", expr.Pure2(json.Binary.Has), boolean, jsonb, text).AsOperator("?"),
		expr.PerSite(4048, "jsonb_exists_any", hasKeys(false), boolean, jsonb, texts).AsOperator("?|"),
		expr.PerSite(4049, "jsonb_exists_all", hasKeys(true), boolean, jsonb, texts).AsOperator("?&"),
		expr.Strict(4044, "jsonb_cmp", expr.Pure2(compare), int4, jsonb, jsonb),
	}
}

func contains(wholeArg, partArg int) expr.Kernel {
	return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) (err error) {
		wholes, parts := types.Values[json.Binary](args[wholeArg]), types.Values[json.Binary](args[partArg])
		containment, result := json.Containment{Context: env.Context}, types.Values[bool](out)
		for _, row := range sel {
			if result[row], err = containment.Contains(wholes[row], parts[row]); err != nil {
				return err
			}
		}
		return nil
	}
}

func hasKeys(all bool) func(*expr.Call) expr.Kernel {
	const keysPerCheck = 64
	return func(*expr.Call) expr.Kernel {
		var keys pathCache
		return expr.Lift2(func(env *expr.Env, v json.Binary, array string) (bool, error) {
			for i, step := range keys.of(array) {
				if !step.Null && v.Has(step.Key) != all {
					return !all, nil
				}
				if i%keysPerCheck == keysPerCheck-1 {
					if err := env.Interrupted(); err != nil {
						return false, err
					}
				}
			}
			return all, nil
		})
	}
}
