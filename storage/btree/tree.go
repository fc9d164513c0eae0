package btree

import (
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/storage/cache"
)

type page = cache.Page[node]

// Tree is a B-tree. Its methods may be called concurrently.
type Tree struct {
	pages *cache.Map[node, page]
	bytes atomic.Int64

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
	t := &Tree{pages: cache.NewMap(home, codec{}, cache.Bare)}
	t.pages.GuardWith(&t.mu)
	return t
}

// Bytes is the size of the nodes.
func (t *Tree) Bytes() int64 { return t.bytes.Load() }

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
	t.bytes.Add(int64(n.size()))
	return nodeID(t.pages.Add(n, cache.Summary{}).Number())
}

func (t *Tree) discard(s *step) {
	t.bytes.Add(-int64(s.node.size()))
	t.pages.Discard(int(s.id))
}

// edit is a change of a node, whose latch is held until it is finished.
type edit struct {
	page   *page
	node   *node
	before int // its size
}

func startEdit(p *page, current *node, usage *cache.Usage) edit {
	return edit{p, p.Change(current, usage), current.size()}
}

func (t *Tree) finish(e edit) {
	e.page.Changed(e.node, cache.Summary{})
	t.bytes.Add(int64(e.node.size() - e.before))
}

// change changes a node under the write lock. The latch keeps out eviction.
func (t *Tree) change(s *step, alter func(*node)) {
	p := t.page(s.id)
	p.Latch.Lock()
	defer p.Latch.Unlock()
	e := startEdit(p, s.node, t.usage)
	s.node = e.node
	alter(e.node)
	t.finish(e)
}

// descend fills path with the way to p's place, under the write lock, and returns its last step.
func (t *Tree) descend(p *probe) (leaf *step, found bool, err error) {
	t.path = t.path[:0]
	for s := (step{id: t.root}); ; s.id = s.node.children[s.index] {
		if s.node, err = t.get(s.id, t.usage); err != nil {
			return nil, false, err
		}
		if len(t.path) == t.height-1 {
			s.index, found = s.node.find(p)
			t.path = append(t.path, s)
			return &t.path[t.height-1], found, nil
		}
		s.index = s.node.childFor(p)
		t.path = append(t.path, s)
	}
}
