package pgcalf_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
)

// A program follows a table's changes, and acknowledges those that it has dealt with.
func ExampleDB_Feed() {
	ctx := context.Background()
	db, err := pgcalf.Open("", pgcalf.Set("wal_level", "logical"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.SQL().Exec("CREATE TABLE calf (id int PRIMARY KEY, name text); CREATE PUBLICATION calves FOR TABLE calf"); err != nil {
		log.Fatal(err)
	}
	feed, err := db.Feed(ctx, pgcalf.FeedConfig{Slot: "cache", Publications: []string{"calves"}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := db.SQL().Exec("INSERT INTO calf VALUES (1, 'Daisy'); UPDATE calf SET name = 'Dot'; DELETE FROM calf"); err != nil {
		log.Fatal(err)
	}

	for change, err := range feed.Changes(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(change.Operation, change.Table, change.Old, change.New)
		if err := feed.Ack(ctx, change); err != nil {
			log.Fatal(err)
		}
		if change.Last {
			break // A service would go on, and wait for more.
		}
	}
	// Output:
	// INSERT calf map[] map[id:1 name:Daisy]
	// UPDATE calf map[] map[id:1 name:Dot]
	// DELETE calf map[id:1] map[]
}

// A fed is a database with a feed of all its tables.
type fed struct {
	*testing.T
	db   *pgcalf.DB
	feed *pgcalf.Feed
}

func openFed(t *testing.T, dir, setUp string) fed {
	db, err := pgcalf.Open(dir, pgcalf.Set("wal_level", "logical"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	f := fed{T: t, db: db}
	f.run(setUp)
	if f.feed, err = db.Feed(t.Context(), pgcalf.FeedConfig{Slot: "s", Publications: []string{"It's all"}}); err != nil {
		t.Fatal(err)
	}
	return f
}

const publishAll = `CREATE TABLE t (n int PRIMARY KEY); CREATE PUBLICATION "It's all" FOR ALL TABLES;`

func (f fed) run(statements ...string) {
	f.Helper()
	for _, sql := range statements {
		if _, err := f.db.SQL().Exec(sql); err != nil {
			f.Fatal(err)
		}
	}
}

func (f fed) ack(change pgcalf.Change) {
	f.Helper()
	if err := f.feed.Ack(f.Context(), change); err != nil {
		f.Fatal(err)
	}
}

// expect runs one loop, which acknowledges the change at a place.
func (f fed) expect(acknowledged int, want ...string) (changes []pgcalf.Change) {
	f.Helper()
	var got []string
	for c, err := range f.feed.Changes(f.Context()) {
		if err != nil {
			f.Fatal(err)
		}
		if len(got) == acknowledged {
			f.ack(c)
		}
		if changes, got = append(changes, c), append(got, fmt.Sprint(c.Operation, " ", c.Table, " ", c.Old, c.New, c.Last)); len(got) == len(want) {
			break
		}
	}
	if !slices.Equal(got, want) {
		f.Fatalf("got %q\nwant %q", got, want)
	}
	return changes
}

func TestFeedRepeatsWhatWasNotAcknowledged(t *testing.T) {
	dir := t.TempDir()
	f := openFed(t, dir, publishAll)
	f.run("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2), (3)", "INSERT INTO t VALUES (4)")
	all := []string{"INSERT t map[] map[n:1] true", "INSERT t map[] map[n:2] false", "INSERT t map[] map[n:3] true", "INSERT t map[] map[n:4] true"}
	first := f.expect(-1, all...)
	f.expect(1, all...) // Half a transaction is none of it.
	again := f.expect(-1, all[1:]...)
	if again[0].Commit != first[1].Commit || first[0].Commit >= first[1].Commit || first[0].Time.IsZero() {
		t.Errorf("commits: %v, then %v", first, again)
	}
	f.ack(again[1])
	f.ack(first[0])
	if err := f.db.Close(); err != nil {
		t.Fatal(err)
	}
	f = openFed(t, dir, "")
	f.expect(0, all[3])
	if f.feed.Ack(t.Context(), first[3]) == nil {
		t.Error("it took the change of another feed")
	}
}

func TestFeedValues(t *testing.T) {
	f := openFed(t, "", publishAll+`CREATE DOMAIN age AS int; CREATE TYPE mood AS ENUM ('calm');
		CREATE TABLE v (id age PRIMARY KEY, m mood, b bytea, tags text[], big text); ALTER TABLE v ALTER big SET STORAGE external`)
	f.run(`INSERT INTO v VALUES (1, 'calm', '\x01', '{a,NULL}', NULL)`)
	if got := f.expect(0, "INSERT v map[] map[b:[1] big:<nil> id:1 m:calm tags:[a <nil>]] true")[0].New["id"]; got != int32(1) {
		t.Errorf("a domain's value is a %T", got)
	}
	f.run("UPDATE v SET big = repeat('x', 9000)")
	for c, err := range f.feed.Changes(t.Context()) {
		if err != nil || len(c.New["big"].(string)) != 9000 {
			t.Fatal(c, err)
		}
		f.ack(c)
		break
	}
	f.run("UPDATE v SET id = 2, tags = NULL; TRUNCATE t, v")
	f.expect(-1, "UPDATE v map[id:1] map[b:[1] id:2 m:calm tags:<nil>] false", "TRUNCATE t map[] map[] false", "TRUNCATE v map[] map[] true")
}

func TestFeedEnds(t *testing.T) {
	f := openFed(t, "", publishAll)
	f.run("INSERT INTO t VALUES (1)")
	lastError := func(ctx context.Context, body func(pgcalf.Change)) (last error) {
		for c, err := range f.feed.Changes(ctx) {
			if last = err; err == nil {
				body(c)
			}
		}
		return last
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := lastError(ctx, func(c pgcalf.Change) {
		if e, ok := errors.AsType[*pgconn.PgError](lastError(ctx, nil)); !ok || e.Code != "55006" {
			t.Errorf("a second loop: %v", e)
		}
		f.ack(c)
		go cancel()
	}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	f.run("INSERT INTO t VALUES (2)")
	f.expect(-1, "INSERT t map[] map[n:2] true")
	if err := lastError(t.Context(), func(pgcalf.Change) { _ = f.db.Close() }); !errors.Is(err, pgcalf.ErrClosed) {
		t.Errorf("after closing: %v", err)
	}
}

func TestFeedRefusals(t *testing.T) {
	f := openFed(t, "", publishAll)
	f.run("SELECT pg_create_logical_replication_slot('other', 'test_decoding')")
	for _, config := range []pgcalf.FeedConfig{
		{Slot: "x"}, {Slot: "x", Publications: []string{"none"}}, {Slot: `X"`, Publications: []string{"It's all"}},
		{Slot: "other", Publications: []string{"It's all"}}, {Slot: "x", Publications: []string{"It's all"}, Database: "none"},
	} {
		if _, err := f.db.Feed(t.Context(), config); err == nil {
			t.Errorf("%+v was taken", config)
		}
	}
}
