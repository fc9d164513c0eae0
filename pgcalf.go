// Package pgcalf is PostgreSQL 16 as a Go library. [Open] a database as you would SQLite, then reach
// it in process with [DB.SQL] or [DB.Pool], or from psql and other programs with [DB.Listen].
//
// Every connection speaks PostgreSQL's wire protocol, so drivers behave as they do with a server.
// A process may hold any number of them, and [DB.Fork] copies one at once.
//
// The package also registers a driver for [database/sql]: sql.Open("pgcalf", dir) is Open with no options,
// and closing the result closes the database.
package pgcalf

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/feed"
	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/replication/subscriber"
	"github.com/pgcalf/pgcalf/server"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/toast"
)

// ErrClosed is the error of connecting to, listening for, following or forking a database after [DB.Close].
var ErrClosed = server.ErrClosed

// DB is an open database. It is safe for concurrent use.
type DB struct {
	instance *session.Instance
	standby  *standby.Standby // nil unless it was opened in recovery
	server   *server.Server
	config   *pgxpool.Config
	sql      *sql.DB
	close    func() error
	closing  atomic.Bool
}

// Open opens the database in dir, creating it if need be and recovering it after a crash. With dir
// "" everything is kept in memory, and is gone after [DB.Close]. A directory that has a file named
// standby.signal is opened as a standby, which follows primary_conninfo until [DB.Promote].
func Open(dir string, options ...Option) (*DB, error) {
	config := session.Config{Dir: dir, Settings: settings.Defaults(), Logger: slog.Default(), Codecs: toast.NewRegistry(), Decoding: feed.Service{}}
	for _, option := range options {
		if err := option.apply(&config); err != nil {
			return nil, fmt.Errorf("pgcalf: %w", err)
		}
	}
	client, err := clientConfig()
	if err != nil {
		return nil, fmt.Errorf("pgcalf: %w", err)
	}
	instance, recovery, err := standby.Open(config, recoveryPlan)
	if err != nil {
		return nil, fmt.Errorf("pgcalf: %w", err)
	}
	subscriber.Attach(instance, false)
	db := newDB(instance, client, config.Logger)
	db.standby = recovery
	return db, nil
}

// Fork returns an independent copy of db and all its SQL databases, with exactly what had been
// committed at one instant. Other connections may be writing. The two share what neither has
// changed, so the cost does not grow with the data.
//
// The copy has db's options, which [Set] and [Logger] can change. It is kept in memory, and is gone after its
// own [DB.Close]. They may be closed in any order; a directory can be opened again once its forks are closed too.
func (db *DB) Fork(options ...Option) (*DB, error) {
	config := db.instance.Config()
	for _, option := range options {
		if !option.forForks {
			return nil, errors.New("pgcalf: Fork takes only the options Set and Logger")
		}
		if err := option.apply(&config); err != nil {
			return nil, fmt.Errorf("pgcalf: %w", err)
		}
	}
	instance, err := db.instance.Fork(config)
	if pgerr.Is(err, pgerr.AdminShutdown) {
		err = ErrClosed
	}
	if err != nil {
		return nil, fmt.Errorf("pgcalf: %w", err)
	}
	subscriber.Attach(instance, true)
	return newDB(instance, db.config.Copy(), config.Logger), nil
}

// newDB serves an instance, and points the client's configuration at it.
func newDB(instance *session.Instance, client *pgxpool.Config, logger *slog.Logger) *DB {
	db := &DB{instance: instance, server: server.New(instance, logger), config: client}
	client.ConnConfig.DialFunc = func(context.Context, string, string) (net.Conn, error) { return db.server.Dial() }
	db.sql = stdlib.OpenDB(*db.config.ConnConfig)
	db.close = sync.OnceValue(func() error {
		db.closing.Store(true)
		db.server.Close()
		_ = db.sql.Close() // It can only report that its connections have ended.
		db.standby.Close()
		return db.instance.Close()
	})
	return db
}

// clientConfig is for dialling in process, whatever the PG* environment variables say.
func clientConfig() (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(connectionURL("localhost:5432",
		"sslmode=disable&sslnegotiation=postgres&sslrootcert=&target_session_attrs=any&channel_binding=disable&connect_timeout=0"))
	if err != nil {
		return nil, err
	}
	clear(config.ConnConfig.RuntimeParams)
	config.ConnConfig.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	return config, nil
}

// SQL returns the database's handle for [database/sql], whose connections stay in process. Every
// call returns the same handle, which [DB.Close] closes.
func (db *DB) SQL() *sql.DB { return db.sql }

// Config returns a new pgx configuration whose connections stay in process and go to one of the
// databases that CREATE DATABASE makes. Give it to [pgxpool.NewWithConfig], or its ConnConfig to
// pgx.ConnectConfig or [stdlib.OpenDB]. [DB.SQL] and [DB.Pool] go to the database postgres.
func (db *DB) Config(database string) *pgxpool.Config {
	config := db.config.Copy()
	config.ConnConfig.Database = database
	return config
}

// Pool returns a new pgx pool whose connections stay in process. The caller closes it.
func (db *DB) Pool(ctx context.Context) (*pgxpool.Pool, error) {
	pool, err := pgxpool.NewWithConfig(ctx, db.config.Copy())
	if err != nil {
		return nil, fmt.Errorf("pgcalf: %w", err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("pgcalf: %w", err)
	}
	return pool, nil
}

// Reload reads postgresql.conf and postgresql.auto.conf again, as pg_reload_conf does. Sessions take the
// new values before their next statement. If a line is wrong, the error names it and nothing changes.
func (db *DB) Reload() error {
	if err := db.instance.Reload(); err != nil {
		return fmt.Errorf("pgcalf: %w", err)
	}
	return nil
}

// Close ends every connection, rolls back their transactions, writes a checkpoint if the database
// has a directory, and waits for every goroutine. Later calls return the same result.
func (db *DB) Close() error { return db.close() }
