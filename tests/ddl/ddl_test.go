// Package ddl_test tests what a script on one connection cannot: DDL among other sessions, and
// across a restart.
package ddl_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pgcalf/pgcalf"
)

type database struct {
	*pgcalf.DB
	pool *pgxpool.Pool
	t    *testing.T
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) database {
	db, err := pgcalf.Open(dir)
	must(t, err)
	pool, err := db.Pool(t.Context())
	must(t, err)
	return database{db, pool, t}
}

func (db database) close() {
	db.pool.Close()
	must(db.t, db.Close())
}

// try runs statements that may fail with the given SQLSTATEs, and reports whether they succeeded.
func (db database) try(sql string, codes ...string) bool {
	db.t.Helper()
	_, err := db.pool.Exec(db.t.Context(), sql)
	for _, code := range codes {
		if err != nil && strings.Contains(err.Error(), "SQLSTATE "+code) {
			return false
		}
	}
	if err != nil {
		db.t.Errorf("%s: %v", sql, err)
	}
	return err == nil
}

func (db database) expect(sql, want string) {
	db.t.Helper()
	var got string
	if err := db.pool.QueryRow(db.t.Context(), "SELECT ("+sql+")::text").Scan(&got); err != nil || got != want {
		db.t.Errorf("%s: got %q, %v; want %q", sql, got, err, want)
	}
}

func together(sessions int, f func(session int)) {
	var group sync.WaitGroup
	for session := range sessions {
		group.Go(func() { f(session) })
	}
	group.Wait()
}

func TestOneCreatorWins(t *testing.T) {
	db := open(t, "")
	defer db.close()
	together(4, func(session int) {
		for i := range 20 {
			db.try(fmt.Sprintf("CREATE TABLE t%d AS SELECT %d AS creator", i, session), "42P07")
			db.try(fmt.Sprintf("CREATE INDEX ON t%d (creator)", i))
		}
	})
	db.expect("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'", "20")
	db.expect("SELECT count(DISTINCT indexname) FROM pg_indexes", "80")
	db.expect("SELECT count(*) FROM t19", "1")
}

func TestNothingOutlivesWhatItNeeds(t *testing.T) {
	db := open(t, "")
	defer db.close()
	statements := []string{
		"CREATE SCHEMA IF NOT EXISTS s",
		"CREATE TABLE IF NOT EXISTS s.t (a int PRIMARY KEY, b text)",
		"CREATE OR REPLACE VIEW v AS SELECT a FROM s.t",
		"CREATE INDEX ON s.t (b)",
		"INSERT INTO s.t VALUES (1, 'x')",
		"SELECT * FROM v",
		"SELECT pg_total_relation_size(oid), pg_get_viewdef(oid), pg_get_indexdef(oid) FROM pg_class WHERE oid >= 16384",
		"TRUNCATE s.t",
		"VACUUM",
		"DROP INDEX IF EXISTS s.t_b_idx",
		"DROP SCHEMA IF EXISTS s CASCADE",
	}
	together(4, func(session int) {
		for i := range 66 {
			db.try(statements[(i+3*session)%len(statements)], "3F000", "42P01", "23505", "40P01")
		}
	})
	db.try("DROP SCHEMA IF EXISTS s CASCADE")
	db.expect("SELECT count(*) FROM pg_class WHERE oid >= 16384", "0")
}

func TestRestart(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	db.try(`CREATE SCHEMA s; DROP SCHEMA public; CREATE ACCESS METHOD m TYPE COMPRESSION HANDLER zstd;
		CREATE TABLE s.t (a int PRIMARY KEY CHECK (a > 0), b text COMPRESSION m DEFAULT repeat('x', 9000));
		CREATE VIEW s.v AS SELECT a, length(b) AS n FROM s.t;
		INSERT INTO s.t VALUES (1); TRUNCATE s.t; INSERT INTO s.t VALUES (2)`)
	db.try("BEGIN; DROP TABLE s.t CASCADE; ROLLBACK")
	db.close()

	db = open(t, dir)
	defer db.close()
	for sql, code := range map[string]string{
		"INSERT INTO s.t VALUES (2)": "23505",
		"INSERT INTO s.t VALUES (0)": "23514",
		"DROP TABLE s.t":             "2BP01",
		"DROP ACCESS METHOD m":       "2BP01",
		"CREATE TABLE public.t ()":   "3F000",
	} {
		if db.try(sql, code) {
			t.Errorf("%s succeeded", sql)
		}
	}
	db.try("INSERT INTO s.t VALUES (1)")
	db.expect("SELECT sum(a * n) FROM s.v", "27000")
}

func TestColumnLimit(t *testing.T) {
	db := open(t, "")
	defer db.close()
	columns := make([]string, 1601)
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d int", i)
	}
	if db.try("CREATE TABLE t ("+strings.Join(columns, ",")+")", "54011") {
		t.Error("a table has 1,601 columns")
	}
	db.try("CREATE TABLE t (" + strings.Join(columns[1:], ",") + ")")
	db.expect("SELECT count(*) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0", "1600")
}
