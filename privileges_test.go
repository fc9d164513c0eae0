package pgcalf_test

import (
	"strings"
	"testing"
)

func TestGrantsOutlastARestartAndReachOtherSessions(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	exec(t, db, `create role reader; create role staff; grant staff to reader;
		create table calf (name text, price int); insert into calf values ('Daisy', 3);
		grant select (name) on calf to staff; revoke all on calf from postgres;
		revoke temp on database postgres from public; alter default privileges grant insert on tables to reader`)
	closeDB(t, db)
	db = open(t, dir)
	exec(t, db, "create table later ()")
	expect(t, db, `select concat_ws(' ', (select relacl from pg_class where relname = 'calf'),
		has_table_privilege('reader', 'later', 'insert'), has_database_privilege('reader', 'postgres', 'temp'))`, "{} t f")

	reader, err := db.SQL().Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	if _, err := reader.ExecContext(t.Context(), "set role reader"); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		change  string
		allowed bool
	}{
		{"select", true},
		{"revoke staff from reader", false},
		{"grant staff to reader", true},
		{"begin; revoke select on calf from staff; rollback", true},
		{"revoke select on calf from staff", false},
	} {
		exec(t, db, step.change)
		var name string
		err := reader.QueryRowContext(t.Context(), "select name from calf where name > $1", "").Scan(&name)
		if step.allowed && name != "Daisy" || !step.allowed && (err == nil || !strings.Contains(err.Error(), "42501")) {
			t.Errorf("after %q: got %q, %v", step.change, name, err)
		}
	}
}
