package parser

import (
	"math"
	"strconv"
	"strings"
)

// LiteralKind is the type that PostgreSQL gives a constant by its spelling.
type LiteralKind byte

// The kinds of literal.
const (
	Int4Literal LiteralKind = iota + 1
	Int8Literal
	NumericLiteral
	StringLiteral
)

// Literal is a constant in a statement's text.
type Literal struct {
	Kind     LiteralKind
	Location int32  // as in its A_Const
	Text     string // a string's value, or a number with its sign
	Int      int64
}

// Shape is a text with its literals taken out. Two texts with equal keys have the same tokens apart
// from the literals' values. A Shape can be reused, and then allocates nothing.
type Shape struct {
	Key      []byte
	Literals []Literal
}

// Scan finds the shape of a text that holds no NUL.
func (shape *Shape) Scan(sql string) {
	shape.Key, shape.Literals = shape.Key[:0], shape.Literals[:0]
	var previous token
	copied := 0
	s := scanner{sql: sql}
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		if t.kind == operator && t.text == "-" && expectsOperand(previous) {
			t = s.withSign(t)
		}
		if t.kind != number && t.kind != plainString || previous.end() == t.start && isPrefix(previous) {
			continue
		}
		if literal, ok := literalOf(t); ok && !isAlnum(s.at(0)) {
			shape.Key = append(append(shape.Key, sql[copied:t.start]...), 0, byte(literal.Kind))
			shape.Literals = append(shape.Literals, literal)
			copied = t.end()
		}
	}
	shape.Key = append(shape.Key, sql[copied:]...)
}

func expectsOperand(previous token) bool {
	return previous.kind == operator || previous.text == "(" || previous.text == ","
}

// isPrefix reports whether t changes the meaning of a constant that touches it: $1, x'ff', U&'a'.
func isPrefix(t token) bool {
	return t.kind == word || t.kind == number || t.text == "$" || t.text == "&" || t.text == "."
}

// withSign joins a minus to the number that touches it, as the grammar does unless a cast binds tighter.
func (s *scanner) withSign(minus token) token {
	ahead := *s
	digits := ahead.next()
	if digits.kind != number || digits.start != minus.end() || ahead.peek().text == "::" {
		return minus
	}
	*s = ahead
	return token{number, minus.start, s.sql[minus.start:s.pos]}
}

func literalOf(t token) (literal Literal, ok bool) {
	literal = Literal{Kind: NumericLiteral, Location: int32(t.start), Text: t.text}
	if t.kind == plainString {
		literal.Kind, literal.Text = StringLiteral, t.value()
		return literal, true
	}
	if strings.ContainsFunc(t.text, func(c rune) bool { return c > '9' }) { // an exponent, a radix or a separator
		return literal, false
	}
	if strings.IndexByte(t.text, '.') >= 0 {
		return literal, true
	}
	if n, err := strconv.ParseInt(t.text, 10, 64); err == nil {
		if literal.Kind, literal.Int = Int8Literal, n; n >= math.MinInt32 && n <= math.MaxInt32 {
			literal.Kind = Int4Literal
		}
	}
	return literal, true
}
