package regex

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escape reads what follows a backslash outside brackets, other than a constraint.
func (p *parser) escape() *node {
	if p.rest == "" {
		p.fail(badEscape)
	}
	if p.syntax == basic && p.seesDigit() && !p.sees("0") {
		return p.reference(int(p.next() - '0'))
	}
	if p.syntax != advanced {
		return p.character(p.next())
	}
	if set := (&charSet{ctype: p.Ctype}); p.classEscape(set) {
		return &node{set: set}
	}
	if number, ok := p.referenceNumber(); ok {
		return p.reference(number)
	}
	return p.character(p.characterEscape())
}

// referenceNumber reads one digit, or several that are the number of a group. Others are octal.
func (p *parser) referenceNumber() (number int, ok bool) {
	digits := p.leading("0123456789", maxCount)
	number, err := strconv.Atoi(digits)
	if err != nil || digits[0] == '0' || len(digits) > 1 && number > len(p.groups) {
		return 0, false
	}
	return number, p.accept(digits)
}

// leading returns the bytes that come next and are in a set, up to a limit.
func (p *parser) leading(set string, limit int) string {
	head := p.rest[:min(limit, len(p.rest))]
	return head[:len(head)-len(strings.TrimLeft(head, set))]
}

// classEscape reads the letter of \d or its like into a set, if one comes next.
func (p *parser) classEscape(set *charSet) bool {
	for i, class := range []class{digitClass, spaceClass, wordClass} {
		if p.accept("dsw"[i : i+1]) {
			set.classes |= 1 << class
			return true
		}
		if p.accept("DSW"[i : i+1]) {
			set.complements |= 1 << class
			return true
		}
	}
	return false
}

func (p *parser) characterEscape() rune {
	const (
		letters, meanings = "abBefnrtv", "\a\b\\\x1b\f\n\r\t\v"
		octal, hex        = "01234567", "0123456789abcdefABCDEF"
	)
	if p.seesDigit() {
		digits := p.leading(octal, 3)
		if len(digits) == 3 && digits[0] > '3' {
			digits = digits[:2]
		}
		return p.code(digits, 8, 1)
	}
	atEnd := p.rest == ""
	switch r := p.next(); {
	case strings.ContainsRune(letters, r):
		return rune(meanings[strings.IndexRune(letters, r)])
	case r == 'c' && p.rest != "":
		return p.next() & 0x1F
	case r == 'u':
		return p.code(p.leading(hex, 4), 16, 4)
	case r == 'U':
		return p.code(p.leading(hex, 8), 16, 8)
	case r == 'x':
		return p.code(p.leading(hex, maxCount), 16, 1)
	case !atEnd && (r >= utf8.RuneSelf || !isAlpha(r)):
		return r
	}
	p.fail(badEscape)
	return 0
}

// code reads digits, which come next, as the number of a character.
func (p *parser) code(digits string, base, minDigits int) rune {
	const maxCode = 0x7FFFFFFE
	r, err := strconv.ParseInt(digits, base, 32)
	if p.accept(digits); err != nil || len(digits) < minDigits || r > maxCode {
		p.fail(badEscape)
	}
	return rune(r)
}

func (p *parser) complement(set *charSet) *charSet {
	if set.negated = true; p.stopAtNewline {
		set.ranges = append(set.ranges, charRange{'\n', '\n'})
	}
	return set
}

func (p *parser) brackets() *charSet {
	set := &charSet{foldCase: p.foldCase, ctype: p.Ctype}
	if p.accept("^") {
		p.complement(set)
	}
	for first := true; p.fault == "" && (first || !p.accept("]")); first = false {
		if !first && p.seesRange() {
			p.fail(badRange)
		}
		low, single := p.member(set)
		if !single {
			continue
		}
		high := low
		if p.seesRange() && p.accept("-") {
			if p.sees("[:") || p.sees("[=") {
				p.fail(badRange)
			}
			if high, single = p.member(set); p.rest == "" {
				p.fail(badBrackets)
			} else if !single || high < low {
				p.fail(badRange)
			}
		}
		set.ranges = append(set.ranges, charRange{low, high})
	}
	return set
}

func (p *parser) seesRange() bool { return p.sees("-") && !p.sees("-]") }

// member reads a character that may bound a range, or else adds a class to the set.
func (p *parser) member(set *charSet) (_ rune, single bool) {
	switch {
	case p.rest == "":
		p.fail(badBrackets)
	case p.accept("[."):
		return p.element(p.nameUpTo(".]")), true
	case p.accept("[="):
		r := p.element(p.nameUpTo("=]"))
		set.ranges = append(set.ranges, charRange{r, r})
	case p.accept("[:"):
		p.namedClass(set, p.nameUpTo(":]"))
	case p.syntax != advanced || !p.accept(`\`):
		return p.next(), true
	case !p.classEscape(set):
		if _, ok := p.referenceNumber(); ok {
			p.fail(badEscape)
		}
		return p.characterEscape(), true
	}
	return 0, false
}

func (p *parser) nameUpTo(closing string) (name string) {
	if name, p.rest, _ = strings.Cut(p.rest, closing); p.rest == "" {
		p.fail(badBrackets)
	}
	return name
}

func (p *parser) namedClass(set *charSet, name string) {
	if p.foldCase && (name == "lower" || name == "upper") {
		name = "alpha"
	}
	for class, c := range classes {
		if c.name == name {
			set.classes |= 1 << class
			return
		}
	}
	p.fail(badClass)
}

// elementNames are POSIX's names for the ASCII characters other than letters, in order. A slash parts synonyms.
const elementNames = `NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab FF/form-feed
	CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS IS3/GS IS2/RS IS1/US
	space exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis
	right-parenthesis asterisk plus-sign comma hyphen/hyphen-minus period/full-stop slash/solidus
	zero one two three four five six seven eight nine colon semicolon less-than-sign equals-sign greater-than-sign
	question-mark commercial-at left-square-bracket backslash/reverse-solidus right-square-bracket
	circumflex/circumflex-accent underscore/low-line grave-accent left-brace/left-curly-bracket vertical-line
	right-brace/right-curly-bracket tilde DEL`

func (p *parser) element(name string) (r rune) {
	if runes := []rune(name); len(runes) == 1 {
		return runes[0]
	}
	for names := range strings.FieldsSeq(elementNames) {
		for unicode.IsLetter(r) {
			r++
		}
		if slices.Contains(strings.Split(names, "/"), name) {
			return r
		}
		r++
	}
	p.fail(badElement)
	return 0
}
