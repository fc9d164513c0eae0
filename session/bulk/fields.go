package bulk

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// field is one value of a line, with its quotes and escapes resolved.
type field struct {
	text   string
	null   bool
	quoted bool // or escaped, so it is not as it was written
}

// isMarker reports whether a field asks for its column's default.
func (o *Options) isMarker(f field) bool { return o.hasMarker && !f.quoted && f.text == o.marker }

// splitPlain appends the end of each field of a line that has no quote or escape. Most fields are
// too short to repay a search each, so it finds the delimiters among eight bytes at a time.
func splitPlain(ends []int32, text string, delimiter byte, limit int) []int32 {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	b, pattern, at := unsafe.Slice(unsafe.StringData(text), len(text)), ones*uint64(delimiter), 0
	for ; at+8 <= len(b) && len(ends) < limit; at += 8 {
		diff := binary.LittleEndian.Uint64(b[at:]) ^ pattern
		for equal := ^(diff&low7 + low7 | diff | low7); equal != 0; equal &= equal - 1 {
			ends = append(ends, int32(at+bits.TrailingZeros64(equal)/8))
		}
	}
	for ; at < len(b) && len(ends) < limit; at++ {
		if b[at] == delimiter {
			ends = append(ends, int32(at))
		}
	}
	return append(ends, int32(len(b)))
}

// split appends the fields of any line. It stops after one more than limit.
func (o *Options) split(fields []field, text string, limit int, arena *types.Arena) ([]field, error) {
	cutField := o.cutTextField
	if o.csv {
		cutField = o.cutCSVField
	}
	for {
		f, size, err := cutField(text, arena)
		if err != nil {
			return fields, err
		}
		if fields = append(fields, f); size == len(text) || len(fields) > limit {
			return fields, nil
		}
		text = text[size+1:]
	}
}

// cutTextField reads up to the first delimiter that is not escaped.
func (o *Options) cutTextField(s string, arena *types.Arena) (f field, size int, err error) {
	escaped := false
	for ; size < len(s) && s[size] != o.delimiter; size++ {
		if s[size] == '\\' {
			escaped, size = true, min(size+1, len(s)-1)
		}
	}
	if f = (field{text: s[:size], null: s[:size] == o.null}); f.null || !escaped || o.isMarker(f) {
		return f, size, nil
	}
	f.text, f.quoted = arena.Keep(appendUnescaped(arena.Buffer(size), f.text)), true
	return f, size, types.ValidateText(f.text)
}

// The control characters that the text format writes as a backslash and a letter.
const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

func appendUnescaped(dst []byte, s string) []byte {
	for {
		literal, after, _ := strings.Cut(s, `\`)
		if dst = append(dst, literal...); after == "" {
			return dst
		}
		c, size := after[0], 1
		if i := strings.IndexByte(controlLetters, c); i >= 0 {
			c = controls[i]
		} else if value, n := leadingNumber(after, "01234567", 3, 8); n > 0 {
			c, size = value, n
		} else if value, n := leadingNumber(after[1:], "0123456789abcdefABCDEF", 2, 16); c == 'x' && n > 0 {
			c, size = value, n+1
		}
		dst, s = append(dst, c), after[size:]
	}
}

// leadingNumber reads at most limit digits, and returns the low byte of their value.
func leadingNumber(s, digits string, limit, base int) (value byte, size int) {
	s = s[:min(limit, len(s))]
	if size = len(s) - len(strings.TrimLeft(s, digits)); size == 0 {
		return 0, 0
	}
	number, _ := strconv.ParseUint(s[:size], base, 16)
	return byte(number), size
}

// escapesNext reports whether s, inside quotes, begins with an escaped quote or escape.
func (o *Options) escapesNext(s string) bool {
	return s[0] == o.escape && len(s) > 1 && (s[1] == o.quote || s[1] == o.escape)
}

// cutCSVField reads up to the first delimiter outside quotes, which may open anywhere in a field.
func (o *Options) cutCSVField(s string, arena *types.Arena) (f field, size int, err error) {
	quoted, marks := false, 0
	for ; size < len(s) && (quoted || s[size] != o.delimiter); size++ {
		if quoted && o.escapesNext(s[size:]) {
			size, marks = size+1, marks+1
		} else if s[size] == o.quote {
			quoted, marks = !quoted, marks+1
		}
	}
	switch s = s[:size]; {
	case quoted:
		return f, size, pgerr.New(pgerr.BadCopyFileFormat, "unterminated CSV quoted field")
	case marks == 0:
		return field{text: s, null: s == o.null}, size, nil
	case marks == 2 && s[0] == o.quote && s[size-1] == o.quote:
		return field{text: s[1 : size-1], quoted: true}, size, nil
	}
	return field{text: arena.Keep(o.appendUnquoted(arena.Buffer(size), s)), quoted: true}, size, nil
}

func (o *Options) appendUnquoted(dst []byte, s string) []byte {
	for i, quoted := 0, false; i < len(s); i++ {
		if quoted && o.escapesNext(s[i:]) {
			i++
		} else if s[i] == o.quote {
			quoted = !quoted
			continue
		}
		dst = append(dst, s[i])
	}
	return dst
}
