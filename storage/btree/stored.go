package btree

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Share returns a copy that shares the tree's nodes until either changes them. The caller keeps out
// writers meanwhile.
func (t *Tree) Share(home cache.Home) *Tree {
	share := newTree(home)
	share.pages.ShareFrom(t.pages)
	share.root, share.height = t.root, t.height
	return share
}

// Blocks returns the nodes.
func (t *Tree) Blocks() cache.Blocks { return t.pages }

// Verify reports the nodes of a share that are damaged on disk.
func (t *Tree) Verify(report func(error)) { t.pages.Verify(nil, report) }

// Append appends a flushed share: its nodes, its root and its height.
func (t *Tree) Append(dst []byte) []byte {
	return wire.Append(wire.Append(t.pages.Append(dst), t.root), t.height)
}

// Restore reads what Append wrote. The nodes load when they are needed.
func Restore(home cache.Home, r *cache.Manifest) *Tree {
	t := newTree(home)
	t.pages.Restore(r, nil)
	t.root, t.height = nodeID(r.Int(t.pages.Len()-1)), r.Int(math.MaxUint8)
	r.Check(t.height > 0)
	return t
}

type codec struct{}

func (codec) Clone(n *node) *node { return &node{slices.Clone(n.entries), slices.Clone(n.tails)} }

func (codec) Footprint(n *node) int {
	return int(unsafe.Sizeof(*n)) + cap(n.entries)*entrySize + cap(n.tails)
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
	var run Run
	var key []byte
	for i := range n.entries {
		p := n.probe(i)
		key = p.appendKey(key[:0])
		run.Add(key, p.row)
	}
	dst = wire.AppendBytes(dst, run.Bytes())
	for i := range n.entries {
		dst = wire.Append(dst, n.entries[i].child)
	}
	return dst
}

func decodeNode(data []byte) (*node, error) {
	r, n := wire.NewReader(data), new(node)
	run := r.Bytes()
	n.entries = make([]entry, 0, min(r.Len(), nodeSize/entrySize+1))
	err := readRun(run, func(p *probe) error {
		n.insert(len(n.entries), p, nodeID(r.Int(math.MaxUint32)))
		r.Check(len(n.tails) <= math.MaxUint16)
		return r.Err()
	})
	return n, cmp.Or(err, r.Close())
}
