package ddl_test

import (
	"fmt"
	"testing"
)

func TestSessionsNeverDrawOneValue(t *testing.T) {
	for _, cache := range []int{1, 7} {
		db := open(t, "")
		db.try(fmt.Sprintf("CREATE TABLE t (id serial PRIMARY KEY, n int); ALTER SEQUENCE t_id_seq CACHE %d", cache))
		together(4, func(session int) {
			for i := range 30 {
				db.try("INSERT INTO t (n) SELECT generate_series(1, 100); INSERT INTO t DEFAULT VALUES")
				if session == 0 {
					db.try(fmt.Sprintf("ALTER SEQUENCE t_id_seq MAXVALUE %d", 1_000_000+i))
				} else {
					db.try("SELECT last_value FROM t_id_seq UNION ALL SELECT last_value FROM pg_sequences")
				}
			}
		})
		db.expect("SELECT count(*) FROM t", "12120")
		db.close()
	}
}

func TestSequencesAcrossRestart(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	db.try(`CREATE UNLOGGED TABLE t (id serial, n int); INSERT INTO t (n) VALUES (1), (2);
		CREATE SEQUENCE s INCREMENT -5 MAXVALUE 100; CREATE TABLE u (a int DEFAULT nextval('s'));
		SELECT setval('s', 50, false); ALTER SEQUENCE s RENAME TO renamed`)
	db.try("BEGIN; ALTER SEQUENCE renamed RESTART; SELECT nextval('renamed'); ROLLBACK")
	db.close()

	db = open(t, dir)
	defer db.close()
	db.try("INSERT INTO u VALUES (DEFAULT), (DEFAULT); INSERT INTO t (n) VALUES (3)")
	db.expect("SELECT array_agg(a ORDER BY a) FROM u", "{45,50}")
	db.expect("SELECT array_agg(id ORDER BY n) FROM t", "{1,2,3}")
	if db.try("DROP SEQUENCE renamed", "2BP01") {
		t.Error("the default no longer depends on its sequence")
	}
	db.try("DROP TABLE t")
	db.expect("SELECT string_agg(sequencename, ',') FROM pg_sequences", "renamed")
}

func TestCachedStatementFollowsTheSequencesName(t *testing.T) {
	db := open(t, "")
	defer db.close()
	db.try("CREATE SEQUENCE s")
	db.expect("nextval('s')", "1")
	db.expect("nextval('s')", "2")
	db.try("ALTER SEQUENCE s RENAME TO old; CREATE SEQUENCE s START 100")
	db.expect("nextval('s')", "100")
}
