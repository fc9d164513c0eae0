package databases_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestACopyIsIndependentOfItsTemplateAndOutlivesIt(t *testing.T) {
	dir := t.TempDir()
	in := open(t, dir)
	in.run("postgres", "CREATE DATABASE model")
	in.run("model", herd)
	in.run("postgres", "CREATE DATABASE one TEMPLATE model")
	in.run("one", "UPDATE calf SET weight = 2 WHERE id = 7", "DELETE FROM calf WHERE id = 1", "CREATE TABLE own (n int)")
	in.run("model", "CREATE TABLE other (s text)")
	must(t, in.Close())

	in = open(t, dir) // The template's catalog is not loaded this time.
	in.run("postgres", "CREATE DATABASE two TEMPLATE model", "DROP DATABASE model", "ALTER DATABASE one RENAME TO first")
	for range 2 {
		equal(t, in.run("postgres", listing), "first postgres template0 template1 two")
		equal(t, in.run("first", "SELECT FROM own", census), "4999 5000 30000 2")
		equal(t, in.run("two", "SELECT FROM other", census), whole)
		equal(t, in.run("two", "SELECT current_database() || count(*) FROM two.public.calf"), "two5000")
		equal(t, in.run("postgres", "SELECT pg_database_size('two') > pg_database_size('postgres')"), "t")
		equal(t, in.connect("two").outcome("SELECT FROM own"), "42P01")
		equal(t, in.connect("postgres").outcome("SELECT FROM calf"), "42P01")
		must(t, in.Close())
		in = open(t, dir)
	}
}

func TestTheBuiltInDatabasesAreLikeAnyOther(t *testing.T) {
	dir := t.TempDir()
	in := open(t, dir)
	for database, code := range map[string]string{"template0": "55000", "nowhere": "3D000"} {
		_, err := in.dial(database)
		equal(t, codeOf(err), code)
	}
	together(4, func(n int) { in.run("template1", fmt.Sprintf("CREATE TABLE t%d ()", n)) })
	in.run("template1", "DROP DATABASE postgres", "CREATE DATABASE furnished", "CREATE DATABASE bare TEMPLATE template0",
		"ALTER DATABASE template0 IS_TEMPLATE false", "DROP DATABASE template0")
	must(t, in.Close())

	in = open(t, dir)
	const tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
	equal(t, in.run("furnished", tables), "4")
	equal(t, in.run("bare", tables), "0")
	equal(t, in.run("template1", listing), "bare furnished template1")
}

func TestTheCurrentDatabaseCanOnlyBeCopied(t *testing.T) {
	in := open(t, "")
	in.run("postgres", "CREATE DATABASE here")
	s := in.connect("here")
	s.run(herd, "CREATE DATABASE there TEMPLATE here")
	equal(t, in.run("there", census), whole)
	equal(t, s.outcome("DROP DATABASE here (FORCE)"), "55006")
	equal(t, s.outcome("ALTER DATABASE here RENAME TO elsewhere"), "0A000")
	equal(t, s.outcome("ALTER DATABASE here ALLOW_CONNECTIONS false"), "22023")
}

func TestLocksOfRelationsDoNotCrossDatabases(t *testing.T) {
	in := open(t, "")
	s := in.connect("postgres")
	s.run(herd, "CREATE DATABASE twin TEMPLATE postgres", "BEGIN", "DROP TABLE calf")
	equal(t, in.run("twin", "SET lock_timeout = 1", census), whole)
}

func TestABusyDatabaseIsWaitedForBriefly(t *testing.T) {
	for _, sql := range []string{"CREATE DATABASE c TEMPLATE busy", "ALTER DATABASE busy RENAME TO c", "DROP DATABASE busy"} {
		synctest.Test(t, func(t *testing.T) {
			in := open(t, "")
			admin := in.connect("postgres")
			admin.run("CREATE DATABASE busy")
			user, began := in.connect("busy"), time.Now()
			_, err := admin.try(sql)
			refusal, _ := errors.AsType[*pgconn.PgError](err)
			equal(t, codeOf(err), "55006")
			equal(t, refusal.Detail, "There is 1 other session using the database.")
			equal(t, time.Since(began), 5*time.Second)

			admin.run("SET statement_timeout = 10")
			equal(t, admin.outcome(sql), "57014")
			admin.run("RESET statement_timeout")

			time.AfterFunc(time.Second, user.close)
			equal(t, admin.outcome(sql), "")
		})
	}
}

