package spill

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgcalf/pgcalf/server"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/toast"
)

// A third of the rows of a have one value of hot, as do half of b's. Numerics change their scale
// from block to block, and a few strings are packed.
const schema = `
create table a (id int primary key, k int, hot int, n numeric, f float8, s text, flag bool, small smallint);
insert into a select g, nullif(g * 7919 % 9001, 5), case when g % 3 = 0 then 1 when g % 3 = 1 then g end,
	round((g * 31 % 5003) / 7.0, g / 5000), g * 13 % 7001 / 3.0,
	case when g % 4000 = 0 then repeat(g::text, 3000) when g % 17 > 0 then 'row number ' || g * 11 % 8009 end, nullif(g % 3, 2) = 0, g % 300
from generate_series(1, 12000) g;
create table b (id int primary key, k int, hot int, n numeric, s text);
insert into b select g, nullif(g * 31 % 7001, 9), case when g % 2 = 0 then 1 when g % 3 = 0 then g end,
	round((g * 17 % 6007) / 7.0, g / 4000), case when g % 19 > 0 then 'row number ' || g * 7 % 9001 end
from generate_series(1, 9000) g;
create table many (id int, k bigint);
insert into many select g, g * 7919::bigint % 100003 from generate_series(1, 150000) g;
analyze`

const (
	tight  = "set work_mem = '64kB'; "
	serial = "set max_parallel_workers_per_gather = 0; "
	eager  = "set parallel_setup_cost = 0; set parallel_tuple_cost = 0; set min_parallel_table_scan_size = 0; set max_parallel_workers_per_gather = 3; "
	hashed = "set enable_nestloop = off; set enable_sort = off; "
)

type database struct {
	*testing.T
	fs  *vfs.Memory
	url string
}

