package standby

import (
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

func TestSessionsGoOnAndCanWrite(t *testing.T) {
	p := primary(t)
	s := p.newStandby()
	p.run(herd + "; CREATE SEQUENCE tag; CREATE UNLOGGED TABLE hay AS SELECT 1; CREATE TABLE gate ()")
	drawn := p.run("CREATE TEMP TABLE orphan (); SELECT nextval('tag')")
	p.run("BEGIN; UPDATE calf SET weight = 0 WHERE id = 1; SELECT FROM calf WHERE id = 2 FOR UPDATE; CREATE TABLE promised (); LOCK gate; PREPARE TRANSACTION 'p'")
	p.run("BEGIN; DELETE FROM calf WHERE id > 2; CREATE TABLE lost (); LOCK hay")
	s.catchUp(p)
	reader := s.connect("postgres")
	reader.run(repeatable + " FROM calf")
	s.want("SELECT pg_promote()", "t")
	if reported := s.conn.ParameterStatus("in_hot_standby"); reported != "off" {
		t.Errorf("in_hot_standby was reported as %q", reported)
	}
	s.want("SELECT pg_is_in_recovery(), count(*), to_regclass('lost'), nextval('tag') > "+drawn+", (SELECT count(*) FROM hay) FROM calf", "f|3000||t|0")
	s.want("CREATE TEMP TABLE mine (); SELECT relname FROM pg_class WHERE relpersistence = 't'", "mine")
	s.fails("SELECT FROM calf WHERE id = 2 FOR UPDATE NOWAIT", "55P03")
	s.fails("SET lock_timeout = 1; TABLE gate", "55P03")
	s.run("COMMIT PREPARED 'p'")
	s.run("DELETE FROM calf WHERE id = 3; CREATE TABLE own (); TABLE gate; TABLE promised")
	reader.want("SELECT count(*), min(weight) FROM calf", "3000|1")
	reader.fails("DELETE FROM calf", "25006")
	reader.run("ROLLBACK")
	reader.run("INSERT INTO calf VALUES (3); TABLE own")
	s.want("SELECT count(*) FROM mine", "0")
	s.fails("SELECT pg_promote()", "55000 recovery is not in progress")
	if !slices.Contains(s.list("pg_wal"), "00000002.history") || slices.Contains(s.list("."), standby.SignalFile) {
		t.Errorf("the directory has %v and %v", s.list("."), s.list("pg_wal"))
	}
	s.crash(nil).start().want("SELECT count(*), min(weight), left(pg_walfile_name(pg_current_wal_lsn()), 8) FROM calf", "3000|0|00000002")
	s.check()
}

func TestStandbysFollowANewTimeline(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n AS SELECT 1 n")
	next, behind, ahead := p.newStandby(), p.newStandby().stop(), p.newStandby()
	cascaded := next.newStandby()
	p.run("INSERT INTO n VALUES (2)")
	next.catchUp(p)
	ahead.catchUp(p)
	ahead.run("SELECT pg_wal_replay_pause()")
	ahead.await("SELECT pg_get_wal_replay_pause_state()", "paused")
	next.run("SELECT pg_promote()")
	// What it has received past the fork, and not replayed, is given up.
	p.run("INSERT INTO n VALUES (-1)")
	ahead.await(fmt.Sprintf("SELECT pg_last_wal_receive_lsn() >= '%s'", p.flush()), "t")
	next.run("INSERT INTO n VALUES (3)")
	ahead.follow(next)
	ahead.await("SELECT received_tli FROM pg_stat_wal_receiver", "2")
	ahead.run("SELECT pg_wal_replay_resume()")
	for _, s := range []*node{cascaded, ahead} {
		s.agrees(next, "TABLE n")
	}
	ahead.run("SELECT pg_promote()")
	ahead.run("INSERT INTO n VALUES (4)")
	behind.startAfter(ahead).agrees(ahead, "TABLE n")
	behind.crash(nil).start().want("TABLE n", "1 2 3 4")
	// The manifest knows its timeline.
	ahead.backUp(false).startAfter(ahead).await("SELECT received_tli FROM pg_stat_wal_receiver", "3")
}

func TestSwitchover(t *testing.T) {
	p := primary(t)
	s := p.newStandby()
	p.await("SELECT state FROM pg_stat_replication", "streaming")
	p.run(herd)
	p.connect("postgres").run("BEGIN; DELETE FROM calf")
	p.run("SET synchronous_commit = off; CREATE TABLE last ()")
	p.stop()
	s.run("SELECT pg_promote()")
	s.run("INSERT INTO calf VALUES (0); TABLE last")
	p.startAfter(s).agrees(s, "SELECT count(*) FROM calf")
}

func TestStrangersAreRefused(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n AS SELECT 1 n")
	next, twin, lone := p.newStandby(), p.newStandby(), p.backUp(true).start()
	refused := func(s *node, why, rows string) {
		t.Helper()
		s.awaitLog(why)
		s.want("SELECT n FROM n UNION ALL SELECT pid FROM pg_stat_wal_receiver WHERE written_lsn IS NOT NULL", rows)
	}
	next.run("SELECT pg_promote()")
	twin.run("SELECT pg_promote()")
	for i, n := range []*node{p, twin, lone, next, next, next} {
		n.run("INSERT INTO n VALUES (%d)", i+2)
	}
	refused(twin.stop().startAfter(next), "On timeline 2 the logs differ at", "1 3")
	twin.follow(p)
	refused(twin, "highest timeline 1 of the primary is behind recovery timeline 2", "1 3")
	twin.follow(newNode(t).start())
	refused(twin, "database system identifier differs between the primary and standby", "1 3")
	refused(lone.stop().startAfter(p), "On timeline 1 the logs differ at", "1 4")
	refused(p.stop().startAfter(next), "New timeline 2 forked off current database system timeline 1", "1 2")
}

// Each call of the disk in turn is the last before a power cut.
func TestPowerCutsDuringPromotion(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n AS SELECT 1")
	p.run("BEGIN; DELETE FROM n")
	for last, cut := 0, true; cut; last++ {
		s := p.backUp(true)
		s.put(standby.SignalFile, nil)
		var calls atomic.Int64
		s.start().fs.Intercept(func(vfs.Op, string) error {
			if int(calls.Add(1)) > last {
				return syscall.EIO
			}
			return nil
		})
		cut = s.standby.Promote(t.Context()) != nil
		if s.crash(nil).start(); s.instance.Engine().InRecovery() {
			if !cut {
				t.Fatal("a promotion was forgotten")
			}
			s.run("SELECT pg_promote()")
		}
		s.want("SELECT *, pg_walfile_name('0/1') > '00000002' FROM n", "1|t")
		s.stop()
	}
}

type beforeCommitOf uint64

func (beforeCommitOf) Immediate() bool { return false }

func (xid beforeCommitOf) Judge(p storage.Point) (standby.Verdict, string) {
	if p.Kind == storage.PointCommit && p.XID == uint64(xid) {
		return standby.StopBefore, "before it"
	}
	return standby.Continue, ""
}

func TestPromotionInsideAFrame(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n (n int)")
	s, follower := p.backUp(true, "primary_conninfo = '"+p.connInfo()+"'"), p.backUp(true)
	xid := p.instance.Engine().NextTransactionID()
	p.run("SET synchronous_commit = off; INSERT INTO n VALUES (1); COMMIT; INSERT INTO n VALUES (2); COMMIT; INSERT INTO n VALUES (3)")
	p.flush()
	s.put(standby.SignalFile, nil)
	must(t, s.open(standby.Plan{Target: beforeCommitOf(xid + 1), Action: standby.Promote}))
	must(t, s.standby.Await(t.Context()))
	s.crash(nil).start().want("INSERT INTO n VALUES (4); TABLE n", "1 4")
	follower.startAfter(s).agrees(s, "TABLE n")
}

const changes = "SELECT data FROM pg_logical_slot_%s_changes('%s', NULL, NULL, 'include-xids', 'off', 'skip-empty-xacts', 'on')"

func inserted(n int) string {
	return fmt.Sprintf("BEGIN table public.n: INSERT: n[integer]:%d COMMIT", n)
}

func TestDecodingOnAStandby(t *testing.T) {
	p := primary(t, "wal_level = logical")
	p.run("CREATE TABLE n (n int)")
	s := p.newStandby("wal_level = logical")
	open := p.connect("postgres")
	open.run("BEGIN; INSERT INTO n VALUES (0)")
	p.run("SELECT pg_log_standby_snapshot()")
	s.catchUp(p)
	created := s.connect("postgres").launch("SELECT pg_create_logical_replication_slot('own', 'test_decoding')")
	s.await("SELECT count(*) FROM pg_replication_slots", "1")
	open.run("COMMIT")
	must(t, <-created)
	p.run("INSERT INTO n VALUES (1)")
	s.catchUp(p)
	s.want(fmt.Sprintf(changes, "get", "own"), inserted(1))
	p.run("INSERT INTO n VALUES (2); ALTER TABLE n RENAME n TO m; ALTER TABLE n RENAME m TO n")
	s.catchUp(p)
	s.stop().start().run("SELECT pg_promote()")
	s.run("INSERT INTO n VALUES (3)")
	s.want(fmt.Sprintf(changes, "get", "own"), inserted(2)+" "+inserted(3))
}

func TestDecodingNeedsALogicalPrimary(t *testing.T) {
	p := primary(t)
	s := p.newStandby("wal_level = logical")
	p.run("CREATE TABLE n (n int)")
	s.fails("SELECT pg_create_logical_replication_slot('own', 'test_decoding')", "55000 logical decoding on standby requires wal_level >= logical on the primary")
}

func TestLogicalSlotsSurviveAFailover(t *testing.T) {
	p := primary(t, "wal_level = logical")
	p.run("CREATE TABLE n (n int)")
	p.run("SELECT pg_create_logical_replication_slot('early', 'test_decoding')")
	p.run("INSERT INTO n VALUES (0)")
	p.run("SELECT pg_switch_wal()") // So the backup lacks what that slot needs.
	s := p.newStandby("wal_level = logical")
	s.await("SELECT slot_name FROM pg_replication_slots", "early")
	for _, name := range []string{"late", "dropped"} {
		p.run("SELECT pg_create_logical_replication_slot('%s', 'test_decoding')", name)
	}
	p.run("SELECT pg_drop_replication_slot('dropped')")
	p.run("INSERT INTO n VALUES (1)")
	p.want(fmt.Sprintf(changes, "get", "late"), inserted(1))
	p.run("INSERT INTO n VALUES (2)")
	p.run("BEGIN; INSERT INTO n VALUES (-1)")
	s.catchUp(p)
	s.run("CHECKPOINT")
	p.crash(nil)
	s.crash(nil).start().run("SELECT pg_promote()")
	s.run("INSERT INTO n VALUES (3)")
	s.want("SELECT slot_name FROM pg_replication_slots ORDER BY 1", "early late")
	s.want(fmt.Sprintf(changes, "get", "late"), inserted(2)+" "+inserted(3))
	s.want(fmt.Sprintf(changes, "get", "early"), inserted(0)+" "+inserted(1)+" "+inserted(2)+" "+inserted(3))
}

func TestPaddingHidesNoDivergence(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n (n int)")
	lone := p.backUp(true, "wal_keep_size = 1GB").start()
	p.configure("wal_keep_size", "1GB")
	p.run("INSERT INTO n VALUES (1); SELECT pg_switch_wal()")
	lone.run("INSERT INTO n VALUES (2)")
	lone.run("SELECT pg_switch_wal()")
	lone.stop().startAfter(p).awaitLog("On timeline 1 the logs differ at")
}

func TestATargetBeforeTheTimelineThatWasReceived(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n AS SELECT 1 n")
	next, s := p.newStandby(), p.newStandby()
	s.run("SELECT pg_wal_replay_pause()")
	s.await("SELECT pg_get_wal_replay_pause_state()", "paused")
	xid := p.instance.Engine().NextTransactionID()
	p.run("INSERT INTO n VALUES (2)")
	next.catchUp(p)
	next.run("SELECT pg_promote()")
	s.follow(next)
	s.await("SELECT received_tli FROM pg_stat_wal_receiver", "2")
	must(t, s.stop().open(standby.Plan{Target: beforeCommitOf(xid), Action: standby.Promote}))
	must(t, s.standby.Await(t.Context()))
	s.stop().start().want("SELECT n, left(pg_walfile_name('0/1'), 8) FROM n", "1|00000003")
}
