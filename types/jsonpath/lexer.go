package jsonpath

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	symbolToken
	wordToken
	stringToken
	variableToken
	integerToken
	decimalToken
)

type token struct {
	kind tokenKind
	text string // without quotes and escapes
	near string // what PostgreSQL quotes in a syntax error
}

type lexer struct {
	rest string
	token
}

const (
	blanks        = " \t\n\r\f"
	delimiters    = blanks + `?%$.[]{}()|&!=<>@#,*:-+/\"`
	decimalDigits = "0123456789"
	hexDigits     = decimalDigits + "abcdefABCDEF"
)

func errSyntax(problem, near string) error {
	if near == "" {
		return pgerr.New(pgerr.SyntaxError, "%s at end of jsonpath input", problem)
	}
	return pgerr.New(pgerr.SyntaxError, `%s at or near "%s" of jsonpath input`, problem, strings.ToValidUTF8(near, ""))
}

// span counts the leading bytes of s that are in a set.
func span(s, set string) int { return len(s) - len(strings.TrimLeft(s, set)) }

func hasAt(s string, i int, set string) bool { return i < len(s) && strings.IndexByte(set, s[i]) >= 0 }

func wordLength(s string) (n int) {
	for n < len(s) && !hasAt(s, n, delimiters) {
		n++
	}
	return n
}

func (l *lexer) take(kind tokenKind, length int) {
	l.token, l.rest = token{kind, l.rest[:length], l.rest[:length]}, l.rest[length:]
}

func (l *lexer) advance() error {
	for l.rest = strings.TrimLeft(l.rest, blanks); strings.HasPrefix(l.rest, "/*"); {
		_, after, closed := strings.Cut(l.rest[2:], "*/")
		if !closed {
			return errSyntax("unexpected end of comment", "")
		}
		l.rest = strings.TrimLeft(after, blanks)
	}
	switch s := l.rest; {
	case s == "":
		l.take(endToken, 0)
	case s[0] == '"':
		return l.quoted(stringToken, s[1:])
	case strings.HasPrefix(s, `$"`):
		return l.quoted(variableToken, s[2:])
	case s[0] == '$' && wordLength(s[1:]) > 0:
		l.take(variableToken, 1+wordLength(s[1:]))
		l.text = l.text[1:]
	case hasAt(s, 0, decimalDigits) || s[0] == '.' && hasAt(s, 1, decimalDigits):
		return l.number()
	case s[0] == '\\' || !hasAt(s, 0, delimiters):
		return l.word()
	default:
		l.symbol()
	}
	return nil
}

func (l *lexer) symbol() {
	switch l.rest[:min(2, len(l.rest))] {
	case "&&", "||", "**", "<=", ">=", "==", "!=":
		l.take(symbolToken, 2)
	case "<>":
		l.take(symbolToken, 2)
		l.text = "!="
	default:
		l.take(symbolToken, 1)
	}
}

// skipDigits passes the digits at s[i:], and single underscores between them.
func skipDigits(s string, i int, digits string) int {
	for hasAt(s, i, digits) {
		if i++; hasAt(s, i, "_") && hasAt(s, i+1, digits) {
			i++
		}
	}
	return i
}

// radixLength is the length of the hexadecimal, octal or binary integer that s starts with, or 0.
func radixLength(s string) int {
	for _, radix := range [...]struct{ letters, digits string }{{"xX", hexDigits}, {"oO", "01234567"}, {"bB", "01"}} {
		if s[0] == '0' && hasAt(s, 1, radix.letters) && hasAt(s, 2, radix.digits) {
			return skipDigits(s, 2, radix.digits)
		}
	}
	return 0
}

// number reads what starts with a digit. The longest reading wins, even if that is a word.
func (l *lexer) number() error {
	s, kind, end := l.rest, integerToken, 1
	if s[0] != '0' {
		end = skipDigits(s, 0, decimalDigits)
	}
	if hasAt(s, end, ".") {
		kind, end = decimalToken, skipDigits(s, end+1, decimalDigits)
	}
	if hasAt(s, end, "eE") {
		exponent := end + 1
		if hasAt(s, exponent, "+-") {
			exponent++
		}
		if hasAt(s, exponent, decimalDigits) {
			kind, end = decimalToken, skipDigits(s, exponent, decimalDigits)
		} else if exponent > end+1 {
			return errSyntax("invalid numeric literal", s[:exponent])
		}
	}
	switch radix, word := radixLength(s), wordLength(s); {
	case radix > 0 && radix == word:
		l.take(integerToken, radix)
	case word > end+1:
		return l.word()
	case wordLength(s[end:]) > 0:
		return errSyntax("trailing junk after numeric literal", s[:end+1])
	default:
		l.take(kind, end)
	}
	return nil
}

