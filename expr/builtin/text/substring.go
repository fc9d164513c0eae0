package text

import (
	"cmp"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// unit is what positions count.
type unit bool

const characters, octets unit = false, true

// isASCII8 reports whether s starts with eight ASCII characters.
func isASCII8(s string) bool {
	return len(s) >= 8 && binary.LittleEndian.Uint64([]byte(s))&0x8080808080808080 == 0
}

// offset returns the size in bytes of the first n units of s, or of all that it has.
func (u unit) offset(s string, n int) int {
	if u == octets || n >= len(s) || n <= 0 {
		return max(0, min(n, len(s)))
	}
	i := 0
	for n >= 8 && isASCII8(s[i:]) {
		i, n = i+8, n-8
	}
	for ; n > 0 && i < len(s); n-- {
		for i++; i < len(s) && !utf8.RuneStart(s[i]); {
			i++
		}
	}
	return i
}

func (u unit) length(s string) int32 {
	if u == octets {
		return int32(len(s))
	}
	rest := s
	for isASCII8(rest) {
		rest = rest[8:]
	}
	return int32(len(s) - len(rest) + utf8.RuneCountInString(rest))
}

func lengthFuncs() []*expr.Func {
	chars, bytes := expr.Pure1(characters.length), expr.Pure1(octets.length)
	unpadded := expr.Pure1(func(s string) int32 { return characters.length(types.TrimPadding(s)) })
	bits := expr.Lift1(func(_ *expr.Env, s string) (int32, error) { return checkInt4(8 * int64(len(s))) })
	return []*expr.Func{
		expr.Strict(1317, "length", chars, int4, text),
		expr.Strict(1381, "char_length", chars, int4, text),
		expr.Strict(1369, "character_length", chars, int4, text),
		expr.Strict(1318, "length", unpadded, int4, bpchar),
		expr.Strict(1372, "char_length", unpadded, int4, bpchar),
		expr.Strict(1367, "character_length", unpadded, int4, bpchar),
		expr.Strict(2010, "length", bytes, int4, bytea),
		expr.Strict(720, "octet_length", bytes, int4, bytea),
		expr.Strict(1374, "octet_length", bytes, int4, text),
		expr.Strict(1375, "octet_length", bytes, int4, bpchar),
		expr.Strict(1810, "bit_length", bits, int4, bytea),
		expr.Strict(1811, "bit_length", bits, int4, text),
	}
}

func checkInt4(x int64) (int32, error) {
	if x != int64(int32(x)) {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "integer out of range")
	}
	return int32(x), nil
}

func substringFuncs() []*expr.Func {
	return []*expr.Func{
		expr.Strict(877, "substr", characters.substring, text, text, int4, int4),
		expr.Strict(936, "substring", characters.substring, text, text, int4, int4),
		expr.Strict(2085, "substr", octets.substring, bytea, bytea, int4, int4),
		expr.Strict(2012, "substring", octets.substring, bytea, bytea, int4, int4),
		expr.Strict(883, "substr", expr.Pure2(characters.from), text, text, int4),
		expr.Strict(937, "substring", expr.Pure2(characters.from), text, text, int4),
		expr.Strict(2086, "substr", expr.Pure2(octets.from), bytea, bytea, int4),
		expr.Strict(2013, "substring", expr.Pure2(octets.from), bytea, bytea, int4),
		expr.Strict(3060, "left", expr.Pure2(left), text, text, int4),
		expr.Strict(3061, "right", expr.Pure2(right), text, text, int4),
		expr.Strict(868, "strpos", expr.Pure2(characters.position), int4, text, text),
		expr.Strict(849, "position", expr.Pure2(characters.position), int4, text, text),
		expr.Strict(2014, "position", expr.Pure2(octets.position), int4, bytea, bytea),
		expr.Strict(1404, "overlay", expr.LiftValues(characters.overlay), text, text, text, int4, int4),
		expr.Strict(1405, "overlay", expr.LiftValues(characters.overlay), text, text, text, int4),
		expr.Strict(749, "overlay", expr.LiftValues(octets.overlay), bytea, bytea, bytea, int4, int4),
		expr.Strict(752, "overlay", expr.LiftValues(octets.overlay), bytea, bytea, bytea, int4),
		expr.Strict(3696, "starts_with", expr.Pure2(strings.HasPrefix), boolean, text, text).AsOperator("^@"),
		expr.Strict(2088, "split_part", expr.Lift3(splitPart), text, text, text, int4),
	}
}

func errNegativeLength() error {
	return pgerr.New(pgerr.SubstringError, "negative substring length not allowed")
}

func (u unit) from(s string, start int32) string { return s[u.offset(s, int(start)-1):] }

func (u unit) substring(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	values, starts, lengths := types.Values[string](args[0]), types.Values[int32](args[1]), types.Values[int32](args[2])
	result := types.Values[string](out)
	for _, row := range sel {
		s, skipped, length := values[row], int(starts[row])-1, int(lengths[row])
		switch {
		case length < 0:
			return errNegativeLength()
		case skipped >= 0 && skipped+length <= 8 && isASCII8(s):
			result[row] = s[skipped : skipped+length]
		default:
			s = s[u.offset(s, skipped):]
			result[row] = s[:u.offset(s, length+min(skipped, 0))]
		}
	}
	return nil
}

func left(s string, n int32) string {
	if n < 0 {
		n += characters.length(s)
	}
	return s[:characters.offset(s, int(n))]
}

func right(s string, n int32) string {
	skipped := -int(n)
	if n >= 0 {
		skipped += int(characters.length(s))
	}
	return s[characters.offset(s, skipped):]
}

func (u unit) position(s, needle string) int32 {
	if before, _, found := strings.Cut(s, needle); found {
		return u.length(before) + 1
	}
	return 0
}

func (u unit) overlay(_ *expr.Env, args []types.Value) (types.Value, error) {
	s, replacement, start := args[0].Str, args[1].Str, args[2].Int
	length := int64(u.length(replacement))
	if len(args) > 3 {
		length = args[3].Int
	}
	if start < 1 {
		return types.Value{}, errNegativeLength()
	}
	end, err := checkInt4(start + length)
	head, tail := s[:u.offset(s, int(start-1))], u.from(s, end)
	if err = cmp.Or(err, checkSize(len(head)+len(replacement)+len(tail))); err != nil {
		return types.Value{}, err
	}
	return types.StringValue(head + replacement + tail), nil
}

func splitPart(_ *expr.Env, s, delimiter string, field int32) (string, error) {
	switch {
	case field == 0:
		return "", errParameter("field position must not be zero")
	case delimiter == "" && (field == 1 || field == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case field < 0:
		field += int32(strings.Count(s, delimiter)) + 2
	}
	for part := range strings.SplitSeq(s, delimiter) {
		if field--; field == 0 {
			return part, nil
		}
	}
	return "", nil
}
