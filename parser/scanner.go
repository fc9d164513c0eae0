package parser

import "strings"

type tokenKind uint8

const (
	endOfText   tokenKind = iota
	word                  // a keyword or an unquoted name
	quotedName            // "name"
	plainString           // 'text', in one piece
	otherString           // any other string constant, or anything left unterminated
	number
	operator    // "::" included
	punctuation // any other single byte
)

type token struct {
	kind  tokenKind
	start int
	text  string
}

func (t token) end() int { return t.start + len(t.text) }

// is reports whether t is the given keyword or symbol.
func (t token) is(text string) bool {
	return len(t.text) == len(text) && strings.EqualFold(t.text, text)
}

// A scanner finds the same boundaries between tokens as PostgreSQL's lexer, but reports no errors:
// those are the grammar's to find.
type scanner struct {
	sql string
	pos int
	// signsEnd is the end of a run of + and - that was cut off an operator. Each is a token.
	signsEnd int
	// escapesEverywhere is set while standard_conforming_strings is off.
	escapesEverywhere bool
}

func (s *scanner) peek() token {
	ahead := *s
	return ahead.next()
}

func (s *scanner) next() token {
	s.skipBlanks()
	start := s.pos
	kind := s.scan()
	return token{kind, start, s.sql[start:s.pos]}
}

// at returns the byte that is offset past the position, or 0 at the end.
func (s *scanner) at(offset int) byte {
	if s.pos+offset < len(s.sql) {
		return s.sql[s.pos+offset]
	}
	return 0
}

func (s *scanner) startsWith(a, b byte) bool { return s.at(0) == a && s.at(1) == b }

func (s *scanner) skipWhile(belongs func(byte) bool) {
	for s.pos < len(s.sql) && belongs(s.sql[s.pos]) {
		s.pos++
	}
}

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isLetter(c byte) bool   { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isAlnum(c byte) bool    { return isLetter(c) || isDigit(c) }
func isNewline(c byte) bool  { return c == '\n' || c == '\r' }
func isSpace(c byte) bool    { return c == ' ' || c == '\t' || c == '\f' || isNewline(c) }
func isOperator(c byte) bool { return strings.IndexByte("+-*/<>=~!@#%^&|`?", c) >= 0 }

func (s *scanner) skipBlanks() {
	for s.skipSpacesAndLineComments(); s.startsWith('/', '*'); s.skipSpacesAndLineComments() {
		s.skipBlockComment()
	}
}

func (s *scanner) skipSpacesAndLineComments() {
	for s.skipWhile(isSpace); s.startsWith('-', '-'); s.skipWhile(isSpace) {
		s.skipWhile(func(c byte) bool { return !isNewline(c) })
	}
}

func (s *scanner) skipBlockComment() {
	s.pos += 2
	for depth := 1; depth > 0 && s.pos < len(s.sql); s.pos++ {
		if s.startsWith('/', '*') {
			depth++
			s.pos++
		} else if s.startsWith('*', '/') {
			depth--
			s.pos++
		}
	}
}

func (s *scanner) scan() tokenKind {
	switch c := s.at(0); {
	case s.pos == len(s.sql):
		return endOfText
	case c|0x20 == 'e' && s.at(1) == '\'':
		s.pos++
		s.scanString(true)
		return otherString
	case isLetter(c):
		s.skipWhile(func(c byte) bool { return isAlnum(c) || c == '$' })
		return word
	case isDigit(c) || c == '.' && isDigit(s.at(1)):
		s.scanNumber()
		return number
	case c == '\'':
		return s.scanString(s.escapesEverywhere)
	case c == '"':
		s.scanQuoted('"', false)
		return quotedName
	case c == '$' && s.scanDollarString():
		return otherString
	case s.startsWith(':', ':'):
		s.pos += 2
		return operator
	case isOperator(c):
		s.scanOperator()
		return operator
	}
	s.pos++
	return punctuation
}

func (s *scanner) scanNumber() {
	digits := func(c byte) bool { return isDigit(c) || c == '_' }
	if s.pos > 0 && s.sql[s.pos-1] == '$' && isDigit(s.at(0)) { // In $1.x the dot is not a decimal point.
		s.skipWhile(digits)
		return
	}
	if s.at(0) == '0' && strings.IndexByte("xob", s.at(1)|0x20) >= 0 {
		s.skipWhile(isAlnum)
		return
	}
	if s.skipWhile(digits); s.at(0) == '.' {
		s.pos++
		s.skipWhile(digits)
	}
	if s.at(0)|0x20 == 'e' && (isDigit(s.at(1)) || (s.at(1) == '+' || s.at(1) == '-') && isDigit(s.at(2))) {
		s.pos += 2
		s.skipWhile(digits)
	}
}

// scanString scans a constant and the pieces that continue it on later lines.
func (s *scanner) scanString(escapes bool) tokenKind {
	for kind := plainString; ; kind = otherString {
		if !s.scanQuoted('\'', escapes) {
			return otherString
		}
		end := s.pos
		if s.skipSpacesAndLineComments(); s.at(0) != '\'' || !strings.ContainsAny(s.sql[end:s.pos], "\r\n") {
			s.pos = end
			return kind
		}
	}
}

func (s *scanner) scanQuoted(quote byte, escapes bool) (closed bool) {
	for s.pos++; s.pos < len(s.sql); s.pos++ {
		if c := s.sql[s.pos]; c == quote && s.at(1) != quote {
			s.pos++
			return true
		} else if c == quote || c == '\\' && escapes {
			s.pos++
		}
	}
	s.pos = len(s.sql)
	return false
}

func (s *scanner) scanDollarString() bool {
	length := 1
	for isLetter(s.at(length)) || length > 1 && isDigit(s.at(length)) {
		length++
	}
	if s.at(length) != '$' {
		return false
	}
	tag := s.sql[s.pos : s.pos+length+1]
	_, rest, _ := strings.Cut(s.sql[s.pos+len(tag):], tag)
	s.pos = len(s.sql) - len(rest)
	return true
}

// scanOperator follows the rule that lets a+-1 work: an operator made only of SQL's own symbols
// does not end in a sign.
func (s *scanner) scanOperator() {
	start := s.pos
	if s.pos++; start < s.signsEnd {
		return
	}
	for isOperator(s.at(0)) && !s.startsWith('-', '-') && !s.startsWith('/', '*') {
		s.pos++
	}
	if run := s.sql[start:s.pos]; len(run) > 1 && !strings.ContainsAny(run, "~!@#%^&|`?") {
		s.signsEnd = s.pos
		s.pos = start + max(1, len(strings.TrimRight(run, "+-")))
	}
}
