package session

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// deafClient drops results, and panics if it is told anything else.
type deafClient struct{ Client }

func (deafClient) Describe(*Result)                               {}
func (deafClient) Rows(*Result, *types.Style, *types.Batch) error { return nil }
func (deafClient) Complete(Tag)                                   {}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBank(t testing.TB) *Session {
	in, err := Open(Config{Settings: settings.Defaults(), Logger: slog.New(slog.DiscardHandler), Codecs: toast.NewRegistry()})
	check(t, err)
	s, err := in.Connect(t.Context(), Login{User: settings.User, Database: settings.Database}, deafClient{})
	check(t, err)
	t.Cleanup(func() {
		s.Close()
		check(t, in.Close())
	})
	check(t, s.Query(`create table account (id int primary key, balance int);
		create table history (id int, delta int, at timestamp);
		insert into account select generate_series(1, 10000), 0`))
	return s
}

func transfer(id, delta int) []string {
	return []string{
		"BEGIN;",
		fmt.Sprintf("UPDATE account SET balance = balance + %d WHERE id = %d;", delta, id),
		fmt.Sprintf("SELECT balance FROM account WHERE id = %d;", id),
		fmt.Sprintf("INSERT INTO history VALUES (%d, %d, CURRENT_TIMESTAMP);", id, delta),
		"END;",
	}
}

func TestPlainTextsShareOnePlan(t *testing.T) {
	s := newBank(t)
	for _, sql := range transfer(1, 5) {
		check(t, s.Query(sql))
	}
	for _, sql := range transfer(2345, -678) {
		found, err := s.openCached(sql)
		if check(t, err); !found {
			t.Errorf("%s would be parsed", sql)
		} else if b := s.unnamed.binding; b != nil && b.generic.Load() == nil {
			t.Errorf("%s would be planned", sql)
		}
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	var cache statementCache
	const offered = 4 * maxCachedStatements
	for i := range offered {
		key, st := fmt.Append(nil, i), &statement{}
		if cache.put(key, st); cache.get(key) != st {
			t.Fatalf("statement %d was not kept", i)
		}
	}
	kept := 0
	for i := range offered {
		if cache.get(fmt.Append(nil, i)) != nil {
			kept++
		}
	}
	if kept != maxCachedStatements {
		t.Errorf("it holds %d statements", kept)
	}
}

func TestAPanicIsAnInternalError(t *testing.T) {
	s := newBank(t)
	err := s.Query("insert into history values (1); copy history to stdout")
	if !pgerr.Is(err, pgerr.InternalError) || pgerr.From(err).Backtrace == "" {
		t.Fatalf("got %#v", err)
	}
	s.Abort()
	check(t, s.Query("select 1 / (1 - count(*)) from history"))
}

func BenchmarkPointQuery(b *testing.B) {
	s := newBank(b)
	for b.Loop() {
		if err := s.Query("SELECT balance FROM account WHERE id = 1234;"); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkTransfer(b *testing.B) {
	s, statements := newBank(b), transfer(1234, 1)
	for b.Loop() {
		for _, sql := range statements {
			if err := s.Query(sql); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func TestStatementsThatNameSequencesAreCached(t *testing.T) {
	s := newBank(t)
	check(t, s.Query("create table ticket (id serial, holder int)"))
	for _, sql := range []string{"INSERT INTO ticket (holder) VALUES (1)", "SELECT nextval('ticket_id_seq')"} {
		check(t, s.Query(sql))
		found, err := s.openCached(sql)
		if check(t, err); !found {
			t.Errorf("%s was not cached", sql)
		}
	}
}
