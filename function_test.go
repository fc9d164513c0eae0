package pgcalf_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgcalf/pgcalf"
)

func ExampleFunction() {
	slugify := func(title string) string { return strings.Join(strings.Fields(strings.ToLower(title)), "-") }
	db, err := pgcalf.Open("", pgcalf.Function("slugify", slugify, pgcalf.Immutable))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var slug string
	if err := db.SQL().QueryRow("SELECT slugify($1)", "A Calf  Is Born").Scan(&slug); err != nil {
		log.Fatal(err)
	}
	fmt.Println(slug)
	// Output: a-calf-is-born
}

func openWithFunctions(t *testing.T, dir string, options ...pgcalf.Option) *pgcalf.DB {
	t.Helper()
	db, err := pgcalf.Open(dir, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// checkOutcomes takes statements, each followed by its first value, "" for no rows, or its SQLSTATE.
func checkOutcomes(t *testing.T, db *pgcalf.DB, steps ...string) {
	t.Helper()
	conn, err := pgx.ConnectConfig(t.Context(), db.Config("postgres").ConnConfig)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(context.Background())
	for ; len(steps) > 0; steps = steps[2:] {
		var got string
		results, err := conn.PgConn().Exec(t.Context(), steps[0]).ReadAll()
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
			got = failure.Code
		} else if err != nil {
			t.Fatal(err)
		} else if rows := results[len(results)-1].Rows; len(rows) > 0 {
			got = string(rows[0][0])
		}
		if got != steps[1] {
			t.Errorf("%s: got %q (%v), want %q", steps[0], got, err, steps[1])
		}
	}
}

func same[T any](v T) T { return v }

func TestFunctionConvertsValues(t *testing.T) {
	db := openWithFunctions(t, "",
		pgcalf.Function("same", same[string]), pgcalf.Function("same", same[bool]), pgcalf.Function("same", same[[]byte]),
		pgcalf.Function("same", same[time.Time]), pgcalf.Function("same", same[float64]), pgcalf.Function("same", same[*int]),
		pgcalf.Function("small", same[uint8]), pgcalf.Function("single", same[float32]),
		pgcalf.Function("fallback", func(v *string, other string) string { return fmt.Sprintf("%t %s", v == nil, other) }),
		pgcalf.Function("twice", func(n int) int { return 2 * n }, pgcalf.Immutable, pgcalf.ParallelSafe))
	checkOutcomes(t, db,
		`SELECT same('é')`, "é", `SELECT same(true)`, "t", `SELECT same('\x00ff'::bytea)`, `\x00ff`,
		`SELECT same(1.5)`, "1.5", `SELECT single(0.25)`, "0.25", `SELECT pg_typeof(same(1::bigint))`, "bigint",
		`SELECT same(NULL::bigint) IS NULL AND same(NULL::text) IS NULL`, "t",
		`SELECT bool_and(same(v) = v) FROM unnest('{1969-12-31 23:59:59.999999, 4000-01-01 BC, 294000-01-01}'::timestamptz[]) v`, "t",
		`SELECT same('infinity'::timestamptz)`, "22008", `SELECT small('255')`, "255", `SELECT small('256')`, "22003",
		`SELECT fallback(NULL, 'x')`, "true x", `SELECT fallback('a', NULL) IS NULL`, "t",
		`SELECT sum(twice(n)) FROM generate_series(1, 5000) n`, "25005000",
		`SELECT concat(provolatile, proparallel, proisstrict, ' ', oid::regprocedure) FROM pg_proc WHERE proname = 'twice'`, "ist twice(bigint)",
		`SELECT concat(provolatile, proparallel, proisstrict) FROM pg_proc WHERE proname = 'fallback'`, "vuf",
		`DROP FUNCTION twice`, "2BP01", `ALTER FUNCTION twice STABLE`, "0A000", `ALTER FUNCTION twice RENAME TO thrice`, "0A000")
	fork, err := db.Fork()
	if err != nil {
		t.Fatal(err)
	}
	defer fork.Close()
	checkOutcomes(t, fork, `SELECT pg_catalog.twice(4)`, "8")
}

func TestFunctionFailsOnlyItsStatement(t *testing.T) {
	db := openWithFunctions(t, "",
		pgcalf.Function("fails", func() (int, error) { return 0, errors.New("no\x00\xff") }),
		pgcalf.Function("coded", func() (int, error) { return 0, fmt.Errorf("wrapped: %w", &pgconn.PgError{Code: "22023"}) }),
		pgcalf.Function("panics", func() int { panic("lost") }),
		pgcalf.Function("garbled", func() string { return "\xff" }),
		pgcalf.Function("huge", func() uint64 { return math.MaxUint64 }),
		pgcalf.Function("late", func() time.Time { return time.Unix(1<<60, 0) }),
		pgcalf.Function("waits", func(ctx context.Context) (bool, error) { <-ctx.Done(); return false, ctx.Err() }))
	checkOutcomes(t, db, `SELECT fails()`, "38000", `SELECT coded()`, "22023", `SELECT panics()`, "38000", `SELECT garbled()`, "22021",
		`SELECT huge()`, "22003", `SELECT late()`, "22008", `SELECT 1`, "1", `SET statement_timeout = 20`, "", `SELECT waits()`, "57014")
}

func TestFunctionThatIsWrongFailsOpen(t *testing.T) {
	for name, options := range map[string][]pgcalf.Option{
		"no function": {pgcalf.Function("f", 1)},
		"nil":         {pgcalf.Function("f", (func() int)(nil))},
		"no result":   {pgcalf.Function("f", func() {})},
		"only error":  {pgcalf.Function("f", func() error { return nil })},
		"variadic":    {pgcalf.Function("f", func(...byte) int { return 0 })},
		"named type":  {pgcalf.Function("f", same[time.Duration])},
		"no name":     {pgcalf.Function("", same[int])},
		"built in":    {pgcalf.Function("lower", same[int])},
		"trait":       {pgcalf.Function("f", same[int], 0)},
		"twice":       {pgcalf.Function("f", same[int]), pgcalf.Function("f", same[*int64])},
	} {
		if db, err := pgcalf.Open("", options...); err == nil {
			t.Errorf("%s: opened", name)
			_ = db.Close()
		}
	}
}

func TestFunctionThatALaterOpenLacks(t *testing.T) {
	dir, shout := t.TempDir(), pgcalf.Function("shout", strings.ToUpper, pgcalf.Immutable)
	reopen := func(options []pgcalf.Option, steps ...string) {
		t.Helper()
		db := openWithFunctions(t, dir, options...)
		checkOutcomes(t, db, steps...)
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
	}
	reopen([]pgcalf.Option{shout},
		`CREATE TABLE a (name text, loud text DEFAULT shout('x')); CREATE TABLE b (name text CHECK (shout(name) <> ''));
		CREATE TABLE c (name text); CREATE INDEX c_loud ON c (shout(name)); INSERT INTO c VALUES ('moo');
		CREATE VIEW v AS SELECT shout(name), s FROM c, shout('y') s`, "")
	reopen([]pgcalf.Option{pgcalf.Function("first", same[int]), shout},
		`SELECT shout || s FROM v`, "MOOY", `INSERT INTO a (name) VALUES ('a') RETURNING loud`, "X",
		`SELECT pg_get_indexdef('c_loud'::regclass, 1, true)`, "shout(name)")
	reopen([]pgcalf.Option{pgcalf.Function("shout", func(s string) int { return len(s) }, pgcalf.Immutable)},
		`INSERT INTO a (name) VALUES ('a') RETURNING loud`, "1")
	reopen(nil,
		`SELECT * FROM v`, "42883", `INSERT INTO a (name) VALUES ('a')`, "42883", `INSERT INTO b VALUES ('b')`, "42883", `INSERT INTO c VALUES ('c')`, "42883",
		`SELECT name FROM c`, "moo", `SELECT count(*) FROM a`, "2",
		`DROP VIEW v`, "", `DROP INDEX c_loud`, "", `ALTER TABLE a ALTER loud DROP DEFAULT`, "", `ALTER TABLE b DROP CONSTRAINT b_name_check`, "",
		`INSERT INTO a (name) VALUES ('a'); INSERT INTO b VALUES ('b'); INSERT INTO c VALUES ('c')`, "")
}

func TestExtensionOutlastsARestart(t *testing.T) {
	dir := t.TempDir()
	db := openWithFunctions(t, dir)
	checkOutcomes(t, db, `CREATE SCHEMA kit; CREATE EXTENSION "uuid-ossp"; CREATE EXTENSION pgcrypto; DROP EXTENSION "uuid-ossp"`, "",
		`CREATE EXTENSION "uuid-ossp" SCHEMA kit; DROP EXTENSION pgcrypto; CREATE TABLE t (id uuid DEFAULT kit.uuid_generate_v4())`, "")
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	checkOutcomes(t, openWithFunctions(t, dir), `INSERT INTO t DEFAULT VALUES RETURNING substr(id::text, 15, 1)`, "4",
		`SELECT uuid_nil()`, "42883", `SELECT digest('', 'md5')`, "42883", `DROP EXTENSION "uuid-ossp"`, "2BP01")
}

func TestCallByTheExtendedProtocol(t *testing.T) {
	db := openWithFunctions(t, "")
	checkOutcomes(t, db, `CREATE TABLE t (n int); CREATE PROCEDURE keep(n int, INOUT total bigint, OUT word text) LANGUAGE plpgsql AS $$
		BEGIN INSERT INTO t VALUES (n); COMMIT; INSERT INTO t VALUES (100); ROLLBACK; total := total + (SELECT sum(t.n) FROM t); word := 'kept'; END $$`, "")
	for i, want := range []int64{11, 13} {
		var total int64
		var word string
		if err := db.SQL().QueryRow(`CALL keep($1, $2, NULL)`, i+1, 10).Scan(&total, &word); err != nil || total != want || word != "kept" {
			t.Fatalf("got %d, %q, %v", total, word, err)
		}
	}
}

func TestCallThatCommitsKeepsItsNamedPortal(t *testing.T) {
	db := openWithFunctions(t, "")
	checkOutcomes(t, db, `CREATE PROCEDURE p(OUT n int) LANGUAGE plpgsql AS 'BEGIN COMMIT; n := 7; END'`, "")
	conn, err := pgconn.ConnectConfig(t.Context(), &db.Config("postgres").ConnConfig.Config)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(context.Background())
	wire := conn.Frontend()
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Parse{Query: "CALL p(NULL)"}, &pgproto3.Bind{DestinationPortal: "named"}, &pgproto3.Execute{Portal: "named"}, &pgproto3.Sync{},
	} {
		wire.Send(message)
	}
	var got string
	for err = wire.Flush(); err == nil; {
		var message pgproto3.BackendMessage
		switch message, err = wire.Receive(); message := message.(type) {
		case *pgproto3.DataRow:
			got += string(message.Values[0])
		case *pgproto3.CommandComplete:
			got += " " + string(message.CommandTag)
		case *pgproto3.ReadyForQuery:
			if got != "7 CALL" {
				t.Fatalf("got %q", got)
			}
			return
		}
	}
	t.Fatal(err)
}
