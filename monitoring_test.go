package pgcalf_test

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf"
)

// A journal keeps a log.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) option(level slog.Level) pgcalf.Option {
	return pgcalf.Logger(slog.New(slog.NewTextHandler(j, &slog.HandlerOptions{Level: level})))
}

// check looks in what was logged since the last check for texts, and for the absence of those that start with "!".
func (j *journal) check(t *testing.T, texts ...string) {
	t.Helper()
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(j.text.String(), text) == absent {
			t.Errorf("%q should be in the log: %v\n%s", text, !absent, j.text.String())
		}
	}
	j.text.Reset()
}

func TestLogging(t *testing.T) {
	var log journal
	c := connect(t, open(t, "", log.option(slog.LevelInfo)), "postgres", "postgres")
	c.fails("select 1/0", "22012")
	c.exec("do $$ begin raise log 'moo'; raise notice 'baa'; end $$")
	log.check(t, "!division", "msg=moo", "!msg=baa")

	c.exec("set log_statement = ddl", "create table calf (n int); insert into calf values (1)")
	log.check(t, `statement="create table calf (n int)"`, "!insert", "user=postgres")
	c.exec("set log_statement = mod", "insert into calf values (2)", "insert into calf values (3)", "select 4")
	c.expect("delete from calf where n = $1 returning n", "1", 1)
	log.check(t, "values (2)", "values (3)", "delete from calf where n = $1", "!select 4")

	c.exec("reset log_statement", "set log_min_duration_statement = '1h'", "select 5", "set log_min_duration_statement = 0", "select 6")
	log.check(t, "!select 5", `msg=duration statement="select 6" duration=`)

	c.exec("reset all", "set backtrace_functions = 'createTable, nothing'")
	c.fails("select 1/0", "22012")
	c.fails("create table calf ()", "42P07")
	log.check(t, "!division", "backtrace=", "createTable")

	c.exec("reset all", "set log_min_error_statement = error")
	c.fails("select 1/0", "22012")
	log.check(t, "level=ERROR", "select 1/0", "!backtrace=")
	c.exec("set log_min_error_statement = panic")
	c.fails("select 1/0", "22012")
	log.check(t, "division", "!select 1/0")
	c.fails("do $$ begin raise sqlstate 'XX000'; end $$", "XX000")
	log.check(t, "backtrace=")
}

func TestPasswordsAreNeverShown(t *testing.T) {
	var log journal
	db := open(t, "", log.option(slog.LevelDebug), pgcalf.Set("log_statement", "all"), pgcalf.Set("log_min_duration_statement", "0"))
	c, watcher := connect(t, db, "postgres", "postgres"), connect(t, db, "postgres", "postgres")
	c.exec("create extension pg_stat_statements")
	for sql, failure := range map[string]string{
		"create role ann password 'clover'":                                                   "",
		"do $$ begin execute format('create role bea password %L', 'clover'); end $$":         "",
		"create role postgres password 'clover'":                                              "42710",
		"create role cat password 'clover":                                                    "42601",
		"create role cat password password 'clover'":                                          "42601",
		"do $$ begin create role postgres password 'clover'; end $$":                          "42710",
		"do $$ begin execute 'create role cat password ' || 'clover'; end $$":                 "42601",
		"do $$ begin execute format('alter role %I password %L', 'nobody', 'clover'); end $$": "42704",
	} {
		if failure == "" {
			c.exec(sql)
		} else {
			c.fails(sql, failure)
		}
		log.check(t, "!clover", "********")
		watcher.expect("select count(*) from (select query from pg_stat_activity union all select query from pg_stat_statements) q where strpos(query, $1) > 0", "0", "clover")
	}
}

