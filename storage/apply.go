package storage

import (
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/btree"
	"github.com/pgcalf/pgcalf/types"
)

// These functions are the only ones that change a table, in normal work, rollback and replay alike.
// Those of a block need it loaded and, outside replay, latched; they cannot fail.

func (e *Engine) applyCreateTable(w *writer, id RelID, columns []Column) {
	e.addTable(id, columns)
	e.pushUndo(w, created, id)
}

func (e *Engine) applyCreateIndex(w *writer, id RelID) {
	e.addIndex(id, btree.New())
	e.pushUndo(w, created, id)
}

func (e *Engine) applyDrop(w *writer, id RelID) {
	w.drops = append(w.drops, id)
	e.pushUndo(w, dropped, id)
}

// applyExtend adds an empty block. The insertion mutex is held.
func (t *Table) applyExtend() *tableBlock {
	expected := 0
	if last := t.block(t.Blocks() - 1); last != nil && last.full.Load() {
		expected = int(last.rows.Load())
	}
	p := t.addBlock(block.Summary{})
	p.Set(block.New(t.columns, expected))
	p.publish()
	return p
}

func (p *tableBlock) applyInsert(w *writer, slots types.Selection, columns []*types.Vector, sel types.Selection) {
	b := p.Change()
	b.Insert(slots, columns, sel)
	p.pushUndo(w, inserted, b, slots)
	p.summarize(b.Summary())
}

func (p *tableBlock) applyUpdate(w *writer, slots types.Selection, cells []block.Cell) {
	b := p.Change()
	u := p.pushUndo(w, updated, b, slots)
	u.cells = append(u.oneCell[:0], cells...)
	for i, slot := range slots {
		row := rowCells(u.cells, i, len(slots))
		for j := range row {
			row[j] = b.Swap(slot, row[j])
		}
	}
	p.summarize(b.Summary())
}

func (p *tableBlock) applyDelete(w *writer, slots types.Selection) *undoRecord {
	b := p.Change()
	u := p.pushUndo(w, deleted, b, slots)
	for _, slot := range slots {
		b.SetState(slot, block.Dead)
	}
	p.summarize(b.Summary())
	return u
}

// applyMove replaces the row in a slot by one, given as a cell for each column, in another place.
func (p *tableBlock) applyMove(w *writer, slot int32, to *tableBlock, toSlot int32, row []block.Cell) {
	b := to.Change()
	b.InsertRow(toSlot, row)
	to.pushUndo(w, inserted, b, types.Only(toSlot))
	to.summarize(b.Summary())
	u := p.applyDelete(w, types.Only(slot))
	u.change, u.movedTo = moved, MakeRowID(to.number, toSlot)
}

// applyVacuum frees Dead slots. The insertion mutex is held.
func (p *tableBlock) applyVacuum(slots types.Selection) {
	b := p.Change()
	b.Release(slots)
	p.summarize(b.Summary())
	p.offer()
}

// applyUndo undoes a writer's last change. It takes the latch itself, and calls log under it.
func (e *Engine) applyUndo(w *writer, log func()) error {
	u := e.txns.Undo.At(w.last)
	switch p := u.block; u.change {
	case created:
		e.remove(u.relation)
	case dropped:
		w.drops = w.drops[:len(w.drops)-1]
	default:
		p.Latch.Lock()
		defer p.Latch.Unlock()
		if _, err := p.get(); err != nil {
			return err
		}
		p.revert(u)
	}
	w.last = u.previous
	log()
	return nil
}

func (p *tableBlock) revert(u *undoRecord) {
	b := p.Change()
	for i, slot := range u.slots {
		if u.change == inserted {
			b.SetState(slot, block.Dead)
			b.SetUndo(slot, 0)
			continue
		}
		row := rowCells(u.cells, i, len(u.slots))
		for j := range row {
			b.Swap(slot, row[j])
		}
		b.SetState(slot, block.Live)
		b.SetUndo(slot, u.older[i])
	}
	p.summarize(b.Summary())
}
