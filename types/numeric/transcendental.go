package numeric

import (
	"math"
	"math/big"

	"github.com/pgcalf/pgcalf/pgerr"
)

// These functions work in binary floating point, with more precision than the result shows.
const (
	guardDigits = 12
	guardBits   = 128
	// maxExponent bounds the natural logarithm of a result of Exp, and of Pow unless its power is an integer.
	maxExponent = 6000
)

// Exp returns e^n.
func (n Number) Exp() (Number, error) {
	switch {
	case n.sign == signNegativeInfinity:
		return Number{}, nil
	case !n.IsFinite():
		return n, nil
	}
	estimate, _ := n.toFloat(0).Float64()
	return exponential(estimate, n.Scale(), n.toFloat)
}

// exponential returns e^x, given an estimate of x and a way to get x to so many significant digits.
func exponential(estimate float64, operandScale int, x func(digits int) *big.Float) (Number, error) {
	switch {
	case estimate >= maxExponent:
		return Number{}, errOverflow()
	case estimate <= -maxExponent:
		return Number{scale: maxResultScale}, nil
	}
	weight := int(estimate * math.Log10E)
	scale := resultScale(weight, operandScale)
	return fromFloat(expFloat(x(weight+scale)), scale), nil
}

// Ln returns the natural logarithm.
func (n Number) Ln() (Number, error) {
	if err := n.checkLogArgument(); err != nil || !n.IsFinite() {
		return n, err
	}
	weight := n.lnWeight()
	scale := resultScale(weight, n.Scale())
	return fromFloat(n.lnFloat(weight+scale), scale), nil
}

// Log returns the logarithm of m to the base n.
func (n Number) Log(m Number) (Number, error) {
	if n.IsNaN() || m.IsNaN() {
		return NaN(), nil
	}
	for _, argument := range [...]Number{n, m} {
		if err := argument.checkLogArgument(); err != nil {
			return Number{}, err
		}
	}
	switch {
	case !n.IsFinite() || !m.IsFinite():
		return m.divSpecial(n)
	case n.isOne():
		return Number{}, DivisionByZero()
	}
	weight := m.lnWeight() - n.lnWeight()
	scale := resultScale(weight, max(n.Scale(), m.Scale()))
	log := m.lnFloat(weight + scale)
	return fromFloat(log.Quo(log, n.lnFloat(weight+scale)), scale), nil
}

func (n Number) checkLogArgument() error {
	if n.Sign() <= 0 {
		return UndefinedLogarithm(n.IsZero())
	}
	return nil
}

// UndefinedLogarithm returns the error for the logarithm of zero, or else of a negative number.
func UndefinedLogarithm(ofZero bool) error {
	if ofZero {
		return pgerr.New(pgerr.InvalidArgumentForLog, "cannot take logarithm of zero")
	}
	return pgerr.New(pgerr.InvalidArgumentForLog, "cannot take logarithm of a negative number")
}

// UndefinedPower returns the error for a negative power of zero, or else a fractional power of a negative number.
func UndefinedPower(ofZero bool) error {
	if ofZero {
		return pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined")
	}
	return pgerr.New(pgerr.InvalidArgumentForPowerFunction, "a negative number raised to a non-integer power yields a complex result")
}

// lnWeight estimates log10(|ln n|), for a positive n.
func (n Number) lnWeight() int {
	if n.Compare(FromScaled(9, 1)) < 0 || n.Compare(FromScaled(11, 1)) > 0 {
		return int(math.Log10(math.Abs(n.log10() * math.Ln10)))
	}
	if excess := n.Minus(FromInt(1)); !excess.IsZero() {
		return excess.integerDigits() - 1
	}
	return 0
}

// log10 estimates log10(|n|), for n other than zero. It is exact for a power of ten.
func (n Number) log10() float64 {
	log := n.mag.log10()
	if whole := math.Round(log); math.Abs(log-whole) < 1e-9 && n.mag.compare(pow10(int(whole))) == 0 {
		log = whole
	}
	return log - float64(n.scale)
}

func (n Number) isOne() bool     { return n.Compare(FromInt(1)) == 0 }
func (n Number) isInteger() bool { return n.Compare(n.Trunc(0)) == 0 }
func (n Number) isOdd() bool     { return n.Trunc(0).mag.toBig().Bit(0) == 1 }

