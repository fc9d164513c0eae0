package replication

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

const (
	physicalMode = "replication=true"
	logicalMode  = "replication=database"
	decodeCalves = `START_REPLICATION SLOT herd LOGICAL 0/0 ("include-xids" '0', "skip-empty-xacts")`
)

func inBothPlaces(t *testing.T, test func(t *testing.T, dir string)) {
	t.Run("memory", func(t *testing.T) { test(t, "") })
	t.Run("directory", func(t *testing.T) { test(t, t.TempDir()) })
}

func insertedCalf(id int) string {
	return fmt.Sprintf("BEGIN; table public.calf: INSERT: id[integer]:%d; COMMIT", id)
}

func (s streamer) expectCalf(id int) (end uint64) {
	s.Helper()
	lines, end := s.transaction()
	if lines != insertedCalf(id) {
		s.Fatalf("got %q, want calf %d", lines, id)
	}
	return end
}

func TestWhoMayStartASender(t *testing.T) {
	n := start(t, t.TempDir(), "max_wal_senders=1", "max_connections=1", "superuser_reserved_connections=0")
	n.run("CREATE ROLE plain LOGIN", "CREATE ROLE copier LOGIN REPLICATION CONNECTION LIMIT 0")
	login := func(user, mode string) error {
		config := n.config(mode)
		config.User, config.Database = user, "no such database"
		_, err := pgconn.ConnectConfig(t.Context(), config)
		return err
	}
	for _, attempt := range [][3]string{
		{"plain", physicalMode, "42501"}, {"copier", "replication=maybe", "22023"}, {"copier", logicalMode, "3D000"},
		{"copier", physicalMode, ""}, {"postgres", physicalMode, "53300"},
	} {
		if err := login(attempt[0], attempt[1]); codeOf(err) != attempt[2] || attempt[2] == "" && err != nil {
			t.Errorf("%v: %v", attempt, err)
		}
	}
	n.expect("SELECT usename, datname IS NULL, state FROM pg_stat_activity WHERE backend_type = 'walsender'", "copier|t|idle")
	n.expect("SELECT usename, state, sync_state, sent_lsn IS NULL FROM pg_stat_replication", "copier|startup|async|t")
}

func TestCommandsOfAPhysicalConnection(t *testing.T) {
	n := start(t, t.TempDir(), "autovacuum=off")
	id := n.run("CREATE TABLE calf (id int)", "SELECT system_identifier FROM pg_control_system()")
	n = n.restart()
	c := n.connect(physicalMode)
	c.expect("IDENTIFY_SYSTEM;", id+"|1|"+printLSN(n.flushed())+"|")
	c.expect("SHOW wal_segment_size", "16MB")
	c.expect(`SHOW "data_directory_mode"`, "0700")
	c.expect(`CREATE_REPLICATION_SLOT "late" PHYSICAL`, "late|0/0||")
	c.expect("READ_REPLICATION_SLOT late", "physical||")
	c.expect("READ_REPLICATION_SLOT absent", "||")
	c.run("CREATE_REPLICATION_SLOT Early PHYSICAL RESERVE_WAL")
	c.expect("READ_REPLICATION_SLOT early", "physical|"+n.run("SELECT restart_lsn FROM pg_replication_slots WHERE slot_name = 'early'")+"|1")
	for command, code := range map[string]string{
		"SELECT 1": "0A000", "IDENTIFY_SYSTEM now": "42601", "SHOW nothing": "42704", "TIMELINE_HISTORY 2": "58P01",
		"CREATE_REPLICATION_SLOT late PHYSICAL": "42710", `CREATE_REPLICATION_SLOT "../up" PHYSICAL`: "42602",
		"CREATE_REPLICATION_SLOT x PHYSICAL (two_phase)": "42601", "CREATE_REPLICATION_SLOT x LOGICAL pgoutput": "55000",
		"DROP_REPLICATION_SLOT absent": "42704", "START_REPLICATION FF/0": "XX000", "START_REPLICATION 0/0 TIMELINE 7": "XX000",
	} {
		c.fails(command, code)
	}
	if err := c.conn.ExecParams(t.Context(), "IDENTIFY_SYSTEM", nil, nil, nil, nil).Read().Err; codeOf(err) != "08P01" {
		t.Errorf("an extended query: %v", err)
	}
	c.run("DROP_REPLICATION_SLOT late")
	n.expect("SELECT slot_name FROM pg_replication_slots", "early")
}

