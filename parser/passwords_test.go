package parser

import (
	"strings"
	"testing"
)

func TestHidePasswords(t *testing.T) {
	for _, sql := range []string{
		"create role ann password 'clover'",
		"ALTER USER ann ENCRYPTED PASSWORD/**/E'clo\\'ver'",
		"alter /* who */ role ann password\n'x'\n'clover'",
		"create role ann password U&'clover'",
		"create role ann password $$clover$$",
		"create role ann password $$password 'x' clover$$",
		"create subscription s connection 'host=h password = clover' publication p",
		"alter subscription s connection/**/E'postgres://ann:clover@h'",
		`create subscription s connection "postgres://ann:clover@h"`,
		"create subscription s connection host=h password=clover",
		"do $$ begin execute format('create subscription s connection %L publication p', 'postgres://ann:clover@h'); end $$",
		"create subscription s connection $$host=h password=clover$$ publication p",
		"create subscription s connection $$user=u password 'x' postgres://ann:clover@h$$",
		"alter system set primary_conninfo = $x$host=h password=clover$x$",
		"select subscribe($$host=h password=clover$$)",
		"select subscribe('host=h password=clover')",
		"alter system set primary_conninfo = 'postgres://ann:clover@h'",
		"crate role ann password 'clover",
		`create role ann password "clover"`,
		"create role ann password = 'clover'",
		"create role ann password clover",
		"create role ann password 'it's clover'",
		`create role ann password 'it\' clover'`,
		"select 1 -- alter role ann password 'clover'",
		"do $$ begin create role ann password 'clover'; end $$",
		"do 'begin create role ann password ''clover''; end'",
		"do $a$ declare p text := $b$clover$b$; begin execute format('alter role ann password %L', p); end $a$",
		"do $$ begin execute 'alter ' || kind || ' password ' || quote_literal('clover'); end $$",
	} {
		if shown := HidePasswords(sql); strings.Contains(shown, "clover") || strings.Contains(shown, "ver'") {
			t.Errorf("%q is shown as %q", sql, shown)
		}
	}
	for sql, want := range map[string]string{
		"create role ann password 'x' login; select 1":      "create role ann password '********' login; select 1",
		"alter role ann password null":                      "alter role ann password null",
		"/* password ' */ drop table calf":                  " drop table calf",
		"select password from t where key = 'password' --x": "select password from t where key = 'password' --x",
	} {
		if shown := HidePasswords(sql); shown != want {
			t.Errorf("%q is shown as %q", sql, shown)
		}
	}
	if shown := HidePasswordsInMessage(`SQL statement "alter role "Ann" password 'x'"`); shown != `SQL statement "alter role "Ann" password '********'` {
		t.Errorf("the context is shown as %q", shown)
	}
}

func FuzzRewriting(f *testing.F) {
	f.Add("do $a$ create role x password 'y' $a$; select -1, $2 order by 1")
	f.Fuzz(func(t *testing.T, sql string) {
		Fingerprint(Normalize(sql))
		if HidePasswordsInMessage(sql); HidePasswords(sql) != sql && !mentionsSecret(strings.ToLower(sql)) {
			t.Errorf("%q was changed", sql)
		}
	})
}

func TestNormalize(t *testing.T) {
	for sql, want := range map[string]string{
		"select -1, a - 2, 'x', $2 from t":                        "select $3, a - $4, $5, $2 from t",
		"select a, b from t group by 1, 2, f(a, 3) limit 4":       "select a, b from t group by 1, 2, f(a, $1) limit $2",
		"select (select 1 order by 1), f(a, 2), e'\\n', $$text$$": "select (select $1 order by 1), f(a, $2), $3, $4",
	} {
		if got := Normalize(sql); got != want {
			t.Errorf("%q gives %q", sql, got)
		}
	}
	if Fingerprint("SELECT a /* b */ FROM t") != Fingerprint("select a from t") || Fingerprint(`select "A"`) == Fingerprint(`select "a"`) {
		t.Error("a fingerprint must follow the tokens")
	}
}
