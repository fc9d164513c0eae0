package builtin

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// xidFamily is what xid has in place of an ordered type's comparisons, and its cast from xid8.
func xidFamily() expr.Family {
	compare := func(oid types.OID, name string, op expr.CompareOp) *expr.Func {
		f := expr.Strict(oid, name, nil, types.Bool, types.Xid, types.Xid).AsOperator(op.String())
		f.Compare = op
		return f
	}
	compareWithInteger := func(oid types.OID, name string, op expr.CompareOp) *expr.Func {
		kernel := expr.Lift2(func(_ *expr.Env, xid int64, n int32) (bool, error) { return (int32(xid) == n) == (op == expr.Eq), nil })
		return expr.Strict(oid, name, kernel, types.Bool, types.Xid, types.Int4).AsOperator(op.String())
	}
	lowHalf := expr.Strict(5071, "xid", expr.Lift1(func(_ *expr.Env, id int64) (int64, error) {
		return int64(uint32(types.IntValue(id).Xid8())), nil
	}), types.Xid, types.Xid8)
	return expr.Family{
		Funcs: []*expr.Func{
			compare(68, "xideq", expr.Eq), compare(3308, "xidneq", expr.Ne),
			compareWithInteger(1319, "xideqint4", expr.Eq), compareWithInteger(3309, "xidneqint4", expr.Ne), lowHalf,
		},
		Casts: []expr.CastRule{{Source: types.Xid8, Target: types.Xid, Context: expr.Explicit, Func: lowHalf}},
	}
}
