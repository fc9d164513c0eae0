package btree

import "github.com/pgcalf/pgcalf/storage/cache"

// Cursor is a place in a scan. The zero Cursor is ready for Seek, and may be reused.
type Cursor struct {
	// Usage, unless nil, counts the nodes that the scan touches.
	Usage *cache.Usage

	tree           *Tree
	lower, upper   bound // what is left to scan: lower <= entry < upper
	backward, done bool

	limit    int
	wantKeys bool
	rows     []int64
	keys     [][]byte
	arena    []byte
}

type bound struct {
	probe
	open bool
}

// set copies p, keeping the memory of the bound's tail.
func (b *bound) set(p probe, open bool) {
	b.head, b.length, b.row, b.open = p.head, p.length, p.row, open
	b.tail = append(b.tail[:0], p.tail...)
}

// Seek starts a scan of the entries with lower <= key < upper; a nil bound is open. It copies the
// bounds.
func (t *Tree) Seek(c *Cursor, lower, upper []byte, backward bool) {
	c.tree, c.backward, c.done = t, backward, false
	c.lower.set(newProbe(lower, beforeRows), lower == nil)
	c.upper.set(newProbe(upper, beforeRows), upper == nil)
}

// Next returns the next limit entries, or all that are left. They are valid until the next call.
func (c *Cursor) Next(limit int, wantKeys bool) (rows []int64, keys [][]byte, err error) {
	if c.done {
		return nil, nil, nil
	}
	c.tree.mu.RLock()
	defer c.tree.mu.RUnlock()
	if err := c.fill(limit, wantKeys); err != nil {
		return nil, nil, err
	}
	return c.rows, c.keys, nil
}

func (c *Cursor) fill(limit int, wantKeys bool) error {
	c.limit, c.wantKeys = limit, wantKeys
	c.rows, c.keys, c.arena = c.rows[:0], c.keys[:0], c.arena[:0]
	err := c.visit(c.tree.root, c.tree.height)
	c.done = len(c.rows) < limit
	return err
}

// visit collects entries from a subtree. Every subtree is clipped by both bounds, which costs the
// inner ones little and needs no links between leaves.
func (c *Cursor) visit(id nodeID, level int) error {
	if level == 1 {
		return c.visitLeaf(id)
	}
	n, err := c.tree.get(id, c.Usage)
	if err != nil {
		return err
	}
	for i := c.firstChild(n); ; {
		if err := c.visit(n.entries[i].child, level-1); err != nil || len(c.rows) == c.limit {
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
	n, err := c.tree.get(id, c.Usage)
	if err != nil {
		return err
	}
	from := n.search(0, &c.lower.probe)
	to := c.end(n, from)
	count, i, step := min(to-from, c.limit-len(c.rows)), from, 1
	if c.backward {
		i, step = to-1, -1
	}
	for range count {
		c.collect(n, i)
		i += step
	}
	if count > 0 && len(c.rows) == c.limit {
		c.resumeAfter(n.probe(i - step))
	}
	return nil
}

// end returns the first entry of a leaf, from one on, that the upper bound excludes.
func (c *Cursor) end(n *node, from int) int {
	if c.upper.open {
		return len(n.entries)
	}
	// A look-up of one key usually ends at once, and a second search would miss the cache.
	for end := min(from+2, len(n.entries)); from < end; from++ {
		if n.compare(from, &c.upper.probe) >= 0 {
			return from
		}
	}
	return n.search(from, &c.upper.probe)
}

func (c *Cursor) collect(n *node, i int) {
	if c.rows = append(c.rows, n.entries[i].row); c.wantKeys {
		start, p := len(c.arena), n.probe(i)
		c.arena = p.appendKey(c.arena)
		c.keys = append(c.keys, c.arena[start:len(c.arena):len(c.arena)])
	}
}

func (c *Cursor) resumeAfter(last probe) {
	if c.backward {
		c.upper.set(last, false)
	} else {
		last.row++
		c.lower.set(last, false)
	}
}
