package storage

import (
	"slices"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

// change is what an undo record undoes. Changes are stored in the manifest.
type change uint8

const (
	created change = iota
	dropped
	inserted
	updated
	deleted
	moved // away; the row's arrival is a record of its own
)

// undoRecord describes one change to a relation, or to some rows of one block. It is read under
// that block's latch.
type undoRecord struct {
	writer   *writer
	command  txn.Command
	previous txn.Position // in the writer's chain
	change   change
	relation RelID

	block   *tableBlock
	slots   types.Selection
	older   []txn.Position // for each slot, its position before; none for an insertion
	cells   []block.Cell   // the old values: for each slot, the same columns
	movedTo RowID

	// Room for the commonest change, which then allocates nothing.
	oneOlder [1]txn.Position
	oneCell  [1]block.Cell
}

func (e *Engine) pushUndo(w *writer, c change, relation RelID) *undoRecord {
	position, u := e.txns.Undo.Add()
	u.writer, u.command, u.previous, u.change, u.relation = w, w.command, w.last, c, relation
	w.last = position
	return u
}

// pushUndo adds the record of a change to some slots, and makes it their newest.
func (p *tableBlock) pushUndo(w *writer, c change, b *block.Block, slots types.Selection) *undoRecord {
	u := p.table.engine.pushUndo(w, c, p.table.id)
	if u.block = p; types.Span(slots)-int(slots[0]) == len(slots) {
		u.slots = types.All(types.Span(slots))[slots[0]:]
	} else {
		u.slots = slices.Clone(slots)
	}
	if c != inserted {
		u.older = slices.Grow(u.oneOlder[:0], len(slots))
		for _, slot := range slots {
			u.older = append(u.older, b.Undo(slot))
		}
	}
	for _, slot := range slots {
		b.SetUndo(slot, w.last)
	}
	p.newest.Store(uint64(w.last))
	p.table.changes.Add(int64(len(slots)))
	return u
}

// indexOf returns the place of a slot among the record's.
func (u *undoRecord) indexOf(slot int32) int {
	if i := int(slot - u.slots[0]); i < len(u.slots) && u.slots[i] == slot {
		return i
	}
	i, _ := slices.BinarySearch(u.slots, slot)
	return i
}

// rowCells returns the cells for the i'th of n slots.
func rowCells(cells []block.Cell, i, n int) []block.Cell {
	width := len(cells) / n
	return cells[i*width:][:width]
}

// patch is an old value that a snapshot sees in place of the block's.
type patch struct {
	row  int32
	cell *block.Cell
}

// version reports whether snap sees a slot's row. If so it adds the row's patches, under the
// given row number; a later patch of a column overrides an earlier. The cells stay valid as long
// as snap does.
func (e *Engine) version(snap *Snapshot, b *block.Block, slot, row int32, patches []patch) (bool, []patch) {
	state, start := b.State(slot), len(patches)
	exists := state == block.Live || state == block.Dead && snap.IgnoresVisibility()
	for position := b.Undo(slot); !snap.Settled(position); {
		u := e.txns.Undo.At(position)
		if snap.Sees(&u.writer.Writer, u.command) {
			break
		}
		if u.change == inserted {
			return false, patches[:start]
		}
		i := u.indexOf(slot)
		cells := rowCells(u.cells, i, len(u.slots))
		for j := range cells {
			patches = append(patches, patch{row, &cells[j]})
		}
		exists, position = true, u.older[i]
	}
	return exists, patches
}

func applyPatches(patches []patch, column int, out *types.Vector) {
	for _, p := range patches {
		if int(p.cell.Column) == column {
			p.cell.Store(out, p.row)
		}
	}
}
