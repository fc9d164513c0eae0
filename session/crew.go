package session

import (
	"sync"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage/lock"
)

// A crew is the sessions of a Gather's participants. Each is a copy of what its leader's had when the
// Gather started, so the leader may go on changing its own. They share only the transaction's locks.
type crew struct {
	*caller      // of the statement
	sharesLocks  bool
	participants []*caller

	noticed chan struct{}
	mu      sync.Mutex
	notices []relayedNotice
}

type relayedNotice struct {
	severity string
	notice   *pgerr.Error
}

// NewCrew shares the transaction's locks only with participants that may run statements of their own.
func (c *caller) NewCrew(callsRoutines bool) expr.Crew {
	w := &crew{caller: c, sharesLocks: callsRoutines && !c.session.isWorker(), noticed: make(chan struct{}, 1)}
	if w.sharesLocks {
		c.session.tx.storage.ShareLocks()
	}
	return w
}

func (c *crew) Enlist(env *expr.Env, isLeader bool) {
	leader, from := c.session, c.frame
	s := &Session{
		instance: leader.instance, database: leader.database, user: leader.user, identity: leader.identity,
		client: workerClient{leader.client, c, isLeader}, presence: presence{process: env.Process},
		state: leader.state, initial: leader.initial, received: leader.received, source: leader.source, lent: new(from.Snapshot),
		portals: map[string]*portal{},
	}
	s.interrupter.parent, s.interrupter.ctx = env.Context, env.Context
	s.tx = transaction{
		storage: leader.tx.storage.ForWorker(lock.Process{PID: leader.identity.PID, Waits: env.Process.Waits(), Session: backend{s}}),
		catalog: leader.tx.catalog.Copy(), databases: leader.tx.databases.Copy(), activity: leader.tx.activity,
		phase: inBlock, started: leader.tx.started, queried: true,
	}
	s.tx.catalog.ActFor(&s.settings, s.tx.databases, s.database.oid)
	s.names = sysviews.Names(s)
	s.unnamed = s.newPortal()
	f := &s.unnamed.frame
	f.style, f.Settings, f.Catalog, f.caller.depth = *env.Style, from.Settings, from.Catalog, c.depth
	f.style.Names, f.env.Context, f.env.StatementTime = s.names, env.Context, env.StatementTime
	f.shareSnapshot(from)
	env.Session, env.Caller, env.Style = s, &f.caller, &f.style
	c.participants = append(c.participants, &f.caller)
}

func (c *crew) Noticed() <-chan struct{} { return c.noticed }

func (c *crew) Relay() {
	c.mu.Lock()
	notices := c.notices
	c.notices = nil
	c.mu.Unlock()
	for _, n := range notices {
		c.session.client.Notice(n.severity, n.notice)
	}
}

func (c *crew) Disband() {
	for _, participant := range c.participants {
		s := participant.session
		c.session.presence.status.Counts[activity.Deadlocks] += s.presence.status.Counts[activity.Deadlocks]
		c.session.replication.usedSlots = c.session.replication.usedSlots || s.replication.usedSlots // The temporary ones are the leader's.
		participant.closeResults()
		s.closeSlotResults()
		s.closeAllPortals()
		s.logRollback(s.tx.storage.Rollback())
	}
	if c.sharesLocks {
		c.session.tx.storage.UnshareLocks()
	}
	c.Relay()
}

// workerClient is the client as a participant has it, which can only send notices.
type workerClient struct {
	Client
	crew     *crew
	isLeader bool
}

func (w workerClient) Notice(severity string, notice *pgerr.Error) {
	c := w.crew
	c.mu.Lock()
	c.notices = append(c.notices, relayedNotice{severity, notice})
	c.mu.Unlock()
	if w.isLeader {
		c.Relay()
		return
	}
	select {
	case c.noticed <- struct{}{}:
	default:
	}
}

func (s *Session) isWorker() bool { return s.lent != nil }

// refuseInWorker keeps a participant of a Gather from doing what the others would not see.
func (s *Session) refuseInWorker(action string) error {
	if !s.isWorker() {
		return nil
	}
	return pgerr.New(pgerr.InvalidTransactionState, "cannot %s during a parallel operation", action)
}

// checkUtilityInWorker lets through the statements that only read, or that run others.
func (s *Session) checkUtilityInWorker(node *pg_query.Node) error {
	switch n := node.GetNode().(type) {
	case nil, *pg_query.Node_VariableShowStmt, *pg_query.Node_DeclareCursorStmt, *pg_query.Node_FetchStmt, *pg_query.Node_ClosePortalStmt,
		*pg_query.Node_CallStmt, *pg_query.Node_DoStmt:
		return nil
	case *pg_query.Node_ExplainStmt:
		if n.ExplainStmt.Query.GetCreateTableAsStmt() == nil {
			return nil
		}
	}
	return s.refuseInWorker("execute " + ddl.CommandWords(node))
}

// protectInWorker is Protect where there can be no write to undo.
func (s *Session) protectInWorker(do func() error) error {
	before, index := s.state, len(s.tx.savepoints)
	s.tx.savepoints = append(s.tx.savepoints, savepoint{}) // It marks the cursors that do opens.
	err := do()
	if err != nil {
		s.closeNamedPortals(index + 1)
		s.state = before
	}
	s.tx.savepoints = s.tx.savepoints[:index]
	for _, p := range s.portals {
		p.depth = min(p.depth, index)
	}
	return err
}
