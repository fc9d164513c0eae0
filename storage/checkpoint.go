package storage

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Checkpoint writes every changed block, so that recovery needs none of the log so far. In memory
// it does nothing.
func (e *Engine) Checkpoint() error {
	if e.disk == nil {
		return e.check()
	}
	return e.checkpoint(false)
}

// Tune changes the options MaxLogSize and CheckpointTimeout. A timer that is running keeps its time.
func (e *Engine) Tune(maxLogSize int64, timeout time.Duration) {
	if d := e.disk; d != nil {
		d.tune(maxLogSize, timeout)
		d.nextCheckpoint.Store(d.redo.Load() + d.maxLogSize.Load()/2)
	}
}

func (d *disk) tune(maxLogSize int64, timeout time.Duration) {
	d.maxLogSize.Store(uint64(cmp.Or(maxLogSize, defaultMaxLogSize)))
	d.timeout.Store(int64(timeout))
}

// scheduleCheckpoint starts a checkpoint in the background once the log has grown enough, or else
// makes sure that the timer runs. It is called inside the gate, which orders it before Close's wait.
func (e *Engine) scheduleCheckpoint() {
	switch d := e.disk; {
	case e.LSN() >= d.nextCheckpoint.Load():
		e.startCheckpoint()
	case d.timeout.Load() > 0 && d.timer.Load() == nil:
		// Of several that get here at once, one starts it.
		if timer := time.AfterFunc(time.Hour, e.checkpointSoon); d.timer.CompareAndSwap(nil, timer) {
			timer.Reset(time.Duration(d.timeout.Load()))
		} else {
			timer.Stop()
		}
	}
}

// checkpointSoon starts a checkpoint in the background, from outside the gate.
func (e *Engine) checkpointSoon() {
	if e.enter() == nil {
		defer e.gate.RUnlock()
		e.disk.stopTimer()
		e.startCheckpoint()
	}
}

func (d *disk) stopTimer() {
	if timer := d.timer.Swap(nil); timer != nil {
		timer.Stop()
	}
}

func (e *Engine) startCheckpoint() {
	d := e.disk
	if d.checkpointWanted.Load() || d.checkpointWanted.Swap(true) {
		return
	}
	d.background.Go(func() {
		if err := e.checkpoint(false); err != nil && !e.closed.Load() {
			e.logger.Error("checkpoint failed", "error", err)
		}
	})
}

// awaitCheckpoint holds a writer back while the log is too long and a checkpoint is shortening it.
func (e *Engine) awaitCheckpoint(waiter waitevent.Waiter) {
	if d := e.disk; e.logIsOverlong() {
		defer waiter.Waits().Begin(waitevent.Checkpoint).End()
		d.checkpointing.RLock()
		defer d.checkpointing.RUnlock()
	}
}

func (e *Engine) logIsOverlong() bool {
	return e.log != nil && e.disk != nil && e.log.End()-e.disk.redo.Load() > e.disk.maxLogSize.Load()
}

// checkpoint makes one. The last of an engine keeps what a crash would lose: the contents of unlogged
// relations, and the exact states of sequences.
func (e *Engine) checkpoint(last bool) (err error) {
	d := e.disk
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	// After its own, Close releases the blocks, and a later one would save the tables without them.
	if err := e.check(); err != nil && !last {
		return err
	}
	defer func() { e.stopOnPanic(recover(), &err) }()
	defer e.undoKept.Store(0)
	m, err := e.freeze(last)
	if err != nil {
		return err
	}
	if m == nil { // A slot may have moved all the same.
		return reclaimed(e.trimLog(d.redo.Load()))
	}
	if err := e.save(m); err != nil {
		return err
	}
	d.durable.release()
	d.durable, d.exact = m, last
	d.redo.Store(m.redo)
	if r := e.Recovery(); r != nil && !last {
		r.host.Restarted(m.redo)
	}
	if err = e.trimLog(m.redo); err == nil {
		err = errors.Join(d.data.Shrink(), e.sweepTablespaces(), d.leaveBackup(m.redo))
	}
	return reclaimed(err)
}

