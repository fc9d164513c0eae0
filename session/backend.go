package session

import (
	"context"
	"log/slog"
	"net/netip"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/lock"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

// presence is what others see of a session, and what ends it if its client stays silent.
type presence struct {
	process   *activity.Process
	status    activity.Status
	named     *settings.Values // from which the status has its application's name
	idleTimer *time.Timer      // nil unless one is running
}

// appear lists a new session among the instance's processes, before it does anything else.
func (s *Session) appear(login Login) {
	p := &activity.Process{Kind: activity.ClientBackend, Client: unmapped(login.Client), Cancel: s.interrupter.interrupt}
	if login.Replication != NoReplication {
		p.Kind = activity.WalSender
	}
	if s.appearAs(p); p.Kind == activity.WalSender {
		s.replication.sender = s.instance.senders.Add(p)
	}
}

func (s *Session) appearAs(p *activity.Process) {
	p.Database, p.Role, p.Terminate = s.database.oid, s.settings.Users.Session, s.user.stop
	s.instance.processes.Add(p)
	s.presence.process, s.identity.PID, s.unnamed.env.Process = p, p.PID, p
	s.tx.storage.Attach(lock.Process{PID: p.PID, Waits: p.Waits(), Session: backend{s}})
	s.channels = s.database.notifications.Endpoint(p.PID, s.user.stop)
}

func unmapped(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

// disappear follows the end of the session's last transaction.
func (s *Session) disappear() {
	s.presence.stopIdleTimer()
	s.endReplication()
	origins{s}.ResetOrigin()
	s.tx.storage.UnlockAllAdvisory()
	s.publish(activity.Idle, time.Now())
	var ending []activity.Counter
	if cause := context.Cause(s.user.ctx); pgerr.Is(cause, pgerr.AdminShutdown) {
		ending = append(ending, activity.SessionsKilled)
	} else if cause != nil {
		ending = append(ending, activity.SessionsFatal)
	}
	s.database.activity.EndSession(s.presence.process, ending...)
}

// Waits returns where the session publishes what it waits for.
func (s *Session) Waits() *waitevent.Slot { return s.presence.process.Waits() }

func (s *Session) publish(state activity.State, since time.Time) {
	p := &s.presence
	if p.named != s.settings {
		p.named = s.settings
		p.status.Application, _ = s.Setting("application_name") // It exists.
	}
	if !s.tx.started.IsZero() && !s.tx.started.Equal(p.status.TransactionStart) {
		p.status.Transactions++
	}
	switch p.status.State {
	case activity.Active:
		p.status.Counts[activity.ActiveTime] += int64(since.Sub(p.status.StateChange))
	case activity.IdleInTransaction, activity.IdleInFailure:
		p.status.Counts[activity.IdleInTransactionTime] += int64(since.Sub(p.status.StateChange))
	}
	p.status.State, p.status.StateChange, p.status.TransactionStart = state, since, s.tx.started
	p.process.Publish(&p.status)
}

func (s *Session) publishActive() {
	p := &s.presence
	p.stopIdleTimer()
	p.status.Query, p.status.QueryStart = activity.ClipQuery(s.source), s.received
	s.publish(activity.Active, s.received)
}

// Idle says that the session is about to wait for its client's next query.
func (s *Session) Idle() {
	state, timeout := activity.IdleInTransaction, s.settings.IdleInTransactionTimeout
	code, reason := pgerr.IdleInTransactionSessionTimeout, "idle-in-transaction"
	switch s.tx.phase {
	case inBlock:
	case failed:
		state = activity.IdleInFailure
	default:
		state, timeout, code, reason = activity.Idle, s.settings.IdleSessionTimeout, pgerr.IdleSessionTimeout, "idle-session"
	}
	s.publish(state, time.Now())
	if s.presence.stopIdleTimer(); timeout > 0 {
		s.endAfter(timeout, code, reason)
	}
}

func (s *Session) endAfter(timeout time.Duration, code pgerr.Code, reason string) {
	s.presence.idleTimer = time.AfterFunc(timeout, func() {
		s.user.stop(pgerr.New(code, "terminating connection due to %s timeout", reason))
	})
}

func (p *presence) stopIdleTimer() {
	if p.idleTimer != nil {
		p.idleTimer.Stop()
		p.idleTimer = nil
	}
}

func (s *Session) checkpoint() error {
	defer s.Waits().Begin(waitevent.Checkpoint).End()
	return s.instance.engine.Checkpoint()
}

// backend is a session's expr.Backend and lock.Session.
type backend struct{ s *Session }

var _ sysviews.Instance = backend{}

// Backend returns the session as a holder of locks and as one among others.
func (s *Session) Backend() expr.Backend { return backend{s} }

func (b backend) Transaction() *storage.Tx       { return b.s.tx.storage }
func (b backend) Processes() *activity.Processes { return &b.s.instance.processes }
func (b backend) Warn(e *pgerr.Error)            { b.s.warn(e) }

func (b backend) CatalogOf(oid types.OID) *catalog.Snapshot {
	if oid == b.s.database.oid {
		return b.s.Catalog()
	}
	if d := b.s.instance.opened(oid); d != nil {
		return d.catalog.Snapshot()
	}
	return nil
}

func (b backend) Patience() lock.Patience {
	v := b.s.settings
	return lock.Patience{Timeout: v.LockTimeout, DeadlockTimeout: v.DeadlockTimeout, Log: v.LogLockWaits}
}

func (b backend) DescribeLock(tag lock.Tag) string { return sysviews.DescribeLock(b.s, tag) }

func (b backend) LogWait(message, detail string) {
	s := b.s
	s.log(logEntry{level: slog.LevelInfo, report: plainReport(message).WithDetail("%s", detail), statement: s.source, showSQL: true, limit: maxLoggedText})
	if s.settings.ClientGets("log") {
		s.client.Notice("LOG", plainReport(message))
	}
}

func (b backend) LogDeadlock(detail string, pids []int32) {
	b.s.presence.status.Counts[activity.Deadlocks]++
	statements := map[int32]string{}
	for _, pid := range pids {
		if p := b.Processes().Find(pid); p != nil {
			statements[pid] = p.Status().Query
		}
	}
	b.s.log(logEntry{level: slog.LevelWarn, report: plainReport("deadlock detected").WithDetail("%s", detail), others: statements})
}

// Instance returns what the session shares with the others.
func (s *Session) Instance() *Instance { return s.instance }

// Process returns what others see of the session.
func (s *Session) Process() *activity.Process { return s.presence.process }
