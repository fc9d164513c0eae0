package number

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func casts() (family expr.Family) {
	i2, i4, i8, f4, f8, num := types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric
	const implicit, assignment, explicit = expr.Implicit, expr.Assignment, expr.Explicit
	for _, c := range []struct {
		oid            types.OID
		source, target *types.Type
		context        expr.CastContext
		kernel         expr.Kernel
	}{
		{313, i2, i4, implicit, convert[int16, int32]},
		{754, i2, i8, implicit, convert[int16, int64]},
		{236, i2, f4, implicit, convert[int16, float32]},
		{235, i2, f8, implicit, convert[int16, float64]},
		{1782, i2, num, implicit, integerToNumeric[int16]()},
		{314, i4, i2, assignment, narrow[int32, int16]},
		{481, i4, i8, implicit, convert[int32, int64]},
		{318, i4, f4, implicit, convert[int32, float32]},
		{316, i4, f8, implicit, convert[int32, float64]},
		{1740, i4, num, implicit, integerToNumeric[int32]()},
		{714, i8, i2, assignment, narrow[int64, int16]},
		{480, i8, i4, assignment, narrow[int64, int32]},
		{652, i8, f4, implicit, convert[int64, float32]},
		{482, i8, f8, implicit, convert[int64, float64]},
		{1781, i8, num, implicit, integerToNumeric[int64]()},
		{238, f4, i2, assignment, checked1(floatToInteger[float32, int16])},
		{319, f4, i4, assignment, checked1(floatToInteger[float32, int32])},
		{653, f4, i8, assignment, checked1(floatToInteger[float32, int64])},
		{311, f4, f8, implicit, convert[float32, float64]},
		{1742, f4, num, assignment, floatToNumeric[float32](types.Float4Digits)},
		{237, f8, i2, assignment, checked1(floatToInteger[float64, int16])},
		{317, f8, i4, assignment, checked1(floatToInteger[float64, int32])},
		{483, f8, i8, assignment, checked1(floatToInteger[float64, int64])},
		{312, f8, f4, assignment, checked1(func(x float64) (float32, error) { return representable(float32(x), isInf(x), x == 0) })},
		{1743, f8, num, assignment, floatToNumeric[float64](types.Float8Digits)},
		{1783, num, i2, assignment, fromNumeric(numericToInteger[int16])},
		{1744, num, i4, assignment, fromNumeric(numericToInteger[int32])},
		{1779, num, i8, assignment, fromNumeric(numericToInteger[int64])},
		{1745, num, f4, implicit, numericToFloat[float32](f4)},
		{1746, num, f8, implicit, numericToFloat[float64](f8)},
		{2557, i4, types.Bool, explicit, total1(func(x int32) bool { return x != 0 })},
		{2558, types.Bool, i4, explicit, total1(func(b bool) int32 { return int32(types.BoolValue(b).Int) })},
		{1287, i8, types.Oid, implicit, checked1(bigintToOID)},
		{1288, types.Oid, i8, assignment, convert[int64, int64]},
	} {
		declareCast(&family, c.context, expr.Strict(c.oid, c.target.Name, c.kernel, c.target, c.source))
	}
	declareCast(&family, implicit, expr.Strict(1703, "numeric", numericAndInt(fitNumeric), num, num, i4))
	family.Casts = append(family.Casts, oidCasts()...)
	return family
}

func declareCast(family *expr.Family, context expr.CastContext, f *expr.Func) {
	family.Funcs = append(family.Funcs, f)
	family.Casts = append(family.Casts, expr.CastRule{Source: f.Args[0], Target: f.Result, Context: context, Func: f})
}

// oidCasts lists the casts of oid and its aliases that have no function of their own in PostgreSQL.
// Most need one here, where an OID is wider than an integer; it has no OID and no pg_proc row.
func oidCasts() []expr.CastRule {
	rules := []expr.CastRule{
		{Source: types.Regproc, Target: types.Regprocedure}, {Source: types.Regprocedure, Target: types.Regproc},
		{Source: types.Regoper, Target: types.Regoperator}, {Source: types.Regoperator, Target: types.Regoper},
	}
	add := func(source, target *types.Type, context expr.CastContext, kernel expr.Kernel) {
		rules = append(rules, expr.CastRule{Source: source, Target: target, Context: context, Func: expr.Strict(0, target.Name, kernel, target, source)})
	}
	for _, t := range []*types.Type{types.Oid, types.Regclass, types.Regtype, types.Regnamespace, types.Regrole, types.Regcollation, types.Regproc, types.Regprocedure, types.Regoper, types.Regoperator, types.Regconfig, types.Regdictionary} {
		add(types.Int2, t, expr.Implicit, total1(func(x int16) int64 { return int64(uint32(x)) }))
		add(types.Int4, t, expr.Implicit, total1(func(x int32) int64 { return int64(uint32(x)) }))
		add(t, types.Int4, expr.Assignment, convert[int64, int32])
		if t != types.Oid {
			add(types.Int8, t, expr.Implicit, checked1(bigintToOID))
			add(t, types.Int8, expr.Assignment, convert[int64, int64])
			rules = append(rules, expr.CastRule{Source: types.Oid, Target: t}, expr.CastRule{Source: t, Target: types.Oid})
		}
	}
	return rules
}

func narrow[A, R integer](env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	if _, err := inRange[R](0, sizeOf(types.Values[A](args[0]), sel) < width[R]()); err != nil {
		return err
	}
	return convert[A, R](env, args, sel, out)
}

func floatToInteger[A float, R integer](x A) (R, error) {
	rounded, limit := math.RoundToEven(float64(x)), float64(uint64(1)<<(width[R]()-1))
	return inRange(R(rounded), rounded >= -limit && rounded < limit)
}

func floatToNumeric[T float](digits int) expr.Kernel {
	return toNumeric(func(x T) (decimal, error) { return numeric.FromFloat(float64(x), digits), nil })
}

func numericToInteger[T integer](n decimal) (T, error) {
	switch {
	case n.IsNaN():
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert NaN to %s", integerType[T]())
	case n.IsInfinite():
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert infinity to %s", integerType[T]())
	}
	x, ok := n.Int64()
	return inRange(T(x), ok && int64(T(x)) == x)
}

func numericToFloat[T float](t *types.Type) expr.Kernel {
	return fromNumeric(func(n decimal) (T, error) {
		f, ok := n.Float(width[T]())
		if !ok {
			return 0, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, n, t)
		}
		return T(f), nil
	})
}

func fitNumeric(n decimal, typmod int) (decimal, error) {
	return n.Fit(types.NumericBounds(int32(typmod)))
}

func bigintToOID(x int64) (int64, error) {
	if x < 0 || x > math.MaxUint32 {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "OID out of range")
	}
	return x, nil
}
