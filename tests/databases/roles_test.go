package databases_test

import (
	"testing"
	"testing/synctest"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
)

func (in instance) dialAs(role string, parameters map[string]string) (session, error) {
	config := in.Config("postgres").ConnConfig.Config
	config.User, config.RuntimeParams = role, parameters
	conn, err := pgconn.ConnectConfig(in.t.Context(), &config)
	if err == nil {
		in.t.Cleanup(session{conn, in.t}.close)
	}
	return session{conn, in.t}, err
}

func (in instance) connectAs(role string) session {
	in.t.Helper()
	s, err := in.dialAs(role, nil)
	must(in.t, err)
	return s
}

func TestRolesOutlastARestartAndForksHaveTheirOwn(t *testing.T) {
	dir := t.TempDir()
	in := open(t, dir)
	in.run("postgres", "CREATE ROLE herders", "CREATE USER ann IN ROLE herders", "REVOKE pg_read_all_stats FROM pg_monitor",
		"CREATE FUNCTION who() RETURNS name SECURITY DEFINER RETURN current_user", "ALTER FUNCTION who OWNER TO herders")
	must(t, in.Close())
	in = open(t, dir)
	equal(t, in.connectAs("ann").run("SELECT concat(who(), pg_has_role('herders', 'usage'), pg_has_role('pg_monitor', 'pg_read_all_stats', 'usage'))"), "herderstf")

	memory := open(t, "")
	memory.run("postgres", "CREATE ROLE ann")
	memory.fork().run("postgres", "DROP ROLE ann")
	equal(t, memory.run("postgres", "SELECT 'ann'::regrole"), "ann")
}

func TestARoleIsKeptByAnyDatabase(t *testing.T) {
	dir := t.TempDir()
	in := open(t, dir)
	in.run("postgres", "CREATE ROLE ann", "CREATE ROLE bob", "CREATE DATABASE farm")
	in.run("farm", "CREATE TABLE cow ()", "ALTER TABLE cow OWNER TO ann", "GRANT SELECT ON cow TO bob")
	must(t, in.Close())
	in = open(t, dir)
	s := in.connect("postgres")
	equal(t, s.outcome("DROP ROLE ann"), "2BP01")
	equal(t, s.outcome("DROP ROLE bob"), "2BP01")
	s.run("DROP DATABASE farm", "DROP ROLE ann, bob")
}

func TestDropRoleAndCreateWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := open(t, "")
		in.run("postgres", "CREATE ROLE ann", "CREATE DATABASE farm OWNER ann")
		in.run("farm", "GRANT CREATE ON SCHEMA public TO PUBLIC", "ALTER DATABASE farm OWNER TO postgres")
		creator, dropper, outcome := in.connect("farm"), in.connect("postgres"), make(chan string)

		creator.run("SET ROLE ann", "BEGIN", "CREATE TABLE cow ()")
		go func() { outcome <- dropper.outcome("DROP ROLE ann") }()
		synctest.Wait()
		creator.run("COMMIT")
		equal(t, <-outcome, "2BP01")

		creator.run("DROP TABLE cow")
		dropper.run("BEGIN", "DROP ROLE ann")
		go func() { outcome <- creator.outcome("CREATE TABLE cow ()") }()
		synctest.Wait()
		dropper.run("COMMIT")
		equal(t, <-outcome, "42704")
	})
}

func TestAStrangerDoesNotQueueForALock(t *testing.T) {
	in := open(t, "")
	in.connect("postgres").run("CREATE USER ann", "CREATE TABLE cow (id int PRIMARY KEY)", "BEGIN", "LOCK cow")
	ann := in.connectAs("ann")
	ann.run("SET lock_timeout = '5s'", "VACUUM FULL cow")
	for _, sql := range []string{"ALTER TABLE cow ADD n int", "DROP TABLE cow", "DROP INDEX cow_pkey", "REINDEX INDEX cow_pkey", "CLUSTER cow"} {
		equal(t, ann.outcome(sql), "42501")
	}
}

func TestALoginStaysWithinItsRole(t *testing.T) {
	in := open(t, "")
	admin := in.connect("postgres")
	admin.run("CREATE ROLE herders", "CREATE USER ann IN ROLE herders", "CREATE USER bob SUPERUSER")
	ann := in.connectAs("ann")
	equal(t, ann.ParameterStatus("is_superuser")+" "+ann.ParameterStatus("session_authorization"), "off ann")
	equal(t, ann.outcome("SET SESSION AUTHORIZATION postgres"), "42501")
	equal(t, ann.outcome("SET ROLE postgres"), "42501")
	equal(t, ann.outcome("CREATE TABLESPACE yard LOCATION '/nonexistent'"), "42501")
	equal(t, ann.outcome("LOAD 'plpgsql'"), "0A000")
	equal(t, ann.run("SET ROLE herders", "DISCARD ALL", "SELECT current_user"), "ann")

	for name, value := range map[string]string{"role": "postgres", "session_replication_role": "replica"} {
		_, err := in.dialAs("ann", map[string]string{name: value})
		equal(t, codeOf(err), "42501")
	}
	herder, err := in.dialAs("ann", map[string]string{"role": "herders"})
	must(t, err)
	equal(t, herder.run("SET ROLE NONE", "RESET ROLE", "SELECT current_user"), "herders")

	bob := in.connectAs("bob")
	bob.run("CHECKPOINT")
	admin.run("ALTER ROLE bob NOSUPERUSER", "ALTER ROLE bob RENAME TO rob", "CREATE SCHEMA AUTHORIZATION rob")
	equal(t, bob.outcome("CHECKPOINT"), "42501")
	equal(t, bob.run("RESET SESSION AUTHORIZATION", "SELECT current_schema"), "rob")
}

