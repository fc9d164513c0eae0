package standby

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/toast"
)

const herd = `
CREATE TABLE calf (id int PRIMARY KEY, weight int, note text);
CREATE INDEX ON calf (weight);
INSERT INTO calf SELECT i, i FROM generate_series(1, 3000) i`

const schema = `SELECT c.oid, relname, relkind, relowner, attname, format_type(atttypid, atttypmod), obj_description(c.oid, 'pg_class'), relacl
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE c.oid >= 16384 AND attnum > 0 ORDER BY 1, attnum`

func TestEveryKindOfChangeArrives(t *testing.T) {
	p := primary(t)
	s := p.newStandby()
	for _, statement := range []string{
		herd,
		"CREATE INDEX by_note ON calf USING hash (note)",
		"UPDATE calf SET note = (SELECT string_agg(md5(i::text || id), '') FROM generate_series(1, 300) i) WHERE id < 20",
		"UPDATE calf SET weight = weight + 5000 WHERE id % 3 = 0",
		"DELETE FROM calf WHERE id % 7 = 0",
		"VACUUM calf",
		"INSERT INTO calf SELECT i, 1 FROM generate_series(7, 700, 7) i",
		"CREATE TYPE coat AS ENUM ('red', 'black'); ALTER TABLE calf ADD coat coat DEFAULT 'red'",
		"ALTER TYPE coat RENAME VALUE 'red' TO 'brown'",
		"BEGIN; ALTER TABLE calf ADD gone int DEFAULT 3; UPDATE calf SET gone = 4; ROLLBACK",
		"BEGIN; CREATE TABLE kept (n serial); SAVEPOINT a; CREATE TABLE lost (); DROP TABLE calf; ROLLBACK TO a; INSERT INTO kept DEFAULT VALUES; COMMIT",
		"CREATE VIEW heavy AS SELECT * FROM calf WHERE weight > 100; COMMENT ON VIEW heavy IS 'fat'",
		"CREATE ROLE vet LOGIN; GRANT SELECT ON heavy TO vet",
		"ALTER TABLE calf RENAME note TO remark",
		"CREATE INDEX CONCURRENTLY by_coat ON calf (coat)",
		"REINDEX INDEX CONCURRENTLY by_coat",
		"DROP INDEX CONCURRENTLY by_note",
		"VACUUM FULL calf",
		"CLUSTER calf USING by_coat",
		"TRUNCATE kept; CREATE TEMP TABLE scratch AS SELECT 1",
		"CREATE TABLE pen (n int) PARTITION BY RANGE (n); CREATE TABLE pen1 PARTITION OF pen FOR VALUES FROM (0) TO (10)",
		"DROP TABLE pen, kept",
	} {
		p.run("%s", statement)
		s.agrees(p, schema, "SELECT count(*), sum(weight), md5(string_agg(c::text, '' ORDER BY id)) FROM calf c", "SELECT id FROM calf WHERE weight = 5003")
	}
	vet, err := s.dial("user=vet dbname=postgres")
	must(t, err)
	vet.want("SELECT count(*) FROM heavy", p.run("SELECT count(*) FROM heavy"))
	vet.fails("TABLE calf", "42501")
	s.run("SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2")
	if plan := s.run("EXPLAIN ANALYZE SELECT sum(length(remark)) FROM calf"); !strings.Contains(plan, "Workers Launched") {
		t.Errorf("the plan has no workers: %s", plan)
	}
	s.check()
	s.stop().start().agrees(p, schema)
}

func TestDatabasesComeAndGo(t *testing.T) {
	p := primary(t)
	s := p.newStandby()
	blank := s.connect("template1")
	blank.want("SELECT current_database()", "template1")
	template := p.connect("template1")
	template.run("CREATE TABLE seed AS SELECT 7")
	must(t, template.conn.Close(t.Context()))
	p.run("CREATE DATABASE farm")
	s.catchUp(p)
	blank.fails("SELECT pg_sleep(60)", "FATAL 40001")
	s.connect("template1").want("TABLE seed", "7")
	farm := s.connect("farm")
	farm.want("TABLE seed", "7")
	p.run("DROP DATABASE farm")
	farm.ended("FATAL 57P04 terminating connection due to conflict with recovery User was connected to a database that must be dropped.")
	s.catchUp(p)
	_, err := s.dial("dbname=farm")
	wantError(t, "connecting", err, "3D000")
}

