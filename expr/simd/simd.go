// Package simd filters, hashes, multiplies and sums up integer columns, and searches text. It uses AVX2
// where the processor has it. The build tag purego leaves only the portable code.
//
// Invariants:
//   - A selection lists rows in ascending order, and every column is long enough to hold its last.
//   - dst is at least as long as the selection, and may be the selection itself.
//   - The vector kernels take rows in groups of eight; the portable ones
//     take the rest, and both give the same rows.
//
// This package is internal to pgcalf; its API may change.
package simd

// Integer is the element type of a column. There are vector kernels for int32 and int64.
type Integer interface{ int16 | int32 | int64 }

// Between lists in dst the rows of sel where low <= value <= high, or with negate the other rows.
// low must not exceed high.
func Between[T Integer](dst []int32, values []T, low, high T, sel []int32, negate bool) []int32 {
	done, n := vectorBetween(dst, values, low, high, sel, negate)
	return dst[:n+portableBetween(dst[n:], values, low, high, sel[done:], negate)]
}

// Greater lists in dst the rows of sel where a > b, or with negate the other rows.
func Greater[T Integer](dst []int32, a, b []T, sel []int32, negate bool) []int32 {
	done, n := vectorGreater(dst, a, b, sel, negate)
	return dst[:n+portableGreater(dst[n:], a, b, sel[done:], negate)]
}

// Equal lists in dst the rows of sel where a = b, or with negate the other rows.
func Equal[T Integer](dst []int32, a, b []T, sel []int32, negate bool) []int32 {
	done, n := vectorEqual(dst, a, b, sel, negate)
	return dst[:n+portableEqual(dst[n:], a, b, sel[done:], negate)]
}

// Bit is 1 for true. A loop that stores every row and advances by Bit(passed) has no branch to mispredict.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func portableBetween[T Integer](dst []int32, values []T, low, high T, sel []int32, negate bool) (n int) {
	// Values below low wrap around to above the width, so one comparison tests both ends.
	width := uint64(high) - uint64(low)
	for _, row := range sel {
		dst[n] = row
		n += Bit((uint64(values[row])-uint64(low) <= width) != negate)
	}
	return n
}

func portableGreater[T Integer](dst []int32, a, b []T, sel []int32, negate bool) (n int) {
	for _, row := range sel {
		dst[n] = row
		n += Bit((a[row] > b[row]) != negate)
	}
	return n
}

func portableEqual[T Integer](dst []int32, a, b []T, sel []int32, negate bool) (n int) {
	for _, row := range sel {
		dst[n] = row
		n += Bit((a[row] == b[row]) != negate)
	}
	return n
}
