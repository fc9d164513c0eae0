package btree

import (
	"math"
	"slices"
)

// Insert adds an entry, unless it exists.
func (t *Tree) Insert(key []byte, row int64) error {
	_, err := t.insert(&insertion{probe: newProbe(key, row)})
	return err
}

// InsertUnique adds an entry if every other row with its key is among the cleared, which are
// sorted. Otherwise it returns those that are not. The check and the insertion are one step.
func (t *Tree) InsertUnique(key []byte, row int64, cleared []int64) (rivals []int64, err error) {
	return t.insert(&insertion{probe: newProbe(key, row), unique: true, cleared: cleared})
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

func (t *Tree) insert(in *insertion) (rivals []int64, err error) {
	if rivals, done, err := t.insertInLeaf(in); done || err != nil {
		return rivals, err
	}
	t.mu.Lock()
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
func (t *Tree) insertInLeaf(in *insertion) (rivals []int64, done bool, err error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	id, p := t.root, &in.probe
	for range t.height - 1 {
		n, err := t.get(id)
		if err != nil {
			return nil, false, err
		}
		i := n.childFor(p)
		if in.unique && (n.dividesKey(i, p) || n.dividesKey(i+1, p)) {
			return nil, false, nil
		}
		id = n.entries[i].child
	}
	leaf := t.pages[id]
	leaf.Latch.Lock()
	defer leaf.Latch.Unlock()
	n, err := t.get(id)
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
	leaf.Change().insert(i, p, 0)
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
		n := t.pages[t.path[depth].id].Change()
		if n.insert(index, &added, child); !n.overfull(0, 0) {
			return nil
		}
		cut := len(n.entries) - 1
		if !atEnd {
			cut = n.middle()
		}
		right := n.split(cut)
		added, child = right.probe(0), t.add(right)
		if depth == t.height-1 && n.compareKey(cut-1, &added) != 0 {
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
func (t *Tree) Load(run []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var last *node
	return readRun(run, func(p *probe) (err error) {
		if last == nil {
			if last, err = t.lastLeaf(); err != nil {
				return err
			}
		}
		if n := len(last.entries); n > 0 && last.compare(n-1, p) < 0 && !last.overfull(1, len(p.tail)) {
			last.insert(n, p, 0)
			return nil
		}
		last = nil
		return t.insertSplitting(p)
	})
}

// lastLeaf returns the rightmost leaf, to be changed.
func (t *Tree) lastLeaf() (*node, error) {
	for id, level := t.root, t.height; ; level-- {
		n, err := t.get(id)
		if err != nil {
			return nil, err
		}
		if level == 1 {
			return t.pages[id].Change(), nil
		}
		id = n.entries[len(n.entries)-1].child
	}
}
