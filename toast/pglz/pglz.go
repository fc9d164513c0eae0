// Package pglz reads and writes PostgreSQL's own compression format.
//
// A stream is a series of groups: a control byte, then up to eight items, one for each of its bits
// from the lowest. A clear bit stands for a literal byte. A set bit stands for a match, which
// repeats earlier output:
//
//	distance>>8 (4 bits) | length-3 (4 bits) | distance (8 bits) [ | length-18 (8 bits) ]
//
// The third byte is there if the length's four bits are all set. A stream does not hold its size.
//
// This package is internal to pgcalf; its API may change.
package pglz

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

const (
	window    = 1 << 12 // distances are below this
	minMatch  = 3
	longMatch = 18 // and above take a third byte
	maxMatch  = longMatch + 255

	hashBits = 13
	// attempts is how many earlier places with the same hash are tried. More gain little on text.
	attempts = 4
)

// ErrCorrupt says that a stream is malformed or does not have the expected size.
var ErrCorrupt = errors.New("invalid pglz stream")

// history chains the places in the window that begin with the same four bytes. It keeps only the
// low bits of a place: a stale link costs a comparison, never a wrong match.
type history struct {
	newest [1 << hashBits]uint16
	older  [window]uint16
}

// add records the place at, and returns the one before it in its chain.
func (h *history) add(src []byte, at int) uint16 {
	hash := binary.LittleEndian.Uint32(src[at:]) * 2654435761 >> (32 - hashBits)
	previous := h.newest[hash]
	h.newest[hash], h.older[at&(window-1)] = uint16(at), previous
	return previous
}

// search adds the place at and returns the longest match for it. Eight bytes must follow it.
func (h *history) search(src []byte, at int) (distance, length int) {
	place, ahead := h.add(src, at), src[at:min(at+maxMatch, len(src))]
	start := binary.LittleEndian.Uint64(ahead)
	for range attempts {
		d := int(uint16(at) - place)
		if uint(d-1) >= uint(min(at, window-1)) {
			break
		}
		n := bits.TrailingZeros64(binary.LittleEndian.Uint64(src[at-d:])^start) / 8
		if n == 8 {
			n += commonPrefix(ahead[8:], src[at-d+8:])
		}
		if n > length {
			distance, length = d, n
		}
		place = h.older[place&(window-1)]
	}
	return distance, length
}

// commonPrefix counts the leading bytes that a shares with b, which is at least as long.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(a); n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

// Compress appends the compressed form of src to dst.
func Compress(dst, src []byte) []byte {
	var h history
	dst = slices.Grow(dst, len(src)+len(src)/8+1)
	searchEnd := len(src) - 7
	for at := 0; at < len(src); {
		control := len(dst)
		dst = append(dst, 0)
		for bit := byte(1); bit != 0 && at < len(src); bit <<= 1 {
			var distance, length int
			if at < searchEnd {
				distance, length = h.search(src, at)
			}
			if length < minMatch {
				dst = append(dst, src[at])
				at++
				continue
			}
			dst[control] |= bit
			dst = append(dst, byte(distance>>8<<4|(min(length, longMatch)-minMatch)), byte(distance))
			if length >= longMatch {
				dst = append(dst, byte(length-longMatch))
			}
			for inside := at + 1; inside < min(at+length, searchEnd); inside++ {
				h.add(src, inside)
			}
			at += length
		}
	}
	return dst
}

// Decompress fills dst, which must have exactly the original size, from the stream src.
func Decompress(dst, src []byte) error {
	in, out := decompressAhead(dst, src)
	for in < len(src) {
		control := uint(src[in]) | 1<<8
		for in++; control > 1 && in < len(src); control >>= 1 {
			if control&1 == 0 {
				if out == len(dst) {
					return ErrCorrupt
				}
				dst[out] = src[in]
				in, out = in+1, out+1
				continue
			}
			var tag [3]byte
			copy(tag[:], src[in:])
			distance, length, size := decodeMatch(tag[0], tag[1], tag[2])
			if in += size; in > len(src) || distance == 0 || distance > out || length > len(dst)-out {
				return ErrCorrupt
			}
			repeat(dst[out-distance:out+length], distance)
			out += length
		}
	}
	if out != len(dst) {
		return ErrCorrupt
	}
	return nil
}

// decompressAhead decodes whole groups with fixed-size copies that run past their ends, for as long
// as that is safe. It stops at the start of the first group that it leaves, a faulty one included.
func decompressAhead(dst, src []byte) (in, out int) {
	const groupInput, groupOutput = 1 + 8*3 + 8, 8*maxMatch + 16
	for in+groupInput <= len(src) && out+groupOutput <= len(dst) {
		groupIn, groupOut := in, out
		control := uint(src[in]) | 1<<8
		for in++; ; control >>= 1 {
			literals := bits.TrailingZeros(control) & 15
			*(*[8]byte)(dst[out : out+8]) = [8]byte(src[in : in+8])
			in, out = in+literals, out+literals
			if control >>= literals; control == 1 {
				break
			}
			tag := src[in : in+3]
			distance, length, size := decodeMatch(tag[0], tag[1], tag[2])
			switch from := out - distance; {
			case distance == 0 || from < 0:
				return groupIn, groupOut
			case length <= 16 && distance >= length:
				*(*[16]byte)(dst[out : out+16]) = [16]byte(dst[from : from+16])
			default:
				repeat(dst[from:out+length], distance)
			}
			in, out = in+size, out+length
		}
	}
	return in, out
}

func decodeMatch(first, second, third byte) (distance, length, size int) {
	distance, length = int(first>>4)<<8|int(second), int(first&15)+minMatch
	if length == longMatch {
		return distance, length + int(third), 3
	}
	return distance, length, 2
}

// repeat fills b with copies of its first n bytes.
func repeat(b []byte, n int) {
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}
