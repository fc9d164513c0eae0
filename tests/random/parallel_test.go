package random

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/pgcalf/pgcalf"
)

// The tables are large enough, and have enough keys, for rows to be dealt out. All but plain have the same partitions.
const partitionedSchema = `
create table plain (a int, b bigint, n numeric, s text);
insert into plain select nullif(g * 7 % 4001, 3), nullif(g % 23, 5), round(g % 41 / 2.0, 1 + g % 2), nullif(repeat('x', g % 11), 'x') from generate_series(1, 9000) g;
create table first (like plain) partition by hash (a);
create table second (like plain) partition by hash (a);
create table first_0 partition of first for values with (modulus 2, remainder 0);
create table first_1 partition of first for values with (modulus 4, remainder 1);
create table first_3 partition of first for values with (modulus 4, remainder 3);
create table second_0 partition of second for values with (modulus 2, remainder 0);
create table second_1 partition of second for values with (modulus 4, remainder 1);
create table second_3 partition of second for values with (modulus 4, remainder 3);
insert into first select * from plain;
insert into second select a + 900, b, n, s from plain where b % 2 = 0;
create function safe(x bigint) returns bigint language plpgsql immutable parallel safe as 'begin return x + 1; end';
create function restricted(x bigint) returns bigint language plpgsql stable parallel restricted as 'begin return x + 1; end';`

const partitionwise = "set enable_partitionwise_join = on; set enable_partitionwise_aggregate = on; "

// sharedQuery stacks the operations that workers can share.
func (g *generator) sharedQuery(depth int) string {
	if depth == 0 {
		return "select * from " + g.one("plain", "first", "second") + g.one("", "", " where b < 15", " where a % 3 > 0", " where a in (7, 904)", " where a < 0")
	}
	from := " from (" + g.sharedQuery(depth-1) + ") x"
	b := g.one("x.b", "x.b", "x.b", "safe(x.b)", "restricted(x.b)")
	switch g.IntN(8) {
	case 0:
		return "select *" + from + " union all (" + g.sharedQuery(g.IntN(depth)) + ")"
	case 1, 2:
		return fmt.Sprintf("select x.a, y.b, x.n, y.s%s %s join (%s) y on x.a = y.a and %s >= y.b", from, g.one("inner", "left", "right", "full"), g.sharedQuery(0), b)
	case 3:
		return fmt.Sprintf("select a, count(%s%s) as b, sum(n) as n, max(s) as s%s group by a", g.one("", "distinct "), b, from)
	case 4:
		return fmt.Sprintf("select count(distinct a)::int as a, b, %s as n, null as s%s group by b", g.one("sum(n)", "sum(distinct n)", "sum(distinct a)"), from)
	case 5:
		return fmt.Sprintf("select a, count(%s%s) as b, min(n) as n, s%s group by %s (a, s)", g.one("", "distinct "), b, from, g.one("rollup", "cube"))
	case 6:
		return fmt.Sprintf("select a, rank() over (partition by %s order by %s) as b, sum(n) over (partition by %s) as n, s%s", g.one("a", "n"), b, g.one("a", "a, s", "b"), from)
	}
	return fmt.Sprintf("select a, %s as b, n, s%s where %s exists (select from second z where z.a = x.a and z.b > 3)", b, from, g.one("", "not"))
}

func TestWorkersAndPartitionsGiveTheSerialRows(t *testing.T) {
	url := listen(t, t.TempDir(), pgcalf.Set("fsync", "off"))
	reference := connect(t, url, partitionedSchema+variants[0])
	if *verify != "" {
		reference = connect(t, *verify, "begin; create schema shared; set search_path = shared; set jit = off;"+partitionedSchema+"analyze plain, first, second")
	}
	settings := []string{
		eager,
		partitionwise + variants[0],
		partitionwise + eager + "set parallel_leader_participation = off",
		spilling + eager + "set enable_parallel_append = off",
	}
	wanted, list := map[string]string{}, []string(nil)
	for i := range uint64(*queries / 4) {
		g := &generator{Rand: rand.New(rand.NewPCG(*seed, i))}
		query := g.sharedQuery(1 + g.IntN(2))
		if list, wanted[query] = append(list, query), digest(t, reference, query); wanted[query][0] == 'e' {
			t.Fatalf("%s\n%s", query, wanted[query])
		}
	}
	for _, variant := range settings {
		conn := connect(t, url, variant)
		for _, query := range list {
			if got := digest(t, conn, query); got != wanted[query] {
				t.Errorf("%s; %s\ngot %s, want %s", variant, query, got, wanted[query])
			}
		}
	}
}
