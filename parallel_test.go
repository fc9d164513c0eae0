package pgcalf_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgcalf/pgcalf"
)

const eagerWorkers = `SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
	SET max_parallel_workers_per_gather = 2; `

const manyBlocks = `CREATE TABLE t AS SELECT generate_series(1, 12000) id; `

func TestSafeFunctionsRunOnSeveralWorkersAtOnce(t *testing.T) {
	var arrived atomic.Int32
	met := make(chan struct{})
	meet := func(ctx context.Context, n int) (int, error) { // No call returns until three have begun.
		if arrived.Add(1) == 3 {
			close(met)
		}
		select {
		case <-met:
			return n, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	db := openWithFunctions(t, "", pgcalf.Function("meet", meet, pgcalf.ParallelSafe))
	checkOutcomes(t, db,
		manyBlocks+eagerWorkers+`SET statement_timeout = '1min';
		CREATE FUNCTION wrapped(n int) RETURNS bigint LANGUAGE plpgsql PARALLEL SAFE AS 'BEGIN RETURN meet(n); END'`, "",
		`SELECT sum(wrapped(id)) FROM t`, "72006000")
}

func TestRestrictedFunctionsRunOnlyInTheLeader(t *testing.T) {
	calls := 0 // The race detector sees any other goroutine.
	db := openWithFunctions(t, "", pgcalf.Function("counted", func(int) int { calls++; return calls }, pgcalf.ParallelRestricted))
	checkOutcomes(t, db, manyBlocks+eagerWorkers, "",
		`EXPLAIN (COSTS OFF) SELECT counted(id) FROM t WHERE id % 2 = 0`, "Gather",
		`SELECT sum(counted(id)) FROM t WHERE id % 2 = 0`, "18003000",
		`SELECT count(*) FROM t WHERE id > (SELECT counted(0))`, "5999",
		`SELECT proparallel FROM pg_proc WHERE proname = 'counted'`, "r")
}

func TestConcurrentParallelQueriesShareFewWorkers(t *testing.T) {
	db := openWithFunctions(t, "", pgcalf.Set("max_parallel_workers", "3"))
	checkOutcomes(t, db, manyBlocks, "")
	var sessions sync.WaitGroup
	for range 6 {
		sessions.Go(func() {
			for range 3 {
				checkOutcomes(t, db, eagerWorkers+`SELECT sum(n) FROM (SELECT count(DISTINCT id) n FROM t GROUP BY id % 3000) g`, "12000")
			}
		})
	}
	sessions.Wait()
}

// A worker waits for a table that another session holds, which then wants one of the leader's.
func TestDeadlockThroughAWorkerIsFound(t *testing.T) {
	db := openWithFunctions(t, "", pgcalf.Set("deadlock_timeout", "10ms"))
	checkOutcomes(t, db, manyBlocks+`CREATE TABLE other (n int);
		CREATE FUNCTION others(int) RETURNS bigint LANGUAGE plpgsql STABLE PARALLEL SAFE AS 'BEGIN RETURN (SELECT count(*) FROM other); END'`, "")
	holder, err := pgx.ConnectConfig(t.Context(), db.Config("postgres").ConnConfig)
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close(context.Background())
	if _, err := holder.Exec(t.Context(), `SET deadlock_timeout = '1h'; BEGIN; LOCK other`); err != nil {
		t.Fatal(err)
	}
	var reader sync.WaitGroup
	defer reader.Wait()
	reader.Go(func() {
		checkOutcomes(t, db, eagerWorkers+`SET parallel_leader_participation = off; BEGIN; LOCK t IN ACCESS SHARE MODE`, "",
			`DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.001); END LOOP; END $$`, "",
			`SELECT sum(others(id)) FROM t`, "40P01")
	})
	if _, err := holder.Exec(t.Context(), `DO $$ BEGIN
		WHILE NOT EXISTS (SELECT FROM pg_locks WHERE relation = 't'::regclass) LOOP PERFORM pg_sleep(0.001); END LOOP; END $$; LOCK t`); err != nil {
		t.Error(err)
	}
}
