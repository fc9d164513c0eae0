package storage

import "github.com/pgcalf/pgcalf/storage/block"

// Follow returns the place at which now finds a row that an earlier snapshot, which is still valid,
// found at row.
func (t *Table) Follow(earlier, now *Snapshot, row RowID) (_ RowID, err error) {
	w := write{table: t}
	for from := RowID(-1); row != from && err == nil; {
		from = row
		err = w.latched(from, false, func(_ *tableBlock, b *block.Block, slot int32) error {
			if earlier.Settled(b.Undo(slot)) {
				return nil
			}
			u, err := t.engine.undoAt(b.Undo(slot))
			if err == nil && u.change >= moved && now.Sees(&u.writer.Writer, u.command) {
				row = u.movedTo
			}
			return err
		})
	}
	return row, err
}
