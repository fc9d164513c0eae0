package block

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/pgcalf/pgcalf/types"
)

// column is Values and what changing them needs.
type column struct {
	Values
	// shared says that data and the marks may be read without the latch. Readers set it.
	shared        atomic.Bool
	low, high     int64 // the minimum and maximum, if bounded; low > high while there are none
	used, garbage int   // bytes of variable-length values
	absent        bool  // its values have not been loaded
}

func (c *column) init(layout Layout) {
	c.Layout, c.low, c.high = layout, math.MaxInt64, math.MinInt64
}

// borrow makes c a copy of a column that no longer changes. Other copies may append too, so none
// gets its spare capacity.
func (c *column) borrow(from *column) {
	c.Values = Values{
		from.Layout, slices.Clip(from.data), slices.Clip(from.nulls), slices.Clip(from.packed),
		slices.Clip(from.arena), slices.Clip(from.large),
	}
	c.low, c.high, c.used, c.garbage, c.absent = from.low, from.high, from.used, from.garbage, from.absent
	c.shared.Store(true)
}

func (c *column) footprint() int {
	size := int(unsafe.Sizeof(*c)) + cap(c.data) + cap(c.nulls) + cap(c.packed) + cap(c.arena)
	for _, text := range c.large {
		size += len(text)
	}
	return size
}

// fill gives an empty column rows that share one value.
func (c *column) fill(rows int, cell Cell) {
	if c.extend(rows, 0); rows == 0 {
		return
	}
	c.set(0, cell)
	copy(c.data, slices.Repeat(c.data[:c.stride()], rows))
	if c.used *= rows; cell.Null {
		c.nulls = slices.Repeat(c.nulls[:1], rows)
	} else if cell.Packed {
		c.packed = slices.Repeat(c.packed[:1], rows)
	}
}

// bounded reports whether the column keeps a minimum and a maximum.
func (c *column) bounded() bool {
	return c.Kind >= types.KindInt16 && c.Kind <= types.KindInt64 || c.Kind == types.KindScaled
}

func (c *column) rows() int { return len(c.data) / c.stride() }

// copyData returns a private copy of data with room for the rows, aligned for any element.
func (c *column) copyData(rows int) []byte {
	return append(make([]byte, 0, (rows*c.stride()+7)&^7), c.data...)
}

func (c *column) unshare() {
	if c.shared.Load() {
		c.data, c.nulls, c.packed = c.copyData(c.rows()), slices.Clone(c.nulls), slices.Clone(c.packed)
		c.shared.Store(false)
	}
}

// extend adds zero rows until there are n, expecting as many as expected in the end.
func (c *column) extend(n, expected int) {
	if n*c.stride() > cap(c.data) {
		c.data = c.copyData(max(n, expected, min(2*c.rows(), MaxRows)))
	}
	c.data = c.data[:n*c.stride()]
	if len(c.nulls) > 0 {
		c.nulls = extendMarks(c.nulls, n)
	}
	if len(c.packed) > 0 {
		c.packed = extendMarks(c.packed, n)
	}
}

func extendMarks(marks []bool, n int) []bool { return append(marks, make([]bool, n-len(marks))...) }

func (c *column) mark(marks *[]bool, slot int32, value bool) {
	if value && len(*marks) == 0 {
		*marks = make([]bool, c.rows())
	}
	if len(*marks) > 0 {
		(*marks)[slot] = value
	}
}

func (c *column) get(slot int32) (cell Cell) {
	switch {
	case marked(c.nulls, slot):
		cell.Null = true
	case c.Kind.Fixed():
		cell.Bits = loadBits(c.data, c.Kind.Width(), slot)
	default:
		cell.Text, cell.Packed = c.text(view[span](c.data)[slot]), marked(c.packed, slot)
	}
	return cell
}

// set changes a row that no reader shares.
func (c *column) set(slot int32, cell Cell) {
	c.mark(&c.nulls, slot, cell.Null)
	if c.Kind.Fixed() {
		if storeBits(c.data, c.Kind.Width(), slot, cell.Bits); !cell.Null {
			c.low, c.high = min(c.low, cell.Bits), max(c.high, cell.Bits)
		}
		return
	}
	c.mark(&c.packed, slot, cell.Packed)
	spans := view[span](c.data)
	old := len(c.text(spans[slot]))
	c.used, c.garbage = c.used-old, c.garbage+old
	spans[slot] = c.keep(cell.Text)
	// Counting the spans as well keeps the cost of compaction in proportion to the garbage.
	if c.garbage > c.used+len(c.data) {
		c.compact()
	}
}

// keep copies a value into the column's memory.
func (c *column) keep(text string) span {
	c.used += len(text)
	if len(text) >= largeValue {
		text = strings.Clone(text)
	}
	return c.place(text)
}

func (c *column) place(text string) span {
	if len(text) >= largeValue {
		c.large = append(c.large, text)
		return span{uint32(len(c.large) - 1), largeLength}
	}
	c.arena = append(c.arena, text...)
	return span{uint32(len(c.arena) - len(text)), uint32(len(text))}
}

func (c *column) compact() {
	old := c.Values
	c.data = c.copyData(c.rows())
	c.arena, c.large, c.garbage = make([]byte, 0, min(c.used, 2*fullSize)), nil, 0
	spans := view[span](c.data)
	for slot, s := range spans {
		spans[slot] = c.place(old.text(s))
	}
}

// append adds the selected rows of v.
func (c *column) append(v *types.Vector, sel types.Selection, expected int) {
	start := c.rows()
	c.extend(start+len(sel), expected)
	c.appendMarks(&c.nulls, v.Nulls, sel)
	if !c.Kind.Fixed() {
		c.appendMarks(&c.packed, v.Packed, sel)
		c.appendTexts(v, sel, expected)
		return
	}
	added := c.data[start*c.stride():]
	if gatherFixed(added, v.Bytes(), c.stride(), sel); !c.bounded() {
		return
	}
	nulls := c.nulls[min(start, len(c.nulls)):]
	switch c.stride() {
	case 2:
		widen(c, view[int16](added), nulls)
	case 4:
		widen(c, view[int32](added), nulls)
	default:
		widen(c, view[int64](added), nulls)
	}
}

func widen[T int16 | int32 | int64](c *column, values []T, nulls []bool) {
	low, high := c.low, c.high
	for i, x := range values {
		if i >= len(nulls) || !nulls[i] {
			low, high = min(low, int64(x)), max(high, int64(x))
		}
	}
	c.low, c.high = low, high
}

// appendMarks marks the column's last rows as the selected ones of from are.
func (c *column) appendMarks(marks *[]bool, from []bool, sel types.Selection) {
	if len(from) == 0 {
		return
	}
	start := c.rows() - len(sel)
	for i, row := range sel {
		if from[row] {
			c.mark(marks, int32(start+i), true)
		}
	}
}

func (c *column) appendTexts(v *types.Vector, sel types.Selection, expected int) {
	texts, size := types.Values[string](v), 0
	for _, row := range sel {
		if n := len(texts[row]); n < largeValue && !v.IsNull(row) {
			size += n
		}
	}
	if need := len(c.arena) + size; need > cap(c.arena) {
		forecast := min(need*max(expected, c.rows())/c.rows(), fullSize)
		c.arena = slices.Grow(c.arena, max(need, forecast)-len(c.arena))
	}
	spans := view[span](c.data)[c.rows()-len(sel):]
	for i, row := range sel {
		if !v.IsNull(row) {
			spans[i] = c.keep(texts[row])
		}
	}
}
