package session

import (
	"cmp"
	"context"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/senders"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/wal"
)

func (in *Instance) synchronousStandbys() *settings.Standbys {
	return in.Settings().Replication.SynchronousStandbys
}

// awaitPrepared is awaitStandbys after a prepared transaction's record, which has been flushed.
func (s *Session) awaitPrepared(synchronousCommit string) error {
	if log := s.instance.engine.Log(); log != nil {
		return s.awaitStandbys(log.Flushed(), synchronousCommit)
	}
	return nil
}

// awaitStandbys holds back the acknowledgement of a transaction that has ended, until the synchronous standbys
// have as much of the log as synchronous_commit asks. It fails only if the session is being ended, when the client
// must not hear of success.
func (s *Session) awaitStandbys(upTo wal.LSN, synchronousCommit string) error {
	if !s.instance.senders.Synchronous() || upTo == 0 {
		return nil
	}
	level, waits := senders.LevelOf(synchronousCommit)
	if !waits {
		return nil
	}
	if s.interrupter.timer != nil { // statement_timeout does not end the wait, but a procedure that goes on is still under it.
		s.interrupter.limit(0)
		defer func() { s.interrupter.limit(max(s.settings.StatementTimeout-time.Since(s.received), 1)) }()
	}
	if s.instance.senders.Await(cmp.Or(s.interrupter.ctx, s.user.ctx), upTo, level, s.Waits()) == nil {
		return nil
	}
	const detail = "The transaction has already committed locally, but might not have been replicated to the standby."
	if cause := context.Cause(s.user.ctx); cause != nil {
		s.warn(pgerr.New(pgerr.AdminShutdown,
			"canceling the wait for synchronous replication and terminating connection due to administrator command").WithDetail(detail))
		return cause
	}
	s.warn(pgerr.New(pgerr.Warning, "canceling wait for synchronous replication due to user request").WithDetail(detail))
	s.interrupter.begin() // The request has had its effect.
	return nil
}
