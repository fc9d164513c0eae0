// Package bitstring holds the values of bit and bit varying.
//
// A value is stored in data files: never change its layout.
//
//	the bits, eight to a byte, the first bit highest | one byte: how many bits of the last are unused
//
// Invariant: unused bits are zero.
//
// This package is internal to pgcalf; its API may change.
package bitstring

import (
	"cmp"
	"strings"
)

// Bits is a value. Positions count from 0.
type Bits string

// Empty has no bits.
const Empty Bits = "\x00"

// Len is the number of bits.
func (b Bits) Len() int { return 8*(len(b)-1) - int(b[len(b)-1]) }

// Bytes returns the bits, filled up with zeros.
func (b Bits) Bytes() string { return string(b[:len(b)-1]) }

// At returns the bit at a position.
func (b Bits) At(i int) byte { return b[i/8] >> (7 - i%8) & 1 }

// Make returns length bits, of which the eight from position 8*i are byteAt(i).
func Make(length int, byteAt func(i int) byte) Bits {
	size, unused := (length+7)/8, byte(-length&7)
	var out strings.Builder
	out.Grow(size + 1)
	for i := range size - 1 {
		out.WriteByte(byteAt(i))
	}
	if size > 0 {
		out.WriteByte(byteAt(size-1) >> unused << unused)
	}
	out.WriteByte(unused)
	return Bits(out.String())
}

// eightFrom returns the eight bits from a position. Those before the start or past the end are zero.
func (b Bits) eightFrom(position int) byte {
	byteAt := func(i int) byte {
		if i < 0 || i >= len(b)-1 {
			return 0
		}
		return b[i]
	}
	i, shift := position>>3, position&7
	return byteAt(i)<<shift | byteAt(i+1)>>(8-shift)
}

// Window returns length bits from a position. Those before the start or past the end are zero.
func (b Bits) Window(from, length int) Bits {
	return Make(length, func(i int) byte { return b.eightFrom(from + 8*i) })
}

// Concat returns b followed by tail.
func (b Bits) Concat(tail Bits) Bits {
	length := b.Len()
	return Make(length+tail.Len(), func(i int) byte { return b.eightFrom(8*i) | tail.eightFrom(8*i-length) })
}

// AppendDigits appends a 0 or a 1 for each bit.
func (b Bits) AppendDigits(dst []byte) []byte {
	for i := range b.Len() {
		dst = append(dst, '0'+b.At(i))
	}
	return dst
}

// Compare orders values as their digits order.
func Compare(a, b Bits) int {
	return cmp.Or(strings.Compare(a.Bytes(), b.Bytes()), cmp.Compare(a.Len(), b.Len()))
}

// AppendSortForm appends each byte and then the number of bits from it on, or 9 if there are more.
func (b Bits) AppendSortForm(dst []byte) []byte {
	for i, rest := 0, b.Len(); rest > 0; i, rest = i+1, rest-8 {
		dst = append(dst, b[i], byte(min(rest, 9)))
	}
	return dst
}
