package types

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/bitstring"
)

// CategoryBitString is the category of bit and bit varying.
const CategoryBitString Category = 'V'

// The bit strings. A value is a bitstring.Bits, and a modifier is a number of bits.
var (
	Bit    = scalar(1560, 1561, "bit", "bit", KindBytes, -1, CategoryBitString, ordinary, bitIO{})
	Varbit = scalar(1562, 1563, "varbit", "bit varying", KindBytes, -1, CategoryBitString, preferred, bitIO{varying: true})
)

// CheckBitLength bounds a bit string, so that its text form is no larger than a value may be.
func CheckBitLength(length int) error {
	if length > MaxValueSize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "bit string length exceeds the maximum allowed (%d)", MaxValueSize)
	}
	return nil
}

// FitBit gives b the length that typmod asks for. Only an explicit cast may cut or pad it.
func FitBit(b bitstring.Bits, typmod int32, explicit bool) (bitstring.Bits, error) {
	switch length := int(typmod); {
	case length <= 0 || length == b.Len():
		return b, nil
	case explicit:
		return b.Window(0, length), CheckBitLength(length)
	}
	return "", pgerr.New(pgerr.StringDataLengthMismatch, "bit string length %d does not match type bit(%d)", b.Len(), typmod)
}

// FitVarbit is FitBit for bit varying, whose values may be shorter.
func FitVarbit(b bitstring.Bits, typmod int32, explicit bool) (bitstring.Bits, error) {
	switch length := int(typmod); {
	case length <= 0 || length >= b.Len():
		return b, nil
	case explicit:
		return b.Window(0, length), nil
	}
	return "", pgerr.New(pgerr.StringDataRightTruncation, "bit string too long for type bit varying(%d)", typmod)
}

type bitIO struct{ varying bool }

func (io bitIO) fit(b bitstring.Bits, typmod int32) (bitstring.Bits, error) {
	if io.varying {
		return FitVarbit(b, typmod, false)
	}
	return FitBit(b, typmod, false)
}

func (io bitIO) Parse(_ *Style, text string, typmod int32) (Value, error) {
	radix, digits, width := "binary", "01", 1
	switch {
	case strings.HasPrefix(text, "x") || strings.HasPrefix(text, "X"):
		text, radix, digits, width = text[1:], "hexadecimal", "0123456789abcdefABCDEF", 4
	case strings.HasPrefix(text, "b") || strings.HasPrefix(text, "B"):
		text = text[1:]
	}
	if err := CheckBitLength(width * len(text)); err != nil {
		return Value{}, err
	}
	perByte := 8 / width
	b, err := io.fit(bitstring.Make(width*len(text), func(i int) (x byte) {
		for k := i * perByte; k < (i+1)*perByte; k++ {
			if x <<= width; k < len(text) {
				x |= text[k]&0xF + text[k]>>6*9 // the value of a digit or a letter
			}
		}
		return x
	}), typmod)
	if rest := strings.TrimLeft(text, digits); rest != "" && err == nil {
		r, _ := utf8.DecodeRuneInString(rest)
		err = pgerr.New(pgerr.InvalidTextRepresentation, `"%c" is not a valid %s digit`, r, radix)
	}
	return StringValue(string(b)), err
}

func (bitIO) Format(_ *Style, dst []byte, v Value) []byte {
	return bitstring.Bits(v.Str).AppendDigits(dst)
}

const bitLengthSize = 4

func (io bitIO) Receive(_ *Style, data string, typmod int32) (Value, error) {
	length, err := receiveBits(data[:min(len(data), bitLengthSize)], bitLengthSize)
	if length > MaxValueSize {
		err = pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid length in external bit string")
	}
	if err = cmp.Or(err, checkBinarySize(data, bitLengthSize+int(length+7)/8)); err != nil {
		return Value{}, err
	}
	b, err := io.fit(bitstring.Make(int(length), func(i int) byte { return data[bitLengthSize+i] }), typmod)
	return StringValue(string(b)), err
}

func (bitIO) Send(dst []byte, v Value) []byte {
	b := bitstring.Bits(v.Str)
	return append(sendBits(dst, uint64(b.Len()), bitLengthSize), b.Bytes()...)
}

func (bitIO) Compare(a, b string) int { return bitstring.Compare(bitstring.Bits(a), bitstring.Bits(b)) }

func (bitIO) AppendSortForm(dst []byte, s string) []byte {
	return bitstring.Bits(s).AppendSortForm(dst)
}
