package collation

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Ctype is which characters are letters, and how their case is mapped. Ctypes are stored.
type Ctype uint8

// The C library maps a character at a time. ICU's mappings are Unicode's full ones, in which ß becomes SS.
const (
	Unicode Ctype = iota
	ASCII
	Turkish
	Full
	FullTurkish
)

// Lower returns a function that makes text lower case, for one goroutine.
func (c Ctype) Lower() func(string) string {
	switch c {
	case Unicode:
		return strings.ToLower
	case Full, FullTurkish:
		return cases.Lower(c.language()).String
	}
	return func(s string) string { return strings.Map(c.toLower, s) }
}

// Upper is Lower for upper case.
func (c Ctype) Upper() func(string) string {
	switch c {
	case Unicode:
		return strings.ToUpper
	case Full, FullTurkish:
		return cases.Upper(c.language()).String
	}
	return func(s string) string { return strings.Map(c.toUpper, s) }
}

// Title is Lower for words that start with a capital. isAlphanumeric tells the C library's words.
func (c Ctype) Title(isAlphanumeric func(rune) bool) func(string) string {
	if c == Full || c == FullTurkish {
		return cases.Title(c.language()).String
	}
	return func(s string) string {
		inWord := false
		return strings.Map(func(r rune) rune {
			continues := inWord
			if inWord = c.Classifies(r) && isAlphanumeric(r); continues {
				return c.toLower(r)
			}
			return c.toUpper(r)
		}, s)
	}
}

// Classifies reports whether a character can have a class and a case.
func (c Ctype) Classifies(r rune) bool { return c != ASCII || r < utf8.RuneSelf }

func (c Ctype) toLower(r rune) rune {
	return c.convert(unicode.LowerCase, r, unicode.TurkishCase.ToLower)
}
func (c Ctype) toUpper(r rune) rune {
	return c.convert(unicode.UpperCase, r, unicode.TurkishCase.ToUpper)
}

func (c Ctype) convert(to int, r rune, turkish func(rune) rune) rune {
	switch {
	case c == Turkish:
		return turkish(r)
	case c.Classifies(r):
		return unicode.To(to, r)
	}
	return r
}

func (c Ctype) language() language.Tag {
	if c == FullTurkish {
		return language.Turkish
	}
	return language.Und
}
