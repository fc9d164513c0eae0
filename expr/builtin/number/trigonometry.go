package number

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const radiansPerDegree float64 = math.Pi / 180

func trigFuncs() []*expr.Func {
	f8 := types.Float8
	within := func(low, high float64, oid types.OID, name string, f func(float64) float64) *expr.Func {
		return unary(oid, name, f8, checked1(func(x float64) (float64, error) {
			if x < low || x > high {
				return 0, pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")
			}
			return f(x), nil
		}))
	}
	const largest = math.MaxFloat64
	return []*expr.Func{
		unary(1608, "degrees", f8, checked1(func(x float64) (float64, error) { return divFloat(x, radiansPerDegree) })),
		unary(1609, "radians", f8, checked1(func(x float64) (float64, error) { return mulFloat(x, radiansPerDegree) })),

		within(-largest, largest, 1604, "sin", sin),
		within(-largest, largest, 1605, "cos", cos),
		within(-largest, largest, 1606, "tan", tan),
		within(-largest, largest, 1607, "cot", func(x float64) float64 { return 1 / tan(x) }),
		within(-1, 1, 1600, "asin", asin),
		within(-1, 1, 1601, "acos", acos),
		unary(1602, "atan", f8, total1(atan)),
		binary(1603, "atan2", f8, total2(atan2)),

		within(-largest, largest, 2735, "sind", sind),
		within(-largest, largest, 2736, "cosd", cosd),
		within(-largest, largest, 2737, "tand", func(x float64) float64 { return slope(sind(x), cosd(x), sind(45)/cosd(45)) }),
		within(-largest, largest, 2738, "cotd", func(x float64) float64 { return slope(cosd(x), sind(x), cosd(45)/sind(45)) }),
		within(-1, 1, 2731, "asind", asind),
		within(-1, 1, 2732, "acosd", acosd),
		unary(2733, "atand", f8, total1(func(x float64) float64 { return atan(x) / atan(1) * 45 })),
		binary(2734, "atan2d", f8, total2(func(y, x float64) float64 { return atan2(y, x) / atan(1) * 45 })),

		unary(2462, "sinh", f8, total1(sinh)),
		unary(2463, "cosh", f8, total1(cosh)),
		unary(2464, "tanh", f8, total1(tanh)),
		unary(2465, "asinh", f8, total1(asinh)),
		within(1, math.Inf(1), 2466, "acosh", acosh),
		within(-1, 1, 2467, "atanh", atanh),
	}
}

// The functions of degrees are exact at multiples of 30 and 45. Each reduces its angle to a part of
// the first quadrant, and scales the C library's result by that for the angle which ends the part.

func sineTo30(x float64) float64 { return sin(x*radiansPerDegree) / sin(30*radiansPerDegree) / 2 }

func cosineTo60(x float64) float64 {
	return 1 - (1-cos(x*radiansPerDegree))/(1-cos(60*radiansPerDegree))/2
}

// firstQuadrant reflects an angle into [0, 90], and gives the signs of its sine and cosine.
func firstQuadrant(x float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sineSign = -angle, -sineSign
	}
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -cosineSign
	}
	return angle, sineSign, cosineSign
}

func sind(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	if angle <= 30 {
		return sign * sineTo30(angle)
	}
	return sign * cosineTo60(90-angle)
}

func cosd(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	if angle <= 60 {
		return sign * cosineTo60(angle)
	}
	return sign * sineTo30(90-angle)
}

// slope divides, relative to the quotient at 45 degrees, and never gives -0.
func slope(rise, run, diagonal float64) float64 {
	if rise == 0 {
		return 0
	}
	return rise / run / diagonal
}

func asind(x float64) float64 {
	if size := math.Abs(x); size > 0.5 {
		return math.Copysign(90-acosd(size), x)
	}
	return float64(asin(x) / asin(0.5) * 30)
}

func acosd(x float64) float64 {
	if x > 0.5 {
		return float64(acos(x) / acos(0.5) * 60)
	}
	return 90 - asind(x)
}
