package hashtable

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/types"
)

// Absent is the number of a key that is not in the table.
const Absent = -1

// Groups numbers distinct keys.
type Groups struct {
	slots
	seed       uint64
	fields     []field
	stride     int      // words in a key
	keys       []uint64 // by number
	dictionary dictionary

	oneInteger bool
	direct     direct // takes the place of the slots and keys while it is in use
}

// A field is the place of one column in a packed key.
type field struct {
	value, null bitPlace
}

type bitPlace struct {
	word  int
	shift uint8
}

// Scratch is one goroutine's working memory.
type Scratch struct {
	words   []uint64
	numbers []int32
	added   []int32
	matched []int32
}

// NewGroups returns an empty table for keys of the given kinds. If nullable is set, NULL is a value
// like any other; if not, no key may have one.
func NewGroups(kinds []types.Kind, nullable bool) *Groups {
	g := &Groups{seed: rand.Uint64(), fields: make([]field, len(kinds)), dictionary: dictionary{seed: maphash.MakeSeed()}}
	var used []int // bits of each word
	place := func(size int) bitPlace {
		word := slices.IndexFunc(used, func(bits int) bool { return bits+size <= 64 })
		if word < 0 {
			word, used = len(used), append(used, 0)
		}
		used[word] += size
		return bitPlace{word, uint8(used[word] - size)}
	}
	for i, kind := range kinds {
		g.fields[i].value = place(min(64, 8*kind.Width()))
		if nullable && kind.Fixed() {
			g.fields[i].null = place(1)
		}
	}
	g.stride, g.oneInteger = max(1, len(used)), len(kinds) == 1 && isInteger(kinds[0])
	g.direct.reset(g.oneInteger)
	return g
}

// Len is the number of distinct keys.
func (g *Groups) Len() int { return int(g.count) }

// Bytes is the memory that the table takes.
func (g *Groups) Bytes() int {
	bytes := 8*(len(g.table)+cap(g.keys)+len(g.dictionary.table)) + 16*cap(g.dictionary.strings) + 4*len(g.direct.numbers)
	if g.dictionary.copies {
		bytes += g.dictionary.bytes
	}
	return bytes
}

// Confine fits an empty table to a budget of so many bytes, until it is reset. It then copies its
// strings, which may be part of something much larger, and spends little on gaps between integers.
func (g *Groups) Confine(bytes int) { g.dictionary.copies, g.direct.affordable = true, bytes/16 }

// Reset forgets every key, and lets go of the memory if there is much.
func (g *Groups) Reset() {
	if g.reset(); g.table == nil {
		g.keys = nil
	}
	g.keys = g.keys[:0]
	g.dictionary.reset()
	g.direct.reset(g.oneInteger)
}

// Insert returns the number of each row's key, in the order of rows, and the rows whose key is new.
// Both are valid until the scratch is used again.
func (g *Groups) Insert(keys []*types.Vector, rows []int32, s *Scratch) (numbers, added []int32) {
	g.search(keys, rows, s, true)
	return s.numbers, s.added
}

// Find returns the number of each row's key, or Absent.
func (g *Groups) Find(keys []*types.Vector, rows []int32, s *Scratch) []int32 {
	if g.count == 0 {
		s.numbers = resized(s.numbers, len(rows))
		for i := range s.numbers {
			s.numbers[i] = Absent
		}
		return s.numbers
	}
	g.search(keys, rows, s, false)
	return s.numbers
}

func (g *Groups) search(keys []*types.Vector, rows []int32, s *Scratch, insert bool) {
	s.numbers, s.added = resized(s.numbers, len(rows)), s.added[:0]
	if len(rows) == 0 || g.direct.inUse && g.searchDirect(keys[0], rows, s, insert) {
		return
	}
	if g.direct.inUse {
		g.leaveDirect(keys[0].Kind)
	}
	if insert {
		g.reserve(len(rows))
		if need := len(g.keys) + len(rows)*g.stride; need > cap(g.keys) {
			g.keys = slices.Grow(g.keys, max(need, 2*cap(g.keys))-len(g.keys))
		}
	}
	g.pack(keys, rows, s, insert)
	switch g.stride {
	case 1:
		searchKeys(g, asKeys[[1]uint64](s.words), rows, s, insert)
	case 2:
		searchKeys(g, asKeys[[2]uint64](s.words), rows, s, insert)
	case 3:
		searchKeys(g, asKeys[[3]uint64](s.words), rows, s, insert)
	default:
		g.searchWide(rows, s, insert)
	}
}

