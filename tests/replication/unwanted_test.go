package replication

import "testing"

// An instance in memory cannot spill, so it gets rid of them only by streaming.
func TestLargeValuesOfUnpublishedUpdatesAreNotKept(t *testing.T) {
	n := start(t, "", "wal_level=logical", "logical_decoding_work_mem=64kB")
	n.run("CREATE TABLE t (v text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL; INSERT INTO t VALUES (''); CREATE PUBLICATION p FOR TABLE t WITH (publish = 'insert')",
		"SELECT pg_create_logical_replication_slot('s', 'pgoutput')",
		"DO $$ BEGIN FOR i IN 1..10 LOOP UPDATE t SET v = repeat('x', 100000) || i; END LOOP; INSERT INTO t VALUES (repeat('y', 5000)); END $$")
	n.expect(`SELECT length(data) > 5000 FROM pg_logical_slot_get_binary_changes('s', NULL, NULL, 'proto_version', '2', 'publication_names', 'p', 'streaming', 'on')
		WHERE get_byte(data, 0) IN (ascii('I'), ascii('U'))`, "t")
	n.expect("SELECT stream_count >= 10 FROM pg_stat_replication_slots", "t")
}
