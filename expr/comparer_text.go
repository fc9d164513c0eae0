package expr

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
)

// equalText tests strings for equality with a constant. A bpchar constant is padded as its column
// is, after which the values of that width compare as plain bytes.
func (c *comparer) equalText(dst []int32, values []string, want string, sel types.Selection) types.Selection {
	if c.typ != types.Bpchar {
		rows, _ := simd.EqualText(dst, values, want, sel, c.op == Ne)
		return rows
	}
	want = types.TrimPadding(want)
	if rows, sameSize := simd.EqualText(dst, values, c.pad(want, len(values[sel[0]])), sel, c.op == Ne); sameSize {
		return rows
	}
	n := 0
	for _, row := range sel {
		dst[n] = row
		n += simd.Bit((types.TrimPadding(values[row]) == want) == (c.op == Eq))
	}
	return dst[:n]
}

// pad returns trimmed with blanks up to width.
func (c *comparer) pad(trimmed string, width int) string {
	if width <= len(trimmed) {
		return trimmed
	}
	if len(c.padded) < width || types.TrimPadding(c.padded) != trimmed {
		c.padded = trimmed + strings.Repeat(" ", width-len(trimmed))
	}
	return c.padded[:width]
}
