package random

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgcalf/pgcalf"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the queries")
	queries = flag.Int("queries", 150, "how many to run")
	verify  = flag.String("verify", "", "the `URL` of a PostgreSQL 16 server that must agree")
)

const eager = "set parallel_setup_cost = 0; set parallel_tuple_cost = 0; set min_parallel_table_scan_size = 0; " +
	"set min_parallel_index_scan_size = 0; set max_parallel_workers_per_gather = 3; "

// spilling begins the variants that need a directory.
const spilling = "set work_mem = 64; "

var variants = []string{
	"set max_parallel_workers_per_gather = 0",
	"set enable_hashjoin = off; set enable_hashagg = off",
	"set enable_seqscan = off; set enable_nestloop = off; set enable_sort = off",
	eager,
	eager + "set enable_seqscan = off; set parallel_leader_participation = off",
	spilling + "set enable_nestloop = off",
	spilling + eager,
	spilling + "set enable_hashjoin = off; set enable_nestloop = off",
	eager + "set enable_hashjoin = off; set enable_nestloop = off; set enable_sort = off",
	eager + "set enable_hashjoin = off; set enable_mergejoin = off",
}

func connect(t *testing.T, url string, setUp string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	if _, err := conn.Exec(t.Context(), setUp); err != nil {
		t.Fatal(err)
	}
	return conn
}

// digest sums up a query's rows, whatever their order and the display scale of equal numerics.
func digest(t *testing.T, conn *pgx.Conn, query string) (digest string) {
	sql := "select count(*) || ' rows, ' || coalesce(md5(string_agg(r, ';' order by r)), '') " +
		"from (select concat(a, ',', b, ',', n::numeric(20,2), ',', length(s)) as r from (" + query + ") q) r"
	if err := conn.QueryRow(t.Context(), sql, pgx.QueryExecModeSimpleProtocol).Scan(&digest); err != nil {
		return fmt.Sprint("error: ", err)
	}
	return digest
}

func listen(t *testing.T, dir string, options ...pgcalf.Option) (url string) {
	db, err := pgcalf.Open(dir, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if url, err = db.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	return url
}

// connectAll gives a connection for each of the variants.
func connectAll(t *testing.T) (reference *pgx.Conn, conns []*pgx.Conn) {
	url, onDisk := listen(t, ""), listen(t, t.TempDir(), pgcalf.Set("fsync", "off"))
	connect(t, onDisk, schema)
	reference = connect(t, url, schema+"; set enable_mergejoin = off; set enable_memoize = off; set enable_incremental_sort = off")
	if *verify != "" {
		// The tables vanish with the transaction, which never commits.
		reference = connect(t, *verify, "begin; create schema random; set search_path = random; set jit = off;"+schema+"analyze large, small, tiny")
	}
	for _, settings := range variants {
		if strings.HasPrefix(settings, spilling) {
			conns = append(conns, connect(t, onDisk, settings))
		} else {
			conns = append(conns, connect(t, url, settings))
		}
	}
	return reference, conns
}

func TestEveryPlanGivesTheSameRows(t *testing.T) {
	reference, conns := connectAll(t)
	for i := range uint64(*queries) {
		g := &generator{Rand: rand.New(rand.NewPCG(*seed, i)), large: true}
		query := g.query(nil, 1+g.IntN(3))
		want := digest(t, reference, query)
		if want[0] == 'e' {
			t.Fatalf("%s\n%s", query, want)
		}
		for v, conn := range conns {
			if got := digest(t, conn, query); got != want {
				t.Errorf("query %d: %s; %s\ngot %s, want %s", i, variants[v], query, got, want)
				break
			}
		}
	}
}
