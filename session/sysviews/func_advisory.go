package sysviews

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/types"
)

// advisoryFuncs declares each function for a bigint and for two integers, exclusive and shared.
func advisoryFuncs() expr.Family {
	funcs := []*expr.Func{onBackend(2892, "pg_advisory_unlock_all", unlockAllAdvisory, types.Void)}
	for _, f := range []struct {
		ofOne, ofTwo oid // of the exclusive forms, which the shared ones follow
		proname      string
		result       *types.Type
		in           func(storage.LockMode) backendBody
	}{
		{2880, 2886, "pg_advisory_lock", types.Void, lockAdvisory(lock.ForSession, true)},
		{2882, 2888, "pg_try_advisory_lock", types.Bool, lockAdvisory(lock.ForSession, false)},
		{2884, 2890, "pg_advisory_unlock", types.Bool, unlockAdvisory},
		{3089, 3093, "pg_advisory_xact_lock", types.Void, lockAdvisory(lock.ForTransaction, true)},
		{3091, 3095, "pg_try_advisory_xact_lock", types.Bool, lockAdvisory(lock.ForTransaction, false)},
	} {
		funcs = append(funcs,
			onBackend(f.ofOne, f.proname, f.in(storage.Exclusive), f.result, types.Int8),
			onBackend(f.ofOne+1, f.proname+"_shared", f.in(storage.Share), f.result, types.Int8),
			onBackend(f.ofTwo, f.proname, f.in(storage.Exclusive), f.result, types.Int4, types.Int4),
			onBackend(f.ofTwo+1, f.proname+"_shared", f.in(storage.Share), f.result, types.Int4, types.Int4))
	}
	return expr.Family{Funcs: funcs}
}

func advisoryKey(args []types.Value) storage.AdvisoryKey {
	key := storage.AdvisoryKey{Value: uint64(args[0].Int), Parts: len(args)}
	if len(args) == 2 {
		key.Value = key.Value<<32 | uint64(uint32(args[1].Int))
	}
	return key
}

func lockAdvisory(scope lock.Scope, patient bool) func(storage.LockMode) backendBody {
	return func(mode storage.LockMode) backendBody {
		return func(b expr.Backend, env *expr.Env, args []types.Value) (types.Value, error) {
			got, err := b.Transaction().LockAdvisory(env.Context, advisoryKey(args), mode, scope, patient)
			if patient {
				return types.Value{}, err
			}
			return types.BoolValue(got), err
		}
	}
}

func unlockAdvisory(mode storage.LockMode) backendBody {
	return func(b expr.Backend, _ *expr.Env, args []types.Value) (types.Value, error) {
		held := b.Transaction().UnlockAdvisory(advisoryKey(args), mode)
		if !held {
			b.Warn(pgerr.New(pgerr.Warning, "you don't own a lock of type %v", mode))
		}
		return boolean(held)
	}
}

func unlockAllAdvisory(b expr.Backend, _ *expr.Env, _ []types.Value) (types.Value, error) {
	b.Transaction().UnlockAllAdvisory()
	return types.Value{}, nil
}
