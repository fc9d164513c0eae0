// Package token is the default parser of text search, which splits text into words, numbers,
// addresses and markup.
//
// Invariant: every byte is in one token, except that a URL or a hyphenated word is followed by its parts.
//
// This package is internal to pgcalf; its API may change.
package token

import "unicode"

// Type is a row of ts_token_type.
type Type uint8

// The types.
const (
	ASCIIWord Type = iota + 1
	Word
	NumWord
	Email
	URL
	Host
	Scientific
	Version
	NumPart
	Part
	ASCIIPart
	Blank
	Tag
	Protocol
	NumHWord
	ASCIIHWord
	HWord
	URLPath
	File
	Float
	Int
	Uint
	Entity
	Last = Entity
)

var names = [...][2]string{
	ASCIIWord: {"asciiword", "Word, all ASCII"}, Word: {"word", "Word, all letters"}, NumWord: {"numword", "Word, letters and digits"},
	Email: {"email", "Email address"}, URL: {"url", "URL"}, Host: {"host", "Host"},
	Scientific: {"sfloat", "Scientific notation"}, Version: {"version", "Version number"},
	NumPart: {"hword_numpart", "Hyphenated word part, letters and digits"}, Part: {"hword_part", "Hyphenated word part, all letters"},
	ASCIIPart: {"hword_asciipart", "Hyphenated word part, all ASCII"},
	Blank:     {"blank", "Space symbols"}, Tag: {"tag", "XML tag"}, Protocol: {"protocol", "Protocol head"},
	NumHWord: {"numhword", "Hyphenated word, letters and digits"}, ASCIIHWord: {"asciihword", "Hyphenated word, all ASCII"},
	HWord: {"hword", "Hyphenated word, all letters"}, URLPath: {"url_path", "URL path"}, File: {"file", "File or path name"},
	Float: {"float", "Decimal notation"}, Int: {"int", "Signed integer"}, Uint: {"uint", "Unsigned integer"}, Entity: {"entity", "XML entity"},
}

// Alias is the name that SQL uses.
func (t Type) Alias() string { return names[t][0] }

// Description says what the type is.
func (t Type) Description() string { return names[t][1] }

// Named returns the type with an alias, or 0.
func Named(alias string) Type {
	for t := ASCIIWord; t <= Last; t++ {
		if t.Alias() == alias {
			return t
		}
	}
	return 0
}

// Token is a part of a text.
type Token struct {
	Type Type
	Text string
}

func isDigit(r rune) bool       { return '0' <= r && r <= '9' }
func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isASCIIAlnum(r rune) bool  { return isASCIILetter(r) || isDigit(r) }

func isLetter(r rune) bool {
	return isASCIILetter(r) || r > unicode.MaxASCII && unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Other_Alphabetic)
}

// IsAlnum reports whether the C library takes a character for a letter or a digit.
func IsAlnum(r rune) bool { return isDigit(r) || isLetter(r) }

// inWord allows marks too, which cannot begin a word.
func inWord(r rune) bool {
	return IsAlnum(r) || r > unicode.MaxASCII && unicode.In(r, unicode.M, unicode.Cf)
}
