package btree

import (
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
)

// Remove deletes those of a run's entries that exist.
func (t *Tree) Remove(run []byte, usage *cache.Usage) error {
	t.lock(usage)
	defer t.mu.Unlock()
	// Neighbours in the run mostly share a leaf, which is rewritten once for all of them.
	var doomed []int
	flush := func() (err error) {
		if len(doomed) > 0 {
			err = t.removeAt(t.height-1, doomed)
		}
		doomed = doomed[:0]
		return err
	}
	err := entries.Read(run, func(key []byte, row int64) error {
		p := newProbe(key, row)
		if len(doomed) > 0 {
			if i, found := t.path[t.height-1].node.find(&p); found && i > doomed[len(doomed)-1] {
				doomed = append(doomed, i)
				return nil
			}
		}
		if err := flush(); err != nil {
			return err
		}
		leaf, found, err := t.descend(&p)
		if found {
			doomed = append(doomed, leaf.index)
		}
		return err
	})
	if flushed := flush(); err == nil {
		return flushed
	}
	return err
}

// removeAt deletes entries, given in ascending order, of the path's node at a depth.
func (t *Tree) removeAt(depth int, doomed []int) error {
	s := &t.path[depth]
	t.change(s, func(n *node) { n.remove(doomed) })
	switch {
	case depth == 0:
		return t.shrinkRoot(*s)
	case len(s.node.entries) == 0:
		t.discard(s)
		return t.removeAt(depth-1, []int{t.path[depth-1].index})
	case s.node.size() < nodeSize/3:
		if merged, err := t.merge(depth, -1); merged || err != nil {
			return err
		}
		_, err := t.merge(depth, +1)
		return err
	}
	return nil
}

// shrinkRoot takes away the levels at the top that have only one child.
func (t *Tree) shrinkRoot(root step) (err error) {
	if len(root.node.entries) == 0 {
		t.height = 1
	}
	for err == nil && len(root.node.children) == 1 {
		t.discard(&root)
		t.root, t.height = root.node.children[0], t.height-1
		root.id = t.root
		root.node, err = t.get(t.root, t.usage)
	}
	return err
}

// merge makes one node of the path's at a depth and its sibling on one side, if there is room.
func (t *Tree) merge(depth, side int) (merged bool, err error) {
	parent := t.path[depth-1]
	if i := parent.index + side; i < 0 || i == len(parent.node.children) {
		return false, nil
	}
	left, right := t.path[depth], step{id: parent.node.children[parent.index+side]}
	if right.node, err = t.get(right.id, t.usage); err != nil {
		return false, err
	}
	gone := max(parent.index, parent.index+side)
	if side < 0 {
		left, right = right, left
	}
	pieces := []piece{left.node.all(), right.node.all()}
	if len(right.node.children) > 0 { // Its first entry is about to be compared.
		first, least := new(node), parent.node.whole(gone)
		first.insertChild(0, &least, right.node.children[0])
		pieces = []piece{pieces[0], first.all(), {right.node, 1, len(right.node.entries)}}
	}
	prefix := sharedBy(left.node.all(), right.node.all())
	if sizeWith(len(prefix), pieces...) > nodeSize*3/4 {
		return false, nil
	}
	t.change(&left, func(n *node) { *n = *assemble(prefix, pieces...) })
	t.discard(&right)
	return true, t.removeAt(depth-1, []int{gone})
}
