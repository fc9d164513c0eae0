package types

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// MaxNameSize is the length in bytes of the longest name.
const MaxNameSize = 63

// verbatim writes a string as it is.
type verbatim struct{}

func (verbatim) Format(_ *Style, dst []byte, v Value) []byte { return append(dst, v.Str...) }
func (verbatim) Send(dst []byte, v Value) []byte             { return append(dst, v.Str...) }

// receiveText reads a binary form that is the same as the text form.
func receiveText(io IO, style *Style, data string, typmod int32) (Value, error) {
	if err := ValidateText(data); err != nil {
		return Value{}, err
	}
	return io.Parse(style, data, typmod)
}

// textIO is for text, unknown and, as only it has a modifier, varchar.
type textIO struct{ verbatim }

func (textIO) Parse(_ *Style, text string, typmod int32) (Value, error) {
	s, err := FitVarchar(text, typmod, false)
	return StringValue(s), err
}

func (io textIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	return receiveText(io, style, data, typmod)
}

// FitVarchar cuts s to the length that typmod allows. Only an explicit cast may cut more than spaces.
func FitVarchar(s string, typmod int32, explicit bool) (string, error) {
	return cutToLength("character varying", s, typmod, explicit)
}

// FitBpchar is FitVarchar for character(n), whose values are also padded to their length.
func FitBpchar(arena *Arena, s string, typmod int32, explicit bool) (string, error) {
	s, err := cutToLength("character", s, typmod, explicit)
	if err != nil || typmod < typmodOffset {
		return s, err
	}
	missing := int(typmod-typmodOffset) - utf8.RuneCountInString(s)
	if missing == 0 {
		return s, nil
	}
	padded := append(arena.Buffer(len(s)+missing), s...)
	const blanks = "                                "
	for ; missing > 0; missing -= len(blanks) {
		padded = append(padded, blanks[:min(missing, len(blanks))]...)
	}
	return arena.Keep(padded), nil
}

func cutToLength(typeName, s string, typmod int32, explicit bool) (string, error) {
	length := int(typmod) - typmodOffset
	if length < 0 || len(s) <= length {
		return s, nil
	}
	count := 0
	for end := range s {
		if count++; count <= length {
			continue
		}
		if !explicit && TrimPadding(s[end:]) != "" {
			return "", pgerr.New(pgerr.StringDataRightTruncation, "value too long for type %s(%d)", typeName, length)
		}
		return s[:end], nil
	}
	return s, nil
}

// TrimPadding returns a bpchar without its trailing spaces, which comparisons ignore.
func TrimPadding(s string) string {
	for s != "" && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	return s
}

type bpcharIO struct{ verbatim }

func (bpcharIO) Parse(_ *Style, text string, typmod int32) (Value, error) {
	s, err := FitBpchar(new(Arena), text, typmod, false)
	return StringValue(s), err
}

func (io bpcharIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	return receiveText(io, style, data, typmod)
}

func (bpcharIO) Compare(a, b string) int { return strings.Compare(TrimPadding(a), TrimPadding(b)) }

func (bpcharIO) AppendSortForm(dst []byte, s string) []byte { return append(dst, TrimPadding(s)...) }

type nameIO struct{ verbatim }

