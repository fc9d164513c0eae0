package json

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// A token is one of the characters {}[],: or one of these.
type token byte

const (
	tokenEnd    token = 0
	tokenString token = '"'
	tokenNumber token = '0'
	tokenTrue   token = 't'
	tokenFalse  token = 'f'
	tokenNull   token = 'n'
)

// lexer holds the current token, which is text[start:end].
type lexer struct {
	text       string
	token      token
	start, end int
	// decodes asks for the characters of each string, which are valid until the next one. That rejects the
	// escapes that stand for no character of a text.
	decodes bool
	str     string
	scratch []byte
}

func isDigit(c byte) bool { return c-'0' <= 9 }
func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }
func isWordByte(c byte) bool {
	return (c|0x20)-'a' < 26 || isDigit(c) || c == '_' || c >= utf8.RuneSelf
}

// skip returns the place of the first byte from i on that is not of a class.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

func (l *lexer) next() error {
	l.start = skip(l.text, l.end, isSpace)
	if l.end = l.start; l.start == len(l.text) {
		l.token = tokenEnd
		return nil
	}
	switch c := l.text[l.start]; {
	case c == '"':
		l.token = tokenString
		return l.string()
	case c == ',' || c == ':' || c == '{' || c == '}' || c == '[' || c == ']':
		l.token, l.end = token(c), l.start+1
		return nil
	case c == '-' || isDigit(c):
		l.token = tokenNumber
		return l.number()
	}
	l.end = max(skip(l.text, l.start, isWordByte), l.start+1)
	if word := l.text[l.start:l.end]; word == "true" || word == "false" || word == "null" {
		l.token = token(word[0])
		return nil
	}
	return l.errToken()
}

func (l *lexer) number() error {
	text, i, valid := l.text, l.start, true
	accept := func(a, b byte) bool {
		found := i < len(text) && (text[i] == a || text[i] == b)
		if found {
			i++
		}
		return found
	}
	digits := func() {
		end := skip(text, i, isDigit)
		i, valid = end, valid && end > i
	}
	if accept('-', '-'); !accept('0', '0') {
		digits()
	}
	if accept('.', '.') {
		digits()
	}
	if accept('e', 'E') {
		accept('+', '-')
		digits()
	}
	if l.end = skip(text, i, isWordByte); !valid || l.end > i {
		return l.errToken()
	}
	return nil
}

func isPlain(c byte) bool { return c >= ' ' && c != '"' && c != '\\' }

func (l *lexer) string() error {
	from := l.start + 1
	if l.end = skip(l.text, from, isPlain); l.end < len(l.text) && l.text[l.end] == '"' {
		l.str, l.end = l.text[from:l.end], l.end+1
		return nil
	}
	l.scratch = l.scratch[:0]
	for {
		if l.decodes {
			l.scratch = append(l.scratch, l.text[from:l.end]...)
		}
		switch {
		case l.end == len(l.text):
			return l.errToken()
		case l.text[l.end] == '"':
			l.str, l.end = string(view(l.scratch)), l.end+1
			return nil
		case l.text[l.end] != '\\':
			return l.errSyntax("Character with value 0x%02x must be escaped.", l.text[l.end])
		}
		r, err := l.escape()
		if err == nil && l.decodes {
			r, err = l.character(r)
			l.scratch = utf8.AppendRune(l.scratch, r)
		}
		if err != nil {
			return err
		}
		from, l.end = l.end, skip(l.text, l.end, isPlain)
	}
}

// take adds a character to the token.
func (l *lexer) take() (string, error) {
	if l.end == len(l.text) {
		return "", l.errToken()
	}
	_, size := utf8.DecodeRuneInString(l.text[l.end:])
	l.end += size
	return l.text[l.end-size : l.end], nil
}

// escape reads a backslash and what belongs to it.
func (l *lexer) escape() (r rune, err error) {
	l.end++
	letter, err := l.take()
	if err != nil {
		return 0, err
	}
	if i := strings.Index(`"\/bfnrt`, letter); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), nil
	}
	if letter != "u" {
		return 0, l.errSyntax(`Escape sequence "\%s" is invalid.`, letter)
	}
	for range 4 {
		digit, err := l.take()
		if err != nil {
			return 0, err
		}
		x, err := strconv.ParseUint(digit, 16, 8)
		if err != nil {
			return 0, l.errSyntax(`"\u" must be followed by four hexadecimal digits.`)
		}
		r = r<<4 | rune(x)
	}
	return r, nil
}

// character returns the character of an escape, for which it may have to read a second one.
func (l *lexer) character(r rune) (_ rune, err error) {
	const firstLowSurrogate = 0xDC00
	isHigh := func(r rune) bool { return utf16.IsSurrogate(r) && r < firstLowSurrogate }
	if r == 0 {
		return 0, l.located(pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`))
	}
	if !utf16.IsSurrogate(r) {
		return r, nil
	}
	var second rune
	switch {
	case !isHigh(r):
	case strings.HasPrefix(l.text[l.end:], `\u`):
		second, err = l.escape()
	case strings.HasPrefix(l.text[l.end:], `\`):
		l.end++
		fallthrough
	default:
		_, err = l.take()
	}
	switch r = utf16.DecodeRune(r, second); {
	case err != nil:
		return 0, err
	case isHigh(second):
		return 0, l.errSyntax("Unicode high surrogate must not follow a high surrogate.")
	case r == utf8.RuneError:
		return 0, l.errSyntax("Unicode low surrogate must follow a high surrogate.")
	}
	return r, nil
}

func (l *lexer) errToken() error {
	return l.errSyntax(`Token "%s" is invalid.`, l.text[l.start:l.end])
}

func (l *lexer) errExpected(what string) error {
	if l.token == tokenEnd {
		return l.errSyntax("The input string ended unexpectedly.")
	}
	return l.errSyntax(`Expected %s, but found "%s".`, what, l.text[l.start:l.end])
}

func (l *lexer) errSyntax(detail string, args ...any) error {
	return l.located(pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...))
}

// located shows the end of the line up to the token.
func (l *lexer) located(err *pgerr.Error) error {
	const shownSize, ellipsis = 49, "..."
	before := l.text[:l.start]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	from := skip(l.text, max(lineStart, l.end-shownSize), func(c byte) bool { return !utf8.RuneStart(c) })
	shown := l.text[lineStart:l.end]
	if from-lineStart > len(ellipsis) {
		shown = ellipsis + l.text[from:l.end]
	}
	if l.end < len(l.text) && l.text[l.end] != '\n' && l.text[l.end] != '\r' {
		shown += ellipsis
	}
	return err.WithContext("JSON data, line %d: %s", 1+strings.Count(before, "\n"), shown)
}
