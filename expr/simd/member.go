package simd

import "math/bits"

// InBitmap lists in dst the rows of sel for which the words have the bit value - least. The last
// word must be zero: values out of range are sent there.
func InBitmap[T Integer](dst []int32, values []T, words []uint64, least int64, sel []int32) []int32 {
	done, n := vectorInBitmap(dst, values, words, least, sel)
	return dst[:n+portableInBitmap(dst[n:], values, words, least, sel[done:])]
}

// InBloom lists in dst the rows of sel whose value may be in a Bloom filter. Its words are a power
// of two in number, and more than one.
func InBloom[T Integer](dst []int32, values []T, words []uint64, sel []int32) []int32 {
	done, n := vectorInBloom(dst, values, words, sel)
	return dst[:n+portableInBloom(dst[n:], values, words, sel[done:])]
}

// AddToBloom adds the values of some rows to a Bloom filter.
func AddToBloom[T Integer](words []uint64, values []T, sel []int32) {
	shift := bloomShift(words)
	for _, row := range sel {
		word, pattern := bloomBits(int64(values[row]), shift)
		words[word] |= pattern
	}
}

// bloomFactor is 2^64 divided by the golden ratio.
const bloomFactor = 0x9E3779B97F4A7C15

// bloomShift leads from a hash to its word.
func bloomShift(words []uint64) int { return 64 - bits.TrailingZeros(uint(len(words))) }

func bloomBits(key int64, shift int) (word, pattern uint64) {
	hash := uint64(key) * bloomFactor
	return hash >> (shift & 63), 1<<(hash>>20&63) | 1<<(hash>>26&63) | 1<<(hash>>32&63)
}

func portableInBitmap[T Integer](dst []int32, values []T, words []uint64, least int64, sel []int32) (n int) {
	last := uint64(len(words) - 1)
	for _, row := range sel {
		offset := uint64(int64(values[row]) - least)
		dst[n] = row
		n += int(words[min(offset/64, last)] >> (offset % 64) & 1)
	}
	return n
}

func portableInBloom[T Integer](dst []int32, values []T, words []uint64, sel []int32) (n int) {
	shift := bloomShift(words)
	for _, row := range sel {
		word, pattern := bloomBits(int64(values[row]), shift)
		_, missing := bits.Sub64(0, pattern&^words[word], 0)
		dst[n] = row
		n += int(1 - missing)
	}
	return n
}
