package ddl_test

import (
	"fmt"
	"testing"
)

// The rows of the catalog are loaded in any order, and changing a type moves its row behind its dependents'.
func TestTypesAcrossRestart(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	db.try(`CREATE SCHEMA s; CREATE TYPE s.e AS ENUM ('b', 'd'); CREATE DOMAIN s.d AS numeric(4, 1) CHECK (VALUE > 0);
		CREATE TYPE s.c AS (e s.e[], d s.d); CREATE DOMAIN s.dc AS s.c; CREATE TYPE gone AS ENUM ('x');
		CREATE TABLE t (c s.dc PRIMARY KEY, g gone, d s.d, e s.e DEFAULT 'd');
		CREATE FUNCTION f(t) RETURNS s.e RETURN $1.e;
		INSERT INTO t VALUES ('({b},1.25)', 'x', 2.25)`)
	db.try(`DROP TYPE gone CASCADE; ALTER TYPE s.e ADD VALUE 'c' BEFORE 'd'; ALTER TYPE s.e RENAME VALUE 'd' TO 'z';
		ALTER DOMAIN s.d SET NOT NULL`, "0A000")
	db.try(`DROP TYPE gone CASCADE; ALTER TYPE s.e ADD VALUE 'c' BEFORE 'd'; ALTER TYPE s.e RENAME VALUE 'd' TO 'z';
		ALTER DOMAIN s.d SET DEFAULT 3; ALTER TYPE s.c RENAME TO pair`)
	db.close()

	db = open(t, dir)
	defer db.close()
	db.try("INSERT INTO t (c) VALUES ('({c},1)')")
	if db.try("INSERT INTO t (c) VALUES ('({c},0)')", "23514") || db.try("INSERT INTO t (c) VALUES ('({b},1.3)')", "23505") {
		t.Error("a constraint was lost")
	}
	db.expect("SELECT string_agg(t::text || f(t), ' ' ORDER BY c) FROM t", `("({b},1.3)",2.3,z)z ("({c},1.0)",3.0,z)z`)
}

func TestLabelsAreUsableAsTheyAreAdded(t *testing.T) {
	db := open(t, "")
	defer db.close()
	db.try("CREATE TYPE e AS ENUM ('first'); CREATE TABLE t (e e)")
	const sessions, rounds = 4, 25
	together(sessions, func(session int) {
		for round := range rounds {
			db.try(fmt.Sprintf("ALTER TYPE e ADD VALUE '%d.%d' AFTER 'first'", session, round))
			db.try(fmt.Sprintf("INSERT INTO t VALUES ('%d.%d')", session, round))
			db.try("SELECT e FROM t WHERE e > 'first' ORDER BY e")
		}
	})
	db.expect("SELECT count(DISTINCT e) FROM t WHERE e > 'first'", fmt.Sprint(sessions*rounds))
}

func TestNoTypeComesToContainItself(t *testing.T) {
	db := open(t, "")
	defer db.close()
	for range 3 {
		db.try("CREATE TYPE a AS (); CREATE TYPE b AS (); CREATE TYPE has_a AS (a a); CREATE TYPE has_b AS (b b)")
		together(2, func(session int) {
			db.try([]string{"ALTER TYPE a ADD ATTRIBUTE x has_b", "ALTER TYPE b ADD ATTRIBUTE x has_a"}[session]+"; SELECT pg_sleep(0.002)", "42P16", "40P01")
		})
		db.expect("SELECT count(*) FROM pg_attribute WHERE attname = 'x'", "1")
		db.try("DROP TYPE a, b, has_a, has_b CASCADE")
	}
}
