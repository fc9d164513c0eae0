package storage

import (
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

// replayer applies log records, having checked that each fits the state that it finds. Nothing else
// changes the engine meanwhile, but on a standby it is read.
type replayer struct {
	*Engine
	standby *Recovery // nil after a crash
	records int

	// Scratch space.
	vectors []*types.Vector
	cells   []block.Cell
}

func (e *replayer) replay(record []byte) error {
	// Any record after the checkpoint shows that the engine did not stop cleanly.
	if e.records++; e.records == 1 {
		e.loseUnlogged()
	}
	if e.cache != nil {
		_ = e.cache.MakeRoom(nil) // On a full disk, recovery goes on in memory.
	}
	if logical.Is(record) {
		var err error
		if record, err = e.unwrap(record); err != nil || len(record) == 0 {
			return err
		}
	} else if logical.IsBareCommit(record) {
		e.restarts.replayedCommit(false)
	}
	r := wire.NewReader(record)
	kind, xid, name := recordKind(r.Int(math.MaxUint8)), r.Uint(), readRef(r)
	switch {
	case r.Err() != nil || kind == recordStart:
		return r.Close()
	case kind == recordPadding || kind == recordRestorePoint:
		return nil
	case kind == recordRelocate || kind == recordRelocated:
		return e.replayRelocation(r, kind, xid, name)
	case kind >= recordLock && kind <= recordSettled:
		return e.replayNote(r, kind, xid, name)
	case kind == recordSlot:
		return e.slots.Replay(r)
	case kind < recordAddColumn && xid != 0:
		return e.replayTransaction(r, kind, e.begin(xid, nil), name)
	}
	switch subject := e.relation(name).(type) {
	case *Table:
		return e.replayTable(r, kind, xid, subject)
	case *Index:
		return e.replayIndex(r, kind, subject)
	case *Sequence:
		if bound := readSequenceState(r); r.Check(kind == recordSequence) && r.Close() == nil {
			subject.applyBound(bound)
		}
		return r.Err()
	}
	return wire.ErrMalformed
}

func (e *replayer) replayIndex(r *wire.Reader, kind recordKind, x *Index) error {
	switch kind {
	case recordIndexInsert:
		return x.structure.Load(r.Take(r.Len()), nil)
	case recordIndexRemove:
		return x.structure.Remove(r.Take(r.Len()), nil)
	case recordIndexPrune:
		t, run := x.database.Table(r.Uint()), r.Take(r.Len())
		if !r.Check(t != nil) {
			break
		}
		if err := e.standby.awaitUnseen(t, rowsOfRun(run)); err != nil {
			return err
		}
		return x.structure.Remove(run, nil)
	}
	return wire.ErrMalformed
}

func (e *replayer) loseUnlogged() {
	for _, d := range e.databases.all() {
		d.crash()
	}
	for _, w := range e.commits.open {
		w.last[Unlogged] = 0
	}
}

func (e *replayer) replayTransaction(r *wire.Reader, kind recordKind, w *writer, name ref) error {
	w.replayEnd()
	switch d := e.Database(name.database); {
	case kind == recordPrepare:
		return e.applyPrepare(w, r)
	case kind == recordCreate && d != nil:
		if created := readRelation(r, d, name.relation); r.Close() == nil {
			e.applyCreate(w, created)
			return e.replayCreateTablespace(created)
		}
	case kind == recordCreateDatabase && d == nil:
		var template *Database
		if from := r.Uint(); from != SharedDatabase {
			template = e.Database(from)
			r.Check(template != nil)
		}
		if r.Close() == nil {
			e.applyCreateDatabase(w, name.database, template)
		}
	case r.Close() != nil:
	case kind == recordCommit:
		return e.replayCommit(w)
	case kind == recordAbort && w.last[Logged] == 0:
		e.applyAbort(w)
		e.standby.unlock(w)
	case kind == recordUndo && w.last[Logged] != 0:
		return e.applyUndo(w, Logged, func() {})
	case kind == recordDrop && e.exists(name):
		e.applyDrop(w, name)
	default:
		return wire.ErrMalformed
	}
	return r.Err()
}

func (e *replayer) replayTable(r *wire.Reader, kind recordKind, xid uint64, t *Table) error {
	switch {
	case kind == recordAddColumn && xid != 0:
		if column, fill := t.layout.Load().readAdded(r); r.Close() == nil {
			t.applyAddColumn(e.begin(xid, nil), column, fill)
		}
		return r.Err()
	case t.persistence == Unlogged:
	case kind == recordExtend:
		t.applyExtend()
		return r.Close()
	case kind == recordVacuum, kind > recordExtend && kind < recordVacuum && xid != 0:
		p, slots := t.block(r.Int(t.Blocks()-1)), block.ReadSlots(r)
		if r.Err() != nil {
			return r.Err()
		}
		if kind == recordVacuum {
			if err := e.standby.awaitUnseen(t, rowsOfSlots(p, slots)); err != nil {
				return err
			}
		}
		return e.replayRows(r, kind, xid, p, slots)
	}
	return wire.ErrMalformed
}

func (e *replayer) replayRows(r *wire.Reader, kind recordKind, xid uint64, p *tableBlock, slots types.Selection) error {
	p.Latch.Lock()
	defer p.Latch.Unlock()
	b, err := p.whole(nil)
	if err != nil {
		return err
	}
	var w *writer
	state := block.Dead
	if kind != recordVacuum {
		w, state = e.begin(xid, nil), block.Live
		w.wroteCatalog = w.wroteCatalog || p.table.id == CatalogTable
	}
	if kind == recordInsert {
		return e.replayInsert(r, w, p, b, slots)
	}
	if err := e.checkSettled(state, b, slots, w); err != nil {
		return err
	}
	switch {
	case kind == recordMove:
		return e.replayMove(r, w, place{p, b, slots[0]})
	case kind == recordUpdate:
		if e.cells = readChanges(r, b, slots, e.cells[:0]); r.Close() == nil {
			p.applyUpdate(w, b, slots, e.cells)
		}
	case r.Close() != nil:
	case kind == recordVacuum:
		p.applyVacuum(b, slots, nil)
	default:
		p.applyDelete(w, b, slots, deleted, 0)
	}
	return r.Err()
}

// checkSettled requires that the slots have the state, and no open writer but w.
func (e *replayer) checkSettled(state block.State, b *block.Block, slots types.Selection, w *writer) error {
	if slices.ContainsFunc(slots, func(slot int32) bool { return b.State(slot) != state }) {
		return wire.ErrMalformed
	}
	bound := e.txns.Bound() // What lies below may be dropped at any moment, by a standby's readers.
	for _, slot := range slots {
		if b.Undo(slot) < bound {
			continue
		}
		u, err := e.undoAt(b.Undo(slot))
		if err != nil {
			return err
		}
		if u.writer != w && !u.writer.Committed() {
			return wire.ErrMalformed
		}
	}
	return nil
}

func (e *replayer) replayInsert(r *wire.Reader, w *writer, p *tableBlock, b *block.Block, slots types.Selection) error {
	columns := p.table.Columns()
	if len(e.vectors) < len(columns) {
		e.vectors = types.NewVectors(len(columns))
	}
	for i := 0; i < len(columns) && r.Err() == nil; i++ {
		block.ReadVector(r, columns[i], len(slots), e.vectors[i])
	}
	p.table.backdating = r.Len() > 0 && r.Check(r.Uint() == backdated)
	if r.Check(b.Accepts(slots)); r.Close() == nil {
		p.applyInsert(w, b, slots, e.vectors[:len(columns)], types.All(len(slots)))
	}
	p.table.backdating = false
	return r.Err()
}

func (e *replayer) replayMove(r *wire.Reader, w *writer, from place) (err error) {
	var row RowID
	c := moved + change(r.Int(1))
	row, e.cells = readMove(r, from.block, from.slot, e.cells[:0])
	to := from
	to.tableBlock, to.slot, err = from.table.locate(row)
	if r.Check(err == nil && to.slot < block.MaxRows); r.Close() != nil {
		return r.Err()
	}
	if to.tableBlock != from.tableBlock {
		to.Latch.Lock()
		defer to.Latch.Unlock()
		if to.block, err = to.whole(nil); err != nil {
			return err
		}
	}
	if r.Check(to.block.Accepts(types.Only(to.slot))) {
		applyMove(w, from, to, e.cells, c)
	}
	return r.Err()
}
