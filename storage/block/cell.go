package block

import "github.com/pgcalf/pgcalf/types"

// Cell is one column's value in one row. Equal values are equal Cells.
type Cell struct {
	Text         string // a variable-length value
	Bits         int64  // a fixed-width value, sign-extended
	Column       uint16
	Null, Packed bool
}

// CellOf returns a row of a vector as a value for the column.
func CellOf(column int, v *types.Vector, row int32) Cell {
	cell := Cell{Column: uint16(column)}
	switch {
	case v.IsNull(row):
		cell.Null = true
	case v.Kind.Fixed():
		cell.Bits = loadBits(v.Bytes(), v.Kind.Width(), row)
	default:
		cell.Text, cell.Packed = types.Values[string](v)[row], v.IsPacked(row)
	}
	return cell
}

// Store puts the cell in a row of a vector that owns its memory.
func (cell *Cell) Store(v *types.Vector, row int32) {
	if v.Kind.Fixed() {
		storeBits(v.Bytes(), v.Kind.Width(), row, cell.Bits)
	} else {
		types.Values[string](v)[row] = cell.Text
	}
	if cell.Null || v.HasNulls() {
		v.NullMarks()[row] = cell.Null
	}
	if cell.Packed || len(v.Packed) > 0 {
		v.PackedMarks()[row] = cell.Packed
	}
}

func loadBits(data []byte, width int, i int32) int64 {
	switch width {
	case 1:
		return int64(data[i])
	case 2:
		return int64(view[int16](data)[i])
	case 4:
		return int64(view[int32](data)[i])
	default:
		return view[int64](data)[i]
	}
}

func storeBits(data []byte, width int, i int32, bits int64) {
	switch width {
	case 1:
		data[i] = byte(bits)
	case 2:
		view[int16](data)[i] = int16(bits)
	case 4:
		view[int32](data)[i] = int32(bits)
	default:
		view[int64](data)[i] = bits
	}
}