func TestStatementStatistics(t *testing.T) {
	db := open(t, "", pgcalf.Set("pg_stat_statements.max", "100"))
	c := connect(t, db, "postgres", "postgres")
	c.exec("create table calf (n int)", "create user ann", "grant create on database postgres to ann")
	ann := connect(t, db, "ann", "postgres")
	ann.fails("create extension pg_stat_statements", "42501")
	c.exec("create extension pg_stat_statements", "insert into calf values (1), (2)", "insert into calf values (3), (4)", "INSERT INTO calf VALUES (5),(6); select 1")
	c.expect("select count(*) from calf where n > $1", "6", 0)
	const counts = "select concat_ws(' ', calls, rows, min_exec_time <= mean_exec_time and total_exec_time > 0) from pg_stat_statements where query = $1"
	c.expect(counts, "3 6 t", "insert into calf values ($1), ($2)")
	c.expect(counts, "1 1 t", "select count(*) from calf where n > $1")
	c.expect("select count(*) from pg_stat_statements where query like 'create table%'", "0")
	c.expect("select count(*) > 0 and count(query) = 0 from pg_stat_statements(false)", "true")
	ann.expect("select distinct concat(query, queryid) from pg_stat_statements where userid = 10", "<insufficient privilege>")
	ann.fails("select pg_stat_statements_reset()", "42501")

	c.exec("select pg_stat_statements_reset(0, 0, queryid) from pg_stat_statements where query like 'insert%'")
	c.expect("select count(*) from pg_stat_statements where query like 'insert%' or query like 'create ext%'", "1")
	for i := range 150 {
		c.exec(fmt.Sprintf("select 1 as c%d", i))
	}
	c.expect("select count(*) between 90 and 100 and min(dealloc) > 0 from pg_stat_statements, pg_stat_statements_info", "true")

	c.exec("create schema tools", "create view slowest as select query from pg_stat_statements", "alter extension pg_stat_statements set schema tools")
	c.expect("select count(*) > 0 from slowest", "true")
	c.expect("select count(*) from pg_depend where objid = 'tools.pg_stat_statements'::regclass and deptype = 'e'", "1")
	c.fails("drop view tools.pg_stat_statements", "ERROR")
	c.fails("drop extension pg_stat_statements", "2BP01")
	c.exec("drop extension pg_stat_statements cascade")
	c.fails("table tools.pg_stat_statements", "42P01")
	c.fails("table slowest", "42P01")
}

func TestDatabaseStatistics(t *testing.T) {
	db := open(t, "")
	watcher := connect(t, db, "postgres", "postgres")
	watcher.exec("create database barn")
	c := connect(t, db, "postgres", "barn")
	c.exec("select pg_stat_reset()", "create table calf as select generate_series(1, 5) n", "update calf set n = 0 where n < 3", "delete from calf where n = 5", "begin")
	c.fails("select 1/0", "22012")
	c.exec("rollback", "drop table calf")
	watcher.expect(`select concat_ws(' ', numbackends, xact_commit, xact_rollback, tup_returned, tup_inserted, tup_updated, tup_deleted, active_time > 0, stats_reset is not null)
		from pg_stat_database where datname = 'barn'`, "1 5 1 10 5 2 1 t t")
}

func TestProgress(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "calves", "1\n2\n3\n")
	c := connect(t, open(t, ""), "postgres", "postgres")
	c.exec("create table calf (n int)", "create table seen (what text)",
		`create function note() returns trigger language plpgsql as $$ begin
			insert into seen select concat_ws(' ', relid::regclass, command, type, bytes_processed, bytes_total, tuples_processed, tuples_excluded) from pg_stat_progress_copy;
			return null; end $$`,
		"create trigger note after insert on calf execute function note()",
		"copy calf from '"+dir+"/calves' where n > 1")
	c.expect("table seen", "calf COPY FROM FILE 6 6 2 1")
	c.exec(`create function tell(int) returns int immutable language plpgsql as $$ begin
		raise '%', (select concat_ws(' ', relid::regclass, command, phase, blocks_total, blocks_done) from pg_stat_progress_create_index); end $$`)
	c.fails("create index on calf (tell(n))", "calf CREATE INDEX building index: scanning table 1 0")
	c.expect("select count(*) from (select pid from pg_stat_progress_copy union all select pid from pg_stat_progress_create_index) p", "0")
}
