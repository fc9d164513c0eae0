package block

import (
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/types"
)

const (
	// MaxRows is the most rows that a block holds.
	MaxRows = types.BatchSize
	// fullSize is the size of its values at which a block takes no more rows.
	fullSize = 256 << 10
	// rowOverhead is what Summary counts for a row besides its values.
	rowOverhead = 8
)

// State is what a slot holds in the newest version of a block. States are stored in data files.
type State uint8

// The states.
const (
	Free State = iota // vacuumed
	Live
	Dead // deleted, moved away, or inserted and rolled back
)

// Block is a table block.
type Block struct {
	columns []column
	states  []State
	counts  [Dead + 1]int32
	undo    []txn.Position // of each slot's newest change; shorter than states where there is none
	// Each slot's xmin is in xmins, which is empty while they all have the one.
	xmins    []uint32
	xmin     uint32
	absent   int // columns that have not been loaded
	rowSize  int // of a row's fixed-width values
	expected int
}

// New returns an empty block that will probably get the expected number of rows.
func New(layouts []Layout, expected int) *Block {
	b := &Block{columns: make([]column, len(layouts)), expected: expected}
	for i, layout := range layouts {
		b.addColumn(i, layout)
	}
	return b
}

func (b *Block) addColumn(i int, layout Layout) *column {
	c := &b.columns[i]
	c.init(layout)
	b.rowSize += c.fixedSize()
	return c
}

// Clone returns a block that shares b's columns until it changes them, and forgets undo positions
// if all are below the horizon. B must not change afterwards.
func (b *Block) Clone(horizon txn.Position) *Block {
	clone := b.view()
	clone.xmins = slices.Clone(b.xmins)
	if clone.states, clone.undo = slices.Clone(b.states), nil; b.changedSince(horizon) {
		clone.undo = slices.Clone(b.undo)
	}
	return clone
}

// view returns a block with b's states and undo positions, whose columns can be changed.
func (b *Block) view() *Block {
	view := *b
	view.columns = make([]column, len(b.columns))
	for i := range b.columns {
		view.columns[i].borrow(&b.columns[i])
	}
	return &view
}

func (b *Block) changedSince(horizon txn.Position) bool {
	return slices.ContainsFunc(b.undo, func(p txn.Position) bool { return p >= horizon })
}

// Footprint is the memory that the block takes.
func (b *Block) Footprint() int {
	size := int(unsafe.Sizeof(*b)) + cap(b.states) + 4*cap(b.xmins) + cap(b.undo)*int(unsafe.Sizeof(txn.Position(0)))
	for i := range b.columns {
		size += b.columns[i].footprint()
	}
	return size
}

// Width is the number of columns.
func (b *Block) Width() int { return len(b.columns) }

// Layout returns a column's layout.
func (b *Block) Layout(column int) Layout { return b.columns[column].Layout }

// Widen adds a column in which every row has the same value.
func (b *Block) Widen(layout Layout, fill Cell) {
	b.columns = append(b.columns, column{})
	b.addColumn(len(b.columns)-1, layout).fill(len(b.states), fill)
}

// Narrow drops the columns from width on.
func (b *Block) Narrow(width int) {
	for i := width; i < len(b.columns); i++ {
		b.rowSize -= b.columns[i].fixedSize()
	}
	clear(b.columns[width:])
	b.columns = b.columns[:width]
}

// Constant returns a full block of one column, in which every row has the same value.
func Constant(layout Layout, fill Cell) *Block {
	b := New(nil, 0)
	b.appendLive(MaxRows)
	b.Widen(layout, fill)
	return b
}

// Rows is the number of slots, in any state.
func (b *Block) Rows() int { return len(b.states) }

// AllLive reports whether every slot is Live.
func (b *Block) AllLive() bool { return int(b.counts[Live]) == len(b.states) }

// State returns a slot's state. Slots past the end are Free.
func (b *Block) State(slot int32) State {
	if int(slot) >= len(b.states) {
		return Free
	}
	return b.states[slot]
}

// SetState makes a slot Live or Dead.
func (b *Block) SetState(slot int32, state State) {
	b.counts[b.states[slot]]--
	b.counts[state]++
	b.states[slot] = state
}

