package picture

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/types/numeric"
)

// usualDigits is the room that most numbers need, which is taken on the stack.
const usualDigits = 48

// AppendNumber appends a numeric as the template shows it.
func (t *Template) AppendNumber(dst []byte, n numeric.Number) (_ []byte, err error) {
	var buf [usualDigits]byte
	switch {
	case t.has(exponent):
		return t.appendScientific(dst, n)
	case t.has(roman):
		x, ok := n.Int64()
		if !ok {
			x = 0
		}
		return t.appendRoman(dst, x), nil
	}
	if n, err = n.Shift(t.shifted); err != nil {
		return dst, err
	}
	if n, err = n.Round(t.fraction); err != nil {
		return dst, err
	}
	return t.fill(dst, n.AppendText(buf[:0]), t.fraction)
}

// AppendFloat appends a float, of which only so many digits mean anything.
func (t *Template) AppendFloat(dst []byte, x float64, precision int) ([]byte, error) {
	var buf [usualDigits]byte
	finite := !math.IsNaN(x) && !math.IsInf(x, 0)
	switch {
	case t.has(exponent) && !finite:
		return t.appendNoExponent(dst), nil
	case t.has(exponent):
		if !math.Signbit(x) {
			dst = append(dst, ' ')
		}
		return strconv.AppendFloat(dst, x, 'e', t.fraction, 64), nil
	case t.has(roman):
		return t.AppendNumber(dst, numeric.FromFloat(math.RoundToEven(x), precision))
	}
	x *= math.Pow10(t.shifted)
	whole := len(appendFixed(buf[:0], math.Abs(x), 0))
	fraction := max(0, min(t.fraction, precision-whole))
	return t.fill(dst, appendFixed(buf[:0], x, fraction), fraction)
}

func appendFixed(dst []byte, x float64, fraction int) []byte {
	if math.IsInf(x, 0) {
		return numeric.Infinity(int(math.Copysign(1, x))).AppendText(dst)
	}
	return strconv.AppendFloat(dst, x, 'f', fraction, 64)
}

// appendScientific rounds the significand once the exponent is chosen, so it may reach 10, as in PostgreSQL.
func (t *Template) appendScientific(dst []byte, n numeric.Number) (_ []byte, err error) {
	if !n.IsFinite() {
		return t.appendNoExponent(dst), nil
	}
	var buf [usualDigits]byte
	power := 0
	if !n.IsZero() {
		text := n.Abs().AppendText(buf[:0])
		if power = wholeDigits(text) - bytes.IndexAny(text, "123456789"); power > 0 {
			power--
		}
	}
	if n, err = n.Shift(-power); err != nil {
		return dst, err
	}
	if n, err = n.Round(t.fraction); err != nil {
		return dst, err
	}
	if n.Sign() >= 0 {
		dst = append(dst, ' ')
	}
	dst = append(n.AppendText(dst), 'e', signOf(power < 0))
	if power = max(power, -power); power < 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(power), 10), nil
}

// appendNoExponent is for NaN and the infinities.
func (t *Template) appendNoExponent(dst []byte) []byte {
	return appendOverflow(append(dst, ' '), t.whole, t.fraction+len("e+00"))
}

func appendOverflow(dst []byte, whole, fraction int) []byte {
	return appendRepeated(append(appendRepeated(dst, '#', whole), '.'), '#', fraction)
}

func appendRepeated(dst []byte, c byte, n int) []byte {
	for range n {
		dst = append(dst, c)
	}
	return dst
}

func wholeDigits(text []byte) int {
	whole, _, _ := bytes.Cut(text, []byte{'.'})
	return len(whole)
}

func signOf(negative bool) byte {
	if negative {
		return '-'
	}
	return '+'
}

const romanWidth, maxRoman = 15, 3999

// appendRoman fills a template that has RN, in which no digit or sign is written.
func (t *Template) appendRoman(dst []byte, x int64) []byte {
	for _, it := range t.items {
		switch it.pattern {
		case literal:
			dst = utf8.AppendRune(dst, it.char)
		case roman:
			var buf [romanWidth]byte
			numeral := appendNumeral(buf[:0], x, it.lower)
			if !t.has(fillMode) {
				dst = appendRepeated(dst, ' ', romanWidth-len(numeral))
			}
			dst = append(dst, numeral...)
		case separator, minus, plus:
			dst = t.appendPadding(dst)
		case currency:
			dst = append(dst, ' ')
		}
	}
	return dst
}

func appendNumeral(dst []byte, x int64, lower bool) []byte {
	if x < 1 || x > maxRoman {
		return appendRepeated(dst, '#', romanWidth)
	}
	letters := "??MDCLXVI" // ten, five and one of each power of ten overlap
	if lower {
		letters = "??mdclxvi"
	}
	for power := int64(1000); power > 0; power, letters = power/10, letters[2:] {
		switch digit, ten, five, one := int(x/power%10), letters[0], letters[1], letters[2]; digit {
		case 9:
			dst = append(dst, one, ten)
		case 4:
			dst = append(dst, one, five)
		default:
			dst = appendRepeated(appendRepeated(dst, five, digit/5), one, digit%5)
		}
	}
	return dst
}
