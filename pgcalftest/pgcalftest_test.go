package pgcalftest_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/pgcalftest"
)

// A recorder stands for a test, and keeps what it is told.
type recorder struct {
	testing.TB
	mu       sync.Mutex
	log      strings.Builder
	cleanups []func()
}

func (r *recorder) Logf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintf(&r.log, format, args...)
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.Logf("FATAL "+format, args...)
	runtime.Goexit()
}

func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *recorder) end() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

func record(t testing.TB, test func(testing.TB)) (log string) {
	r := &recorder{TB: t}
	var running sync.WaitGroup
	running.Go(func() {
		defer r.end()
		test(r)
	})
	running.Wait()
	return r.log.String()
}

func query(t testing.TB, db *pgcalf.DB, sql string) (result string) {
	t.Helper()
	if err := db.SQL().QueryRow(sql).Scan(&result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestErrorsAreLoggedAndTheDatabaseClosed(t *testing.T) {
	for _, open := range []func(testing.TB, ...pgcalf.Option) *pgcalf.DB{pgcalftest.New, farm.New} {
		var db *pgcalf.DB
		log := record(t, func(t testing.TB) {
			db = open(t, pgcalf.Set("work_mem", "7MB"))
			if got := query(t, db, "SHOW work_mem"); got != "7MB" {
				t.Errorf("work_mem is %s", got)
			}
			_, _ = db.SQL().Exec("SELECT 1/0")
		})
		if !strings.Contains(log, "division by zero") || !strings.Contains(log, "SELECT 1/0") || strings.Count(log, "\n") != 1 {
			t.Errorf("the log is %q", log)
		}
		if _, err := db.Fork(); !errors.Is(err, pgcalf.ErrClosed) {
			t.Errorf("after the test: %v", err)
		}
	}
}

func files(contents ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for file := range slices.Chunk(contents, 2) {
		fsys[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	return fsys
}

func TestFilesRunInOrderAndOnlyUp(t *testing.T) {
	template := pgcalftest.NewTemplateFS(files(
		"1.up.sql", "CREATE TABLE t (id serial, step text); CREATE INDEX CONCURRENTLY ON t (step); SET search_path = '';",
		"1.down.sql", "DROP TABLE t",
		"10_last/up.sql", "INSERT INTO t (step) VALUES ('c');\r\n-- migrate:down\r\nDROP TABLE t",
		"10_last/down.sql", "DROP TABLE t",
		"2.SQL", "COPY t (step) FROM stdin;\na\nb\n\\.\n",
		"3.sql", "",
		"notes.txt", "no SQL",
	))
	defer template.Close()
	if got := query(t, template.New(t), "SELECT string_agg(step, '' ORDER BY id) FROM t"); got != "abc" {
		t.Errorf("the steps are %q", got)
	}
}

func TestAFailedMigrationFailsEveryTest(t *testing.T) {
	for want, template := range map[string]*pgcalftest.Template{
		`a.sql:4: ERROR: type "nothing"`:  pgcalftest.NewTemplateFS(files("a.sql", "SELECT 1;\n\nCREATE TABLE t (\n a nothing)")),
		"a.sql leaves a transaction open": pgcalftest.NewTemplateFS(files("a.sql", "BEGIN; CREATE TABLE t ()")),
		"there is no .sql file":           pgcalftest.NewTemplateFS(files()),
		"work_mem":                        pgcalftest.NewTemplateFS(migrations, pgcalf.Set("work_mem", "lots")),
	} {
		for range 2 {
			if log := record(t, func(t testing.TB) { template.New(t) }); !strings.HasPrefix(log, "FATAL") || !strings.Contains(log, want) {
				t.Errorf("the log is %q, without %q", log, want)
			}
		}
		if err := template.Close(); err != nil {
			t.Error(err)
		}
	}
}

func fiftyTables(ctx context.Context, db *pgcalf.DB) (err error) {
	for i := 0; i < 50 && err == nil; i++ {
		_, err = db.SQL().ExecContext(ctx, fmt.Sprintf(`
			CREATE TABLE t%d (id serial PRIMARY KEY, parent int REFERENCES t%d, name text NOT NULL UNIQUE, made timestamptz DEFAULT now(), extra jsonb);
			INSERT INTO t%[1]d (name) SELECT 'row ' || g FROM generate_series(1, 10) g`, i, max(i-1, 0)))
	}
	return err
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

// BenchmarkThousandTests runs tests that each fork 50 tables, connect, write and close.
func BenchmarkThousandTests(b *testing.B) {
	const tests = 1000
	goroutines := runtime.NumGoroutine()
	template := pgcalftest.NewTemplate(fiftyTables)
	begin := func() *recorder {
		t := &recorder{TB: b}
		if _, err := template.New(t).SQL().Exec("INSERT INTO t25 (parent, name) VALUES (1, $1)", "new"); err != nil {
			b.Fatal(err)
		}
		return t
	}
	begin().end()
	for b.Loop() {
		for range tests {
			begin().end()
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*tests), "ms/test")

	before, open := liveBytes(), make([]*recorder, tests)
	for i := range open {
		open[i] = begin()
	}
	b.ReportMetric((liveBytes()-before)/tests/1e6, "MB/fork")
	for _, t := range open {
		t.end()
	}
	if err := template.Close(); err != nil {
		b.Fatal(err)
	}
	time.Sleep(100 * time.Millisecond) // database/sql does not wait for its own
	b.ReportMetric(float64(runtime.NumGoroutine()-goroutines), "goroutines-left")
}
