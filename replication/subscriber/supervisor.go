package subscriber

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// errDismissed ends a worker that has done nothing wrong. If there is still work, another starts at once.
var errDismissed error = &pgerr.Error{Code: pgerr.AdminShutdown, Message: "the subscription has changed"}

// A supervisor keeps the workers of one subscription running.
type supervisor struct {
	*Launcher
	oid   types.OID
	ctx   context.Context
	stop  context.CancelCauseFunc
	wake  chan struct{}
	ended chan struct{}
	// starved is set while it waits for a place among the instance's workers.
	starved atomic.Bool

	// These are shared by the workers.
	turn       turn
	passed     wal.LSN // the end of the last transaction that any leader began to commit; under the turn
	wakeLeader chan struct{}
	// spoolNext is set after a parallel worker may have failed, until a streamed transaction has been applied without one.
	spoolNext atomic.Bool

	jobs     map[types.OID]*job // by table, and 0 for the leader
	retries  map[types.OID]time.Time
	finished chan *job
}

// A job is a worker, as its supervisor started it.
type job struct {
	table, entry types.OID // of pg_subscription_rel, or 0 if the job only drops a slot
	sub          *catalog.Subscription
	untrusted    bool
	stop         context.CancelCauseFunc
	failed       bool
}

func newSupervisor(l *Launcher, oid types.OID) *supervisor {
	s := &supervisor{
		Launcher: l, oid: oid, wake: make(chan struct{}, 1), ended: make(chan struct{}), turn: make(turn, 1), wakeLeader: make(chan struct{}, 1),
		jobs: map[types.OID]*job{}, retries: map[types.OID]time.Time{}, finished: make(chan *job),
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	return s
}

func (s *supervisor) run() {
	defer func() {
		for s.stop(errDismissed); len(s.jobs) > 0; {
			delete(s.jobs, (<-s.finished).table)
		}
	}()
	for last := (*catalog.Subscription)(nil); s.ctx.Err() == nil; {
		var retry <-chan time.Time
		sub, tables, err := s.instance.Subscribed(s.ctx, s.oid)
		switch {
		case err != nil && s.ctx.Err() == nil:
			s.instance.Log(slog.LevelError, pgerr.From(err))
			retry = time.After(s.instance.Settings().Replication.RetryInterval)
		case err != nil || sub == nil || !sub.Enabled:
			return
		default:
			if sub != last {
				clear(s.retries)
			}
			last, retry = sub, s.review(sub, tables)
		}
		select {
		case <-s.ctx.Done():
		case <-s.wake:
		case <-retry:
		case j := <-s.finished:
			if delete(s.jobs, j.table); j.failed && j.sub == last {
				s.retries[j.table] = time.Now().Add(s.instance.Settings().Replication.RetryInterval)
			}
		}
	}
}

// sameStream reports whether a worker that started for one version of a subscription can go on with another.
func sameStream(a, b *catalog.Subscription) bool {
	if a == b || b == nil {
		return a == b
	}
	alike := *b
	alike.SkipLSN, alike.DisableOnError = a.SkipLSN, a.DisableOnError
	return reflect.DeepEqual(*a, alike)
}

// review stops the jobs that are out of date and starts those that are due. It says when others will be.
func (s *supervisor) review(sub *catalog.Subscription, tables []*catalog.SubscribedTable) (retry <-chan time.Time) {
	shared := s.instance.SharedCatalog()
	untrusted, origins, entries := sub.Untrusted(shared), shared.SyncOrigins(sub), map[types.OID]types.OID{}
	due := []types.OID{0}
	for _, t := range tables {
		if entries[t.Table] = t.OID; needsOwnWorker(t) && origins[t.Table] == nil {
			due = append(due, t.Table)
		}
	}
	for table := range origins {
		due = append(due, table)
	}
	for _, j := range s.jobs {
		// A copy may be long, so it goes on unless it has lost its right to.
		if j.table == 0 && !sameStream(j.sub, sub) || j.entry != entries[j.table] ||
			j.untrusted != untrusted || j.sub.Owner != sub.Owner || j.sub.ConnInfo != sub.ConnInfo {
			j.stop(errDismissed)
		}
	}
	signal(s.wakeLeader)
	var soonest time.Duration
	for _, table := range due {
		switch wait := time.Until(s.retries[table]); {
		case s.jobs[table] != nil || table != 0 && s.copying() >= s.instance.Settings().Replication.MaxSyncWorkers:
		case wait > 0:
			soonest = min(cmp.Or(soonest, wait), wait)
		case !s.start(&job{table: table, entry: entries[table], sub: sub, untrusted: untrusted}):
			return nil
		}
	}
	if soonest == 0 {
		return nil
	}
	return time.After(soonest)
}

func needsOwnWorker(t *catalog.SubscribedTable) bool {
	return t.State != catalog.Ready && t.State != catalog.Synchronized
}

func (s *supervisor) copying() int {
	if s.jobs[0] != nil {
		return len(s.jobs) - 1
	}
	return len(s.jobs)
}

func (s *supervisor) start(j *job) bool {
	if s.starved.Store(true); !s.takePlace() {
		if s.copying() == 0 {
			s.instance.Log(slog.LevelWarn, pgerr.New(pgerr.ConfigurationLimitExceeded, "out of logical replication worker slots"),
				"subscription", j.sub.Name, "hint", "You might need to increase max_logical_replication_workers.")
		}
		return false
	}
	s.starved.Store(false)
	var ctx context.Context
	ctx, j.stop = context.WithCancelCause(s.ctx)
	s.jobs[j.table] = j
	go func() {
		j.failed = s.settle(j, s.work(ctx, j))
		j.stop(nil)
		s.givePlaceBack()
		s.finished <- j
	}()
	return true
}

// An outcome is how a worker ended.
type outcome struct {
	err error
	// counts says that the error came of its work, and neither of getting ready nor from outside.
	counts bool
	// parallel says that a parallel worker may be the cause.
	parallel bool
}

// settle logs and counts a worker's failure, and reports whether the next must wait.
func (s *supervisor) settle(j *job, o outcome) (failed bool) {
	if o.err == nil || errors.Is(o.err, errDismissed) || s.ctx.Err() != nil {
		return false
	}
	name := j.sub.Name
	if errors.Is(o.err, io.EOF) {
		s.instance.Log(slog.LevelInfo, pgerr.New(pgerr.SuccessfulCompletion, "data stream from publisher has ended"), "subscription", name)
		return true
	}
	if s.instance.Log(slog.LevelError, pgerr.From(o.err), "subscription", name); !o.counts {
		return true
	}
	s.instance.Subscribing().ChangeErrors(s.oid, func(counts *activity.SubscriptionErrors) {
		if j.table == 0 {
			counts.Apply++
		} else {
			counts.Sync++
		}
	})
	// Without a parallel worker the transaction meets no such deadlock, and an error can say where it finished.
	if o.parallel && !s.spoolNext.Swap(true) {
		return false
	}
	if sub := s.instance.SharedCatalog().Subscription(s.oid); sub != nil && sub.DisableOnError {
		report := pgerr.New(pgerr.SuccessfulCompletion, `subscription "%s" has been disabled because of an error`, name)
		if err := s.instance.DisableSubscription(s.ctx, s.oid); err != nil {
			report = pgerr.From(err)
		}
		s.instance.Log(slog.LevelWarn, report, "subscription", name)
	}
	return true
}
