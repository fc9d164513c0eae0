package storage

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const maxColumns = math.MaxUint16

// MaxFillSize is the length of the longest value that AddColumn gives to existing rows.
const MaxFillSize = 2 << 10

// layout is a table's columns. It never changes. A block made before a column was added lacks it
// until the block is next written.
type layout struct {
	columns []Column
	added   []addedColumn // the last columns
}

type addedColumn struct {
	fill     Cell
	constant func() *block.Block // what readers see in place of a block that lacks the column
}

func (l *layout) addedAt(column int) *addedColumn {
	return &l.added[column-len(l.columns)+len(l.added)]
}

func (l *layout) widened(column Column, fill Cell) *layout {
	constant := sync.OnceValue(func() *block.Block { return block.Constant(column, fill) })
	return &layout{append(slices.Clip(l.columns), column), append(slices.Clip(l.added), addedColumn{fill, constant})}
}

func (l *layout) narrowed() *layout {
	return &layout{l.columns[:len(l.columns)-1], l.added[:len(l.added)-1]}
}

// source returns the block and the column in it from which to read a column of b.
func (l *layout) source(b *block.Block, column int) (*block.Block, int) {
	if column < b.Width() {
		return b, column
	}
	return l.addedAt(column).constant(), 0
}

// fits reports whether a block can be one of the table's.
func (l *layout) fits(b *block.Block) bool {
	fits := b.Width() <= len(l.columns) && b.Width() >= len(l.columns)-len(l.added)
	for column := 0; fits && column < b.Width(); column++ {
		fits = b.Layout(column) == l.columns[column]
	}
	return fits
}

// append appends a list of the first columns, and one of those added, with their fills.
func (l *layout) append(dst []byte) []byte {
	first := len(l.columns) - len(l.added)
	dst = wire.Append(dst, first)
	for _, column := range l.columns[:first] {
		dst = block.AppendLayout(dst, column)
	}
	dst = wire.Append(dst, len(l.added))
	for i, added := range l.added {
		dst = appendAdded(dst, l.columns[first+i], added.fill)
	}
	return dst
}

func appendAdded(dst []byte, column Column, fill Cell) []byte {
	return block.AppendCell(block.AppendLayout(dst, column), fill)
}

func readLayout(r *wire.Reader) *layout {
	l := &layout{columns: make([]Column, r.Int(min(r.Len(), maxColumns)))}
	for i := range l.columns {
		l.columns[i] = block.ReadLayout(r)
	}
	for range r.Count() {
		l = l.widened(l.readAdded(r))
	}
	return l
}

func (l *layout) readAdded(r *wire.Reader) (Column, Cell) {
	column, fill := block.ReadLayout(r), block.ReadCell(r)
	r.Check(l.takes(column, fill))
	return column, fill
}

func (l *layout) takes(column Column, fill Cell) bool {
	return column.Valid() && len(l.columns) < maxColumns && len(fill.Text) <= MaxFillSize
}

// CreateTable makes an empty table, which a rollback removes.
func (tx *Tx) CreateTable(columns []Column, p Persistence) (RelID, error) {
	if len(columns) > maxColumns || slices.ContainsFunc(columns, func(c Column) bool { return !c.Valid() }) {
		return 0, errLayout()
	}
	return tx.create(p, func(i identity) stored { return newTable(i, &layout{columns: slices.Clone(columns)}) })
}

func errLayout() error { return pgerr.New(pgerr.InternalError, "invalid layout for a table") }

// AddColumn widens a table without touching its blocks; a rollback narrows it again. The rows that
// it has read as fill, which is at most MaxFillSize bytes and no TOAST pointer. The caller's locks
// keep out the table's other users.
func (t *Table) AddColumn(tx *Tx, column Column, fill Cell) (err error) {
	if !t.layout.Load().takes(column, fill) {
		return errLayout()
	}
	if err := t.enter(tx); err != nil {
		return err
	}
	defer t.engine.leave(&err)
	fill.Text = strings.Clone(fill.Text)
	t.applyAddColumn(tx.write(), column, fill)
	tx.log(recordAddColumn, t.ref(), func(dst []byte) []byte { return appendAdded(dst, column, fill) })
	return nil
}
