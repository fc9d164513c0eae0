package btree

import (
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/storage/extent"
)

type page = extent.Page[node, *node]

// Tree is a B-tree. Its methods may be called concurrently.
type Tree struct {
	mu     sync.RWMutex
	source extent.Source[node]
	pages  []*page // by id; nil where unused
	unused []nodeID
	root   nodeID
	height int
	path   []step // of the last descent under the write lock
}

// step is a node on the way down, and the place in it.
type step struct {
	id    nodeID
	node  *node
	index int
}

// New returns an empty tree.
func New() *Tree {
	t := &Tree{height: 1}
	t.root = t.add(new(node))
	return t
}

// Height is the number of levels.
func (t *Tree) Height() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.height
}

// Bytes is the nominal size of the nodes.
func (t *Tree) Bytes() int64 {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return int64(len(t.pages)-len(t.unused)) * nodeSize
}

func (t *Tree) get(id nodeID) (*node, error) { return t.pages[id].Get(&t.source) }

func (t *Tree) add(n *node) nodeID {
	id := nodeID(len(t.pages))
	if last := len(t.unused) - 1; last >= 0 {
		id, t.unused = t.unused[last], t.unused[:last]
	} else {
		t.pages = append(t.pages, nil)
	}
	t.pages[id] = new(page)
	t.pages[id].Set(n)
	return id
}

func (t *Tree) discard(id nodeID) { t.pages[id], t.unused = nil, append(t.unused, id) }

// descend fills path with the way to p's place, under the write lock, and returns its last step.
func (t *Tree) descend(p *probe) (step, error) {
	t.path = t.path[:0]
	for id := t.root; ; {
		n, err := t.get(id)
		if err != nil {
			return step{}, err
		}
		if len(t.path) == t.height-1 {
			t.path = append(t.path, step{id, n, n.search(0, p)})
			return t.path[t.height-1], nil
		}
		i := n.childFor(p)
		t.path, id = append(t.path, step{id, n, i}), n.entries[i].child
	}
}

// Remove deletes those of a run's entries that exist.
func (t *Tree) Remove(run []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Neighbours in the run mostly share a leaf, which is rewritten once for all of them.
	var leaf *node
	var doomed []int
	err := readRun(run, func(p *probe) error {
		if leaf != nil {
			if i := leaf.search(doomed[len(doomed)-1]+1, p); leaf.has(i, p) {
				doomed = append(doomed, i)
				return nil
			}
			t.removeAt(t.height-1, doomed)
			leaf = nil
		}
		s, err := t.descend(p)
		if err == nil && s.node.has(s.index, p) {
			leaf, doomed = s.node, append(doomed[:0], s.index)
		}
		return err
	})
	if leaf != nil {
		t.removeAt(t.height-1, doomed)
	}
	return err
}

// removeAt deletes entries, given in ascending order, of the path's node at a depth.
func (t *Tree) removeAt(depth int, doomed []int) {
	id := t.path[depth].id
	n := t.pages[id].Change()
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
	switch {
	case depth > 0 && len(kept) == 0:
		t.discard(id)
		t.removeAt(depth-1, []int{t.path[depth-1].index})
	case depth == 0 && len(kept) == 0:
		t.height = 1
	case depth == 0 && len(kept) == 1 && t.height > 1:
		t.discard(id)
		t.root, t.height = kept[0].child, t.height-1
	}
}
