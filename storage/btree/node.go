package btree

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/entries"
)

const (
	nodeSize     = 16 << 10
	nodeOverhead = int(unsafe.Sizeof(node{}))
	headSize     = 8
	entrySize    = int(unsafe.Sizeof(entry{}))
	childSize    = int(unsafe.Sizeof(nodeID(0)))
	lengthSize   = 2
	maxArena     = 1<<16 - 1 - headSize
	// A node may exceed nodeSize until both halves of a split would get this many entries.
	minEntries = 2

	beforeRows = -1
)

type nodeID uint32

type entry struct {
	head uint64 // the key's first bytes, big-endian, padded with zeros
	tag  uint64 // row id + 1 (48 bits) | place (16)
}

func newEntry(head uint64, row int64, place int) entry {
	return entry{head, uint64(row+1)<<16 | uint64(place)}
}

func (e entry) row() int64 { return int64(e.tag>>16) - 1 }

// place is the length of a key that fits into the head. Otherwise it is headSize more than where
// the rest starts in the arena, after its length.
func (e entry) place() int { return int(uint16(e.tag)) }

// probe is an entry outside a node.
type probe struct {
	head uint64
	key  []byte
	row  int64
}

func newProbe(key []byte, row int64) probe {
	if len(key) >= headSize {
		return probe{binary.BigEndian.Uint64(key), key, row}
	}
	var head uint64
	for _, b := range key {
		head = head<<8 | uint64(b)
	}
	return probe{head << (8 * (headSize - len(key))), key, row}
}

// node is a leaf or an inner node. Unless they say otherwise, its methods take a probe whose key
// begins after the prefix.
type node struct {
	entries  []entry
	tails    []byte
	prefix   []byte   // of a leaf; never changed in place
	children []nodeID // of an inner node, as entries
}

func (n *node) tail(e entry) []byte {
	if e.place() <= headSize {
		return nil
	}
	start := e.place() - headSize
	return n.tails[start:][:binary.LittleEndian.Uint16(n.tails[start-lengthSize:])]
}

// keySize is the length of an entry's key, after the prefix.
func (n *node) keySize(e entry) int { return min(e.place(), headSize) + len(n.tail(e)) }

// appendKey appends the whole key of entry i.
func (n *node) appendKey(dst []byte, i int) []byte {
	dst, e := append(dst, n.prefix...), n.entries[i]
	end := len(dst) + min(e.place(), headSize)
	return append(binary.BigEndian.AppendUint64(dst, e.head)[:end], n.tail(e)...)
}

// whole returns entry i with its whole key.
func (n *node) whole(i int) probe { return newProbe(n.appendKey(nil, i), n.entries[i].row()) }

// compareKey orders entry i's key against p's.
func (n *node) compareKey(i int, p *probe) int {
	e := n.entries[i]
	switch {
	case e.head != p.head:
		return cmp.Compare(e.head, p.head)
	case e.place() > headSize && len(p.key) > headSize:
		return bytes.Compare(n.tail(e), p.key[headSize:])
	}
	return e.place() - len(p.key)
}

func (n *node) compare(i int, p *probe) int {
	if order := n.compareKey(i, p); order != 0 {
		return order
	}
	return cmp.Compare(n.entries[i].row(), p.row)
}

// search returns the first entry, from low on, that is not less than p.
func (n *node) search(low int, p *probe) int {
	for high := len(n.entries); low < high; {
		middle := int(uint(low+high) >> 1)
		if head := n.entries[middle].head; head < p.head || head == p.head && n.compare(middle, p) < 0 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (n *node) has(i int, p *probe) bool { return i < len(n.entries) && n.compare(i, p) == 0 }

// childFor returns the entry of an inner node under which p belongs.
func (n *node) childFor(p *probe) int {
	i := n.search(1, p)
	if n.has(i, p) {
		return i
	}
	return i - 1
}

func (n *node) size() int {
	return nodeOverhead + len(n.entries)*entrySize + len(n.tails) + len(n.prefix) + len(n.children)*childSize
}

// entryBytes is what an entry takes whose key has that length.
func entryBytes(keySize int) int {
	if keySize <= headSize {
		return entrySize
	}
	return entrySize + lengthSize + keySize - headSize
}

// fits reports whether a node may have that size and so many entries.
func fits(size, entries int) bool { return size <= nodeSize || entries < 2*minEntries }

func (n *node) reserve(entries, tailBytes int) {
	n.entries, n.tails = slices.Grow(n.entries, entries), slices.Grow(n.tails, tailBytes)
}

func (n *node) insert(i int, p *probe) {
	n.entries = append(n.entries, entry{})
	copy(n.entries[i+1:], n.entries[i:])
	place := len(p.key)
	if place > headSize {
		place = n.addTail(p.key[headSize:])
	}
	n.entries[i] = newEntry(p.head, p.row, place)
}

func (n *node) addTail(tail []byte) (place int) {
	n.tails = binary.LittleEndian.AppendUint16(n.tails, uint16(len(tail)))
	place, n.tails = headSize+len(n.tails), append(n.tails, tail...)
	return place
}

func (n *node) insertChild(i int, separator *probe, child nodeID) {
	n.insert(i, separator)
	n.children = slices.Insert(n.children, i, child)
}

// remove deletes entries, given in ascending order.
func (n *node) remove(doomed []int) {
	old, size := *n, len(n.tails)
	for _, i := range doomed {
		size -= entryBytes(n.keySize(n.entries[i])) - entrySize
	}
	if n.entries = entries.Without(n.entries, doomed); len(n.children) > 0 {
		n.children = entries.Without(n.children, doomed)
	}
	if size == len(n.tails) {
		return
	}
	n.tails = make([]byte, 0, size+size/4)
	for i, e := range n.entries {
		if tail := old.tail(e); tail != nil {
			n.entries[i] = newEntry(e.head, e.row(), n.addTail(tail))
		}
	}
}

// middle returns the cut that halves the node's bytes.
func (n *node) middle() int {
	cut := 0
	for size := 0; size < (len(n.entries)*entrySize+len(n.tails))/2; cut++ {
		size += entryBytes(n.keySize(n.entries[cut]))
	}
	return max(min(cut, len(n.entries)-minEntries), minEntries)
}
