package storage

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/txn"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Recovery replays a log that comes from elsewhere, while the engine is read. One goroutine replays,
// and another may give it the log.
//
// Replay is the engine's only writer. It is one operation for each frame, except that it leaves the gate
// to wait. A restart point is a checkpoint between two frames.
type Recovery struct {
	engine   *Engine
	follower *wal.Follower
	host     Host
	process  lock.Process

	replayed   atomic.Uint64
	shown      atomic.Uint64 // the end of the last frame that has been replayed, or a commit of which has
	lastCommit atomic.Int64  // its time, in microseconds, or 0
	// undecodable says that it was logged below wal_level=logical, and that no restart point has followed.
	undecodable atomic.Bool

	// Changed inside the gate, and read by a checkpoint that has closed it.
	midFrame bool
	missed   atomic.Bool // a checkpoint came in the middle of a frame
	atTarget atomic.Bool

	// replaying is held by Replay and by a change of timeline. It comes before the gate.
	replaying sync.Mutex
	replayer  replayer
	ctx       context.Context // of the call of Replay
	reader    *wal.Reader
	next      wal.Record // read and not yet replayed, unless its End is zero
	frame     wal.LSN    // of the last record replayed

	mu       sync.Mutex
	advanced chan struct{} // closed when replayed moves; nil while nobody waits
	needed   wal.LSN
	mark     struct { // The snapshots that are newer than the ticket see all before the position.
		at     wal.LSN
		ticket txn.Ticket
	}
}

// Host is what reads an engine in recovery.
type Host interface {
	// Obstructed is called every few milliseconds while replay waits for some processes.
	Obstructed(why Obstacle, pids []int32)
	// Committing precedes a commit that changes a catalog or drops a database, and may wait.
	Committing(context.Context, *ReplayedCommit) (CommitHooks, error)
	// Restarted follows each restart point, before the log is shortened.
	Restarted(redo wal.LSN)
}

// Recovery returns the engine's recovery, or nil once that has ended or if there was none.
func (e *Engine) Recovery() *Recovery { return e.recovery.Load() }

// startRecovery follows the restoring of a checkpoint, and replays nothing yet.
func (e *Engine) startRecovery(redo wal.LSN, retention Retention) error {
	d := e.disk
	follower, err := wal.Follow(d.fs, d.path(logDirectory), redo, d.salt, d.history)
	if err != nil {
		return err
	}
	r := &Recovery{engine: e, follower: follower, reader: follower.Log().NewReader(redo), needed: redo}
	r.replayer = replayer{Engine: e, standby: r, records: 1}
	r.replayer.loseUnlogged()
	r.replayed.Store(redo)
	r.shown.Store(redo)
	r.mark.at = redo
	e.recovery.Store(r)
	if err := e.attachLog(follower.Log(), retention); err != nil {
		return err
	}
	for _, w := range e.unfinished() {
		w.wroteCatalog = true // Its undo will tell.
		if err := e.unsettle(e.newTx(nil), w, w.last[Logged]); err != nil {
			return err
		}
	}
	return nil
}

// Attach comes before anything is read or replayed. The process is that of replay, which holds the primary's locks.
func (r *Recovery) Attach(host Host, process lock.Process) {
	r.host, r.process = host, process
	for _, w := range r.engine.unfinished() {
		for _, name := range w.exclusive {
			r.owner(w).TryAcquire(relationTag(name), AccessExclusive) // They were held together.
		}
	}
}

// Follower is where the log goes in.
func (r *Recovery) Follower() *wal.Follower { return r.follower }

// Flush is the Follower's, and stops the engine if that has stopped the log.
func (r *Recovery) Flush() error {
	switch err := r.follower.Flush(); {
	case err == nil:
		return nil
	case r.engine.log.Err() != nil:
		return r.engine.stop(err)
	default:
		r.engine.checkpointSoon() // which may remove segments
		return diskError(err, "could not extend the log")
	}
}

// Replayed is the end of the last record that has been replayed.
func (r *Recovery) Replayed() wal.LSN { return r.replayed.Load() }

