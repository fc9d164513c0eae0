package storage

import (
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/entries"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// recordKind begins a log record, which is
//
//	kind | transaction id | database | relation | body
//
// with zero for what it has none of. Rows are a block's number and its slots. Kinds are stored in
// the log: never renumber them. Package logical has kind 100, an envelope around any of these.
type recordKind uint8

// The kinds, with their bodies.
const (
	recordCommit         recordKind = iota + 1
	recordAbort                     // after the transaction's every change has been undone
	recordUndo                      // the transaction's last change
	recordPrepare                   // see Prepared.append
	recordStart                     // of an engine that has unlogged relations
	recordCreateDatabase            // the template's id, or 0
	recordCreate                    // persistence | definition
	recordDrop                      // of a relation or a database
	recordAddColumn                 // layout | fill
	recordExtend                    // by an empty block
	recordInsert                    // rows | a vector for each column | perhaps backdated
	recordUpdate                    // rows | column numbers | a change for each row and column
	recordDelete                    // rows
	recordMove                      // one row | 1 if a key changes | its new id | a change for each column
	recordVacuum                    // rows
	recordIndexInsert               // a run of entries
	recordIndexRemove               // a run of entries; recordIndexPrune has replaced it
	recordSequence                  // the bound
)

// recordSlot has a record of package slot.
const recordSlot recordKind = 30

// log appends a record, if there is a log, and returns its end. Body may be nil.
func (tx *Tx) log(kind recordKind, subject ref, body func(dst []byte) []byte) wal.LSN {
	if tx.engine.log == nil {
		return 0
	}
	tx.record = tx.appendRecord(tx.record[:0], kind, subject, body)
	return tx.emit()
}

func (tx *Tx) appendRecord(dst []byte, kind recordKind, subject ref, body func(dst []byte) []byte) []byte {
	if dst = subject.append(wire.Append(wire.Append(dst, kind), tx.ID())); body != nil {
		dst = body(dst)
	}
	return dst
}

// emit appends the record in hand to the log.
func (tx *Tx) emit() wal.LSN {
	tx.usage.LogRecords++
	tx.usage.LogBytes += int64(wire.Size(len(tx.record)) + len(tx.record))
	return tx.engine.log.Append(tx.record)
}

func (tx *Tx) logRows(kind recordKind, p *tableBlock, slots types.Selection, rest func(dst []byte) []byte) {
	body := func(dst []byte) []byte {
		if dst = block.AppendSlots(wire.Append(dst, p.Number()), slots); rest != nil {
			dst = rest(dst)
		}
		return dst
	}
	if !tx.decodable.listed || !tx.logDecodable(kind, p.table, body) {
		p.table.log(tx, kind, body)
	}
}

func (tx *Tx) logRun(kind recordKind, x *Index, run *entries.Run) {
	x.log(tx, kind, func(dst []byte) []byte { return append(dst, run.Bytes()...) })
}

// appendChanges appends the same columns of some slots, as changes to what the block holds.
func appendChanges(dst []byte, b *block.Block, slots types.Selection, cells []block.Cell) []byte {
	first := rowCells(cells, 0, len(slots))
	dst = wire.Append(dst, len(first))
	for _, cell := range first {
		dst = wire.Append(dst, cell.Column)
	}
	for i, slot := range slots {
		dst = appendRowChanges(dst, b, slot, rowCells(cells, i, len(slots)))
	}
	return dst
}

func appendRowChanges(dst []byte, b *block.Block, slot int32, row []block.Cell) []byte {
	for _, cell := range row {
		dst = block.AppendChange(dst, b.Layout(int(cell.Column)), b.Cell(slot, cell.Column), cell)
	}
	return dst
}

func readChanges(r *wire.Reader, b *block.Block, slots types.Selection, cells []block.Cell) []block.Cell {
	columns := make([]uint16, r.Int(b.Width()))
	for i := range columns {
		columns[i] = uint16(r.Int(b.Width() - 1))
	}
	for _, slot := range slots {
		for _, column := range columns {
			cells = append(cells, block.ReadChange(r, b.Layout(int(column)), b.Cell(slot, column)))
		}
	}
	return cells
}

func appendMove(dst []byte, b *block.Block, slot int32, to RowID, row []block.Cell) []byte {
	return appendRowChanges(wire.Append(dst, to), b, slot, row)
}

func readMove(r *wire.Reader, b *block.Block, slot int32, row []block.Cell) (RowID, []block.Cell) {
	to := r.Int64()
	for column := range b.Width() {
		row = append(row, block.ReadChange(r, b.Layout(column), b.Cell(slot, uint16(column))))
	}
	return to, row
}
