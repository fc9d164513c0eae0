package storage

import (
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/hash"
	"github.com/pgcalf/pgcalf/storage/ssi"
)

// Cursor is a place in an index scan. The zero Cursor is ready for Seek, and may be reused.
type Cursor struct {
	// Usage, unless nil, counts the blocks that the scan touches.
	Usage *Usage

	method Method
	tree   btree.Cursor
	table  hash.Cursor
	batch  entries.Batch
	serial ssi.KeyScan
}

// Seek starts a scan of the entries with lower <= key < upper; a nil bound is open. It copies the
// bounds. The scan's snapshot must be taken first. Only a B-tree goes backward.
func (x *Index) Seek(c *Cursor, lower, upper []byte, backward bool) {
	if c.serial.Active() {
		c.serial = ssi.KeyScan{}
	}
	switch s := x.structure.(type) {
	case *btree.Tree:
		c.method = BTree
		s.Seek(&c.tree, lower, upper, backward)
	case *hash.Table:
		c.method, c.table = Hash, s.Seek(lower, upper)
	}
}

// SeekFor is Seek on behalf of a query. If that is serializable, the keys count as read as far as
// Next has gone.
func (x *Index) SeekFor(snap *Snapshot, c *Cursor, lower, upper []byte, backward bool) {
	if x.Seek(c, lower, upper, backward); snap.Serial != nil {
		c.serial = snap.Serial.ScanKeys(x.ref().tracked(), lower, upper, backward && c.method == BTree)
	}
}

// Next returns the next limit entries, or all that are left. They are valid until the next call.
func (c *Cursor) Next(limit int, wantKeys bool) (rows []RowID, keys [][]byte, err error) {
	if c.serial.Active() {
		c.serial.Step(func() (last []byte) {
			if err = c.fill(limit, true); err == nil && c.batch.Room() == 0 {
				last = c.batch.Keys[limit-1]
			}
			return last
		})
	} else {
		err = c.fill(limit, wantKeys)
	}
	if err != nil {
		return nil, nil, err
	}
	if !wantKeys {
		return c.batch.Rows, nil, nil
	}
	return c.batch.Rows, c.batch.Keys, nil
}

func (c *Cursor) fill(limit int, wantKeys bool) error {
	if c.batch.Reset(limit, wantKeys); c.method == Hash {
		return c.table.Fill(&c.batch, c.Usage)
	}
	return c.tree.Fill(&c.batch, c.Usage)
}
