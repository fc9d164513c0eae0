// Package subscribing tests subscriptions at work. With -postgres, which tests/replication/subscribing/run gives,
// most tests also run with PostgreSQL at each end in turn.
package subscribing

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/replication/feed"
	"github.com/pgcalf/pgcalf/replication/subscriber"
	"github.com/pgcalf/pgcalf/server"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/toast"
)

var postgres = flag.String("postgres", "", "the host:port of a PostgreSQL 16 with wal_level=logical and prepared transactions, that trusts postgres")

var patience = flag.Duration("patience", time.Minute, "how long to wait for anything")

// A node is a database of pgcalf's, on a disk that can lose power, or of PostgreSQL's.
type node struct {
	t                 *testing.T
	address, database string
	conn              *pgconn.PgConn

	disk     *vfs.Memory
	settings []string
	stop     func()
	log      logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startPgcalf(t *testing.T, values ...string) *node {
	n := &node{t: t, address: "127.0.0.1:0", database: "postgres", disk: vfs.NewMemory(), settings: append([]string{
		"wal_level=logical", "max_prepared_transactions=5", "logical_decoding_work_mem=64kB", "wal_retrieve_retry_interval=20ms", "deadlock_timeout=50ms",
	}, values...)}
	n.open()
	t.Cleanup(func() {
		if n.stop(); t.Failed() {
			log := n.log.String()
			t.Logf("the log of %s ends:\n%s", n.address, log[max(0, len(log)-3000):])
		}
	})
	return n
}

func (n *node) open() {
	logger := slog.New(slog.NewTextHandler(&n.log, nil))
	config := session.Config{Dir: "/db", FS: n.disk, Settings: settings.Defaults(), Logger: logger, Codecs: toast.NewRegistry(), Decoding: feed.Service{}}
	var err error
	for _, setting := range n.settings {
		name, value, _ := strings.Cut(setting, "=")
		config.Settings, err = config.Settings.Configure(name, value)
		must(n.t, err)
	}
	instance, err := session.Open(config)
	must(n.t, err)
	listener, err := net.Listen("tcp", n.address)
	must(n.t, err)
	subscriber.Attach(instance, false)
	s := server.New(instance, logger)
	must(n.t, s.Accept(listener, nil))
	n.address, n.stop = listener.Addr().String(), sync.OnceFunc(func() {
		s.Close()
		_ = instance.Close() // It fails after a power cut.
	})
	n.conn = n.connect()
}

// losePower keeps only what has been synced, and whatever else chance leaves.
func (n *node) losePower(random *rand.Rand) {
	n.disk.Intercept(func(vfs.Op, string) error { return errors.New("no power") })
	n.stop()
	n.disk = n.disk.Crash(random)
	n.open()
}

func usePostgres(t *testing.T) *node {
	admin := &node{t: t, address: *postgres, database: "postgres"}
	admin.conn = admin.connect()
	n := &node{t: t, address: *postgres, database: fmt.Sprint("subscribing_", rand.Uint32())}
	admin.run("create database " + n.database)
	t.Cleanup(func() { admin.run("drop database " + n.database + " (force)") })
	n.conn = n.connect()
	return n
}

func (n *node) connInfo() string {
	host, port, _ := net.SplitHostPort(n.address)
	return fmt.Sprintf("host=%s port=%s dbname=%s user=postgres sslmode=disable options=-clogical_decoding_work_mem=64kB", host, port, n.database)
}

func (n *node) connect() *pgconn.PgConn {
	conn, err := pgconn.Connect(context.Background(), n.connInfo())
	must(n.t, err)
	n.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// another returns the node with a connection of its own.
func (n *node) another() *node {
	return &node{t: n.t, address: n.address, database: n.database, conn: n.connect()}
}

// try returns the last result, a row to a line.
func (n *node) try(sql string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	defer cancel()
	results, err := n.conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		lines = append(lines, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(lines, "\n"), nil
}

func (n *node) run(statements ...string) (got string) {
	n.t.Helper()
	for _, sql := range statements {
		var err error
		if got, err = n.try(sql); err != nil {
			n.t.Fatalf("%.200s: %v", sql, err)
		}
	}
	return got
}

func (n *node) expect(sql, want string) {
	n.t.Helper()
	if got := n.run(sql); got != want {
		n.t.Fatalf("%s gives\n%.1000s\nwant\n%.1000s", sql, got, want)
	}
}

func (n *node) fails(sql, code string) {
	n.t.Helper()
	_, err := n.try(sql)
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != code {
		n.t.Fatalf("%s: got %v, want %s", sql, err, code)
	}
}

func (n *node) until(what string, holds func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(*patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatalf("still waiting for %s", what)
		}
	}
}

func (n *node) await(sql, want string) {
	n.t.Helper()
	n.until(sql+" to give "+want, func() bool { return n.run(sql) == want })
}

func (n *node) awaitLog(text string) {
	n.t.Helper()
	n.until(text+" in the log", func() bool { return strings.Contains(strings.ReplaceAll(n.log.String(), `\"`, `"`), text) })
}

// A link is a publisher and a subscriber. Its name is that of its publication, its subscription and its slot.
type link struct {
	t        *testing.T
	pub, sub *node
	name     string
	beats    int
}

const (
	fill = "insert into item select g, g %% 10, 'row ' || g from generate_series(%d, %d) g"
	// The table tally has no key, so a transaction that is applied twice shows.
	tick = "begin; insert into tally values (%d); update item set n = n + 1 where id = 1 + %[1]d %% 50; commit"
)

func newLink(t *testing.T, pub, sub *node) *link {
	l := &link{t: t, pub: pub, sub: sub, name: fmt.Sprint("link_", rand.Uint32())}
	l.both("create table beat (n int)", "create table item (id int primary key, n int, v text)", "create table tally (n int)")
	return l
}

func ownLink(t *testing.T, subscriberSettings ...string) *link {
	t.Parallel()
	return newLink(t, startPgcalf(t), startPgcalf(t, subscriberSettings...))
}

// eachWay runs a test between two instances and, if there is one, to and from PostgreSQL.
func eachWay(t *testing.T, test func(*link)) {
	t.Parallel()
	t.Run("itself", func(t *testing.T) { test(newLink(t, startPgcalf(t), startPgcalf(t))) })
	if *postgres != "" {
		t.Run("from-postgres", func(t *testing.T) { test(newLink(t, usePostgres(t), startPgcalf(t))) })
		t.Run("to-postgres", func(t *testing.T) { test(newLink(t, startPgcalf(t), usePostgres(t))) })
	}
}

func (l *link) both(statements ...string) {
	l.t.Helper()
	l.pub.run(statements...)
	l.sub.run(statements...)
}

// start publishes every table, unless the test has made the publication, and subscribes.
func (l *link) start(options string) {
	l.t.Helper()
	if l.pub.run("select count(*) from pg_publication where pubname = '"+l.name+"'") == "0" {
		l.pub.run("create publication " + l.name + " for all tables")
	}
	if options != "" {
		options = " with (" + options + ")"
	}
	l.sub.run(fmt.Sprintf("create subscription %s connection '%s' publication %[1]s%[3]s", l.name, l.pub.connInfo(), options))
	l.t.Cleanup(func() {
		l.sub.conn, l.pub.conn = l.sub.connect(), l.pub.connect()
		if l.sub.run("drop subscription if exists " + l.name); !l.t.Failed() {
			l.pub.expect("select slot_name from pg_replication_slots where database = current_database()", "")
		}
	})
}

func (l *link) subscribe(options string) {
	l.t.Helper()
	l.start(options)
	l.awaitCopies()
}

func (l *link) awaitCopies() {
	l.t.Helper()
	l.sub.await("select count(*) from pg_subscription_rel where srsubstate <> 'r'", "0")
}

func (l *link) alter(clause string) {
	l.t.Helper()
	l.sub.run("alter subscription " + l.name + " " + clause)
}

// catchUp runs statements on the publisher, and returns once all that it has committed has arrived.
func (l *link) catchUp(statements ...string) {
	l.t.Helper()
	l.beats++
	l.pub.run(append(statements, fmt.Sprintf("insert into beat values (%d)", l.beats))...)
	l.sub.await(fmt.Sprintf("select count(*) from beat where n = %d", l.beats), "1")
}

func (l *link) same(tables ...string) {
	l.t.Helper()
	l.catchUp()
	for _, table := range tables {
		sql := "select t::text from " + table + ` t order by t::text collate "C"`
		l.sub.expect(sql, l.pub.run(sql))
	}
}

// keepWriting commits small transactions on the publisher, for as long as that is up, until stop is called.
func (l *link) keepWriting() (stop func()) {
	writer, done := l.pub.another(), make(chan struct{})
	var ended sync.WaitGroup
	ended.Go(func() {
		for n := 0; ; n++ {
			select {
			case <-done:
				return
			case <-time.After(200 * time.Microsecond):
			}
			if _, err := writer.try(fmt.Sprintf(tick, n)); err != nil {
				return
			}
		}
	})
	stop = sync.OnceFunc(func() { close(done); ended.Wait() })
	l.t.Cleanup(stop)
	return stop
}
