package storage

import (
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// recordKind begins a log record, which is
//
//	kind | transaction id | relation | body
//
// with zero for what it has none of. Rows are a block's number and its slots. Kinds are stored in
// the log: never renumber them.
type recordKind uint8

// The kinds, with their bodies.
const (
	recordCommit      recordKind = iota + 1
	recordAbort                  // after the transaction's every change has been undone
	recordUndo                   // the transaction's last change
	recordCreateTable            // columns
	recordCreateIndex
	recordDrop
	recordExtend      // by an empty block
	recordInsert      // rows | a vector for each column
	recordUpdate      // rows | column numbers | a change for each row and column
	recordDelete      // rows
	recordMove        // one row | its new id | a change for each column
	recordVacuum      // rows
	recordIndexInsert // a run of entries
	recordIndexRemove // a run of entries
)

// log appends a record, if there is a log, and returns its end. Body may be nil.
func (tx *Tx) log(kind recordKind, relation RelID, body func(dst []byte) []byte) wal.LSN {
	if tx.engine.log == nil {
		return 0
	}
	tx.record = wire.Append(wire.Append(wire.Append(tx.record[:0], kind), tx.ID()), relation)
	if body != nil {
		tx.record = body(tx.record)
	}
	return tx.engine.log.Append(tx.record)
}

func (tx *Tx) logRows(kind recordKind, p *tableBlock, slots types.Selection, rest func(dst []byte) []byte) {
	tx.log(kind, p.table.id, func(dst []byte) []byte {
		if dst = block.AppendSlots(wire.Append(dst, p.number), slots); rest != nil {
			dst = rest(dst)
		}
		return dst
	})
}

func (tx *Tx) logRun(kind recordKind, x *Index, run *btree.Run) {
	tx.log(kind, x.id, func(dst []byte) []byte { return append(dst, run.Bytes()...) })
}

// readRows reads a loaded block and some of its slots, or returns an error.
func (t *Table) readRows(r *wire.Reader) (*tableBlock, *block.Block, types.Selection, error) {
	p, slots := t.block(r.Int(t.Blocks()-1)), block.ReadSlots(r)
	if r.Err() != nil {
		return nil, nil, nil, r.Err()
	}
	b, err := p.get()
	return p, b, slots, err
}

// appendChanges appends the same columns of some slots, as changes to what the block holds.
func (t *Table) appendChanges(dst []byte, b *block.Block, slots types.Selection, cells []block.Cell) []byte {
	first := rowCells(cells, 0, len(slots))
	dst = wire.Append(dst, len(first))
	for _, cell := range first {
		dst = wire.Append(dst, cell.Column)
	}
	for i, slot := range slots {
		dst = t.appendRowChanges(dst, b, slot, rowCells(cells, i, len(slots)))
	}
	return dst
}

func (t *Table) appendRowChanges(dst []byte, b *block.Block, slot int32, row []block.Cell) []byte {
	for _, cell := range row {
		dst = block.AppendChange(dst, t.columns[cell.Column], b.Cell(slot, cell.Column), cell)
	}
	return dst
}

func (t *Table) readChanges(r *wire.Reader, b *block.Block, slots types.Selection, cells []block.Cell) []block.Cell {
	columns := make([]uint16, r.Int(len(t.columns)))
	for i := range columns {
		columns[i] = uint16(r.Int(len(t.columns) - 1))
	}
	for _, slot := range slots {
		for _, column := range columns {
			cells = append(cells, block.ReadChange(r, t.columns[column], b.Cell(slot, column)))
		}
	}
	return cells
}

func (t *Table) appendMove(dst []byte, b *block.Block, slot int32, to RowID, row []block.Cell) []byte {
	return t.appendRowChanges(wire.Append(dst, to), b, slot, row)
}

func (t *Table) readMove(r *wire.Reader, b *block.Block, slot int32, row []block.Cell) (RowID, []block.Cell) {
	to := r.Int64()
	for column, layout := range t.columns {
		row = append(row, block.ReadChange(r, layout, b.Cell(slot, uint16(column))))
	}
	return to, row
}
