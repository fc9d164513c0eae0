package storage

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// ErrPastFork says that more of a timeline has been replayed than its child has.
var ErrPastFork = errors.New("replay has passed the fork")

// Follow goes on to a child of the timeline, whose log has been flushed up to their fork.
func (r *Recovery) Follow(next *wal.History) error {
	r.replaying.Lock()
	defer r.replaying.Unlock()
	fork, from := next.Forks[len(next.Forks)-1].End, r.Replayed()
	if from > fork {
		return ErrPastFork
	}
	if err := r.follower.Switch(next, fork); err != nil {
		return r.engine.stop(err)
	}
	if r.midFrame {
		from = r.frame
	}
	old := r.reader
	r.reader, r.next = r.engine.log.NewReader(from), wal.Record{}
	return old.Close()
}

// Promote ends recovery after the last record replayed, on a new timeline. Once that is durable, and
// before anything is written on it, it calls branched. Any failure but the end of the context stops the engine.
func (r *Recovery) Promote(ctx context.Context, timeline wal.Timeline, reason string, branched func() error) (err error) {
	e := r.engine
	r.replaying.Lock()
	defer r.replaying.Unlock()
	defer r.announce()
	defer func() { e.stopOnPanic(recover(), &err) }()
	r.ctx = ctx
	if err := e.disk.checkBackupEnd(r.Replayed()); err != nil {
		return e.stop(err)
	}
	if err := r.lockForPrepared(); err != nil {
		return err
	}
	if err = r.branch(timeline, reason); err == nil {
		err = branched()
	}
	if err == nil {
		err = r.markStart()
	}
	if err == nil {
		_, err = e.rollBackUnfinished()
	}
	if err == nil {
		err = e.flush(e.LSN())
	}
	if err != nil {
		return e.stop(err)
	}
	e.inRecovery.Store(false)
	return nil
}

// markStart is the engine's, in an operation, since a checkpoint may come at any time.
func (r *Recovery) markStart() (err error) {
	if err := r.engine.enter(); err != nil {
		return err
	}
	defer r.engine.leave(&err)
	return r.engine.markStart()
}

// lockForPrepared gives the prepared transactions the locks that replay has had no need of.
func (r *Recovery) lockForPrepared() error {
	for _, w := range r.engine.unfinished() {
		if w.prepared == nil {
			continue
		}
		err := readTableLocks(w.prepared.tableLocks, func(tag LockTag, mode LockMode) error { return r.acquire(r.owner(w), tag, mode) })
		if err != nil {
			return err
		}
		w.locks.Attach(nil)
	}
	return nil
}

// readTableLocks reads what appendTableLocks wrote.
func readTableLocks(encoded []byte, take func(LockTag, LockMode) error) error {
	r := wire.NewReader(encoded)
	for r.Len() > 0 {
		tag := LockTag{Kind: LockKind(r.Int(math.MaxUint8)), Database: r.Uint(), A: r.Uint(), B: r.Uint()}
		if mode := LockMode(r.Int(int(AccessExclusive))); r.Check(mode != 0) {
			if err := take(tag, mode); err != nil {
				return err
			}
		}
	}
	return r.Err()
}

func (r *Recovery) branch(timeline wal.Timeline, reason string) error {
	e := r.engine
	e.disk.checkpointing.Lock()
	defer e.disk.checkpointing.Unlock()
	e.gate.Lock()
	defer e.gate.Unlock()
	if err := e.check(); err != nil {
		return err
	}
	fork := wal.Fork{End: r.Replayed(), Reason: reason}
	if r.midFrame {
		fork.End = r.frame
	}
	// Replay may have stopped before the timeline that the log has reached.
	fork.Timeline = e.History().TimelineAt(fork.End)
	old := e.History().Of(fork.Timeline)
	if err := r.follower.Switch(&wal.History{Timeline: timeline, Forks: append(slices.Clip(old.Forks), fork)}, r.Replayed()); err != nil {
		return err
	}
	r.follower.End()
	e.recovery.Store(nil)
	return errors.Join(r.reader.Close(), e.disk.leaveBackup(r.Replayed()))
}