func (l *lexer) word() error {
	text, err := l.unescape(wordLength)
	l.token = token{wordToken, text, l.rest[:span(l.rest, blanks)]}
	return err
}

func (l *lexer) quoted(kind tokenKind, body string) error {
	l.rest = body
	text, err := l.unescape(func(s string) int { return max(0, strings.IndexAny(s, `"\`)) })
	if err != nil {
		return err
	}
	if !hasAt(l.rest, 0, `"`) {
		return errSyntax("unterminated quoted string", "")
	}
	l.token, l.rest = token{kind, text, `"`}, l.rest[1:]
	return nil
}

// unescape reads runs of plain characters, and the escapes between them.
func (l *lexer) unescape(plainLength func(string) int) (string, error) {
	var text []byte
	for {
		length := plainLength(l.rest)
		if text, l.rest = append(text, l.rest[:length]...), l.rest[length:]; !hasAt(l.rest, 0, `\`) {
			return string(text), nil
		}
		r, err := l.escape()
		if err != nil {
			return "", err
		}
		if r == 0 {
			return "", pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
				WithDetail(`\u0000 cannot be converted to text.`)
		}
		text = utf8.AppendRune(text, r)
	}
}

func (l *lexer) escape() (rune, error) {
	s := l.rest
	switch {
	case len(s) == 1 || s[1] == '\n':
		return 0, errSyntax("unexpected end after backslash", `\`)
	case s[1] == 'u':
		return l.unicodeEscape()
	case s[1] == 'x':
		if count := span(s[2:min(4, len(s))], hexDigits); count < 2 {
			return 0, errSyntax("invalid hexadecimal character sequence", s[:2+count])
		}
		l.rest = s[4:]
		return hexValue(s[2:4]), nil
	}
	r, size := utf8.DecodeRuneInString(s[1:])
	if i := strings.IndexRune("bfnrtv", r); i >= 0 {
		r = rune("\b\f\n\r\t\v"[i])
	}
	l.rest = s[1+size:]
	return r, nil
}

func hexValue(digits string) rune {
	n, _ := strconv.ParseInt(digits, 16, 32) // there are one to six, and all are valid
	return rune(n)
}

// unicodeEscape reads one \u escape, or the two of a surrogate pair.
func (l *lexer) unicodeEscape() (rune, error) {
	const firstLowSurrogate = 0xDC00
	high, err := l.codePoint()
	if err != nil || !utf16.IsSurrogate(high) {
		return high, err
	}
	detail := "Unicode low surrogate must follow a high surrogate."
	if high < firstLowSurrogate && strings.HasPrefix(l.rest, `\u`) {
		low, err := l.codePoint()
		if r := utf16.DecodeRune(high, low); err != nil || r != utf8.RuneError {
			return r, err
		}
		if utf16.IsSurrogate(low) {
			detail = "Unicode high surrogate must not follow a high surrogate."
		}
	}
	return 0, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type jsonpath").WithDetail("%s", detail)
}

func (l *lexer) codePoint() (rune, error) {
	s, start, most := l.rest, len(`\u`), 4
	braced := hasAt(s, start, "{")
	if braced {
		start, most = start+1, 6
	}
	end := start + span(s[start:min(start+most, len(s))], hexDigits)
	switch {
	case braced && end > start && hasAt(s, end, "}"):
		l.rest = s[end+1:]
	case !braced && end == start+most:
		l.rest = s[end:]
	default:
		return 0, errSyntax("invalid Unicode escape sequence", s[:end])
	}
	if r := hexValue(s[start:end]); r <= utf8.MaxRune {
		return r, nil
	}
	return 0, pgerr.New(pgerr.SyntaxError, "invalid Unicode code point")
}
