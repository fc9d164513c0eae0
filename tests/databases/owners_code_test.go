package databases_test

import "testing"

func TestOwnersCodeHasOnlyTheOwnersPrivileges(t *testing.T) {
	in := open(t, "")
	admin := in.connect("postgres")
	admin.run("CREATE USER ann", "GRANT CREATE ON SCHEMA public TO ann", "CREATE TABLE secret (n int)", "INSERT INTO secret VALUES (2)",
		"CREATE TABLE barn (id int PRIMARY KEY)", "INSERT INTO barn VALUES (1), (2)", "GRANT REFERENCES ON barn TO ann")
	in.connectAs("ann").run("CREATE FUNCTION peek(int) RETURNS int STABLE PARALLEL SAFE LANGUAGE sql AS 'SELECT n FROM secret'",
		"CREATE TABLE cow (barn int DEFAULT peek(0) REFERENCES barn ON DELETE SET DEFAULT)", "INSERT INTO cow VALUES (1)",
		"CREATE MATERIALIZED VIEW seen AS SELECT peek(barn) FROM cow WITH NO DATA")
	statements := []string{"REFRESH MATERIALIZED VIEW seen", "DELETE FROM barn WHERE id = 1"}
	for _, sql := range statements {
		equal(t, admin.outcome(sql), "42501")
	}
	admin.run("GRANT SELECT ON secret TO ann")
	admin.run(statements...)
}

func TestRowSecurityKeepsOutCopyFrom(t *testing.T) {
	in := open(t, "")
	in.connect("postgres").run("CREATE USER ann", "CREATE TABLE cow (id int)", "GRANT ALL ON cow TO ann", "ALTER TABLE cow ENABLE ROW LEVEL SECURITY")
	equal(t, in.connectAs("ann").outcome("COPY cow FROM STDIN"), "0A000")
}
