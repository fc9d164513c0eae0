// Package pgcalftest gives each Go test a database of its own, in memory. [New] makes an empty one. A
// [Template] runs the migrations once, and gives each test a fork of the result.
//
// A database is closed when its test ends. Until then the server's log, which has every statement that
// failed, goes to the test's.
package pgcalftest

import (
	"log/slog"
	"testing"

	"github.com/pgcalf/pgcalf"
)

// New returns an empty database.
func New(t testing.TB, options ...pgcalf.Option) *pgcalf.DB {
	t.Helper()
	db, err := pgcalf.Open("", append([]pgcalf.Option{logTo(t)}, options...)...)
	return own(t, db, err)
}

// own makes a database that has just been opened the test's.
func own(t testing.TB, db *pgcalf.DB, err error) *pgcalf.DB {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func logTo(t testing.TB) pgcalf.Option {
	return pgcalf.Logger(slog.New(slog.NewTextHandler(testLog{t}, &slog.HandlerOptions{
		Level: slog.LevelDebug,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
				return slog.Attr{}
			}
			return a
		},
	})))
}

type testLog struct{ t testing.TB }

func (l testLog) Write(line []byte) (int, error) {
	l.t.Logf("pgcalf: %s", line)
	return len(line), nil
}
