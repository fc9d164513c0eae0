package block

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// NextSlot returns the slot that the next row should take, in a block that is not full.
func (b *Block) NextSlot() int32 {
	if b.counts[Free] > 0 {
		return int32(slices.Index(b.states, Free))
	}
	return int32(len(b.states))
}

// Place picks slots for as many of the selected rows as fit, and for one at least: the block must
// have a slot left. They are either all Free slots or all new ones.
func (b *Block) Place(columns []*types.Vector, sel types.Selection) types.Selection {
	limit := MaxRows - len(b.states)
	if b.counts[Free] > 0 {
		limit = int(b.counts[Free])
	}
	n, first := b.fit(columns, sel[:min(limit, len(sel))]), b.NextSlot()
	if b.counts[Free] == 0 || n == 1 {
		return types.All(int(first) + n)[first:]
	}
	slots := make(types.Selection, 0, n)
	for slot := first; len(slots) < n; slot++ {
		if b.states[slot] == Free {
			slots = append(slots, slot)
		}
	}
	return slots
}

// fit counts the rows up to the one that fills the block.
func (b *Block) fit(columns []*types.Vector, sel types.Selection) int {
	const stride = 64
	n, room := 0, b.Summary().room()
	for step := stride; n < len(sel) && (room > 0 || n == 0); {
		rows := sel[n:min(n+step, len(sel))]
		if size := b.sizeOf(columns, rows); size < room || step == 1 {
			n, room = n+len(rows), room-size
		} else {
			step = 1
		}
	}
	return n
}

func (b *Block) sizeOf(columns []*types.Vector, rows []int32) int {
	size := b.rowSize * len(rows)
	for _, v := range columns {
		if v.Kind.Fixed() {
			continue
		}
		texts := types.Values[string](v)
		for _, row := range rows {
			if !v.IsNull(row) {
				size += len(texts[row])
			}
		}
	}
	return size
}

// Accepts reports whether ascending slots are ones that Place could have picked.
func (b *Block) Accepts(slots types.Selection) bool {
	if int(slots[0]) == len(b.states) {
		return types.Span(slots) == len(b.states)+len(slots)
	}
	return types.Span(slots) <= len(b.states) &&
		!slices.ContainsFunc(slots, func(slot int32) bool { return b.states[slot] != Free })
}

// Insert makes the selected rows Live in slots that the block Accepts.
func (b *Block) Insert(slots types.Selection, columns []*types.Vector, sel types.Selection) {
	if int(slots[0]) == len(b.states) {
		for i, v := range columns {
			b.columns[i].append(v, sel, b.expected)
		}
		b.appendLive(len(slots))
		return
	}
	for i, slot := range slots {
		for column, v := range columns {
			b.Swap(slot, CellOf(column, v, sel[i]))
		}
		b.SetState(slot, Live)
	}
}

// InsertRow is Insert for one row, given as a cell for each column.
func (b *Block) InsertRow(slot int32, cells []Cell) {
	if int(slot) < len(b.states) {
		for _, cell := range cells {
			b.Swap(slot, cell)
		}
		b.SetState(slot, Live)
		return
	}
	for i, cell := range cells {
		b.columns[i].extend(len(b.states)+1, b.expected)
		b.columns[i].set(slot, cell)
	}
	b.appendLive(1)
}

func (b *Block) appendLive(n int) {
	b.states = slices.Grow(b.states, n)
	for range n {
		b.states = append(b.states, Live)
	}
	b.counts[Live] += int32(n)
}
