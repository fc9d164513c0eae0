package number

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func floatFuncs() []*expr.Func {
	return slices.Concat(
		floatOperators[float32](types.Float4, arithmeticOIDs{204, 205, 202, 203}, signOIDs{1913, 206, 207, 1394}),
		floatOperators[float64](types.Float8, arithmeticOIDs{218, 219, 216, 217}, signOIDs{1914, 220, 221, 1395}))
}

func floatOperators[T float](t *types.Type, oids arithmeticOIDs, signs signOIDs) []*expr.Func {
	return slices.Concat(
		arithmetic(t, oids, hot(addFloats[T], addFloat[T]), hot(subFloats[T], subFloat[T]), hot(mulFloats[T], mulFloat[T]), checked2(divFloat[T])),
		signFuncs(t, signs, convert[T, T], total1(func(x T) T { return -x }), total1(func(x T) T { return T(math.Abs(float64(x))) })))
}

func isFinite[T float](x T) bool { return !isNaN(x * 0) }
func isNaN[T float](x T) bool    { return math.IsNaN(float64(x)) }
func isInf[T float](x T) bool    { return math.IsInf(float64(x), 0) }

// FloatOverflow returns the error for an infinite result of finite inputs.
func FloatOverflow() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
}

// representable returns x, unless it is infinite or zero only for want of range.
func representable[T float](x T, mayBeInfinite, mayBeZero bool) (T, error) {
	switch {
	case isInf(x) && !mayBeInfinite:
		return 0, FloatOverflow()
	case x == 0 && !mayBeZero:
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
	}
	return x, nil
}

func addFloat[T float](a, b T) (T, error) { return representable(a+b, isInf(a) || isInf(b), true) }

func subFloat[T float](a, b T) (T, error) { return addFloat(a, -b) }

func mulFloat[T float](a, b T) (T, error) {
	return representable(a*b, isInf(a) || isInf(b), a == 0 || b == 0)
}

func divFloat[T float](a, b T) (T, error) {
	if b == 0 && !isNaN(a) {
		return 0, numeric.DivisionByZero()
	}
	return representable(a/b, isInf(a), a == 0 || isInf(b))
}

func addFloats[T float](a, b, result []T) bool {
	a, b = a[:len(result)], b[:len(result)]
	for i := range result {
		if result[i] = a[i] + b[i]; !isFinite(result[i]) {
			return false
		}
	}
	return true
}

func subFloats[T float](a, b, result []T) bool {
	a, b = a[:len(result)], b[:len(result)]
	for i := range result {
		if result[i] = a[i] - b[i]; !isFinite(result[i]) {
			return false
		}
	}
	return true
}

func mulFloats[T float](a, b, result []T) bool {
	a, b = a[:len(result)], b[:len(result)]
	for i := range result {
		if result[i] = a[i] * b[i]; !isFinite(result[i]) || result[i] == 0 && a[i] != 0 && b[i] != 0 {
			return false
		}
	}
	return true
}
