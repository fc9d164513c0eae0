package sysviews

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// onBackend declares a strict function that works on the session's backend.
func onBackend(id oid, proname string, f func(expr.Backend, *expr.Env, []types.Value) (types.Value, error), result *types.Type, args ...*types.Type) *expr.Func {
	kernel := expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		return f(env.Session.Backend(), env, args)
	})
	declared := expr.Strict(id, proname, kernel, result, args...).With(expr.Volatile)
	declared.LeaderOnly = true
	return declared
}

// backendFuncs tell about transactions and sessions, and signal them.
func backendFuncs() expr.Family {
	return expr.Family{Funcs: []*expr.Func{
		transactionID(2943, "txid_current", true, types.Int8),
		onBackend(1181, "age", xidAge, types.Int4, types.Xid).With(expr.Stable),
		transactionID(3348, "txid_current_if_assigned", false, types.Int8),
	}}
}

func transactionID(id oid, proname string, assign bool, result *types.Type) *expr.Func {
	return onBackend(id, proname, func(b expr.Backend, _ *expr.Env, _ []types.Value) (types.Value, error) {
		xid, err := b.TransactionID(assign)
		return types.Value{Int: int64(xid), Null: xid == 0}, err
	}, result).With(expr.Stable)
}
