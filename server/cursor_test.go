package server

import "testing"

func TestCursorsAndPortalsShareTheirNames(t *testing.T) {
	c := connect(t, newServer(t))
	c.expect("C:BEGIN Z:T", query("begin"))
	c.expect("1 2 C:DECLARE_CURSOR Z:T", parse("", "declare c cursor for select * from generate_series(1, 5)"), bind("", ""), execute("", 0), syncFrame)
	c.expect("D:1 s Z:T T D:2 C:FETCH_1 Z:T", execute("c", 1), syncFrame, query("fetch c"))
	c.expect("1 t T 2 T D:3 s D:4 C:FETCH_1 Z:T", parse("f", "fetch 2 c"), frame('D', raw("S"), "f"), bind("", "f"), frame('D', raw("P"), ""), execute("", 1), execute("", 0), syncFrame)
	c.expect("1 2 Z:T T D:7 C:FETCH_1 Z:T", parse("", "values (7), (8)"), bind("p", ""), syncFrame, query("fetch p"))
	c.expect("D:8 C:SELECT_1 Z:T C:CLOSE_CURSOR Z:T", execute("p", 0), syncFrame, query("close p"))
	c.expect("E:42P03 Z:E", bind("c", "f"), syncFrame)
}

func TestPreparedStatementsShareTheirNames(t *testing.T) {
	c := connect(t, newServer(t))
	c.expect("C:SELECT_1 C:PREPARE Z:I", query("create table t as select 1 a; prepare q as table t"))
	c.expect("2 D:1 C:SELECT_1 Z:I", bind("", "q"), execute("", 0), syncFrame)
	c.expect("1 Z:I T D:1 C:SELECT_1 Z:I", parse("again", "execute q"), syncFrame, query("execute again"))
	c.expect("1 Z:I E:54001 Z:I", parse("loop", "execute loop"), syncFrame, query("execute loop"))
	c.expect("C:ALTER_TABLE Z:I E:0A000 Z:I", query("alter table t add b int"), frame('D', raw("S"), "q"), syncFrame)
}
