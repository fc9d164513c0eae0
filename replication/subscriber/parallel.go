package subscriber

import (
	"context"
	"errors"
	"time"

	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/logical"
)

// A helper is a parallel worker, which applies one streamed transaction.
type helper struct {
	*worker
	ended chan struct{}
	err   error // set before that is closed
	held  bool  // the leader has its streamLock

	subtransactions subtransactions // each of which has a savepoint
	finished        bool
}

// parallelFailure is why a leader stops when its helper has failed.
type parallelFailure struct{ error }

func (f parallelFailure) Unwrap() error { return f.error }

// The leader and a helper wait for each other on advisory locks that SQL cannot name.
const (
	// streamLock is the leader's while it has no more of the transaction.
	streamLock = iota + 3
	// transactionLock is the helper's until it ends.
	transactionLock
)

func (w *worker) lockKey(xid uint32, kind int) storage.AdvisoryKey {
	return storage.AdvisoryKey{Value: uint64(w.sub.OID)<<32 | uint64(xid), Parts: kind}
}

func (w *worker) lock(xid uint32, kind int) error {
	_, err := w.replica.Storage().LockAdvisory(w.ctx(), w.lockKey(xid, kind), storage.Exclusive, lock.ForSession, true)
	return err
}

func (w *worker) unlock(xid uint32, kind int) {
	w.replica.Storage().UnlockAdvisory(w.lockKey(xid, kind), storage.Exclusive)
}

func (w *worker) await(xid uint32, kind int) error {
	defer w.unlock(xid, kind)
	return w.lock(xid, kind)
}

// startHelper gives a new stream a helper, if it may have one. It may not while the position of
// its commit would decide what to apply.
func (l *leader) startHelper(s *streamed) error {
	supervisor := l.supervisor
	if !l.canParallel || !l.allReady || l.skipLSN != 0 || supervisor.spoolNext.Load() ||
		l.parallel >= supervisor.instance.Settings().Replication.MaxParallelApply {
		return nil
	}
	if err := l.takeTurn(); err != nil {
		return err
	}
	// A table may have been handed over just before the leader got the turn.
	if err := l.review(); err != nil || !l.allReady || !supervisor.takePlace() {
		if l.parallel == 0 {
			l.giveTurn()
		}
		return err
	}
	w, err := supervisor.newWorker(l.ctx(), l.job, l.status.PID)
	if err != nil {
		supervisor.givePlaceBack()
		return err
	}
	h := &helper{worker: w, ended: make(chan struct{})}
	h.applier.Inherit(l.applier)
	h.replica.Storage().SetOrigin(logical.Origin{ID: l.replica.Storage().Origin().ID})
	_ = h.lock(s.xid, transactionLock) // before the leader can come to wait for it; it fails only once the helper is stopped
	s.helper, l.hadParallel = h, true
	l.parallel++
	go func() {
		defer close(h.ended)
		defer supervisor.givePlaceBack()
		if h.err = h.run(func() error { return h.help(s) }); h.err != nil && !errors.Is(h.err, errDismissed) {
			l.replica.Stop(parallelFailure{h.err})
		}
	}()
	return nil
}

func (l *leader) hold(s *streamed) error {
	s.helper.held = true
	return l.lock(s.xid, streamLock)
}

func (l *leader) release(s *streamed) {
	if s.helper.held {
		s.helper.held = false
		l.unlock(s.xid, streamLock)
	}
}

// pass gives a helper a message that comes outside its stream.
func (l *leader) pass(s *streamed, data []byte) error {
	defer l.release(s)
	l.chunk = appendMessage(l.chunk, data)
	return l.seal(s)
}

// awaitHelper passes on the end of the transaction, and returns once that has been applied.
func (l *leader) awaitHelper(s *streamed, end []byte) error {
	if err := l.pass(s, end); err != nil {
		return err
	}
	if err := l.await(s.xid, transactionLock); err != nil {
		return err
	}
	<-s.helper.ended
	return s.helper.err
}

func (h *helper) help(s *streamed) error {
	// The leader may take its lock just after the helper has looked, so the helper looks again.
	const patience = 100 * time.Millisecond
	h.begin(s.xid, 0)
	for apply := h.apply; !h.finished; {
		chunk, err := s.spool.take()
		switch {
		case err != nil:
		case chunk != nil:
			err = eachMessage(chunk, apply)
		default:
			if h.replica.Rest(); !h.parser.InStream {
				err = h.await(s.xid, streamLock)
			}
			if err == nil {
				select {
				case <-s.spool.added:
				case <-h.ctx().Done():
				case <-time.After(patience):
				}
			}
		}
		if err != nil {
			return err
		}
		if err := context.Cause(h.ctx()); err != nil && !h.finished {
			return err
		}
	}
	return nil
}

func (h *helper) apply(data []byte) error {
	message, err := h.parser.Parse(data)
	if err != nil {
		return err
	}
	switch m := message.(type) {
	case *pgoutput.StreamStart:
		return nil
	case *pgoutput.StreamStop:
		return h.applier.Flush()
	case *pgoutput.StreamAbort:
		if savepoint, known := h.subtransactions.abort(m.SubXID); known {
			return h.replica.RollbackTo(savepoint)
		}
		return nil
	case *pgoutput.StreamCommit, *pgoutput.StreamPrepare:
		if h.parser.InStream {
			return errOutOfOrder()
		}
		h.finished = true
		return h.endStream(message)
	}
	if h.subtransactions.meet(message, h.applier.XID) {
		if err := h.applier.Flush(); err != nil {
			return err
		}
		h.replica.Savepoint()
	}
	return h.applier.Apply(message)
}
