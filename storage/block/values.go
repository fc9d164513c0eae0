package block

import (
	"math"
	"unsafe"

	"github.com/pgcalf/pgcalf/types"
)

// Layout is how a column's values are stored.
type Layout struct {
	Kind  types.Kind
	Scale int16 // of KindScaled
}

// Reset makes v a vector of n values with the layout.
func (l Layout) Reset(v *types.Vector, n int) {
	v.Reset(l.Kind, n)
	v.Scale = l.Scale
}

// Valid reports whether a column can have the layout.
func (l Layout) Valid() bool { return l.Kind >= types.KindBool && l.Kind <= types.KindBytes }

// Matches reports whether v has the layout.
func (l Layout) Matches(v *types.Vector) bool {
	return v.Kind == l.Kind && (l.Kind != types.KindScaled || v.Scale == l.Scale)
}

// stride is the size of an element of Values.data.
func (l Layout) stride() int { return min(l.Kind.Width(), int(unsafe.Sizeof(span{}))) }

// fixedSize is the size of a value, or 0 if that varies.
func (l Layout) fixedSize() int {
	if l.Kind.Fixed() {
		return l.Kind.Width()
	}
	return 0
}

// span locates a variable-length value: in the arena, or at index offset among the large ones.
type span struct{ offset, length uint32 }

const (
	largeValue  = 32 << 10
	largeLength = math.MaxUint32
)

// Values is a column's contents.
type Values struct {
	Layout
	data          []byte // fixed-width values, or spans
	nulls, packed []bool // either empty or one for each row
	arena         []byte
	large         []string
}

func view[T uint16 | uint32 | uint64 | int16 | int32 | int64 | uint8 | span](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

func marked(marks []bool, slot int32) bool { return len(marks) > 0 && marks[slot] }

func (c *Values) prefix(rows int) Values {
	v := *c
	v.data, v.nulls, v.packed = v.data[:rows*v.stride()], v.nulls[:min(rows, len(v.nulls))], v.packed[:min(rows, len(v.packed))]
	return v
}

func (c *Values) text(s span) string {
	if s.length == largeLength {
		return c.large[s.offset]
	}
	return unsafe.String(unsafe.SliceData(c.arena[s.offset:]), s.length)
}

// Load makes out the column, by slot. Fixed-width values are aliased, and strings are made only
// for sel.
func (c *Values) Load(sel types.Selection, out *types.Vector) {
	if c.Kind.Fixed() {
		out.Alias(c.Kind, c.Scale, c.data)
	} else {
		spans := view[span](c.data)
		out.Reset(c.Kind, len(spans))
		texts := types.Values[string](out)
		for _, slot := range sel {
			texts[slot] = c.text(spans[slot])
		}
	}
	c.loadMarks(out)
}

// LoadCopy is Load into memory that out owns, so that rows of it can be replaced.
func (c *Values) LoadCopy(sel types.Selection, out *types.Vector) {
	if !c.Kind.Fixed() {
		c.Load(sel, out)
		return
	}
	c.Reset(out, len(c.data)/c.stride())
	copy(out.Bytes(), c.data)
	c.loadMarks(out)
}

func (c *Values) loadMarks(out *types.Vector) {
	out.Nulls = append(out.Nulls, c.nulls...)
	out.Packed = append(out.Packed, c.packed...)
}

// gather copies the slots' values to consecutive rows of out, from row at.
func (c *Values) gather(slots []int32, out *types.Vector, at int) {
	if c.Kind.Fixed() {
		width := c.Kind.Width()
		gatherFixed(out.Bytes()[at*width:], c.data, width, slots)
	} else {
		spans, texts := view[span](c.data), types.Values[string](out)[at:]
		for i, slot := range slots {
			texts[i] = c.text(spans[slot])
		}
	}
	if len(c.nulls) > 0 {
		gather(out.NullMarks()[at:], c.nulls, slots)
	}
	if len(c.packed) > 0 {
		gather(out.PackedMarks()[at:], c.packed, slots)
	}
}

func gatherFixed(dst, src []byte, width int, rows []int32) {
	switch width {
	case 1:
		gather(dst, src, rows)
	case 2:
		gather(view[uint16](dst), view[uint16](src), rows)
	case 4:
		gather(view[uint32](dst), view[uint32](src), rows)
	default:
		gather(view[uint64](dst), view[uint64](src), rows)
	}
}

func gather[T bool | uint8 | uint16 | uint32 | uint64](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}