func TestPhysicalStreamIsTheLog(t *testing.T) {
	n := start(t, t.TempDir(), "autovacuum=off")
	n.run("CREATE TABLE calf (name text)", "SELECT pg_create_physical_replication_slot('barn')")
	conn := n.connect(physicalMode, "application_name=barn")
	const from = 5
	s := conn.stream("START_REPLICATION SLOT barn PHYSICAL 0/5 TIMELINE 1")
	n.run("INSERT INTO calf SELECT md5(g::text) FROM generate_series(1, 20000) g")
	end := n.flushed()
	var got []byte
	for uint64(from+len(got)) < end {
		p := s.next()
		if p.data != nil && p.start != uint64(from+len(got)) {
			t.Fatalf("a piece begins at %d after %d bytes", p.start, len(got))
		}
		got = append(got, p.data...)
	}
	segment, err := os.ReadFile(filepath.Join(n.dir, "pg_wal", n.run("SELECT min(name) FROM pg_ls_waldir()")))
	if fixture.Must(t, err); !bytes.Equal(got, segment[from:end]) {
		t.Error("the stream differs from the file")
	}
	s.report(end, end-1, end-2)
	n.await("SELECT application_name, state, sent_lsn - write_lsn, sent_lsn - flush_lsn, sent_lsn - replay_lsn, write_lag > '0', reply_time IS NOT NULL FROM pg_stat_replication",
		"barn|streaming|0|1|2|t|t")
	n.await("SELECT restart_lsn, active_pid = (SELECT pid FROM pg_stat_replication) FROM pg_replication_slots", printLSN(end-1)+"|t")
	n.fails("SELECT pg_drop_replication_slot('barn')", "55006")
	if tags := s.finish(); tags != "START_STREAMING;START_REPLICATION;" {
		t.Errorf("it ends with %s", tags)
	}
	conn.expect("READ_REPLICATION_SLOT barn", "physical|"+printLSN(end-1)+"|1")
	n.restart().expect("SELECT restart_lsn, active FROM pg_replication_slots", printLSN(end-1)+"|f")
}

func TestLogicalStreamResumesWhereItWasConfirmed(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, dir string) {
		n := start(t, dir, "wal_level=logical")
		conn := n.connect(logicalMode)
		conn.run("CREATE TABLE calf (id int)", "CREATE_REPLICATION_SLOT herd LOGICAL test_decoding NOEXPORT_SNAPSHOT")
		s := conn.stream(decodeCalves)
		var ends []uint64
		for id := range 3 {
			n.run(fmt.Sprintf("INSERT INTO calf VALUES (%d)", id))
			ends = append(ends, s.expectCalf(id))
		}
		s.confirm(ends[0])
		if tags := s.finish(); tags != "COPY 0;START_REPLICATION;" {
			t.Errorf("it ends with %s", tags)
		}
		conn.expect("SELECT confirmed_flush_lsn, active FROM pg_replication_slots", printLSN(ends[0])+"|f")
		conn.expect("SELECT total_txns >= 3 FROM pg_stat_replication_slots", "t")
		conn.run("SELECT pg_stat_reset_replication_slot('herd')")
		conn.expect("SELECT total_txns, stats_reset IS NOT NULL FROM pg_stat_replication_slots", "0|t")
		if dir != "" {
			n = n.restart()
		}
		s = n.connect(logicalMode).stream(decodeCalves)
		s.expectCalf(1)
		s.finish()
		s.stream(strings.Replace(decodeCalves, "0/0", printLSN(ends[1]), 1)).expectCalf(2)
	})
}

func TestSlotSnapshotMeetsItsStream(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, dir string) {
		n := start(t, dir, "wal_level=logical")
		n.run("CREATE TABLE calf (id int)", "INSERT INTO calf VALUES (1)")
		exporter, user := n.connect(logicalMode), n.connect(logicalMode)
		name := strings.Split(exporter.run("CREATE_REPLICATION_SLOT herd LOGICAL test_decoding"), "|")[2]
		user.fails("CREATE_REPLICATION_SLOT own LOGICAL pgoutput (SNAPSHOT 'use')", "XX000")
		user.run("BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ", "CREATE_REPLICATION_SLOT own TEMPORARY LOGICAL pgoutput (SNAPSHOT 'use', TWO_PHASE)")
		n.run("INSERT INTO calf VALUES (2)")
		user.expect("SELECT id FROM calf", "1")
		importing := "BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + name + "'"
		n.run(importing)
		n.expect("SELECT id FROM calf", "1")
		n.expect("COMMIT; SELECT slot_name, temporary, two_phase, active FROM pg_replication_slots", "herd|f|f|f\nown|t|t|t")
		exporter.stream(decodeCalves).expectCalf(2)
		n.fails(importing, "22023")
		fixture.Must(t, user.conn.Close(t.Context()))
		n.await("ROLLBACK; SELECT slot_name FROM pg_replication_slots", "herd")
	})
}

