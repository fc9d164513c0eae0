package replication

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

const countSyncRepWaits = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"

// synchronousPrimary has a table, and standbys that have reported all so far. Its own connection waits for none.
func synchronousPrimary(t *testing.T, list string, names ...string) (n *node, standbys []streamer) {
	n = start(t, t.TempDir(), "max_prepared_transactions=2", "autovacuum=off")
	n.run("SET synchronous_commit = local", "CREATE TABLE calf (id int)")
	n.nameStandbys(list)
	for _, name := range names {
		s := n.connect(physicalMode, "application_name="+name).stream("START_REPLICATION " + printLSN(n.flushed()))
		s.confirm(n.flushed())
		standbys = append(standbys, s)
	}
	n.await("SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming' AND flush_lsn IS NOT NULL", fmt.Sprint(len(names)))
	return n, standbys
}

func (n *node) nameStandbys(list string) {
	n.run("ALTER SYSTEM SET synchronous_standby_names = '"+list+"'", "SELECT pg_reload_conf()")
}

// waiting runs a statement up to its wait for standbys.
func (n *node) waiting(c client, sql string) <-chan error {
	n.Helper()
	done := c.inBackground(sql)
	n.await(countSyncRepWaits, "1")
	return done
}

// stillWaitsAfter makes a report, and checks that it is not enough. The report and its effect are one step.
func (n *node) stillWaitsAfter(s streamer, written, flushed, applied uint64) {
	n.Helper()
	s.report(written, flushed, applied)
	n.await(fmt.Sprintf("SELECT write_lsn, flush_lsn, replay_lsn FROM pg_stat_replication WHERE pid = %d", s.conn.PID()),
		printLSN(written)+"|"+printLSN(flushed)+"|"+printLSN(applied))
	n.expect(countSyncRepWaits, "1")
}

func TestEachLevelWaitsForItsReport(t *testing.T) {
	n, standbys := synchronousPrimary(t, "*", "east")
	s, writer := standbys[0], n.connect()
	for i, level := range []string{"remote_write", "on", "remote_apply"} {
		done := n.waiting(writer, "BEGIN; SET LOCAL synchronous_commit = "+level+"; INSERT INTO calf VALUES (1); COMMIT")
		n.expect("SELECT count(*) FROM calf", fmt.Sprint(i+1))
		end := n.flushed()
		at := []uint64{end, end, end}
		for short := i; short < len(at); short++ {
			at[short]--
		}
		n.stillWaitsAfter(s, at[0], at[1], at[2])
		at[i]++
		s.report(at[0], at[1], at[2])
		fixture.Must(t, <-done)
	}
	writer.run("SELECT count(*) FROM calf", "SET synchronous_commit = off", "CREATE TEMP TABLE pail (n int)", "RESET synchronous_commit", "INSERT INTO pail VALUES (1)")
}

func TestPreparedTransactionsWait(t *testing.T) {
	n, standbys := synchronousPrimary(t, "east", "east")
	writer := n.connect()
	const prepare = "BEGIN; INSERT INTO calf VALUES (1); PREPARE TRANSACTION 'sale'"
	for _, sql := range []string{prepare, "COMMIT PREPARED 'sale'", prepare, "ROLLBACK PREPARED 'sale'"} {
		done := n.waiting(writer, sql)
		standbys[0].confirm(n.flushed())
		fixture.Must(t, <-done)
	}
}

func TestPriorityAndQuorum(t *testing.T) {
	n, standbys := synchronousPrimary(t, `FIRST 2 ("West", east, north)`, "east", "north", "south", "west")
	east, north, south, west := standbys[0], standbys[1], standbys[2], standbys[3]
	const states = "SELECT string_agg(sync_priority || sync_state, ' ' ORDER BY application_name) FROM pg_stat_replication"
	n.expect(states, "2sync 3potential 0async 1sync")
	writer := n.connect()
	done := n.waiting(writer, "INSERT INTO calf VALUES (1)")
	end := n.flushed()
	for _, s := range []streamer{south, north, west} {
		n.stillWaitsAfter(s, end, end, end)
	}
	east.finish()
	fixture.Must(t, <-done)
	n.expect(states, "2potential 3sync 0async 1sync")

	n.nameStandbys("ANY 2 (west, north, south)")
	n.expect(states, "0async 1quorum 1quorum 1quorum")
	done = n.waiting(writer, "INSERT INTO calf VALUES (2)")
	end = n.flushed()
	n.stillWaitsAfter(south, end, end, end)
	north.confirm(end)
	fixture.Must(t, <-done)
}

func TestReportFromTheFutureReleasesNothingLater(t *testing.T) {
	n, standbys := synchronousPrimary(t, "east", "east")
	n.run("INSERT INTO calf VALUES (1)")
	standbys[0].confirm(1 << 60)
	n.await("SELECT flush_lsn FROM pg_stat_replication", printLSN(n.flushed()))
	done := n.waiting(n.connect(), "INSERT INTO calf VALUES (2)")
	n.nameStandbys("")
	fixture.Must(t, <-done)
}

func TestEndingTheWait(t *testing.T) {
	n, _ := synchronousPrimary(t, "absent")
	config, warnings := n.config(), make(chan string, 2)
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { warnings <- notice.Code }
	writer := client{t, fixture.Connect(t, config)}
	signal := func(how string) { n.run(fmt.Sprintf("SELECT pg_%s_backend(%d)", how, writer.conn.PID())) }

	done := n.waiting(writer, "BEGIN; INSERT INTO calf VALUES (1); COMMIT; SELECT count(*) FROM calf")
	signal("cancel")
	if err := <-done; err != nil || <-warnings != "01000" {
		t.Errorf("after a cancel request: %v", err)
	}
	writer.run("SET statement_timeout = '500ms'")
	done = n.waiting(writer, "INSERT INTO calf VALUES (2)")
	n.await("SELECT clock_timestamp() > query_start + '600ms' FROM pg_stat_activity WHERE wait_event = 'SyncRep'", "t")
	signal("terminate")
	if err := <-done; codeOf(err) != "57P01" || <-warnings != "57P01" {
		t.Errorf("after termination: %v", err)
	}
	n.expect("SELECT count(*) FROM calf", "2")
}

func TestLogicalConsumerConfirmsWhatItIsNotSent(t *testing.T) {
	n := start(t, "", "wal_level=logical", "synchronous_standby_names=audit")
	n.run("SET synchronous_commit = local", "SELECT pg_create_logical_replication_slot('herd', 'test_decoding')")
	s := n.connect(logicalMode, "application_name=audit").stream(decodeCalves)
	done := n.waiting(n.connect(), "CREATE TABLE calf (id int)")
	for end, at := n.flushed(), uint64(0); at < end; s.confirm(at) {
		at = s.next().end
	}
	fixture.Must(t, <-done)
}
