package sysviews

import (
	"math"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

// backendBody computes a strict function that works on the session's backend.
type backendBody func(expr.Backend, *expr.Env, []types.Value) (types.Value, error)

func onBackend(id oid, proname string, f backendBody, result *types.Type, args ...*types.Type) *expr.Func {
	kernel := expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
		return f(env.Session.Backend(), env, args)
	})
	declared := expr.Strict(id, proname, kernel, result, args...).With(expr.Volatile)
	declared.LeaderOnly = true
	return declared
}

// backendFuncs tell about transactions and sessions, and signal them.
func backendFuncs() expr.Family {
	return expr.Family{Funcs: append(advisoryFuncs().Funcs,
		onBackend(2943, "txid_current", assignID(bigintValue), types.Int8).With(expr.Stable),
		onBackend(3348, "txid_current_if_assigned", assignedID(bigintValue), types.Int8).With(expr.Stable),
		onBackend(5059, "pg_current_xact_id", assignID(types.Xid8Value), types.Xid8).With(expr.Stable),
		onBackend(5060, "pg_current_xact_id_if_assigned", assignedID(types.Xid8Value), types.Xid8).With(expr.Stable),
		onBackend(1181, "age", xidAge, types.Int4, types.Xid).With(expr.Stable),
		onBackend(2561, "pg_blocking_pids", blockingPIDs, types.Int4.Array, types.Int4),
		onBackend(2171, "pg_cancel_backend", cancelBackend, types.Bool, types.Int4),
		onBackend(2096, "pg_terminate_backend", terminateBackend, types.Bool, types.Int4, types.Int8),
		onBackend(0, "pg_terminate_backend", terminateBackend, types.Bool, types.Int4),
	)}
}

func bigintValue(id uint64) types.Value { return types.IntValue(int64(id)) }

func assignID(value func(uint64) types.Value) backendBody {
	return func(b expr.Backend, env *expr.Env, _ []types.Value) (types.Value, error) {
		if env.Session.Database().Engine().InRecovery() {
			return types.Value{}, pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute pg_current_xact_id() during recovery")
		}
		id, err := b.Transaction().AssignID()
		return value(id), err
	}
}

func assignedID(value func(uint64) types.Value) backendBody {
	return func(b expr.Backend, _ *expr.Env, _ []types.Value) (types.Value, error) {
		if id := b.Transaction().ID(); id != 0 {
			return value(id), nil
		}
		return null()
	}
}

func blockingPIDs(_ expr.Backend, env *expr.Env, args []types.Value) (types.Value, error) {
	var pids []types.Value
	for _, pid := range env.Session.Database().Engine().Blockers(int32(args[0].Int)) {
		pids = append(pids, types.IntValue(int64(pid)))
	}
	encoded, err := types.NewArray(pids...).Encode(types.Int4)
	return types.StringValue(encoded), err
}

// signalled returns the process that a function is to signal, or warns that there is none.
func signalled(b expr.Backend, pid types.Value) *activity.Process {
	p := b.Processes().Find(int32(pid.Int))
	if p == nil {
		b.Warn(pgerr.New(pgerr.Warning, "PID %d is not a PostgreSQL backend process", pid.Int))
	}
	return p
}

func cancelBackend(b expr.Backend, env *expr.Env, args []types.Value) (types.Value, error) {
	p := signalled(b, args[0])
	if p == nil {
		return boolean(false)
	}
	if err := env.Session.Authority().CheckSignal(p.Role, "cancel", "query"); err != nil {
		return types.Value{}, err
	}
	p.Cancel(activity.Canceled("user request"))
	return types.BoolValue(true), env.Interrupted()
}

func terminateBackend(b expr.Backend, env *expr.Env, args []types.Value) (types.Value, error) {
	var milliseconds int64
	if len(args) > 1 {
		milliseconds = args[1].Int
	}
	if milliseconds < 0 {
		return types.Value{}, pgerr.New(pgerr.NumericValueOutOfRange, `"timeout" must not be negative`)
	}
	p := signalled(b, args[0])
	if p == nil {
		return boolean(false)
	}
	if err := env.Session.Authority().CheckSignal(p.Role, "terminate", "process"); err != nil {
		return types.Value{}, err
	}
	if p.Terminate(activity.Terminated()); milliseconds > 0 {
		defer env.Process.Waits().Begin(waitevent.Termination).End()
		select {
		case <-p.Gone():
		case <-env.Context.Done():
		case <-time.After(time.Duration(min(milliseconds, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond):
			b.Warn(pgerr.New(pgerr.Warning, "backend with PID %d did not terminate within %d milliseconds", p.PID, milliseconds))
			return boolean(false)
		}
	}
	return types.BoolValue(true), env.Interrupted()
}