func TestWritesAreRefused(t *testing.T) {
	p := primary(t)
	p.run(herd + `; CREATE SEQUENCE tag; SELECT nextval('tag'); CREATE UNLOGGED TABLE hay AS SELECT 1; CREATE MATERIALIZED VIEW one AS SELECT 1;
		CREATE TABLE pen (n int) PARTITION BY LIST (n); CREATE UNLOGGED TABLE pen1 PARTITION OF pen DEFAULT; DELETE FROM calf WHERE id < 2000`)
	s := p.newStandby("autovacuum_naptime = 1s")
	s.catchUp(p)
	for _, statement := range []string{
		"INSERT INTO calf VALUES (0)", "UPDATE calf SET weight = 0", "DELETE FROM calf", "TRUNCATE calf", "COPY calf FROM STDIN",
		"WITH d AS (DELETE FROM calf RETURNING 1) TABLE d", "EXPLAIN ANALYZE DELETE FROM calf", "DO $$BEGIN DELETE FROM calf; END$$",
		"SELECT FROM calf FOR UPDATE", "SELECT FROM calf FOR KEY SHARE", "SELECT nextval('tag')", "SELECT setval('tag', 1)",
		"CREATE TEMP TABLE t ()", "CREATE TABLE t AS SELECT 1", "DROP TABLE calf", "CREATE ROLE r", "CREATE DATABASE d", "REFRESH MATERIALIZED VIEW one",
		"LISTEN moo", "NOTIFY moo", "SELECT pg_notify('moo', '')", "VACUUM", "ANALYZE", "REINDEX TABLE calf", "CLUSTER", "SELECT txid_current()",
		"BEGIN; LOCK calf", "BEGIN; LOCK calf IN SHARE MODE", "BEGIN; PREPARE TRANSACTION 'x'", "COMMIT PREPARED 'x'", "ROLLBACK PREPARED 'x'",
	} {
		s.fails(statement, "ERROR 25006")
		s.run("ROLLBACK")
	}
	for statement, want := range map[string]string{
		"BEGIN READ WRITE":                   "0A000 cannot set transaction read-write mode during recovery",
		"SET transaction_read_only = off":    "0A000 cannot set transaction read-write mode during recovery",
		"BEGIN ISOLATION LEVEL SERIALIZABLE": "0A000 cannot use serializable mode in a hot standby",
		"TABLE hay":                          "0A000 cannot access temporary or unlogged relations during recovery",
		"COPY hay TO STDOUT":                 "0A000 cannot access temporary or unlogged relations during recovery",
		"TABLE pen":                          "0A000 cannot access temporary or unlogged relations during recovery",
		"SELECT pg_current_wal_lsn()":        "55000 recovery is in progress",
		"SELECT pg_walfile_name('0/1')":      "55000 recovery is in progress",
		"SELECT pg_promote(true, 0)":         "22003",
	} {
		s.fails(statement, want)
		s.run("ROLLBACK")
	}
	s.run("SET default_transaction_isolation = serializable")
	s.fails("SELECT 1", `"default_transaction_isolation" is set to "serializable".`)
	s.run("RESET ALL")
	for _, allowed := range []string{"BEGIN; LOCK calf IN ROW EXCLUSIVE MODE; COMMIT", "UNLISTEN *", "CHECKPOINT", "SELECT pg_advisory_lock(1)", "DISCARD ALL", "TABLE tag"} {
		s.run("%s", allowed)
	}
	s.want("SELECT min(id) FROM calf", "2000") // It passes entries that a primary would remove.
	s.want("SELECT current_setting('in_hot_standby'), current_setting('transaction_read_only'), pg_is_in_recovery()", "on|on|t")
	if reported := s.conn.ParameterStatus("in_hot_standby"); reported != "on" {
		t.Errorf("in_hot_standby was reported as %q", reported)
	}
	if records := s.instance.Engine().LogStats().Records; records != 0 {
		t.Errorf("the standby logged %d records", records)
	}
	p.fails("SELECT pg_wal_replay_pause()", "55000 recovery is not in progress")
	p.want("SELECT pg_last_wal_replay_lsn(), pg_last_wal_receive_lsn(), pg_last_xact_replay_timestamp(), pg_is_in_recovery()", "|||f")
}

func TestOpenTransactionsStayUnseenThroughRestarts(t *testing.T) {
	p := primary(t)
	p.run(herd + "; CREATE TABLE gate ()")
	open := p.connect("postgres")
	open.run("BEGIN; UPDATE calf SET note = 'new'; INSERT INTO calf VALUES (0); CREATE TABLE later (); LOCK gate")
	s := p.newStandby()
	for range 2 {
		s.catchUp(p)
		s.want("SELECT count(*), count(note), to_regclass('later') FROM calf", "3000|0|")
		s.fails("SET lock_timeout = 1; TABLE gate", "55P03")
		s.run("CHECKPOINT")
		s.crash(nil).start()
	}
	open.run("COMMIT")
	s.catchUp(p)
	s.want("SELECT count(*), count(note), to_regclass('later') FROM calf LEFT JOIN gate ON true", "3001|3000|later")
}

