// Package session runs one connection's statements: its transaction, settings, prepared statements
// and portals. It knows the order of the protocol's steps, but none of its bytes.
//
// Invariants:
//   - One goroutine drives a Session; others may only cancel it, through the Instance.
//   - A statement locks its relations, then reads the catalog, then takes its snapshot.
//   - Parse trees, bound statements and plans are immutable and shared by every session. Each use
//     first checks that the names they looked up still mean the same relations.
//   - A session or background work enters a database under the lock of its entrance. Copying, renaming
//     and dropping take that lock, and then wait for the users inside to leave.
//   - After any error, the caller calls Abort. A panic in a statement is such an error.
//
// This package is internal to pgcalf; its API may change.
package session

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/archive"
	"github.com/pgcalf/pgcalf/session/autovacuum"
	"github.com/pgcalf/pgcalf/session/configuration"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/session/senders"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// Config is what an instance is opened with.
type Config struct {
	Dir      string // "" keeps everything in memory
	FS       vfs.FS // nil is the operating system's
	Settings *settings.Values
	Logger   *slog.Logger
	Codecs   *toast.Registry
	Decoding Decoding
	// IgnoreFiles leaves the configuration files in Dir unread.
	IgnoreFiles bool
	// Recover leaves the directory in recovery, which the caller then runs.
	Recover bool

	functions []*expr.Func // of the program
}

// Instance is what the sessions of all databases share.
type Instance struct {
	config        Config // with the settings as they were at first
	configuration *configuration.Store
	engine        *storage.Engine
	shared        *catalog.Catalog // the list of databases
	workers       *executor.Workers

	processes        activity.Processes
	vacuums          activity.Vacuums
	autovacuum       *autovacuum.Launcher
	sharedAutovacuum *autovacuum.Database

	statements       activity.Statements
	countsStatements atomic.Bool

	archiver      *archive.Archiver
	archiverReset atomic.Int64 // in microseconds

	subscriber  atomic.Pointer[ddl.Subscriber] // set while a standby may already be promoted
	subscribing activity.Subscriptions
	originUsers originUsers

	senders     senders.Registry
	recovery    Recovery // nil unless it was opened in recovery
	refusal     atomic.Pointer[pgerr.Error]
	exports     exports
	logBaseline atomic.Pointer[logBaseline]

	databases struct {
		sync.Mutex
		open map[types.OID]*database
	}

	mu       sync.Mutex
	sessions map[int32]*Session // by process id
	places   places
}

// Open opens the storage and loads the catalog.
func Open(config Config) (*Instance, error) {
	dir := config.Dir
	if config.IgnoreFiles {
		dir = ""
	}
	store, err := configuration.Open(config.FS, dir, config.Settings)
	if err != nil {
		return nil, err
	}
	config.Settings = store.State().Values
	if err := checkReplication(config.Settings); err != nil {
		return nil, err
	}
	engine, err := storage.Open(storage.Options{
		Dir: config.Dir, FS: config.FS, Fsync: config.Settings.Fsync, MaxLogSize: int64(config.Settings.MaxWalSize), Logger: config.Logger,
		CacheSize: int64(config.Settings.SharedBuffers), CheckpointTimeout: config.Settings.CheckpointTimeout,
		Retention: retention(config.Settings), Logical: config.Settings.Replication.WalLevel == settings.WalLogical, Inspect: config.IgnoreFiles,
		Recover: config.Recover,
	})
	if err != nil {
		return nil, err
	}
	in := newInstance(config, store, engine)
	if err := in.load(); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	in.lookAfterTheRest()
	return in, nil
}

func newInstance(config Config, store *configuration.Store, engine *storage.Engine) *Instance {
	in := &Instance{config: config, configuration: store, engine: engine, workers: executor.NewWorkers(), sessions: map[int32]*Session{}}
	in.databases.open = map[types.OID]*database{}
	in.autovacuum = autovacuum.NewLauncher(config.Settings, config.Logger, &in.processes)
	in.senders.Configure(in.synchronousStandbys)
	in.resetLogStats()
	in.archiverReset.Store(in.logBaseline.Load().at.UnixMicro())
	in.archiver = archive.Start(engine, config.FS, config.Dir, config.Settings.Archive, config.Logger)
	return in
}

