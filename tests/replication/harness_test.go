// Package replication tests replication between instances in one process, through the public API and the wire protocol.
package replication

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

// patience ends the wait for what will never happen.
const patience = time.Minute

// A node is an instance, and a connection to it.
type node struct {
	client
	db       *pgcalf.DB
	dir      string
	settings []string
}

// A client is a connection whose faults end the test.
type client struct {
	*testing.T
	conn *pgconn.PgConn
}

// start opens an instance until the test ends, with settings written as name=value. With dir "" it is in memory.
func start(t *testing.T, dir string, settings ...string) *node {
	t.Helper()
	options := []pgcalf.Option{pgcalf.Logger(slog.New(slog.NewTextHandler(t.Output(), nil))), pgcalf.Set("fsync", "off")}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		options = append(options, pgcalf.Set(name, value))
	}
	db, err := pgcalf.Open(dir, options...)
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, db.Close()) })
	n := &node{client: client{T: t}, db: db, dir: dir, settings: settings}
	n.client = n.connect()
	return n
}

// restart closes the instance, and opens its directory again.
func (n *node) restart() *node {
	fixture.Must(n.T, n.db.Close())
	return start(n.T, n.dir, n.settings...)
}

// url listens on a free port.
func (n *node) url() string {
	url, err := n.db.Listen("127.0.0.1:0")
	fixture.Must(n.T, err)
	return url
}

// config is for a connection in process, with start-up parameters written as name=value.
func (n *node) config(parameters ...string) *pgconn.Config {
	config := &n.db.Config("postgres").ConnConfig.Config
	for _, parameter := range parameters {
		name, value, _ := strings.Cut(parameter, "=")
		config.RuntimeParams[name] = value
	}
	return config
}

func (n *node) connect(parameters ...string) client {
	return client{n.T, fixture.Connect(n.T, n.config(parameters...))}
}

// try returns the last result's rows, with | between values.
func (c client) try(sql string) (string, error) {
	ctx, cancel := context.WithTimeout(c.Context(), patience)
	defer cancel()
	results, err := c.conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return "", err
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		var values []string
		for _, value := range row {
			values = append(values, string(value))
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return strings.Join(rows, "\n"), nil
}

// run sends each statement by itself, and returns the rows of the last.
func (c client) run(statements ...string) (rows string) {
	c.Helper()
	for _, sql := range statements {
		var err error
		if rows, err = c.try(sql); err != nil {
			c.Fatalf("%s: %v", sql, err)
		}
	}
	return rows
}

func (c client) expect(sql, want string) {
	c.Helper()
	if got := c.run(sql); got != want {
		c.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

// await repeats a query until it gives some rows.
func (c client) await(sql, want string) {
	c.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		if got := c.run(sql); got == want {
			return
		} else if time.Now().After(deadline) {
			c.Fatalf("%s: still %q, want %q", sql, got, want)
		}
	}
}

func (c client) fails(sql, code string) {
	c.Helper()
	if _, err := c.try(sql); codeOf(err) != code {
		c.Errorf("%s: got %v, want SQLSTATE %s", sql, err, code)
	}
}

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}
