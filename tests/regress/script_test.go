package regress

import (
	"slices"
	"testing"
)

func TestParseScript(t *testing.T) {
	for _, want := range []statement{
		{echo: "-- it's a comment;\nselect 1;", sql: "select 1;"},
		{echo: "select 1; select 2; -- unordered", sql: "select 1; select 2;", unordered: true},
		{echo: "-- unordered\ntable t;", sql: "table t;", unordered: true},
		{echo: "select ';\n', E'\\';\n', $a$;\n$$$a$;", sql: "select ';\n', E'\\';\n', $a$;\n$$$a$;"},
		{echo: "copy t from stdin;\nit's;\n\\.", sql: "copy t from stdin;", copyData: "it's;\n"},
	} {
		got, err := parseScript(want.echo + "\n\n" + want.echo + "\n-- the end\n")
		if err != nil || !slices.Equal(got, []statement{want, want}) {
			t.Errorf("got %+v, %v; want %+v twice", got, err, want)
		}
	}
	for _, unfinished := range []string{"select 1", "copy t from stdin;\n1\n"} {
		if _, err := parseScript(unfinished); err == nil {
			t.Errorf("%q was accepted", unfinished)
		}
	}
}
