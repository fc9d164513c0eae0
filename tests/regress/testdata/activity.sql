SET max_parallel_workers_per_gather = 0;
SET enable_bitmapscan = off;
SELECT c.oid, relname, relkind, string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE attnum > 0 AND relname ~ '^pg_stat_((all|sys|user)_(tables|indexes)|progress_vacuum)$'
GROUP BY 1, 2, 3 ORDER BY 2;

CREATE TABLE herd (id int, weight int) WITH (autovacuum_enabled = off, fillfactor = 10);
CREATE VIEW writes AS
SELECT n_tup_ins, n_tup_upd, n_tup_hot_upd, n_tup_del, n_live_tup, n_mod_since_analyze, n_ins_since_vacuum
FROM pg_stat_user_tables WHERE relname = 'herd';
CREATE VIEW upkeep AS
SELECT n_dead_tup, vacuum_count, last_vacuum <= now() AS vacuumed, analyze_count, last_analyze <= now() AS analyzed,
    autovacuum_count, last_autovacuum, autoanalyze_count, last_autoanalyze
FROM pg_stat_user_tables WHERE relid = 'herd'::regclass;
CREATE VIEW scans AS
SELECT seq_scan, seq_tup_read, last_seq_scan <= now() AS scanned, idx_scan, idx_tup_fetch, last_idx_scan <= now() AS searched
FROM pg_stat_user_tables WHERE relname = 'herd';
SELECT * FROM writes, upkeep, scans;

-- Writes, committed and not.
CREATE UNIQUE INDEX herd_id ON herd (id);
INSERT INTO herd SELECT g, 0 FROM generate_series(1, 100) g;
COPY herd FROM STDIN;
101	0
102	0
\.
UPDATE herd SET weight = 1 WHERE id <= 5;
UPDATE herd SET id = id + 1000 WHERE id BETWEEN 50 AND 52;
DELETE FROM herd WHERE id BETWEEN 90 AND 96;
SELECT pg_stat_force_next_flush();
SELECT * FROM writes;
BEGIN;
INSERT INTO herd VALUES (200, 0);
SAVEPOINT s;
INSERT INTO herd VALUES (201, 0), (202, 0);
DELETE FROM herd WHERE id = 20;
ROLLBACK TO s;
DELETE FROM herd WHERE id = 21;
SELECT n_live_tup, n_mod_since_analyze FROM writes;
COMMIT;
BEGIN;
INSERT INTO herd VALUES (300, 0);
ROLLBACK;
SELECT pg_stat_force_next_flush();
SELECT * FROM writes;
ANALYZE herd (id);
SELECT * FROM writes;
VACUUM ANALYZE herd;
SELECT * FROM writes, upkeep;
DELETE FROM herd WHERE id BETWEEN 30 AND 39;
SELECT pg_stat_force_next_flush();
SELECT * FROM writes, upkeep;

-- The counts outlast new storage and a new name.
VACUUM FULL herd;
ALTER TABLE herd ALTER weight TYPE bigint;
SELECT pg_stat_force_next_flush();
SELECT * FROM writes;
INSERT INTO herd VALUES (400, 0);
SELECT pg_stat_force_next_flush();
TRUNCATE herd;
SELECT pg_stat_force_next_flush();
SELECT * FROM writes, upkeep;

-- Scans.
INSERT INTO herd SELECT g, g FROM generate_series(1, 1000) g;
VACUUM herd;
SELECT pg_stat_force_next_flush();
SELECT pg_stat_reset();
SELECT n_tup_ins, vacuum_count, vacuumed, scans.* FROM writes, upkeep, scans;
SELECT count(*) FROM herd WHERE weight < 10;
SET enable_seqscan = off;
SELECT sum(weight) FROM herd WHERE id BETWEEN 501 AND 510;
SELECT count(*) FROM herd WHERE id BETWEEN 601 AND 620;
SELECT weight FROM herd WHERE id IN (100, 900) ORDER BY id;
RESET enable_seqscan;
SELECT pg_stat_force_next_flush();
SELECT * FROM scans;
SELECT schemaname, relname, indexrelname, idx_scan, idx_tup_read, idx_tup_fetch FROM pg_stat_user_indexes;
SELECT pg_stat_reset_single_table_counters('herd_id'::regclass), pg_stat_clear_snapshot();
SELECT * FROM scans;

-- Index builds read the table.
CREATE INDEX ON herd (weight);
SELECT pg_stat_force_next_flush();
SELECT * FROM scans;

SELECT relname FROM pg_stat_user_tables;
SELECT schemaname, relname FROM pg_stat_all_tables WHERE relname IN ('pg_class', 'herd', 'scans') ORDER BY 2;
SELECT schemaname, relname FROM pg_stat_sys_tables WHERE relname IN ('pg_class', 'herd');
SELECT * FROM pg_stat_progress_vacuum WHERE datname = current_database();
