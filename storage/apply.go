package storage

import (
	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// These functions are the only ones that change a table, in normal work, rollback and replay alike.
// Those of a block take it whole, under its write latch; they cannot fail.

func (e *Engine) applyCreateDatabase(w *writer, id DatabaseID, template *Database) {
	e.addDatabase(id, template)
	e.pushUndo(w, Logged, created, ref{database: id}, nil)
}

func (e *Engine) applyCreate(w *writer, r stored) {
	r.base().database.add(r)
	e.pushUndo(w, Logged, created, r.base().ref(), nil)
}

func (e *Engine) applyDrop(w *writer, name ref) {
	w.drops = append(w.drops, name)
	e.pushUndo(w, Logged, dropped, name, nil)
}

func (t *Table) applyAddColumn(w *writer, column Column, fill Cell) {
	t.layout.Store(t.layout.Load().widened(column, fill))
	t.engine.pushUndo(w, Logged, widened, t.ref(), nil)
}

func (s *Sequence) applyBound(bound SequenceState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state, s.bound = bound, bound
}

// applyExtend adds an empty block. The insertion mutex is held.
func (t *Table) applyExtend() *tableBlock {
	expected := 0
	if last := t.block(t.Blocks() - 1); last != nil && last.full.Load() {
		expected = int(last.rows.Load())
	}
	b := block.New(t.Columns(), expected)
	p := t.pages.Add(b, cache.Summary(b.Summary()))
	p.offer()
	return p
}

func (p *tableBlock) applyInsert(w *writer, b *block.Block, slots types.Selection, columns []*types.Vector, sel types.Selection) {
	b = p.Change(b, w.usage)
	b.Insert(slots, columns, sel)
	p.pushUndo(w, inserted, b, slots, nil, 0)
	p.changed(b)
}

// applyUpdate leaves the old values in cells.
func (p *tableBlock) applyUpdate(w *writer, b *block.Block, slots types.Selection, cells []block.Cell) {
	b = p.Change(b, w.usage)
	for i, slot := range slots {
		row := rowCells(cells, i, len(slots))
		for j := range row {
			row[j] = b.Swap(slot, row[j])
		}
	}
	p.pushUndo(w, updated, b, slots, cells, 0)
	p.changed(b)
}

func (p *tableBlock) applyDelete(w *writer, b *block.Block, slots types.Selection, c change, movedTo RowID) {
	b = p.Change(b, w.usage)
	p.pushUndo(w, c, b, slots, nil, movedTo)
	for _, slot := range slots {
		b.SetState(slot, block.Dead)
	}
	p.changed(b)
}

// place is a slot of a whole block.
type place struct {
	*tableBlock
	block *block.Block
	slot  int32
}

// applyMove replaces a row by one, given as a cell for each column, in another place.
func applyMove(w *writer, from, to place, row []block.Cell, c change) {
	b := to.Change(to.block, w.usage)
	b.InsertRow(to.slot, row)
	to.pushUndo(w, inserted, b, types.Only(to.slot), nil, 0)
	if to.changed(b); from.tableBlock == to.tableBlock {
		from.block = b
	}
	from.applyDelete(w, from.block, types.Only(from.slot), c, MakeRowID(to.Number(), to.slot))
	copyLocks(from, to)
}

// applyVacuum frees Dead slots. The insertion mutex is held.
func (p *tableBlock) applyVacuum(b *block.Block, slots types.Selection, usage *Usage) {
	p.quarantined = true
	p.sweptAt.Store(uint64(p.table.engine.txns.Now()))
	b = p.Change(b, usage)
	b.Release(slots)
	p.forgetLocks(slots)
	p.changed(b)
	p.offer()
}

// applyUndo undoes the last change of one of a writer's chains. It calls log under the latch.
func (e *Engine) applyUndo(w *writer, p Persistence, log func()) error {
	w.prepared = nil
	u, err := e.undoAt(w.last[p])
	if err == nil {
		err = e.revert(u, w.usage, log)
	}
	if err != nil {
		return err
	}
	if w.last[p] = u.previous; u.change == dropped {
		w.drops = w.drops[:len(w.drops)-1]
	}
	return nil
}

func (e *Engine) revert(u *undoRecord, usage *Usage, log func()) (err error) {
	switch t, _ := e.relation(u.subject).(*Table); {
	case u.change == created:
		e.remove(u.subject)
	case u.change == dropped:
	case u.change == relocated:
		err = e.revertRelocate(u)
	case t == nil:
		return wire.ErrMalformed
	case u.change == widened:
		err = t.revertAddColumn(usage)
	default:
		return t.block(int(u.block)).revert(u, usage, log)
	}
	if err == nil {
		log()
	}
	return err
}

func (t *Table) revertAddColumn(usage *Usage) error {
	l := t.layout.Load().narrowed()
	t.layout.Store(l)
	for number := range t.Blocks() {
		if err := t.block(number).narrow(len(l.columns), usage); err != nil {
			return err
		}
	}
	return nil
}

func (p *tableBlock) narrow(width int, usage *Usage) error {
	p.Latch.Lock()
	defer p.Latch.Unlock()
	if int(p.Summary().Width) <= width {
		return nil
	}
	b, err := p.whole(usage)
	if err == nil {
		b = p.Change(b, usage)
		b.Narrow(width)
		p.changed(b)
	}
	return err
}

func (p *tableBlock) revert(u *undoRecord, usage *Usage, log func()) error {
	p.Latch.Lock()
	defer p.Latch.Unlock()
	b, err := p.whole(usage)
	if err != nil {
		return err
	}
	b = p.Change(b, usage)
	for i, slot := range u.slots {
		if u.change == inserted {
			b.SetState(slot, block.Dead)
			b.SetUndo(slot, 0)
			continue
		}
		for _, cell := range rowCells(u.cells, i, len(u.slots)) {
			b.Swap(slot, cell)
		}
		b.SetState(slot, block.Live)
		b.SetUndo(slot, u.older[i].position)
		b.SetXmin(types.Only(slot), u.older[i].xmin)
	}
	p.changed(b)
	log()
	return nil
}
