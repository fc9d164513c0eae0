package types

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/numeric"
)

type boolIO struct{}

// ParseBool reads any spelling of a boolean, or an unambiguous start of one.
func ParseBool(text string) (value, ok bool) {
	switch s := strings.ToLower(text); {
	case s == "" || s == "o":
		return false, false
	case s == "1" || s == "on" || strings.HasPrefix("true", s) || strings.HasPrefix("yes", s):
		return true, true
	default:
		return false, s == "0" || strings.HasPrefix("off", s) || strings.HasPrefix("false", s) || strings.HasPrefix("no", s)
	}
}

func (boolIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	value, ok := ParseBool(trimBlanks(text))
	if !ok {
		return Value{}, errInputSyntax("boolean", text)
	}
	return BoolValue(value), nil
}

func (boolIO) Format(_ *Style, dst []byte, v Value) []byte { return append(dst, "ft"[v.Int]) }

func (boolIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	x, err := receiveBits(data, 1)
	return BoolValue(x != 0), err
}

func (boolIO) Send(dst []byte, v Value) []byte { return append(dst, byte(v.Int)) }

// intIO is for the signed integers.
type intIO struct {
	name string
	size int // in bytes
}

func (io *intIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	if x, ok := parseShortNatural(text); ok && x>>(8*io.size-1) == 0 {
		return IntValue(x), nil
	}
	s, base := trimBlanks(text), 10
	unsigned := strings.TrimLeft(s, "+-")
	if numeric.HasRadixPrefix(unsigned) {
		base = 0
	} else if digits, rest := numeric.CutDigits(unsigned); len(digits)+len(rest) < len(unsigned) {
		s = s[:len(s)-len(unsigned)] + digits + rest
	}
	x, err := strconv.ParseInt(s, base, 8*io.size)
	return IntValue(x), integerError(err, io.name, text)
}

// parseShortNatural reads plain digits that are too few to overflow.
func parseShortNatural(text string) (x int64, ok bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		x = x*10 + int64(digit)
	}
	return x, text != "" && len(text) <= numeric.MaxScaledDigits
}

// integerError translates strconv's error, if there is one.
func integerError(err error, typeName, text string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, typeName)
	}
	return errInputSyntax(typeName, text)
}

func (*intIO) Format(_ *Style, dst []byte, v Value) []byte { return strconv.AppendInt(dst, v.Int, 10) }

func (io *intIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	x, err := receiveBits(data, io.size)
	unused := 64 - 8*io.size
	return IntValue(int64(x) << unused >> unused), err
}

func (io *intIO) Send(dst []byte, v Value) []byte { return sendBits(dst, uint64(v.Int), io.size) }

type oidIO struct{}

func (oidIO) Parse(_ *Style, text string, _ int32) (Value, error) { return parseUint32("oid", text) }

// parseUint32 follows C's strtoul: a leading 0 means octal, and a negative number wraps around.
func parseUint32(typeName, text string) (Value, error) {
	x, err := strconv.ParseInt(trimBlanks(text), 0, 64)
	if strings.ContainsAny(text, "_oO") {
		err = strconv.ErrSyntax
	} else if x < math.MinInt32 || x > math.MaxUint32 {
		err = strconv.ErrRange
	}
	return IntValue(int64(uint32(x))), integerError(err, typeName, text)
}

func (oidIO) Format(_ *Style, dst []byte, v Value) []byte { return strconv.AppendInt(dst, v.Int, 10) }

func (oidIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	x, err := receiveBits(data, 4)
	return IntValue(int64(x)), err
}

func (oidIO) Send(dst []byte, v Value) []byte { return sendBits(dst, uint64(v.Int), 4) }

// regIO is for regclass and its family: OIDs that are written as names.
type regIO struct {
	oidIO
	regType *Type
}

const noObject = "-"

// namesOperators reports whether noObject would be a name.
func (io *regIO) namesOperators() bool { return strings.HasPrefix(io.regType.Name, "regoper") }

func objectType(oid, arrayOID OID, name string) *Type {
	io := new(regIO)
	io.regType = scalar(oid, arrayOID, name, name, KindInt64, 4, CategoryNumeric, ordinary, io)
	return io.regType
}

func (io *regIO) Parse(style *Style, text string, typmod int32) (Value, error) {
	switch {
	case text == noObject && !io.namesOperators():
		return IntValue(0), nil
	case text != "" && strings.Trim(text, "0123456789") == "":
		return io.oidIO.Parse(style, text, typmod)
	}
	oid, err := style.Names.ObjectOID(io.regType, text)
	return IntValue(int64(oid)), err
}

func (io *regIO) Format(style *Style, dst []byte, v Value) []byte {
	if v.Int == 0 && !io.namesOperators() {
		return append(dst, noObject...)
	}
	if name, found := style.Names.ObjectName(io.regType, OID(v.Int)); found {
		return append(dst, name...)
	}
	return io.oidIO.Format(style, dst, v)
}
