package regress

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

var (
	recordURL = flag.String("record", "", "write testdata/*.out from the PostgreSQL 16 at this `URL`")
	verifyURL = flag.String("verify", "", "check testdata/*.out against the PostgreSQL 16 at this `URL`")
	rewrite   = flag.Bool("rewrite", false, "write the .out files of testdata/own and testdata/plans from pgcalf")
)

const scriptTimeout = 2 * time.Minute

var (
	// anyMachine fixes the settings whose defaults depend on the number of cores.
	anyMachine     = []string{"max_parallel_workers=8", "max_parallel_workers_per_gather=2"}
	forcedParallel = slices.Concat(anyMachine, []string{
		"parallel_setup_cost=0", "parallel_tuple_cost=0", "min_parallel_table_scan_size=0", "min_parallel_index_scan_size=0",
	})
)

func TestScripts(t *testing.T) {
	eachScript(t, "testdata", func(t *testing.T, s script) {
		switch {
		case *recordURL != "":
			s.write(t, connectPostgres(t, *recordURL))
		case *verifyURL != "":
			s.check(t, connectPostgres(t, *verifyURL))
		default:
			s.checkBothWays(t)
		}
	})
}

func TestOwn(t *testing.T) {
	eachScript(t, "testdata/own", func(t *testing.T, s script) {
		if *rewrite {
			s.write(t, connectPgcalf(t, anyMachine))
		}
		s.checkBothWays(t)
	})
}

func TestPlans(t *testing.T) {
	eachScript(t, "testdata/plans", func(t *testing.T, s script) {
		if *rewrite {
			s.write(t, connectPgcalf(t, anyMachine))
		}
		s.check(t, connectPgcalf(t, anyMachine))
	})
}

// script is the path of a script and of its transcript, less the extension.
type script string

func eachScript(t *testing.T, dir string, test func(*testing.T, script)) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.sql"))
	fixture.Must(t, err)
	for _, path := range paths {
		path = strings.TrimSuffix(path, ".sql")
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, script(path))
		})
	}
}

func (s script) run(t *testing.T, conn *pgconn.PgConn) string {
	text, err := os.ReadFile(string(s) + ".sql")
	fixture.Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
	defer cancel()
	transcript, err := Run(ctx, conn, string(text))
	fixture.Must(t, err)
	return transcript
}

func (s script) write(t *testing.T, conn *pgconn.PgConn) {
	fixture.Must(t, os.WriteFile(string(s)+".out", []byte(s.run(t, conn)), 0o644))
}

func (s script) checkBothWays(t *testing.T) {
	if t.Run("default", func(t *testing.T) { s.check(t, connectPgcalf(t, anyMachine)) }) {
		t.Run("parallel", func(t *testing.T) { s.check(t, connectPgcalf(t, forcedParallel)) })
	}
}

// check reports each paragraph that differs. Paragraphs are statements, unless a value has a blank line.
func (s script) check(t *testing.T, conn *pgconn.PgConn) {
	expected, err := os.ReadFile(string(s) + ".out")
	fixture.Must(t, err)
	want, got := strings.Split(string(expected), "\n\n"), strings.Split(s.run(t, conn), "\n\n")
	line := 1
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Errorf("%s.out:%d:\n%s", s, line, difference(want[i], got[i]))
			if len(want) != len(got) {
				return // the rest is out of step
			}
		}
		line += strings.Count(want[i], "\n") + 2
	}
	if len(want) != len(got) {
		t.Errorf("%s.out has %d paragraphs, but the script gave %d", s, len(want), len(got))
	}
}

// difference marks the lines between the common start and the common end of two texts.
func difference(wantText, gotText string) string {
	want, got := strings.Split(wantText, "\n"), strings.Split(gotText, "\n")
	var diff []string
	for len(want) > 0 && len(got) > 0 && want[0] == got[0] {
		diff, want, got = append(diff, "  "+want[0]), want[1:], got[1:]
	}
	for len(want) > 0 && len(got) > 0 && want[len(want)-1] == got[len(got)-1] {
		want, got = want[:len(want)-1], got[:len(got)-1]
	}
	for _, line := range want {
		diff = append(diff, "- "+line)
	}
	for _, line := range got {
		diff = append(diff, "+ "+line)
	}
	return strings.Join(diff, "\n")
}

// connectPgcalf connects to a new instance in memory. Each setting is name=value.
func connectPgcalf(t *testing.T, settings []string) *pgconn.PgConn {
	return fixture.Connect(t, fixture.Pgcalf(t, "", settings...))
}

func connectPostgres(t *testing.T, url string) *pgconn.PgConn {
	return fixture.Connect(t, fixture.Postgres(t, url))
}
