package ddl_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// shape is a model of a table t with a key id, in whose other columns each row has id plus an offset.
type shape struct {
	offsets map[string]int
	rows    int
}

func (s shape) clone() shape { return shape{maps.Clone(s.offsets), s.rows} }

// change makes one random change to the model, and returns the SQL that makes it to the table.
func (s *shape) change(r *rand.Rand, fresh string) string {
	columns := slices.Sorted(maps.Keys(s.offsets))
	kind := []string{"int", "bigint", "numeric(9,1)", "numeric", "text", "varchar(20)"}[r.IntN(6)]
	if len(columns) == 0 || r.IntN(4) == 0 {
		s.offsets[fresh] = r.IntN(100)
		return fmt.Sprintf("ALTER TABLE t ADD %[1]s %[2]s DEFAULT '%[3]d'; UPDATE t SET %[1]s = %[1]s::numeric + id WHERE id > 0", fresh, kind, s.offsets[fresh])
	}
	column := columns[r.IntN(len(columns))]
	switch r.IntN(7) {
	case 0:
		delete(s.offsets, column)
		return "ALTER TABLE t DROP " + column
	case 1:
		s.offsets[fresh] = s.offsets[column]
		delete(s.offsets, column)
		return fmt.Sprintf("ALTER TABLE t RENAME %s TO %s", column, fresh)
	case 2:
		s.offsets[column]++
		return fmt.Sprintf("ALTER TABLE t ALTER %[1]s DROP DEFAULT, ALTER %[1]s TYPE %[2]s USING %[1]s::numeric + 1", column, kind)
	case 3:
		return fmt.Sprintf("CREATE UNIQUE INDEX ON t (%s)", column)
	case 4:
		return "ALTER TABLE t SET " + []string{"LOGGED", "UNLOGGED"}[r.IntN(2)]
	case 5:
		return "UPDATE t SET id = -id WHERE id % 7 = 0; UPDATE t SET id = -id WHERE id < 0"
	}
	values := "id"
	for _, column := range columns {
		values += fmt.Sprintf(", id + %d", s.offsets[column])
	}
	s.rows += 300
	return fmt.Sprintf("INSERT INTO t (id, %s) SELECT %s FROM generate_series(%d, %d) id", strings.Join(columns, ", "), values, s.rows-300, s.rows-1)
}

func (s shape) verify(db database) {
	db.t.Helper()
	condition := "true"
	for column, offset := range s.offsets {
		condition += fmt.Sprintf(" AND %s::numeric = id + %d", column, offset)
	}
	db.expect("SELECT count(*) FROM t WHERE "+condition, fmt.Sprint(s.rows))
	db.expect("SELECT count(*) FROM t WHERE id = 7 AND "+condition, "1")
	db.expect("SELECT count(*) - 1 FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 AND NOT attisdropped", fmt.Sprint(len(s.offsets)))
}

func TestRandomAlterations(t *testing.T) {
	for seed := range uint64(2) {
		r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		db, model := open(t, dir), shape{map[string]int{}, 2100}
		db.try("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT generate_series(0, 2099)")
		for step := 0; step < 20 && !t.Failed(); step++ {
			name := func(n int) string { return fmt.Sprintf("c%d_%d", step, n) }
			next := model.clone()
			sql := "BEGIN; " + next.change(r, name(0)) + "; SAVEPOINT p; " + new(next.clone()).change(r, name(1)) + "; ROLLBACK TO p; " + next.change(r, name(2))
			if r.IntN(4) == 0 {
				db.try(sql + "; ROLLBACK")
			} else {
				db.try(sql + "; COMMIT")
				model = next
			}
			if r.IntN(8) == 0 {
				db.close()
				db = open(t, dir)
			}
			model.verify(db)
		}
		db.close()
	}
}

func TestViewsAreReadableDuringRenames(t *testing.T) {
	db := open(t, "")
	defer db.close()
	db.try(`CREATE TABLE a (x int, y int); CREATE TABLE b0 (z int); INSERT INTO a VALUES (1, 2); INSERT INTO b0 VALUES (10);
		CREATE VIEW v AS SELECT x + z AS n FROM a, b0`)
	together(4, func(session int) {
		for i := range 100 {
			switch session {
			case 0:
				db.try("ALTER TABLE a RENAME x TO swap; ALTER TABLE a RENAME y TO x; ALTER TABLE a RENAME swap TO y")
			case 1:
				db.try(fmt.Sprintf("ALTER TABLE b%d RENAME TO b%d", i, i+1))
			default:
				db.expect("SELECT n FROM v", "11")
			}
		}
	})
}

func TestOlderSnapshotKeepsItsRows(t *testing.T) {
	db := open(t, "")
	defer db.close()
	db.try("CREATE TABLE t (id int PRIMARY KEY, name text UNIQUE, spare text); INSERT INTO t VALUES (1, 'old', 'x')")
	reader, err := db.pool.Begin(t.Context())
	must(t, err)
	_, err = reader.Exec(t.Context(), "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL enable_seqscan = off; SELECT 1")
	must(t, err)
	db.try(`UPDATE t SET name = 'new'; ALTER TABLE t ADD age int DEFAULT 3, DROP spare, ALTER name TYPE bpchar;
		UPDATE t SET age = 4; INSERT INTO t VALUES (2, 'later')`)
	var rows string
	must(t, reader.QueryRow(t.Context(), "SELECT string_agg(concat(id, name, age), ',') FROM t WHERE name > 'a'").Scan(&rows))
	if rows != "1old3" {
		t.Errorf("the older snapshot sees %s", rows)
	}
	must(t, reader.Rollback(t.Context()))
}

func TestDroppedColumnGivesUpItsChunks(t *testing.T) {
	db := open(t, "")
	defer db.close()
	db.try(`CREATE TABLE t (id int PRIMARY KEY, gone text STORAGE EXTERNAL, kept text STORAGE EXTERNAL);
		INSERT INTO t SELECT g, repeat('g', 100000), repeat('k', 5000) FROM generate_series(1, 20) g;
		ALTER TABLE t DROP gone`)
	db.try("VACUUM t")
	db.expect("SELECT pg_table_size('t') < 500000", "true")
	// The new chunks take the places that the rows' dead pointers name.
	db.try("INSERT INTO t SELECT g, repeat('n', 5000) FROM generate_series(21, 80) g; DELETE FROM t WHERE id <= 10; UPDATE t SET id = -id")
	db.try("VACUUM ANALYZE t")
	db.expect("SELECT count(*) FROM t WHERE kept IN (repeat('k', 5000), repeat('n', 5000))", "70")
}
