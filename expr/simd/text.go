package simd

import (
	"encoding/binary"
	"strings"
	"unsafe"
)

// EqualText lists in dst the rows of sel whose value is want, or with negate the other rows.
// It also reports whether every value had the size of want.
func EqualText(dst []int32, values []string, want string, sel []int32, negate bool) (rows []int32, sameSize bool) {
	var n, otherSizes int
	switch size := len(want); {
	case size == 1:
		n, otherSizes = equalByte(dst, values, want[0], sel, Bit(negate))
	case 8 <= size && size <= 16:
		n, otherSizes = equalTwoWords(dst, values, want, sel, Bit(negate))
	case 16 < size && size <= 32:
		n, otherSizes = equalFourWords(dst, values, want, sel, Bit(negate))
	default:
		for _, row := range sel {
			dst[n] = row
			n += Bit((values[row] == want) != negate)
			otherSizes |= len(values[row]) ^ size
		}
	}
	return dst[:n], otherSizes == 0
}

// These loops branch only on a value's size, which in a padded column is always the same.

func equalByte(dst []int32, values []string, want byte, sel []int32, flip int) (n, otherSizes int) {
	for _, row := range sel {
		dst[n] = row
		if s := values[row]; len(s) == 1 {
			n += Bit(s[0] == want) ^ flip
		} else {
			n, otherSizes = n+flip, 1
		}
	}
	return n, otherSizes
}

func equalTwoWords(dst []int32, values []string, want string, sel []int32, flip int) (n, otherSizes int) {
	size := len(want)
	first, last := word(want, 0), word(want, size-8)
	for _, row := range sel {
		dst[n] = row
		if s := values[row]; len(s) == size {
			n += Bit((word(s, 0)^first)|(word(s, size-8)^last) == 0) ^ flip
		} else {
			n, otherSizes = n+flip, 1
		}
	}
	return n, otherSizes
}

func equalFourWords(dst []int32, values []string, want string, sel []int32, flip int) (n, otherSizes int) {
	size := len(want)
	a, b, c, d := word(want, 0), word(want, 8), word(want, size-16), word(want, size-8)
	for _, row := range sel {
		dst[n] = row
		if s := values[row]; len(s) == size {
			n += Bit((word(s, 0)^a)|(word(s, 8)^b)|(word(s, size-16)^c)|(word(s, size-8)^d) == 0) ^ flip
		} else {
			n, otherSizes = n+flip, 1
		}
	}
	return n, otherSizes
}

// word loads eight bytes, which s must have at that offset.
func word(s string, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), offset))[:])
}

// Index is strings.Index, made quicker for the short texts of a column: it looks for the needle's
// first and last bytes together, which seldom match by chance.
func Index(s, needle string) int {
	const falseStarts = 4 // after which the text is too repetitive for this method
	from := 0
	for range falseStarts {
		skipped, found := findEnds(s[from:], needle)
		if from += skipped; !found {
			break
		}
		if s[from:from+len(needle)] == needle {
			return from
		}
		from++
	}
	if len(s)-from >= len(needle) {
		if i := strings.Index(s[from:], needle); i >= 0 {
			return from + i
		}
	}
	return -1
}
