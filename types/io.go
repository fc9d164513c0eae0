package types

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// AppendText appends the text form of one row, which is not NULL.
func AppendText(dst []byte, style *Style, t *Type, v *Vector, row int32) []byte {
	if v.Kind == KindScaled {
		return v.Number(row).AppendText(dst)
	}
	return t.IO.Format(style, dst, v.Get(row))
}

// AppendBinary appends the binary form of one row, which is not NULL.
func AppendBinary(dst []byte, style *Style, t *Type, v *Vector, row int32) []byte {
	if v.Kind == KindScaled {
		return v.Number(row).AppendWire(dst)
	}
	return SendValue(style, dst, t, v.Get(row))
}

// ParseColumn resets out to the values of texts, which are valid UTF-8 and may be kept. nulls is
// either empty or as long as texts. Numerics are scaled if typmod says that they all fit.
func ParseColumn(style *Style, t *Type, typmod int32, texts []string, nulls []bool, out *Vector) (badRow int, err error) {
	resetColumn(t, len(texts), nulls, out)
	parse := func(text string) (Value, error) { return t.IO.Parse(style, text, typmod) }
	switch t {
	case Numeric:
		return parseNumerics(NumericBounds(typmod), texts, out)
	case Bpchar:
		parse = func(text string) (Value, error) {
			padded, err := FitBpchar(&out.Arena, text, typmod, false)
			return StringValue(padded), err
		}
	}
	return fillColumn(texts, out, parse)
}

// ReceiveColumn is ParseColumn for binary forms.
func ReceiveColumn(style *Style, t *Type, typmod int32, forms []string, nulls []bool, out *Vector) (badRow int, err error) {
	resetColumn(t, len(forms), nulls, out)
	return fillColumn(forms, out, func(form string) (Value, error) { return t.IO.Receive(style, form, typmod) })
}

func resetColumn(t *Type, rows int, nulls []bool, out *Vector) {
	out.Reset(t.Kind, rows)
	for row, null := range nulls {
		if null {
			out.SetNull(int32(row))
		}
	}
}

func fillColumn(texts []string, out *Vector, parse func(string) (Value, error)) (badRow int, err error) {
	switch out.Kind {
	case KindInt32:
		return parseRows(texts, out, parse, func(v Value) int32 { return int32(v.Int) })
	case KindInt64, KindFloat64:
		return parseRows(texts, out, parse, func(v Value) int64 { return v.Int })
	case KindBool:
		return parseRows(texts, out, parse, Value.Bool)
	case KindInt16:
		return parseRows(texts, out, parse, func(v Value) int16 { return int16(v.Int) })
	case KindFloat32:
		return parseRows(texts, out, parse, func(v Value) float32 { return float32(v.Float()) })
	}
	return parseRows(texts, out, parse, func(v Value) string { return v.Str })
}

func parseRows[T Scalar](texts []string, out *Vector, parse func(string) (Value, error), element func(Value) T) (badRow int, err error) {
	values := Values[T](out)
	for row, text := range texts {
		var v Value
		if !out.IsNull(int32(row)) {
			if v, err = parse(text); err != nil {
				return row, err
			}
		}
		values[row] = element(v)
	}
	return 0, nil
}

func parseNumerics(bounds numeric.Bounds, texts []string, out *Vector) (badRow int, err error) {
	if scale, ok := bounds.ScaledAt(); ok {
		out.MakeScaled(scale)
	}
	for row, text := range texts {
		if out.IsNull(int32(row)) {
			continue
		}
		if out.Kind == KindScaled {
			if x, ok := parseScaled(text, bounds.Precision-bounds.Scale, bounds.Scale); ok {
				Values[int64](out)[row] = x
				continue
			}
		}
		n, err := numeric.Parse(text, bounds)
		if err != nil {
			return row, err
		}
		out.SetNumber(int32(row), n)
	}
	return 0, nil
}

// parseScaled is the short cut for a plain number that has at most so many digits before and after its point.
func parseScaled(text string, before, after int) (x int64, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction := len(digits), 0
	for i := range len(digits) {
		if digit := digits[i] - '0'; digit <= 9 {
			x = 10*x + int64(digit)
		} else if digits[i] == '.' && whole == len(digits) {
			whole, fraction = i, len(digits)-i-1
		} else {
			return 0, false
		}
	}
	if whole == 0 || whole > before || fraction > after {
		return 0, false
	}
	if x *= numeric.Pow10(after - fraction); negative {
		x = -x
	}
	return x, true
}

// ValidateText checks that s is UTF-8 and has no NUL.
func ValidateText(s string) error {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		s = s[size:]
	}
	size := 1
	if lead := s[0]; lead >= 0xC0 && lead < 0xF8 {
		size = max(2, int(lead>>4)-0xB)
	}
	return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`,
		fmt.Sprintf("% #x", s[:min(size, len(s))]))
}

// trimBlanks removes the white space that C's isspace knows.
func trimBlanks(s string) string { return strings.Trim(s, " \t\n\v\f\r") }

func errInputSyntax(typeName, text string) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, typeName, text)
}

// checkBinarySize checks that a binary form has the length that its type needs.
func checkBinarySize(data string, size int) error {
	switch {
	case len(data) < size:
		return pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	case len(data) > size:
		return pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	return nil
}

// receiveBits reads a big-endian number that is all of data.
func receiveBits(data string, size int) (x uint64, err error) {
	if err := checkBinarySize(data, size); err != nil {
		return 0, err
	}
	for i := range size {
		x = x<<8 | uint64(data[i])
	}
	return x, nil
}

func sendBits(dst []byte, x uint64, size int) []byte {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(x>>shift))
	}
	return dst
}
