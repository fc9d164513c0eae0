package block

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// Whole reports whether every column is loaded.
func (b *Block) Whole() bool { return b.absent == 0 }

// Holds reports whether those of the columns that the block has are loaded.
func (b *Block) Holds(columns []int) bool {
	return b.Whole() || !slices.ContainsFunc(columns, b.lacks)
}

func (b *Block) lacks(column int) bool { return column < len(b.columns) && b.columns[column].absent }

// AppendHead appends all but the columns' values.
func (b *Block) AppendHead(dst []byte, horizon txn.Position) []byte {
	dst = wire.Append(dst, len(b.states))
	for _, state := range b.states {
		dst = append(dst, byte(state))
	}
	dst = wire.Append(dst, len(b.columns))
	for i := range b.columns {
		c := &b.columns[i]
		dst = wire.Append(wire.AppendSigned(wire.AppendSigned(AppendLayout(dst, c.Layout), c.low), c.high), c.used)
	}
	if dst = appendDifferences(wire.Append(dst, b.xmin), b.xmins); !b.changedSince(horizon) {
		return append(dst, 0)
	}
	return appendDifferences(dst, b.undo)
}

func appendDifferences[T uint32 | txn.Position](dst []byte, values []T) []byte {
	dst = wire.Append(dst, len(values))
	var previous T
	for _, value := range values {
		dst, previous = wire.AppendSigned(dst, int64(value)-int64(previous)), value
	}
	return dst
}

func readDifferences[T uint32 | txn.Position](r *wire.Reader, limit int) []T {
	values := make([]T, r.Int(limit))
	var value T
	for i := range values {
		value += T(r.Signed())
		values[i] = value
	}
	return values
}

// DecodeHead returns a block with no column loaded.
func DecodeHead(data []byte, horizon txn.Position) (*Block, error) {
	r, b := wire.NewReader(data), new(Block)
	states := r.Take(r.Int(MaxRows))
	b.states = make([]State, len(states))
	for slot, state := range states {
		if r.Check(State(state) <= Dead) {
			b.states[slot] = State(state)
			b.counts[state]++
		}
	}
	b.columns = make([]column, r.Int(min(r.Len(), math.MaxUint16)))
	for i := range b.columns {
		c := b.addColumn(i, ReadLayout(r))
		c.low, c.high, c.used, c.absent = r.Signed(), r.Signed(), r.Int(math.MaxInt), true
	}
	b.absent, b.xmin = len(b.columns), uint32(r.Int(math.MaxUint32))
	b.xmins = readDifferences[uint32](r, len(b.states))
	b.undo = readDifferences[txn.Position](r, len(b.states))
	if !b.changedSince(horizon) {
		b.undo = nil
	}
	return b, r.Close()
}

// AppendColumn appends a column's values. Scratch is any vector.
func (b *Block) AppendColumn(dst []byte, column int, scratch *types.Vector) []byte {
	all := types.All(len(b.states))
	b.columns[column].Load(all, scratch)
	return AppendVector(dst, scratch, all)
}

// Loaded returns a block with the columns loaded as well, from what AppendColumn wrote; b stays as
// it is, and must not be changed if the result is.
func (b *Block) Loaded(columns []int, read func(column int) ([]byte, error)) (*Block, error) {
	if b.Holds(columns) {
		return b, nil
	}
	b = b.view()
	for _, column := range columns {
		if !b.lacks(column) {
			continue
		}
		data, err := read(column)
		if err == nil {
			err = b.columns[column].decode(data, len(b.states))
		}
		if err != nil {
			return nil, err
		}
		b.absent--
	}
	return b, nil
}

// decode copies the values out of data.
func (c *column) decode(data []byte, rows int) error {
	r := wire.NewReader(data)
	flags := r.Int(hasNulls | hasPacked)
	if flags&hasNulls != 0 {
		c.nulls = make([]bool, rows)
		readMarks(r, c.nulls)
	}
	if flags&hasPacked != 0 {
		c.packed = make([]bool, rows)
		readMarks(r, c.packed)
	}
	c.data, c.absent = c.copyData(rows)[:rows*c.stride()], false
	if c.shared.Store(false); c.Kind.Fixed() {
		copy(c.data, r.Take(len(c.data)))
		return r.Close()
	}
	spans, size, large := view[span](c.data), 0, false
	for slot := range spans {
		n := r.Int(types.MaxValueSize)
		spans[slot], size, large = span{uint32(size), uint32(n)}, size+n, large || n >= largeValue
	}
	texts := r.Take(size)
	r.Check(size == c.used)
	if r.Close() != nil || !large {
		c.arena = slices.Clone(texts)
		return r.Err()
	}
	for slot, s := range spans {
		spans[slot], texts = c.place(string(texts[:s.length])), texts[s.length:]
	}
	return nil
}