// A shortKey has a size that the compiler knows, so that its loops are unrolled.
type shortKey interface {
	[1]uint64 | [2]uint64 | [3]uint64
}

func asKeys[K shortKey](words []uint64) []K {
	var key K
	return unsafe.Slice((*K)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/len(key))
}

func searchKeys[K shortKey](g *Groups, batch []K, rows []int32, s *Scratch, insert bool) {
	table, shift, mask := g.table, g.shift&63, uint64(len(g.table)-1)
	stored, numbers := asKeys[K](g.keys[:cap(g.keys)]), s.numbers[:len(batch)]
	for i := range batch {
		key, hash := &batch[i], g.seed
		for w := range len(*key) {
			hash = mix(hash, (*key)[w])
		}
		for at := hash >> shift; ; at = (at + 1) & mask {
			slot := table[at]
			if number := int32(slot) - 1; (slot^hash)&tagMask == 0 && slot != 0 && sameKey(&stored[number], key) {
				numbers[i] = number
				break
			}
			if slot != 0 {
				continue
			}
			if numbers[i] = Absent; insert {
				numbers[i] = g.add(at, hash)
				stored[numbers[i]], s.added = *key, append(s.added, rows[i])
			}
			break
		}
	}
	if insert {
		g.keys = g.keys[:g.Len()*g.stride]
	}
}

func sameKey[K shortKey](a, b *K) bool {
	var difference uint64
	for w := range len(*a) {
		difference |= (*a)[w] ^ (*b)[w]
	}
	return difference == 0
}

func (g *Groups) searchWide(rows []int32, s *Scratch, insert bool) {
	for i, row := range rows {
		key, hash := s.words[i*g.stride:][:g.stride], g.seed
		for _, word := range key {
			hash = mix(hash, word)
		}
		at := hash >> g.shift
		for slot := g.table[at]; slot != 0; slot = g.table[at] {
			if (slot^hash)&tagMask == 0 && slices.Equal(key, g.keys[(int(int32(slot))-1)*g.stride:][:g.stride]) {
				break
			}
			at = (at + 1) & uint64(len(g.table)-1)
		}
		if s.numbers[i] = int32(g.table[at]) - 1; s.numbers[i] == Absent && insert {
			s.numbers[i] = g.add(at, hash)
			g.keys, s.added = append(g.keys, key...), append(s.added, row)
		}
	}
}

func (g *Groups) pack(keys []*types.Vector, rows []int32, s *Scratch, insert bool) {
	s.words = resized(s.words, len(rows)*g.stride)
	clear(s.words)
	for i, v := range keys {
		f := g.fields[i]
		words := s.words[f.value.word:]
		switch v.Kind.Width() {
		case 1:
			packBits(words, g.stride, f.value.shift, 1, v.Bytes(), v.Nulls, rows)
		case 2:
			packBits(words, g.stride, f.value.shift, 1<<16-1, types.Values[int16](v), v.Nulls, rows)
		case 4:
			packBits(words, g.stride, f.value.shift, 1<<32-1, types.Values[int32](v), v.Nulls, rows)
		case 8:
			packBits(words, g.stride, f.value.shift, 1<<64-1, types.Values[int64](v), v.Nulls, rows)
		default:
			g.dictionary.pack(words, g.stride, types.Values[string](v), v.Nulls, rows, insert)
			continue
		}
		if v.HasNulls() {
			for i, row := range rows {
				if v.Nulls[row] {
					s.words[i*g.stride+f.null.word] |= 1 << f.null.shift
				}
			}
		}
	}
}

func packBits[T uint8 | int16 | int32 | int64](words []uint64, stride int, shift uint8, mask uint64, values []T, nulls []bool, rows []int32) {
	for i, row := range rows {
		if len(nulls) == 0 || !nulls[row] {
			words[i*stride] |= uint64(values[row]) & mask << (shift & 63)
		}
	}
}
