package expr

import "github.com/pgcalf/pgcalf/types"

// Chooser declares a function that gives its first argument if that compares so with its second.
func Chooser(oid types.OID, name string, t *types.Type, sign int) *Func {
	return ofOrder(oid, name, t, t, func(order int, args []types.Value) types.Value {
		if order == sign {
			return args[0]
		}
		return args[1]
	})
}

// Comparison declares a type's B-tree comparison, which gives -1, 0 or 1.
func Comparison(oid types.OID, name string, t *types.Type) *Func {
	return ofOrder(oid, name, t, types.Int4, func(order int, _ []types.Value) types.Value { return types.IntValue(int64(order)) })
}

// ofOrder declares a function of how two values compare.
func ofOrder(oid types.OID, name string, t, result *types.Type, f func(order int, args []types.Value) types.Value) *Func {
	return PerSite(oid, name, func(site *Call) Kernel {
		return LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
			return f(site.Func.Order().Compare(t, args[0], args[1]), args), nil
		})
	}, result, t, t).Collating(ForComparison)
}

// Sender declares the function that gives a type's binary form.
func Sender(oid types.OID, name string, t *types.Type) *Func {
	return Strict(oid, name, LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
		return types.StringValue(string(t.IO.Send(nil, args[0]))), nil
	}), types.Bytea, t)
}
