package protocol

import (
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

type tokenKind uint8

const (
	end        tokenKind = iota
	bareWord             // as it was written: a keyword is in capitals
	quotedName           // in double quotes
	literal              // in single quotes
	number
	position
	symbol
	unterminated
)

type token struct {
	kind tokenKind
	text string
}

// scan cuts the first token off a text.
func scan(s string) (_ token, rest string) {
	s = strings.TrimLeft(s, " \t\n\r\f\v")
	if s == "" {
		return token{}, ""
	}
	if high := span(s, isHex); high > 0 && high < len(s) && s[high] == '/' {
		if low := span(s[high+1:], isHex); low > 0 {
			return token{position, s[:high+1+low]}, s[high+1+low:]
		}
	}
	kind, n := symbol, 1
	switch c := s[0]; {
	case c == '"':
		return scanQuoted(quotedName, s)
	case c == '\'':
		return scanQuoted(literal, s)
	case isDigit(c):
		kind, n = number, span(s, isDigit)
	case isLetter(c):
		kind, n = bareWord, span(s, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' })
	}
	return token{kind, s[:n]}, s[n:]
}

func scanQuoted(kind tokenKind, s string) (_ token, rest string) {
	quote := s[:1]
	for i := 1; i < len(s); i++ {
		if s[i] != s[0] {
			continue
		}
		if i++; i == len(s) || s[i] != s[0] {
			return token{kind, strings.ReplaceAll(s[1:i-1], quote+quote, quote)}, s[i:]
		}
	}
	return token{kind: unterminated}, ""
}

func span(s string, belongs func(byte) bool) (n int) {
	for n < len(s) && belongs(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

// name returns the identifier that a word or a quoted name stands for.
func (t token) name() string {
	if t.kind == quotedName {
		return types.ClipName(t.text)
	}
	return types.ClipName(strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, t.text))
}
