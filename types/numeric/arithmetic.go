package numeric

import (
	"math/big"

	"github.com/pgcalf/pgcalf/pgerr"
)

// An inexact result has at least minSignificantDigits, unless that takes more than maxResultScale places.
const (
	minSignificantDigits = 16
	maxResultScale       = 1000
)

// resultScale is the scale of an inexact result near 10^weight, from operands of at most that scale.
func resultScale(weight, operandScale int) int {
	return min(max(minSignificantDigits-weight, operandScale), maxResultScale)
}

// DivisionByZero returns the error for a zero divisor of any type.
func DivisionByZero() error { return pgerr.New(pgerr.DivisionByZero, "division by zero") }

// Abs returns n without its sign.
func (n Number) Abs() Number {
	if n.isNegative() {
		return n.Neg()
	}
	return n
}

// Plus returns n + m, at the larger scale. Like Minus and Times it ignores the limits, for the sake
// of intermediate results.
func (n Number) Plus(m Number) Number {
	switch {
	case n.IsFinite() && m.IsFinite():
	case n.IsFinite():
		return m
	case m.IsFinite() || n.sign == m.sign:
		return n
	default:
		return NaN()
	}
	switch a, b, scale := align(n, m); {
	case n.sign == m.sign:
		return finite(n.isNegative(), a.add(b), scale)
	case a.compare(b) >= 0:
		return finite(n.isNegative(), a.sub(b), scale)
	default:
		return finite(m.isNegative(), b.sub(a), scale)
	}
}

// Minus returns n - m, at the larger scale.
func (n Number) Minus(m Number) Number { return n.Plus(m.Neg()) }

// Times returns n * m, at the sum of the scales.
func (n Number) Times(m Number) Number {
	switch {
	case n.IsFinite() && m.IsFinite():
		return finite(n.sign != m.sign, n.mag.mul(m.mag), n.Scale()+m.Scale())
	case n.IsNaN() || m.IsNaN() || n.IsZero() || m.IsZero():
		return NaN()
	}
	return Infinity(n.Sign() * m.Sign())
}

// Add is Plus within the limits.
func (n Number) Add(m Number) (Number, error) { return n.Plus(m).Checked() }

// Sub is Minus within the limits.
func (n Number) Sub(m Number) (Number, error) { return n.Minus(m).Checked() }

// Mul is Times within the limits: it rounds a product that has too many decimal places.
func (n Number) Mul(m Number) (Number, error) { return n.Times(m).limitedProduct() }

func (n Number) limitedProduct() (Number, error) {
	if n.scale > MaxScale {
		n = n.rescale(MaxScale, halfUp)
	}
	return n.Checked()
}

// Div returns n / m, rounded at the scale that PostgreSQL chooses.
func (n Number) Div(m Number) (Number, error) {
	if !n.IsFinite() || !m.IsFinite() || m.IsZero() {
		return n.divSpecial(m)
	}
	weightN, weightM := n.weight(), m.weight()
	weight := weightN - weightM
	if n.leadingGroup(weightN) <= m.leadingGroup(weightM) {
		weight--
	}
	scale := resultScale(weight*groupDigits, max(n.Scale(), m.Scale()))
	shift := scale + m.Scale() - n.Scale()
	return finite(n.sign != m.sign, n.mag.shift(max(shift, 0)).quoRound(m.mag.shift(max(-shift, 0))), scale).Checked()
}

// leadingGroup returns the first base-10000 digit, by which PostgreSQL estimates a quotient.
func (n Number) leadingGroup(weight int) uint64 {
	below := n.Scale() + weight*groupDigits
	if below <= 0 {
		return n.mag.shift(-below).lo
	}
	group, _ := n.mag.quoRem(pow10(below))
	return group.lo
}

func (n Number) divSpecial(m Number) (Number, error) {
	switch {
	case n.IsNaN() || m.IsNaN() || n.IsInfinite() && m.IsInfinite():
		return NaN(), nil
	case m.IsZero():
		return Number{}, DivisionByZero()
	case n.IsInfinite():
		return Infinity(n.Sign() * m.Sign()), nil
	}
	return Number{}, nil
}

// DivTrunc returns the integer part of n / m.
func (n Number) DivTrunc(m Number) (Number, error) {
	if !n.IsFinite() || !m.IsFinite() || m.IsZero() {
		return n.divSpecial(m)
	}
	a, b, _ := align(n, m)
	quotient, _ := a.quoRem(b)
	return finite(n.sign != m.sign, quotient, 0).Checked()
}

// Mod returns the remainder of DivTrunc, which has n's sign.
func (n Number) Mod(m Number) (Number, error) {
	switch {
	case m.IsZero() && !n.IsNaN():
		return Number{}, DivisionByZero()
	case !n.IsFinite() || m.IsNaN():
		return NaN(), nil
	case m.IsInfinite():
		return n, nil
	}
	a, b, scale := align(n, m)
	_, remainder := a.quoRem(b)
	return finite(n.isNegative(), remainder, scale), nil
}

// GCD returns the greatest common divisor, at the larger scale.
func (n Number) GCD(m Number) (Number, error) {
	if !n.IsFinite() || !m.IsFinite() {
		return NaN(), nil
	}
	a, b, scale := align(n, m)
	return finite(false, a.gcd(b), scale), nil
}

// LCM returns the least common multiple, at the larger scale.
func (n Number) LCM(m Number) (Number, error) {
	if !n.IsFinite() || !m.IsFinite() {
		return NaN(), nil
	}
	a, b, scale := align(n, m)
	if !a.isZero() {
		a, _ = a.quoRem(a.gcd(b))
	}
	return finite(false, a.mul(b), scale).Checked()
}

func (m magnitude) gcd(n magnitude) magnitude {
	if m.wide != nil && n.wide != nil {
		return fromBig(new(big.Int).GCD(nil, nil, m.wide, n.wide))
	}
	for !n.isZero() {
		_, remainder := m.quoRem(n)
		m, n = n, remainder
	}
	return m
}

// Factorial returns x!.
func Factorial(x int64) (Number, error) {
	const largest = 32177 // whose factorial has at most MaxIntegerDigits
	switch {
	case x < 0:
		return Number{}, pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case x > largest:
		return Number{}, errOverflow()
	}
	return finite(false, fromBig(new(big.Int).MulRange(1, x)), 0), nil
}

// Sqrt returns the square root.
func (n Number) Sqrt() (Number, error) {
	if n.isNegative() {
		return Number{}, UndefinedRoot()
	}
	return n.SqrtAt(resultScale(n.weight()*groupDigits/2+1, n.Scale())), nil
}

// UndefinedRoot returns the error for the square root of a negative number of any type.
func UndefinedRoot() error {
	return pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number")
}

// SqrtAt returns the square root of n, which is not negative, rounded at that scale.
func (n Number) SqrtAt(scale int) Number {
	if !n.IsFinite() {
		return n
	}
	square := n.rescale(2*(scale+1), down).mag.toBig()
	return finite(false, fromBig(new(big.Int).Sqrt(square)), scale+1).rescale(scale, halfUp)
}
