package hashtable

import (
	"math"
	"math/bits"

	"github.com/pgcalf/pgcalf/types"
)

// KeyFilter tells which integers may be among some keys. If the keys lie close together it has a
// bit for each value in their range, and is exact. Otherwise it is a Bloom filter.
type KeyFilter struct {
	words []uint64
	exact bool
	least int64
	shift uint8 // of a Bloom filter: from a hash to its word
}

type integer interface{ int16 | int32 | int64 }

// NewKeyFilter returns the filter of some rows, none of them NULL, of a vector of integers.
func NewKeyFilter(keys *types.Vector, rows []int32) *KeyFilter {
	switch keys.Kind {
	case types.KindInt16:
		return newKeyFilter(types.Values[int16](keys), rows)
	case types.KindInt32:
		return newKeyFilter(types.Values[int32](keys), rows)
	}
	return newKeyFilter(types.Values[int64](keys), rows)
}

func newKeyFilter[T integer](keys []T, rows []int32) *KeyFilter {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, row := range rows {
		least, most = min(least, int64(keys[row])), max(most, int64(keys[row]))
	}
	// A bitmap is worth more bits for each key while it still fits in the CPU's cache.
	n, span := uint64(len(rows)), uint64(most-least)
	if span <= max(64*n, min(4096*n, 1<<23), 1) {
		// The last word stays empty: values out of range are sent there.
		f := &KeyFilter{words: make([]uint64, span/64+2), exact: true, least: least}
		for _, row := range rows {
			offset := uint64(int64(keys[row]) - least)
			f.words[offset/64] |= 1 << (offset % 64)
		}
		return f
	}
	const bitsPerKey = 16
	size := max(6, bits.Len64(n*bitsPerKey/64))
	f := &KeyFilter{words: make([]uint64, 1<<size), shift: uint8(64 - size)}
	for _, row := range rows {
		word, pattern := bloomBits(int64(keys[row]), f.shift)
		f.words[word] |= pattern
	}
	return f
}

func bloomBits(key int64, shift uint8) (word, pattern uint64) {
	hash := uint64(key) * 0x9E3779B97F4A7C15
	return hash >> (shift & 63), 1<<(hash>>20&63) | 1<<(hash>>26&63) | 1<<(hash>>32&63)
}

// Select returns, in buffer, the rows of sel whose value may be a key. NULL rows may pass.
func (f *KeyFilter) Select(v *types.Vector, sel types.Selection, buffer []int32) types.Selection {
	buffer = resized(buffer, len(sel))
	switch v.Kind {
	case types.KindInt16:
		return selectKeys(f, types.Values[int16](v), sel, buffer)
	case types.KindInt32:
		return selectKeys(f, types.Values[int32](v), sel, buffer)
	}
	return selectKeys(f, types.Values[int64](v), sel, buffer)
}

func selectKeys[T integer](f *KeyFilter, values []T, sel, out []int32) []int32 {
	words, n := f.words, 0
	if f.exact {
		least, last := f.least, uint64(len(words)-1)
		for _, row := range sel {
			offset := uint64(int64(values[row]) - least)
			out[n] = row
			n += int(words[min(offset/64, last)] >> (offset % 64) & 1)
		}
		return out[:n]
	}
	for _, row := range sel {
		word, pattern := bloomBits(int64(values[row]), f.shift)
		_, missing := bits.Sub64(0, pattern&^words[word], 0)
		out[n] = row
		n += int(1 - missing)
	}
	return out[:n]
}

// ranks numbers the keys of an exact filter in ascending order: a hash without collisions.
type ranks struct {
	*KeyFilter
	before []int32 // keys, for each word
}

func newRanks(f *KeyFilter) (r *ranks, count int) {
	r = &ranks{f, make([]int32, len(f.words))}
	for i, word := range f.words {
		r.before[i] = int32(count)
		count += bits.OnesCount64(word)
	}
	return r, count
}

// number gives the rank of each row's value, which is a key.
func (r *ranks) number(v *types.Vector, rows, out []int32) {
	switch v.Kind {
	case types.KindInt16:
		rank(r, types.Values[int16](v), rows, out)
	case types.KindInt32:
		rank(r, types.Values[int32](v), rows, out)
	default:
		rank(r, types.Values[int64](v), rows, out)
	}
}

func rank[T integer](r *ranks, values []T, rows, out []int32) {
	words, before, least := r.words, r.before, r.least
	for i, row := range rows {
		offset := uint64(int64(values[row]) - least)
		out[i] = before[offset/64] + int32(bits.OnesCount64(words[offset/64]&(1<<(offset%64)-1)))
	}
}
