package parser

import (
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// Token is a token of a procedural language that has SQL's lexical rules.
type Token struct{ token }

// Start is the byte offset of the token, and End that of what follows it.
func (t Token) Start() int { return t.start }

// End is the byte offset after the token.
func (t Token) End() int { return t.end() }

// Text is the token as it was written. It is empty at the end of the text.
func (t Token) Text() string { return t.text }

// Is reports whether t is the given keyword or symbol.
func (t Token) Is(text string) bool { return t.is(text) }

// IsName reports whether t is a keyword, an identifier or a parameter such as $1.
func (t Token) IsName() bool { return t.kind == word || t.kind == quotedName }

// IsString reports whether t is a string constant.
func (t Token) IsString() bool { return t.kind == plainString || t.kind == otherString }

// Name returns the identifier that a name stands for.
func (t Token) Name() string {
	if t.kind == quotedName {
		return types.ClipName(strings.ReplaceAll(strings.TrimSuffix(t.text[1:], `"`), `""`, `"`))
	}
	return types.ClipName(strings.Map(foldASCII, t.text))
}

// Tokens reads such tokens. A copy goes on from the same place.
type Tokens struct{ scanner }

// Tokenize starts to read a text.
func Tokenize(text string) Tokens { return Tokens{scanner{sql: text}} }

// Next returns the next token.
func (s *Tokens) Next() Token {
	s.skipBlanks()
	start, kind := s.pos, operator
	switch {
	case s.startsWith(':', '='), s.startsWith('.', '.'):
		s.pos += 2
	case s.at(0) == '$' && isDigit(s.at(1)):
		s.pos++
		s.skipWhile(isDigit)
		kind = word
	default:
		kind = s.scan()
		if dot := strings.IndexByte(s.sql[start:s.pos], '.'); kind == number && dot > 0 && strings.HasPrefix(s.sql[start+dot:], "..") {
			s.pos = start + dot
		}
	}
	return Token{token{kind, start, s.sql[start:s.pos]}}
}
