package number

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// mathFuncs declares the functions of double precision, other than those of trigonometry.
func mathFuncs() []*expr.Func {
	f8 := types.Float8
	return []*expr.Func{
		unary(2308, "ceil", f8, total1(math.Ceil)),
		unary(2320, "ceiling", f8, total1(math.Ceil)),
		unary(2309, "floor", f8, total1(math.Floor)),
		unary(1342, "round", f8, total1(math.RoundToEven)),
		unary(1343, "trunc", f8, total1(math.Trunc)),
		unary(2310, "sign", f8, total1(sign)),
		unary(230, "dsqrt", f8, checked1(squareRoot)).AsOperator("|/"),
		unary(1344, "sqrt", f8, checked1(squareRoot)),
		unary(231, "dcbrt", f8, total1(cbrt)).AsOperator("||/"),
		unary(1345, "cbrt", f8, total1(cbrt)),
		binary(232, "dpow", f8, checked2(power)).AsOperator("^"),
		binary(1346, "pow", f8, checked2(power)),
		binary(1368, "power", f8, checked2(power)),
		unary(1347, "exp", f8, checked1(func(x float64) (float64, error) { return representable(exp(x), isInf(x), isInf(x)) })),
		unary(1341, "ln", f8, logarithm(ln)),
		unary(1340, "log", f8, logarithm(log10)),
		unary(1194, "log10", f8, logarithm(log10)),
		unary(6219, "erf", f8, total1(erf)),
		unary(6220, "erfc", f8, total1(erfc)),
		expr.Strict(1610, "pi", expr.LiftValues(pi), f8),
		expr.Strict(320, "width_bucket", expr.LiftValues(floatBucket), types.Int4, f8, f8, f8, types.Int4),
		expr.PerSite(3218, "width_bucket", thresholdBucket, types.Int4, types.AnyCompatible, types.AnyCompatibleArray).Collating(expr.ForComparison),
		expr.Strict(2170, "width_bucket", expr.LiftValues(numericBucket), types.Int4, types.Numeric, types.Numeric, types.Numeric, types.Int4),
	}
}

func pi(*expr.Env, []types.Value) (types.Value, error) { return types.FloatValue(math.Pi), nil }

func sign(x float64) float64 {
	if isNaN(x) {
		return 0
	}
	return float64(cmp.Compare(x, 0))
}

func squareRoot(x float64) (float64, error) {
	if x < 0 {
		return 0, numeric.UndefinedRoot()
	}
	return math.Sqrt(x), nil
}

func power(x, y float64) (float64, error) {
	if x == 0 && y < 0 || x < 0 && math.Floor(y) < y {
		return 0, numeric.UndefinedPower(x == 0)
	}
	infinite := isInf(x) || isInf(y)
	return representable(pow(x, y), infinite, infinite || x == 0)
}

func logarithm(log func(float64) float64) expr.Kernel {
	return checked1(func(x float64) (float64, error) {
		if x <= 0 {
			return 0, numeric.UndefinedLogarithm(x == 0)
		}
		return log(x), nil
	})
}

// widthBucket checks the arguments (operand, first bound, second bound, count) of width_bucket and
// handles an operand beyond the bounds. For one between them, within gives the bucket, from 0.
func widthBucket(t *types.Type, args []types.Value, anyNaN, finiteBounds bool, within func() (int64, error)) (types.Value, error) {
	count, direction := args[3].Int, types.CompareValues(t, args[2], args[1])
	var problem string
	switch {
	case count <= 0:
		problem = "count must be greater than zero"
	case anyNaN:
		problem = "operand, lower bound, and upper bound cannot be NaN"
	case !finiteBounds:
		problem = "lower and upper bounds must be finite"
	case direction == 0:
		problem = "lower bound cannot equal upper bound"
	case types.CompareValues(t, args[1], args[0]) == direction:
		return types.IntValue(0), nil
	case types.CompareValues(t, args[2], args[0]) != direction:
		last, err := addInteger(int32(count), 1)
		return types.IntValue(int64(last)), err
	default:
		bucket, err := within()
		return types.IntValue(min(bucket+1, count)), err
	}
	return types.Value{}, pgerr.New(pgerr.InvalidArgumentForWidthBucketFunction, "%s", problem)
}

func floatBucket(_ *expr.Env, args []types.Value) (types.Value, error) {
	x, from, to := args[0].Float(), args[1].Float(), args[2].Float()
	return widthBucket(types.Float8, args, isNaN(x) || isNaN(from) || isNaN(to), isFinite(from) && isFinite(to), func() (int64, error) {
		if isInf(to - from) {
			x, from, to = x/2, from/2, to/2
		}
		return int64(float64(args[3].Int) * ((x - from) / (to - from))), nil
	})
}

func numericBucket(_ *expr.Env, args []types.Value) (types.Value, error) {
	x, from, to := numeric.Decode(args[0].Str), numeric.Decode(args[1].Str), numeric.Decode(args[2].Str)
	return widthBucket(types.Numeric, args, x.IsNaN() || from.IsNaN() || to.IsNaN(), from.IsFinite() && to.IsFinite(), func() (int64, error) {
		quotient, err := x.Minus(from).Times(numeric.FromInt(args[3].Int)).DivTrunc(to.Minus(from))
		bucket, _ := quotient.Int64() // it is below the count
		return bucket, err
	})
}

// thresholdBucket counts the thresholds, given as a sorted array, that are not above the operand.
func thresholdBucket(site *expr.Call) expr.Kernel {
	t := site.Args[0].Type()
	return expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		thresholds := types.DecodeArray(t, args[1].Str)
		switch {
		case len(thresholds.Dims) > 1:
			return types.Value{}, pgerr.New(pgerr.ArrayElementError, "thresholds must be one-dimensional array")
		case slices.Contains(thresholds.Elements, types.Null()):
			return types.Value{}, pgerr.New(pgerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
		}
		bucket := sort.Search(len(thresholds.Elements), func(i int) bool { return site.Func.Order().Compare(t, args[0], thresholds.Elements[i]) < 0 })
		return types.IntValue(int64(bucket)), nil
	})
}
