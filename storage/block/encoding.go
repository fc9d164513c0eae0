package block

import (
	"math"
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

const (
	hasNulls = 1 << iota
	hasPacked
)

// AppendVector appends the selected rows of v.
func AppendVector(dst []byte, v *types.Vector, sel types.Selection) []byte {
	flags := len(dst)
	dst = append(dst, 0)
	dst = appendMarks(dst, v.Nulls, sel, flags, hasNulls)
	dst = appendMarks(dst, v.Packed, sel, flags, hasPacked)
	if v.Kind.Fixed() {
		return appendFixed(dst, v.Bytes(), v.Kind.Width(), sel)
	}
	texts, size := types.Values[string](v), 0
	for _, row := range sel {
		n := 0
		if !v.IsNull(row) {
			n = len(texts[row])
		}
		dst, size = wire.Append(dst, n), size+n
	}
	dst = slices.Grow(dst, size)
	for _, row := range sel {
		if !v.IsNull(row) {
			dst = append(dst, texts[row]...)
		}
	}
	return dst
}

// appendMarks appends the selected marks and sets a flag in dst[flags], if there are marks.
func appendMarks(dst []byte, marks []bool, sel types.Selection, flags int, flag byte) []byte {
	if len(marks) == 0 {
		return dst
	}
	dst[flags] |= flag
	return appendFixed(dst, unsafe.Slice((*byte)(unsafe.Pointer(&marks[0])), len(marks)), 1, sel)
}

func appendFixed(dst, data []byte, width int, sel types.Selection) []byte {
	if len(sel) > 0 && types.Span(sel)-int(sel[0]) == len(sel) {
		return append(dst, data[int(sel[0])*width:types.Span(sel)*width]...)
	}
	for _, row := range sel {
		dst = append(dst, data[int(row)*width:][:width]...)
	}
	return dst
}

// ReadVector reads n rows that AppendVector wrote. Its strings alias the input.
func ReadVector(r *wire.Reader, layout Layout, n int, out *types.Vector) {
	layout.Reset(out, n)
	flags := r.Int(hasNulls | hasPacked)
	if flags&hasNulls != 0 {
		readMarks(r, out.NullMarks())
	}
	if flags&hasPacked != 0 {
		readMarks(r, out.PackedMarks())
	}
	if layout.Kind.Fixed() {
		copy(out.Bytes(), r.Take(n*layout.Kind.Width()))
		return
	}
	lengths := *r
	for range n {
		r.Int(types.MaxValueSize)
	}
	texts := types.Values[string](out)
	for i := range texts {
		text := r.Take(lengths.Int(types.MaxValueSize))
		texts[i] = unsafe.String(unsafe.SliceData(text), len(text))
	}
}

func readMarks(r *wire.Reader, marks []bool) {
	for i, mark := range r.Take(len(marks)) {
		marks[i] = mark != 0
	}
}

// How a cell differs from the one that it replaces.
const (
	cellSame = iota
	cellNull
	cellPlain
	cellPacked
)

// AppendChange appends a cell as its difference from old, a cell of the same column: a tag, and
// then either the difference of fixed-width values, or the lengths of a string's unchanged prefix
// and suffix and its middle.
func AppendChange(dst []byte, layout Layout, old, cell Cell) []byte {
	switch {
	case cell == old:
		return append(dst, cellSame)
	case cell.Null:
		return append(dst, cellNull)
	case layout.Kind.Fixed():
		return wire.AppendSigned(append(dst, cellPlain), cell.Bits-old.Bits)
	case cell.Packed:
		dst = append(dst, cellPacked)
	default:
		dst = append(dst, cellPlain)
	}
	prefix := wire.SharedPrefix(old.Text, cell.Text)
	suffix := sharedSuffix(old.Text[prefix:], cell.Text[prefix:])
	return wire.AppendBytes(wire.Append(wire.Append(dst, prefix), suffix), cell.Text[prefix:len(cell.Text)-suffix])
}

func sharedSuffix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// ReadChange reads what AppendChange wrote.
func ReadChange(r *wire.Reader, layout Layout, old Cell) Cell {
	cell := Cell{Column: old.Column}
	switch tag := r.Int(cellPacked); {
	case tag == cellSame:
		return old
	case tag == cellNull:
		cell.Null = true
	case layout.Kind.Fixed():
		cell.Bits = old.Bits + r.Signed()
	default:
		prefix := r.Int(len(old.Text))
		suffix := r.Int(len(old.Text) - prefix)
		cell.Text = old.Text[:prefix] + string(r.Bytes()) + old.Text[len(old.Text)-suffix:]
		cell.Packed = tag == cellPacked
	}
	return cell
}

// AppendLayout appends a layout.
func AppendLayout(dst []byte, l Layout) []byte {
	return wire.Append(wire.Append(dst, l.Kind), uint16(l.Scale))
}

// ReadLayout reads what AppendLayout wrote. The result is Valid even if the reader has failed.
func ReadLayout(r *wire.Reader) Layout {
	l := Layout{Kind: types.Kind(r.Int(math.MaxUint8)), Scale: int16(r.Int(math.MaxUint16))}
	if !r.Check(l.Valid()) {
		return Layout{Kind: types.KindBool}
	}
	return l
}

// AppendCell appends a cell that stands alone: its column, flags and value.
func AppendCell(dst []byte, cell Cell) []byte {
	var flags byte
	if cell.Null {
		flags = hasNulls
	} else if cell.Packed {
		flags = hasPacked
	}
	return wire.AppendBytes(wire.AppendSigned(append(wire.Append(dst, cell.Column), flags), cell.Bits), cell.Text)
}

// ReadCell reads what AppendCell wrote.
func ReadCell(r *wire.Reader) Cell {
	column, flags := r.Int(math.MaxUint16), r.Int(hasPacked)
	return Cell{Column: uint16(column), Null: flags == hasNulls, Packed: flags == hasPacked, Bits: r.Signed(), Text: string(r.Bytes())}
}

// AppendSlots appends ascending slots, as runs: a gap and a length each.
func AppendSlots(dst []byte, slots types.Selection) []byte {
	dst = wire.Append(dst, len(slots))
	for next := int32(0); len(slots) > 0; {
		n := 1
		for n < len(slots) && slots[n] == slots[0]+int32(n) {
			n++
		}
		dst = wire.Append(wire.Append(dst, slots[0]-next), n-1)
		next, slots = slots[0]+int32(n), slots[n:]
	}
	return dst
}

// ReadSlots reads what AppendSlots wrote: at least one slot, or nil if the reader has failed.
func ReadSlots(r *wire.Reader) types.Selection {
	count := r.Int(MaxRows)
	slots := make(types.Selection, 0, count)
	for next := 0; len(slots) < count && r.Err() == nil; {
		first := next + r.Int(MaxRows-1-next)
		if next = first + 1 + r.Int(min(count-len(slots), MaxRows-first)-1); r.Err() == nil {
			slots = append(slots, types.All(next)[first:]...)
		}
	}
	if !r.Check(count > 0) {
		return nil
	}
	return slots
}
