package numeric

import "bytes"

// A key is a class byte. For a finite value other than zero there follow the count of digits
// before the point (3 bytes, biased), the significant digits in pairs (each plus 1) and a zero,
// all inverted if the value is negative.
const (
	keyHeaderSize = 4
	keyBias       = 1 << 23

	// The classes leave room for a NULL on either side.
	keyZero     = 0x7F
	keyFinite   = 2 // from keyZero to the class of finite values, on the side of their sign
	keyInfinite = 4
	keyNaN      = 6
)

// AppendKey appends prefix-free bytes that order as n does and ignore its scale. The first is
// neither 0x00 nor 0xFF.
func (n Number) AppendKey(dst []byte) []byte {
	switch {
	case n.IsZero():
		return append(dst, keyZero)
	case n.IsNaN():
		return append(dst, keyZero+keyNaN)
	case n.IsInfinite():
		return append(dst, byte(keyZero+n.Sign()*keyInfinite))
	}
	var buf [digitBufferSize]byte
	digits := n.mag.appendDigits(buf[:0])
	exponent := len(digits) - n.Scale() + keyBias
	digits = append(bytes.TrimRight(digits, "0"), '0')
	var flip byte
	if n.isNegative() {
		flip = 0xFF
	}
	dst = append(dst, byte(keyZero+n.Sign()*keyFinite), byte(exponent>>16)^flip, byte(exponent>>8)^flip, byte(exponent)^flip)
	for i := 1; i < len(digits); i += 2 {
		dst = append(dst, ((digits[i-1]-'0')*10+digits[i]-'0'+1)^flip)
	}
	return append(dst, flip)
}

// KeySize returns the length of the key that key starts, with every byte XORed with flip.
func KeySize(key []byte, flip byte) int {
	switch key[0] ^ flip {
	case keyZero + keyFinite:
		return keyHeaderSize + bytes.IndexByte(key[keyHeaderSize:], flip) + 1
	case keyZero - keyFinite:
		return keyHeaderSize + bytes.IndexByte(key[keyHeaderSize:], ^flip) + 1
	}
	return 1
}
