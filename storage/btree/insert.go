package btree

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage/cache"
)

// Insert adds an entry, unless it exists.
func (t *Tree) Insert(key []byte, row int64, usage *cache.Usage) error {
	_, err := t.insert(&insertion{probe: newProbe(key, row)}, usage)
	return err
}

// InsertUnique adds an entry if every other row with its key is among the cleared, which are
// sorted. Otherwise it returns those that are not. The check and the insertion are one step.
func (t *Tree) InsertUnique(key []byte, row int64, cleared []int64, usage *cache.Usage) (rivals []int64, err error) {
	return t.insert(&insertion{probe: newProbe(key, row), unique: true, cleared: cleared}, usage)
}

type insertion struct {
	probe
	unique  bool
	cleared []int64
}

func (in *insertion) isRival(row int64) bool {
	_, cleared := slices.BinarySearch(in.cleared, row)
	return row != in.row && !cleared
}

func (t *Tree) insert(in *insertion, usage *cache.Usage) (rivals []int64, err error) {
	if rivals, done, err := t.insertInLeaf(in, usage); done || err != nil {
		return rivals, err
	}
	t.lock(usage)
	defer t.mu.Unlock()
	if in.unique {
		var c Cursor
		key := in.appendKey(nil)
		t.Seek(&c, key, append(key, 0), false)
		if err := c.fill(math.MaxInt, false); err != nil {
			return nil, err
		}
		if rivals = slices.DeleteFunc(c.rows, func(row int64) bool { return !in.isRival(row) }); len(rivals) > 0 {
			return rivals, nil
		}
	}
	return nil, t.insertSplitting(&in.probe)
}

// insertInLeaf does an insertion that concerns only one leaf.
func (t *Tree) insertInLeaf(in *insertion, usage *cache.Usage) (rivals []int64, done bool, err error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	id, p := t.root, &in.probe
	for range t.height - 1 {
		n, err := t.get(id, usage)
		if err != nil {
			return nil, false, err
		}
		i := n.childFor(p)
		if in.unique && (n.dividesKey(i, p) || n.dividesKey(i+1, p)) {
			return nil, false, nil
		}
		id = n.entries[i].child
	}
	leaf := t.page(id)
	leaf.Latch.Lock()
	defer leaf.Latch.Unlock()
	n, err := leaf.Get(usage)
	if err != nil {
		return nil, false, err
	}
	i := n.search(0, p)
	if in.unique {
		rivals = n.rivalsAround(i, in)
	}
	if len(rivals) > 0 || n.has(i, p) {
		return rivals, true, nil
	}
	if n.overfull(1, len(p.tail)) {
		return nil, false, nil
	}
	n = leaf.Change(n, usage)
	n.insert(i, p, 0)
	leaf.Changed(n, cache.Summary{})
	return nil, true, nil
}

// dividesKey reports whether separator i of an inner node may have p's key on both sides.
func (n *node) dividesKey(i int, p *probe) bool {
	return i > 0 && i < len(n.entries) && n.entries[i].row != beforeRows && n.compareKey(i, p) == 0
}

func (n *node) rivalsAround(i int, in *insertion) (rivals []int64) {
	for i > 0 && n.compareKey(i-1, &in.probe) == 0 {
		i--
	}
	for ; i < len(n.entries) && n.compareKey(i, &in.probe) == 0; i++ {
		if row := n.entries[i].row; in.isRival(row) {
			rivals = append(rivals, row)
		}
	}
	return rivals
}

// insertSplitting adds an entry under the write lock.
func (t *Tree) insertSplitting(p *probe) error {
	leaf, err := t.descend(p)
	if err != nil || leaf.node.has(leaf.index, p) {
		return err
	}
	// Ascending keys would leave every node half empty if the last were split in the middle.
	atEnd := !slices.ContainsFunc(t.path, func(s step) bool { return s.index < len(s.node.entries)-1 }) &&
		leaf.index == len(leaf.node.entries)
	added, child, index := *p, nodeID(0), leaf.index
	for depth := t.height - 1; ; depth-- {
		var right *node
		t.change(&t.path[depth], func(n *node) {
			switch n.insert(index, &added, child); {
			case !n.overfull(0, 0):
			case atEnd:
				right = n.split(len(n.entries) - 1)
			default:
				right = n.split(n.middle())
			}
		})
		if right == nil {
			return nil
		}
		added, child = right.probe(0), t.add(right)
		if left := t.path[depth].node; depth == t.height-1 && left.compareKey(len(left.entries)-1, &added) != 0 {
			added.row = beforeRows
		}
		if depth == 0 {
			t.growRoot(&added, child)
			return nil
		}
		index = t.path[depth-1].index + 1
	}
}

func (t *Tree) growRoot(separator *probe, right nodeID) {
	root := new(node)
	root.insert(0, new(probe), t.root)
	root.insert(1, separator, right)
	t.root, t.height = t.add(root), t.height+1
}

// Load adds a run's entries. It is quick, and fills nodes, when each is the greatest so far.
func (t *Tree) Load(run []byte, usage *cache.Usage) error {
	t.lock(usage)
	defer t.mu.Unlock()
	// While entries go to the end of the last leaf, it stays latched and changing.
	var page *page
	var last *node
	finish := func() {
		if last != nil {
			page.Changed(last, cache.Summary{})
			page.Latch.Unlock()
			last = nil
		}
	}
	defer finish()
	return readRun(run, func(p *probe) error {
		if last == nil {
			s, err := t.lastLeaf()
			if err != nil {
				return err
			}
			if !s.node.takesAtEnd(p) {
				return t.insertSplitting(p)
			}
			page = t.page(s.id)
			page.Latch.Lock()
			last = page.Change(s.node, usage)
		} else if !last.takesAtEnd(p) {
			finish()
			return t.insertSplitting(p)
		}
		last.insert(len(last.entries), p, 0)
		return nil
	})
}

func (n *node) takesAtEnd(p *probe) bool {
	return len(n.entries) > 0 && n.compare(len(n.entries)-1, p) < 0 && !n.overfull(1, len(p.tail))
}

func (t *Tree) lastLeaf() (step, error) {
	for id, level := t.root, t.height; ; level-- {
		n, err := t.get(id, t.usage)
		if err != nil || level == 1 {
			return step{id: id, node: n}, err
		}
		id = n.entries[len(n.entries)-1].child
	}
}
