package hashtable

import "math/bits"

// slots is an open-addressed index from hashes to the numbers of keys that are kept elsewhere.
// A slot holds the upper half of the hash above one more than the number, and 0 if it is free.
// A key's home is given by the top bits of its hash, so growing needs only the slots, in order.
type slots struct {
	table []uint64
	shift uint8
	count int32
}

const (
	tagMask  = 0xFFFFFFFF_00000000
	minSlots = 16
	// keptSlots is the size of the largest table that is cleared for reuse.
	keptSlots = 1024
)

func (s *slots) reset() {
	if s.count = 0; len(s.table) > keptSlots {
		s.table = nil
	}
	clear(s.table)
}

// reserve makes room for more keys, keeping at least half of the slots free.
func (s *slots) reserve(more int) {
	need := 2 * (int(s.count) + more)
	if need <= len(s.table) && s.table != nil {
		return
	}
	size := max(minSlots, 1<<bits.Len(uint(max(need, 1)-1)))
	old := s.table
	s.table, s.shift = make([]uint64, size), uint8(64-bits.TrailingZeros(uint(size)))
	for _, slot := range old {
		if slot != 0 {
			at := slot >> s.shift
			for s.table[at] != 0 {
				at = (at + 1) & uint64(size-1)
			}
			s.table[at] = slot
		}
	}
}

// add numbers a new key, whose search ended at a free slot.
func (s *slots) add(at, hash uint64) int32 {
	s.count++
	s.table[at] = hash&tagMask | uint64(s.count)
	return s.count - 1
}

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, 0x9E3779B97F4A7C15)
	return (high ^ low) * 0xD6E8FEB86659FD93
}
