package types

// BatchSize is the most rows that a batch holds.
const BatchSize = 2048

// Selection lists the rows of a batch that count, in ascending order. Its receiver never changes it.
type Selection = []int32

var allRows = func() (rows [BatchSize]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// All selects the first n rows.
func All(n int) Selection { return allRows[:n:n] }

// Only selects one row.
func Only(row int32) Selection { return allRows[row : row+1 : row+1] }

// Span is the length that a vector needs to hold every row of sel.
func Span(sel Selection) int {
	if len(sel) == 0 {
		return 0
	}
	return int(sel[len(sel)-1]) + 1
}

// Dense reports whether sel is the first len(sel) rows, so that a loop may ignore it.
func Dense(sel Selection) bool { return Span(sel) == len(sel) }

// Batch is some rows, column by column. Each column is at least Span(Sel) long.
type Batch struct {
	Columns []*Vector
	Sel     Selection
}

// NewVectors returns n empty vectors.
func NewVectors(n int) []*Vector {
	vectors, pointers := make([]Vector, n), make([]*Vector, n)
	for i := range vectors {
		pointers[i] = &vectors[i]
	}
	return pointers
}
