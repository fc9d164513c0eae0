package storage

import (
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Checkpoint writes every changed block, so that recovery needs none of the log so far. In memory
// it does nothing.
func (e *Engine) Checkpoint() error {
	if err := e.check(); err != nil || e.disk == nil {
		return err
	}
	return e.checkpoint()
}

// checkpointIfDue starts a checkpoint in the background once the log has grown enough. It is
// called inside the gate, which orders it before Close's wait.
func (e *Engine) checkpointIfDue() {
	d := e.disk
	if e.log.End() < d.nextCheckpoint.Load() || !d.checkpointStarted.CompareAndSwap(false, true) {
		return
	}
	d.background.Go(func() {
		defer d.checkpointStarted.Store(false)
		if err := e.checkpoint(); err != nil {
			e.logger.Error("checkpoint failed", "error", err)
		}
	})
}

func (e *Engine) checkpoint() (err error) {
	d := e.disk
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	defer func() { e.stopOnPanic(recover(), &err) }()
	// Flushing now leaves little to flush while writers wait.
	if err := e.log.Flush(e.log.End()); err != nil {
		return e.stop(err)
	}
	m, err := e.freeze()
	if m == nil {
		return err
	}
	err = e.save(m)
	for image := range m.images() {
		image.Finish(err == nil)
	}
	if err != nil {
		return err
	}
	d.redo, d.used = m.redo, m.extents()
	if err = e.log.RemoveBefore(m.redo); err == nil {
		err = d.data.Shrink(d.used)
	}
	if err != nil {
		return diskError(err, "could not reclaim space after a checkpoint")
	}
	return nil
}

// freeze is the checkpoint's instant. It returns nil if nothing has happened since the last.
func (e *Engine) freeze() (*manifest, error) {
	e.gate.Lock()
	defer e.gate.Unlock()
	if err := e.failed(); err != nil || e.log.End() == e.disk.redo {
		return nil, err
	}
	redo, err := e.log.Cut()
	if err != nil {
		return nil, e.stop(err)
	}
	e.disk.nextCheckpoint.Store(redo + e.disk.maxLogSize)
	m := &manifest{salt: e.disk.salt, redo: redo, lastXID: e.commits.lastID, lastRelation: e.relations.lastID.Load()}
	for _, id := range slices.Sorted(maps.Keys(e.relations.tables)) {
		t := e.relations.tables[id]
		image := tableImage{id: id, columns: t.columns}
		for _, p := range *t.blocks.Load() {
			image.blocks, image.summaries = append(image.blocks, p.Freeze()), append(image.summaries, p.summary)
		}
		m.tables = append(m.tables, image)
	}
	for _, id := range slices.Sorted(maps.Keys(e.relations.indexes)) {
		shape, nodes := e.relations.indexes[id].tree.Freeze()
		m.indexes = append(m.indexes, indexImage{id, shape, nodes})
	}
	for _, w := range e.commits.open {
		m.openUndoChains = e.appendOpenUndo(m.openUndoChains, w)
	}
	return m, nil
}

// save writes a checkpoint. A failed write of an extent harms nothing, and the next checkpoint tries
// again; after any later failure it is not known what is on disk.
func (e *Engine) save(m *manifest) error {
	d := e.disk
	w := d.data.NewWriter(d.used)
	for image := range m.images() {
		if err := image.Write(w); err != nil {
			return diskError(err, "could not write a checkpoint")
		}
	}
	err := d.data.Sync()
	if err == nil {
		err = d.writeManifest(m)
	}
	if err != nil {
		return e.stop(err)
	}
	return nil
}

// appendOpenUndo appends what rolling back an open transaction takes: its id, and a list of its
// undo records, oldest first. Each is
//
//	change | relation | rows, unless created or dropped | the old values, if updated
//
// Old values are complete, so that restoring them does not depend on the block.
func (e *Engine) appendOpenUndo(dst []byte, w *writer) []byte {
	var chain []*undoRecord
	for position := w.last; position != 0; position = chain[len(chain)-1].previous {
		chain = append(chain, e.txns.Undo.At(position))
	}
	dst = wire.Append(wire.Append(dst, w.id), len(chain))
	for _, u := range slices.Backward(chain) {
		if dst = wire.Append(wire.Append(dst, u.change), u.relation); u.block == nil {
			continue
		}
		dst = wire.Append(block.AppendSlots(wire.Append(dst, u.block.number), u.slots), len(u.cells))
		for _, cell := range u.cells {
			dst = block.AppendChange(wire.Append(dst, cell.Column), u.block.table.columns[cell.Column], block.Cell{Column: cell.Column}, cell)
		}
	}
	return dst
}

// restoreOpenUndo reads what appendOpenUndo wrote.
func (e *Engine) restoreOpenUndo(r *wire.Reader) error {
	w := e.begin(r.Uint(), nil)
	for range r.Count() {
		c, id := change(r.Int(int(moved))), r.Uint()
		switch t := e.Table(id); {
		case c == created:
			e.pushUndo(w, created, id)
		case c == dropped:
			e.applyDrop(w, id)
		case t == nil:
			return wire.ErrMalformed
		default:
			if err := t.restoreUndo(r, w, c); err != nil {
				return err
			}
		}
	}
	return r.Err()
}

func (t *Table) restoreUndo(r *wire.Reader, w *writer, c change) error {
	p, b, slots, err := t.readRows(r)
	if err != nil {
		return err
	}
	cells := make([]block.Cell, r.Count())
	for i := range cells {
		if column := r.Int(len(t.columns) - 1); r.Err() == nil {
			cells[i] = block.ReadChange(r, t.columns[column], block.Cell{Column: uint16(column)})
		}
	}
	if r.Check(int(slots[len(slots)-1]) < b.Rows()) {
		p.pushUndo(w, c, b, slots).cells = cells
	}
	return r.Err()
}
