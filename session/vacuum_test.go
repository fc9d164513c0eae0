package session_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
)

// herd makes a table with two indexes.
func (c conn) herd(rows int, parameters string) {
	c.t.Helper()
	c.do(fmt.Sprintf(`create table herd (id int primary key, weight int) with (%s); create index on herd (weight);
		insert into herd select g, g from generate_series(1, %d) g`, parameters, rows))
}

func (c conn) expectOfHerd(want, columns string) {
	c.t.Helper()
	c.expect(want, "select "+columns+" from pg_stat_user_tables where relname = 'herd'")
}

func (c conn) number(sql string) int {
	c.t.Helper()
	n, err := strconv.Atoi(c.answer(sql))
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return n
}

// transcript keeps notices.
type transcript struct{ strings.Builder }

func (tr *transcript) listen(n *pgconn.Notice) { fmt.Fprintf(tr, "%s: %s\n", n.Severity, n.Message) }

// expect checks that the notices since the last call match the patterns, in order.
func (tr *transcript) expect(t *testing.T, patterns ...string) {
	t.Helper()
	if !regexp.MustCompile("(?s)" + strings.Join(patterns, ".*")).MatchString(tr.String()) {
		t.Errorf("the notices do not match %q:\n%s", patterns, tr)
	}
	tr.Reset()
}

const manually = "autovacuum_enabled = off"

func TestVacuumVerboseTellsWhatItDid(t *testing.T) {
	var said transcript
	in := open(t, "")
	a, old := in.connect("postgres", said.listen), in.connect("postgres")
	a.herd(10_000, manually)
	a.do("create index on herd using hash (id); set min_parallel_index_scan_size = 0; delete from herd where id <= 3000")
	old.expect("7000", "begin isolation level repeatable read; select count(*) from herd")
	a.do("delete from herd where id <= 3010")
	a.do("vacuum (verbose, index_cleanup off) herd")
	said.expect(t, "index scans: 0", "tuples: 0 removed, 10000 remain, 10 are dead", `index scan bypassed: .* have 3000 dead`)
	a.do("vacuum (verbose, analyze, parallel 8) herd")
	said.expect(t, `^INFO: vacuuming "postgres.public.herd"\n`, `launched 2 parallel vacuum workers for index vacuuming \(planned: 2\)`,
		`INFO: finished vacuuming "postgres.public.herd": index scans: 1\n`, `tuples: 3000 removed, 7000 remain, 10 are dead but not yet removable`,
		`had 3000 dead item identifiers removed`, `index "herd_pkey": pages`, `index "herd_id_idx": pages`,
		`analyzing "public.herd"`, `containing 6990 live rows and 10 dead rows; 6990 rows in sample`)
	old.expect("7000", "select count(*) from herd where weight > 0")
	old.do("commit; set client_min_messages = error")
	a.do("set max_parallel_maintenance_workers = 1")
	a.do("vacuum verbose herd")
	said.expect(t, `launched 1 parallel vacuum worker `, "tuples: 10 removed, 6990 remain, 0 are dead")
	a.do("vacuum verbose herd")
	said.expect(t, `^[^\n]*\nINFO: finished`, `0 scanned \(0.00% of total\)`, "index scan not needed")
	a.do("vacuum (verbose, disable_page_skipping) herd")
	said.expect(t, `scanned \(100.00% of total\)`)
}

func TestVacuumLocksOneTableAtATime(t *testing.T) {
	var said transcript
	in := open(t, "")
	a, b := in.connect("postgres", said.listen), in.connect("postgres")
	a.do("create table first (id int); create table second (id int); create table third (id int)")
	b.do("begin; truncate second")
	a.do("vacuum (skip_locked) first, second, third")
	said.expect(t, `^WARNING: skipping vacuum of "second" --- lock not available\n$`)
	a.expect("1, 0, 1", "select vacuum_count from pg_stat_user_tables order by relid")
	finish := a.blocked("vacuum full first, second, third")
	b.do("drop table first, third; commit")
	finish("")
	said.expect(t, `^WARNING: skipping vacuum of "third" --- relation no longer exists\n$`)
}

func TestVacuumFullKeepsAnOlderSnapshotRight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said transcript
		in := open(t, "")
		a, old := in.connect("postgres", said.listen), in.connect("postgres")
		a.herd(5000, manually)
		const begin, file = "begin isolation level repeatable read; select 1", "select relfilenode from pg_class where relname = 'herd'"

		// It sees what everybody sees, so the table is rewritten under it.
		a.do("delete from herd where id > 100")
		old.expect("1", begin)
		before := a.answer(file)
		if a.do("vacuum full herd"); a.answer(file) == before {
			t.Error("the table was not rewritten")
		}
		a.do("update herd set id = -id where id = 1; insert into herd values (0, 1000)")
		old.expect("100 5050", "select count(*), sum(weight) from herd")
		old.expect("1", "set enable_seqscan = off; select weight from herd where id = 1")
		old.expect("2", "update herd set weight = weight where id = 2 returning id")
		old.expect("40001", "delete from herd where id = 1")
		old.do("rollback")
		said.expect(t, "^$")

		// It needs rows that are gone, so they stay.
		old.expect("1", begin)
		a.do("delete from herd where id > 10")
		a.do("vacuum full herd")
		said.expect(t, `^WARNING: vacuuming "herd" in place`)
		old.expect("101", "select count(*) from herd")
		old.do("commit")

		// One that ends soon is waited for.
		old.expect("1", begin)
		a.do("delete from herd where id > 5")
		finish := a.blocked("vacuum full herd")
		old.do("commit")
		finish("")
		said.expect(t, "^$")
		a.expectOfHerd("6 0", "n_live_tup, n_dead_tup")
	})
}

func TestAThrottledVacuumShowsItsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := open(t, "")
		a, watcher := in.connect("postgres"), in.connect("postgres")
		a.herd(10_000, manually)
		a.do("delete from herd where id % 2 = 0; set vacuum_cost_delay = 10; set vacuum_cost_limit = 1")
		watch := fmt.Sprintf(`select phase, index_vacuum_count, heap_blks_scanned = heap_blks_total, num_dead_tuples = 5000, heap_blks_vacuumed > 0
			from pg_stat_progress_vacuum where pid = %d and datname = 'postgres' and relid = 'herd'::regclass and heap_blks_total = %d`,
			a.PgConn().PID(), a.number("select relpages from pg_class where relname = 'herd'"))
		finish := a.blocked("vacuum herd")
		synctest.Wait()
		var seen []string
		for now := watcher.answer(watch); now != ""; now = watcher.answer(watch) {
			seen = append(seen, now)
			time.Sleep(10 * time.Millisecond)
			synctest.Wait() // The vacuum wakes at the same instant.
		}
		finish("")
		want := []string{"scanning heap 0 f f f", "scanning heap 0 t t f", "vacuuming indexes 0 t t f", "vacuuming heap 1 t t t"}
		if seen = slices.Compact(seen); !slices.Equal(seen, want) {
			t.Errorf("saw %q, want %q", seen, want)
		}
	})
}

func TestAnErrorSaysWhereVacuumWas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := open(t, "").connect("postgres")
		a.herd(10_000, manually)
		a.do("delete from herd where id % 2 = 0; set vacuum_cost_delay = 10; set vacuum_cost_limit = 1; set min_parallel_index_scan_size = 0")
		var seen transcript
		for timeout := 15; ; timeout += 100 {
			a.do(fmt.Sprint("set statement_timeout = ", timeout))
			stopped, ok := errors.AsType[*pgconn.PgError](a.PgConn().Exec(t.Context(), "vacuum herd").Close())
			if !ok {
				break
			}
			fmt.Fprintln(&seen, stopped.Code, stopped.Where)
			a.expect("5000 25000000", "set enable_seqscan = off; select count(*), sum(weight) from herd where id > 0")
		}
		seen.expect(t, `^57014 while scanning block 0 of relation "public.herd"\n`, `while scanning block [1-4] of`,
			`57014 while vacuuming index "herd_\w+" of relation "public.herd"\n`, `57014 while vacuuming block \d of relation "public.herd"\n`)
		a.expectOfHerd("0 1", "n_dead_tup, vacuum_count")
	})
}

// Each writer has ids of its own. Every transaction keeps the number of rows and the sum
// of the weights, so every snapshot must see the same.
func TestChurnKeepsSizesAndAnswers(t *testing.T) {
	const writers, rowsEach, rounds, batch = 3, 600, 60, 100
	in := open(t, "", pgcalf.Set("autovacuum", "off"))
	a := in.connect("postgres")
	a.do(fmt.Sprintf(`create table herd (id int primary key, tag int, weight int, notes text); create index on herd (tag);
		create index on herd using hash (tag); alter table herd alter notes set storage external;
		insert into herd select g, g, 1, case when g %% 50 = 0 then repeat('x', 3000) end from generate_series(0, %d) g`, writers*rowsEach-1))
	total := fmt.Sprint(writers*rowsEach, " ", writers*rowsEach)
	const size = "select pg_total_relation_size('herd')"
	initial := a.number(size)

	ctx, stop := context.WithCancel(t.Context())
	var background sync.WaitGroup
	repeat := func(work func(conn)) {
		c := in.connect("postgres")
		background.Go(func() {
			for ctx.Err() == nil && !t.Failed() {
				work(c)
			}
		})
	}
	repeat(func(c conn) { c.do("vacuum (parallel 2) herd") })
	repeat(func(c conn) {
		c.expect(total, "begin isolation level repeatable read; set local enable_seqscan = off; select count(*), sum(weight) from herd where tag >= 0")
		c.expect(fmt.Sprint(writers*rowsEach, " ", 3000*writers*rowsEach/50), "select count(id), sum(length(notes)) from herd where id >= 0")
		c.do("commit")
	})
	sessions, randoms := make([]conn, writers), make([]*rand.Rand, writers)
	for i := range writers {
		sessions[i], randoms[i] = in.connect("postgres"), rand.New(rand.NewPCG(1, uint64(i)))
	}
	for round := range rounds {
		var running sync.WaitGroup
		for i, c := range sessions {
			running.Go(func() {
				first := i*rowsEach + randoms[i].IntN(rowsEach-batch)
				some := fmt.Sprintf("id between %d and %d", first, first+batch-1)
				replace := fmt.Sprintf(`delete from herd where %s; insert into herd
					select g, g, 1, case when g %% 50 = 0 then repeat('y', 3000) end from generate_series(%d, %d) g`, some, first, first+batch-1)
				c.do([]string{
					fmt.Sprintf("update herd set tag = (tag * 31 + %d) %% 10000 where %s", round, some),
					replace,
					"begin; " + replace + "; rollback",
				}[randoms[i].IntN(3)])
			})
		}
		if running.Wait(); round%10 == 9 { // so that the bound does not depend on the scheduler
			a.do("vacuum analyze herd")
		}
	}
	stop()
	background.Wait()
	a.do("vacuum herd")
	a.expect(total, "select count(*), sum(weight) from herd")
	a.expect(total, "set enable_seqscan = off; select count(*), sum(h.weight) from herd h where id in (select id from herd where tag = h.tag)")
	if final := a.number(size); final > 3*initial {
		t.Errorf("the table grew from %d bytes to %d", initial, final)
	}
}
