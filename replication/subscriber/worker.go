package subscriber

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/replication/subscriber/apply"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// A worker is a session that applies remote transactions.
type worker struct {
	supervisor *supervisor
	sub        *catalog.Subscription
	untrusted  bool
	replica    *session.Replica
	applier    *apply.Applier
	parser     pgoutput.Parser
	status     activity.Subscribing
	unlist     func()

	ready bool // its errors count from here on
}

func (s *supervisor) newWorker(ctx context.Context, j *job, leaderPID int32) (w *worker, err error) {
	kind := activity.SubscriptionWorker
	if leaderPID != 0 {
		kind = activity.ParallelApplyWorker
	}
	w = &worker{supervisor: s, sub: j.sub, untrusted: j.untrusted}
	if w.replica, err = s.instance.OpenReplica(ctx, j.sub, kind, leaderPID); err != nil {
		return nil, err
	}
	w.applier = apply.New(apply.Config{Replica: w.replica, Subscription: j.sub, Only: j.table, Conflict: func(e *pgerr.Error) { w.log(e) }})
	w.status = activity.Subscribing{Subscription: s.oid, Table: j.table, PID: w.replica.Identity().PID, LeaderPID: leaderPID}
	w.unlist = s.instance.Subscribing().Add(&w.status)
	return w, nil
}

// run does the worker's work and closes it. If it was stopped, the error says why.
func (w *worker) run(work func() error) (err error) {
	defer w.unlist()
	defer w.replica.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err = pgerr.FromPanic(cause)
		} else if cause := context.Cause(w.ctx()); cause != nil && err != nil {
			err = cause
			_, fromWithin := errors.AsType[parallelFailure](cause)
			w.ready = w.ready && (fromWithin || !pgerr.Is(cause, pgerr.AdminShutdown) && !pgerr.Is(cause, pgerr.QueryCanceled))
		}
	}()
	return work()
}

func (s *supervisor) work(ctx context.Context, j *job) (o outcome) {
	w, err := s.newWorker(ctx, j, 0)
	switch {
	case err != nil:
		return outcome{err: err}
	case j.table != 0:
		o.err = w.run(func() error { return w.synchronize(j.table, j.entry) })
	default:
		l := &leader{worker: w, job: j, streams: map[uint32]*streamed{}}
		o.err = w.run(l.lead)
		_, o.parallel = errors.AsType[parallelFailure](o.err)
		o.parallel = o.parallel || l.hadParallel && pgerr.Is(o.err, pgerr.TRDeadlockDetected)
	}
	o.counts = w.ready
	return o
}

func (w *worker) ctx() context.Context    { return w.replica.Context() }
func (w *worker) engine() *storage.Engine { return w.replica.Database().Engine() }

func (w *worker) log(report *pgerr.Error) {
	w.supervisor.instance.Log(slog.LevelInfo, report, "subscription", w.sub.Name, "pid", w.status.PID)
}

func (w *worker) logf(format string, args ...any) {
	w.log(pgerr.New(pgerr.SuccessfulCompletion, format, args...))
}

// setUpOrigin has the worker's transactions come from an origin, which it creates if need be, and returns how far that is.
func (w *worker) setUpOrigin(table types.OID) (wal.LSN, error) {
	name, origins := w.sub.OriginName(table), w.replica.Origins()
	if w.replica.SharedCatalog().OriginByName(name) == nil {
		if err := w.editSubscription(storage.AccessShare, func(*catalog.Subscription) error {
			_, err := origins.CreateOrigin(name)
			return err
		}); err != nil {
			return 0, err
		}
	}
	if err := w.replica.Transact(func() error { return origins.SetUpOrigin(name) }); err != nil {
		return 0, err
	}
	id := w.replica.Storage().Origin().ID
	return w.engine().OriginProgress(id).Remote, w.engine().FlushOrigin(id)
}

// lockSubscription returns a copy of the subscription as it is now.
func (w *worker) lockSubscription(mode storage.LockMode) (*catalog.Subscription, error) {
	_, shared := w.replica.Editors()
	sub, err := shared.LockSubscription(mode, func(s *catalog.Snapshot) *catalog.Subscription { return s.Subscription(w.sub.OID) })
	if sub == nil {
		return nil, cmp.Or(err, errDismissed)
	}
	return new(*sub), nil
}

// editSubscription runs work in a durable transaction that has locked the subscription.
func (w *worker) editSubscription(mode storage.LockMode, work func(*catalog.Subscription) error) error {
	return w.replica.Transact(func() error {
		sub, err := w.lockSubscription(mode)
		if err != nil {
			return err
		}
		return work(sub)
	})
}

func (w *worker) begin(xid uint32, finalLSN wal.LSN) {
	w.applier.Transaction = apply.Transaction{XID: xid, FinalLSN: finalLSN}
	w.replica.Begin()
}

// ending runs the end of a transaction, which carries the origin's progress.
func (w *worker) ending(messageType string, end wal.LSN, at datetime.Timestamp, finish func() error) error {
	if err := w.applier.Flush(); err != nil {
		return err
	}
	w.replica.Origins().StampOrigin(end, at.Time())
	err := finish()
	w.replica.Origins().StampOrigin(0, time.Time{})
	return w.applier.Explain(err, messageType)
}

func (w *worker) commit(m *pgoutput.Commit) error {
	w.applier.FinalLSN = m.LSN
	return w.ending("COMMIT", m.EndLSN, m.Time, w.replica.Commit)
}

// preparedName is unique among subscriptions, which the publisher's name for the transaction need not be.
func (w *worker) preparedName(xid uint32) string { return fmt.Sprintf("pg_gid_%d_%d", w.sub.OID, xid) }

func (w *worker) prepare(m *pgoutput.Phase) error {
	w.applier.FinalLSN = m.LSN
	return w.ending("PREPARE", m.EndLSN, m.Time, func() error { return w.replica.Prepare(w.preparedName(m.XID)) })
}

func (w *worker) commitPrepared(m *pgoutput.CommitPrepared) error {
	w.applier.Transaction = apply.Transaction{XID: m.XID, FinalLSN: m.LSN}
	return w.ending("COMMIT PREPARED", m.EndLSN, m.Time, func() error { return w.replica.FinishPrepared(w.preparedName(m.XID), true) })
}

// rollbackPrepared may be of a transaction that was prepared before two-phase commit was enabled, and so never came.
func (w *worker) rollbackPrepared(m *pgoutput.RollbackPrepared) error {
	name := w.preparedName(m.XID)
	if !slices.ContainsFunc(w.engine().PreparedTransactions(), func(p *storage.Prepared) bool { return p.Name == name }) {
		return nil
	}
	w.applier.Transaction = apply.Transaction{XID: m.XID, FinalLSN: m.EndLSN}
	return w.ending("ROLLBACK PREPARED", m.EndLSN, m.Time, func() error { return w.replica.FinishPrepared(name, false) })
}

func errOutOfOrder() error {
	return pgerr.New(pgerr.ProtocolViolation, "logical replication message sent out of order")
}