func TestForceEndsSessionsWhateverTheyAreDoing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := open(t, "")
		admin := in.connect("postgres")
		admin.run("CREATE DATABASE doomed")
		idle, writer, waiter, stalled := in.connect("doomed"), in.connect("doomed"), in.connect("doomed"), in.connect("doomed")
		writer.run(herd, "BEGIN", "UPDATE calf SET weight = 2", "ALTER DATABASE doomed CONNECTION LIMIT 9")
		waiting := waiter.Exec(t.Context(), "DELETE FROM calf")
		unread := stalled.Exec(t.Context(), "SELECT generate_series(1, 1000000000)")
		synctest.Wait()

		admin.run("DROP DATABASE doomed WITH (FORCE)")
		equal(t, codeOf(waiting.Close()), "57P01")
		for _, s := range []session{idle, writer} {
			_, err := s.ReceiveMessage(t.Context())
			equal(t, codeOf(err), "57P01")
		}
		if unread.Close() == nil {
			t.Error("a query outlived its database")
		}
		equal(t, admin.run(listing), "postgres template0 template1")
	})
}

func TestCreateDatabaseCommitsAtOnceAndNotLateInAPipeline(t *testing.T) {
	in := open(t, "")
	s := in.connect("postgres")
	for _, pipeline := range [][]string{{"CREATE DATABASE kept", "SELECT 1/0"}, {"SELECT 1", "CREATE DATABASE refused"}} {
		var batch pgconn.Batch
		for _, sql := range pipeline {
			batch.ExecParams(sql, nil, nil, nil, nil)
		}
		if s.ExecBatch(t.Context(), &batch).Close() == nil {
			t.Errorf("%q succeeded", pipeline)
		}
	}
	equal(t, s.run(listing), "kept postgres template0 template1")
}

func TestDamageNamesItsRelation(t *testing.T) {
	dir := t.TempDir()
	in := open(t, dir)
	in.run("postgres", "CREATE TABLE calf AS SELECT md5(g::text) AS tag FROM generate_series(1, 20000) g", "CREATE DATABASE twin TEMPLATE postgres")
	in.run("twin", "ALTER TABLE calf RENAME TO heifer")
	must(t, in.Close())
	file := filepath.Join(dir, "pgcalf.data")
	data, err := os.ReadFile(file)
	must(t, err)
	const tag = "81dc9bdb52d04dc20036dbd8313ed055" // md5('1234'), which does not compress
	data[strings.Index(string(data), tag[8:16])]++
	must(t, os.WriteFile(file, data, 0o600))

	in = open(t, dir)
	for database, table := range map[string]string{"postgres": "calf", "twin": "heifer"} {
		_, err := in.connect(database).try("SELECT max(tag) FROM " + table)
		if codeOf(err) != "XX001" || !strings.Contains(err.Error(), `relation "`+table+`"`) {
			t.Errorf("%s: %v", database, err)
		}
	}
}

func together(n int, f func(int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { f(i) })
	}
	group.Wait()
}

// Sessions in different databases race to make, use, rename and drop the same few.
func TestRacesOfConnectingCopyingAndDropping(t *testing.T) {
	dir := t.TempDir()
	in := open(t, dir)
	in.run("postgres", "CREATE DATABASE model")
	in.run("model", herd)
	allow := func(sql, code string, codes ...string) {
		if code != "" && !slices.Contains(codes, code) {
			t.Errorf("%s: %s", sql, code)
		}
	}
	together(4, func(n int) {
		admin := in.connect([]string{"postgres", "template1"}[n%2])
		for round := range 40 {
			name, other := fmt.Sprint("d", round%3), fmt.Sprint("d", (round+n)%3)
			sql := "CREATE DATABASE " + name + " TEMPLATE model"
			allow(sql, admin.outcome(sql), "42P04")
			if s, err := in.dial([]string{name, "model"}[round%2]); err != nil {
				allow("connect", codeOf(err), "3D000", "57P01")
			} else {
				if got, err := s.try("UPDATE calf SET weight = 1 WHERE id = 7;" + census); err == nil {
					equal(t, got, whole)
				} else if !s.IsClosed() {
					t.Error(err)
				}
				s.close()
			}
			sql = []string{"DROP DATABASE " + other + " (FORCE)", "DROP DATABASE " + other, "ALTER DATABASE " + name + " RENAME TO " + other}[round%3]
			allow(sql, admin.outcome(sql), "3D000", "42P04", "40P01")
		}
	})
	before := in.run("postgres", listing)
	must(t, in.Close())
	equal(t, open(t, dir).run("postgres", listing), before)
}