// Undo returns the position of the undo record of a slot's newest change, or 0.
func (b *Block) Undo(slot int32) txn.Position {
	if int(slot) >= len(b.undo) {
		return 0
	}
	return b.undo[slot]
}

// SetUndo sets what Undo returns.
func (b *Block) SetUndo(slot int32, p txn.Position) {
	if int(slot) >= len(b.undo) {
		b.undo = slices.Grow(b.undo, max(len(b.states), b.expected)-len(b.undo))[:len(b.states)]
	}
	b.undo[slot] = p
}

// Xmin returns the low half of the id of the transaction that wrote a slot's values.
func (b *Block) Xmin(slot int32) uint32 {
	if int(slot) >= len(b.xmins) {
		return b.xmin
	}
	return b.xmins[slot]
}

// SetXmin sets what Xmin returns for ascending slots.
func (b *Block) SetXmin(slots types.Selection, xmin uint32) {
	if len(slots) == len(b.states) {
		b.xmins, b.xmin = nil, xmin
	}
	if len(b.xmins) == 0 && xmin == b.xmin {
		return
	}
	for len(b.xmins) < len(b.states) {
		b.xmins = append(b.xmins, b.xmin)
	}
	for _, slot := range slots {
		b.xmins[slot] = xmin
	}
}

// Cell returns a column's value in a slot.
func (b *Block) Cell(slot int32, column uint16) Cell {
	cell := b.columns[column].get(slot)
	cell.Column = column
	return cell
}

// Swap stores a cell in a slot and returns the one that was there.
func (b *Block) Swap(slot int32, cell Cell) Cell {
	old := b.Cell(slot, cell.Column)
	if old != cell {
		c := &b.columns[cell.Column]
		c.unshare()
		c.set(slot, cell)
	}
	return old
}

// Share returns the first rows of a column as it is now, to be read without the latch. A read latch
// is enough.
func (b *Block) Share(column, rows int) Values {
	c := &b.columns[column]
	if !c.shared.Load() {
		c.shared.Store(true)
	}
	return c.prefix(rows)
}

// Gather copies a column's values in the slots to consecutive rows of out, from row at.
func (b *Block) Gather(column int, slots []int32, out *types.Vector, at int) {
	b.columns[column].gather(slots, out, at)
}

// MayHold reports whether any version of any row may have a value from low to high in the column.
func (b *Block) MayHold(column int, low, high int64) bool {
	c := &b.columns[column]
	return !c.bounded() || low <= c.high && high >= c.low
}

// Summary is what a table knows of a block without loading it.
type Summary struct {
	Live, Dead int32
	Bytes      int64
	Width      uint16
	Spare      int32 // the bytes that Free slots hold on to, which are not among Bytes
}

// Summary returns the block's summary.
func (b *Block) Summary() Summary {
	s := Summary{Live: b.counts[Live], Dead: b.counts[Dead], Width: uint16(len(b.columns))}
	s.Bytes = int64(s.Rows()) * int64(b.rowSize+rowOverhead)
	s.Spare = b.counts[Free] * int32(b.rowSize+rowOverhead)
	for i := range b.columns {
		s.Bytes += int64(b.columns[i].used)
	}
	return s
}

// Rows is the number of slots that are not Free.
func (s Summary) Rows() int { return int(s.Live + s.Dead) }

// Full reports whether the block takes no more rows.
func (s Summary) Full() bool { return s.Rows() == MaxRows || s.room() <= 0 }

func (s Summary) room() int { return fullSize - int(s.Bytes) + s.Rows()*rowOverhead }

// Release frees Dead slots. A block with nothing left gives up its memory.
func (b *Block) Release(slots []int32) {
	for _, slot := range slots {
		b.SetState(slot, Free)
	}
	if int(b.counts[Free]) == len(b.states) {
		layouts := make([]Layout, len(b.columns))
		for i := range layouts {
			layouts[i] = b.columns[i].Layout
		}
		*b = *New(layouts, 0)
		return
	}
	for i := range b.columns {
		if !b.columns[i].Kind.Fixed() {
			for _, slot := range slots {
				b.Swap(slot, Cell{Column: uint16(i)})
			}
		}
	}
}