func TestCancelledSlotCreationLeavesNothing(t *testing.T) {
	n := start(t, "", "wal_level=logical")
	n.run("CREATE TABLE calf (id int)")
	n.connect().run("BEGIN", "INSERT INTO calf VALUES (1)")
	creating := n.connect(logicalMode).inBackground("CREATE_REPLICATION_SLOT herd LOGICAL pgoutput")
	n.await("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'transactionid'", "t")
	if err := <-creating; codeOf(err) != "57014" {
		t.Errorf("got %v", err)
	}
	n.expect("SELECT count(*) FROM pg_replication_slots", "0")
}

func (c client) inBackground(sql string) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := c.try(sql)
		done <- err
	}()
	return done
}

func TestDropWaitsForTheSlotsUser(t *testing.T) {
	n := start(t, t.TempDir())
	n.run("SELECT pg_create_physical_replication_slot('barn')")
	s := n.connect(physicalMode).stream("START_REPLICATION SLOT barn 0/0")
	dropping := n.connect(physicalMode).inBackground("DROP_REPLICATION_SLOT barn WAIT")
	n.await("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'ReplicationSlotDrop'", "1")
	s.finish()
	fixture.Must(t, <-dropping)
	n.restart().expect("SELECT count(*) FROM pg_replication_slots", "0")
}

func TestCancelledStreamLeavesTheConnectionUsable(t *testing.T) {
	n := start(t, t.TempDir())
	config, err := pgconn.ParseConfig(n.url())
	fixture.Must(t, err)
	config.RuntimeParams["replication"] = "on"
	s := client{t, fixture.Connect(t, config)}.stream("START_REPLICATION 0/0")
	n.await("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'WalSenderMain'", "t")
	if err := s.failure(); codeOf(err) != "57014" {
		t.Fatalf("got %v", err)
	}
	_, err = s.receive() // ReadyForQuery
	fixture.Must(t, err)
	s.confirm(1)
	s.expect("SHOW wal_level", "replica")
}

func TestMalformedRepliesEndTheConnection(t *testing.T) {
	n := start(t, t.TempDir())
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.CopyData{}, &pgproto3.CopyData{Data: []byte("r short")}, &pgproto3.CopyData{Data: []byte("h")},
		&pgproto3.CopyData{Data: []byte("?")}, &pgproto3.CopyData{Data: make([]byte, 20000)}, &pgproto3.Query{String: "IDENTIFY_SYSTEM"},
	} {
		s := n.connect(physicalMode).stream("START_REPLICATION 0/0")
		if s.send(message); codeOf(s.failure()) != "08P01" {
			t.Errorf("%T is no protocol violation", message)
		}
	}
	n.await("SELECT count(*) FROM pg_stat_replication", "0")
}

func TestSilentClientIsCutOff(t *testing.T) {
	n := start(t, t.TempDir())
	n.run("CREATE TABLE calf AS SELECT md5(g::text) FROM generate_series(1, 30000) g")
	n.connect(physicalMode, "wal_sender_timeout=50ms").stream("START_REPLICATION 0/0") // which does not even read
	s := n.connect(physicalMode).stream("START_REPLICATION " + printLSN(n.flushed()))
	n.run("ALTER SYSTEM SET wal_sender_timeout = '1s'", "SELECT pg_reload_conf()")
	for !s.next().wantsReply {
		continue
	}
	if err := s.failure(); codeOf(err) != "08006" {
		t.Errorf("got %v", err)
	}
	n.await("SELECT count(*) FROM pg_stat_replication", "0")
}

func TestShutdownSendsTheLastCommit(t *testing.T) {
	n := start(t, t.TempDir(), "wal_level=logical", "synchronous_commit=off")
	n.run("CREATE TABLE calf (id int)", "SELECT pg_create_logical_replication_slot('herd', 'test_decoding')")
	s := n.connect(logicalMode).stream(decodeCalves)
	n.run("INSERT INTO calf VALUES (1)")
	closed := make(chan error)
	go func() { closed <- n.db.Close() }()
	s.expectCalf(1)
	fixture.Must(t, <-closed)
}

