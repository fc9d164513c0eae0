package access

import (
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

const prefixSize = 8

// entry stands for a key while it is sorted. It has no pointer, and holds a short key whole.
// Keys are prefix-free, so one that ends within the prefix equals every key with the same prefix.
type entry struct {
	prefix uint64 // the bytes of the key that sorting has reached, padded with zeros
	tag    uint64 // row id (48 bits) | has a NULL (1) | the key's size (15)
}

const nullBit = 1 << 15

func (e entry) row() storage.RowID { return storage.RowID(e.tag >> 16) }
func (e entry) hasNull() bool      { return e.tag&nullBit != 0 }
func (e entry) size() int          { return int(e.tag & (nullBit - 1)) }

func prefixOf(key []byte) (prefix uint64) {
	if len(key) >= prefixSize {
		return binary.BigEndian.Uint64(key)
	}
	for _, b := range key {
		prefix = prefix<<8 | uint64(b)
	}
	return prefix << (8 * (prefixSize - len(key)))
}

// keySet sorts the keys of a table, by a stable radix sort, so that equal ones stay in row order.
type keySet struct {
	blocks           []blockKeys
	entries, scratch []entry
}

// blockKeys is the keys of one block.
type blockKeys struct {
	entries []entry
	long    []byte   // the keys that an entry cannot hold
	starts  []uint32 // in long, by slot
}

func newKeySet(blocks int) *keySet {
	s := &keySet{blocks: make([]blockKeys, blocks), entries: make([]entry, blocks*types.BatchSize)}
	for i := range s.blocks {
		s.blocks[i].entries = s.entries[i*types.BatchSize:][:0]
	}
	return s
}

// add takes the key of a row after those before it.
func (b *blockKeys) add(key []byte, row storage.RowID, hasNull bool) {
	e := entry{prefixOf(key), uint64(row)<<16 | uint64(len(key))}
	if hasNull {
		e.tag |= nullBit
	}
	if b.entries = append(b.entries, e); len(key) > prefixSize {
		if b.starts == nil {
			b.starts = make([]uint32, types.BatchSize)
		}
		_, slot := storage.SplitRowID(row)
		b.starts[slot], b.long = uint32(len(b.long)), append(b.long, key...)
	}
}

// key returns an entry's key, in buffer if it is short.
func (s *keySet) key(e entry, buffer *[prefixSize]byte) []byte {
	if e.size() > prefixSize {
		return s.longKey(e)
	}
	binary.BigEndian.PutUint64(buffer[:], e.prefix)
	return buffer[:e.size()]
}

func (s *keySet) longKey(e entry) []byte {
	block, slot := storage.SplitRowID(e.row())
	return s.blocks[block].long[s.blocks[block].starts[slot]:][:e.size()]
}

// span is some entries that are in place as a whole, and whose keys share their first depth bytes.
type span struct{ start, end, depth int }

// sort orders the entries of all the blocks. It splits alone until there is work for everyone.
func (s *keySet) sort(ctx context.Context, goroutines int) error {
	s.entries = s.entries[:0]
	for _, block := range s.blocks {
		s.entries = append(s.entries, block.entries...)
	}
	s.scratch = make([]entry, len(s.entries))
	defer func() { s.scratch = nil }()
	var shares []span
	for large := []span{{0, len(s.entries), 0}}; len(large) > 0; {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		next := large[len(large)-1]
		if large = large[:len(large)-1]; next.end-next.start > len(s.entries)/(2*goroutines) {
			large = s.split(next, large)
		} else {
			shares = append(shares, next)
		}
	}
	return parallel.For(ctx, goroutines, len(shares), func(stack *[]span, i int) error {
		left := append(*stack, shares[i])
		for len(left) > 0 {
			left = s.split(left[len(left)-1], left[:len(left)-1])
		}
		*stack = left
		return nil
	})
}

// split takes one step in sorting a span, and appends the parts of it that need more.
func (s *keySet) split(whole span, parts []span) []span {
	const few = 32
	entries := s.entries[whole.start:whole.end]
	if len(entries) <= few {
		insertionSort(entries)
		return s.splitTies(whole, parts)
	}
	var differing, descents uint64
	previous := entries[0].prefix
	for _, e := range entries {
		_, borrow := bits.Sub64(e.prefix, previous, 0)
		differing, descents, previous = differing|(e.prefix^previous), descents|borrow, e.prefix
	}
	if descents == 0 {
		return s.splitTies(whole, parts)
	}
	return s.distribute(whole, max(bits.Len64(differing)-8, 0), parts)
}

// distribute orders a span by eight bits of its prefixes.
func (s *keySet) distribute(whole span, shift int, parts []span) []span {
	entries, scratch := s.entries[whole.start:whole.end], s.scratch[whole.start:whole.end]
	var places [256]int
	for _, e := range entries {
		places[byte(e.prefix>>(shift&63))]++
	}
	at := 0
	for digit, count := range places {
		if count > 1 {
			parts = append(parts, span{whole.start + at, whole.start + at + count, whole.depth})
		}
		places[digit], at = at, at+count
	}
	for _, e := range entries {
		digit := byte(e.prefix >> (shift & 63))
		scratch[places[digit]] = e
		places[digit]++
	}
	copy(entries, scratch)
	return parts
}

// splitTies finds the runs of longer keys with equal prefixes, and moves them on to their next bytes.
func (s *keySet) splitTies(sorted span, parts []span) []span {
	depth := sorted.depth + prefixSize
	for start, end := sorted.start, 0; start < sorted.end; start = end {
		for end = start + 1; end < sorted.end && s.entries[end].prefix == s.entries[start].prefix; {
			end++
		}
		if end-start > 1 && s.entries[start].size() > depth {
			for i := start; i < end; i++ {
				s.entries[i].prefix = prefixOf(s.longKey(s.entries[i])[depth:])
			}
			parts = append(parts, span{start, end, depth})
		}
	}
	return parts
}

func insertionSort(entries []entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].prefix > e.prefix; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
