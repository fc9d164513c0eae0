package btree

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"
)

const (
	// MaxKeySize is the length of the longest key.
	MaxKeySize = 8191

	nodeSize  = 16 << 10
	headSize  = 8
	entrySize = int(unsafe.Sizeof(entry{}))
	// A node may exceed nodeSize until both halves of a split would get this many entries.
	minEntries = 2

	beforeRows = -1
)

type nodeID uint32

type entry struct {
	head           uint64 // the key's first bytes, big-endian, padded with zeros
	row            int64
	child          nodeID
	offset, length uint16 // of the key's tail in the arena, and of the whole key
}

// probe is an entry outside a node.
type probe struct {
	head   uint64
	tail   []byte
	length int
	row    int64
}

func newProbe(key []byte, row int64) probe {
	var head [headSize]byte
	n := copy(head[:], key)
	return probe{binary.BigEndian.Uint64(head[:]), key[n:], len(key), row}
}

func (p *probe) appendKey(dst []byte) []byte {
	end := len(dst) + min(p.length, headSize)
	return append(binary.BigEndian.AppendUint64(dst, p.head)[:end], p.tail...)
}

type node struct {
	entries []entry
	tails   []byte
}

func (n *node) tail(e *entry) []byte {
	return n.tails[e.offset:][:max(e.length, headSize)-headSize]
}

func (n *node) probe(i int) probe {
	e := &n.entries[i]
	return probe{e.head, n.tail(e), int(e.length), e.row}
}

// compareKey orders entry i's key against p's.
func (n *node) compareKey(i int, p *probe) int {
	e := &n.entries[i]
	if e.head != p.head {
		return cmp.Compare(e.head, p.head)
	}
	if e.length > headSize && p.length > headSize {
		return bytes.Compare(n.tail(e), p.tail)
	}
	return int(e.length) - p.length
}

func (n *node) compare(i int, p *probe) int {
	if order := n.compareKey(i, p); order != 0 {
		return order
	}
	return cmp.Compare(n.entries[i].row, p.row)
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

func (n *node) size() int { return len(n.entries)*entrySize + len(n.tails) }

// overfull reports whether the node must split, were it given more entries and tail bytes.
func (n *node) overfull(entries, tails int) bool {
	return n.size()+entries*entrySize+tails > nodeSize && len(n.entries)+entries >= 2*minEntries
}

func (n *node) insert(i int, p *probe, child nodeID) {
	n.entries = append(n.entries, entry{})
	copy(n.entries[i+1:], n.entries[i:])
	n.entries[i] = entry{p.head, p.row, child, uint16(len(n.tails)), uint16(p.length)}
	n.tails = append(n.tails, p.tail...)
}

// remove deletes entries, given in ascending order.
func (n *node) remove(doomed []int) {
	kept := n.entries[:doomed[0]]
	for i, at := range doomed {
		end := len(n.entries)
		if i+1 < len(doomed) {
			end = doomed[i+1]
		}
		kept = append(kept, n.entries[at+1:end]...)
	}
	if n.entries = kept; len(kept) < cap(kept)/4 {
		n.entries = slices.Clone(kept)
	}
	if len(n.tails) > 0 {
		n.repack(n, len(n.tails))
	}
}

// repack makes a new arena, of at least the capacity, with just the entries' tails from old.
func (n *node) repack(old *node, capacity int) {
	tails := make([]byte, 0, capacity)
	for i := range n.entries {
		e := &n.entries[i]
		tail := old.tail(e)
		e.offset = uint16(len(tails))
		tails = append(tails, tail...)
	}
	n.tails = tails
}

// split moves the entries from cut on to a new node.
func (n *node) split(cut int) *node {
	right := &node{entries: append(make([]entry, 0, len(n.entries)), n.entries[cut:]...)}
	right.repack(n, len(n.tails))
	n.entries = n.entries[:cut]
	n.repack(n, len(n.tails))
	return right
}

// middle returns the cut that halves the node's bytes.
func (n *node) middle() int {
	cut := 0
	for size := 0; size < n.size()/2; cut++ {
		size += entrySize + len(n.tail(&n.entries[cut]))
	}
	return min(max(cut, minEntries), len(n.entries)-minEntries)
}
