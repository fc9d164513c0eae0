package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/collation"
)

type syntax uint8

const (
	advanced syntax = iota
	extended
	basic
	literal
)

// Options is what flags, and letters at the start of a pattern, can set. The zero Options are the defaults.
type Options struct {
	Ctype              collation.Ctype
	syntax             syntax
	foldCase, expanded bool
	stopAtNewline      bool // . and [^x] do not match a newline
	anchorAtNewline    bool // ^ and $ match beside one
}

// Set applies the letter of a flag, and reports whether there is such a flag.
func (o *Options) Set(letter rune) bool {
	if letter == 'e' {
		letter = 'b' // as in PostgreSQL, where only (?e) selects the extended syntax
	}
	return o.setEmbedded(letter)
}

func (o *Options) setEmbedded(letter rune) bool {
	switch letter {
	case 'b':
		o.syntax = basic
	case 'e':
		o.syntax = extended
	case 'q':
		o.syntax = literal
	case 'c', 'i':
		o.foldCase = letter == 'i'
	case 't', 'x':
		o.expanded = letter == 'x'
	case 's', 'p', 'w', 'n', 'm':
		o.stopAtNewline, o.anchorAtNewline = letter != 's' && letter != 'w', letter != 's' && letter != 'p'
	default:
		return false
	}
	return true
}

// readPrefixes applies the director and the options that a pattern starts with, and returns the rest.
func (o *Options) readPrefixes(pattern string) (string, error) {
	if o.syntax == literal {
		if o.expanded || o.stopAtNewline || o.anchorAtNewline {
			return "", badArgument.err()
		}
		return pattern, nil
	}
	if director, ok := strings.CutPrefix(pattern, "***"); ok && director != "" {
		switch pattern = director[1:]; director[0] {
		case '=':
			o.syntax = literal
		case ':':
			o.syntax = advanced
		case '?':
			return "", badPattern.err()
		default:
			return "", badQuantifier.err()
		}
	}
	letters, ok := strings.CutPrefix(pattern, "(?")
	if first, _ := utf8.DecodeRuneInString(letters); !ok || o.syntax != advanced || !isAlpha(first) {
		return pattern, nil
	}
	letters, pattern, closed := strings.Cut(letters, ")")
	if !closed || strings.ContainsFunc(letters, func(letter rune) bool { return !o.setEmbedded(letter) }) {
		return "", badOption.err()
	}
	return pattern, nil
}

// fault is what is wrong with a pattern.
type fault string

const (
	badArgument   fault = "invalid argument to regex function"
	badPattern    fault = "invalid regexp (reg version 0.8)"
	badOption     fault = "invalid embedded option"
	badEscape     fault = `invalid escape \ sequence`
	badQuantifier fault = "quantifier operand invalid"
	badCount      fault = "invalid repetition count(s)"
	badBraces     fault = "braces {} not balanced"
	badBrackets   fault = "brackets [] not balanced"
	badParens     fault = "parentheses () not balanced"
	badRange      fault = "invalid character range"
	badClass      fault = "invalid character class"
	badElement    fault = "invalid collating element"
	badReference  fault = "invalid backreference number"
	tooComplex    fault = "regular expression is too complex"
)

func (f fault) err() error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", f)
}
