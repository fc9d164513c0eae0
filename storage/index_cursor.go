package storage

import (
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/hash"
)

// Cursor is a place in an index scan. The zero Cursor is ready for Seek, and may be reused.
type Cursor struct {
	// Usage, unless nil, counts the blocks that the scan touches.
	Usage *Usage

	method Method
	tree   btree.Cursor
	table  hash.Cursor
	batch  entries.Batch
}

// Seek starts a scan of the entries with lower <= key < upper; a nil bound is open. It copies the
// bounds. The scan's snapshot must be taken first. Only a B-tree goes backward.
func (x *Index) Seek(c *Cursor, lower, upper []byte, backward bool) {
	switch s := x.structure.(type) {
	case *btree.Tree:
		c.method = BTree
		s.Seek(&c.tree, lower, upper, backward)
	case *hash.Table:
		c.method, c.table = Hash, s.Seek(lower, upper)
	}
}

// Next returns the next limit entries, or all that are left. They are valid until the next call.
func (c *Cursor) Next(limit int, wantKeys bool) (rows []RowID, keys [][]byte, err error) {
	if c.batch.Reset(limit, wantKeys); c.method == Hash {
		err = c.table.Fill(&c.batch, c.Usage)
	} else {
		err = c.tree.Fill(&c.batch, c.Usage)
	}
	if err != nil {
		return nil, nil, err
	}
	return c.batch.Rows, c.batch.Keys, nil
}
