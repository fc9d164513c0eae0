package session

import (
	"context"
	"log/slog"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/senders"
	"github.com/pgcalf/pgcalf/session/slots"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// ReplicationMode is the start-up parameter "replication".
type ReplicationMode uint8

// The modes.
const (
	NoReplication       ReplicationMode = iota
	PhysicalReplication                 // in no database, and so without SQL
	LogicalReplication
)

// replication is what a session keeps for that.
type replication struct {
	sender    *senders.Sender // nil unless it is a replication connection
	usedSlots bool
	results   []*slots.Changes // that have files, until the transaction ends
	exported  []string         // the snapshot of its last command
}

// checkReplication fails if the settings contradict each other.
func checkReplication(v *settings.Values) error {
	if v.Replication.WalLevel == settings.WalMinimal && v.Replication.MaxWalSenders > 0 {
		return pgerr.New(pgerr.InvalidParameterValue, `WAL streaming (max_wal_senders > 0) requires wal_level "replica" or "logical"`)
	}
	return nil
}

// enterFor admits a login to its database. A physical replication connection gets one of its own with no
// objects, so that it depends on none of the real ones.
func (in *Instance) enterFor(ctx context.Context, login Login, role *catalog.Role, name string) (*user, error) {
	switch {
	case login.Replication != NoReplication && !role.Superuser && !role.Replication:
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied to start WAL sender").
			WithDetail("Only roles with the REPLICATION attribute may start a WAL sender process.")
	case login.Replication != PhysicalReplication:
		return in.enter(ctx, name)
	}
	d := &database{
		storage: in.engine.Database(storage.SharedDatabase), catalog: in.shared, activity: activity.NewDatabase(&in.vacuums),
		autovacuum: in.sharedAutovacuum, users: map[*user]struct{}{},
	}
	return d.admit(ctx, false), nil
}

// takeSenderPlace is takePlace for a replication connection, which counts against no other limit.
func (in *Instance) takeSenderPlace() (leave func(), err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if limit := in.config.Settings.Replication.MaxWalSenders; in.places.senders >= limit {
		return nil, pgerr.New(pgerr.TooManyConnections, "number of requested standby connections exceeds max_wal_senders (currently %d)", limit)
	}
	in.places.senders++
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.places.senders--
	}, nil
}

// Sender returns a replication connection's entry among the senders.
func (s *Session) Sender() *senders.Sender { return s.replication.sender }

func (b backend) Senders() *senders.Registry { return &b.s.instance.senders }

// endReplication comes when the session is closed.
func (s *Session) endReplication() {
	s.dropTemporarySlots()
	s.DropSlotSnapshot()
	if s.replication.sender != nil {
		s.replication.sender.Leave()
	}
}

// RunCommand runs a replication command as Query would a statement, but with no timeout.
func (s *Session) RunCommand(text string, do func(context.Context) error) (err error) {
	defer s.leave(&err)
	s.enter(text)
	s.interrupter.limit(0)
	if s.settings.Replication.LogCommands {
		s.log(logEntry{level: slog.LevelInfo, report: plainReport("received replication command"), statement: text, showSQL: true, limit: maxLoggedText})
	}
	if s.tx.phase == failed {
		return errFailedTransaction()
	}
	if s.tx.phase == implicit { // It may stream for days, and that is no transaction for monitors to worry about.
		s.presence.status.TransactionStart = time.Time{}
		s.presence.process.Publish(&s.presence.status)
	}
	if err := do(s.interrupter.ctx); err != nil || s.tx.phase != implicit {
		return err
	}
	return s.commit()
}

// FollowReload is Settings for a command that runs for long, and takes new values meanwhile.
func (s *Session) FollowReload() *settings.Values {
	if s.configured != s.instance.configuration.State() {
		s.followReload()
	}
	return s.settings
}

// Style is how the session prints values now.
func (s *Session) Style() types.Style { return s.style() }

// Terminate ends the session with a cause. Any goroutine may call it.
func (s *Session) Terminate(cause error) { s.user.stop(cause) }

// AwaitClients waits until the ordinary sessions that there are now have ended, or the context has.
func (in *Instance) AwaitClients(ctx context.Context) {
	for _, p := range in.processes.All() {
		if p.Kind == activity.ClientBackend {
			select {
			case <-p.Gone():
			case <-ctx.Done():
			}
		}
	}
}