func TestSlotsHoldTheLogUpToTheirLimit(t *testing.T) {
	n := start(t, t.TempDir())
	const segments, state = "SELECT min(name) FROM pg_ls_waldir()", "SELECT wal_status, safe_wal_size > 0, restart_lsn IS NULL FROM pg_replication_slots"
	fill := func() {
		for range 2 {
			n.run("INSERT INTO calf VALUES (1)", "SELECT pg_switch_wal()")
		}
	}
	first := n.run("CREATE TABLE calf (id int)", "SELECT pg_create_physical_replication_slot('barn', true)", segments)
	fill()
	n = n.restart()
	n.run("CHECKPOINT")
	n.expect(segments, first)
	n.expect(state, "reserved||f")
	n.run("ALTER SYSTEM SET max_slot_wal_keep_size = '32MB'", "SELECT pg_reload_conf()", "CHECKPOINT")
	n.expect(state, "reserved|t|f")
	s := n.connect(physicalMode).stream("START_REPLICATION SLOT barn 0/0")
	fill()
	n.expect(state, "unreserved|f|f")
	n.run("CHECKPOINT")
	n.await("SELECT active FROM pg_replication_slots", "f")
	if _ = s.failure(); n.run(segments) == first {
		t.Error("the log is still held")
	}
	n = n.restart()
	n.expect(state, "lost||t")
	n.connect(physicalMode).fails("START_REPLICATION SLOT barn 0/0", "55000")
	if err := n.connect(physicalMode).stream("START_REPLICATION 0/0").failure(); codeOf(err) != "58P01" {
		t.Errorf("streaming what is gone: %v", err)
	}
	kept := n.run("ALTER SYSTEM SET wal_keep_size = '48MB'", "SELECT pg_reload_conf()", segments)
	fill()
	n.run("CHECKPOINT")
	n.expect(segments, kept)
}

func TestLogicalSlotsNeedTheirLevelAndDatabase(t *testing.T) {
	n := start(t, t.TempDir(), "wal_level=logical")
	n.run("CREATE DATABASE farm")
	config := n.config(logicalMode)
	config.Database = "farm"
	farm := client{t, fixture.Connect(t, config)}
	farm.run("CREATE_REPLICATION_SLOT herd LOGICAL test_decoding")
	n.connect(logicalMode).fails(decodeCalves, "55000")
	farm.stream(decodeCalves)
	n.fails("DROP DATABASE farm (FORCE)", "55006")
	fixture.Must(t, n.db.Close())
	if _, err := pgcalf.Open(n.dir); err == nil || !strings.Contains(err.Error(), `"herd" exists, but wal_level < logical`) {
		t.Fatalf("opening at wal_level=replica: %v", err)
	}
	n = n.restart()
	n.run("DROP DATABASE farm")
	n.expect("SELECT count(*) FROM pg_replication_slots", "0")
}

func TestForkHasALogButNoSlots(t *testing.T) {
	n := start(t, "", "wal_level=logical")
	n.run("CREATE TABLE calf (id int)", "INSERT INTO calf VALUES (1)", "SELECT pg_create_logical_replication_slot('herd', 'test_decoding')")
	db, err := n.db.Fork()
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, db.Close()) })
	fork := (&node{client: client{T: t}, db: db}).connect(logicalMode)
	fork.run("CREATE_REPLICATION_SLOT herd LOGICAL test_decoding", "INSERT INTO calf VALUES (2)")
	fork.stream(decodeCalves).expectCalf(2)
	start(t, "").fails("SELECT pg_create_physical_replication_slot('barn')", "0A000")
}

func TestPrimaryConnInfoIsSecret(t *testing.T) {
	n := start(t, "", "primary_conninfo=password=clover")
	n.expect("SHOW primary_conninfo", "password=clover")
	n.run("CREATE ROLE plain", "SET ROLE plain")
	n.fails("SHOW primary_conninfo", "42501")
	n.fails("SELECT current_setting('PRIMARY_conninfo')", "42501")
	n.expect("SELECT count(*) FROM pg_settings WHERE name = 'primary_conninfo'", "0")
	if strings.Contains(n.run("SHOW ALL"), "clover") {
		t.Error("SHOW ALL has the password")
	}
}
