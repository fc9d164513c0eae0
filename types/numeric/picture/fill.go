package picture

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// layout is where a number lies in a template's slots: the places of its digits and its point.
type layout struct {
	*Template
	text     []byte // without a sign
	negative bool

	unused int // slots before the text
	shown  int // the first slot that is not blank
	kept   int // the length of the text without the zeros that fill mode drops
	// bareFraction says that the text starts with a zero before the point, which is left out.
	bareFraction bool

	opening, closing byte // the signs next to the digits, or 0
	first, last      int  // the slots that they are next to
}

// fill appends the template with a number in it, given as text with so many decimal places.
func (t *Template) fill(dst, text []byte, fraction int) ([]byte, error) {
	l := layout{Template: t}
	l.text, l.negative = bytes.CutPrefix(text, []byte{'-'})
	l.place(fraction)
	l.chooseSigns()

	slot, afterDigit := 0, false
	for _, it := range t.items {
		switch it.pattern {
		case literal:
			dst = utf8.AppendRune(dst, it.char)
		case nine, zero, point:
			if slot == l.first && l.opening != 0 {
				dst = append(dst, l.opening)
			}
			if slot-l.unused >= len(l.text) && !l.drops(slot, it.pattern) {
				return dst, nil // PostgreSQL ends where the digits do
			}
			if dst, afterDigit = l.appendSlot(dst, slot, it.pattern); slot == l.last && l.closing != 0 {
				dst = append(dst, l.closing)
			}
			slot++
		case separator:
			dst = l.appendIf(dst, afterDigit, ',')
		case currency:
			dst = append(dst, ' ')
		case minus:
			dst = l.appendIf(dst, l.negative, '-')
		case plus:
			dst = l.appendIf(dst, !l.negative, '+')
		case eitherSign:
			dst = append(dst, signOf(l.negative))
		case ordinal:
			if l.negative || l.text[0] == '#' || t.has(point) {
				continue
			}
			if last := l.text[len(l.text)-1]; !isDigit(last) {
				return dst, pgerr.New(pgerr.InvalidTextRepresentation, `"%s" is not a number`, string(l.text))
			}
			dst = append(dst, ordinalSuffix(l.text, it.lower)...)
		}
	}
	return dst, nil
}

func (l *layout) place(fraction int) {
	whole := l.whole + l.shifted
	if l.unused = whole - wholeDigits(l.text); l.unused < 0 {
		l.text, l.unused = appendOverflow(nil, whole, fraction), 0
	}
	if l.shown = l.unused; l.firstZero >= 0 {
		l.shown = min(l.shown, l.firstZero)
	}
	if l.last = whole + fraction - 1; l.has(point) {
		l.last++
	}
	l.bareFraction = l.firstZero < 0 && l.text[0] == '0' && fraction > 0
	if l.kept = math.MaxInt; l.has(fillMode) && l.has(point) && wholeDigits(l.text) < len(l.text) {
		l.kept = max(len(bytes.TrimRight(l.text, "0")), min(len(l.text), l.lastZero-l.unused+1))
	}
	if l.first = l.shown; l.skipsZero(l.first) {
		l.first++
	}
}

func (l *layout) chooseSigns() {
	switch {
	case l.has(minus, eitherSign):
	case l.has(anchoredSign) && l.signAt >= 0 && l.signAt != l.whole+l.shifted:
		l.opening = signOf(l.negative)
	case l.has(anchoredSign):
		l.closing = signOf(l.negative)
	case l.negative && l.has(brackets):
		l.opening, l.closing = '<', '>'
	case l.negative:
		l.opening = '-'
	case l.has(fillMode):
	case l.has(brackets):
		l.opening, l.closing = ' ', ' '
	default:
		l.opening = ' '
	}
}

// skipsZero reports whether a slot is that of the zero in 0.5, and shows none. One does if fill mode leaves no other digit.
func (l *layout) skipsZero(slot int) bool {
	return l.bareFraction && slot == l.unused && l.kept > len("0.")
}

// drops reports whether fill mode leaves out a slot at the end.
func (l *layout) drops(slot int, p pattern) bool { return slot-l.unused >= l.kept && p != zero }

func (l *layout) appendSlot(dst []byte, slot int, p pattern) (_ []byte, isDigit bool) {
	switch {
	case slot < l.shown || l.skipsZero(slot):
		return l.appendPadding(dst), false
	case slot < l.unused:
		return append(dst, '0'), true
	case l.drops(slot, p):
		return dst, false
	}
	c := l.text[slot-l.unused]
	return append(dst, c), c != '.' && (!l.bareFraction || slot > l.unused)
}

func (t *Template) appendIf(dst []byte, wanted bool, c byte) []byte {
	if wanted {
		return append(dst, c)
	}
	return t.appendPadding(dst)
}

func (t *Template) appendPadding(dst []byte) []byte {
	if t.has(fillMode) {
		return dst
	}
	return append(dst, ' ')
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func ordinalSuffix(digits []byte, lower bool) string {
	suffixes, last := "THSTNDRD", int(digits[len(digits)-1]-'0')
	if lower {
		suffixes = "thstndrd"
	}
	if last > 3 || len(digits) > 1 && digits[len(digits)-2] == '1' {
		last = 0
	}
	return suffixes[2*last : 2*last+2]
}
