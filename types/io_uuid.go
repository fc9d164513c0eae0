package types

import (
	"encoding/hex"
	"strings"
)

// UUID is uuid. A value is its UUIDSize bytes, which is also its order.
var UUID = scalar(2950, 2951, "uuid", "uuid", KindBytes, UUIDSize, CategoryUser, ordinary, uuidIO{})

// UUIDSize is the length in bytes of a uuid.
const UUIDSize = 16

type uuidIO struct{ verbatim }

// Parse reads 32 hexadecimal digits, perhaps in braces. A hyphen may part any two groups of four.
func (uuidIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	const groupDigits = 4
	rest := text
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	var id [UUIDSize]byte
	for i := 0; i < UUIDSize; i += groupDigits / 2 {
		if i > 0 {
			rest = strings.TrimPrefix(rest, "-")
		}
		if len(rest) < groupDigits {
			return Value{}, errInputSyntax("uuid", text)
		}
		if _, err := hex.Decode(id[i:], []byte(rest[:groupDigits])); err != nil {
			return Value{}, errInputSyntax("uuid", text)
		}
		rest = rest[groupDigits:]
	}
	if rest != "" {
		return Value{}, errInputSyntax("uuid", text)
	}
	return StringValue(string(id[:])), nil
}

func (uuidIO) Format(_ *Style, dst []byte, v Value) []byte {
	start := 0
	for _, end := range [...]int{4, 6, 8, 10, UUIDSize} {
		dst, start = append(hex.AppendEncode(dst, []byte(v.Str[start:end])), '-'), end
	}
	return dst[:len(dst)-1]
}

func (uuidIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	return StringValue(data), checkBinarySize(data, UUIDSize)
}
