package btree

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/pgcalf/pgcalf/storage/entries"
)

// Check makes sure that every entry is in order and where a search looks for it. It lets writers
// in between leaves.
func (t *Tree) Check(ctx context.Context) (err error) {
	for next := (&probe{row: beforeRows}); err == nil && next != nil; {
		if err = context.Cause(ctx); err == nil {
			next, err = t.checkPath(next)
		}
	}
	return err
}

func (p *probe) compare(q *probe) int {
	return cmp.Or(bytes.Compare(p.key, q.key), cmp.Compare(p.row, q.row))
}

// limits is the entries that belong under a node: least <= entry < above. A nil above is open.
type limits struct{ least, above *probe }

// checkPath checks the leaf for an entry, and the nodes above whose first leaf that is. It returns
// the least entry that the next leaf may have, or nil if there is none.
func (t *Tree) checkPath(at *probe) (next *probe, err error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	id, within := t.root, limits{least: &probe{row: beforeRows}}
	for level := t.height; level > 0 && err == nil; level-- {
		id, within, err = t.checkNode(id, level, within, at)
	}
	return within.above, err
}

func (t *Tree) checkNode(id nodeID, level int, within limits, at *probe) (child nodeID, narrowed limits, err error) {
	p := t.page(id)
	if p == nil {
		return 0, within, fmt.Errorf("block %d, which does not exist, %w", id, entries.ErrDisorder)
	}
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	n, err := p.Get(nil)
	if err != nil {
		return 0, within, err
	}
	inner := level > 1
	if inner != (len(n.children) > 0) || len(n.entries) == 0 && id != t.root ||
		(!inner || at.compare(within.least) == 0) && !n.ascendsWithin(within) {
		return 0, within, fmt.Errorf("block %d %w", id, entries.ErrDisorder)
	}
	if !inner {
		return 0, within, nil
	}
	i := n.childFor(at)
	if i > 0 {
		within.least = new(n.whole(i))
	}
	if i+1 < len(n.entries) {
		within.above = new(n.whole(i + 1))
	}
	return n.children[i], within, nil
}

func (n *node) ascendsWithin(l limits) bool {
	var keys [2][]byte
	least := *l.least
	for i := min(len(n.children), 1); i < len(n.entries); i++ {
		keys[i&1] = n.appendKey(keys[i&1][:0], i)
		p := newProbe(keys[i&1], n.entries[i].row())
		if p.compare(&least) < 0 || l.above != nil && p.compare(l.above) >= 0 {
			return false
		}
		least = p
		least.row++
	}
	return true
}
