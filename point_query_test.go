package pgcalf_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

var peerURL = flag.String("peer", "", "the `URL` of a PostgreSQL server with which BenchmarkPointQuery compares")

// BenchmarkPointQuery times a prepared look-up through DB.Pool, and with -peer the same on that server.
func BenchmarkPointQuery(b *testing.B) {
	own, err := open(b, "").Pool(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	defer own.Close()
	lookUp := pointQuery(b, own)
	for b.Loop() {
		lookUp()
	}
	if *peerURL == "" {
		return
	}
	peer, err := pgxpool.New(b.Context(), *peerURL)
	if err != nil {
		b.Fatal(err)
	}
	defer peer.Close()
	const rounds = 20_000
	lookUp = pointQuery(b, peer)
	began := time.Now()
	for range rounds {
		lookUp()
	}
	each := float64(time.Since(began)) / rounds
	b.ReportMetric(each, "peer-ns/op")
	b.ReportMetric(each/(float64(b.Elapsed())/float64(b.N)), "times-as-fast")
}

// pointQuery fills a table, and returns a look-up of a random row.
func pointQuery(b *testing.B, pool *pgxpool.Pool) func() {
	const rows = 100_000
	ctx := context.Background() // pgx would start a watcher for one that can end.
	if _, err := pool.Exec(ctx, `DROP TABLE IF EXISTS point_query; CREATE TABLE point_query (id int PRIMARY KEY, twice int);
		INSERT INTO point_query SELECT g, 2 * g FROM generate_series(0, 100000) g; ANALYZE point_query`); err != nil {
		b.Fatal(err)
	}
	var twice int32
	return func() {
		id := rand.Int32N(rows)
		if err := pool.QueryRow(ctx, "SELECT twice FROM point_query WHERE id = $1", id).Scan(&twice); err != nil || twice != 2*id {
			b.Fatalf("row %d has %d: %v", id, twice, err)
		}
	}
}
