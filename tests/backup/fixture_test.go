package backup

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

// database is open until the test ends.
type database struct {
	*pgcalf.DB
	t *testing.T
}

func tryOpen(dir string, settings ...string) (*pgcalf.DB, error) {
	options := []pgcalf.Option{pgcalf.Logger(nil), pgcalf.Set("fsync", "off")}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		options = append(options, pgcalf.Set(name, value))
	}
	return pgcalf.Open(dir, options...)
}

func open(t *testing.T, dir string, settings ...string) database {
	t.Helper()
	db, err := tryOpen(dir, settings...)
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, db.Close()) })
	return database{db, t}
}

func (d database) exec(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		if _, err := d.SQL().Exec(statement); err != nil {
			d.t.Fatalf("%s: %v", statement, err)
		}
	}
}

func (d database) value(query string) string {
	d.t.Helper()
	var value sql.NullString
	fixture.Must(d.t, d.SQL().QueryRow(query).Scan(&value))
	return value.String
}

func (d database) want(query, want string) {
	d.t.Helper()
	if got := d.value(query); got != want {
		d.t.Errorf("%s: got %q, want %q", query, got, want)
	}
}

func (d database) await(condition string) {
	d.t.Helper()
	for deadline := time.Now().Add(time.Minute); d.value("SELECT "+condition) != "true"; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("still not %s", condition)
		}
	}
}

// backUp returns the directory of a new backup.
func (d database) backUp(options ...pgcalf.BackupOption) string {
	d.t.Helper()
	dir := filepath.Join(d.t.TempDir(), "copy")
	fixture.Must(d.t, d.Backup(d.t.Context(), dir, options...))
	return dir
}

const balanced = "SELECT count(*) = 1000 AND sum(balance) = 0 AND min(length(note)) = 3200 FROM account"

// openBank makes accounts in a tablespace, and returns its location.
func (d database) openBank() string {
	location := d.t.TempDir()
	d.exec(fmt.Sprintf("CREATE TABLESPACE vault LOCATION '%s'", location),
		"CREATE TABLE account (id int PRIMARY KEY USING INDEX TABLESPACE vault, balance int, note text) TABLESPACE vault",
		"INSERT INTO account SELECT i, 0, (SELECT string_agg(md5(i || '.' || j), '') FROM generate_series(1, 100) j) FROM generate_series(0, 999) i")
	return location
}

// transfer moves money until stop is called.
func (d database) transfer() (stop func()) {
	ctx, cancel := context.WithCancel(d.t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_, err := d.SQL().Exec(fmt.Sprintf("UPDATE account SET balance = balance + 1 WHERE id = %d; UPDATE account SET balance = balance - 1 WHERE id = %d", i%1000, i*7%1000))
			if err != nil {
				d.t.Error(err)
				return
			}
		}
	})
	return func() { cancel(); writer.Wait() }
}

func names(t *testing.T, pattern ...string) []string {
	found, err := filepath.Glob(filepath.Join(pattern...))
	fixture.Must(t, err)
	return found
}

func touch(t *testing.T, dir, name string) {
	fixture.Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
}
