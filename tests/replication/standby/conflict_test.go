package standby

import (
	"fmt"
	"testing"
)

const (
	conflicts    = "SELECT confl_lock, confl_snapshot, confl_deadlock FROM pg_stat_database_conflicts WHERE datname = 'postgres'"
	repeatable   = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT"
	indexedCount = "SET enable_seqscan = off; SELECT count(*), sum(id) FROM calf WHERE weight <= 1000"
)

// pair returns a primary with a table, a standby that waits for ever, and another connection to that.
func pair(t *testing.T, lines ...string) (p, s *node, reader *client) {
	p = primary(t, "autovacuum = off")
	p.run(herd)
	s = p.newStandby(append(lines, "max_standby_streaming_delay = -1")...)
	return p, s, s.connect("postgres")
}

func (n *node) awaitSleeper() {
	n.await("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "1")
}

func TestReplayWaitsForWhatASnapshotSees(t *testing.T) {
	for name, removal := range map[string]string{"vacuum": "VACUUM calf", "scan": indexedCount, "rewrite": "VACUUM FULL calf"} {
		t.Run(name, func(t *testing.T) {
			p, s, reader := pair(t)
			reader.run(repeatable)
			p.run("DELETE FROM calf WHERE id <= 1000")
			p.run("%s", removal)
			p.flush()
			s.awaitReplayWait("RecoveryConflictSnapshot")
			if name == "rewrite" { // It would wait for the lock that replay holds.
				reader.fails(indexedCount, "ERROR 40001")
			} else {
				reader.want(indexedCount, "1000|500500")
			}
			reader.run("COMMIT")
			s.agrees(p, indexedCount)
		})
	}
}

func TestSnapshotsThatNeedNothingAreLeftAlone(t *testing.T) {
	p, s, reader := pair(t)
	p.run("CREATE DATABASE other")
	s.catchUp(p)
	s.connect("other").run(repeatable)
	p.run("DELETE FROM calf WHERE id <= 500")
	s.catchUp(p)
	reader.run(repeatable)
	p.run("VACUUM calf")
	p.run("VACUUM FULL calf")
	p.run("UPDATE calf SET note = 'new'")
	s.catchUp(p)
	reader.want(indexedCount, "500|375250")
	reader.want("SELECT count(note) FROM calf", "0")
}

func TestAnOldSnapshotAvoidsANewIndex(t *testing.T) {
	for _, how := range []string{"", "CONCURRENTLY"} {
		t.Run(how, func(t *testing.T) {
			p, s, reader := pair(t)
			p.run("UPDATE calf SET note = 'old' WHERE id = 1")
			s.catchUp(p)
			reader.run(repeatable)
			p.run("UPDATE calf SET note = 'new' WHERE id = 1")
			p.run("CREATE INDEX %s ON calf (note)", how)
			s.catchUp(p)
			reader.want("SET enable_seqscan = off; SELECT id FROM calf WHERE note = 'old'", "1")
		})
	}
}

func TestQueriesAreCancelledAfterTheDelay(t *testing.T) {
	p, s, reader := pair(t)
	idle, saved := s.connect("postgres"), s.connect("postgres")
	idle.run(repeatable)
	sleeping := reader.launch("SELECT pg_sleep(600)")
	s.awaitSleeper()
	p.run("DELETE FROM calf WHERE id = 1")
	p.run("VACUUM calf")
	p.flush()
	s.awaitReplayWait("RecoveryConflictSnapshot")
	s.configure("max_standby_streaming_delay", "0")
	const detail = " due to conflict with recovery User query might have needed to see row versions that must be removed."
	wantError(t, "a query", <-sleeping, "ERROR 40001 canceling statement"+detail)
	idle.ended("FATAL 40001 terminating connection" + detail)
	s.catchUp(p)

	sleeping = saved.launch("BEGIN; SELECT FROM calf LIMIT 1; SAVEPOINT a; SELECT pg_sleep(600)")
	s.awaitSleeper()
	p.run("TRUNCATE calf")
	wantError(t, "a query", <-sleeping, "40001 canceling statement due to conflict with recovery User was holding a relation lock for too long.")
	saved.ended("FATAL 40001")
	s.agrees(p, "TABLE calf")
	reader.want(conflicts, "1|2|0")
	reader.want("SELECT conflicts FROM pg_stat_database WHERE datname = 'postgres'", "3")
}

func TestExclusiveLocksAreReplayed(t *testing.T) {
	p, s, reader := pair(t)
	const locks = "SELECT count(*) FROM pg_locks WHERE relation = 'calf'::regclass AND mode = 'AccessExclusiveLock' AND granted"
	for _, end := range []string{"ROLLBACK TO a", "ROLLBACK", "COMMIT"} {
		p.run("BEGIN; SAVEPOINT a; LOCK calf NOWAIT")
		s.await(locks, "1") // Nothing here asks for a flush.
		waiting := reader.launch("TABLE calf")
		s.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
		p.run("%s", end)
		must(t, <-waiting)
		p.run("ROLLBACK")
	}
	reader.run("BEGIN; SELECT FROM calf")
	p.run("DROP INDEX CONCURRENTLY calf_weight_idx")
	s.awaitReplayWait("virtualxid")
	reader.want(indexedCount, "1000|500500")
	reader.run("COMMIT")
	s.agrees(p, schema)
}

func TestDeadlockWithReplay(t *testing.T) {
	p, s, reader := pair(t)
	p.run("CREATE TABLE gate ()")
	other := p.connect("postgres")
	other.run("BEGIN; LOCK gate")
	s.catchUp(p)
	waiting := reader.launch("BEGIN; SELECT FROM calf; TABLE gate")
	s.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	p.run("TRUNCATE calf")
	wantError(t, "the reader", <-waiting, "ERROR 40001")
	s.agrees(p, "TABLE calf")
	s.want(conflicts, "0|0|1")
}

func TestFeedbackHoldsBackVacuum(t *testing.T) {
	p, middle, _ := pair(t, "hot_standby_feedback = on")
	s := middle.newStandby("hot_standby_feedback = on", "max_standby_streaming_delay = -1")
	dead := func() string {
		p.run("VACUUM calf")
		return p.run("SELECT n_dead_tup FROM pg_stat_user_tables WHERE relname = 'calf'")
	}
	// The primary keeps rows only once it has heard from the last standby.
	s.run("SELECT pg_wal_replay_pause()")
	s.await("SELECT pg_get_wal_replay_pause_state() FROM pg_stat_wal_receiver WHERE written_lsn IS NOT NULL", "paused")
	eventually(t, "feedback", func() bool {
		p.run("INSERT INTO calf VALUES (0); DELETE FROM calf WHERE id = 0")
		return dead() != "0"
	})
	s.run("SELECT pg_wal_replay_resume()")
	eventually(t, "vacuum to remove those rows", func() bool { return dead() == "0" })
	s.catchUp(p)
	reader := s.connect("postgres")
	reader.run(repeatable)
	p.run("DELETE FROM calf WHERE id <= 1000")
	s.catchUp(p)
	p.await(fmt.Sprintf("SELECT replay_lsn >= '%s' FROM pg_stat_replication", p.flush()), "t")
	if got := dead(); got != "1000" {
		t.Errorf("vacuum left %s dead rows", got)
	}
	s.catchUp(p)
	reader.want(indexedCount, "1000|500500")
	reader.run("COMMIT")
	eventually(t, "vacuum to remove the rows", func() bool { return dead() == "0" })
	s.agrees(p, indexedCount)
}