func open(t *testing.T) database {
	fs, logger := vfs.NewMemory(), slog.New(slog.DiscardHandler)
	instance, err := session.Open(session.Config{Dir: "db", FS: fs, Settings: settings.Defaults(), Logger: logger, Codecs: toast.NewRegistry()})
	if err != nil {
		t.Fatal(err)
	}
	served := server.New(instance, logger)
	t.Cleanup(func() {
		served.Close()
		_ = instance.Close()
	})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err == nil {
		err = served.Accept(listener, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	d := database{t, fs, fmt.Sprintf("postgres://postgres@%s/postgres", listener.Addr())}
	d.connect(schema)
	return d
}

func (d database) connect(setUp string) *pgconn.PgConn {
	conn, err := pgconn.Connect(d.Context(), d.url)
	if err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() { _ = conn.Close(context.Background()) })
	d.text(conn, setUp)
	return conn
}

// text returns the rows of some statements, one to a line.
func (d database) text(conn *pgconn.PgConn, sql string) string {
	results, err := conn.Exec(d.Context(), sql).ReadAll()
	if err != nil {
		d.Fatalf("%s: %v", sql, err)
	}
	var text strings.Builder
	for _, result := range results {
		for _, row := range result.Rows {
			for _, value := range row {
				if text.Write(value); value != nil {
					text.WriteByte('.')
				}
				text.WriteByte('|')
			}
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// failure runs some statements, and returns their SQLSTATE if they have one.
func (d database) failure(conn *pgconn.PgConn, sql string) string {
	err := conn.Exec(d.Context(), sql).Close()
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	} else if err != nil {
		d.Fatalf("%s: %v", sql, err)
	}
	return ""
}

func (d database) tempFiles() int {
	files, err := d.fs.List("db/pgsql_tmp")
	if err != nil {
		d.Fatal(err)
	}
	return len(files)
}

func sortedLines(text string) string {
	lines := strings.Split(text, "\n")
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

var orderedQueries = []string{
	"select * from a order by s desc, id",
	"select id, n from a order by n nulls first, flag, f desc, id",
	"select md5(string_agg(id::text, ',')) from (select id from many order by k, id desc offset 0) m",
	"select id, s from a order by k, id limit 7000 offset 900",
	"select id from many order by k desc, id limit 2500",
	"select distinct on (k) k, id from a order by k, id desc",
	"select a.id, b.k from a join b on b.k = a.k and b.id < 7002 order by a.id",
	"select a.id from a where exists (select from many m where m.k = a.k + 90000 and m.id > 100000) order by a.id limit 2500",
	"select a.id from a where not exists (select from b where b.k + 0 = a.k + 0) order by a.id limit 10",
	"select string_agg(s, ',' order by k, id), array_agg(distinct k order by k desc) from a",
}

var unorderedQueries = []string{
	"select a.*, b.* from a join b on a.k = b.k",
	"select a.id, b.id from a left join b on a.s = b.s and a.id < b.id",
	"select a.id, b.id from b left join a on a.n = b.n",
	"select a.id, a.n, b.id, b.n from a full join b on a.k = b.k and a.s < b.s",
	"select a.id, b.id from a full join b on a.hot = b.hot and a.id + b.id = 6000",
	"select a.id, b.id from a left join b on a.hot = b.hot and a.id = b.id + 7",
	"select a.id from a where exists (select from b where a.hot = b.hot and a.id >= b.id + 900)",
	"select a.id from a where not exists (select from b where a.hot = b.hot and a.id > b.id + 900)",
	"select b.id from b where exists (select from many m where m.k = b.k + 95000)",
	"select b.id from b where not exists (select from many m where m.k = b.k + 95000)",
	"select count(*), sum(x.id - y.id) from many x join many y on x.k = y.k",
	"select x.s, y.s from (select * from a where id < 2200) x left join (select * from b where id < 2100) y on x.id between y.k * 3 and y.k * 3 + 1",
	"select g, (select count(m.id) + count(b.s) from (select * from many where id % 9 > g + 3) m full join b on m.k = b.k) from generate_series(1, 3) g",
	"select g, (select true from many m join b on m.k + g = b.k and b.s > m.id::text offset 5 limit 1) from generate_series(1, 3) g",
	"select k, count(*), sum(n), min(s), max(n), avg(id), bool_and(flag) filter (where small > 9) from a group by k",
	"select s, n, count(*) from a group by s, n",
	"select distinct f, flag from a",
	"select k, flag, grouping(k, flag), count(*), sum(n), min(s) from a group by cube (k, flag)",
	"select s, count(distinct k), array_agg(id order by id) from a group by rollup (s)",
	"select id, count(*) over (), first_value(s) over w, lead(s, 11000) over w, lag(n, id % 5 * 2500) over w from a window w as (order by id)",
	"select id, sum(n) over w, max(s) over w from a window w as (order by k range between 100 following and 8000 following exclude ties)",
	"select sum(t), sum(r) from (select sum(k) over (w rows between current row and 140000 following) t, ntile(9) over w r from many window w as (order by id)) m",
	"select count(*), sum(c) from (select k, count(*) c from many group by k) g",
	"select small, count(distinct s), sum(distinct k), count(distinct n) from a group by small",
	"select count(distinct k), avg(distinct id) from many",
	"select k, string_agg(s, ',' order by id desc), array_agg(id order by n, id), sum(f order by id) from a group by k",
	"select small, string_agg(distinct s, ',' order by s desc) from a group by small",
	"select k % 3000, md5(string_agg(repeat(id::text, 5), ',')), md5(array_agg(id)::text) from (select * from many order by id offset 0) m group by 1",
	"select k % 700, length(string_agg(id::text, ',')), cardinality(array_agg(id)) from many group by 1",
	"select k, s from a union select k, s from b",
	"select k from a intersect all select k from b",
	"select s from a except all select s from b",
	"with recursive r(id, s) as (select id, s from a union select (id * 7 + 1) % 15013, left(s, 12) from r) select * from r",
	"with recursive r(id, s, depth) as (select id, s, 0 from a union all select b.id, r.s, depth + 1 from r join b on b.k = r.id where depth < 3) select * from r",
	"select k from many except select id * 2 from many",
	"with t as materialized (select * from a) select * from t where id % 2 = 0 union all select * from t where k < 100",
	"select g, (with t as materialized (select id, s from a where small > g) select count(*) + (select max(id) from t) from t) from generate_series(1, 3) g",
	"select id, k in (select k from b), s not in (select s from b where s is not null), n in (select n from b) from a",
	"select id, (k, small) in (select k, id % 300 from b where k is not null), id * 30 in (select k from many) from a where k is not null",
	"select id, k * 20 > all (select k from many) from a where id < 100",
}

func TestAnswersDoNotDependOnMemory(t *testing.T) {
	d := open(t)
	ample := d.connect("set work_mem = '1GB'; " + serial)
	variants := []string{tight + serial + hashed, tight + eager, tight + eager + "set enable_hashagg = off; set parallel_leader_participation = off"}
	var conns []*pgconn.PgConn
	for _, settings := range variants {
		conns = append(conns, d.connect(settings))
	}
	for i, query := range slices.Concat(orderedQueries, unorderedQueries) {
		answer := func(conn *pgconn.PgConn) string {
			if i < len(orderedQueries) {
				return d.text(conn, query)
			}
			return sortedLines(d.text(conn, query))
		}
		want := answer(ample)
		for v, conn := range conns {
			if got := answer(conn); got != want {
				t.Errorf("%s%s: the answer differs", variants[v], query)
			}
		}
		if !slices.ContainsFunc(conns, func(conn *pgconn.PgConn) bool {
			return strings.Contains(d.text(conn, "explain (analyze, buffers) "+query), " temp ")
		}) {
			t.Errorf("%s never spills", query)
		}
	}
	if n := d.tempFiles(); n > 0 {
		t.Errorf("%d files are left", n)
	}
}

func TestReturningSpills(t *testing.T) {
	d := open(t)
	conn := d.connect(tight + serial)
	want := sortedLines(d.text(conn, "select id, k + 1, s from a"))
	if got := sortedLines(d.text(conn, "update a set k = k + 1 returning id, k, s")); got != want {
		t.Error("the rows differ")
	}
	if plan := d.text(conn, "explain (analyze, buffers) delete from a returning *"); !strings.Contains(plan, " temp ") {
		t.Errorf("no temporary blocks in\n%s", plan)
	}
}

func TestExplainShowsSpills(t *testing.T) {
	d := open(t)
	conn := d.connect(tight + serial + hashed)
	for _, c := range []struct{ query, text, json string }{
		{"select * from a order by s", `Sort Method: external merge  Disk: [1-9]\d*kB`, `"Sort Space Type": "Disk"`},
		{"select * from a join b on a.k = b.k", `Batches: 32  Memory Usage: \d+kB`, `"Hash Batches": 32`},
		{"select k from a group by k", `Batches: 33  Memory Usage: \d+kB  Disk Usage: [1-9]\d*kB`, `"Disk Usage": [1-9]`},
	} {
		for format, want := range map[string]string{"text": c.text, "json": c.json} {
			if plan := d.text(conn, "explain (analyze, format "+format+") "+c.query); !regexp.MustCompile(want).MatchString(plan) {
				t.Errorf("no %s in\n%s", want, plan)
			}
		}
	}
}

func TestFilesGoAway(t *testing.T) {
	d := open(t)
	const join = " from many x join many y on x.k = y.k"
	for _, settings := range []string{serial, eager} {
		conn := d.connect(tight + settings)
		for sql, want := range map[string]string{
			"select x.id" + join + " limit 1":                                          "",
			"select 1 / (x.id - y.id + x.id - 5000)" + join:                            "22012",
			"select 1 / (id - 140000) from many order by k":                            "22012",
			"set statement_timeout = 50; select count(*)" + join + ", many z, many zz": "57014",
		} {
			if code, n := d.failure(conn, sql), d.tempFiles(); code != want || n > 0 {
				t.Errorf("%s%s: SQLSTATE %q, and %d files are left", settings, sql, code, n)
			}
		}

		d.text(conn, "begin")
		exchange := func(messages ...pgproto3.FrontendMessage) {
			for _, message := range append(messages, &pgproto3.Sync{}) {
				conn.Frontend().Send(message)
			}
			err := conn.Frontend().Flush()
			for ready := false; !ready && err == nil; {
				var message pgproto3.BackendMessage
				message, err = conn.ReceiveMessage(t.Context())
				_, ready = message.(*pgproto3.ReadyForQuery)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		exchange(&pgproto3.Parse{Query: "select x.id" + join}, &pgproto3.Bind{DestinationPortal: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 5})
		exchange(&pgproto3.Execute{Portal: "p", MaxRows: 5000})
		suspended := d.tempFiles()
		if exchange(&pgproto3.Close{ObjectType: 'P', Name: "p"}); suspended != 1 || d.tempFiles() != 0 {
			t.Errorf("%sa portal has %d files, and leaves %d", settings, suspended, d.tempFiles())
		}
	}
}

func TestFullDiskFailsTheStatement(t *testing.T) {
	d := open(t)
	var callsLeft atomic.Int64
	d.fs.Intercept(func(op vfs.Op, name string) error {
		if (op == vfs.OpCreate || op == vfs.OpWrite) && strings.Contains(name, "pgsql_tmp") && callsLeft.Add(-1) < 0 {
			return syscall.ENOSPC
		}
		return nil
	})
	conns, r := []*pgconn.PgConn{d.connect(tight + serial + hashed), d.connect(tight + eager)}, rand.New(rand.NewPCG(1, 1))
	for _, query := range slices.Concat(orderedQueries, unorderedQueries) {
		for _, conn := range conns {
			callsLeft.Store(r.Int64N(1 << r.IntN(7)))
			want, code := "", d.failure(conn, query)
			if callsLeft.Load() < 0 && (code != "" || !strings.Contains(query, "limit")) { // A limit may be reached first.
				want = "53100"
			}
			if n := d.tempFiles(); code != want || n > 0 {
				t.Errorf("%s: SQLSTATE %q, want %q; %d files are left", query, code, want, n)
			}
		}
	}
}

func TestSemiJoinFindsLateMatches(t *testing.T) {
	d := open(t)
	// Each row of a has one match, somewhere among the many of its key.
	const query = "select count(*) from a where a.id <= 9000 and %s (select from b where a.hot = b.hot and a.id <= b.id and a.id >= b.id)"
	for _, settings := range []string{serial + hashed, tight + serial + hashed} {
		conn := d.connect(settings)
		want := d.text(conn, "select count(*) from a join b using (id, hot); select 9000 - count(*) from a join b using (id, hot)")
		if got := d.text(conn, fmt.Sprintf(query+";"+query, "exists", "not exists")); got != want {
			t.Errorf("%sgot %s, want %s", settings, got, want)
		}
	}
}

func TestSpilledUpdateGoesInTableOrder(t *testing.T) {
	d := open(t)
	conn := d.connect(tight + serial + hashed)
	want := d.text(conn, "select a.id, b.s from a join b using (id) order by a.id")
	if got := d.text(conn, "update a set s = b.s from b where a.id = b.id returning a.id, a.s"); got != want {
		t.Error("the rows differ, or their order")
	}
}