func reclaimed(err error) error {
	if err != nil {
		return diskError(err, "could not reclaim space after a checkpoint")
	}
	return nil
}

// freeze is the checkpoint's instant. It returns nil if there is nothing new to save.
func (e *Engine) freeze(last bool) (m *manifest, err error) {
	d := e.disk
	err = e.atInstant(e.LSN, func(end wal.LSN) {
		d.stopTimer()
		if d.checkpointWanted.Store(false); e.postponesCheckpoint() {
			return
		}
		// Half of the limit is left for what is logged while this checkpoint is written.
		d.nextCheckpoint.Store(end + d.maxLogSize.Load()/2)
		if end != d.durable.redo || last && !d.exact {
			m = e.describe(end)
			// A standby that starts from it must find who wrote the rows, even if they end before the blocks are written.
			if len(m.writers) > 0 {
				e.undoKept.Store(uint64(e.txns.Bound()))
			}
		}
	})
	if m != nil && !last {
		m.crash()
		e.restartAfterCheckpoint()
	}
	return m, err
}

// atInstant runs f while no operation does, the log is flushed as far as durable says, and every
// commit in it is visible.
func (e *Engine) atInstant(durable func() wal.LSN, f func(end wal.LSN)) error {
	// Flushing now leaves little to flush while writers wait.
	if err := e.flush(durable()); err != nil {
		return err
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	if err := e.failed(); err != nil {
		return err
	}
	if err := e.flush(durable()); err != nil {
		return err
	}
	e.publishThrough(nil)
	f(e.LSN())
	return nil
}

// describe returns the engine as it is. The gate is closed.
func (e *Engine) describe(redo wal.LSN) *manifest {
	m := &manifest{
		salt: e.disk.salt, redo: redo, lastXID: e.commits.lastID, lastDatabase: e.databases.lastID.Load(),
		writers: e.openWriters(), undo: e.txns.ShareUndo(), origins: e.origins.all(), history: e.History(), commitTime: e.commitTime.Load(),
	}
	for _, d := range e.databases.all() {
		m.databases = append(m.databases, d.share(e, d.id))
	}
	return m
}

func (e *Engine) openWriters() (writers []openWriter) {
	for _, w := range e.unfinished() {
		open := openWriter{id: w.id, last: w.last, drops: slices.Clone(w.drops), exclusive: slices.Clone(w.exclusive)}
		if w.prepared != nil {
			open.prepared = w.prepared.append(nil)
		}
		writers = append(writers, open)
	}
	return writers
}

// crash leaves out what must not survive a crash.
func (m *manifest) crash() {
	for i := range m.writers {
		m.writers[i].last[Unlogged] = 0
	}
	for _, d := range m.databases {
		d.crash()
	}
}

func (d *Database) crash() {
	for _, r := range d.relations.all() {
		if left := r.crashed(); left != r {
			release(r)
			d.add(left)
		}
	}
}

// save writes a checkpoint. A full disk or a failed write of a block harms nothing, and the next
// checkpoint tries again; after any other failure it is not known what is on disk.
func (e *Engine) save(m *manifest) error {
	d := e.disk
	err := m.flush()
	if err == nil {
		// Blocks are written without the undo positions of transactions that have ended since the
		// instant, so recovery must not find one of those still prepared.
		if err := e.flush(e.LSN()); err != nil {
			return err
		}
		if err := errors.Join(d.data.Sync(), d.tablespaces.sync()); err != nil {
			return e.stop(err)
		}
		if err = d.stageManifest(m); err != nil && !diskFull(err) {
			return e.stop(err)
		}
	}
	if err != nil {
		m.release()
		return diskError(err, "could not write a checkpoint")
	}
	if err := d.switchManifest(); err != nil {
		return e.stop(err)
	}
	return nil
}