func TestWhoseSessionsARoleSeesAndSignals(t *testing.T) {
	in := open(t, "")
	admin := in.connect("postgres")
	admin.run("CREATE USER ann", "CREATE USER bob")
	ann, bob := in.connectAs("ann"), in.connectAs("bob")
	adminPID, bobPID := admin.run("SELECT pg_backend_pid()"), bob.run("SELECT pg_backend_pid()")
	watch := "SELECT concat(usename, ' ', query) FROM pg_stat_activity WHERE pid = " + bobPID
	equal(t, ann.run(watch), "bob <insufficient privilege>")
	equal(t, ann.outcome("SELECT pg_cancel_backend("+bobPID+")"), "42501")
	equal(t, ann.outcome("SELECT pg_terminate_backend("+bobPID+")"), "42501")
	admin.run("GRANT pg_monitor, pg_signal_backend TO ann")
	equal(t, ann.run(watch), "bob SELECT pg_backend_pid()")
	equal(t, ann.run("SELECT pg_cancel_backend("+bobPID+")"), "t")
	equal(t, ann.outcome("SELECT pg_terminate_backend("+adminPID+")"), "42501")
}

func TestWhoMayCreateAndDropDatabases(t *testing.T) {
	in := open(t, "")
	in.run("postgres", "CREATE USER ann CREATEDB", "CREATE DATABASE private")
	ann := in.connectAs("ann")
	for _, sql := range []string{"CREATE DATABASE farm TEMPLATE private", "CREATE DATABASE farm OWNER postgres", "DROP DATABASE private", "ALTER DATABASE private RENAME TO mine"} {
		equal(t, ann.outcome(sql), "42501")
	}
	ann.run("CREATE DATABASE farm", "ALTER DATABASE farm RENAME TO ranch")
	visitor := in.connect("ranch")
	equal(t, ann.outcome("DROP DATABASE ranch (FORCE)"), "42501")
	visitor.run("SET ROLE ann", "CREATE TABLE cow ()", "CREATE EXTENSION citext", "DROP EXTENSION citext")
	visitor.close()
	ann.run("DROP DATABASE ranch")
}

func TestAPreparedTransactionKeepsItsOwner(t *testing.T) {
	dir, enabled := t.TempDir(), pgcalf.Set("max_prepared_transactions", "1")
	in := open(t, dir, enabled)
	in.run("postgres", "CREATE USER ann", "CREATE USER bob", "GRANT CREATE ON SCHEMA public TO PUBLIC",
		"SET ROLE ann", "BEGIN", "CREATE TABLE cow ()", "PREPARE TRANSACTION 'milking'")
	must(t, in.Close())
	in = open(t, dir, enabled)
	equal(t, in.run("postgres", "SELECT owner FROM pg_prepared_xacts"), "ann")
	equal(t, in.connectAs("bob").outcome("COMMIT PREPARED 'milking'"), "42501")
	in.connectAs("ann").run("COMMIT PREPARED 'milking'", "DROP TABLE cow")
}

func TestPoliciesFollowAnotherSessionsChanges(t *testing.T) {
	in := open(t, "")
	admin := in.connect("postgres")
	admin.run("CREATE USER ann", "CREATE ROLE hands", "CREATE TABLE cow (id int)", "GRANT ALL ON cow TO ann",
		"ALTER TABLE cow ENABLE ROW LEVEL SECURITY", "CREATE POLICY own ON cow TO hands USING (id > 0)")
	ann := in.connectAs("ann")
	const insert = "INSERT INTO cow VALUES (1)"
	for _, change := range [][2]string{
		{"GRANT hands TO ann", "REVOKE hands FROM ann"},
		{"ALTER ROLE ann BYPASSRLS", "ALTER ROLE ann NOBYPASSRLS"},
		{"ALTER POLICY own ON cow TO ann", "ALTER POLICY own ON cow USING (id > 1)"},
		{"ALTER TABLE cow OWNER TO ann", "ALTER TABLE cow FORCE ROW LEVEL SECURITY"},
	} {
		admin.run(change[0])
		ann.run(insert)
		admin.run(change[1])
		equal(t, ann.outcome(insert), "42501")
	}
}
