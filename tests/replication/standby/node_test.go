package standby

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/replication/feed"
	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/server"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/toast"
)

const (
	directory = "/db"
	// patience only keeps a test that fails from hanging.
	patience = time.Minute
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// A node is a server, with a connection of its own.
type node struct {
	*client
	t        *testing.T
	fs       *vfs.Memory
	instance *session.Instance
	standby  *standby.Standby
	server   *server.Server // nil while it is stopped
	port     int

	mu  sync.Mutex
	log bytes.Buffer
}

func (n *node) Write(line []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.log.Write(line)
}

func (n *node) logged() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.log.String()
}

func (n *node) awaitLog(text string) {
	n.t.Helper()
	eventually(n.t, text, func() bool { return strings.Contains(n.logged(), text) })
}

func newNode(t *testing.T, lines ...string) *node {
	n := &node{t: t, fs: vfs.NewMemory()}
	must(t, vfs.MakeDurableDir(n.fs, path.Join(directory, "pg_wal")))
	n.put("postgresql.conf", []byte("wal_retrieve_retry_interval = 5ms\nmax_prepared_transactions = 4\n"+strings.Join(lines, "\n")))
	t.Cleanup(func() {
		if _ = n.close(); t.Failed() { // The tests that care about it stop the node themselves.
			t.Logf("log of port %d:\n%s", n.port, n.logged())
		}
	})
	return n
}

func (n *node) put(name string, data []byte) {
	name = path.Join(directory, name)
	must(n.t, errors.Join(vfs.WriteFile(n.fs, name, data), n.fs.SyncDir(path.Dir(name))))
}

func (n *node) list(dir string) []string {
	names, err := n.fs.List(path.Join(directory, dir))
	must(n.t, err)
	return names
}

// primary starts a new server, with lines of postgresql.conf.
func primary(t *testing.T, lines ...string) *node {
	t.Parallel()
	return newNode(t, lines...).start()
}

// backUp returns a copy that has not been started.
func (n *node) backUp(withLog bool, lines ...string) *node {
	backup, err := n.instance.Engine().BeginBackup(true)
	must(n.t, err)
	label, err := backup.Finish("test")
	must(n.t, err)
	copied, files := newNode(n.t, lines...), slices.Concat(backup.Data, []storage.BackupFile{label, backup.Manifest})
	if withLog {
		files = slices.Concat(files, backup.Histories(), backup.Log())
	}
	for _, file := range files {
		var data bytes.Buffer
		must(n.t, file.Copy(&data))
		copied.put(file.Name, data.Bytes())
	}
	must(n.t, backup.Close())
	return copied
}

func (n *node) connInfo() string {
	return fmt.Sprintf("host=127.0.0.1 port=%d user=postgres sslmode=disable", n.port)
}

// newStandby starts one from a backup.
func (n *node) newStandby(lines ...string) *node { return n.backUp(true, lines...).startAfter(n) }

// startAfter starts a stopped node as another's standby.
func (n *node) startAfter(upstream *node) *node {
	n.put(standby.SignalFile, nil)
	n.put("postgresql.auto.conf", fmt.Appendf(nil, "primary_conninfo = '%s'\n", upstream.connInfo()))
	return n.start()
}

func (n *node) follow(upstream *node) { n.configure("primary_conninfo", upstream.connInfo()) }

func (n *node) configure(name, value string) {
	n.t.Helper()
	n.run("ALTER SYSTEM SET %s = '%s'", name, value)
	must(n.t, n.instance.Reload())
}

func (n *node) start() *node {
	n.t.Helper()
	must(n.t, n.open(standby.Plan{}))
	if n.instance.Accepting() == nil {
		n.client = n.connect("postgres")
	}
	return n
}

func (n *node) open(plan standby.Plan) (err error) {
	config := session.Config{
		Dir: directory, FS: n.fs, Settings: settings.Defaults(), Logger: slog.New(slog.NewTextHandler(n, nil)), Codecs: toast.NewRegistry(), Decoding: feed.Service{},
	}
	if n.instance, n.standby, err = standby.Open(config, func(*session.Instance) (standby.Plan, error) { return plan, nil }); err != nil {
		return err
	}
	n.server = server.New(n.instance, config.Logger)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	n.port = listener.Addr().(*net.TCPAddr).Port
	return n.server.Accept(listener, nil)
}

