package expr

import (
	"encoding/binary"
	"strings"

	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
)

// equalText tests strings for equality with a constant. Values of the constant's length are compared
// a word at a time, without a branch. A bpchar constant is first padded as its column is.
func (c *comparer) equalText(dst []int32, values []string, want string, sel types.Selection) types.Selection {
	blankPadded, negate := c.typ == types.Bpchar, c.op == Ne
	trimmed := want
	if blankPadded {
		trimmed = strings.TrimRight(want, " ")
		want = c.pad(trimmed, len(values[sel[0]]))
	}
	size, n := len(want), 0
	switch {
	case size == 1:
		for _, row := range sel {
			s := values[row]
			dst[n] = row
			if len(s) == 1 {
				n += simd.Bit((s[0] == want[0]) != negate)
			} else {
				n += simd.Bit((blankPadded && equalPadded(s, trimmed)) != negate)
			}
		}
	case 8 <= size && size <= 32:
		second, third, last := min(8, size-8), min(16, size-8), size-8
		w0, w1, w2, w3 := word(want, 0), word(want, second), word(want, third), word(want, last)
		for _, row := range sel {
			s := values[row]
			dst[n] = row
			if len(s) == size {
				difference := (word(s, 0) ^ w0) | (word(s, second) ^ w1) | (word(s, third) ^ w2) | (word(s, last) ^ w3)
				n += simd.Bit((difference == 0) != negate)
			} else {
				n += simd.Bit((blankPadded && equalPadded(s, trimmed)) != negate)
			}
		}
	default:
		for _, row := range sel {
			s := values[row]
			dst[n] = row
			n += simd.Bit((s == want || blankPadded && len(s) != size && equalPadded(s, trimmed)) != negate)
		}
	}
	return dst[:n]
}

func word(s string, offset int) uint64 { return binary.LittleEndian.Uint64([]byte(s)[offset:]) }

func equalPadded(s, trimmed string) bool { return strings.TrimRight(s, " ") == trimmed }

// pad returns trimmed with blanks up to width.
func (c *comparer) pad(trimmed string, width int) string {
	if width <= len(trimmed) {
		return trimmed
	}
	if len(c.padded) < width || !equalPadded(c.padded, trimmed) {
		c.padded = trimmed + strings.Repeat(" ", width-len(trimmed))
	}
	return c.padded[:width]
}
