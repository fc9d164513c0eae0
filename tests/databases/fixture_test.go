// Package databases_test tests several databases and forks among concurrent sessions and across
// restarts, and the figures of the log and the cache.
package databases_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An instance is closed with its test, if not before.
type instance struct {
	*pgcalf.DB
	t *testing.T
}

func open(t *testing.T, dir string, options ...pgcalf.Option) instance {
	t.Helper()
	db, err := pgcalf.Open(dir, options...)
	must(t, err)
	return adopt(t, db)
}

func adopt(t *testing.T, db *pgcalf.DB) instance {
	t.Helper()
	t.Cleanup(func() { must(t, db.Close()) })
	return instance{db, t}
}

func (in instance) fork() instance {
	in.t.Helper()
	db, err := in.Fork()
	must(in.t, err)
	return adopt(in.t, db)
}

type session struct {
	*pgconn.PgConn
	t *testing.T
}

func (in instance) dial(database string) (session, error) {
	conn, err := pgconn.ConnectConfig(in.t.Context(), &in.Config(database).ConnConfig.Config)
	if err == nil {
		in.t.Cleanup(session{conn, in.t}.close)
	}
	return session{conn, in.t}, err
}

func (in instance) connect(database string) session {
	in.t.Helper()
	s, err := in.dial(database)
	must(in.t, err)
	return s
}

// run runs statements in a session of their own, and returns the last value.
func (in instance) run(database string, statements ...string) string {
	in.t.Helper()
	s := in.connect(database)
	defer s.close()
	return s.run(statements...)
}

func (s session) close() { _ = s.Close(context.Background()) } // The server may have ended it.

// try returns the first value of the last result, if that has one.
func (s session) try(sql string) (string, error) {
	results, err := s.Exec(s.t.Context(), sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func (s session) run(statements ...string) (value string) {
	s.t.Helper()
	for _, sql := range statements {
		var err error
		if value, err = s.try(sql); err != nil {
			s.t.Errorf("%s: %v", sql, err)
		}
	}
	return value
}

// outcome is the SQLSTATE of a statement, which is "" if it succeeds.
func (s session) outcome(sql string) string {
	_, err := s.try(sql)
	return codeOf(err)
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// herd makes a table with an index and TOASTed values, which census sums up.
const (
	herd = `CREATE TABLE calf (id int PRIMARY KEY, weight int, story text);
		ALTER TABLE calf ALTER story SET STORAGE EXTERNAL;
		INSERT INTO calf SELECT g, 1, CASE WHEN g <= 3 THEN repeat('moo', 5000) END FROM generate_series(1, 5000) g`
	census = `SELECT concat_ws(' ', count(*), sum(weight), sum(length(story)), (SELECT weight FROM calf WHERE id = 7)) FROM calf`
	whole  = "5000 5000 45000 1"

	listing = "SELECT string_agg(datname, ' ' ORDER BY datname) FROM pg_database"
)