func TestPauseAndDelay(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n (n int)")
	s := p.newStandby()
	p.await("SELECT state FROM pg_stat_replication", "streaming")
	s.run("SELECT pg_wal_replay_pause()")
	s.await("SELECT pg_get_wal_replay_pause_state(), pg_is_wal_replay_paused()", "paused|t")
	p.run("INSERT INTO n VALUES (1)")
	s.await(fmt.Sprintf("SELECT pg_last_wal_receive_lsn() >= '%s'", p.flush()), "t")
	s.want("TABLE n", "")
	s.configure("recovery_min_apply_delay", "1h")
	s.run("SELECT pg_wal_replay_resume()")
	s.awaitReplayWait("RecoveryApplyDelay")
	s.run("CHECKPOINT") // in the middle of a frame
	s.want("TABLE n", "")
	s.stop().start().want("TABLE n", "")
	s.configure("recovery_min_apply_delay", "0")
	s.agrees(p, "TABLE n")
	s.want("SELECT now() - pg_last_xact_replay_timestamp() BETWEEN '0' AND '1 hour'", "t")
}

func TestReceiverReconnectsAndCascades(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n (n int); SELECT pg_create_physical_replication_slot('first', true)")
	s := p.backUp(false, "primary_slot_name = first").startAfter(p)
	s.configure("primary_conninfo", p.connInfo()+" password=secret application_name=one")
	last := s.newStandby("wal_receiver_create_temp_slot = on")
	p.await("SELECT application_name, state FROM pg_stat_replication", "one|streaming")
	s.await("SELECT status, slot_name, sender_port, conninfo LIKE '%password=********%' FROM pg_stat_wal_receiver", fmt.Sprintf("streaming|first|%d|t", p.port))
	s.await("SELECT temporary FROM pg_replication_slots", "t")
	p.configure("synchronous_standby_names", "one")
	for i := range 3 {
		p.run("SET synchronous_commit = remote_apply; INSERT INTO n VALUES (%d)", i)
		s.want("SELECT max(n) FROM n", fmt.Sprint(i))
		p.run("SELECT pg_terminate_backend(pid) FROM pg_stat_replication")
	}
	last.agrees(p, "TABLE n")
	s.await("SELECT flushed_lsn, latest_end_lsn = pg_last_wal_receive_lsn() FROM pg_stat_wal_receiver", p.flush()+"|t")
	if strings.Contains(s.logged(), "secret") {
		t.Error("the password is in the log")
	}
}

func TestRestartPointsRemoveSegments(t *testing.T) {
	p := primary(t, "wal_keep_size = 1GB")
	s := p.newStandby("max_wal_size = 2MB")
	first := s.list("pg_wal")[0]
	for i := range 2 {
		p.run("CREATE TABLE t%d AS SELECT 1; SELECT pg_switch_wal()", i)
	}
	eventually(t, "the first segment to go", func() bool { return !slices.Contains(s.list("pg_wal"), first) })
	s.crash(nil).start().agrees(p, schema)
}

func TestFullDiskOnlyDelays(t *testing.T) {
	p := primary(t)
	s := p.newStandby("shared_buffers = 128kB")
	s.fs.SetFree(0)
	p.run(herd + "; UPDATE calf SET note = repeat(md5(id::text), 20)")
	s.awaitLog("could not extend the log")
	s.want("SELECT to_regclass('calf')", "")
	s.fs.SetFree(1 << 30)
	s.agrees(p, "SELECT sum(length(note)) FROM calf")
}

func TestHotStandbyOff(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n AS SELECT 1")
	s := p.newStandby("hot_standby = off")
	_, err := s.dial("")
	wantError(t, "connecting", err, "FATAL 57P03 the database system is not accepting connections Hot standby mode is disabled.")
	must(t, s.standby.Promote(t.Context()))
	s.connect("postgres").want("INSERT INTO n VALUES (2) RETURNING (TABLE n)", "1")
}

func TestForkOfAStandbyCanWrite(t *testing.T) {
	p := primary(t)
	s := p.newStandby()
	p.run(herd)
	s.catchUp(p)
	config := s.instance.Config()
	config.Settings, config.Codecs = settings.Defaults(), toast.NewRegistry()
	fork, err := s.instance.Fork(config)
	must(t, err)
	if fork.Engine().InRecovery() {
		t.Error("the fork is in recovery")
	}
	_, err = fork.Check(t.Context(), func(problem error) { t.Error(problem) })
	must(t, err)
	must(t, fork.Close())
}