// Pow returns n^m.
func (n Number) Pow(m Number) (Number, error) {
	switch {
	case n.IsZero() && m.isNegative(), n.isNegative() && !m.isInteger():
		return Number{}, UndefinedPower(n.IsZero())
	case !n.IsFinite() || !m.IsFinite():
		return n.powSpecial(m), nil
	}
	result, err := n.Abs().powFinite(m)
	if n.isNegative() && m.isOdd() {
		result = result.Neg()
	}
	return result, err
}

// powSpecial follows IEEE 754.
func (n Number) powSpecial(m Number) Number {
	size := n.Abs().Compare(FromInt(1))
	switch {
	case m.IsZero() || n.isOne() || size == 0 && m.IsInfinite():
		return FromInt(1)
	case n.IsNaN() || m.IsNaN():
		return NaN()
	case size != m.Sign():
		return Number{}
	case m.IsFinite() && m.isOdd():
		return n
	}
	return Infinity(1)
}

// powFinite requires that n is not negative.
func (n Number) powFinite(m Number) (Number, error) {
	operandScale := max(n.Scale(), m.Scale())
	if power, ok := m.Int64(); ok && m.isInteger() && power == int64(int32(power)) {
		return n.powInteger(power, operandScale)
	}
	if n.IsZero() {
		return Number{scale: minSignificantDigits}, nil
	}
	exponent := func(digits int) *big.Float {
		log := n.lnFloat(digits)
		return log.Mul(log, m.toFloat(digits))
	}
	estimate, _ := exponent(0).Float64()
	return exponential(estimate, operandScale, exponent)
}

func (n Number) powInteger(power int64, operandScale int) (Number, error) {
	var weight float64
	if !n.IsZero() {
		weight = float64(power) * n.log10()
	}
	switch {
	case weight > MaxIntegerDigits:
		return Number{}, errOverflow()
	case weight+1 < -maxResultScale:
		return Number{scale: maxResultScale}, nil
	}
	scale := resultScale(int(weight), operandScale)
	square := n.toFloat(int(weight) + scale)
	result := floatLike(square, 1)
	for rest := max(power, -power); rest > 0; rest >>= 1 {
		if rest&1 != 0 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if power < 0 {
		result.Quo(floatLike(result, 1), result)
	}
	return fromFloat(result, scale).Checked()
}

// toFloat returns n with a precision of comfortably more than so many digits.
func (n Number) toFloat(digits int) *big.Float {
	f := new(big.Float).SetPrec(uint(max(digits, 0)*10/3 + guardBits)).SetInt(n.mag.toBig())
	if n.isNegative() {
		f.Neg(f)
	}
	return f.Quo(f, new(big.Float).SetInt(pow10(n.Scale()).toBig()))
}

// fromFloat rounds twice, so that a decimal tie, which binary cannot hold, still rounds up.
func fromFloat(f *big.Float, scale int) Number {
	f.Mul(f, new(big.Float).SetInt(pow10(scale+guardDigits).toBig()))
	x, _ := f.Int(nil)
	return finite(f.Signbit(), fromBig(x.Abs(x)), scale+guardDigits).rescale(scale+guardDigits-1, halfUp).rescale(scale, halfUp)
}

// floatLike returns x with the precision of another float.
func floatLike(model *big.Float, x int64) *big.Float {
	return new(big.Float).SetPrec(model.Prec()).SetInt64(x)
}

func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// reductionBits is how near to its centre an argument is brought before a series is summed.
const reductionBits = 10

// expFloat halves x until the Taylor series is quick, and squares its sum as many times.
func expFloat(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+reductionBits, 0)
	x.SetMantExp(x, -halvings)
	sum, term := floatLike(x, 1), floatLike(x, 1)
	for k := 1.0; !negligible(term, sum); k++ {
		term.Quo(term.Mul(term, x), big.NewFloat(k))
		sum.Add(sum, term)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// lnFloat returns ln n to so many significant digits. It takes square roots until x is near 1,
// where ln x = 2(z + z^3/3 + z^5/5 + ...) with z = (x-1)/(x+1).
func (n Number) lnFloat(digits int) *big.Float {
	x := n.toFloat(max(digits, 0) - min(n.lnWeight(), 0))
	one, z, roots := floatLike(x, 1), floatLike(x, 0), 0
	for z.Sub(x, one).Sign() != 0 && z.MantExp(nil) > -reductionBits {
		x.Sqrt(x)
		roots++
	}
	z.Quo(z, x.Add(x, one))
	square, sum, term := new(big.Float).Mul(z, z), new(big.Float).Copy(z), floatLike(z, 0)
	for k := 3.0; !negligible(z, sum); k += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), big.NewFloat(k)))
	}
	return sum.SetMantExp(sum, roots+1)
}