// load reads the list of databases, and checks the settings against the default one.
func (in *Instance) load() (err error) {
	if in.shared, err = catalog.Open(in.engine.Database(storage.SharedDatabase), catalog.SharedBuiltin()); err != nil {
		return err
	}
	if err := in.applyInitialLocale(); err != nil {
		return err
	}
	listed := in.shared.Snapshot().Database(catalog.DefaultDatabaseOID)
	if listed == nil {
		return nil
	}
	d, err := in.open(listed)
	if err != nil {
		return err
	}
	return checkCompression(in.config.Settings, d.catalog.Snapshot())
}

// Close stops autovacuum and closes the storage. Every session must have been closed.
func (in *Instance) Close() error {
	if subscriber := in.subscriber.Load(); subscriber != nil {
		(*subscriber).Close()
	}
	in.autovacuum.Close()
	in.archiver.Close()
	return in.engine.Close()
}

// Login is what a client says when it connects.
type Login struct {
	User, Database string
	Settings       []Parameter
	Client         netip.AddrPort // zero unless it came over TCP
	Replication    ReplicationMode
	// Authenticated, unless nil, is the role as it was when the client proved to be User.
	Authenticated *catalog.Role
}

// Parameter is a setting's name and value.
type Parameter struct{ Name, Value string }

// Connect starts a session. When ctx ends, its statement is cancelled with ctx's cause.
func (in *Instance) Connect(ctx context.Context, login Login, client Client) (_ *Session, err error) {
	if err := in.Accepting(); err != nil {
		return nil, err
	}
	role, err := in.roleFor(login)
	if err != nil {
		return nil, err
	}
	configured := in.configuration.State()
	values := loggedInAs(role, configured.Values)
	for _, p := range login.Settings {
		if values, err = values.Give(p.Name, p.Value, settings.Origin{Source: settings.FromClient}); err != nil {
			return nil, err
		}
	}
	name := catalog.ClipName(login.Database, catalog.MaxNameLength)
	if login.Replication == PhysicalReplication {
		name = ""
	}
	u, err := in.enterFor(ctx, login, role, name)
	if err != nil {
		return nil, err
	}
	by := catalog.Authority{Shared: in.shared.Snapshot(), Role: role.OID, Database: u.database.oid}
	values = in.withDefaults(values, role, by, u.database.catalog.Snapshot())
	if err = checkSettingsOf(login, by); err == nil && login.Replication != PhysicalReplication {
		err = checkCompression(values, u.database.catalog.Snapshot())
	}
	if err == nil {
		values, err = startingRole(by, values)
	}
	if err != nil {
		u.leave()
		return nil, err
	}
	if u.givePlaceBack, err = in.takePlace(role, u.database.oid, login.Replication); err != nil {
		u.leave()
		return nil, err
	}
	s := newSession(in, u, client, values)
	s.configured = configured
	s.identity.User, s.identity.Database, s.identity.DatabaseOID = login.User, name, u.database.oid
	s.appear(login)
	s.dropOrphans()
	in.register(s)
	return s, nil
}

func (in *Instance) register(s *Session) {
	var secret [4]byte
	_, _ = rand.Read(secret[:]) // It never fails.
	s.secret = int32(binary.BigEndian.Uint32(secret[:]))
	in.mu.Lock()
	defer in.mu.Unlock()
	in.sessions[s.identity.PID] = s
}

func (in *Instance) unregister(s *Session) {
	in.mu.Lock()
	defer in.mu.Unlock()
	delete(in.sessions, s.identity.PID)
}

// Cancel stops the statement that a session is running, if the secret is that session's.
func (in *Instance) Cancel(pid, secret int32) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if s := in.sessions[pid]; s != nil && s.secret == secret {
		s.interrupter.interrupt(activity.Canceled("user request"))
	}
}

// Processes returns the list of sessions and workers.
func (in *Instance) Processes() *activity.Processes { return &in.processes }

// Engine returns the storage.
func (in *Instance) Engine() *storage.Engine { return in.engine }
