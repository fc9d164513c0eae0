package picture

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// reading gathers a number from text. Like PostgreSQL's, it passes over what does not fit the template.
type reading struct {
	*Template
	rest     string
	sign     byte // a space until one is read
	number   []byte
	digits   int
	decimals int // -1 before the point
}

// Read returns the number that text shows by the template.
func (t *Template) Read(text string) (numeric.Number, error) {
	switch {
	case t.has(exponent):
		return numeric.Number{}, pgerr.New(pgerr.FeatureNotSupported, `"EEEE" not supported for input`)
	case t.has(roman):
		return numeric.Number{}, pgerr.New(pgerr.FeatureNotSupported, `"RN" not supported for input`)
	}
	r := reading{Template: t, rest: text, sign: ' ', number: make([]byte, 1, usualDigits), decimals: -1}
	for _, it := range t.items {
		if r.rest == "" {
			break
		}
		r.item(it.pattern)
	}
	r.number[0] = r.sign
	scale := max(r.decimals, 0)
	bounds := numeric.Bounds{Precision: t.whole + t.shifted + scale, Scale: scale}
	n, err := numeric.Parse(strings.TrimSuffix(string(r.number), "."), bounds)
	if err == nil && bounds.Precision == 0 && !n.IsZero() { // which Parse takes for no bounds at all
		return n, pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow")
	}
	if err != nil || !t.has(shift) {
		return n, err
	}
	factor, err := numeric.FromInt(10).Pow(numeric.FromInt(int64(-t.shifted)))
	if err != nil {
		return n, err
	}
	return n.Mul(factor)
}

func (r *reading) item(p pattern) {
	switch p {
	case literal:
		r.skip()
	case nine, zero, point:
		r.slot(p)
	case separator:
		if !r.has(fillMode) {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case currency:
		r.skipDecoration()
	case ordinal:
		if !r.has(point) {
			r.skipDecoration()
			r.skipDecoration()
		}
	case minus, plus, eitherSign:
		if took := p != plus && r.takeSign('-', '-') || p != minus && r.takeSign('+', '+'); !took {
			r.skipDecoration()
		}
	}
}

func (r *reading) skip() {
	_, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
}

// skipDecoration skips a character unless it could be part of a number.
func (r *reading) skipDecoration() {
	if r.rest != "" && !strings.Contains("0123456789.,+-", r.rest[:1]) {
		r.skip()
	}
}

func (r *reading) takeSign(written, meant byte) bool {
	if r.rest == "" || r.rest[0] != written {
		return false
	}
	r.sign, r.rest = meant, r.rest[1:]
	return true
}

func (r *reading) takePlainSign() bool { return r.takeSign('-', '-') || r.takeSign('+', '+') }

// slot reads one byte for a digit or the point, and any space or sign that is next to it.
func (r *reading) slot(p pattern) {
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.sign == ' ' && r.digits == 0 && p != point && !r.takePlainSign() && r.has(brackets) {
		r.takeSign('<', '-')
	}
	if r.rest == "" {
		return
	}
	c, taken := r.rest[0], true
	switch r.rest = r.rest[1:]; {
	case isDigit(c) && r.decimals == r.fraction:
		return
	case isDigit(c):
		if r.digits++; r.decimals >= 0 {
			r.decimals++
		}
	case c == '.' && r.has(point) && r.decimals < 0:
		r.decimals = 0
	default:
		taken = false
	}
	if taken {
		r.number = append(r.number, c)
	}
	switch {
	case r.sign != ' ' || r.digits == 0:
	case taken && r.has(anchoredSign):
		r.takePlainSign()
	case !taken && (c == '-' || c == '+') && r.has(minus, plus, eitherSign):
		r.sign = c
	}
}
