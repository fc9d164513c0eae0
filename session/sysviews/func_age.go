package sysviews

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// xidAge counts the transactions from an id to the session's own, or to the next if it has none.
func xidAge(b expr.Backend, env *expr.Env, args []types.Value) (types.Value, error) {
	if args[0].Int == 0 {
		return types.IntValue(math.MaxInt32), nil
	}
	now := b.Transaction().ID()
	if now == 0 {
		now = env.Session.Database().Engine().NextTransactionID()
	}
	return types.IntValue(int64(int32(int64(now) - args[0].Int))), nil
}
