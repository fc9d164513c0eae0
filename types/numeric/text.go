package numeric

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// digitBufferSize holds the digits of any 128-bit magnitude.
const digitBufferSize = 48

func (n Number) String() string { return string(n.AppendText(nil)) }

// AppendText appends the text form.
func (n Number) AppendText(dst []byte) []byte {
	if n.isNegative() {
		dst = append(dst, '-')
	}
	switch {
	case n.IsNaN():
		return append(dst, "NaN"...)
	case n.IsInfinite():
		return append(dst, "Infinity"...)
	case n.scale == 0:
		return n.mag.appendDigits(dst)
	}
	var buf [digitBufferSize]byte
	digits := n.mag.appendDigits(buf[:0])
	point := len(digits) - n.Scale()
	if point <= 0 {
		return append(appendZeros(append(dst, "0."...), -point), digits...)
	}
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}

// Parse reads the text form and fits the value to the bounds.
func Parse(text string, b Bounds) (Number, error) {
	n, ok := parsePlain(text)
	if ok {
		return n.Fit(b)
	}
	s := strings.Trim(text, " \t\n\v\f\r")
	if strings.EqualFold(s, "nan") {
		return NaN(), nil
	}
	s, negative := cutSign(s)
	var err error
	switch {
	case strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity"):
		n, ok = Infinity(1), true
	case HasRadixPrefix(s):
		n, ok, err = parseRadix(s)
	default:
		n, ok, err = parseDecimal(s, b)
	}
	if err != nil {
		return Number{}, err
	}
	if !ok {
		return Number{}, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, text)
	}
	if negative {
		n = n.Neg()
	}
	return n.Fit(b)
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

// parsePlain reads the commonest form: a few digits, perhaps with a sign and a point.
func parsePlain(s string) (n Number, ok bool) {
	s, negative := cutSign(s)
	if s == "" || s == "." || len(s) > maxPower64 {
		return Number{}, false
	}
	mag, scale := uint64(0), -1
	for i := range len(s) {
		if digit := s[i] - '0'; digit <= 9 {
			mag = mag*10 + uint64(digit)
		} else if s[i] == '.' && scale < 0 {
			scale = len(s) - 1 - i
		} else {
			return Number{}, false
		}
	}
	return finite(negative, small(mag), max(scale, 0)), true
}

// HasRadixPrefix reports whether s starts as a hexadecimal, octal or binary integer does.
func HasRadixPrefix(s string) bool {
	return len(s) > 1 && s[0] == '0' && strings.IndexByte("xXoObB", s[1]) >= 0
}

func parseRadix(s string) (n Number, ok bool, err error) {
	if len(s) > 8*MaxIntegerDigits { // too long even in binary, with an underscore after each digit
		return Number{}, false, errOverflow()
	}
	x, ok := new(big.Int).SetString(s, 0)
	if !ok {
		return Number{}, false, nil
	}
	return finite(false, fromBig(x), 0), true, nil
}

// CutDigits splits s after its leading decimal digits, and drops single underscores between them.
func CutDigits(s string) (digits, rest string) {
	isDigit := func(i int) bool { return i < len(s) && s[i]-'0' <= 9 }
	end := 0
	for isDigit(end) {
		if end++; isDigit(end+1) && s[end] == '_' {
			end++
		}
	}
	return strings.ReplaceAll(s[:end], "_", ""), s[end:]
}

func parseDecimal(s string, b Bounds) (n Number, ok bool, err error) {
	whole, s := CutDigits(s)
	var fraction string
	if strings.HasPrefix(s, ".") {
		fraction, s = CutDigits(s[1:])
	}
	exponent, ok := parseExponent(s)
	if !ok || whole == "" && fraction == "" {
		return Number{}, false, nil
	}
	if max(exponent, -exponent) > math.MaxInt32/2 {
		return Number{}, false, errOverflow()
	}
	digits, scale := strings.TrimLeft(whole+fraction, "0"), len(fraction)-int(exponent)
	if scale > MaxScale && b.Precision > 0 { // rounding will not look this far
		digits, scale = digits[:max(len(digits)-(scale-MaxScale), 0)], MaxScale
	}
	if scale > MaxScale || digits != "" && len(digits)-scale > MaxIntegerDigits {
		return Number{}, false, errOverflow()
	}
	return finite(false, parseDigits(digits).shift(max(-scale, 0)), max(scale, 0)), true, nil
}

func parseExponent(s string) (exponent int64, ok bool) {
	if s == "" || s[0]|0x20 != 'e' {
		return 0, s == ""
	}
	s, negative := cutSign(s[1:])
	digits, rest := CutDigits(s)
	exponent, _ = strconv.ParseInt(digits, 10, 64) // if out of range, the largest integer
	if negative {
		exponent = -exponent
	}
	return exponent, digits != "" && rest == ""
}

// parseDigits reads by halves, so that a long number costs little more than one product.
func parseDigits(digits string) magnitude {
	if len(digits) <= maxPower64 {
		n, _ := parsePlain(digits)
		return n.mag
	}
	half := len(digits) / 2
	return parseDigits(digits[:half]).shift(len(digits) - half).add(parseDigits(digits[half:]))
}
