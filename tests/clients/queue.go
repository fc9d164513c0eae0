package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

const queueSchema = `
	DROP TABLE IF EXISTS jobs, results;
	CREATE TABLE jobs (
		id       bigserial PRIMARY KEY,
		key      text,
		state    text NOT NULL DEFAULT 'ready',
		priority int NOT NULL DEFAULT 0,
		attempts int NOT NULL DEFAULT 0,
		run_at   timestamptz NOT NULL DEFAULT now()
	);
	CREATE INDEX jobs_ready ON jobs (priority DESC, id) WHERE state = 'ready';
	CREATE UNIQUE INDEX jobs_key ON jobs (key) WHERE state <> 'done';
	CREATE TABLE results (job_id bigint NOT NULL, worker int NOT NULL)`

const nextJobs = "SELECT id FROM jobs WHERE state = 'ready' AND run_at <= now() ORDER BY priority DESC, id LIMIT $1 FOR UPDATE SKIP LOCKED"

const claimJobs = "WITH next AS (" + nextJobs + `)
	UPDATE jobs SET state = 'running', attempts = attempts + 1 FROM next WHERE jobs.id = next.id RETURNING jobs.id`

func queueSteps(p *Plan) {
	step := func(name string, jobs int, run func(*T)) {
		p.Step(name, func(t *T) {
			t.Exec(queueSchema)
			t.Exec(fmt.Sprintf("INSERT INTO jobs (key) SELECT 'job-' || n FROM generate_series(1, %d) n", jobs))
			run(t)
		})
	}
	begin := func(t *T) pgx.Tx { return Must(t.Connect().Begin(t)) }

	step("SKIP LOCKED passes over claimed jobs", 5, func(t *T) {
		t.Exec("UPDATE jobs SET priority = 1 WHERE id = 4")
		a, b, c := begin(t), begin(t), begin(t)
		Equal(column[int](t, a, nextJobs, 2), []int{4, 1})
		Equal(column[int](t, b, nextJobs, 2), []int{2, 3})
		OK(a.Rollback(t))
		Equal(column[int](t, c, nextJobs, 9), []int{4, 1, 5})
		t.Want("SELECT count(*) FROM jobs", "5")
		t.Rejects("SELECT 1 FROM jobs WHERE id = 2 FOR UPDATE NOWAIT", "55P03")
	})

	step("a waiting update rechecks its condition", 1, func(t *T) {
		const take = "UPDATE jobs SET state = 'running' WHERE id = 1 AND state = 'ready' RETURNING id"
		first, second := begin(t), t.Connect()
		Equal(column[int](t, first, take), []int{1})
		t.Parallel(2, func(i int) {
			if i == 0 {
				Equal(column[int](t, second, take), []int{})
				return
			}
			time.Sleep(200 * time.Millisecond) // the answer is the same if the update starts late
			OK(first.Commit(t))
		})
	})

	step("concurrent producers enqueue each key once", 0, func(t *T) {
		pool := t.Pool(8)
		t.Parallel(8, func(int) {
			for n := range 50 {
				Must(pool.Exec(t, "INSERT INTO jobs (key) VALUES ($1) ON CONFLICT (key) WHERE state <> 'done' DO NOTHING", fmt.Sprint(n)))
			}
		})
		t.Want("SELECT count(*), count(DISTINCT key) FROM jobs", "50|50")
	})

	step("xmax tells a new job from a duplicate", 1, func(t *T) {
		t.Want(`INSERT INTO jobs (key) VALUES ('job-1'), ('job-2')
			ON CONFLICT (key) WHERE state <> 'done' DO UPDATE SET priority = 1 RETURNING key, xmax = 0`, "job-1|f", "job-2|t")
	})

	step("eight workers claim in batches, each job once", 2000, func(t *T) {
		t.Parallel(8, func(worker int) {
			conn := t.Connect()
			for {
				ids := column[int64](t, conn, claimJobs, 7)
				if len(ids) == 0 {
					return
				}
				Must(conn.Exec(t, `WITH done AS (UPDATE jobs SET state = 'done' WHERE id = ANY($1) RETURNING id)
					INSERT INTO results SELECT id, $2 FROM done`, ids, worker))
			}
		})
		t.Want("SELECT state, attempts, count(*) FROM jobs GROUP BY 1, 2", "done|1|2000")
		t.Want("SELECT count(*), count(DISTINCT job_id) FROM results", "2000|2000")
	})

	step("workers that roll back lose no job", 400, func(t *T) {
		giveUp := errors.New("give up")
		t.Parallel(8, func(worker int) {
			conn := t.Connect()
			for round := 1; one[bool](t, conn, "SELECT EXISTS (SELECT FROM jobs)"); round++ {
				err := pgx.BeginFunc(t, conn, func(tx pgx.Tx) error {
					for _, id := range column[int64](t, tx, "DELETE FROM jobs WHERE id = ("+nextJobs+") RETURNING id", 1) {
						Must(tx.Exec(t, "INSERT INTO results VALUES ($1, $2)", id, worker))
					}
					if round%3 == 0 {
						return giveUp
					}
					return nil
				})
				if !errors.Is(err, giveUp) {
					OK(err)
				}
			}
		})
		t.Want("SELECT count(*), count(DISTINCT job_id) FROM results", "400|400")
	})

	step("a worker that vanishes gives its job back", 1, func(t *T) {
		lost, next := begin(t), t.Connect()
		Equal(column[int](t, lost, claimJobs, 1), []int{1})
		Equal(column[int](t, next, claimJobs, 1), []int{})
		OK(lost.Conn().PgConn().Conn().Close())
		t.Until("the job is free", func() bool { return len(column[int](t, next, claimJobs, 1)) == 1 })
		t.Want("SELECT state, attempts FROM jobs", "running|1")
	})

	step("retry with back-off", 2, func(t *T) {
		conn := t.Connect()
		Equal(column[int](t, conn, claimJobs, 1), []int{1})
		Equal(one[time.Duration](t, conn, `UPDATE jobs SET state = 'ready', run_at = now() + make_interval(mins => $2) * power(2, attempts)
			WHERE id = $1 RETURNING run_at - now()`, 1, 5), 10*time.Minute)
		Equal(column[int](t, conn, claimJobs, 9), []int{2})
	})

	step("a notified worker sees the job", 0, func(t *T) {
		worker, producer := t.Connect(), t.Connect()
		Must(worker.Exec(t, "LISTEN jobs"))
		t.Parallel(2, func(i int) {
			for range 100 {
				if i == 0 {
					Must(producer.Exec(t, "WITH job AS (INSERT INTO jobs DEFAULT VALUES RETURNING id) SELECT pg_notify('jobs', id::text) FROM job"))
					continue
				}
				id := Must(worker.WaitForNotification(t)).Payload
				Equal(fmt.Sprint(column[int](t, worker, claimJobs, 1)), "["+id+"]")
			}
		})
	})

	p.Step("advisory lock elects one leader", func(t *T) {
		const try = "SELECT pg_try_advisory_lock(hashtext('leader'))"
		const unlock = "SELECT pg_advisory_unlock(hashtext('leader'))"
		leader, rival := t.Connect(), t.Connect()
		Equal([]bool{one[bool](t, leader, try), one[bool](t, leader, try), one[bool](t, rival, try)}, []bool{true, true, false})
		Equal([]bool{one[bool](t, rival, unlock), one[bool](t, leader, unlock), one[bool](t, rival, try)}, []bool{false, true, false})
		OK(leader.Close(t))
		t.Until("the rival leads", func() bool { return one[bool](t, rival, try) })
	})

	p.Step("pg_locks shows holder and waiter", func(t *T) {
		holder, waiter := t.Connect(), t.Connect()
		Must(holder.Exec(t, "SELECT pg_advisory_lock(7, 42)"))
		t.Parallel(2, func(i int) {
			if i == 0 {
				Must(waiter.Exec(t, "SELECT pg_advisory_lock_shared(7, 42)"))
				return
			}
			const locks = "SELECT mode, granted FROM pg_locks WHERE locktype = 'advisory' AND classid = 7 AND objid = 42 ORDER BY granted"
			t.Until("both are listed", func() bool { return t.Exec(locks) == "ShareLock|f\nExclusiveLock|t" })
			Must(holder.Exec(t, "SELECT pg_advisory_unlock_all()"))
		})
	})

	p.Step("transaction advisory locks serialize read-then-write", func(t *T) {
		t.Exec("CREATE TABLE invoices (tenant int, number int)")
		pool := t.Pool(8)
		t.Parallel(8, func(i int) {
			for range 25 {
				OK(pgx.BeginFunc(t, pool, func(tx pgx.Tx) error {
					Must(tx.Exec(t, "SELECT pg_advisory_xact_lock($1)", i%2))
					last := one[int](t, tx, "SELECT coalesce(max(number), 0) FROM invoices WHERE tenant = $1", i%2)
					return Err(tx.Exec(t, "INSERT INTO invoices VALUES ($1, $2)", i%2, last+1))
				}))
			}
		})
		t.Want("SELECT tenant, count(DISTINCT number), max(number) FROM invoices GROUP BY 1 ORDER BY 1", "0|100|100", "1|100|100")
	})
}
