package pgcalf_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/pgcalf/pgcalf"
)

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// A client is one session.
type client struct {
	t    *testing.T
	conn *sql.Conn
}

// connect takes start-up parameters as names and values in turn.
func connect(t *testing.T, db *pgcalf.DB, user, database string, parameters ...string) client {
	t.Helper()
	config := db.Config(database).ConnConfig
	for config.User = user; len(parameters) > 0; parameters = parameters[2:] {
		config.RuntimeParams[parameters[0]] = parameters[1]
	}
	pool := stdlib.OpenDB(*config)
	conn, err := pool.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = conn.Close(), pool.Close() })
	return client{t, conn}
}

func (c client) exec(statements ...string) {
	c.t.Helper()
	for _, sql := range statements {
		if _, err := c.conn.ExecContext(c.t.Context(), sql); err != nil {
			c.t.Fatalf("%s: %v", sql, err)
		}
	}
}

func (c client) fails(sql, want string) {
	c.t.Helper()
	if _, err := c.conn.ExecContext(c.t.Context(), sql); err == nil || !strings.Contains(err.Error(), want) {
		c.t.Errorf("%s: got %v, want %q", sql, err, want)
	}
}

func (c client) expect(sql, want string, args ...any) {
	c.t.Helper()
	var got string
	if err := c.conn.QueryRowContext(c.t.Context(), sql, args...).Scan(&got); err != nil || got != want {
		c.t.Errorf("%s %v: got %q, %v; want %q", sql, args, got, err, want)
	}
}

func (c client) has(name, want string) {
	c.t.Helper()
	c.expect("select concat_ws(' ', current_setting(name), source, sourceline, case when pending_restart then 'pending' end) from pg_settings where name = $1", want, name)
}

func TestConfigurationFiles(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "postgresql.conf", "work_mem = junk\nwork_mem = 8MB\nlock_timeout = 1s\ninclude 'more.conf'\ninclude_if_exists 'absent.conf'\n")
	writeFile(t, dir, "more.conf", "barn.name = 'red'\nmax_connections = 20\n")
	db := open(t, dir, pgcalf.Set("lock_timeout", "5s"), pgcalf.Logger(nil))
	follower, own, inBlock := connect(t, db, "postgres", "postgres"), connect(t, db, "postgres", "postgres"), connect(t, db, "postgres", "postgres")
	follower.has("work_mem", "8MB configuration file 2")
	follower.has("lock_timeout", "5s command line")
	follower.expect("show barn.name", "red")
	own.exec("set work_mem = '8MB'")
	inBlock.exec("begin", "savepoint a")

	follower.exec("alter system set work_mem = '9MB'", "alter system set max_connections = 30", `alter system set application_name = 'a\''b'`)
	follower.has("work_mem", "8MB configuration file 2")
	follower.exec("select pg_reload_conf()")
	follower.has("work_mem", "9MB configuration file 2")
	follower.has("max_connections", "20 configuration file 2 pending")
	follower.expect("select string_agg(name, ' ') from pg_file_settings where applied", "barn.name work_mem application_name")
	own.has("work_mem", "8MB session")
	own.exec("reset work_mem")
	own.has("work_mem", "9MB configuration file 2")
	inBlock.exec("rollback to a", "rollback")
	inBlock.expect("show work_mem", "9MB")

	writeFile(t, dir, "more.conf", "statement_timeout = 1h\n\nenable_sort = perhaps\n")
	if err := db.Reload(); err == nil || !strings.Contains(err.Error(), `more.conf" line 3`) {
		t.Errorf("got %v", err)
	}
	follower.has("statement_timeout", "0 default")
	follower.expect("select name from pg_file_settings where error like '%Boolean%'", "enable_sort")

	copied := connect(t, fork(t, db), "postgres", "postgres")
	copied.exec("alter system reset work_mem", "select pg_reload_conf()")
	copied.expect("select current_setting('work_mem') || current_setting('barn.name')", "8MBred")

	writeFile(t, dir, "more.conf", "")
	follower.exec("select pg_reload_conf()")
	follower.expect("show barn.name", "")
	dir2 := t.TempDir()
	auto, err := os.ReadFile(filepath.Join(dir, "postgresql.auto.conf"))
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir2, "postgresql.auto.conf", string(auto))
	restarted := connect(t, open(t, dir2), "postgres", "postgres")
	restarted.has("max_connections", "30 configuration file 3")
	restarted.expect("show application_name", `a\'b`)
}

func TestABadLineFailsOpen(t *testing.T) {
	for _, line := range []string{"work_mem = 8 MB", "wurk_mem = 1", "work_mem = 1", "block_size = 1", "role = ann", "include 'absent'", "include 'postgresql.conf'"} {
		dir := t.TempDir()
		writeFile(t, dir, "postgresql.conf", "# first\n"+line)
		if _, err := pgcalf.Open(dir); err == nil || !strings.Contains(err.Error(), `postgresql.conf" line 2`) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestAlterSystemInMemory(t *testing.T) {
	db := open(t, "", pgcalf.Logger(nil))
	c := connect(t, db, "postgres", "postgres")
	c.exec("alter system set autovacuum_naptime = 5", "alter system set search_path = a, 'B'", "select pg_reload_conf()", "create user ann")
	c.expect("select current_setting('autovacuum_naptime') || current_setting('search_path')", `5sa, "B"`)
	c.exec("alter system reset all", "select pg_reload_conf()")
	c.has("autovacuum_naptime", "1min default")
	c.fails("alter system set work_mem = 1", "22023")
	c.fails("alter system set default_toast_compression = rar", "22023")
	c.fails("alter system set initial_locale = 'C'", "55P02")
	c.fails("alter system set transaction_read_only = on", "55P02")
	c.fails("alter system set barn.name = 1", "42704")
	c.fails("alter system set application_name = e'a\\nb'", "newline")
	c.fails("select 1; alter system reset all", "25001")
	ann := connect(t, db, "ann", "postgres")
	for _, sql := range []string{"alter system set work_mem = '1MB'", "alter system reset all", "select pg_reload_conf()", "table pg_file_settings"} {
		ann.fails(sql, "42501")
	}
}

func TestSettingsOfRolesAndDatabases(t *testing.T) {
	db := open(t, "", pgcalf.Logger(nil))
	admin := connect(t, db, "postgres", "postgres")
	admin.exec("create user ann")
	for i, step := range [][2]string{
		{"role all", "global"}, {"database postgres", "database"}, {"role ann", "user"}, {"role ann in database postgres", "database user"},
	} {
		value := string(rune('1'+i)) + "s"
		admin.exec("alter " + step[0] + " set lock_timeout = '" + value + "'")
		connect(t, db, "ann", "postgres").has("lock_timeout", value+" "+step[1])
	}
	connect(t, db, "ann", "template1").has("lock_timeout", "3s user")
	connect(t, db, "ann", "postgres", "lock_timeout", "5s").has("lock_timeout", "5s client")

	admin.exec("create role herd", "grant herd to ann", "alter role ann set role = herd", "alter role ann set log_statement = 'all'")
	ann := connect(t, db, "ann", "postgres")
	ann.expect("select current_user || current_setting('log_statement')", "herdall")
	admin.exec("revoke herd from ann")
	ann = connect(t, db, "ann", "postgres")
	ann.expect("select current_user", "ann")
	ann.exec("alter role ann reset all")
	admin.expect("select rolconfig::text from pg_roles where rolname = 'ann'", "{log_statement=all}")
}
