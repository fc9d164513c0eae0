package catalog

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// Partitions is the partitions of one table, by their bounds. Equal values have equal contents.
type Partitions struct{ slots *tree[slotKey, Slot] }

// Slot is a place among a table's partitions. The zero Slot is none.
type Slot struct {
	OID types.OID
	*Partition
}

// A slotKey is a lower bound's key, a listed value's, a modulus and a remainder, or defaultKey.
type slotKey string

func (a slotKey) compare(b slotKey) int { return strings.Compare(string(a), string(b)) }

const defaultKey = NullKey + NullKey

func hashKey(modulus, remainder int) slotKey {
	var key [8]byte
	binary.BigEndian.PutUint64(key[:], uint64(modulus)<<32|uint64(remainder))
	return slotKey(key[:])
}

func (p *Partition) slotKeys() (keys []slotKey) {
	switch {
	case p.Default:
		return []slotKey{defaultKey}
	case p.Modulus > 0:
		return []slotKey{hashKey(p.Modulus, p.Remainder)}
	case p.List == nil:
		return []slotKey{slotKey(p.Lower.Key)}
	}
	for _, value := range p.List {
		keys = append(keys, slotKey(value.Key))
	}
	return keys
}

// Partitions returns those of the table with an OID.
func (s *Snapshot) Partitions(parent types.OID) Partitions {
	set, _ := s.partitions.get(id(parent))
	return set
}

// listPartition adds a relation to its parent's partitions, or takes it out.
func (s *Snapshot) listPartition(r *Relation, present bool) {
	if r.Partition == nil {
		return
	}
	set := s.Partitions(r.Partition.Parent)
	for _, key := range r.Partition.slotKeys() {
		if present {
			set.slots = set.slots.put(key, Slot{r.OID, r.Partition})
		} else if slot, _ := set.slots.get(key); slot.OID == r.OID {
			set.slots = set.slots.remove(key)
		}
	}
	if set.Empty() {
		s.partitions = s.partitions.remove(id(r.Partition.Parent))
	} else {
		s.partitions = s.partitions.put(id(r.Partition.Parent), set)
	}
}

// Empty reports whether there is no partition.
func (p Partitions) Empty() bool { return p.slots == nil }

// All lists them in the order of their bounds, with the default last.
func (p Partitions) All() (oids []types.OID) {
	if p.Empty() {
		return nil
	}
	seen := map[types.OID]bool{}
	for _, slot := range p.slots.from("") {
		if !seen[slot.OID] {
			oids, seen[slot.OID] = append(oids, slot.OID), true
		}
	}
	return oids
}

// Default returns the default partition.
func (p Partitions) Default() Slot {
	slot, _ := p.slots.get(defaultKey)
	return slot
}

// From yields in order the partitions by their lower bounds, or by each of their listed values,
// beginning at a key. It leaves out the default.
func (p Partitions) From(key string) iter.Seq2[string, Slot] {
	return func(yield func(string, Slot) bool) {
		for at, slot := range p.slots.from(slotKey(key)) {
			if slot.Default || !yield(string(at), slot) {
				return
			}
		}
	}
}

// floor returns the last slot whose key is not above a given one.
func (p Partitions) floor(key []byte) (slot Slot, exact bool) {
	for t := p.slots; t != nil; {
		switch {
		case string(t.key) > string(key):
			t = t.left
		case string(t.key) == string(key):
			return t.value, true
		default:
			slot, t = t.value, t.right
		}
	}
	return slot, false
}

// Listing returns the partition that lists the value with a key.
func (p Partitions) Listing(key []byte) Slot {
	if slot, exact := p.floor(key); exact {
		return slot
	}
	return Slot{}
}

// Spanning returns the partition whose range has a key.
func (p Partitions) Spanning(key []byte) Slot {
	if slot, _ := p.floor(key); slot.OID != 0 && string(key) < string(slot.Upper.Key) {
		return slot
	}
	return Slot{}
}

// NextModulus returns the least modulus in use above another, or 0.
func (p Partitions) NextModulus(above int) (modulus int) {
	for t := p.slots; t != nil; {
		if t.value.Modulus > above {
			modulus, t = t.value.Modulus, t.left
		} else {
			t = t.right
		}
	}
	return modulus
}

// WithModulus yields the partitions that have a modulus.
func (p Partitions) WithModulus(modulus int) iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for _, slot := range p.slots.from(hashKey(modulus, 0)) {
			if slot.Modulus != modulus || !yield(slot) {
				return
			}
		}
	}
}

// Hashing returns the partition for a hash value. Each modulus divides the next, so there are few.
func (p Partitions) Hashing(hash uint64) Slot {
	for modulus := p.NextModulus(0); modulus > 0; modulus = p.NextModulus(modulus) {
		var key [8]byte
		binary.BigEndian.PutUint64(key[:], uint64(modulus)<<32|hash%uint64(modulus))
		if slot, exact := p.floor(key[:]); exact {
			return slot
		}
	}
	return Slot{}
}
