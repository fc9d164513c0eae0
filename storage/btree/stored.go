package btree

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Share returns a copy that shares the tree's nodes until either changes them. The caller keeps out
// writers meanwhile.
func (t *Tree) Share(home cache.Home) *Tree {
	share := newTree(home)
	share.pages.ShareFrom(t.pages)
	share.root, share.height = t.root, t.height
	share.bytes.Store(t.bytes.Load())
	return share
}

// Blocks returns the nodes.
func (t *Tree) Blocks() cache.Blocks { return t.pages }

// Verify reports the nodes of a share that are damaged on disk.
func (t *Tree) Verify(report func(error)) { t.pages.Verify(nil, report) }

// Append appends a flushed share: its nodes, its root, its height and its size.
func (t *Tree) Append(dst []byte, written cache.Written) []byte {
	return wire.Append(wire.Append(wire.Append(t.pages.Append(dst, written), t.root), t.height), t.bytes.Load())
}

// Restore reads what Append wrote. The nodes load when they are needed.
func Restore(home cache.Home, r *cache.Manifest) *Tree {
	t := newTree(home)
	t.pages.Restore(r, nil)
	t.root, t.height = nodeID(r.Int(t.pages.Len()-1)), r.Int(math.MaxUint8)
	t.bytes.Store(r.Int64())
	r.Check(t.height > 0)
	return t
}

type codec struct{}

func (codec) Clone(n *node) *node {
	return &node{slices.Clone(n.entries), slices.Clone(n.tails), n.prefix, slices.Clone(n.children)}
}

func (codec) Footprint(n *node) int {
	return nodeOverhead + cap(n.entries)*entrySize + cap(n.tails) + cap(n.prefix) + cap(n.children)*childSize
}

func (codec) Encode(n *node, w *extent.Writer) { w.Part(n.encode) }

func (codec) Decode(r *extent.Reader, have *node, _ cache.Need) (*node, error) {
	if have != nil {
		return have, nil
	}
	data, err := r.Part(0)
	if err != nil {
		return nil, err
	}
	return decodeNode(data)
}

func (n *node) encode(dst []byte) []byte {
	dst = wire.Append(wire.Append(wire.AppendBytes(dst, n.prefix), len(n.entries)), len(n.tails))
	var last entry
	for _, e := range n.entries {
		size := n.keySize(e)
		dst = wire.Append(wire.Append(dst, size), (e.head-last.head&headMask(size))>>padding(size))
		dst, last = append(wire.AppendSigned(dst, e.row()-last.row()), n.tail(e)...), e
	}
	dst = wire.Append(dst, len(n.children))
	for _, child := range n.children {
		dst = wire.Append(dst, child)
	}
	return dst
}

// padding is the number of bits at the end of a head that a key of that length leaves zero.
func padding(keySize int) int { return 8 * max(headSize-keySize, 0) }

func headMask(keySize int) uint64 { return math.MaxUint64 << padding(keySize) }

func decodeNode(data []byte) (*node, error) {
	r := wire.NewReader(data)
	n := &node{prefix: slices.Clone(r.Bytes()), entries: make([]entry, r.Count())}
	n.tails = make([]byte, 0, r.Int(maxArena))
	var last entry
	for i := range n.entries {
		size := r.Int(entries.MaxKeySize - len(n.prefix))
		head, row, place := last.head&headMask(size)+r.Uint()<<padding(size), last.row()+r.Signed(), size
		if size > headSize {
			place = n.addTail(r.Take(size - headSize))
		}
		if !r.Check(row >= beforeRows && row <= entries.MaxRow && len(n.tails) <= maxArena) {
			break
		}
		last = newEntry(head, row, place)
		n.entries[i] = last
	}
	n.children = make([]nodeID, r.Count())
	for i := range n.children {
		n.children[i] = nodeID(r.Int(math.MaxUint32))
	}
	r.Check(len(n.children) == 0 || len(n.children) == len(n.entries) && len(n.prefix) == 0)
	return n, r.Close()
}
