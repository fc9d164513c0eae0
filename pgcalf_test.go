package pgcalf_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pgcalf/pgcalf"
)

func open(t testing.TB, dir string, options ...pgcalf.Option) *pgcalf.DB {
	t.Helper()
	db, err := pgcalf.Open(dir, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closeDB(t, db) })
	return db
}

func closeDB(t testing.TB, db *pgcalf.DB) {
	t.Helper()
	if err := db.Close(); err != nil {
		t.Error(err)
	}
}

func exec(t testing.TB, db *pgcalf.DB, sql string) {
	t.Helper()
	if _, err := db.SQL().Exec(sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

func expect(t testing.TB, db *pgcalf.DB, sql, want string) {
	t.Helper()
	var got string
	if err := db.SQL().QueryRow(sql).Scan(&got); err != nil || got != want {
		t.Fatalf("%s: got %q, %v; want %q", sql, got, err, want)
	}
}

func TestADirectoryKeepsOnlyWhatWasCommitted(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	exec(t, db, "create table calf (name text primary key); insert into calf values ('Daisy')")
	tx, err := db.SQL().Begin()
	if err == nil {
		_, err = tx.Exec("insert into calf values ('Ghost')")
	}
	if err != nil {
		t.Fatal(err)
	}
	closeDB(t, db)
	expect(t, open(t, dir), "select string_agg(name, ',') from calf", "Daisy")
}

func TestOptions(t *testing.T) {
	db := open(t, "", pgcalf.Set("shared_buffers", "1GB"), pgcalf.Set("shared_buffers", "2GB"), pgcalf.Logger(nil))
	expect(t, db, "show shared_buffers", "2GB")
	for _, bad := range [][2]string{{"no_such_setting", "1"}, {"work_mem", "lots"}, {"default_toast_compression", "rar"}} {
		if _, err := pgcalf.Open("", pgcalf.Set(bad[0], bad[1])); err == nil || !strings.Contains(err.Error(), bad[0]) {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func TestInProcessConnectionsIgnoreTheEnvironment(t *testing.T) {
	for name, value := range map[string]string{"PGUSER": "other", "PGSSLMODE": "require", "PGTZ": "Asia/Tokyo", "PGOPTIONS": "-c x=y"} {
		t.Setenv(name, value)
	}
	expect(t, open(t, ""), "show timezone", "UTC")
}

func TestListenRefusesAllButLoopback(t *testing.T) {
	db := open(t, "")
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if url, err := db.Listen(address); err == nil || !strings.Contains(err.Error(), "loopback") {
			t.Errorf("%s: got %q, %v", address, url, err)
		}
	}
}

func TestCloseStopsStatementsAndLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	db := open(t, t.TempDir())
	if _, err := db.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	rows, err := db.SQL().Query("select g from generate_series(1, 1000000000) g")
	if err != nil {
		t.Fatal(err)
	}
	drained := make(chan error)
	go func() { drained <- rows.Close() }()
	if closeDB(t, db); errors.Join(<-drained, rows.Err()) == nil {
		t.Error("the query outlived the database")
	}
	if _, err := db.Pool(t.Context()); !errors.Is(err, pgcalf.ErrClosed) {
		t.Errorf("Pool after Close: %v", err)
	}
	if _, err := db.Listen("127.0.0.1:0"); !errors.Is(err, pgcalf.ErrClosed) {
		t.Errorf("Listen after Close: %v", err)
	}
	// The clients' own goroutines end a moment after their connections.
	for deadline := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-before)
		}
	}
}

func BenchmarkOpenAndQuery(b *testing.B) {
	for b.Loop() {
		db, err := pgcalf.Open("")
		if err != nil {
			b.Fatal(err)
		}
		expect(b, db, "select 1", "1")
		closeDB(b, db)
	}
}

// fill makes tables of about a kilobyte a row, each with a primary key.
func fill(t testing.TB, db *pgcalf.DB, tables, rows int) {
	for table := range tables {
		exec(t, db, fmt.Sprintf(`CREATE TABLE t%d (id int PRIMARY KEY, note text);
			INSERT INTO t%[1]d SELECT g, repeat(md5(g::text), 32) FROM generate_series(1, %d) g`, table, rows))
	}
}

func fork(t testing.TB, db *pgcalf.DB) *pgcalf.DB {
	t.Helper()
	copied, err := db.Fork()
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestForksHoldLittleMemory(t *testing.T) {
	db := open(t, "")
	fill(t, db, 20, 1000)
	before, forks := liveBytes(), make([]*pgcalf.DB, 300)
	for i := range forks {
		forks[i] = fork(t, db)
		defer closeDB(t, forks[i])
		expect(t, forks[i], "SELECT length(note) FROM t7 WHERE id = 500", "1024")
	}
	if each := (liveBytes() - before) / len(forks); each > 256<<10 {
		t.Errorf("a fork of 20 MB with a connection holds %d bytes", each)
	}
}

// BenchmarkFork forks 100 tables that hold 1 GB. The parent writes a row before each fork.
func BenchmarkFork(b *testing.B) {
	for _, place := range []struct{ name, dir string }{{"memory", ""}, {"directory", b.TempDir()}} {
		b.Run(place.name, func(b *testing.B) {
			db := open(b, place.dir, pgcalf.Set("synchronous_commit", "off"))
			fill(b, db, 100, 10<<10)
			expect(b, db, "SELECT pg_database_size('postgres') > 1e9", "true")
			for b.Loop() {
				b.StopTimer()
				exec(b, db, "UPDATE t1 SET note = md5(note) WHERE id = 1")
				b.StartTimer()
				closeDB(b, fork(b, db))
			}
		})
	}
}