func (n *node) close() error {
	if n.server == nil {
		return nil
	}
	n.server.Close()
	n.standby.Close()
	n.server = nil
	return n.instance.Close()
}

func (n *node) stop() *node {
	n.t.Helper()
	must(n.t, n.close())
	return n
}

// crash cuts the power. With a nil source nothing that was not synced survives.
func (n *node) crash(random *rand.Rand) *node {
	n.fs.Intercept(func(vfs.Op, string) error { return syscall.EIO })
	after := n.fs.Crash(random)
	_ = n.close() // It has no disk any more.
	n.fs = after
	return n
}

// catchUp returns once the node has replayed all that a primary has logged.
func (n *node) catchUp(primary *node) {
	n.t.Helper()
	n.await(fmt.Sprintf("SELECT pg_last_wal_replay_lsn() >= '%s'", primary.flush()), "t")
}

// flush returns the end of a primary's log, which is then durable.
func (n *node) flush() string {
	end := n.instance.Engine().LSN()
	must(n.t, n.instance.Engine().Log().Flush(end))
	return wal.FormatLSN(end)
}

// agrees compares the answers of a standby that has caught up with its primary's.
func (n *node) agrees(primary *node, queries ...string) {
	n.t.Helper()
	n.catchUp(primary)
	for _, query := range queries {
		n.want(query, primary.run("%s", query))
	}
}

func (n *node) check() {
	n.t.Helper()
	_, err := n.instance.Check(n.t.Context(), func(problem error) { n.t.Error(problem) })
	must(n.t, err)
}

// awaitReplayWait returns once replay waits for an event.
func (n *node) awaitReplayWait(event string) {
	n.t.Helper()
	n.await("SELECT wait_event FROM pg_stat_activity WHERE backend_type = 'startup'", event)
}

type client struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func (n *node) dial(options string) (*client, error) {
	conn, err := pgconn.Connect(n.t.Context(), n.connInfo()+" "+options)
	if err != nil {
		return nil, err
	}
	n.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return &client{n.t, conn}, nil
}

func (n *node) connect(database string) *client {
	n.t.Helper()
	c, err := n.dial("dbname=" + database)
	must(n.t, err)
	return c
}

// try returns the rows of the last statement, with | between values and a space between rows.
func (c *client) try(format string, args ...any) (string, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	results, err := c.conn.Exec(ctx, fmt.Sprintf(format, args...)).ReadAll()
	if err != nil {
		return "", err
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(rows, " "), nil
}

func (c *client) run(format string, args ...any) string {
	c.t.Helper()
	rows, err := c.try(format, args...)
	if err != nil {
		c.t.Fatalf("%s: %v", fmt.Sprintf(format, args...), err)
	}
	return rows
}

func (c *client) want(query, want string) {
	c.t.Helper()
	if got := c.run("%s", query); got != want {
		c.t.Errorf("%s\n got: %.500s\nwant: %.500s", query, got, want)
	}
}

func (c *client) await(query, want string) {
	c.t.Helper()
	eventually(c.t, query+" to give "+want, func() bool { return c.run("%s", query) == want })
}

// fails looks for the text in the error's severity, code, message and detail, in that order.
func (c *client) fails(query, want string) {
	c.t.Helper()
	_, err := c.try("%s", query)
	wantError(c.t, query, err, want)
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	got := fmt.Sprint(err)
	if report, ok := errors.AsType[*pgconn.PgError](err); ok {
		got = strings.Join([]string{report.Severity, report.Code, report.Message, report.Detail}, " ")
	}
	if !strings.Contains(got, want) {
		t.Errorf("%s\n got: %s\nwant: %s", what, got, want)
	}
}

// ended waits for the error that ends an idle session.
func (c *client) ended(want string) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	wantError(c.t, "the end of a session", c.conn.WaitForNotification(ctx), want)
}

// launch runs a query in the background.
func (c *client) launch(query string) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := c.try("%s", query)
		done <- err
	}()
	return done
}
