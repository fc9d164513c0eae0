package btree

import (
	"bytes"
	"slices"

	"github.com/pgcalf/pgcalf/storage/wire"
)

// strip returns a whole probe as a leaf compares it, unless it lacks the prefix.
func (n *node) strip(p *probe) (stripped probe, ok bool) {
	if len(n.prefix) == 0 {
		return *p, true
	}
	rest, ok := bytes.CutPrefix(p.key, n.prefix)
	return newProbe(rest, p.row), ok
}

// outside returns the end of a leaf at which a whole probe lies that lacks the prefix.
func (n *node) outside(p *probe) int {
	if bytes.Compare(p.key, n.prefix) < 0 {
		return 0
	}
	return len(n.entries)
}

// find returns the first entry of a leaf that is not less than a whole probe.
func (n *node) find(p *probe) (i int, equal bool) {
	stripped, ok := n.strip(p)
	if !ok {
		return n.outside(p), false
	}
	i = n.search(0, &stripped)
	return i, n.has(i, &stripped)
}

// prefixOf returns the prefix for a leaf whose keys range from first to last. It leaves in the
// heads what they have room for.
func prefixOf(first, last []byte) []byte {
	return slices.Clone(first[:min(wire.SharedPrefix(first, last), max(len(first)-headSize, 0))])
}

// piece is some neighbouring entries of a node.
type piece struct {
	node     *node
	from, to int
}

func (n *node) all() piece { return piece{n, 0, len(n.entries)} }

// sizeWith is the size of a node that has the pieces, and a prefix of that length.
func sizeWith(prefix int, pieces ...piece) int {
	size := nodeOverhead + prefix
	for _, p := range pieces {
		for _, e := range p.node.entries[p.from:p.to] {
			size += entryBytes(len(p.node.prefix) + p.node.keySize(e) - prefix)
		}
		if len(p.node.children) > 0 {
			size += (p.to - p.from) * childSize
		}
	}
	return size
}

// sharedBy returns the prefix for a node with the entries from one piece to another.
func sharedBy(first, last piece) []byte {
	if len(first.node.children) > 0 || first.from == first.to {
		return nil
	}
	return prefixOf(first.node.appendKey(nil, first.from), last.node.appendKey(nil, last.to-1))
}

// assemble returns a node that has the pieces, all of whose keys have the prefix.
func assemble(prefix []byte, pieces ...piece) *node {
	n, count := &node{prefix: prefix}, 0
	for _, p := range pieces {
		if count += p.to - p.from; len(p.node.children) > 0 {
			n.children = append(n.children, p.node.children[p.from:p.to]...)
		}
	}
	n.reserve(count, sizeWith(len(prefix), pieces...)-n.size()-count*entrySize)
	var key []byte
	for _, p := range pieces {
		if len(p.node.prefix) == len(prefix) && len(p.node.tails) == 0 {
			n.entries = append(n.entries, p.node.entries[p.from:p.to]...)
			continue
		}
		for i := p.from; i < p.to; i++ {
			key = p.node.appendKey(key[:0], i)
			stripped := newProbe(key[len(prefix):], p.node.entries[i].row())
			n.insert(len(n.entries), &stripped)
		}
	}
	return n
}

// split moves the entries from cut on to a new node.
func (n *node) split(cut int) *node {
	left, right := piece{n, 0, cut}, piece{n, cut, len(n.entries)}
	moved := assemble(sharedBy(right, right), right)
	*n = *assemble(sharedBy(left, left), left)
	return moved
}

// takes reports whether a leaf has room for a whole probe.
func (n *node) takes(p *probe) bool {
	shared := wire.SharedPrefix(n.prefix, p.key)
	size := n.size()
	if shared < len(n.prefix) {
		size = sizeWith(shared, n.all())
	}
	return fits(size+entryBytes(len(p.key)-shared), len(n.entries)+1)
}

// add inserts a whole probe into a leaf, whose prefix it may shorten.
func (n *node) add(i int, p *probe) {
	if len(n.entries) == 0 {
		n.prefix = prefixOf(p.key, p.key)
	}
	stripped, ok := n.strip(p)
	if !ok {
		n.shortenPrefix(wire.SharedPrefix(n.prefix, p.key))
		stripped, _ = n.strip(p)
	}
	n.insert(i, &stripped)
}

// shortenPrefix keeps the leaf's memory, which an ascending load has reserved.
func (n *node) shortenPrefix(length int) {
	shorter := assemble(n.prefix[:length], n.all())
	n.prefix, n.entries, n.tails = shorter.prefix, append(n.entries[:0], shorter.entries...), append(n.tails[:0], shorter.tails...)
}

// separator returns a short entry that is above left and not above right. It lies close to left if
// nearLeft, and otherwise close to right.
func separator(left, right *probe, nearLeft bool) probe {
	shared := wire.SharedPrefix(left.key, right.key)
	if shared == len(right.key) {
		return *right
	}
	key := slices.Clone(right.key[:shared+1])
	if nearLeft && shared < len(left.key) {
		key[shared] = left.key[shared] + 1
	}
	return newProbe(key, beforeRows)
}
