CREATE TABLE herd (id int PRIMARY KEY, name text, notes text) WITH (autovacuum_enabled = off);
ALTER TABLE herd ALTER notes SET STORAGE EXTERNAL;
CREATE INDEX ON herd (name);
CREATE INDEX ON herd USING hash (name);
CREATE VIEW few AS SELECT * FROM herd WHERE id < 3;
INSERT INTO herd SELECT g, 'calf ' || g, CASE WHEN g % 100 = 0 THEN repeat(md5(g::text), 200) END FROM generate_series(1, 10000) g;

-- Every spelling.
VACUUM;
VACUUM herd, public.herd;
VACUUM FREEZE ANALYZE herd (id, name);
VACUUM FULL FREEZE herd;
VACUUM FULL ANALYZE;
VACUUM (PARALLEL 0) herd;
VACUUM (PARALLEL 4, ANALYZE true, FREEZE 1, VERBOSE off, SKIP_LOCKED, TRUNCATE false, DISABLE_PAGE_SKIPPING) herd;
VACUUM (INDEX_CLEANUP auto, PROCESS_TOAST false, SKIP_DATABASE_STATS, BUFFER_USAGE_LIMIT '1MB') herd;
VACUUM (INDEX_CLEANUP, PROCESS_MAIN false, BUFFER_USAGE_LIMIT 0) herd;
VACUUM (FULL, PARALLEL 0, PROCESS_MAIN false) herd;
VACUUM (FULL, ANALYZE, BUFFER_USAGE_LIMIT 128) herd;
VACUUM (ONLY_DATABASE_STATS);
VACUUM ANALYZE pg_class (relname), pg_attribute;
VACUUM FULL pg_class;
ANALYZE;
ANALYZE (SKIP_LOCKED, BUFFER_USAGE_LIMIT '256 kB') herd (name), herd;
BEGIN READ ONLY;
ANALYZE herd, herd;
VACUUM herd;
ROLLBACK;

-- What is refused or skipped.
VACUUM (PARALLEL) herd;
VACUUM (PARALLEL -1) herd;
VACUUM (PARALLEL 1025) herd;
VACUUM (PARALLEL 1.5) herd;
VACUUM (PARALLEL 1, FULL) herd;
VACUUM (FULL, DISABLE_PAGE_SKIPPING) herd;
VACUUM (FULL, PROCESS_TOAST false) herd;
VACUUM (FULL, BUFFER_USAGE_LIMIT '1MB') herd;
VACUUM (ONLY_DATABASE_STATS) herd;
VACUUM (ONLY_DATABASE_STATS, ANALYZE);
VACUUM (BUFFER_USAGE_LIMIT) herd;
VACUUM (BUFFER_USAGE_LIMIT '1kB') herd;
VACUUM (BUFFER_USAGE_LIMIT '17GB') herd;
VACUUM (BUFFER_USAGE_LIMIT much) herd;
VACUUM (VERBOSE 2) herd;
VACUUM (FREEZE yes) herd;
VACUUM (INDEX_CLEANUP sometimes) herd;
VACUUM (QUICKLY) herd;
ANALYZE (FULL) herd;
ANALYZE (PARALLEL 1) herd;
VACUUM herd (id);
VACUUM ANALYZE herd (id, id);
ANALYZE herd (weight);
VACUUM herd, flock;
VACUUM barn.herd;
VACUUM few, herd_pkey;
ANALYZE few;

-- Rows, chunks and entries go; the rest stay right.
CREATE TABLE size AS SELECT pg_relation_size('herd') AS main, pg_table_size('herd') - pg_relation_size('herd') AS chunks,
    pg_indexes_size('herd') AS indexes;
DELETE FROM herd WHERE id > 1000;
VACUUM (INDEX_CLEANUP off, PROCESS_TOAST off) herd;
SELECT pg_relation_size('herd') = main AS main_kept, pg_table_size('herd') - pg_relation_size('herd') >= chunks AS chunks_kept FROM size;
VACUUM (PROCESS_MAIN off) herd;
SELECT pg_relation_size('herd') = main AS main_kept, pg_table_size('herd') - pg_relation_size('herd') < chunks / 2 AS chunks_freed FROM size;
VACUUM (PARALLEL 2) herd;
SELECT pg_relation_size('herd') < main / 4 AS main_freed FROM size;
SELECT reltuples, relpages = (pg_relation_size(oid) + 8191) / 8192 AS pages_agree FROM pg_class WHERE relname = 'herd';
UPDATE herd SET name = 'cow ' || id WHERE id % 2 = 0;
DELETE FROM herd WHERE id % 10 <> 0;
UPDATE size SET main = pg_relation_size('herd');
VACUUM FULL herd;
SELECT pg_relation_size('herd') < main / 4 AS main_freed, pg_indexes_size('herd') < indexes / 4 AS indexes_freed FROM size;
SELECT pg_total_relation_size('herd') = pg_table_size('herd') + pg_indexes_size('herd') AS adds_up,
    pg_relation_size('herd', 'main') = pg_relation_size('herd') AS main, pg_relation_size('herd', 'init') AS init;
SET enable_seqscan = off;
SELECT id, name, md5(notes) FROM herd WHERE name = 'cow 300' OR id = 990 ORDER BY id;
SELECT count(*), sum(length(notes)) FROM herd WHERE id > 0;
INSERT INTO herd VALUES (300);

-- The settings.
SELECT name, boot_val, unit, vartype, min_val, max_val FROM pg_settings WHERE name ~ 'vacuum' ORDER BY 1;
SET vacuum_cost_delay = '0.25ms';
SHOW vacuum_cost_delay;
SET vacuum_cost_delay = '1s';
SET autovacuum = off;
SET autovacuum_max_workers = 1;
