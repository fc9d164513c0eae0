package spill

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const (
	merged   = "set enable_hashjoin = off; set enable_nestloop = off; "
	memoized = "set enable_hashjoin = off; set enable_mergejoin = off; "
)

func TestMethodsSpill(t *testing.T) {
	d := open(t)
	ample := d.connect("create index on a (hot); create index on b (k); create index on many ((id / 40000)); set work_mem = '1GB'; " + serial +
		"set enable_mergejoin = off; set enable_memoize = off; set enable_incremental_sort = off")
	// Four rows meet one group, of 30,000.
	const few, group = "(select * from a where id < 13) a", "(select id, case when id % 5 = 0 then 1 else id end as hot from many) m"
	for _, c := range []struct{ settings, query, plan string }{
		{merged, "select a.id, count(m.id), sum(m.id) from " + few + " full join " + group + " on a.hot = m.hot and m.id % 7 <> a.id % 4 group by 1", `Merge Full Join`},
		{merged, "select a.id, count(m.id) from " + few + " left join " + group + " on a.hot = m.hot group by 1", `Merge (Left|Right) Join`},
		{merged, "select a.id from " + few + " where exists (select from " + group + " where a.hot = m.hot and m.id = a.id * 15000)", `Merge Semi Join`},
		{merged, "select a.id from " + few + " where not exists (select from " + group + " where a.hot = m.hot and m.id = a.id * 15000)", `Merge Anti Join`},
		{merged, "select a.id, a.s, b.id, b.n from a full join b on a.k = b.k and a.s < b.s", `Merge Full Join`},
		{merged, `select md5(string_agg(s, ',')) from (select y.s from (select translate(s, '135', 'A_b') collate "en_US.utf8" as s from a) x
			join (select translate(s, '135', 'A_b') collate "en_US.utf8" as s from b) y using (s) order by 1 desc limit 5000) j`, `Merge Join`},
		{merged, "select a.id, b.id from a left join b on a.s = b.s and a.id < b.id", `Merge (Left|Right) Join`},
		{memoized, "select a.id, s.* from a, lateral (select b.s from b where b.k = a.small % 40 + a.id / 3000 * 40 offset 0) s", `Nested Loop`},
		{memoized, "select x.id, s.* from (select id, id % 3 as r from a where id < 100) x, lateral (select sum(k) from b where k > r) s", `Nested Loop`},
		{"set enable_sort = off; ", "select md5(string_agg(id::text, ',')) from (select id from many order by id / 40000, k, id offset 0) m", `Incremental Sort(?s:.*)external merge`},
		{hashed, "select a.id, m.id from a full join many m on a.k = m.k where m.id % 50 = 0 or m.id is null", `Hash Full Join`},
		{hashed, "select b.id from b where not exists (select from many m where m.k = b.k + 95000)", `Hash Right Anti Join`},
	} {
		want := sortedLines(d.text(ample, c.query))
		for _, mode := range []string{serial, eager} {
			conn := d.connect(tight + mode + c.settings)
			if sortedLines(d.text(conn, c.query)) != want {
				t.Errorf("%s%s%s: the answer differs", mode, c.settings, c.query)
			}
			if plan := d.text(conn, "explain analyze "+c.query); !regexp.MustCompile(c.plan).MatchString(plan) {
				t.Errorf("no %s in\n%s", c.plan, plan)
			}
		}
	}
	if n := d.tempFiles(); n > 0 {
		t.Errorf("%d files are left", n)
	}
}

func TestMemoizeEvicts(t *testing.T) {
	d := open(t)
	// The planner expects a key to have one row, but those that are looked up have 20, and 0 has 2,000.
	d.connect(`create table skewed as select case when g <= 2000 then 0 when g <= 3000 then g % 50 + 1 else g end as k, lpad(g::text, 99) as s from generate_series(1, 30000) g;
		create index on skewed (k);
		create table drift as select g / 40 + g % 3 * 4 as k from generate_series(1, 1600) g; analyze skewed, drift`)
	for condition, want := range map[string]string{"drift.k > 0": `Evictions: [1-9]\d*  Overflows: 0`, "true": `Overflows: [1-9]`} {
		query := "select count(*), sum(s::int * drift.k) from drift left join skewed using (k) where " + condition
		conn := d.connect(tight + serial + memoized)
		if plan := d.text(conn, "explain analyze "+query); !regexp.MustCompile(want).MatchString(plan) {
			t.Errorf("no %s in\n%s", want, plan)
		}
		if got, want := d.text(conn, query), d.text(d.connect("set enable_memoize = off"), query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

// figure returns the first number that a pattern captures.
func (d database) figure(plan, pattern string) int {
	match := regexp.MustCompile(pattern).FindStringSubmatch(plan)
	if match == nil {
		d.Fatalf("no %s in\n%s", pattern, plan)
	}
	n, err := strconv.Atoi(match[1])
	if err != nil {
		d.Fatal(err)
	}
	return n
}

func TestWorkersStopAtTheLimit(t *testing.T) {
	d := open(t)
	plan := d.text(d.connect(eager+"set parallel_leader_participation = off"), "explain (analyze, timing off, costs off) select * from many where md5(id::text) > '8' limit 3000")
	if rows := d.figure(plan, `Parallel Seq Scan on many \(actual rows=(\d+)`); rows > 3000+2048 {
		t.Errorf("a worker read %d rows in\n%s", rows, plan)
	}
}

func TestWorkersShareABitmap(t *testing.T) {
	d := open(t)
	conn := d.connect("create index on many (k); set enable_seqscan = off; set enable_indexscan = off; set min_parallel_index_scan_size = 0; " + eager)
	const query = "explain (analyze, timing off, costs off) select sum(id) from many where k > 10"
	shared, alone := d.text(conn, query), d.text(conn, serial+query)
	const blocks = `Bitmap Heap Scan(?s:.*)exact=(\d+)`
	if !strings.Contains(shared, "Parallel Bitmap Heap Scan") || d.figure(shared, blocks) != d.figure(alone, blocks) || d.figure(shared, `Bitmap Index Scan.*loops=(\d+)`) != 1 {
		t.Errorf("the work is not shared in\n%s", shared)
	}
}

func TestMergeJoinIsCancelled(t *testing.T) {
	d := open(t)
	conn := d.connect(tight + serial + merged + "set statement_timeout = 300")
	if code := d.failure(conn, "select count(*) from many x join many y on x.id / 200000 = y.id / 200000 and x.k + y.k < 0"); code != "57014" || d.tempFiles() > 0 {
		t.Errorf("got %q, and %d files are left", code, d.tempFiles())
	}
}
