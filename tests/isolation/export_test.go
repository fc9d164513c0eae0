package isolation

import (
	"testing"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

// Schedules cannot carry a snapshot's name from one client to another.
func raceWithExports(t *testing.T, body func(a, b, c *client)) {
	config := fixture.Pgcalf(t, "")
	if *verifyURL != "" {
		config = fixture.Postgres(t, *verifyURL)
	}
	runRace(t, config, func(r *race) {
		a := r.connect("a")
		a.do("create table jar (id int primary key, beans int)", "insert into jar values (1, 1), (2, 2)")
		body(a, r.connect("b"), r.connect("c"))
	})
}

func (c *client) export() (importing string) {
	return "set transaction snapshot '" + c.do("select pg_export_snapshot()")[0] + "'"
}

func (c *client) expectError(sql, code string) {
	if _, _, err := c.try(sql); sqlstate(err) != code {
		c.race.Fatalf("%s: got %v, want SQLSTATE %s", sql, err, code)
	}
}

func TestAnImportedSnapshotOutlivesItsExporter(t *testing.T) {
	raceWithExports(t, func(a, b, c *client) {
		a.do("begin", "insert into jar values (3, 3)")
		importing := a.export()
		c.do("update jar set beans = 9 where id = 1", "delete from jar where id = 2")
		a.expect("select sum(beans) from jar", "12")
		c.do("vacuum jar")
		b.do("begin isolation level repeatable read", importing)
		a.do("commit")
		c.do("vacuum jar", "insert into jar values (4, 4)")
		b.expect("select * from jar order by id", "1|1\n2|2")
		b.expectError("update jar set beans = 0 where id = 1", "40001")
		c.expectError("begin isolation level repeatable read; "+importing, "22023")
	})
}

func TestAnImportedSnapshotIsSerializable(t *testing.T) {
	raceWithExports(t, func(a, b, c *client) {
		a.do("begin isolation level serializable")
		importing := a.export()
		c.do("begin isolation level serializable", "select sum(beans) from jar", "insert into jar values (3, 3)", "commit")
		b.do("begin isolation level serializable", importing)
		a.do("commit")
		b.expect("select sum(beans) from jar", "3")
		b.expectError("insert into jar values (4, 4)", "40001")
	})
}

func TestWhoMayImportASnapshot(t *testing.T) {
	const repeatable, serializable = "isolation level repeatable read", "isolation level serializable"
	raceWithExports(t, func(a, b, _ *client) {
		for _, c := range []struct{ exporter, importer, code string }{
			{"", "", "0A000"},
			{"", repeatable + "; select 1", "25001"},
			{"", repeatable + "; savepoint s", "25001"},
			{repeatable, serializable, "0A000"},
			{serializable, repeatable, ""},
			{serializable, serializable + " read only deferrable", "0A000"},
			{serializable + " read only", serializable, "0A000"},
			{serializable + " read only", serializable + " read only", ""},
		} {
			a.do("begin " + c.exporter)
			b.expectError("begin "+c.importer+"; "+a.export()+"; select * from jar", c.code)
			a.do("rollback")
			b.do("rollback")
		}
		a.expectError("begin; savepoint s; select pg_export_snapshot()", "25001")
	})
}
