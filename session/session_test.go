package session_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
)

type conn struct {
	*pgx.Conn
	t *testing.T
}

type instance struct {
	*pgcalf.DB
	t *testing.T
}

func open(t *testing.T, dir string, options ...pgcalf.Option) instance {
	db, err := pgcalf.Open(dir, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return instance{db, t}
}

// connect starts a session, which gives its notices to the listeners.
func (in instance) connect(database string, listeners ...func(*pgconn.Notice)) conn {
	pool, err := in.Pool(in.t.Context())
	if err != nil {
		in.t.Fatal(err)
	}
	defer pool.Close()
	config := pool.Config().ConnConfig
	config.Database, config.OnNotice = database, func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		for _, listen := range listeners {
			listen(notice)
		}
	}
	c, err := pgx.ConnectConfig(in.t.Context(), config)
	if err != nil {
		in.t.Fatal(err)
	}
	return conn{c, in.t}
}

// twoSessions opens a database in which account has the rows (1, 10) and (2, 20).
func twoSessions(t *testing.T) (a, b conn) {
	in := open(t, "")
	a, b = in.connect("postgres"), in.connect("postgres")
	a.do("create table account (id int primary key, balance int); insert into account values (1, 10), (2, 20)")
	return a, b
}

// answer runs a plain text, or with arguments a cached prepared statement. It returns the last
// result's rows, or a SQLSTATE.
func (c conn) answer(sql string, args ...any) string {
	ctx, cancel := context.WithTimeout(c.t.Context(), 20*time.Second)
	defer cancel()
	var rows []string
	var err error
	if len(args) > 0 {
		result, _ := c.Query(ctx, sql, args...)
		rows, err = pgx.CollectRows(result, func(row pgx.CollectableRow) (string, error) {
			values, err := row.Values()
			return strings.Trim(fmt.Sprint(values), "[]"), err
		})
	} else if results, failure := c.PgConn().Exec(ctx, sql).ReadAll(); failure != nil {
		err = failure
	} else {
		for _, row := range results[len(results)-1].Rows {
			rows = append(rows, strings.Trim(fmt.Sprintf("%s", row), "[]"))
		}
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	} else if err != nil {
		return err.Error()
	}
	return strings.Join(rows, ", ")
}

func (c conn) expect(want, sql string, args ...any) {
	c.t.Helper()
	if got := c.answer(sql, args...); got != want {
		c.t.Errorf("%s %v: got %q, want %q", sql, args, got, want)
	}
}

func (c conn) do(sql string) {
	c.t.Helper()
	c.expect("", sql)
}

