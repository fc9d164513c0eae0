package tsearch

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// A lexer reads the text of a tsvector or a tsquery.
type lexer struct{ typeName, whole, rest string }

func (l *lexer) errSyntax() error {
	return pgerr.New(pgerr.SyntaxError, `syntax error in %s: "%s"`, l.typeName, l.whole)
}

// more skips spaces, and reports whether anything follows.
func (l *lexer) more() bool {
	l.rest = strings.TrimLeftFunc(l.rest, unicode.IsSpace)
	return l.rest != ""
}

func (l *lexer) take(prefix string) (found bool) {
	l.rest, found = strings.CutPrefix(l.rest, prefix)
	return found
}

// number reads digits, of which there may be none. It stops counting at a million.
func (l *lexer) number() (n int, found bool) {
	for ; l.rest != "" && l.rest[0]-'0' <= 9; l.rest = l.rest[1:] {
		n, found = min(n*10+int(l.rest[0]-'0'), 1e6), true
	}
	return n, found
}

// lexeme reads a word that is quoted, or that ends before a space or one of delimiters.
func (l *lexer) lexeme(delimiters string) (string, error) {
	var word []byte
	for quoted := l.take("'"); ; {
		r, size := utf8.DecodeRuneInString(l.rest)
		switch {
		case l.take(`\`):
			if _, size = utf8.DecodeRuneInString(l.rest); size == 0 {
				return "", pgerr.New(pgerr.SyntaxError, `there is no escaped character: "%s"`, l.whole)
			}
		case quoted && size == 0:
			return "", l.errSyntax()
		case quoted && strings.HasPrefix(l.rest, "''"):
			l.rest = l.rest[1:]
		case quoted && l.take("'"), !quoted && len(word) > 0 && (size == 0 || unicode.IsSpace(r) || strings.ContainsRune(delimiters, r)):
			if len(word) == 0 {
				return "", l.errSyntax()
			}
			return string(word), nil
		}
		word, l.rest = append(word, l.rest[:size]...), l.rest[size:]
	}
}

// ParseVector reads the text form.
func ParseVector(text string) (Vector, error) {
	var b Builder
	for l := (lexer{"tsvector", text, text}); l.more(); {
		lexeme, err := l.lexeme(":")
		if err != nil {
			return "", err
		}
		b.Add(lexeme, 0)
		for more := l.take(":"); more; more = l.take(",") {
			at, err := l.position()
			if err != nil {
				return "", err
			}
			b.Add(lexeme, at)
		}
	}
	return b.Finish()
}

func (l *lexer) position() (Position, error) {
	place, found := l.number()
	if !found {
		return 0, l.errSyntax()
	} else if place == 0 {
		return 0, pgerr.New(pgerr.SyntaxError, `wrong position info in tsvector: "%s"`, l.whole)
	}
	var weight Weight
	for ; l.rest != "" && l.rest[0] != ',' && !unicode.IsSpace(rune(l.rest[0])); l.rest = l.rest[1:] {
		switch w, ok := WeightOf(l.rest[0]); {
		case l.rest[0] == '*' && weight == 0:
			weight = 3
		case ok && weight == 0:
			weight = w
		case l.rest[0]-'0' > 9:
			return 0, l.errSyntax()
		}
	}
	return At(place, weight), nil
}

func appendQuoted(dst []byte, lexeme string) []byte {
	dst = append(dst, '\'')
	for _, c := range []byte(lexeme) {
		if dst = append(dst, c); c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
	}
	return append(dst, '\'')
}

// AppendText appends the text form.
func (v Vector) AppendText(dst []byte) []byte {
	for entry := range v.Len() {
		if entry > 0 {
			dst = append(dst, ' ')
		}
		lexeme, positions := v.Entry(entry)
		dst = appendQuoted(dst, lexeme)
		for i := range positions.Len() {
			at := positions.At(i)
			if dst = strconv.AppendInt(append(dst, ":,"[min(i, 1)]), int64(at.Place()), 10); at.Weight() != 0 {
				dst = append(dst, at.Weight().Letter())
			}
		}
	}
	return dst
}

// AppendWire appends the binary form.
func (v Vector) AppendWire(dst []byte) []byte {
	dst = append(dst, v[:4]...)
	for lexeme, positions := range v.All {
		dst = append(binary.BigEndian.AppendUint16(append(append(dst, lexeme...), 0), uint16(positions.Len())), positions...)
	}
	return dst
}

func errWire(typeName string) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid binary form of %s", typeName)
}

// cutLexeme reads a lexeme of a binary form.
func cutLexeme(data string) (lexeme, rest string, ok bool) {
	lexeme, rest, ok = strings.Cut(data, "\x00")
	return lexeme, rest, ok && lexeme != "" && len(lexeme) <= MaxLexeme && utf8.ValidString(lexeme)
}

// ReceiveVector reads the binary form.
func ReceiveVector(data string) (Vector, error) {
	if len(data) < 4 {
		return "", errWire("tsvector")
	}
	var b Builder
	count, data := read32(data), data[4:]
	for range count {
		lexeme, rest, ok := cutLexeme(data)
		if !ok || len(rest) < 2 || read16(rest) > maxPositions || len(rest) < 2+2*read16(rest) {
			return "", errWire("tsvector")
		}
		positions, last := Positions(rest[2:2+2*read16(rest)]), 0
		b.Add(lexeme, 0)
		for i := range positions.Len() {
			if positions.At(i).Place() <= last {
				return "", errWire("tsvector")
			}
			b.Add(lexeme, positions.At(i))
			last = positions.At(i).Place()
		}
		data = rest[2+len(positions):]
	}
	if data != "" {
		return "", errWire("tsvector")
	}
	return b.Finish()
}
