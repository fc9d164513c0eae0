package session

import (
	"context"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/executor/foreignkey"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/configuration"
	"github.com/pgcalf/pgcalf/session/notify"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Session is the state of one connection. It is the expr.Session of its statements.
type Session struct {
	instance    *Instance
	database    *database
	user        *user
	client      Client
	identity    expr.Identity
	secret      int32
	interrupter interrupter
	presence    presence

	tx         transaction
	state                           // the part that rolls back
	initial    *settings.Values     // what RESET goes back to
	reported   *settings.Values     // what the client last heard
	configured *configuration.State // the instance's, which those follow
	standby    bool                 // it has yet to notice that recovery has ended
	tracing    bool                 // it wants the stacks of errors

	prepared map[string]*prepared // by name, "" included
	portals  map[string]*portal   // the named ones
	held     map[string]*portal   // the cursors that have outlasted their transactions
	unnamed  *portal              // reused, and open only while it has a statement
	callees  sync.Pool            // of portals for the statements of functions

	procedural procedural

	channels    *notify.Endpoint
	replication replication

	ownBindings ownBindings

	deferred event.Deferred
	spare    *frame // for what no statement runs; made at the first need
	ending   *frame // likewise, for deferred events, whose triggers may need the spare

	// lent is the only snapshot of a parallel worker, and nil for any other session.
	lent *storage.Snapshot

	confined confinement
	drawn    drawnValues
	random   expr.Random
	names    types.ObjectNames
	domains  domainCheckers
	received time.Time // when the current message came
	source   string    // the text that errors point into

	// Reused from one statement to the next.
	shape parser.Shape
	key   []byte
}

func newSession(in *Instance, u *user, client Client, values *settings.Values) *Session {
	d, standby := u.database, in.engine.InRecovery() || u.database.blank
	if standby {
		values = values.OnStandby(true)
	}
	s := &Session{
		standby:  standby,
		instance: in, database: d, user: u, client: client, interrupter: interrupter{parent: u.ctx},
		tx:    transaction{storage: d.storage.NewTx(), catalog: d.catalog.NewTx(), databases: in.shared.NewTx(), activity: d.activity.NewRecorder(d.autovacuum.Review)},
		state: state{settings: values, lasting: values}, initial: values, configured: in.configuration.State(),
		prepared: map[string]*prepared{}, portals: map[string]*portal{}, held: map[string]*portal{},
	}
	s.tx.catalog.ActFor(&s.settings, s.tx.databases, d.oid)
	s.names = sysviews.Names(s)
	s.unnamed = s.newPortal()
	return s
}

// Close rolls back the transaction and ends the session.
func (s *Session) Close() {
	defer s.user.leave()
	defer s.disappear()
	defer s.trace(false)
	defer s.instance.unregister(s)
	defer s.interrupter.close()
	defer s.tx.activity.Close()
	defer s.channels.Close()
	defer s.closeAllPortals()
	s.rollback()
	if schema := s.Catalog().TemporarySchema(); schema != nil {
		s.dropTemporarySchemas(schema)
	}
}

// Context ends when the session is to be closed, with the reason as its cause.
func (s *Session) Context() context.Context { return s.user.ctx }

// Random returns the generator that setseed seeds.
func (s *Session) Random() *expr.Random { return &s.random }

// Identity says who is connected to what.
func (s *Session) Identity() expr.Identity { return s.identity }

// Secret is the key that a cancel request must have.
func (s *Session) Secret() int32 { return s.secret }

// Source returns the SQL text in which the position of the last error or notice lies.
func (s *Session) Source() string { return s.source }

// Catalog returns the newest catalog, with the transaction's own changes.
func (s *Session) Catalog() *catalog.Snapshot { return s.tx.catalog.Snapshot() }

// SharedCatalog is Catalog for the list of databases.
func (s *Session) SharedCatalog() *catalog.Snapshot { return s.tx.databases.Snapshot() }

// Database returns the storage of the session's database.
func (s *Session) Database() *storage.Database { return s.database.storage }

// Activity returns the counts of the session's database.
func (s *Session) Activity() *activity.Database { return s.database.activity }

// enter begins the work of one message, inside a transaction. The caller defers leave.
func (s *Session) enter(source string) {
	s.source, s.received = source, time.Now()
	s.instance.workers.Announce(s.received)
	if s.configured != s.instance.configuration.State() {
		s.followReload()
	}
	s.interrupter.begin()
	s.beginStatement()
}

func (s *Session) beginStatement() {
	if s.tx.phase == idle {
		if s.standby {
			s.followPromotion()
		}
		s.begin()
	}
	s.trace(s.settings.Logging.BacktraceFunctions != nil)
	s.publishActive()
	s.interrupter.limit(s.settings.StatementTimeout)
}

// leave ends the work of a message, and turns a panic into its error.
func (s *Session) leave(err *error) {
	if cause := recover(); cause != nil {
		*err = pgerr.FromPanic(cause)
	}
	s.interrupter.end()
}

// notice sends a NOTICE, or a WARNING if its code is of the class of warnings.
func (s *Session) notice(e *pgerr.Error) {
	if e.Code[:2] == pgerr.Warning[:2] {
		s.warn(e)
	} else {
		s.tell("notice", e)
	}
}

func (s *Session) inform(e *pgerr.Error) { s.tell("info", e) }
func (s *Session) warn(e *pgerr.Error)   { s.tell("warning", e) }

// A frame is everything that a statement sees while it runs.
type frame struct {
	executor.Context
	caller   caller
	env      expr.Env
	events   event.Queue
	keys     foreignkey.Enforcer
	triggers trigger.Statement
	style    types.Style
}

// initFrame sets the fields of f that never change.
func (s *Session) initFrame(f *frame) {
	d := s.database
	f.env = expr.Env{Style: &f.style, Toast: d.toast, Session: s, Process: s.presence.process, Caller: &f.caller}
	f.caller = caller{session: s, frame: f}
	f.events.Deferred, f.keys.Session = &s.deferred, keySession{s}
	f.triggers = trigger.Statement{Session: triggerSession{keySession{s}, &f.caller}, Env: &f.env, Events: &f.events}
	f.Context = executor.Context{
		Context:     access.Context{Env: &f.env, Database: d.storage, Tx: s.tx.storage, Toast: d.toast, Activity: s.tx.activity, Triggers: &f.triggers, Events: &f.events, Session: keySession{s}},
		Keys:        &f.keys,
		Workers:     s.instance.workers,
		Transitions: s.procedural.transitions,
		ComputedRows: func(rel *catalog.Relation, keys map[int]types.Value) ([]*types.Vector, error) {
			return sysviews.Rows(&f.env, rel, keys)
		},
	}
	if s.isWorker() {
		f.Workers = nil
	}
}

func (s *Session) spareFrame() *frame { return s.ownFrame(&s.spare) }

func (s *Session) ownFrame(f **frame) *frame {
	if *f == nil {
		*f = new(frame)
		s.initFrame(*f)
	}
	s.refreshFrame(*f)
	return *f
}

// refreshFrame gives f the session's present state, and no snapshot.
func (s *Session) refreshFrame(f *frame) {
	f.style, f.Snapshot = s.style(), storage.Snapshot{}
	f.env.Context, f.env.StatementTime = s.interrupter.ctx, s.received
	f.Settings, f.RepeatableRead = s.settings, s.repeatableRead()
}

func (s *Session) style() types.Style {
	v := s.settings
	return types.Style{
		Zone: v.Zone, DateOrder: v.DateOrder, DateFormat: v.DateFormat, IntervalStyle: v.IntervalStyle,
		ExtraFloatDigits: v.ExtraFloatDigits, ByteaEscape: v.ByteaOutput == "escape",
		Now: s.tx.started, Names: s.names,
	}
}
