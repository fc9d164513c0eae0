package script

import (
	"slices"
	"testing"
)

func TestStatements(t *testing.T) {
	const text = "\uFEFF-- a; comment\r\n\\restrict key\nSELECT ';', $x$;$x$ /* ; */;;\n" +
		"CREATE FUNCTION f() RETURNS int BEGIN ATOMIC\n SELECT CASE WHEN true THEN 1 END; END; BEGIN;\n" +
		"COPY t FROM stdin;\r\nit's; 1\r\n\\.\r\n\\d t\nCOPY t TO stdout; SELECT (1;2) -- no end"
	want := []Statement{
		{SQL: "SELECT ';', $x$;$x$ /* ; */;", Line: 3},
		{SQL: "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC\n SELECT CASE WHEN true THEN 1 END; END;", Line: 4},
		{SQL: "BEGIN;", Line: 5},
		{SQL: "COPY t FROM stdin;", Line: 6, Data: "it's; 1\r\n", copyFrom: true},
		{SQL: `\d t`, Line: 9},
		{SQL: "COPY t TO stdout;", Line: 10, copyTo: true},
		{SQL: "SELECT (1;2) -- no end", Line: 10},
	}
	if got := slices.Collect(Statements(text)); !slices.Equal(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func FuzzStatements(f *testing.F) {
	f.Add("COPY t FROM stdin;\n1\n\\.\n\\x\nSELECT 'a' /* b")
	f.Fuzz(func(t *testing.T, text string) {
		length := 0
		for s := range Statements(text) {
			length += len(s.SQL) + len(s.Data)
		}
		if length > len(text) {
			t.Errorf("the statements have %d bytes of %d", length, len(text))
		}
	})
}
