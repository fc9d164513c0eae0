package storage

import (
	"context"
	"math"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Tablespace is where the relation's blocks are, or are going.
func (r *relation) Tablespace() TablespaceID { return r.placed.Load() }

// Relocate moves the blocks of a table or an index to a tablespace; a rollback moves them back. Rows
// keep their ids and versions, and no block is logged: replay moves its own. The caller's locks keep
// out the relation's other users.
func (tx *Tx) Relocate(ctx context.Context, id RelID, to TablespaceID) error {
	r := tx.database.relations.get(id)
	if r == nil {
		return errNoRelation(id)
	}
	return tx.relocate(ctx, r, to)
}

// RelocateDatabase moves what a database has in one tablespace to another. The caller keeps out its users.
func (tx *Tx) RelocateDatabase(ctx context.Context, id DatabaseID, from, to TablespaceID) error {
	for _, r := range tx.engine.Database(id).relations.all() {
		if r.base().Tablespace() != from {
			continue
		}
		if err := tx.relocate(ctx, r, to); err != nil {
			return err
		}
	}
	return nil
}

// Tablespace returns that of the database's catalog, which is its default.
func (d *Database) Tablespace() TablespaceID { return d.Table(CatalogTable).Tablespace() }

func (tx *Tx) relocate(ctx context.Context, r stored, to TablespaceID) error {
	e, base := tx.engine, r.base()
	blocks, movable := r.blocks().(cache.Movable)
	if !movable || base.Tablespace() == to {
		return nil
	}
	for _, id := range [...]TablespaceID{base.Tablespace(), to} {
		if id != DefaultTablespace && !tx.locks.TryAcquire(tablespaceLock(id), AccessShare) || !e.hasTablespace(id) {
			return ErrNoTablespace
		}
	}
	operate := func(change func() error) (err error) {
		if err := base.enter(tx); err != nil {
			return err
		}
		defer e.leave(&err)
		return change()
	}
	err := operate(func() error {
		e.applyRelocate(tx.write(), r, to)
		tx.log(recordRelocate, base.ref(), func(dst []byte) []byte { return wire.Append(dst, to) })
		return nil
	})
	// Checkpoints go on between the blocks, and name each in the file that has it.
	for number := 0; number < blocks.Len() && err == nil; number++ {
		if err = context.Cause(ctx); err == nil {
			err = operate(func() error { return moveBlock(blocks, number) })
		}
	}
	if err != nil {
		return err
	}
	return operate(func() error {
		tx.log(recordRelocated, base.ref(), nil)
		return nil
	})
}

func moveBlock(blocks cache.Movable, number int) error {
	if err := blocks.Move(number, true); err != nil {
		return diskError(err, "could not move a block to its tablespace")
	}
	return nil
}

func (e *Engine) applyRelocate(w *writer, r stored, to TablespaceID) {
	e.pushUndo(w, Logged, relocated, r.base().ref(), func(u *undoRecord) { u.movedTo = RowID(r.base().Tablespace()) })
	e.place(r, to)
}

func (e *Engine) place(r stored, in TablespaceID) {
	r.base().placed.Store(in)
	r.blocks().(cache.Movable).SetCache(e.cacheOf(in))
}

// gather moves a relation's blocks to its tablespace in one go. On a full disk they stay in memory.
func (e *Engine) gather(r stored) error {
	blocks := r.blocks().(cache.Movable)
	for number := 0; e.cache != nil && number < blocks.Len(); number++ {
		if err := blocks.Move(number, false); err != nil {
			return err
		}
		_ = e.cache.MakeRoom(nil)
	}
	return nil
}

func (e *Engine) revertRelocate(u *undoRecord) error {
	r := e.relation(u.subject)
	if r == nil || r.blocks() == nil {
		return wire.ErrMalformed
	}
	e.place(r, TablespaceID(u.movedTo))
	return e.gather(r)
}

func (e *Engine) replayRelocation(r *wire.Reader, kind recordKind, xid uint64, name ref) error {
	subject := e.relation(name)
	switch {
	case subject == nil || subject.blocks() == nil || xid == 0:
		return wire.ErrMalformed
	case kind == recordRelocated:
		return e.gather(subject)
	}
	if to := TablespaceID(r.Int(math.MaxUint32)); r.Check(e.hasTablespace(to)) && r.Close() == nil {
		e.applyRelocate(e.begin(xid, nil), subject, to)
	}
	return r.Err()
}