// ClipName cuts s, between characters, to the size of a name.
func ClipName(s string) string {
	end := min(len(s), MaxNameSize)
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

func (nameIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	return StringValue(ClipName(text)), nil
}

func (io nameIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	if len(data) > MaxNameSize {
		return Value{}, pgerr.New(pgerr.NameTooLong, "identifier too long").
			WithDetail("Identifier must be less than %d characters.", MaxNameSize+1)
	}
	return receiveText(io, style, data, typmod)
}

// charIO is for "char": one byte, or the empty string for the zero byte.
type charIO struct{}

// CharValue returns a byte as a "char".
func CharValue(b byte) Value {
	if b == 0 {
		return Value{}
	}
	return StringValue(string([]byte{b}))
}

func (charIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	if b, ok := octalEscape(text); ok && len(text) == octalEscapeSize {
		return CharValue(b), nil
	}
	return StringValue(text[:min(len(text), 1)]), nil
}

func (charIO) Format(_ *Style, dst []byte, v Value) []byte {
	if v.Str != "" && v.Str[0] >= utf8.RuneSelf {
		return appendOctalEscape(dst, v.Str[0])
	}
	return append(dst, v.Str...)
}

func (charIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	x, err := receiveBits(data, 1)
	return CharValue(byte(x)), err
}

func (charIO) Send(dst []byte, v Value) []byte {
	if v.Str == "" {
		return append(dst, 0)
	}
	return append(dst, v.Str...)
}

const octalEscapeSize = 4

// octalEscape reads a backslash and three octal digits from the start of s.
func octalEscape(s string) (b byte, ok bool) {
	if len(s) < octalEscapeSize || s[0] != '\\' {
		return 0, false
	}
	x, err := strconv.ParseUint(s[1:octalEscapeSize], 8, 8)
	return byte(x), err == nil
}

func appendOctalEscape(dst []byte, b byte) []byte {
	return append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
}

type byteaIO struct{ verbatim }

func (byteaIO) Parse(_ *Style, text string, _ int32) (v Value, err error) {
	if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
		v.Str, err = DecodeHex(digits)
	} else {
		v.Str, err = DecodeEscapes(text)
	}
	return v, err
}

// DecodeHex reads pairs of hexadecimal digits, which white space may separate.
func DecodeHex(text string) (string, error) {
	var out strings.Builder
	out.Grow(len(text) / 2)
	for i := 0; i < len(text); i++ {
		if c := text[i]; c == ' ' || c == '\n' || c == '\t' || c == '\r' {
			continue
		}
		high, err := hexDigit(text[i:])
		if err != nil {
			return "", err
		}
		i++
		low, err := hexDigit(text[i:])
		if err != nil {
			return "", err
		}
		out.WriteByte(high<<4 | low)
	}
	return out.String(), nil
}

func hexDigit(s string) (byte, error) {
	switch {
	case s == "":
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	case s[0]-'0' <= 9:
		return s[0] - '0', nil
	case (s[0]|0x20)-'a' < 6:
		return (s[0] | 0x20) - 'a' + 10, nil
	}
	r, _ := utf8.DecodeRuneInString(s)
	return 0, pgerr.New(pgerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
}

// DecodeEscapes reads bytea's escape format.
func DecodeEscapes(text string) (string, error) {
	var out strings.Builder
	for {
		next := strings.IndexByte(text, '\\')
		if next < 0 {
			return out.String() + text, nil
		}
		out.WriteString(text[:next])
		if b, ok := octalEscape(text[next:]); ok {
			out.WriteByte(b)
			text = text[next+octalEscapeSize:]
		} else if text, ok = strings.CutPrefix(text[next:], `\\`); ok {
			out.WriteByte('\\')
		} else {
			return "", pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
}

func (byteaIO) Format(style *Style, dst []byte, v Value) []byte {
	if !style.ByteaEscape {
		return hex.AppendEncode(append(dst, `\x`...), []byte(v.Str))
	}
	for _, b := range []byte(v.Str) {
		switch {
		case b == '\\':
			dst = append(dst, b, b)
		case b < ' ' || b > '~':
			dst = appendOctalEscape(dst, b)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

func (byteaIO) Receive(_ *Style, data string, _ int32) (Value, error) { return StringValue(data), nil }

// pseudoIO is for the pseudo-types, of which only void has a value.
type pseudoIO struct {
	verbatim
	name string
}

func (io pseudoIO) Parse(*Style, string, int32) (Value, error) {
	if io.name == "void" {
		return Value{}, nil
	}
	return Value{}, pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type %s", io.name)
}

func (io pseudoIO) Receive(style *Style, data string, typmod int32) (Value, error) {
	return io.Parse(style, data, typmod)
}
