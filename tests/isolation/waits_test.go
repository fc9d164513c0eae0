package isolation

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

// firstValue runs statements, and returns the first value of the last.
func firstValue(t *testing.T, conn *pgconn.PgConn, sql string) string {
	t.Helper()
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	fixture.Must(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

// background returns once a statement has ended or waits, with where its error will be.
func background(t *testing.T, conn *pgconn.PgConn, sql string) chan error {
	ended := make(chan error, 1)
	go func() { ended <- conn.Exec(t.Context(), sql).Close() }()
	synctest.Wait()
	return ended
}

func wantMatch(t *testing.T, got any, pattern string) {
	t.Helper()
	if text := fmt.Sprint(got); !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("got %s, want %s", text, pattern)
	}
}

func TestIdleTimeouts(t *testing.T) {
	for setting, c := range map[string]struct{ spared, ended, code string }{
		"idle_in_transaction_session_timeout": {"select 1", "begin", "25P03"},
		"idle_session_timeout":                {"begin", "commit", "57P05"},
	} {
		synctest.Test(t, func(t *testing.T) {
			config := fixture.Pgcalf(t, "")
			a, b := fixture.Connect(t, config), fixture.Connect(t, config)
			firstValue(t, a, "select pg_advisory_lock(1); set "+setting+" = '1min'")
			firstValue(t, a, c.spared)
			time.Sleep(time.Hour)
			firstValue(t, a, c.ended)
			firstValue(t, a, "select pg_sleep(3600)")
			idle := time.Now()
			firstValue(t, b, "select pg_advisory_lock(1)")
			wantMatch(t, time.Since(idle), "^1m0s$")
			wantMatch(t, a.WaitForNotification(t.Context()), "FATAL.*"+c.code)
		})
	}
}

func TestWaitsAndDeadlocksAreDescribed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		db, err := pgcalf.Open("", pgcalf.Logger(slog.New(slog.NewTextHandler(&log, nil))), pgcalf.Set("log_lock_waits", "on"))
		fixture.Must(t, err)
		defer func() { fixture.Must(t, db.Close()) }()
		config := &db.Config("postgres").ConnConfig.Config
		a, b := fixture.Connect(t, config), fixture.Connect(t, config)
		firstValue(t, a, "create table pen as select 1 as n")
		id := firstValue(t, a, "begin; update pen set n = 2; select txid_current()")
		database := firstValue(t, b, "begin; select pg_advisory_xact_lock(7, 8); select oid from pg_database where datname = 'postgres'")
		survivor := background(t, a, "select\npg_advisory_lock(7, 8)")
		time.Sleep(2500 * time.Millisecond) // The first waiter must not search again.
		failure, _ := errors.AsType[*pgconn.PgError](<-background(t, b, "delete from pen"))
		fixture.Must(t, <-survivor)
		advisory := `ExclusiveLock on advisory lock \[` + database + `,7,8,2\]`
		wantMatch(t, failure.Detail, `^Process 2 waits for ShareLock on transaction `+id+`; blocked by process 1.\nProcess 1 waits for `+advisory+`; blocked by process 2.$`)
		wantMatch(t, &log, `process 1 still waiting for `+advisory+` after 1000.000 ms.*Process holding the lock: 2. Wait queue: 1.*"select\\npg_adv`)
		wantMatch(t, &log, `deadlock detected.*process_2="delete from pen"`)
		wantMatch(t, &log, `process 1 acquired `+advisory+` after 3500.000 ms`)
	})
}

const othersActivity = `select string_agg(distinct concat_ws(' ', backend_type, leader_pid, wait_event), ', ') from pg_stat_activity where pid <> pg_backend_pid()`

func TestParallelWorkersAreListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := fixture.Pgcalf(t, "", "autovacuum=off", "parallel_setup_cost=0", "parallel_tuple_cost=0", "min_parallel_table_scan_size=0", "max_parallel_workers_per_gather=2")
		a, b := fixture.Connect(t, config), fixture.Connect(t, config)
		firstValue(t, a, "create table pen as select generate_series(1, 300000) as n")
		unread := a.Exec(t.Context(), "select n from pen where n % 7 > 0")
		synctest.Wait()
		wantMatch(t, firstValue(t, b, othersActivity), "^client backend ClientWrite, parallel worker 1 MessageQueueSend$")
		firstValue(t, b, "select pg_cancel_backend(pid) from pg_stat_activity where leader_pid = 1 limit 1")
		wantMatch(t, unread.Close(), "57014")
		synctest.Wait()
		wantMatch(t, firstValue(t, b, othersActivity), "^client backend ClientRead$")
	})
}

func TestAutovacuumIsListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := fixture.Connect(t, fixture.Pgcalf(t, "", "autovacuum_vacuum_cost_delay=100", "autovacuum_vacuum_cost_limit=1"))
		firstValue(t, a, "create table pen as select generate_series(1, 20000) as n; delete from pen")
		time.Sleep(time.Minute + 50*time.Millisecond)
		wantMatch(t, firstValue(t, a, othersActivity), "^autovacuum worker VacuumDelay$")
		wantMatch(t, firstValue(t, a, "select pg_terminate_backend(pid, 10) from pg_stat_activity where query = 'autovacuum: VACUUM ANALYZE public.pen'"), "^t$")
	})
}
