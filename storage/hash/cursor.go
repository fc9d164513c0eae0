package hash

import (
	"encoding/binary"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
)

// Cursor is a place in a scan.
type Cursor struct {
	table *Table
	next  position
	end   uint64 // the least code that is not wanted
}

// Seek starts a scan of the entries with lower <= key < upper; a nil bound is open.
func (t *Table) Seek(lower, upper []byte) Cursor {
	c := Cursor{t, position{code: leastCode(lower)}, 1 << codeBits}
	if upper != nil {
		c.end = leastCode(upper)
	}
	return c
}

// leastCode returns the first code whose key is not below a bound.
func leastCode(bound []byte) uint64 {
	var key [KeySize]byte
	copy(key[:], bound)
	code := uint64(binary.BigEndian.Uint32(key[:]))
	if len(bound) > KeySize {
		code++
	}
	return code
}

// Fill adds the next entries to a batch, until that is full or there are none left.
func (c *Cursor) Fill(b *entries.Batch, usage *cache.Usage) (err error) {
	if c.next.code >= c.end {
		return nil
	}
	c.table.mu.RLock()
	defer c.table.mu.RUnlock()
	for err == nil && c.next.code < c.end && b.Room() > 0 {
		err = c.visit(b, usage)
	}
	return err
}

// visit collects entries from the next page.
func (c *Cursor) visit(b *entries.Batch, usage *cache.Usage) error {
	s := c.table.buckets.locate(c.next)
	p := c.table.pageAt(&s)
	if p == nil {
		c.next = s.to
		return nil
	}
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	g, err := p.Get(usage)
	if err != nil {
		return err
	}
	for i := g.search(c.next, &s); i < len(g.entries); i++ {
		if c.next = g.entries[i].position(); c.next.code >= c.end || b.Room() == 0 {
			return nil
		}
		if b.Rows = append(b.Rows, c.next.row); b.WantKeys {
			b.AddKey(func(dst []byte) []byte { return binary.BigEndian.AppendUint32(dst, uint32(c.next.code)) })
		}
	}
	c.next = s.to
	return nil
}
