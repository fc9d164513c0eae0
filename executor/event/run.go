package event

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/types"
)

// Kind says what happened to a row, and so what its event holds.
type Kind uint8

// The kinds, in the order in which the events of one row fire.
const (
	KeyDeleted Kind = iota // the referenced key
	KeyUpdated             // the referenced key as it was, and then as it is
	RowWritten             // the id of the referencing row
	KeyDoubted             // the id of a row whose deferrable unique key may be taken, and that key as its index has it

	// Those of AFTER ROW triggers.
	RowInserted // the new row
	RowUpdated  // the new row, and then the old
	RowDeleted  // the old row
)

// Trigger is a constraint's or a trigger's interest in one kind of event on a table.
type Trigger struct {
	Table, Constraint types.OID
	Kind              Kind
}

func (t Trigger) compare(other Trigger) int {
	return cmp.Or(cmp.Compare(t.Kind, other.Kind), cmp.Compare(t.Constraint, other.Constraint))
}

// Run is the events of one trigger.
type Run struct {
	Trigger
	store      *store
	chunks     []chunk
	rows, done int

	loaded      []*types.Vector // a chunk from the file
	loadedFirst int
}

// The size at which a chunk is full. A large one saves scans of a table that has no index to search.
const chunkRows, chunkBytes = 1 << 16, 4 << 20

type chunk struct {
	first, rows, bytes int
	width              int
	columns            []*types.Vector // the serial numbers, then the values; nil once it is on tape
	tape               spill.Tape
}

func (c *chunk) full() bool { return c.columns == nil || c.rows >= chunkRows || c.bytes >= chunkBytes }

// Add appends some rows of values. A row's serial number is base plus its place in the vectors.
func (r *Run) Add(base int64, values []*types.Vector, rows []int32) error {
	if len(r.chunks) == 0 || r.chunks[len(r.chunks)-1].full() {
		r.chunks = append(r.chunks, chunk{first: r.rows, columns: r.store.newColumns(1 + len(values))})
	}
	c := &r.chunks[len(r.chunks)-1]
	c.columns[0].Resize(c.rows + len(rows))
	serials := types.Values[int64](c.columns[0])[c.rows:]
	for i, row := range rows {
		serials[i] = base + int64(row)
	}
	bytes := spill.StringBytes(values, rows)
	for i, v := range c.columns[1:] {
		v.Resize(c.rows)
		v.Append(values[i], rows)
		ownStrings(v, c.rows)
	}
	for _, v := range c.columns {
		bytes += len(rows) * v.Kind.Width()
	}
	c.rows, c.bytes, r.rows, r.store.bytes = c.rows+len(rows), c.bytes+bytes, r.rows+len(rows), r.store.bytes+bytes
	if !c.full() {
		return nil
	}
	return r.store.evictIfOver(c)
}

func ownStrings(v *types.Vector, first int) {
	if v.Kind.Fixed() {
		return
	}
	values := types.Values[string](v)
	for row := first; row < len(values); row++ {
		if v.IsNull(int32(row)) {
			values[row] = ""
		}
		values[row] = v.Arena.Clone(values[row])
	}
}

// Window is the next events of a run: the rows from First up to End of some vectors.
type Window struct {
	Serials    []int64
	Values     []*types.Vector
	First, End int32
}

// Peek returns at most limit of the events that are due and have serial numbers below before.
// The window is empty if there is none.
func (r *Run) Peek(before int64, limit int) (Window, error) {
	w, err := r.From(r.done)
	count, _ := slices.BinarySearch(w.Serials[w.First:], before)
	w.End = w.First + int32(min(count, limit))
	return w, err
}

// From returns some events from one on, whether or not they are due. The window is empty past the last.
func (r *Run) From(row int) (w Window, err error) {
	if row == r.rows {
		return w, nil
	}
	i, _ := slices.BinarySearchFunc(r.chunks, row+1, func(c chunk, row int) int { return cmp.Compare(c.first, row) })
	c := &r.chunks[i-1]
	columns := c.columns
	if columns == nil {
		if r.loaded == nil || r.loadedFirst != c.first {
			if r.loaded, err = r.store.load(c); err != nil {
				return w, err
			}
		}
		columns, r.loadedFirst = r.loaded, c.first
	}
	return Window{types.Values[int64](columns[0])[:c.rows], columns[1:], int32(row - c.first), int32(c.rows)}, nil
}

// Advance says that the next events have been handled.
func (r *Run) Advance(events int) { r.done += events }

// Skip says that no event needs handling.
func (r *Run) Skip() { r.done = r.rows }

// Due reports whether some event has not been handled.
func (r *Run) Due() bool { return r.done < r.rows }

// truncate forgets all but the first events.
func (r *Run) truncate(rows int) {
	for r.rows > rows {
		c := &r.chunks[len(r.chunks)-1]
		if c.first < rows {
			c.rows, r.rows = rows-c.first, rows
			break
		}
		r.store.free(c)
		r.rows, r.chunks = c.first, r.chunks[:len(r.chunks)-1]
		*c = chunk{}
	}
	r.loaded, r.done = nil, min(r.done, r.rows)
}
