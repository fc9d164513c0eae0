package numeric

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
)

// The binary form is a count, a weight, a sign and a display scale, and then that many groups of
// four decimal digits, the first of which is multiplied by 10000^weight. Each has 16 bits.
const (
	groupDigits      = 4
	groupBase        = 10000
	binaryHeaderSize = 8
	infinityScale    = 32 // what PostgreSQL sends, by an accident of its storage format
)

var binarySigns = [...]uint16{signPositive: 0, signNegative: 0x4000, signNaN: 0xC000, signInfinity: 0xD000, signNegativeInfinity: 0xF000}

// weight is the power of 10000 of the first group of digits, as PostgreSQL would store n.
func (n Number) weight() int {
	if n.mag.isZero() {
		return 0
	}
	return (n.integerDigits() - 1) >> 2
}

// AppendWire appends the wire protocol's binary form.
func (n Number) AppendWire(dst []byte) []byte {
	var buf [digitBufferSize]byte
	digits := n.mag.appendDigits(buf[:0])
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	weight, scale := n.weight(), n.Scale()
	padding := 0
	if len(digits) > 0 {
		padding = (weight+1)*groupDigits - n.integerDigits()
	}
	if n.IsInfinite() {
		scale = infinityScale
	}
	count := (padding + len(digits) + groupDigits - 1) / groupDigits
	for _, field := range [...]uint16{uint16(count), uint16(weight), binarySigns[n.sign], uint16(scale)} {
		dst = binary.BigEndian.AppendUint16(dst, field)
	}
	for start := -padding; start < len(digits); start += groupDigits {
		var group uint16
		for i := start; i < start+groupDigits; i++ {
			if group *= 10; i >= 0 && i < len(digits) {
				group += uint16(digits[i] - '0')
			}
		}
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst
}

// BinarySize returns the length of the binary form that data starts.
func BinarySize(data string) int {
	if len(data) < binaryHeaderSize {
		return binaryHeaderSize
	}
	return binaryHeaderSize + 2*binaryField(data, 0)
}

func binaryField(data string, i int) int { return int(data[2*i])<<8 | int(data[2*i+1]) }

// ParseBinary reads a binary form whose length is its BinarySize, and fits the value to the bounds.
func ParseBinary(data string, b Bounds) (Number, error) {
	count, weight, scale := binaryField(data, 0), int(int16(binaryField(data, 1))), binaryField(data, 3)
	sign := slices.Index(binarySigns[:], uint16(binaryField(data, 2)))
	switch {
	case sign < 0:
		return Number{}, errBinary("sign")
	case scale > MaxScale:
		return Number{}, errBinary("scale")
	case byte(sign) > signNegative:
		return Number{sign: byte(sign)}.Fit(b)
	}
	digits := make([]byte, 0, count*groupDigits)
	for i := range count {
		group := binaryField(data[binaryHeaderSize:], i)
		if group >= groupBase {
			return Number{}, errBinary("digit")
		}
		digits = fmt.Appendf(digits, "%04d", group)
	}
	exact := finite(byte(sign) == signNegative, parseDigits(string(digits)), (count-1-weight)*groupDigits)
	return exact.rescale(scale, down).Fit(b)
}

func errBinary(field string) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, field)
}
