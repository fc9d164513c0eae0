package partition

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr/builtin"
	"github.com/pgcalf/pgcalf/types"
)

// A choice collects the partitions that have rows in some boxes.
type choice struct {
	set   catalog.Partitions
	slots []catalog.Slot
	seen  map[types.OID]bool
	whole bool // every partition with bounds is in
}

func (c *choice) add(slot catalog.Slot) {
	if slot.OID != 0 && !slot.Detaching && !c.seen[slot.OID] {
		c.slots, c.seen[slot.OID] = append(c.slots, slot), true
	}
}

// choose lists in the order of their bounds the partitions that have rows in some boxes.
func choose(strategy catalog.PartitionStrategy, set catalog.Partitions, boxes []box) []catalog.Slot {
	c := choice{set: set, seen: map[types.OID]bool{}}
	for _, b := range boxes {
		switch strategy {
		case catalog.ByRange:
			c.addRange(b)
		case catalog.ByList:
			c.addListed(b[0])
		case catalog.ByHash:
			c.addHashed(b)
		}
	}
	slices.SortFunc(c.slots, func(a, b catalog.Slot) int {
		return cmp.Or(cmp.Compare(least(a), least(b)), cmp.Compare(a.Modulus, b.Modulus), cmp.Compare(a.Remainder, b.Remainder))
	})
	return c.slots
}

func least(slot catalog.Slot) string {
	switch {
	case slot.Default:
		return null + beyond
	case slot.List == nil:
		return string(slot.Lower.Key)
	}
	return string(slices.MinFunc(slot.List, func(a, b catalog.Bound) int { return slices.Compare(a.Key, b.Key) }).Key)
}

// addRange uses the keys that are fixed, and the span of the next.
func (c *choice) addRange(b box) {
	if slices.ContainsFunc(b, func(s span) bool { return s.high > null }) {
		c.add(c.set.Default())
	}
	if slices.ContainsFunc(b, func(s span) bool { return s.low >= null }) {
		return
	}
	prefix := ""
	for ; len(b) > 1 && b[0].isPoint(); b = b[1:] {
		prefix += b[0].low
	}
	low, high := prefix+b[0].low, prefix+min(b[0].high, null)
	covered := low
	if first := c.set.Spanning([]byte(low)); first.OID != 0 {
		c.add(first)
		covered = string(first.Upper.Key)
	}
	for lower, slot := range c.set.From(covered) {
		if lower >= high {
			break
		}
		if lower > covered {
			c.add(c.set.Default())
		}
		c.add(slot)
		covered = string(slot.Upper.Key)
	}
	if covered < high {
		c.add(c.set.Default())
	}
}

func (c *choice) addListed(s span) {
	found := false
	for key, slot := range c.set.From(s.low) {
		if key >= s.high {
			break
		}
		c.add(slot)
		found = true
	}
	if !found || !s.isPoint() {
		c.add(c.set.Default())
	}
}

func (c *choice) addHashed(b box) {
	if c.whole {
		return
	}
	if c.whole = slices.ContainsFunc(b, func(s span) bool { return !s.isPoint() }); c.whole {
		for _, slot := range c.set.From("") {
			c.add(slot)
		}
		return
	}
	var hash builtin.PartitionHash
	for _, s := range b {
		hash.Add(s.typ, s.value)
	}
	c.add(c.set.Hashing(uint64(hash)))
}
