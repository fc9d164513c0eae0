package btree

import (
	"sync"

	"github.com/pgcalf/pgcalf/storage/cache"
)

type page = cache.Page[node]

// Tree is a B-tree. Its methods may be called concurrently.
type Tree struct {
	pages *cache.Map[node, page]

	mu     sync.RWMutex
	root   nodeID
	height int
	// Of the holder of the write lock.
	path  []step // the last descent
	usage *cache.Usage
}

// step is a node on the way down, and the place in it.
type step struct {
	id    nodeID
	node  *node
	index int
}

// New returns an empty tree.
func New(home cache.Home) *Tree {
	t := newTree(home)
	t.root, t.height = t.add(new(node)), 1
	return t
}

func newTree(home cache.Home) *Tree {
	return &Tree{pages: cache.NewMap(home, codec{}, cache.Bare)}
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
	return int64(t.pages.Count()) * nodeSize
}

func (t *Tree) lock(usage *cache.Usage) {
	t.mu.Lock()
	t.usage = usage
}

func (t *Tree) page(id nodeID) *page { return t.pages.At(int(id)) }

func (t *Tree) get(id nodeID, usage *cache.Usage) (*node, error) { return t.page(id).Get(usage) }

func (t *Tree) add(n *node) nodeID {
	if t.usage != nil {
		t.usage.Dirtied++
	}
	return nodeID(t.pages.Add(n, cache.Summary{}).Number())
}

func (t *Tree) discard(id nodeID) { t.pages.Discard(int(id)) }

// change changes a node on the path, under the write lock. The latch keeps out eviction.
func (t *Tree) change(s *step, edit func(*node)) {
	p := t.page(s.id)
	p.Latch.Lock()
	defer p.Latch.Unlock()
	s.node = p.Change(s.node, t.usage)
	edit(s.node)
	p.Changed(s.node, cache.Summary{})
}

// descend fills path with the way to p's place, under the write lock, and returns its last step.
func (t *Tree) descend(p *probe) (step, error) {
	t.path = t.path[:0]
	for id := t.root; ; {
		n, err := t.get(id, t.usage)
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
func (t *Tree) Remove(run []byte, usage *cache.Usage) error {
	t.lock(usage)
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
	s := &t.path[depth]
	t.change(s, func(n *node) { n.remove(doomed) })
	id, kept := s.id, s.node.entries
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
