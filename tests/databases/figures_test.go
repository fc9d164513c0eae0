package databases_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf"
)

// node is a node of EXPLAIN (FORMAT JSON).
type node struct {
	Type    string `json:"Node Type"`
	Hit     int    `json:"Shared Hit Blocks"`
	Read    int    `json:"Shared Read Blocks"`
	Dirtied int    `json:"Shared Dirtied Blocks"`
	Records int    `json:"WAL Records"`
	Bytes   int    `json:"WAL Bytes"`

	Workers, Plans []node
}

func (n node) blocks() int { return n.Hit + n.Read }

func (s session) explain(sql string) node {
	s.t.Helper()
	var output []struct{ Plan node }
	must(s.t, json.Unmarshal([]byte(s.run("EXPLAIN (ANALYZE, VERBOSE, BUFFERS, WAL, FORMAT JSON) "+sql)), &output))
	return output[0].Plan
}

func TestBuffersAreReadOnceAndSummedUpwards(t *testing.T) {
	dir := t.TempDir()
	in := open(t, dir)
	in.run("postgres", "CREATE TABLE big AS SELECT g id, g % 7 n, g * 2 twice, g * 3 unread FROM generate_series(1, 100000) g", "CREATE INDEX ON big (id)")
	in.run("postgres", "CREATE INDEX ON big USING hash (twice)")
	must(t, in.Close())
	s := open(t, dir, pgcalf.Set("max_parallel_workers_per_gather", "0")).connect("postgres")

	const scan = "SELECT sum(unread) FROM big"
	cold, warm := s.explain(scan), s.explain(scan)
	blocks := cold.blocks()
	if cold.Read == 0 || warm.Read != 0 || warm.Hit != blocks || warm.Plans[0].Hit != blocks {
		t.Errorf("cold: %+v, warm: %+v", cold, warm)
	}
	for sql, scans := range map[string]int{
		"SELECT count(*) FROM big a JOIN big b USING (unread)":                       2,
		"SELECT (" + scan + "), min(n) FROM big":                                     2,
		"WITH c AS MATERIALIZED (" + scan + ") SELECT * FROM c UNION ALL TABLE c":    1,
		"SELECT (" + scan + " WHERE n + unread > g) FROM generate_series(1, 3) AS g": 3,
	} {
		if got := s.explain(sql).blocks(); got != scans*blocks {
			t.Errorf("%s: %d blocks, want %d", sql, got, scans*blocks)
		}
	}
	for _, column := range []string{"id", "twice"} {
		if point := s.explain("SELECT n FROM big WHERE 6 = " + column); point.Type != "Index Scan" || point.blocks() < 2 || point.blocks() > 5 {
			t.Errorf("a look-up by %s: %+v", column, point)
		}
	}

	s.run("SET max_parallel_workers_per_gather = 2; SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off")
	gather, byWorkers := s.explain(scan).Plans[0], 0
	for _, worker := range gather.Plans[0].Workers {
		byWorkers += worker.blocks()
	}
	equal(t, gather.blocks(), blocks)
	equal(t, byWorkers, blocks)
}

func TestTheLogsFiguresAgree(t *testing.T) {
	s := open(t, t.TempDir(), pgcalf.Set("autovacuum", "off")).connect("postgres")
	start := s.run(herd, "CHECKPOINT", "SELECT pg_stat_reset_shared('wal')", "BEGIN", "SELECT pg_current_wal_insert_lsn()")
	equal(t, s.run("SELECT wal_records + wal_bytes + wal_write + wal_sync FROM pg_stat_wal"), "0")

	update := s.explain("UPDATE calf SET weight = 2")
	if update.Records == 0 || update.Dirtied == 0 || update.Plans[0].Bytes != 0 {
		t.Errorf("an update: %+v", update)
	}
	equal(t, s.run("SELECT wal_records FROM pg_stat_wal"), fmt.Sprint(update.Records))
	// The log has a header for each flush as well, which is charged to no statement.
	equal(t, s.run(fmt.Sprintf("SELECT pg_current_wal_insert_lsn() - '%s' - %d BETWEEN 0 AND 64", start, update.Bytes)), "t")
	equal(t, s.run("COMMIT", `SELECT wal_sync > 0 AND wal_write > 0 AND wal_bytes = pg_current_wal_lsn() - '`+start+`'
		AND pg_current_wal_flush_lsn() = pg_current_wal_insert_lsn() FROM pg_stat_wal`), "t")

	results, err := s.Exec(t.Context(), "EXPLAIN (ANALYZE, BUFFERS, WAL, COSTS off, TIMING off, SUMMARY off) DELETE FROM calf WHERE id > 3").ReadAll()
	must(t, err)
	var text strings.Builder
	for _, row := range results[0].Rows {
		fmt.Fprintf(&text, "%s\n", row[0])
	}
	if !regexp.MustCompile(`^Delete on calf .*\n  Buffers: shared hit=\d+( \w+=\d+)*\n  WAL: records=\d+ bytes=\d+\n  ->  `).MatchString(text.String()) {
		t.Error(text.String())
	}
}

func TestLSNsTravelInBinary(t *testing.T) {
	s := open(t, "").connect("postgres")
	const position = "\x80\x00\x00\x01\x00\x00\x00\x02"
	result := s.ExecParams(t.Context(), "SELECT $1::pg_lsn, $1::text", [][]byte{[]byte(position)}, nil, []int16{1}, []int16{1}).Read()
	must(t, result.Err)
	equal(t, string(result.Rows[0][0]), position)
	equal(t, string(result.Rows[0][1]), "80000001/2")
}
