package json

import (
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// AppendQuoted appends s as a JSON string.
func AppendQuoted(dst []byte, s string) []byte {
	const hexDigits = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		end := skip(s, 0, isPlain)
		if dst = append(dst, s[:end]...); end == len(s) {
			return append(dst, '"')
		}
		c := s[end]
		if i := strings.IndexByte("\"\\\b\f\n\r\t", c); i >= 0 {
			dst = append(dst, '\\', `"\bfnrt`[i])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
		s = s[end+1:]
	}
}

// AppendText appends the text form.
func (v Binary) AppendText(dst []byte) []byte {
	kind := v.Kind()
	switch kind {
	case Null:
		return append(dst, "null"...)
	case String:
		return AppendQuoted(dst, v.Str())
	case Number:
		return v.Number().AppendText(dst)
	case Boolean:
		if v == True {
			return append(dst, "true"...)
		}
		return append(dst, "false"...)
	}
	c := v.open()
	dst = append(dst, kind.Opener())
	for i := range c.count {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		key, value := c.item(kind, i)
		if kind == Object {
			dst = append(AppendQuoted(dst, key), ": "...)
		}
		dst = value.AppendText(dst)
	}
	return append(dst, kind.Closer())
}

// Opener is the bracket that starts an Array or an Object.
func (k Kind) Opener() byte { return "[{"[k-Array] }

// Closer is the bracket that ends an Array or an Object.
func (k Kind) Closer() byte { return closerOf(k.Opener()) }

const indentWidth = 4

// AppendIndented appends the text form with each element and member on a line of its own.
func (v Binary) AppendIndented(dst []byte) ([]byte, error) {
	blanks := 0
	for visit := range v.Walk() {
		if blanks += indentWidth * visit.Depth; blanks > MaxSize {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, "out of memory").
				WithDetail("The indentation of a JSON text cannot exceed %d bytes.", MaxSize)
		}
	}
	return v.appendIndented(dst, 0), nil
}

func (v Binary) appendIndented(dst []byte, depth int) []byte {
	kind := v.Kind()
	if kind.IsScalar() {
		return v.AppendText(dst)
	}
	c := v.open()
	dst = append(dst, kind.Opener())
	for i := range c.count {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendNewLine(dst, depth+1)
		key, value := c.item(kind, i)
		if kind == Object {
			dst = append(AppendQuoted(dst, key), ": "...)
		}
		dst = value.appendIndented(dst, depth+1)
	}
	return append(appendNewLine(dst, depth), kind.Closer())
}

func appendNewLine(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range indentWidth * depth {
		dst = append(dst, ' ')
	}
	return dst
}
