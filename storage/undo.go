package storage

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

// change is what an undo record undoes. Changes are stored in data files.
type change uint8

const (
	created change = iota + 1
	dropped
	widened
	// Changes of rows.
	inserted
	updated
	deleted
	moved   // away; the row's arrival is a record of its own
	rekeyed // moved, with another key
	// Not of rows.
	relocated // from the tablespace in movedTo
)

func (c change) ofRows() bool { return c >= inserted && c <= rekeyed }

// mode is the row lock that a change holds.
func (c change) mode() RowLockMode {
	if c == deleted || c == rekeyed {
		return ForUpdate
	}
	return ForNoKeyUpdate
}

// undoRecord describes one change to a database, a relation, or some rows of one block.
type undoRecord struct {
	writer   *writer
	command  txn.Command
	previous txn.Position // in the writer's chain
	change   change
	block    int32
	subject  ref

	slots   types.Selection
	older   []olderVersion // for each slot; none for an insertion
	cells   []block.Cell   // the old values: for each slot, the same columns
	movedTo RowID

	// Room for the commonest change, which then allocates nothing.
	oneOlder [1]olderVersion
	oneCell  [1]block.Cell
}

// outside is the size of the memory that the record points to.
func (u *undoRecord) outside() int {
	size := len(u.older)*int(unsafe.Sizeof(u.oneOlder)) + len(u.cells)*int(unsafe.Sizeof(u.oneCell))
	for i := range u.cells {
		size += len(u.cells[i].Text)
	}
	if u.previous == 0 { // a writer is counted with its first record
		size += int(unsafe.Sizeof(*u.writer))
	}
	return size
}

// pushUndo adds a record to one of a writer's chains. Fill, unless nil, completes it.
func (e *Engine) pushUndo(w *writer, p Persistence, c change, subject ref, fill func(*undoRecord)) txn.Position {
	w.last[p] = e.txns.Undo.Add(func(u *undoRecord) int {
		u.writer, u.command, u.previous, u.change, u.subject = w, w.command, w.last[p], c, subject
		if fill != nil {
			fill(u)
		}
		return u.outside()
	})
	if p == Logged {
		e.owe(w)
	}
	return w.last[p]
}

// pushUndo adds the record of a change to some slots, and makes it their newest. It copies the old
// values, which would otherwise keep their whole arenas in memory.
func (p *tableBlock) pushUndo(w *writer, c change, b *block.Block, slots types.Selection, old []block.Cell, movedTo RowID) {
	t := p.table
	detach(old)
	position := t.engine.pushUndo(w, t.persistence, c, t.ref(), func(u *undoRecord) {
		u.block, u.slots, u.movedTo = int32(p.Number()), keepSlots(slots), movedTo
		if u.cells = append(u.oneCell[:0], old...); c == inserted {
			return
		}
		u.older = slices.Grow(u.oneOlder[:0], len(slots))
		for _, slot := range slots {
			u.older = append(u.older, olderVersion{b.Undo(slot), b.Xmin(slot)})
		}
	})
	if c == inserted || c == updated {
		b.SetXmin(slots, uint32(w.id))
	}
	if t.changes.Add(int64(len(slots))); t.backdating {
		return
	}
	for _, slot := range slots {
		b.SetUndo(slot, position)
	}
	p.newest.Store(uint64(position))
}

func keepSlots(slots types.Selection) types.Selection {
	if types.Span(slots)-int(slots[0]) == len(slots) {
		return types.All(types.Span(slots))[slots[0]:]
	}
	return slices.Clone(slots)
}

// detach moves the cells' strings to one new allocation.
func detach(cells []block.Cell) {
	size := 0
	for i := range cells {
		size += len(cells[i].Text)
	}
	var texts strings.Builder
	texts.Grow(size)
	for i := range cells {
		start := texts.Len()
		texts.WriteString(cells[i].Text)
		cells[i].Text = texts.String()[start:]
	}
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

// undoAt returns the record at a position that is not below the horizon.
func (e *Engine) undoAt(position txn.Position) (*undoRecord, error) {
	u, err := e.txns.Undo.At(position)
	if err != nil {
		return nil, diskError(err, "could not read the undo log")
	}
	return u, nil
}
