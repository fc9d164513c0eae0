package numeric

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// The encoded form of a value is
//
//	sign (1 byte) | display scale (2 bytes) | magnitude (no trailing zero bytes)
//
// with both numbers little-endian, so that math/big can take the magnitude without converting it.
// The value is magnitude / 10^scale.
const headerSize = 3

const (
	signPositive byte = iota // zero too
	signNegative
	signNaN
	signInfinity
	signNegativeInfinity
)

// In the scaled form a value is an int64 of magnitude at most MaxScaled, or ScaledNaN, which
// sorts above every number as NaN must.
const (
	MaxScaled = 1<<62 - 1
	ScaledNaN = math.MaxInt64
)

// MaxScaledSize is the longest encoding of a scaled value.
const MaxScaledSize = headerSize + 8

// AppendScaled appends the encoded form of the scaled value x.
func AppendScaled(dst []byte, x int64, scale int16) []byte {
	if x == ScaledNaN {
		return append(dst, signNaN, 0, 0)
	}
	sign, magnitude := signPositive, uint64(x)
	if x < 0 {
		sign, magnitude = signNegative, -magnitude
	}
	dst = append(dst, sign, byte(scale), byte(scale>>8))
	end := len(dst) + (bits.Len64(magnitude)+7)/8
	return binary.LittleEndian.AppendUint64(dst, magnitude)[:end]
}

// ToScaled returns the scaled form of an encoded value, if it is finite and fits.
func ToScaled(encoded string) (x int64, scale int16, ok bool) {
	if len(encoded) < headerSize || len(encoded) > MaxScaledSize || encoded[0] > signNegative {
		return 0, 0, false
	}
	var magnitude uint64
	for i := len(encoded) - 1; i >= headerSize; i-- {
		magnitude = magnitude<<8 | uint64(encoded[i])
	}
	if x = int64(magnitude); encoded[0] == signNegative {
		x = -x
	}
	return x, int16(encoded[1]) | int16(encoded[2])<<8, magnitude <= MaxScaled
}
