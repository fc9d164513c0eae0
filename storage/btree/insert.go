package btree

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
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
		var same entries.Batch
		same.Reset(math.MaxInt, false)
		t.Seek(&c, in.key, append(slices.Clip(in.key), 0), false)
		if err := c.fill(&same, usage); err != nil {
			return nil, err
		}
		if rivals = slices.DeleteFunc(same.Rows, func(row int64) bool { return !in.isRival(row) }); len(rivals) > 0 {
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
		id = n.children[i]
	}
	leaf := t.page(id)
	leaf.Latch.Lock()
	defer leaf.Latch.Unlock()
	n, err := leaf.Get(usage)
	if err != nil {
		return nil, false, err
	}
	i, found := n.find(p)
	if in.unique {
		rivals = n.rivalsAround(i, in)
	}
	if len(rivals) > 0 || found {
		return rivals, true, nil
	}
	if !n.takes(p) {
		return nil, false, nil
	}
	e := startEdit(leaf, n, usage)
	e.node.add(i, p)
	t.finish(e)
	return nil, true, nil
}

// dividesKey reports whether separator i of an inner node may have p's key on both sides.
func (n *node) dividesKey(i int, p *probe) bool {
	return i > 0 && i < len(n.entries) && n.entries[i].row() != beforeRows && n.compareKey(i, p) == 0
}

func (n *node) rivalsAround(i int, in *insertion) (rivals []int64) {
	p, ok := n.strip(&in.probe)
	for ok && i > 0 && n.compareKey(i-1, &p) == 0 {
		i--
	}
	for ; ok && i < len(n.entries) && n.compareKey(i, &p) == 0; i++ {
		if row := n.entries[i].row(); in.isRival(row) {
			rivals = append(rivals, row)
		}
	}
	return rivals
}

// insertSplitting adds an entry under the write lock.
func (t *Tree) insertSplitting(p *probe) error {
	if _, found, err := t.descend(p); found || err != nil {
		return err
	}
	return t.insertAtPath(p)
}

func (t *Tree) insertAtPath(p *probe) error {
	leaf := &t.path[t.height-1]
	if leaf.node.takes(p) {
		t.change(leaf, func(n *node) { n.add(leaf.index, p) })
		return nil
	}
	// Ascending keys would leave every node half empty if the last were split in the middle.
	atEnd := t.pastLast()
	if _, hasPrefix := leaf.node.strip(p); atEnd || !hasPrefix {
		t.addBeside(leaf, p, atEnd)
		return nil
	}
	cut := leaf.node.middle()
	last, first := leaf.node.whole(cut-1), leaf.node.whole(cut)
	var right *node
	t.change(leaf, func(n *node) { right = n.split(cut) })
	t.link(separator(&last, &first, false), right, false)
	return t.insertSplitting(p)
}

// addBeside gives an entry that lies at one end of a full leaf a leaf of its own. The full one is
// left as little room as can be, so that the next entries do not do the same.
func (t *Tree) addBeside(leaf *step, p *probe, atEnd bool) {
	added := new(node)
	if atEnd { // It is likely to become like the last.
		added.reserve(len(leaf.node.entries), len(leaf.node.tails))
	}
	if added.add(0, p); leaf.index == 0 {
		first := leaf.node.whole(0)
		t.change(leaf, func(n *node) { *n, *added = *added, *n })
		t.link(separator(p, &first, false), added, false)
		return
	}
	last := leaf.node.whole(leaf.index - 1)
	t.link(separator(&last, p, true), added, atEnd)
}

// link adds a leaf to the right of the path's, and splits the nodes above as need be.
func (t *Tree) link(least probe, right *node, atEnd bool) {
	for depth := t.height - 2; depth >= 0; depth-- {
		s, child := &t.path[depth], t.add(right)
		t.change(s, func(n *node) {
			switch n.insertChild(s.index+1, &least, child); {
			case fits(n.size(), len(n.entries)):
				right = nil
			case atEnd:
				right = n.split(len(n.entries) - 1)
			default:
				right = n.split(n.middle())
			}
		})
		if right == nil {
			return
		}
		least = right.whole(0)
	}
	root := new(node)
	root.insertChild(0, &probe{row: beforeRows}, t.root)
	root.insertChild(1, &least, t.add(right))
	t.root, t.height = t.add(root), t.height+1
}

// Load adds a run's entries. It is quick, and fills nodes, when each is the greatest so far.
func (t *Tree) Load(run []byte, usage *cache.Usage) error {
	t.lock(usage)
	defer t.mu.Unlock()
	// While entries go to the end of the last leaf, it stays latched and changing.
	var last edit
	finish := func() {
		if last.page != nil {
			t.finish(last)
			last.page.Latch.Unlock()
			last.page = nil
		}
	}
	defer finish()
	return entries.Read(run, func(key []byte, row int64) error {
		p := newProbe(key, row)
		if last.page != nil && last.node.extend(&p) {
			return nil
		}
		finish()
		leaf, found, err := t.descend(&p)
		if found || err != nil {
			return err
		}
		if t.pastLast() {
			page := t.page(leaf.id)
			page.Latch.Lock()
			if last = startEdit(page, leaf.node, usage); last.node.extend(&p) {
				return nil
			}
			leaf.node = last.node
			finish()
		}
		return t.insertAtPath(&p)
	})
}

// pastLast reports whether the path leads to the end of the tree.
func (t *Tree) pastLast() bool {
	leaf := t.path[t.height-1]
	return leaf.index == len(leaf.node.entries) &&
		!slices.ContainsFunc(t.path, func(s step) bool { return s.index < len(s.node.entries)-1 })
}

// extend appends a whole probe to a leaf, if it comes last, has the prefix and fits.
func (n *node) extend(whole *probe) bool {
	p, ok := n.strip(whole)
	count := len(n.entries)
	if !ok || count == 0 || n.compare(count-1, &p) >= 0 || !fits(n.size()+entryBytes(len(p.key)), count+1) {
		return false
	}
	n.insert(count, &p)
	return true
}
