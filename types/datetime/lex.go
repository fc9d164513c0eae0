package datetime

import (
	"math"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// fault is what is wrong with an input text. It becomes an error once, where the text is known.
type fault uint8

const (
	noFault fault = iota
	badFormat
	fieldOverflow
	orderOverflow // a month or day that another field order might explain
	offsetOverflow
)

func (f fault) describe(typeName, text string) error {
	overflow := pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	switch f {
	case fieldOverflow:
		return overflow
	case orderOverflow:
		return overflow.WithHint(`Perhaps you need a different "datestyle" setting.`)
	case offsetOverflow:
		return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
	default:
		return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	}
}

// token is one field of an input text, in lower case. Its shape is only a first guess at its meaning.
type token struct {
	shape shape
	text  string
}

type shape uint8

const (
	numberShape shape = iota // 12, 12.5
	clockShape               // 12:30:45.5
	joinedShape              // 2001-02-03, 3/feb/2001, europe/paris
	signedShape              // -08, +5:30, -1-2
	wordShape                // february, -infinity
)

const (
	maxTokens      = 25
	maxTokenLength = 128

	digits      = "0123456789"
	letters     = "abcdefghijklmnopqrstuvwxyz"
	spaces      = " \t\n\v\f\r"
	punctuation = "!\"#$%&'()*,/:;<=>?@[\\]^_`{|}~"
)

// lex appends the tokens of text.
func lex(tokens []token, text string) ([]token, fault) {
	rest := strings.ToLower(text)
	for {
		if rest = strings.TrimLeft(rest, spaces+punctuation); rest == "" {
			return tokens, noFault
		}
		next, after := cutToken(rest)
		if next.text == "" || len(next.text) > maxTokenLength || len(tokens) == maxTokens {
			return nil, badFormat
		}
		tokens, rest = append(tokens, next), after
	}
}

// cutToken returns an empty token if s starts with none.
func cutToken(s string) (token, string) {
	var form shape
	rest := s
	switch c := s[0]; {
	case isDigit(c):
		form, rest = skipNumeric(s)
	case c == '.':
		form, rest = numberShape, strings.TrimLeft(s[1:], digits)
	case isLetter(c):
		form, rest = skipAlphabetic(s)
	case c == '+' || c == '-':
		body := strings.TrimLeft(s[1:], spaces)
		if startsWith(body, digits) {
			form, rest = signedShape, strings.TrimLeft(body, digits+":.-")
		} else {
			form, rest = wordShape, strings.TrimLeft(body, letters)
		}
		return token{form, s[:1] + body[:len(body)-len(rest)]}, rest
	}
	return token{form, s[:len(s)-len(rest)]}, rest
}

func skipNumeric(s string) (shape, string) {
	s = strings.TrimLeft(s, digits)
	if startsWith(s, ":") {
		return clockShape, strings.TrimLeft(s, digits+":.")
	}
	if !startsWith(s, "-/.") {
		return numberShape, s
	}
	separator, s := s[:1], s[1:]
	if !startsWith(s, digits) {
		return joinedShape, strings.TrimLeft(s, digits+letters+separator)
	}
	switch s = strings.TrimLeft(s, digits); {
	case startsWith(s, separator):
		return joinedShape, strings.TrimLeft(s, digits+separator)
	case separator == ".":
		return numberShape, s
	}
	return joinedShape, s
}

func skipAlphabetic(s string) (shape, string) {
	rest := strings.TrimLeft(s, letters)
	word := s[:len(s)-len(rest)]
	_, known := keywords[word]
	if startsWith(rest, "-/.") || startsWith(rest, digits+"+") && !known && monthNames[word] == 0 {
		return joinedShape, strings.TrimLeft(rest, digits+letters+"+-/_.:")
	}
	return wordShape, rest
}

func startsWith(s, anyOf string) bool { return s != "" && strings.IndexByte(anyOf, s[0]) >= 0 }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

// cutDigits reads an unsigned number, which is 0 if there are no digits. One that does not fit
// in 32 bits is a fault, and comes back as the largest that does.
func cutDigits(s string) (n int64, rest string, problem fault) {
	for ; s != "" && isDigit(s[0]); s = s[1:] {
		if n = n*10 + int64(s[0]-'0'); n > math.MaxInt32 {
			n, problem = math.MaxInt32, fieldOverflow
		}
	}
	return n, s, problem
}

// parseFraction reads nothing, or a point and any digits.
func parseFraction(s string) (float64, fault) {
	if s == "" || s == "." {
		return 0, noFault
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil || s[0] != '.' {
		return 0, badFormat
	}
	return f, noFault
}

func parseMicros(fraction string) (int64, fault) {
	f, problem := parseFraction(fraction)
	return int64(math.RoundToEven(f * MicrosPerSecond)), problem
}

// parseClock reads hh:mm, hh:mm:ss[.fff] or mm:ss.fff, with any number of hours. If noHours is set
// then two numbers are minutes and seconds even without a fraction.
func parseClock(s string, noHours bool) (hour, minute, micros int64, problem fault) {
	first, s, _ := strings.Cut(s, ":")
	hour, err := strconv.ParseInt(first, 10, 64)
	if err != nil {
		if strings.Trim(first, digits) != "" {
			return 0, 0, 0, badFormat
		}
		return 0, 0, 0, fieldOverflow
	}
	var second int64
	minute, s, _ = cutDigits(s)
	if startsWith(s, ":") {
		second, s, _ = cutDigits(s[1:])
	} else if noHours || s != "" {
		hour, minute, second = 0, hour, minute
	}
	if micros, problem = parseMicros(s); problem == noFault && (minute > 59 || second > 60) {
		problem = fieldOverflow
	}
	return hour, minute, second*MicrosPerSecond + micros, problem
}

// parseOffset reads a sign and hh, hhmm, hh:mm or hh:mm:ss.
func parseOffset(s string) (seconds int64, problem fault) {
	if !startsWith(s, "+-") {
		return 0, badFormat
	}
	var minute, second int64
	hour, rest, _ := cutDigits(s[1:])
	if startsWith(rest, ":") {
		if minute, rest, _ = cutDigits(rest[1:]); startsWith(rest, ":") {
			second, rest, _ = cutDigits(rest[1:])
		}
	} else if rest == "" && len(s) > len("+hh") {
		hour, minute = hour/100, hour%100
	}
	switch seconds = hour*3600 + minute*60 + second; {
	case hour > 15 || minute > 59 || second > 59:
		return 0, offsetOverflow
	case rest != "":
		return 0, badFormat
	case s[0] == '-':
		return -seconds, noFault
	}
	return seconds, noFault
}
