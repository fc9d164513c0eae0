package types

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// The decimal digits that each float type always preserves.
const Float4Digits, Float8Digits = 6, 15

type floatIO struct {
	name   string
	bits   int
	digits int
}

func (io *floatIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	s := strings.ToLower(trimBlanks(text))
	if s == "nan" || s == "+nan" || s == "-nan" {
		return FloatValue(quietNaN()), nil
	}
	exponentMark := "e"
	if strings.Contains(s, "0x") {
		if exponentMark = "p"; !strings.Contains(s, exponentMark) {
			s += "p0"
		}
	}
	f, err := strconv.ParseFloat(s, io.bits)
	if errors.Is(err, strconv.ErrSyntax) || strings.Contains(s, "_") {
		return Value{}, errInputSyntax(io.name, text)
	}
	if mantissa, _, _ := strings.Cut(s, exponentMark); err != nil || f == 0 && strings.Trim(mantissa, "+-0x.") != "" {
		return Value{}, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, trimBlanks(text), io.name)
	}
	return FloatValue(f), nil
}

// quietNaN has the bits that PostgreSQL sends, which math.NaN does not.
func quietNaN() float64 { return math.Float64frombits(0x7FF8 << 48) }

func (io *floatIO) Format(style *Style, dst []byte, v Value) []byte {
	f := v.Float()
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case style.ExtraFloatDigits <= 0:
		return strconv.AppendFloat(dst, f, 'g', max(io.digits+style.ExtraFloatDigits, 1), 64)
	case size == 0 || size >= io.round(1e-4) && size < math.Pow10(io.digits):
		return strconv.AppendFloat(dst, f, 'f', -1, io.bits)
	}
	text := strconv.AppendFloat(dst, f, 'e', -1, io.bits)
	for places := 0; size > 1 && !io.identifies(text[len(dst):], f); places++ {
		text = strconv.AppendFloat(dst, f, 'e', places, 64)
	}
	return text
}

func (io *floatIO) round(f float64) float64 {
	if io.bits == 32 {
		return float64(float32(f))
	}
	return f
}

// identifies reports whether text is strictly nearer to f than to any other float. The shortest
// text of a large float may lie halfway to a neighbour, and PostgreSQL does not print such a one.
func (io *floatIO) identifies(text []byte, f float64) bool {
	precision := uint(53)
	if io.bits == 32 {
		precision = 24
	}
	exact, _, err := big.ParseFloat(string(text), 10, 1100, big.ToNearestEven) // holds any float's integer part
	if err != nil || exact.MinPrec() == precision+1 {
		return false
	}
	nearest, _ := exact.SetPrec(precision).Float64()
	return nearest == f
}

func (io *floatIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	x, err := receiveBits(data, io.bits/8)
	if io.bits == 32 {
		return FloatValue(float64(math.Float32frombits(uint32(x)))), err
	}
	return FloatValue(math.Float64frombits(x)), err
}

func (io *floatIO) Send(dst []byte, v Value) []byte {
	if io.bits == 32 {
		return sendBits(dst, uint64(math.Float32bits(float32(v.Float()))), 4)
	}
	return sendBits(dst, uint64(v.Int), 8)
}

type numericIO struct{}

func (numericIO) Parse(_ *Style, text string, typmod int32) (Value, error) {
	n, err := numeric.Parse(text, NumericBounds(typmod))
	return NumericValue(n), err
}

func (numericIO) Format(_ *Style, dst []byte, v Value) []byte {
	return numeric.Decode(v.Str).AppendText(dst)
}

func (numericIO) Receive(_ *Style, data string, typmod int32) (Value, error) {
	if err := checkBinarySize(data, numeric.BinarySize(data)); err != nil {
		return Value{}, err
	}
	n, err := numeric.ParseBinary(data, NumericBounds(typmod))
	return NumericValue(n), err
}

func (numericIO) Send(dst []byte, v Value) []byte { return numeric.Decode(v.Str).AppendWire(dst) }