func TestAnEmptyDirectoryIsNoStandby(t *testing.T) {
	n := newNode(t)
	n.put(standby.SignalFile, nil)
	wantError(t, "opening", n.open(standby.Plan{}), "it is to be recovered, but has no file")
}

// change runs a random statement that keeps the sum of the balances.
func change(c *client, random *rand.Rand, unique string) error {
	from, to := random.IntN(200), 200+random.IntN(200)
	transfer := fmt.Sprintf("UPDATE account SET balance = balance - 7 WHERE id = %d; UPDATE account SET balance = balance + 7, note = repeat(md5('%s'), %d) WHERE id = %d",
		from, unique, random.IntN(100), to)
	statements := []string{
		transfer, transfer, transfer, transfer,
		"BEGIN; " + transfer + "; SAVEPOINT a; DELETE FROM account WHERE id = 400; ROLLBACK TO a; COMMIT",
		"BEGIN; UPDATE account SET balance = 1 WHERE id = 400; ROLLBACK",
		"UPDATE account SET pen = pen + 1 WHERE id = 400",
		fmt.Sprintf("CREATE TABLE t%s AS SELECT generate_series(1, 500) n; CREATE INDEX ON t%[1]s USING hash (n); DROP TABLE t%[1]s", unique),
		"VACUUM account",
	}
	statement := statements[random.IntN(len(statements))]
	if random.IntN(40) == 0 {
		statement = []string{"CHECKPOINT", "VACUUM FULL account", "REINDEX TABLE account"}[random.IntN(3)]
	}
	_, err := c.try("%s", statement)
	return err
}

// read checks the balances, by a scan of the table and by one of an index, until the connection ends.
func read(c *client) {
	for {
		got, err := c.try(`BEGIN ISOLATION LEVEL REPEATABLE READ; SET enable_seqscan = off;
			SELECT (SELECT sum(balance) FROM account), count(*), sum(balance), sum(length(note) %% 32) FROM account WHERE pen >= 0`)
		if err == nil && got != "0|401|0|0" {
			c.t.Errorf("the standby showed %s", got)
		}
		if err != nil && !c.conn.IsClosed() && !strings.Contains(err.Error(), "40001") && !strings.Contains(err.Error(), "58030") {
			c.t.Error(err)
		}
		if _, err := c.try("ROLLBACK"); err != nil {
			return
		}
	}
}

func TestSeededPowerCuts(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			small := []string{"shared_buffers = 256kB", "max_wal_size = 2MB", "wal_keep_size = 1GB", "max_standby_streaming_delay = 5ms", "deadlock_timeout = 10ms"}
			p := primary(t, small...)
			p.run(`CREATE TABLE account (id int PRIMARY KEY, pen int, balance int, note text); CREATE INDEX ON account (pen);
				INSERT INTO account SELECT i, i, 0, '' FROM generate_series(0, 400) i`)
			s := p.newStandby(small...)
			for round := range 8 {
				var writers, readers sync.WaitGroup
				for w := range 3 {
					c, own := p.connect("postgres"), rand.New(rand.NewPCG(random.Uint64(), 0))
					writers.Go(func() {
						for i := range 25 {
							if err := change(c, own, fmt.Sprintf("%d_%d_%d", round, w, i)); err != nil && !strings.Contains(err.Error(), "40P01") {
								t.Error(err)
							} else if err != nil {
								_, _ = c.try("ROLLBACK") // The next statement tells of a failure.
							}
						}
					})
				}
				c := s.connect("postgres")
				readers.Go(func() { read(c) })
				for i := range random.IntN(30) {
					if change(p.client, random, fmt.Sprintf("%d_%d", round, i)) != nil {
						p.run("ROLLBACK")
					}
					if random.IntN(8) == 0 {
						s.run("CHECKPOINT")
					}
				}
				s.crash(random)
				readers.Wait()
				if writers.Wait(); random.IntN(3) == 0 {
					p.connect("postgres").run("BEGIN; DELETE FROM account; LOCK account")
					p.flush()
					p.crash(random).start()
				}
				s.startAfter(p)
			}
			const all = "SELECT md5(string_agg(a::text, '' ORDER BY id)) FROM account a"
			s.agrees(p, all, schema)
			s.run("SELECT pg_promote()")
			s.crash(random).start().want(all, p.run(all))
			s.check()
		})
	}
}
