package spill

import (
	"encoding/binary"
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// A frame is at most a batch of rows: their number (2 bytes), and then for each column
//
//	kind (1) | flags (1) | scale (2) | a byte a row if hasNulls | likewise if hasPacked | values
//
// Fixed-width values are as in memory. A string is its size as a varint and then its bytes.
const (
	frameHeaderSize  = 2
	columnHeaderSize = 4

	hasNulls  = 1
	hasPacked = 2
)

// StringBytes adds up the sizes of the strings in some rows.
func StringBytes(columns []*types.Vector, rows []int32) (bytes int) {
	for _, v := range columns {
		if v.Kind.Fixed() {
			continue
		}
		values := types.Values[string](v)
		for _, row := range rows {
			if !v.IsNull(row) {
				bytes += len(values[row])
			}
		}
	}
	return bytes
}

func appendFrame(dst []byte, columns []*types.Vector, rows []int32) []byte {
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(rows)))
	for _, v := range columns {
		flags := len(dst) + 1
		dst = binary.LittleEndian.AppendUint16(append(dst, byte(v.Kind), 0), uint16(v.Scale))
		for i, marks := range [...][]bool{v.Nulls, v.Packed} {
			if len(marks) > 0 && slices.ContainsFunc(rows, func(row int32) bool { return marks[row] }) {
				dst = appendMarks(dst, marks, rows)
				dst[flags] |= hasNulls << i
			}
		}
		if v.Kind.Fixed() {
			dst = appendFixed(dst, v, rows)
		} else {
			dst = appendStrings(dst, v, rows)
		}
	}
	return dst
}

func appendMarks(dst []byte, marks []bool, rows []int32) []byte {
	for _, row := range rows {
		var mark byte
		if marks[row] {
			mark = 1
		}
		dst = append(dst, mark)
	}
	return dst
}

func appendFixed(dst []byte, v *types.Vector, rows []int32) []byte {
	start, size := len(dst), len(rows)*v.Kind.Width()
	dst = slices.Grow(dst, size)[:start+size]
	switch out := dst[start:]; v.Kind.Width() {
	case 1:
		return appendMarks(dst[:start], types.Values[bool](v), rows)
	case 2:
		values := types.Values[int16](v)
		for i, row := range rows {
			binary.NativeEndian.PutUint16(out[2*i:], uint16(values[row]))
		}
	case 4:
		values := types.Values[int32](v)
		for i, row := range rows {
			binary.NativeEndian.PutUint32(out[4*i:], uint32(values[row]))
		}
	default:
		values := types.Values[int64](v)
		for i, row := range rows {
			binary.NativeEndian.PutUint64(out[8*i:], uint64(values[row]))
		}
	}
	return dst
}

func appendStrings(dst []byte, v *types.Vector, rows []int32) []byte {
	values := types.Values[string](v)
	for _, row := range rows {
		if v.IsNull(row) {
			dst = append(dst, 0)
		} else {
			dst = append(binary.AppendUvarint(dst, uint64(len(values[row]))), values[row]...)
		}
	}
	return dst
}

// frameRows is the number of rows in the first frame of data, or 0 if there is no such frame.
func frameRows(data []byte) int {
	if len(data) < frameHeaderSize || binary.LittleEndian.Uint16(data) > types.BatchSize {
		return 0
	}
	return int(binary.LittleEndian.Uint16(data))
}

// decodeFrame appends the first frame of data to the columns. Their strings point into data.
func decodeFrame(data []byte, columns []*types.Vector, scratch *types.Vector) (rest []byte, ok bool) {
	rows := frameRows(data)
	if rows == 0 {
		return nil, false
	}
	data = data[frameHeaderSize:]
	for _, v := range columns {
		if len(data) < columnHeaderSize {
			return nil, false
		}
		kind, flags, scale := types.Kind(data[0]), data[1], int16(binary.LittleEndian.Uint16(data[2:]))
		into := v
		switch {
		case kind < types.KindBool || kind > types.KindBytes || scale < 0:
			return nil, false
		case v.Len() == 0:
			empty(v, kind, scale)
		case isNumeric(kind) && isNumeric(v.Kind) && (kind != v.Kind || scale != v.Scale):
			into = scratch
			empty(into, kind, scale)
		case kind != v.Kind:
			return nil, false
		}
		if data, ok = decodeColumn(data[columnHeaderSize:], flags, rows, into); !ok {
			return nil, false
		}
		if into != v {
			v.Append(into, types.All(rows))
		}
	}
	return data, true
}

func isNumeric(kind types.Kind) bool { return kind == types.KindScaled || kind == types.KindNumeric }

func empty(v *types.Vector, kind types.Kind, scale int16) {
	if kind == types.KindScaled {
		v.ResetScaled(scale, 0)
	} else {
		v.Reset(kind, 0)
	}
}

func decodeColumn(data []byte, flags byte, rows int, v *types.Vector) (rest []byte, ok bool) {
	start := v.Len()
	v.Resize(start + rows)
	if flags&hasNulls != 0 {
		if data, ok = decodeMarks(data, v.NullMarks()[start:]); !ok {
			return nil, false
		}
	}
	if flags&hasPacked != 0 {
		if data, ok = decodeMarks(data, v.PackedMarks()[start:]); !ok {
			return nil, false
		}
	}
	switch {
	case v.Kind == types.KindBool:
		return decodeMarks(data, types.Values[bool](v)[start:])
	case v.Kind.Fixed():
		values := v.Bytes()[start*v.Kind.Width():]
		copied := copy(values, data)
		return data[copied:], copied == len(values)
	}
	values := types.Values[string](v)[start:]
	for i := range values {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return nil, false
		}
		values[i], data = v.Arena.Keep(data[n:][:size]), data[n:][size:]
	}
	return data, true
}

func decodeMarks(data []byte, marks []bool) (rest []byte, ok bool) {
	if len(data) < len(marks) {
		return nil, false
	}
	for i := range marks {
		marks[i] = data[i] != 0
	}
	return data[len(marks):], true
}
