// Package template implements the templates of to_char, to_date and to_timestamp for dates, times
// and intervals.
//
// Invariants:
//   - Any text is a template: what is no pattern is a literal. A Template never changes.
//   - Names are English, as under the C locale, so the modifier TM only drops their padding.
//   - Every error is a *pgerr.Error, in PostgreSQL's words.
//
// This package is internal to pgcalf; its API may change.
package template

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// maxLength bounds a template, whose compiled form and whose output are many times larger.
const maxLength = 1 << 20

// Template is a compiled template.
type Template struct{ items []item }

// item is a pattern with its modifiers, or one character.
type item struct {
	pattern
	text       string // as written, without modifiers
	letters    letterCase
	fill       bool // FM
	translated bool // TM
	quoted     bool
	ordinal    letterCase
	delimited  bool // no digit is due after it, so a number may have any length
}

type letterCase uint8

const (
	upper letterCase = iota + 1
	lower
	capitalised
)

// Compile reads a template.
func Compile(text string) (Template, error) {
	if len(text) > maxLength {
		return Template{}, pgerr.New(pgerr.ProgramLimitExceeded, "date/time format template is too long").
			WithDetail("It may have at most %d bytes.", maxLength)
	}
	var items []item
	for text != "" {
		var next item
		if text, next.fill = cutModifier(text, "FM", "fm"); !next.fill {
			text, next.translated = cutModifier(text, "TM", "tm")
		}
		if next.pattern, next.letters = findPattern(text); next.name == "" {
			items, text = appendLiteral(items, text)
			continue
		}
		next.text, text = text[:len(next.name)], text[len(next.name):]
		switch suffix := text[:min(2, len(text))]; suffix {
		case "TH":
			next.ordinal, text = upper, text[2:]
		case "th":
			next.ordinal, text = lower, text[2:]
		case "SP": // PostgreSQL accepts it, and spells nothing
			text = text[2:]
		}
		items = append(items, next)
	}
	for i := range items {
		items[i].delimited = items[i].ordinal != 0 || i+1 == len(items) || !items[i+1].startsWithDigit()
	}
	return Template{items}, nil
}

func cutModifier(text, upper, lower string) (rest string, found bool) {
	if rest, found = strings.CutPrefix(text, upper); found {
		return rest, true
	}
	return strings.CutPrefix(text, lower)
}

// appendLiteral takes one character, or all those of a quoted string.
func appendLiteral(items []item, text string) (_ []item, rest string) {
	quoted := strings.HasPrefix(text, `"`)
	take := func(f field) {
		_, size := utf8.DecodeRuneInString(text)
		items, text = append(items, item{pattern: pattern{field: f}, text: text[:size], quoted: quoted}), text[size:]
	}
	switch {
	case text == "":
	case quoted:
		for text = text[1:]; text != "" && text[0] != '"'; take(character) {
			if text[0] == '\\' && len(text) > 1 {
				text = text[1:]
			}
		}
		text = strings.TrimPrefix(text, `"`)
	case strings.HasPrefix(text, `\"`):
		text = text[1:]
		take(separator)
	case isSeparator(text[0]):
		take(separator)
	default:
		take(character)
	}
	return items, text
}

func (it *item) startsWithDigit() bool {
	return it.field >= firstNumber || it.field == character && isDigit(it.text[0])
}

const spaces = " \t\n\v\f\r"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isSeparator reports whether c is white space or ASCII punctuation.
func isSeparator(c byte) bool {
	return strings.IndexByte(spaces+"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", c) >= 0
}