// Replay replays a frame that has been flushed, or the rest of one, and reports false if there is
// none. It stops before a record that admit, which must not wait, turns away. Any failure but the
// end of the context stops the engine.
func (r *Recovery) Replay(ctx context.Context, admit func(Point) bool) (more bool, err error) {
	r.replaying.Lock()
	defer r.replaying.Unlock()
	defer r.announce()
	r.ctx = ctx
	if more, err = r.replayFrame(admit); err != nil || r.midFrame || !r.missed.Swap(false) {
		return more, err
	}
	if err := r.engine.checkpoint(false); err != nil {
		r.engine.logger.Error("checkpoint failed", "error", err)
	}
	return more, nil
}

func (r *Recovery) replayFrame(admit func(Point) bool) (more bool, err error) {
	if more, err := r.peek(); !more {
		return false, err
	}
	e := r.engine
	if err := e.enter(); err != nil {
		return false, err
	}
	defer e.leave(&err)
	for {
		point := pointOf(r.next)
		if !admit(point) {
			return true, nil
		}
		if r.midFrame = true; point.Kind == PointCommit || r.reader.BetweenFrames() {
			r.shown.Store(r.reader.FrameEnd())
		}
		if err := r.replayer.replay(r.next.Data); err != nil {
			if ended := context.Cause(r.ctx); ended != nil && errors.Is(err, ended) {
				return false, err
			}
			return false, e.stop(diskError(err, "could not replay the record at %s", wal.FormatLSN(point.Start)))
		}
		if point.Kind == PointCommit {
			r.noteCommit(point)
		}
		r.frame, r.next, r.midFrame = r.next.Frame, wal.Record{}, !r.reader.BetweenFrames()
		if r.replayed.Store(point.End); !r.midFrame {
			return true, nil
		}
		if more, err := r.peek(); !more {
			return false, err
		}
	}
}

// peek reads the next record, unless it has been read. A new reader may begin before it.
func (r *Recovery) peek() (ok bool, err error) {
	for r.next.End <= r.Replayed() {
		if r.next, ok, err = r.reader.Next(); err != nil {
			return false, r.engine.stop(err)
		} else if !ok {
			return false, nil
		}
	}
	return true, nil
}

// outside runs what may wait. Replay holds no latch, and has changed nothing for the record.
func (r *Recovery) outside(wait func() error) error {
	r.announce()
	r.engine.gate.RUnlock()
	defer r.engine.gate.RLock()
	return wait()
}

func (r *Recovery) announce() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.advanced != nil {
		close(r.advanced)
		r.advanced = nil
	}
}

// Beyond returns a channel that is closed when replay moves on or ends, or is so already if it is past the position.
func (r *Recovery) Beyond(at wal.LSN) <-chan struct{} {
	r.mu.Lock()
	if r.advanced == nil {
		r.advanced = make(chan struct{})
	}
	advanced := r.advanced
	if r.mu.Unlock(); r.Replayed() > at || r.engine.Recovery() == nil {
		r.announce()
	}
	return advanced
}

// AwaitReplay waits until a position has been replayed, or the engine is not in recovery.
func (e *Engine) AwaitReplay(ctx context.Context, at wal.LSN) error {
	for r := e.Recovery(); r != nil && r.Replayed() < at; r = e.Recovery() {
		select {
		case <-r.Beyond(at - 1):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := e.check(); err != nil {
			return err
		}
	}
	return nil
}

// ReachTarget comes before the last record is replayed. No restart point follows, so that a recovery
// which starts again meets the target again.
func (r *Recovery) ReachTarget() { r.atTarget.Store(true) }

// postponesCheckpoint reports whether replay is at its target, or waits in the middle of a frame, after
// which it will make the checkpoint itself. The gate is closed.
func (e *Engine) postponesCheckpoint() bool {
	r := e.Recovery()
	if r == nil || !r.midFrame && !r.atTarget.Load() {
		return false
	}
	r.missed.Store(true)
	return true
}

func errInRecovery() error {
	return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot make changes during recovery")
}
