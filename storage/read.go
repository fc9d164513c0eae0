package storage

import (
	"slices"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/types"
)

// Range says that a scan wants only rows whose value in a column of the table lies from Min to
// Max. It has an effect on the integer kinds and KindScaled.
type Range struct {
	Column   int
	Min, Max int64
}

// View is one block as a snapshot sees it. It holds no latch, stays the same whatever writers do,
// and is valid as long as the snapshot. The zero View is ready for Read, and may be reused.
type View struct {
	// Visible lists the slots of the visible rows. It is empty if the block was skipped.
	Visible types.Selection
	// Usage, unless nil, counts the blocks that Read touches.
	Usage *Usage
	// Undone counts the changes that the last Read went back past, to the versions that it shows.
	Undone int

	columns []viewColumn
	patches []patch
	walks   []walk
	slots   []int32
}

type viewColumn struct {
	block.Values
	number int
}

// Read makes view show some columns of a block, unless the ranges rule out all of its rows.
func (t *Table) Read(snap *Snapshot, block int, columns []int, ranges []Range, view *View) error {
	view.Visible, view.Undone, view.columns, view.patches = nil, 0, view.columns[:0], view.patches[:0]
	p := t.block(block)
	if err := t.engine.check(); err != nil || p == nil {
		return err
	}
	if snap.Serial != nil {
		if err := t.reading(snap.Serial, nil); err != nil {
			return err
		}
	}
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	if snap.Serial != nil && !p.settled(snap) {
		ranges = nil // Its writers conflict with the scan, as they would had they come later.
	}
	b, err := t.readUnlessSkipped(p, columns, ranges, view.Usage)
	if b == nil {
		return err
	}
	if b.AllLive() && p.settled(snap) {
		view.Visible = types.All(b.Rows())
	} else if err := view.findVisible(t.engine, snap, b); err != nil {
		return err
	}
	for l, i := t.layout.Load(), 0; i < len(columns); i++ {
		source, column := l.source(b, columns[i])
		view.columns = append(view.columns, viewColumn{source.Share(column, b.Rows()), columns[i]})
	}
	return nil
}

// readUnlessSkipped looks at the block's head before it loads any column.
func (t *Table) readUnlessSkipped(p *tableBlock, columns []int, ranges []Range, usage *Usage) (*block.Block, error) {
	passing := t.engine.cache.Floods(t.Bytes())
	if len(ranges) == 0 {
		return p.read(columns, passing, usage)
	}
	b, err := p.read(nil, passing, usage)
	if err != nil {
		return nil, err
	}
	for _, r := range ranges {
		if source, column := t.layout.Load().source(b, r.Column); !source.MayHold(column, r.Min, r.Max) {
			return nil, nil
		}
	}
	if b.Holds(columns) {
		return b, nil
	}
	return p.read(columns, true, nil)
}

func (v *View) findVisible(e *Engine, snap *Snapshot, b *block.Block) (err error) {
	v.slots = append(v.slots[:0], types.All(b.Rows())...)
	if v.walks, v.patches, v.Undone, err = e.versions(snap, b, v.slots, v.walks, v.patches); err == nil {
		v.Visible = slices.DeleteFunc(v.slots, func(slot int32) bool { return slot == unseen })
	}
	return err
}

// Load makes out the i'th of the columns given to Read, by slot. Only the rows of sel, which are
// among Visible, are sure to be set.
func (v *View) Load(i int, sel types.Selection, out *types.Vector) {
	c := &v.columns[i]
	if !slices.ContainsFunc(v.patches, func(p patch) bool { return int(p.cell.Column) == c.number }) {
		c.Load(sel, out)
		return
	}
	c.LoadCopy(sel, out)
	applyPatches(v.patches, c.number, out)
}

// Fetch makes out some columns of those of the rows that snap sees, and appends their places in
// rows to found. It takes any number of rows in any order; an id that names no row is not found.
// Usage may be nil.
func (t *Table) Fetch(snap *Snapshot, rows []RowID, columns []int, out []*types.Vector, found []int32, usage *Usage) ([]int32, error) {
	if err := t.engine.check(); err != nil {
		return found, err
	}
	if snap.Serial != nil && len(rows) > 0 {
		if err := t.reading(snap.Serial, rows); err != nil {
			return found, err
		}
	}
	l := t.layout.Load()
	for i, column := range columns {
		l.columns[column].Reset(out[i], len(rows))
	}
	f := fetch{layout: l, usage: usage, snap: snap, rows: rows, columns: columns, out: out, found: found}
	for f.next < len(rows) {
		number, _ := SplitRowID(rows[f.next])
		if p := t.block(number); p == nil {
			f.next++
		} else if err := f.fromBlock(p); err != nil {
			return found, err
		}
	}
	if f.count < len(rows) {
		for i := range columns {
			out[i].Resize(f.count)
		}
	}
	return f.found, nil
}

// fetchRun is how many rows of a block are fetched at a time.
const fetchRun = 128

type fetch struct {
	layout  *layout
	usage   *Usage
	snap    *Snapshot
	rows    []RowID
	columns []int
	out     []*types.Vector
	found   []int32

	next, count  int // rows looked at, and found
	slots, rowOf [fetchRun]int32
}

// fromBlock fetches the next rows for as long as they lie in one block.
func (f *fetch) fromBlock(p *tableBlock) error {
	p.Latch.RLock()
	defer p.Latch.RUnlock()
	b, err := p.read(f.columns, false, f.usage)
	if err != nil {
		return err
	}
	slots := f.slots[:0]
	for _, row := range f.rows[f.next:min(f.next+fetchRun, len(f.rows))] {
		number, slot := SplitRowID(row)
		if number != p.Number() {
			break
		}
		slots = append(slots, slot)
	}
	var patches []patch
	if !b.AllLive() || !p.settled(f.snap) {
		if _, patches, _, err = p.table.engine.versions(f.snap, b, slots, make([]walk, 0, 4), make([]patch, 0, 4)); err != nil {
			return err
		}
	}
	n := 0
	for i, slot := range slots {
		if f.rowOf[i] = unseen; slot != unseen && int(slot) < b.Rows() {
			f.rowOf[i], slots[n], f.found = int32(f.count+n), slot, append(f.found, int32(f.next+i))
			n++
		}
	}
	for i := range patches {
		patches[i].row = f.rowOf[patches[i].row]
	}
	for i, column := range f.columns {
		source, at := f.layout.source(b, column)
		source.Gather(at, slots[:n], f.out[i], f.count)
		applyPatches(patches, column, f.out[i])
	}
	f.next, f.count = f.next+len(slots), f.count+n
	return nil
}
