package storage

import (
	"slices"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// replayer applies log records, having checked that each fits the state that it finds. Nothing else
// uses the engine meanwhile.
type replayer struct {
	*Engine
	records int

	// Scratch space.
	vectors []*types.Vector
	cells   []block.Cell
}

func (e *replayer) replay(record []byte) error {
	e.records++
	r := wire.NewReader(record)
	kind, xid, id := recordKind(r.Int(int(recordIndexRemove))), r.Uint(), r.Uint()
	switch t, x := e.Table(id), e.Index(id); {
	case r.Err() != nil:
		return r.Err()
	case kind < recordExtend && xid != 0:
		return e.replayTransaction(r, kind, e.begin(xid, nil), id)
	case kind == recordExtend && t != nil:
		t.applyExtend()
		return r.Close()
	case kind == recordVacuum && t != nil, kind > recordExtend && kind < recordVacuum && t != nil && xid != 0:
		return e.replayRows(r, kind, xid, t)
	case kind == recordIndexInsert && x != nil:
		return x.tree.Load(r.Take(r.Len()))
	case kind == recordIndexRemove && x != nil:
		return x.tree.Remove(r.Take(r.Len()))
	}
	return wire.ErrMalformed
}

func (e *replayer) replayTransaction(r *wire.Reader, kind recordKind, w *writer, id RelID) error {
	var columns []Column
	if kind == recordCreateTable {
		columns = readColumns(r)
	}
	switch exists := e.exists(id); {
	case r.Close() != nil:
		return r.Err()
	case kind == recordCommit:
		e.applyCommit(w)
		e.publishThrough(w)
	case kind == recordAbort && w.last == 0:
		e.applyAbort(w)
	case kind == recordUndo && w.last != 0:
		return e.applyUndo(w, func() {})
	case kind == recordCreateTable && !exists:
		e.applyCreateTable(w, id, columns)
	case kind == recordCreateIndex && !exists:
		e.applyCreateIndex(w, id)
	case kind == recordDrop && exists:
		e.applyDrop(w, id)
	default:
		return wire.ErrMalformed
	}
	return nil
}

func (e *replayer) replayRows(r *wire.Reader, kind recordKind, xid uint64, t *Table) error {
	p, b, slots, err := t.readRows(r)
	if err != nil {
		return err
	}
	if kind == recordVacuum {
		if r.Check(e.settledAs(block.Dead, b, slots, nil)); r.Close() == nil {
			p.applyVacuum(slots)
		}
		return r.Err()
	}
	w := e.begin(xid, nil)
	if kind == recordInsert {
		return e.replayInsert(r, w, p, b, slots)
	}
	switch {
	case !r.Check(e.settledAs(block.Live, b, slots, w)):
	case kind == recordMove:
		return e.replayMove(r, w, p, b, slots[0])
	case kind == recordUpdate:
		if e.cells = t.readChanges(r, b, slots, e.cells[:0]); r.Close() == nil {
			p.applyUpdate(w, slots, e.cells)
		}
	case r.Close() == nil:
		p.applyDelete(w, slots)
	}
	return r.Err()
}

// settledAs reports whether the slots have the state, and no open writer but w.
func (e *replayer) settledAs(state block.State, b *block.Block, slots types.Selection, w *writer) bool {
	horizon := e.txns.Horizon()
	return !slices.ContainsFunc(slots, func(slot int32) bool {
		if position := b.Undo(slot); position >= horizon {
			if newest := e.txns.Undo.At(position).writer; newest != w && !newest.Committed() {
				return true
			}
		}
		return b.State(slot) != state
	})
}

func (e *replayer) replayInsert(r *wire.Reader, w *writer, p *tableBlock, b *block.Block, slots types.Selection) error {
	columns := p.table.columns
	if len(e.vectors) < len(columns) {
		e.vectors = types.NewVectors(len(columns))
	}
	for i := 0; i < len(columns) && r.Err() == nil; i++ {
		block.ReadVector(r, columns[i], len(slots), e.vectors[i])
	}
	if r.Check(b.Accepts(slots)); r.Close() == nil {
		p.applyInsert(w, slots, e.vectors[:len(columns)], types.All(len(slots)))
	}
	return r.Err()
}

func (e *replayer) replayMove(r *wire.Reader, w *writer, p *tableBlock, b *block.Block, slot int32) error {
	var to RowID
	to, e.cells = p.table.readMove(r, b, slot, e.cells[:0])
	target, toSlot, err := p.table.locate(to)
	if r.Check(err == nil && toSlot < block.MaxRows); r.Close() != nil {
		return r.Err()
	}
	targetBlock, err := target.get()
	if err != nil {
		return err
	}
	if r.Check(targetBlock.Accepts(types.Only(toSlot))) {
		p.applyMove(w, slot, target, toSlot, e.cells)
	}
	return r.Err()
}
