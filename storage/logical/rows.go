package logical

import (
	"math"
	"slices"
	"unsafe"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// A value is a tag, and for all but the first two a signed number or a length and bytes.
const (
	valueNull = iota
	valueSame // an old value that equals the new one
	valuePlain
	valuePacked
	valueKept // a new value that is packed, and is the old one
)

// AppendUpdated appends the body of an Update: the number of rows, and for each a new value for every
// column and an old one for every column of the key. The block has the old rows, and changed has the
// same number of cells for each.
func AppendUpdated(dst []byte, b *block.Block, slots types.Selection, changed []block.Cell, key []int, scratch *[]block.Cell) []byte {
	dst = wire.Append(dst, len(slots))
	row, each := slices.Grow((*scratch)[:0], b.Width())[:b.Width()], len(changed)/len(slots)
	for i, slot := range slots {
		for column := range row {
			row[column] = b.Cell(slot, uint16(column))
		}
		for _, cell := range changed[i*each:][:each] {
			row[cell.Column] = cell
		}
		for column, cell := range row {
			dst = appendValue(dst, b.Layout(column), cell, cell.Packed && cell == b.Cell(slot, cell.Column))
		}
		for _, column := range key {
			if old := b.Cell(slot, uint16(column)); old == row[column] {
				dst = append(dst, valueSame)
			} else {
				dst = appendValue(dst, b.Layout(column), old, false)
			}
		}
	}
	clear(row)
	*scratch = row
	return dst
}

// AppendDeleted appends the body of a Delete, which is that of an Update without the new values.
func AppendDeleted(dst []byte, b *block.Block, slots types.Selection, key []int) []byte {
	dst = wire.Append(dst, len(slots))
	for _, slot := range slots {
		for _, column := range key {
			dst = appendValue(dst, b.Layout(column), b.Cell(slot, uint16(column)), false)
		}
	}
	return dst
}

func appendValue(dst []byte, layout block.Layout, cell block.Cell, kept bool) []byte {
	switch {
	case cell.Null:
		return append(dst, valueNull)
	case layout.Kind.Fixed():
		return wire.AppendSigned(append(dst, valuePlain), cell.Bits)
	case kept:
		dst = append(dst, valueKept)
	case cell.Packed:
		dst = append(dst, valuePacked)
	default:
		dst = append(dst, valuePlain)
	}
	return wire.AppendBytes(dst, cell.Text)
}

func readValue(r *wire.Reader, layout block.Layout) (cell block.Cell, tag int) {
	switch tag = r.Int(valueKept); {
	case tag <= valueSame:
		cell.Null = true
	case layout.Kind.Fixed():
		cell.Bits = r.Signed()
	default:
		text := r.Bytes()
		cell.Text, cell.Packed = unsafe.String(unsafe.SliceData(text), len(text)), tag != valuePlain
	}
	return cell, tag
}

// Rows is the rows of an Insert, an Update or a Delete. Its strings alias the record. It may be reused.
type Rows struct {
	Count int
	// New and Old have a vector for each column, or are nil. Old has NULL outside the key.
	New, Old []*types.Vector
	// KeyChanged says for each row whether Old differs from New.
	KeyChanged []bool

	newVectors, oldVectors []*types.Vector
	kept                   []bool // by row and column
}

// Kept reports whether a packed value of New is the one that the row had before.
func (rows *Rows) Kept(column int, row int32) bool {
	return len(rows.kept) > 0 && rows.kept[int(row)*len(rows.New)+column]
}

// Payload returns the part of an Insert, an Update, a Delete or NewChunks that has its rows.
func (r *Record) Payload() []byte {
	if r.Kind == Insert || r.Kind == NewChunks {
		return r.Ordinary
	}
	return r.Body
}

func vectors(pool *[]*types.Vector, n int) []*types.Vector {
	if len(*pool) < n || *pool == nil {
		*pool = types.NewVectors(n)
	}
	return (*pool)[:n]
}

func cleared(marks []bool, n int) []bool {
	marks = slices.Grow(marks[:0], n)[:n]
	clear(marks)
	return marks
}

// readInsertion reads an ordinary insert record up to its vectors.
func readInsertion(r *wire.Reader) (number int, slots types.Selection) {
	for range 4 { // kind, transaction, database and relation
		r.Uint()
	}
	return r.Int(math.MaxInt32), block.ReadSlots(r)
}

// Read reads the Payload of a record, for a table with these columns and this key.
func (rows *Rows) Read(kind Kind, payload []byte, layouts []block.Layout, key []int) error {
	r := wire.NewReader(payload)
	rows.New, rows.Old, rows.kept = nil, nil, rows.kept[:0]
	if kind != Delete {
		rows.New = vectors(&rows.newVectors, len(layouts))
	}
	if kind == Insert {
		_, slots := readInsertion(r)
		rows.Count = len(slots)
		for i := 0; i < len(layouts) && r.Err() == nil; i++ {
			block.ReadVector(r, layouts[i], rows.Count, rows.New[i])
		}
		return r.Close()
	}
	rows.Count = r.Int(block.MaxRows)
	rows.KeyChanged = cleared(rows.KeyChanged, rows.Count)
	if len(key) > 0 {
		rows.Old = vectors(&rows.oldVectors, len(layouts))
	}
	for i, v := range rows.New {
		layouts[i].Reset(v, rows.Count)
	}
	for i, v := range rows.Old {
		layouts[i].Reset(v, rows.Count)
		for marks, row := v.NullMarks(), 0; row < rows.Count; row++ {
			marks[row] = true
		}
	}
	for row := int32(0); int(row) < rows.Count && r.Err() == nil; row++ {
		rows.readRow(r, row, layouts, key)
	}
	return r.Close()
}

func (rows *Rows) readRow(r *wire.Reader, row int32, layouts []block.Layout, key []int) {
	for column, v := range rows.New {
		cell, tag := readValue(r, layouts[column])
		if cell.Store(v, row); tag != valueKept {
			continue
		}
		if len(rows.kept) == 0 {
			rows.kept = cleared(rows.kept, rows.Count*len(rows.New))
		}
		rows.kept[int(row)*len(rows.New)+column] = true
	}
	for _, column := range key {
		cell, tag := readValue(r, layouts[column])
		if tag == valueSame && r.Check(rows.New != nil) {
			cell = block.CellOf(column, rows.New[column], row)
		} else {
			rows.KeyChanged[row] = true
		}
		cell.Store(rows.Old[column], row)
	}
}

// EachChunk visits the chunks in the Payload of NewChunks or OldChunk. Each is given as the id of its row
// and its place in the payload.
func EachChunk(kind Kind, payload []byte, visit func(row int64, start, end int)) error {
	r := wire.NewReader(payload)
	if kind == OldChunk {
		if row := r.Int64(); r.Err() == nil {
			visit(row, len(payload)-r.Len(), len(payload))
		}
		return r.Err()
	}
	number, slots := readInsertion(r)
	var chunks types.Vector
	if block.ReadVector(r, block.Layout{Kind: types.KindBytes}, len(slots), &chunks); r.Close() != nil {
		return r.Err()
	}
	end := len(payload) // The strings are the last of a vector.
	for i, chunk := range slices.Backward(types.Values[string](&chunks)) {
		visit(int64(number)<<16|int64(slots[i]), end-len(chunk), end)
		end -= len(chunk)
	}
	return nil
}
