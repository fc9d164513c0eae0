package expr

import "github.com/pgcalf/pgcalf/types"

// Chooser declares a function that gives its first argument if that compares so with its second.
func Chooser(oid types.OID, name string, t *types.Type, sign int) *Func {
	return Strict(oid, name, LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
		if types.CompareValues(t, args[0], args[1]) == sign {
			return args[0], nil
		}
		return args[1], nil
	}), t, t, t)
}

// Comparison declares a type's B-tree comparison, which gives -1, 0 or 1.
func Comparison(oid types.OID, name string, t *types.Type) *Func {
	return Strict(oid, name, LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
		return types.IntValue(int64(types.CompareValues(t, args[0], args[1]))), nil
	}), types.Int4, t, t)
}

// Sender declares the function that gives a type's binary form.
func Sender(oid types.OID, name string, t *types.Type) *Func {
	return Strict(oid, name, LiftValues(func(_ *Env, args []types.Value) (types.Value, error) {
		return types.StringValue(string(t.IO.Send(nil, args[0]))), nil
	}), types.Bytea, t)
}
