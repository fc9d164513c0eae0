package number

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// LSNFamily is the arithmetic of pg_lsn, whose distances are numerics.
func LSNFamily() expr.Family {
	lsn, bytes := types.LSN, types.Numeric
	distance := expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		return types.StringValue(lsnNumber(args[0]).Minus(lsnNumber(args[1])).Encode()), nil
	})
	// move applies op to the arguments at two places.
	move := func(position, offset int, op func(a, b numeric.Number) numeric.Number, ofNaN string) expr.Kernel {
		return expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
			return toLSN(op(lsnNumber(args[position]), numeric.Decode(args[offset].Str)), ofNaN)
		})
	}
	convert := expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		return toLSN(numeric.Decode(args[0].Str), "convert NaN to")
	})
	return expr.Family{Funcs: []*expr.Func{
		expr.Strict(3237, "pg_lsn_mi", distance, bytes, lsn, lsn).AsOperator("-"),
		expr.Strict(3165, "pg_wal_lsn_diff", distance, bytes, lsn, lsn),
		expr.Strict(5022, "pg_lsn_pli", move(0, 1, numeric.Number.Plus, "add NaN to"), lsn, lsn, bytes).AsOperator("+"),
		expr.Strict(5023, "numeric_pl_pg_lsn", move(1, 0, numeric.Number.Plus, "add NaN to"), lsn, bytes, lsn).AsOperator("+"),
		expr.Strict(5024, "pg_lsn_mii", move(0, 1, numeric.Number.Minus, "subtract NaN from"), lsn, lsn, bytes).AsOperator("-"),
		expr.Strict(6103, "pg_lsn", convert, lsn, bytes),
	}}
}

func lsnNumber(v types.Value) numeric.Number { return numeric.FromInt128(0, v.LSN(), 0) }

// toLSN rounds n to a position. If it is NaN, ofNaN says what could not be done.
func toLSN(n numeric.Number, ofNaN string) (types.Value, error) {
	switch {
	case n.IsNaN():
		return types.Value{}, pgerr.New(pgerr.FeatureNotSupported, "cannot %s pg_lsn", ofNaN)
	case n.IsInfinite():
		return types.Value{}, pgerr.New(pgerr.FeatureNotSupported, "cannot convert infinity to pg_lsn")
	}
	rounded, err := n.Round(0)
	fromMiddle, fits := rounded.Plus(numeric.FromInt(math.MinInt64)).Int64()
	if err != nil || !fits {
		return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, "pg_lsn out of range")
	}
	return types.LSNValue(uint64(fromMiddle) + 1<<63), nil
}
