package storage

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/storage/block"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// undoCodec stores an undo record as a zero if it is unused, or else as
//
//	change | writer's id | its commit's number, or 0 | command | previous | database | relation
//
// followed for rows by their block, slots, older positions and xmins, old values and new place.
type undoCodec struct {
	engine *Engine
	// restored is the last id from before recovery, when commits were numbered otherwise.
	restored uint64

	// A record stored while its writer was open cannot say what became of it, so the writer is kept
	// until the horizon has passed all such records.
	mu      sync.Mutex
	open    map[uint64]keptWriter
	pruneAt int
}

type keptWriter struct {
	*writer
	until txn.Position
}

func (c *undoCodec) keep(w *writer, until txn.Position) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open[w.id] = keptWriter{w, max(until, c.open[w.id].until)}
}

// prune forgets writers, each time that their number has doubled.
func (c *undoCodec) prune() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.open) > c.pruneAt {
		horizon := c.engine.txns.Undo.Start()
		maps.DeleteFunc(c.open, func(_ uint64, w keptWriter) bool { return w.until <= horizon })
		c.pruneAt = 2 * len(c.open)
	}
}

// recall returns a kept writer, or else one that has ended. No row leads to an aborted one's records.
func (c *undoCodec) recall(id, commit uint64) *writer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, ok := c.open[id]; ok {
		return kept.writer
	}
	w := &writer{id: id}
	if id <= c.restored {
		commit = 0
	}
	w.Recall(commit)
	return w
}

func (c *undoCodec) Append(dst []byte, u *undoRecord, end txn.Position) []byte {
	if dst = wire.Append(dst, u.change); u.change == 0 {
		return dst
	}
	commit := u.writer.Number()
	if commit == 0 && !u.writer.aborted.Load() {
		c.keep(u.writer, end)
		c.prune()
	}
	for _, n := range [...]uint64{u.writer.id, commit, uint64(u.command), uint64(u.previous)} {
		dst = wire.Append(dst, n)
	}
	if dst = u.subject.append(dst); u.change == relocated {
		return wire.Append(dst, u.movedTo)
	} else if !u.change.ofRows() {
		return dst
	}
	dst = block.AppendSlots(wire.Append(dst, u.block), u.slots)
	for _, before := range u.older {
		dst = wire.Append(wire.Append(dst, before.position), before.xmin)
	}
	dst = wire.Append(dst, len(u.cells))
	for _, cell := range u.cells {
		dst = block.AppendCell(dst, cell)
	}
	return wire.Append(dst, u.movedTo)
}

func (c *undoCodec) Read(r *wire.Reader, u *undoRecord) int {
	if u.change = change(r.Int(int(relocated))); u.change == 0 {
		return 0
	}
	u.writer = c.recall(r.Uint(), r.Uint())
	u.command, u.previous, u.subject = txn.Command(r.Uint()), txn.Position(r.Uint()), readRef(r)
	if u.change == relocated {
		u.movedTo = r.Int64()
	}
	if !u.change.ofRows() {
		return u.outside()
	}
	if u.block, u.slots = int32(r.Int(math.MaxInt32)), block.ReadSlots(r); r.Err() != nil {
		return 0
	}
	if u.slots = keepSlots(u.slots); u.change != inserted {
		u.older = slices.Grow(u.oneOlder[:0], len(u.slots))
		for range u.slots {
			u.older = append(u.older, olderVersion{txn.Position(r.Uint()), uint32(r.Int(math.MaxUint32))})
		}
	}
	count := r.Count()
	u.cells = slices.Grow(u.oneCell[:0], count)
	for range count {
		u.cells = append(u.cells, block.ReadCell(r))
	}
	u.movedTo = r.Int64()
	return u.outside()
}
