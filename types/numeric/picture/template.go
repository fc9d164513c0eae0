// Package picture writes and reads numbers by the templates of to_char and to_number, in the C locale.
//
// Invariants:
//   - A Template is immutable, so one compilation serves any number of values and goroutines.
//   - Time and output are linear in the lengths of the template and the value.
//
// This package is internal to pgcalf; its API may change.
package picture

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// pattern is a kind of item in a template.
type pattern uint8

const (
	literal pattern = iota
	nine
	zero
	point
	separator
	currency
	anchoredSign // S
	minus        // MI
	plus         // PL
	eitherSign   // SG
	brackets     // PR
	roman
	ordinal
	shift
	exponent
	fillMode
	blank
	reserved // accepted, and without effect, as in PostgreSQL
)

// spellings has each name before any that is its prefix. A name is all in one case.
var spellings = [...]struct {
	upper, lower string
	pattern
}{
	{"9", "9", nine}, {"0", "0", zero}, {".", ".", point}, {",", ",", separator}, {"D", "d", point}, {"G", "g", separator},
	{"FM", "fm", fillMode}, {"L", "l", currency}, {"MI", "mi", minus}, {"PL", "pl", plus}, {"PR", "pr", brackets},
	{"SG", "sg", eitherSign}, {"SP", "sp", reserved}, {"S", "s", anchoredSign}, {"RN", "rn", roman}, {"TH", "th", ordinal},
	{"V", "v", shift}, {"EEEE", "eeee", exponent}, {"B", "b", blank}, {"C", "c", reserved},
}

type item struct {
	pattern
	lower bool
	char  rune // of a literal
}

// Template is a compiled template.
type Template struct {
	items []item
	used  uint32 // a bit for each pattern

	whole, fraction, shifted int // digits: before the point, after it, and after V
	// Zeros are written from the digit firstZero on, unless it is -1, and up to lastZero at least.
	firstZero, lastZero int
	// signAt is how many digits precede S, or -1 if the point does.
	signAt int
}

// maxLength bounds a template, in bytes, so that no result passes the size of a value.
const maxLength = 1 << 24

// Compile checks a template.
func Compile(text string) (*Template, error) {
	if len(text) > maxLength {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "a number's template cannot be longer than %d bytes", maxLength)
	}
	t := &Template{firstZero: -1, signAt: -1}
	for quoted := false; text != ""; {
		if next, rest, ok := cutPattern(text); ok && !quoted {
			if err := t.conflict(next.pattern); err != nil {
				return nil, err
			}
			t.add(next)
			text = rest
			continue
		}
		if text[0] == '"' {
			quoted, text = !quoted, text[1:]
			continue
		}
		if text[0] == '\\' && len(text) > 1 && (quoted || text[1] == '"') {
			text = text[1:]
		}
		char, size := utf8.DecodeRuneInString(text)
		t.items, text = append(t.items, item{char: char}), text[size:]
	}
	return t, nil
}

func cutPattern(text string) (_ item, rest string, ok bool) {
	for _, s := range spellings {
		if strings.HasPrefix(text, s.upper) || strings.HasPrefix(text, s.lower) {
			return item{pattern: s.pattern, lower: text[0] >= 'a'}, text[len(s.upper):], true
		}
	}
	return item{}, text, false
}

// has reports whether the template has any of the patterns.
func (t *Template) has(patterns ...pattern) bool {
	for _, p := range patterns {
		if t.used&(1<<p) != 0 {
			return true
		}
	}
	return false
}

func (t *Template) add(next item) {
	switch p := next.pattern; {
	case p == nine && t.has(shift):
		t.shifted++
	case (p == nine || p == zero) && t.has(point):
		t.fraction++
	case p == nine || p == zero:
		if p == zero && t.firstZero < 0 {
			t.firstZero = t.whole
		}
		t.whole++
	case p == anchoredSign && !t.has(point):
		t.signAt = t.whole
	case p == blank && t.whole+t.fraction > 0:
		return
	}
	if next.pattern == zero {
		t.lastZero = t.whole + t.fraction
	}
	t.items, t.used = append(t.items, next), t.used|1<<next.pattern
}

// conflict says why a pattern cannot follow those so far, or returns nil.
func (t *Template) conflict(p pattern) error {
	var problem string
	switch {
	case p == exponent && t.has(exponent):
		problem = `cannot use "EEEE" twice`
	case t.has(exponent):
		problem = `"EEEE" must be the last pattern used`
	case p == exponent && t.has(blank, fillMode, anchoredSign, brackets, minus, plus, eitherSign, roman, shift):
		return pgerr.New(pgerr.SyntaxError, `"EEEE" is incompatible with other formats`).
			WithDetail(`"EEEE" may only be used together with digit and decimal point patterns.`)
	case p == nine && t.has(brackets):
		problem = `"9" must be ahead of "PR"`
	case p == zero && t.has(brackets):
		problem = `"0" must be ahead of "PR"`
	case p == point && t.has(point):
		problem = "multiple decimal points"
	case p == point && t.has(shift), p == shift && t.has(point):
		problem = `cannot use "V" and decimal point together`
	case p == anchoredSign && t.has(anchoredSign):
		problem = `cannot use "S" twice`
	case p == anchoredSign && t.has(minus, plus, eitherSign, brackets):
		problem = `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case p == minus && t.has(anchoredSign):
		problem = `cannot use "S" and "MI" together`
	case p == plus && t.has(anchoredSign):
		problem = `cannot use "S" and "PL" together`
	case p == eitherSign && t.has(anchoredSign):
		problem = `cannot use "S" and "SG" together`
	case p == brackets && t.has(anchoredSign, minus, plus, eitherSign):
		problem = `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	default:
		return nil
	}
	return pgerr.New(pgerr.SyntaxError, "%s", problem)
}
