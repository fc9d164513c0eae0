package numeric

import (
	"cmp"
	"math"
	"strconv"

	"github.com/pgcalf/pgcalf/pgerr"
)

// The limits of a value, and of a column's declared precision and scale.
const (
	MaxIntegerDigits = 131072
	MaxScale         = 16383
	MaxPrecision     = 1000
)

// Number is a numeric value. The zero Number is 0.
type Number struct {
	mag   magnitude
	scale int32
	sign  byte
}

// NaN returns the value that is not a number. It equals itself, and is above all others.
func NaN() Number { return Number{sign: signNaN} }

// Infinity returns the infinity with the sign of its argument.
func Infinity(sign int) Number {
	if sign < 0 {
		return Number{sign: signNegativeInfinity}
	}
	return Number{sign: signInfinity}
}

func finite(negative bool, mag magnitude, scale int) Number {
	if negative && !mag.isZero() {
		return Number{mag, int32(scale), signNegative}
	}
	return Number{mag, int32(scale), signPositive}
}

// FromInt returns an integer.
func FromInt(x int64) Number { return FromInt128(x>>63, uint64(x), 0) }

// FromInt128 returns a two's complement integer divided by 10^scale.
func FromInt128(hi int64, lo uint64, scale int16) Number {
	mag := magnitude{hi: uint64(hi), lo: lo}
	if hi < 0 {
		return Number{magnitude{}.sub(mag), int32(scale), signNegative}
	}
	return Number{mag, int32(scale), signPositive}
}

// FromScaled returns a value given in the scaled form.
func FromScaled(x int64, scale int16) Number {
	if x == ScaledNaN {
		return NaN()
	}
	return FromInt128(x>>63, uint64(x), scale)
}

// FromFloat returns f, rounded to so many significant digits.
func FromFloat(f float64, digits int) Number {
	var buf [32]byte
	n, _ := Parse(string(strconv.AppendFloat(buf[:0], f, 'g', digits, 64)), Bounds{}) // every float is a valid numeric
	return n
}

// Decode returns a value given in the encoded form.
func Decode(encoded string) Number {
	return Number{loadMagnitude(encoded[headerSize:]), int32(encoded[1]) | int32(encoded[2])<<8, encoded[0]}
}

// Append appends the encoded form. It does not allocate if dst has room for Size more bytes.
func (n Number) Append(dst []byte) []byte {
	return n.mag.appendBytes(append(dst, n.sign, byte(n.scale), byte(n.scale>>8)))
}

// Size is the room that Append needs, a little more than it uses.
func (n Number) Size() int { return headerSize + max(16, n.mag.bitLen()/8+8) }

// Encode returns the encoded form.
func (n Number) Encode() string {
	var buf [32]byte
	return string(n.Append(buf[:0]))
}

// Scaled returns the scaled form at n's own scale, if n is NaN or fits.
func (n Number) Scaled() (x int64, ok bool) {
	switch n.sign {
	case signPositive:
		x = int64(n.mag.lo)
	case signNegative:
		x = -int64(n.mag.lo)
	default:
		return ScaledNaN, n.IsNaN()
	}
	return x, n.mag.is64() && n.mag.lo <= MaxScaled
}

// Int64 rounds n to an integer, if it is finite and that fits.
func (n Number) Int64() (x int64, ok bool) {
	mag := n.rescale(0, halfUp).mag
	if n.sign == signNegative {
		return -int64(mag.lo), mag.is64() && mag.lo <= 1<<63
	}
	return int64(mag.lo), n.IsFinite() && mag.is64() && mag.lo <= math.MaxInt64
}

// Float returns the nearest float of 32 or 64 bits, unless n is out of that type's range.
func (n Number) Float(bitSize int) (f float64, ok bool) {
	if x, fits := n.Scaled(); fits && bitSize == 64 && max(x, -x) < 1<<53 && n.scale <= maxPower64 {
		return float64(x) / float64(pow10(n.Scale()).lo), true // both are exact, so it rounds once
	}
	f, err := strconv.ParseFloat(n.String(), bitSize)
	return f, err == nil && (f != 0 || n.IsZero())
}

// Scale is the number of digits shown after the point.
func (n Number) Scale() int { return int(n.scale) }

// IsFinite reports whether n is neither NaN nor an infinity.
func (n Number) IsFinite() bool { return n.sign <= signNegative }

// IsNaN reports whether n is NaN.
func (n Number) IsNaN() bool { return n.sign == signNaN }

// IsInfinite reports whether n is either infinity.
func (n Number) IsInfinite() bool { return n.sign >= signInfinity }

// IsZero reports whether n is zero, at any scale.
func (n Number) IsZero() bool { return n.sign == signPositive && n.mag.isZero() }

func (n Number) isNegative() bool { return n.sign == signNegative || n.sign == signNegativeInfinity }

// Sign returns -1, 0 or 1. NaN counts as positive.
func (n Number) Sign() int {
	switch {
	case n.isNegative():
		return -1
	case n.IsZero():
		return 0
	}
	return 1
}

// signRanks orders the signs.
var signRanks = [...]byte{signNegativeInfinity: 0, signNegative: 1, signPositive: 2, signInfinity: 3, signNaN: 4}

// Compare returns -1, 0 or 1 as n is below, equal to or above m.
func (n Number) Compare(m Number) int {
	if n.sign != m.sign {
		return cmp.Compare(signRanks[n.sign], signRanks[m.sign])
	}
	a, b, _ := align(n, m)
	if n.sign == signNegative {
		return b.compare(a)
	}
	return a.compare(b)
}

// Compare compares two values in the encoded form.
func Compare(a, b string) int { return Decode(a).Compare(Decode(b)) }

// align returns both magnitudes at the larger scale.
func align(n, m Number) (a, b magnitude, scale int) {
	scale = max(n.Scale(), m.Scale())
	return n.mag.shift(scale - n.Scale()), m.mag.shift(scale - m.Scale()), scale
}

// integerDigits counts the digits before the point. Below 0.1 it is negative.
func (n Number) integerDigits() int { return n.mag.digits() - n.Scale() }

// Checked returns n, unless it has too many digits before the point.
func (n Number) Checked() (Number, error) {
	if n.mag.wide != nil && n.mag.bitLen() > 3*MaxIntegerDigits && n.integerDigits() > MaxIntegerDigits {
		return Number{}, errOverflow()
	}
	return n, nil
}

func errOverflow() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
}
