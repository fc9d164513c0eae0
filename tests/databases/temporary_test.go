package databases_test

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgcalf/pgcalf"
)

const (
	ownSchema        = "SELECT pg_my_temp_schema()::regnamespace"
	temporaryObjects = "SELECT (SELECT count(*) FROM pg_class WHERE relpersistence = 't') + (SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'pg\\_temp%')"
)

func TestOneTextMeansEachSessionsOwnTable(t *testing.T) {
	in := open(t, "")
	in.run("postgres", "CREATE TABLE pail AS SELECT 'shared' AS owner",
		"CREATE FUNCTION whose() RETURNS text LANGUAGE sql AS 'SELECT owner FROM pail'")
	sessions := map[string]session{"shared": in.connect("postgres")}
	for _, name := range []string{"first", "second"} {
		s := in.connect("postgres")
		equal(t, s.run("SELECT whose()", "SELECT owner FROM pail"), "shared")
		s.run("CREATE TEMP TABLE pail AS SELECT '" + name + "' AS owner")
		sessions[name] = s
	}
	for range 3 {
		for name, s := range sessions {
			equal(t, s.run("SELECT owner FROM pail"), name)
			equal(t, s.run("SELECT whose()"), name)
			equal(t, s.run("SELECT relpersistence = 'p' FROM pg_class WHERE oid = 'pail'::regclass") == "t", name == "shared")
		}
	}
	equal(t, sessions["first"].run("DROP TABLE pail", "SELECT owner FROM pail"), "shared")
}

func TestOtherSessionsCannotUseTemporaryRelations(t *testing.T) {
	in := open(t, "")
	owner, other := in.connect("postgres"), in.connect("postgres")
	schema := owner.run("CREATE TEMP TABLE pail (id serial PRIMARY KEY)", ownSchema)
	pail := schema + ".pail"
	owner.run("SELECT FROM " + pail) // Now it is in the plan cache.
	for _, sql := range []string{
		"SELECT FROM " + pail, "DELETE FROM " + pail, "COPY " + pail + " TO STDOUT", "TRUNCATE " + pail, "REINDEX TABLE " + pail,
		"ALTER TABLE " + pail + " ADD n int", "CREATE INDEX ON " + pail + " (id)", "SELECT nextval('" + pail + "_id_seq')",
	} {
		equal(t, other.outcome(sql), "0A000")
	}
	equal(t, other.outcome("CREATE TABLE "+schema+".t ()"), "42P16")
	equal(t, other.outcome("CREATE TEMP TABLE t (id int REFERENCES "+pail+")"), "42P16")
	equal(t, other.run("SELECT pg_is_other_temp_schema('"+schema+"'::regnamespace)"), "t")
}

func TestTemporaryObjectsEndWithTheirSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := open(t, "")
		leaving, killed, watcher := in.connect("postgres"), in.connect("postgres"), in.connect("postgres")
		leaving.run("CREATE TEMP SEQUENCE ticket", "CREATE TABLE queue (n int DEFAULT nextval('ticket'))", "BEGIN", "CREATE TEMP TABLE pail ()")
		pid := killed.run("CREATE TEMP VIEW peek AS TABLE queue", "SET default_transaction_read_only = on", "SELECT pg_backend_pid()")
		leaving.close()
		watcher.run("SELECT pg_terminate_backend(" + pid + ")")
		synctest.Wait()
		equal(t, watcher.run(temporaryObjects), "0")
		equal(t, watcher.run("INSERT INTO queue DEFAULT VALUES RETURNING n IS NULL"), "t")
	})
}

func TestNoCopyOfADatabaseHasTemporaryObjects(t *testing.T) {
	dir, crashed := t.TempDir(), t.TempDir()
	in := open(t, dir)
	owner := in.connect("postgres")
	owner.run("CREATE TABLE kept (n int)", "CREATE TEMP TABLE pail (id serial PRIMARY KEY)", "CREATE TEMP VIEW peek AS TABLE kept",
		"INSERT INTO pail DEFAULT VALUES", "CREATE DATABASE twin TEMPLATE postgres")
	must(t, os.CopyFS(crashed, os.DirFS(dir)))
	for _, s := range []session{in.connect("twin"), in.fork().connect("postgres"), open(t, crashed).connect("postgres")} {
		equal(t, s.run(temporaryObjects), "0")
		s.run("DROP TABLE kept", "CREATE TEMP TABLE pail ()")
	}
	equal(t, owner.run("SELECT count(*) FROM pail"), "1")
}

func TestTemporaryRowsAreNotLoggedOrPrepared(t *testing.T) {
	s := open(t, t.TempDir(), pgcalf.Set("max_prepared_transactions", "2")).connect("postgres")
	before := s.run("CREATE TEMP TABLE pail (n int PRIMARY KEY)", "SELECT pg_current_wal_lsn()")
	equal(t, s.run("INSERT INTO pail SELECT generate_series(1, 10000)", "SELECT pg_current_wal_lsn() - '"+before+"' < 1000"), "t")
	for range 2 { // The second time, the binding is cached.
		s.run("BEGIN", "SELECT n FROM pail WHERE n = 1")
		equal(t, s.outcome("PREPARE TRANSACTION 'p'"), "0A000")
	}
	s.run("BEGIN", "PREPARE TRANSACTION 'p'", "COMMIT PREPARED 'p'")
}

func TestAutovacuumLeavesTemporaryTablesAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, "").connect("postgres")
		s.run("CREATE TEMP TABLE pail AS SELECT generate_series(1, 5000)", "CREATE TABLE vat AS TABLE pail", "DELETE FROM pail", "DELETE FROM vat")
		time.Sleep(time.Hour)
		equal(t, s.run("SELECT string_agg(relname, ' ') FROM pg_stat_all_tables WHERE autovacuum_count > 0 AND relname IN ('pail', 'vat')"), "vat")
	})
}
