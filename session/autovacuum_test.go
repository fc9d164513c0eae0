package session_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgcalf/pgcalf"
)

// nap outlasts autovacuum_naptime and the work that follows it.
func nap() { time.Sleep(61 * time.Second) }

// idle would not end if a timer kept ticking.
func idle() { time.Sleep(100 * 365 * 24 * time.Hour) }

// inBubble runs a test with a fake clock, in a new instance.
func inBubble(t *testing.T, test func(*testing.T, instance, conn), options ...pgcalf.Option) {
	synctest.Test(t, func(t *testing.T) {
		in := open(t, "", options...)
		test(t, in, in.connect("postgres"))
	})
}

const runs = "n_dead_tup, autovacuum_count, autoanalyze_count"

func TestAutovacuumFollowsTheThresholds(t *testing.T) {
	inBubble(t, func(t *testing.T, _ instance, a conn) {
		a.herd(1000, "fillfactor = 100")
		time.Sleep(59 * time.Second)
		a.expectOfHerd("0 0 0", runs)
		for _, step := range []struct{ sql, want string }{
			{"analyze pg_class", "0 0 1"},
			{"insert into herd select g, g from generate_series(1001, 1150) g", "0 0 1"},
			{"insert into herd select g, g from generate_series(1151, 2000) g", "0 1 2"},
			{"delete from herd where id <= 250", "250 1 2"},
			{"update herd set weight = -1 where id <= 400", "400 1 3"},
			{"begin; insert into herd values (0, 0); rollback", "0 2 3"},
			{"alter table herd set (autovacuum_enabled = off); delete from herd where id <= 1000", "750 2 3"},
			{"alter table herd set (autovacuum_enabled = on, autovacuum_vacuum_threshold = 751, autovacuum_vacuum_scale_factor = 0)", "750 2 4"},
			{"alter table herd set (vacuum_index_cleanup = off); delete from herd where id <= 1002", "752 2 4"},
			{"alter table herd reset (vacuum_index_cleanup)", "0 3 4"},
			{"alter table herd set (autovacuum_vacuum_insert_threshold = -1); insert into herd select generate_series(3000, 9000)", "0 3 5"},
		} {
			a.do(step.sql)
			nap()
			if got := a.answer("select " + runs + " from pg_stat_user_tables"); got != step.want {
				t.Fatalf("after %q: got %q, want %q", step.sql, got, step.want)
			}
		}
		idle()
		a.expectOfHerd("0 t", "vacuum_count, last_autovacuum < last_autoanalyze")
	})
}

func TestIndexOnlyScansNeedNoVacuumAfterInserts(t *testing.T) {
	inBubble(t, func(t *testing.T, _ instance, a conn) {
		const explain = "set enable_seqscan = off; explain (analyze) select count(id) from herd where id > 0"
		expectFetches := func(want string) {
			t.Helper()
			if plan := a.answer(explain); !strings.Contains(plan, "Heap Fetches: "+want+",") {
				t.Errorf("want %s heap fetches: %s", want, plan)
			}
			a.expect("t", "select (relallvisible = relpages) = ("+want+" = 0) from pg_class where relname = 'herd'")
		}
		a.herd(2000, "fillfactor = 100")
		expectFetches("0")
		a.do("delete from herd where id > 1000")
		expectFetches("2000")
		nap()
		expectFetches("0")
		a.expectOfHerd("1 0 0", "autovacuum_count, n_ins_since_vacuum, n_mod_since_analyze")
	})
}

func TestAutovacuumSleepsWhileASnapshotKeepsTheRows(t *testing.T) {
	inBubble(t, func(_ *testing.T, in instance, a conn) {
		a.herd(1000, "fillfactor = 100")
		old := in.connect("postgres")
		old.expect("1", "begin isolation level repeatable read; select 1")
		a.do("delete from herd")
		idle()
		a.expectOfHerd("1000 1 1", runs)
		old.expect("1000", "select count(*) from herd")
		old.do("commit")
		nap()
		a.expectOfHerd("0 2 1", runs)
	})
}

