package session_test

import (
	"fmt"
	"strings"
	"testing"
)

// chain defines things 1 to n. In format, %[1]d is the number of one, and %[2]d that of the one before.
func chain(n int, format string) string {
	var sql strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&sql, format+";", i, i-1)
	}
	return sql.String()
}

func TestWorkThatMultipliesWithoutALoopCanBeCancelled(t *testing.T) {
	for name, c := range map[string]struct{ setup, run string }{
		"recursion": {
			`create function fork(n int) returns int language plpgsql as
			$$ begin return case when n = 0 then 0 else fork(n - 1) + fork(n - 1) end; end $$`,
			"select fork(60)",
		},
		"inlined functions": {
			"create function f0(x int) returns int return x;" +
				chain(14, "create function f%[1]d(x int) returns int language sql as 'select "+strings.Repeat("f%[2]d(x) + ", 8)+"0'"),
			"do $$ declare i int := 0; begin i := f14(i); end $$",
		},
		"input of domains": {
			"create domain d0 as int check (value > 0);" +
				chain(28, "create domain d%[1]d as int check (format('{%%s,1,1}', value)::d%[2]d[] is not null)"),
			"select 1::d28",
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, _ := twoSessions(t)
			a.do(c.setup)
			a.expect("57014", "set statement_timeout = 50; "+c.run)
		})
	}
}

func TestChecksThatCastToOtherDomainsAreBounded(t *testing.T) {
	a, _ := twoSessions(t)
	const link = "create domain d%[1]d as int check (value::d%[2]d > 0 and value::d%[2]d < 9)"
	a.do("create domain d0 as int check (value > 0)")
	a.expect("54001", chain(40, link)+"select 1::d40")
	a.do(chain(3, link) + "create table wide (x d3)")
	a.expect("23514", "select 9::d3")
	a.do("insert into wide values (1)" + strings.Repeat(", (2)", 5000))
}
