package pgcalf_test

import (
	"database/sql"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/pgcalf/pgcalf"
)

const makeWords = `CREATE TABLE words (w text PRIMARY KEY); INSERT INTO words VALUES ('b'), ('é'), ('_c'), ('A'), ('Z')`

func checkWords(t *testing.T, db *sql.DB, want string) {
	t.Helper()
	for _, scan := range []string{"on", "off"} {
		var got string
		tx, err := db.Begin()
		if err == nil {
			_, err = tx.Exec("SET LOCAL enable_seqscan = " + scan)
		}
		if err == nil {
			err = tx.QueryRow(`SELECT string_agg(upper(w), '') FROM (SELECT w FROM words WHERE w > '0' ORDER BY w) s`).Scan(&got)
		}
		if err != nil || got != want || tx.Rollback() != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestInitialLocaleLasts(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir, pgcalf.Set("initial_locale", "en_US.UTF-8"))
	if _, err := db.SQL().Exec(makeWords); err != nil {
		t.Fatal(err)
	}
	checkWords(t, db.SQL(), "AB_CÉZ")
	fork, err := db.Fork()
	if err != nil {
		t.Fatal(err)
	}
	checkWords(t, fork.SQL(), "AB_CÉZ")
	closeDB(t, fork)
	closeDB(t, db)
	if _, err := pgcalf.Open(dir, pgcalf.Set("initial_locale", "C")); err == nil {
		t.Fatal("an instance that is in use took another locale")
	}
	checkWords(t, open(t, dir).SQL(), "AB_CÉZ")
}

func TestEachDatabaseHasItsLocale(t *testing.T) {
	db := open(t, "")
	for name, c := range map[string]struct{ options, want string }{
		"plain": {"", "AZ_CBÉ"},
		"ascii": {"LOCALE 'C'", "AZ_CBé"},
		"glibc": {"LC_COLLATE 'en_US.utf8'", "AB_CÉZ"},
		"icu":   {"LOCALE_PROVIDER icu ICU_LOCALE 'en'", "ABÉZ"},
	} {
		if _, err := db.SQL().Exec("CREATE DATABASE " + name + " TEMPLATE template0 " + c.options); err != nil {
			t.Fatal(err)
		}
		other := stdlib.OpenDB(*db.Config(name).ConnConfig)
		if _, err := other.Exec(makeWords); err != nil {
			t.Fatal(err)
		}
		checkWords(t, other, c.want)
		if err := other.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
