// Package jenkins is Bob Jenkins's lookup3 hash, started and ended so that it gives the values that
// PostgreSQL gives on a little-endian machine. Users store those values, so they must never change.
//
// This package is internal to pgcalf; its API may change.
package jenkins

import (
	"encoding/binary"
	"math/bits"
)

const blockSize = 12

type state [3]uint32

// Bytes hashes data. With a seed of 0, the low half of the result is the 32-bit hash.
func Bytes[T string | []byte](data T, seed uint64) uint64 {
	const start = 0x9e3779b9 + 3923095
	first := start + uint32(len(data))
	s := state{first, first, first}
	if seed != 0 {
		s[0], s[1] = s[0]+uint32(seed>>32), s[1]+uint32(seed)
		s.mix()
	}
	for {
		var block [blockSize]byte
		n := copy(block[:], data)
		a, b, c := binary.LittleEndian.Uint32(block[:]), binary.LittleEndian.Uint32(block[4:]), binary.LittleEndian.Uint32(block[8:])
		if s[0], s[1] = s[0]+a, s[1]+b; n < blockSize {
			s[2] += c << 8
			return s.finish()
		}
		s[2], data = s[2]+c, data[n:]
		s.mix()
	}
}

// Uint32 is Bytes for a number.
func Uint32(x uint32, seed uint64) uint64 {
	var data [4]byte
	binary.LittleEndian.PutUint32(data[:], x)
	return Bytes(data[:], seed)
}

func (s *state) mix() {
	for i, rotation := range [...]int{4, 6, 8, 16, 19, 4} {
		this, next, previous := i%3, (i+1)%3, (i+2)%3
		s[this] = (s[this] - s[previous]) ^ bits.RotateLeft32(s[previous], rotation)
		s[previous] += s[next]
	}
}

func (s *state) finish() uint64 {
	for i, rotation := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		this, previous := (i+2)%3, (i+1)%3
		s[this] = (s[this] ^ s[previous]) - bits.RotateLeft32(s[previous], rotation)
	}
	return uint64(s[1])<<32 | uint64(s[2])
}