func TestAutovacuumReachesEveryTable(t *testing.T) {
	inBubble(t, func(t *testing.T, in instance, a conn) {
		a.do("create database other")
		b := in.connect("other")
		b.do("create table loud (body text); create table quiet (body text) with (toast.autovacuum_enabled = off)")
		for _, name := range []string{"loud", "quiet"} {
			b.do(fmt.Sprintf("alter table %s alter body set storage external; insert into %[1]s values ('')", name))
			for i := range 60 {
				b.do(fmt.Sprintf("update %s set body = repeat('%d', 4000); alter table %[1]s set (fillfactor = 90)", name, i%10))
			}
		}
		const catalog = "select n_dead_tup > 0, autovacuum_count from pg_stat_all_tables where relname = 'pg_class'"
		b.expect("t 0", catalog)
		nap()
		b.expect("f 1", catalog)
		b.expect("t f", "select pg_table_size('loud') < 10000, pg_table_size('quiet') < 10000")
	})
}

const slowly = "autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1"

// slowHerd returns when autovacuum is at a table that would take it minutes.
func (c conn) slowHerd() {
	c.t.Helper()
	c.herd(50_000, slowly)
	c.do("delete from herd where id % 2 = 0")
	nap()
	c.expect("herd", "select relid::regclass from pg_stat_progress_vacuum where datname = current_database()")
}

func within(t *testing.T, limit time.Duration, work func()) {
	t.Helper()
	started := time.Now()
	if work(); time.Since(started) > limit {
		t.Errorf("it took %v, more than %v", time.Since(started), limit)
	}
}

func TestAutovacuumYields(t *testing.T) {
	inBubble(t, func(t *testing.T, in instance, a conn) {
		a.slowHerd()
		within(t, 0, func() { a.do("insert into herd values (0, 0)") })
		within(t, 2*time.Second, func() { a.do("begin; create index on herd (weight, id)") })
		nap()
		nap()
		a.do("rollback")
		a.expectOfHerd("25000 0 0", runs)
		time.Sleep(time.Hour)
		a.expectOfHerd("0 1 1", runs)

		a.do("create database other")
		b := in.connect("other")
		b.slowHerd()
		b.Close(t.Context())
		within(t, 0, func() { a.do("create database copied template other") })
		nap()
		a.expect("copied, other", "select datname from pg_stat_progress_vacuum order by 1")
		within(t, 0, func() { a.do("drop database other") })
		a.expect("copied", "select datname from pg_stat_progress_vacuum")
		within(t, 0, func() { in.Close() })
	})
}

func TestAutovacuumKeepsToItsWorkers(t *testing.T) {
	inBubble(t, func(_ *testing.T, _ instance, a conn) {
		for i := range 3 {
			a.do(fmt.Sprintf("create table t%d with (%s) as select generate_series(1, 10000) id; delete from t%[1]d", i, slowly))
		}
		nap()
		a.expect("2", "select count(distinct pid) from pg_stat_progress_vacuum")
		idle()
		a.expect("0 3", "select sum(n_dead_tup), sum(autovacuum_count) from pg_stat_user_tables")
	}, pgcalf.Set("autovacuum_max_workers", "2"))
}

func TestAutovacuumFindsTheDeadRowsOfAnEarlierRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, databases := t.TempDir(), []string{"postgres", "other"}
		in := open(t, dir, pgcalf.Set("autovacuum", "off"))
		in.connect("postgres").do("create database other")
		for _, database := range databases {
			c := in.connect(database)
			c.herd(1000, "log_autovacuum_min_duration = 0")
			c.do("delete from herd")
			nap()
			c.expectOfHerd("1000 0 0", runs)
		}
		in.Close()

		var log transcript
		in = open(t, dir, pgcalf.Set("autovacuum_naptime", "1"), pgcalf.Logger(slog.New(slog.NewTextHandler(&log, nil))))
		time.Sleep(2 * time.Second)
		for _, database := range databases {
			in.connect(database).expectOfHerd("0 1 0", runs)
		}
		in.Close()
		log.expect(t, `finished vacuuming \\"other.public.herd\\".*tuples: 1000 removed`)
	})
}
