package btree

import (
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
)

// Cursor is a place in a scan. The zero Cursor is ready for Seek, and may be reused.
type Cursor struct {
	tree           *Tree
	lower, upper   bound // what is left to scan: lower <= entry < upper
	backward, done bool

	// During Fill.
	batch *entries.Batch
	usage *cache.Usage
}

type bound struct {
	probe
	open bool
}

// set copies a key, keeping the bound's memory.
func (b *bound) set(key []byte) {
	b.probe, b.open = newProbe(append(b.key[:0], key...), beforeRows), key == nil
}

// Seek starts a scan of the entries with lower <= key < upper; a nil bound is open. It copies the
// bounds.
func (t *Tree) Seek(c *Cursor, lower, upper []byte, backward bool) {
	c.tree, c.backward, c.done = t, backward, false
	c.lower.set(lower)
	c.upper.set(upper)
}

// Fill adds the next entries to a batch, until that is full or there are none left.
func (c *Cursor) Fill(b *entries.Batch, usage *cache.Usage) error {
	if c.done {
		return nil
	}
	c.tree.mu.RLock()
	defer c.tree.mu.RUnlock()
	return c.fill(b, usage)
}

func (c *Cursor) fill(b *entries.Batch, usage *cache.Usage) error {
	c.batch, c.usage = b, usage
	err := c.visit(c.tree.root, c.tree.height)
	c.done = b.Room() > 0
	return err
}

// visit collects entries from a subtree. Every subtree is clipped by both bounds, which costs the
// inner ones little and needs no links between leaves.
func (c *Cursor) visit(id nodeID, level int) error {
	if level == 1 {
		return c.visitLeaf(id)
	}
	n, err := c.tree.get(id, c.usage)
	if err != nil {
		return err
	}
	for i := c.firstChild(n); ; {
		if err := c.visit(n.children[i], level-1); err != nil || c.batch.Room() == 0 {
			return err
		}
		if c.backward {
			if i == 0 || !c.lower.open && n.compare(i, &c.lower.probe) <= 0 {
				return nil
			}
			i--
		} else if i++; i == len(n.entries) || !c.upper.open && n.compare(i, &c.upper.probe) >= 0 {
			return nil
		}
	}
}

func (c *Cursor) firstChild(n *node) int {
	switch {
	case !c.backward:
		return n.childFor(&c.lower.probe)
	case c.upper.open:
		return len(n.entries) - 1
	default:
		return n.search(1, &c.upper.probe) - 1
	}
}

func (c *Cursor) visitLeaf(id nodeID) error {
	latch := &c.tree.page(id).Latch
	latch.RLock()
	defer latch.RUnlock()
	n, err := c.tree.get(id, c.usage)
	if err != nil {
		return err
	}
	from, _ := n.find(&c.lower.probe)
	to := c.end(n, from)
	count, i, step := min(to-from, c.batch.Room()), from, 1
	if c.backward {
		i, step = to-1, -1
	}
	for range count {
		if c.batch.Rows = append(c.batch.Rows, n.entries[i].row()); c.batch.WantKeys {
			c.batch.AddKey(func(dst []byte) []byte { return n.appendKey(dst, i) })
		}
		i += step
	}
	if count > 0 && c.batch.Room() == 0 {
		c.resumeAfter(n, i-step)
	}
	return nil
}

// end returns the first entry of a leaf, from one on, that the upper bound excludes.
func (c *Cursor) end(n *node, from int) int {
	if c.upper.open {
		return len(n.entries)
	}
	upper, ok := n.strip(&c.upper.probe)
	if !ok {
		return max(from, n.outside(&c.upper.probe))
	}
	// A look-up of one key usually ends at once, and a second search would miss the cache.
	for end := min(from+2, len(n.entries)); from < end; from++ {
		if n.compare(from, &upper) >= 0 {
			return from
		}
	}
	return n.search(from, &upper)
}

func (c *Cursor) resumeAfter(n *node, i int) {
	b, row := &c.lower, n.entries[i].row()+1
	if c.backward {
		b, row = &c.upper, row-1
	}
	b.probe, b.open = newProbe(n.appendKey(b.key[:0], i), row), false
}
