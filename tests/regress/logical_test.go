package regress

import (
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

// TestLogical is TestScripts for those that need wal_level=logical. They run in memory and in a directory.
func TestLogical(t *testing.T) {
	settings := slices.Concat(anyMachine, []string{"wal_level=logical", "max_prepared_transactions=10", "fsync=off"})
	eachScript(t, "testdata/logical", func(t *testing.T, s script) {
		switch {
		case *recordURL != "":
			s.write(t, connectPostgres(t, *recordURL))
		case *verifyURL != "":
			s.check(t, connectPostgres(t, *verifyURL))
		default:
			t.Run("memory", func(t *testing.T) { s.check(t, connectPgcalf(t, settings)) })
			t.Run("directory", func(t *testing.T) { s.check(t, fixture.Connect(t, fixture.Pgcalf(t, t.TempDir(), settings...))) })
		}
	})
}
