package hashtable

import (
	"math"
	"math/bits"

	"github.com/pgcalf/pgcalf/expr/simd"
	"github.com/pgcalf/pgcalf/types"
)

// KeyFilter tells which integers may be among some keys. If the keys lie close together it has a
// bit for each value in their range, and is exact. Otherwise it is a Bloom filter.
type KeyFilter struct {
	words []uint64
	exact bool
	least int64
}

type integer interface{ int16 | int32 | int64 }

// KeyRange sums up some integers, to size their filter. The zero KeyRange has none.
type KeyRange struct {
	count       int
	least, most int64
}

// Add takes in some rows, none of them NULL, of a vector of integers.
func (r *KeyRange) Add(keys *types.Vector, rows []int32) {
	switch keys.Kind {
	case types.KindInt16:
		r.Merge(rangeOf(types.Values[int16](keys), rows))
	case types.KindInt32:
		r.Merge(rangeOf(types.Values[int32](keys), rows))
	default:
		r.Merge(rangeOf(types.Values[int64](keys), rows))
	}
}

func rangeOf[T integer](keys []T, rows []int32) KeyRange {
	if types.Dense(rows) {
		least, most := simd.Range(keys[:len(rows)])
		return KeyRange{len(rows), least, most}
	}
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, row := range rows {
		least, most = min(least, int64(keys[row])), max(most, int64(keys[row]))
	}
	return KeyRange{len(rows), least, most}
}

// Merge takes in the integers of another range.
func (r *KeyRange) Merge(other KeyRange) {
	if r.count == 0 {
		*r = other
	} else if other.count > 0 {
		*r = KeyRange{r.count + other.count, min(r.least, other.least), max(r.most, other.most)}
	}
}

// NewFilter returns a filter, as yet empty, for the integers of the range. It returns nil if there
// are none, or if a filter of at most so many bytes would let too much through.
func (r *KeyRange) NewFilter(bytes int) *KeyFilter {
	// A bitmap is worth more bits for each key while it still fits in the CPU's cache.
	n, span := uint64(r.count), uint64(r.most-r.least)
	if n > 0 && span <= max(64*n, min(4096*n, 1<<23)) && span/8 <= uint64(bytes) {
		// The last word stays empty: values out of range are sent there.
		return &KeyFilter{words: make([]uint64, span/64+2), exact: true, least: r.least}
	}
	const bitsPerKey, fewestBitsPerKey = 16, 4
	size := max(6, min(bits.Len64(n*bitsPerKey/64), bits.Len(uint(bytes/16))))
	if n == 0 || 64<<size < n*fewestBitsPerKey {
		return nil
	}
	return &KeyFilter{words: make([]uint64, 1<<size)}
}

// NewKeyFilter returns the filter of some rows, at least one and none NULL, of a vector of integers.
func NewKeyFilter(keys *types.Vector, rows []int32) *KeyFilter {
	var r KeyRange
	r.Add(keys, rows)
	f := r.NewFilter(math.MaxInt)
	f.Add(keys, rows)
	return f
}

// Add lets some rows pass, which were added to the filter's range.
func (f *KeyFilter) Add(keys *types.Vector, rows []int32) {
	switch keys.Kind {
	case types.KindInt16:
		addKeys(f, types.Values[int16](keys), rows)
	case types.KindInt32:
		addKeys(f, types.Values[int32](keys), rows)
	default:
		addKeys(f, types.Values[int64](keys), rows)
	}
}

func addKeys[T integer](f *KeyFilter, keys []T, rows []int32) {
	if f.exact {
		for _, row := range rows {
			offset := uint64(int64(keys[row]) - f.least)
			f.words[offset/64] |= 1 << (offset % 64)
		}
		return
	}
	simd.AddToBloom(f.words, keys, rows)
}

// Bytes is the memory that the filter takes.
func (f *KeyFilter) Bytes() int { return 8 * len(f.words) }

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
	if f.exact {
		return simd.InBitmap(out, values, f.words, f.least, sel)
	}
	return simd.InBloom(out, values, f.words, sel)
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