// blocked starts a statement that must wait, and returns a function that checks its answer.
func (c conn) blocked(sql string) (finish func(want string)) {
	c.t.Helper()
	answer := make(chan string, 1)
	go func() { answer <- c.answer(sql) }()
	select {
	case got := <-answer:
		c.t.Fatalf("%s did not wait: %q", sql, got)
	case <-time.After(30 * time.Millisecond):
	}
	return func(want string) {
		c.t.Helper()
		if got := <-answer; got != want {
			c.t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

const deposit = "update account set balance = balance + 1 where id = 1 returning balance"

func TestASecondWriterWaitsAndSeesTheFirst(t *testing.T) {
	a, b := twoSessions(t)
	a.expect("11", "begin; "+deposit)
	b.expect("10", "select balance from account where id = 1")
	finish := b.blocked(deposit)
	a.do("commit")
	finish("12")
}

func TestAnErrorFreesRowsBeforeRollback(t *testing.T) {
	a, b := twoSessions(t)
	a.expect("11", "begin; "+deposit)
	finish := b.blocked(deposit)
	a.expect("22012", "select 1/0")
	finish("11")
}

func TestRepeatableReadKeepsItsSnapshot(t *testing.T) {
	a, b := twoSessions(t)
	a.expect("30", "begin isolation level repeatable read; select sum(balance) from account")
	b.expect("11", deposit)
	a.expect("30", "select sum(balance) from account")
	a.expect("40001", deposit)
}

func TestRepeatableReadAvoidsANewerIndex(t *testing.T) {
	a, b := twoSessions(t)
	a.expect("1", "set enable_seqscan = off; begin isolation level repeatable read; select 1")
	b.do("delete from account where id = 2")
	b.do("create index on account (balance)")
	a.expect("2", "select id from account where balance = 20")
	a.expect("2", "create table kept as select id from account where balance = 20; table kept")
}

func TestAWaitingWriterChecksTheRowAgain(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"update account set balance = 0 where id = 1", "delete from account where balance = 10 returning id", ""},
		{"update account set id = 3 where id = 1", "update account set balance = balance + id where balance = 10 returning id, balance", "3 13"},
		{"update account set id = 3 where id = 1", deposit, ""},
		{"delete from account where id = 1", deposit, ""},
		{"update account set balance = 11 where id = 1", "update account a set balance = a.balance + o.balance from account o where a.id = 1 and o.id = 2 returning a.balance", "31"},
	} {
		a, b := twoSessions(t)
		a.do("begin; " + c.first)
		finish := b.blocked(c.second)
		a.do("commit")
		finish(c.want)
	}
}

func TestAStatementLocksBeforeItsSnapshot(t *testing.T) {
	a, b := twoSessions(t)
	b.expect("1 10, 2 20", "table account")
	a.do("begin; drop table account; create table account as select 'new'")
	finish := b.blocked("table account")
	a.do("commit")
	finish("new")
}

func TestWaitsCanBeEnded(t *testing.T) {
	a, b := twoSessions(t)
	a.expect("11", "begin; "+deposit)
	for _, waiter := range []string{deposit, "drop table account"} {
		b.expect("57014", "set statement_timeout = 10; "+waiter)
		b.expect("55P03", "set lock_timeout = 10; "+waiter)
		finish := b.blocked(waiter)
		if err := b.PgConn().CancelRequest(t.Context()); err != nil {
			t.Fatal(err)
		}
		finish("57014")
	}
	b.expect("2", "select count(*) from account")
}

func TestPreparedStatementsFollowTheCatalogAndThePath(t *testing.T) {
	a, b := twoSessions(t)
	const lookup = "select balance from account where id = $1"
	a.expect("10", lookup, 1)
	b.do("create schema other; create table other.account as select 1::int8 id, 77 balance")
	a.expect("10", lookup, 1)
	a.do("set search_path = other, public")
	a.expect("77", lookup, 1)
	b.expect("10", lookup, 1)
	b.do("drop table other.account")
	a.expect("10", lookup, 1)
	b.do("create table other.account (id int, balance text)")
	a.expect("0A000", lookup, 1)
}

func TestAnUncommittedTableStaysOutOfOthersPlans(t *testing.T) {
	a, b := twoSessions(t)
	a.expect("0", "begin; create table fresh (); select count(*) from fresh")
	a.expect("0", "select count(*) from fresh")
	b.expect("42P01", "select count(*) from fresh")
}

func TestTextsOfOneShapeKeepTheirOwnLiterals(t *testing.T) {
	a, _ := twoSessions(t)
	a.do("create table note (n smallint, s varchar(2), d numeric(3,1))")
	for range 2 {
		for _, c := range [][2]string{
			{"select 5, id from account where id = 1", "5 1"},
			{"select 6, id from account where id = 2", "6 2"},
			{"select 5, id from account where id = -1", ""},
			{"select id, -id from account where id > 0 order by 1", "1 -1, 2 -2"},
			{"select id, -id from account where id > 0 order by 2", "2 -2, 1 -1"},
			{"select id from account where id = - -1", "1"},
			{"select id from account where id = - -2", "2"},
			{"select id from account where id = '2'", "2"},
			{"select id from account where id = 'x'", "22P02"},
			{"insert into note values (1, 'a', 1.25) returning *", "1 a 1.3"},
			{"insert into note values (-2, 'b''', 2.5) returning *", "-2 b' 2.5"},
			{"insert into note values (40000, 'a', 1.0) returning *", "22003"},
			{"insert into note values (1, 'abc', 1.0) returning *", "22001"},
			{"insert into note values (1.5, 7, 1) returning *", "2 7 1.0"},
			{"insert into note values (2.5, 08, 2) returning *", "3 8 2.0"},
		} {
			a.expect(c[1], c[0])
		}
	}
}
