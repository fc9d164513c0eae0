package regex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/types/collation"
)

// charSet is what one character of a pattern stands for.
type charSet struct {
	ranges               []charRange
	classes, complements uint16 // a bit for each class
	foldCase, negated    bool
	ctype                collation.Ctype
}

type charRange struct{ low, high rune }

func (s *charSet) has(r rune) bool { return s.lists(r) != s.negated }

func (s *charSet) lists(r rune) bool {
	if s.inRanges(r) {
		return true
	}
	if !s.ctype.Classifies(r) {
		return s.complements != 0
	}
	for other := unicode.SimpleFold(r); s.foldCase && other != r; other = unicode.SimpleFold(other) {
		if (unicode.ToLower(other) == r || unicode.ToUpper(other) == r) && s.ctype.Classifies(other) && s.inRanges(other) {
			return true
		}
	}
	for class := 0; (s.classes|s.complements)>>class != 0; class++ {
		if s.classes>>class&1 != 0 && classes[class].has(r) || s.complements>>class&1 != 0 && !classes[class].has(r) {
			return true
		}
	}
	return false
}

func (s *charSet) inRanges(r rune) bool {
	return slices.ContainsFunc(s.ranges, func(c charRange) bool { return c.low <= r && r <= c.high })
}

// only returns the set's character, if it plainly has just one.
func (s *charSet) only() (_ rune, ok bool) {
	if s == nil || len(s.ranges) != 1 || s.classes|s.complements != 0 || s.foldCase || s.negated {
		return 0, false
	}
	c := s.ranges[0]
	return c.low, c.low == c.high
}

// class is an index in classes.
type class uint8

const digitClass, spaceClass, wordClass class = 0, 1, 2

// classes are those of the locale C.UTF-8.
var classes = [...]struct {
	name string
	has  func(rune) bool
}{
	{"digit", isDigit},
	{"space", isSpace},
	{"word", isWord},
	{"alpha", isAlpha},
	{"alnum", isAlnum},
	{"lower", func(r rune) bool {
		return unicode.ToUpper(r) != r || unicode.In(r, unicode.Ll, unicode.Other_Lowercase)
	}},
	{"upper", func(r rune) bool {
		return unicode.ToLower(r) != r || unicode.In(r, unicode.Lu, unicode.Other_Uppercase)
	}},
	{"xdigit", func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) }},
	{"ascii", func(r rune) bool { return r < utf8.RuneSelf }},
	{"blank", func(r rune) bool { return r == ' ' || r == '\t' }},
	{"cntrl", unicode.IsControl},
	{"print", isPrint},
	{"graph", isGraph},
	{"punct", func(r rune) bool { return isGraph(r) && !isAlnum(r) }},
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isAlnum(r rune) bool { return isAlpha(r) || isDigit(r) }
func isWord(r rune) bool  { return r == '_' || isAlnum(r) }
func isGraph(r rune) bool { return isPrint(r) && !isSpace(r) }
func isPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }

// isSpace leaves out "next line" and the spaces that forbid a break.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00A0\u2007\u202F", r)
}

func isAlpha(r rune) bool {
	return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}
