package session_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// exchange sends messages and a Sync, and returns the command tags and SQLSTATEs of the answer.
func (c conn) exchange(want string, messages ...pgproto3.FrontendMessage) {
	c.t.Helper()
	frontend := c.PgConn().Frontend()
	for _, message := range append(messages, &pgproto3.Sync{}) {
		frontend.Send(message)
	}
	if err := frontend.Flush(); err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for {
		message, err := c.PgConn().ReceiveMessage(c.t.Context())
		switch m := message.(type) {
		case nil:
			c.t.Fatal(err)
		case *pgproto3.CommandComplete:
			got = append(got, string(m.CommandTag))
		case *pgproto3.ErrorResponse:
			got = append(got, m.Code)
		case *pgproto3.ReadyForQuery:
			if strings.Join(got, ", ") != want {
				c.t.Errorf("got %q, want %q", got, want)
			}
			return
		}
	}
}

// suspend leaves the portal "cursor" after its first row.
func (c conn) suspend(sql string) {
	c.t.Helper()
	c.exchange("", &pgproto3.Parse{Query: sql}, &pgproto3.Bind{DestinationPortal: "cursor"}, &pgproto3.Execute{Portal: "cursor", MaxRows: 1})
}

func TestATableThatAPortalReadsCannotBeChanged(t *testing.T) {
	a, _ := twoSessions(t)
	a.do("begin")
	a.suspend("table account")
	for _, ddl := range []string{"drop table account", "truncate account", "create index on account (balance)", "drop schema public cascade"} {
		a.expect("55006", "savepoint s; "+ddl)
		a.do("rollback to s")
	}
	a.do("create table other (); drop table other")
	a.exchange("SELECT 1", &pgproto3.Execute{Portal: "cursor"})
	a.do("drop table account")
}

func TestOnlyItsOwnTimeoutStopsAPortal(t *testing.T) {
	const rows = 100_000
	a, _ := twoSessions(t)
	a.do("set parallel_setup_cost = 0; set parallel_tuple_cost = 0; set min_parallel_table_scan_size = 0")
	a.do("begin; create table many as select generate_series(0, " + strconv.Itoa(rows) + ") n")
	a.suspend("select n from many where n + 1 > 0")
	a.expect("57014", "savepoint s; set statement_timeout = 1; select pg_sleep(60)")
	a.do("rollback to s")
	a.exchange("SELECT "+strconv.Itoa(rows), &pgproto3.Execute{Portal: "cursor"})
	a.exchange("", &pgproto3.Close{ObjectType: 'P', Name: "cursor"})

	a.suspend("select pg_sleep(n) from (values (0), (60)) v (n)")
	a.do("set statement_timeout = 50")
	a.exchange("57014", &pgproto3.Execute{Portal: "cursor"})
}

func TestWhatCannotRollBackIsRefusedLateInAPipeline(t *testing.T) {
	a, _ := twoSessions(t)
	run := func(sql string) []pgproto3.FrontendMessage {
		return []pgproto3.FrontendMessage{&pgproto3.Parse{Query: sql}, &pgproto3.Bind{}, &pgproto3.Execute{}}
	}
	for sql, tag := range map[string]string{"vacuum account": "VACUUM", "discard all": "DISCARD ALL"} {
		a.exchange("DELETE 2, 25001", append(run("delete from account"), run(sql)...)...)
		a.exchange(tag, run(sql)...)
	}
}

func TestDDLTakesTheSnapshotOfABlock(t *testing.T) {
	a, b := twoSessions(t)
	a.do("begin isolation level repeatable read; create table other ()")
	b.do("delete from account")
	a.expect("2", "select count(*) from account")
}

func TestAConditionOnParametersGuardsTheOthers(t *testing.T) {
	a, _ := twoSessions(t)
	const joined = "select a.balance from account a join account b using (id) where $1::int <> 0 and a.id = 10 / $1"
	const optional = "select sum(balance)::int from account where $1::int = 0 or id = $1"
	for range 2 {
		a.expect("", joined, 0)
		a.expect("20", joined, 5)
		a.expect("30", optional, 0)
		a.expect("10", optional, 1)
	}
	a.do("set plan_cache_mode = force_generic_plan")
	a.expect("30", optional, 0)
	a.expect("10", optional, 1)
	a.expect("", "select id from account where $1::int <> 0 and id = 10 / $1", 0)
}
