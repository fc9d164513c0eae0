CREATE TABLE barn (id int NOT NULL, kind text, size int CONSTRAINT roomy CHECK (size > 0)) PARTITION BY RANGE (id);
CREATE TABLE barn_1 PARTITION OF barn FOR VALUES FROM (0) TO (10);
CREATE TABLE barn_2 PARTITION OF barn FOR VALUES FROM (10) TO (20) PARTITION BY LIST (kind);
CREATE TABLE barn_2a PARTITION OF barn_2 DEFAULT;
INSERT INTO barn VALUES (1, 'hay', 5), (11, 'hay', NULL);
CREATE VIEW shape AS SELECT attrelid::regclass::text AS rel, string_agg(attname || ' ' || atttypid::regtype || CASE WHEN attnotnull THEN '!' ELSE '' END, ', ' ORDER BY attnum),
	(SELECT string_agg(conname || CASE WHEN convalidated THEN '' ELSE '?' END || coninhcount, ', ' ORDER BY conname) FROM pg_constraint WHERE conrelid = attrelid) AS constraints
FROM pg_attribute JOIN pg_class ON attrelid = oid WHERE relname ~ '^barn' AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped GROUP BY attrelid ORDER BY 1;

-- The parent's changes reach its partitions.
ALTER TABLE barn ADD doors serial, ADD paint text DEFAULT 'red' CHECK (paint <> ''), ALTER size TYPE bigint USING size * 2;
ALTER TABLE barn RENAME paint TO colour;
ALTER TABLE barn RENAME CONSTRAINT roomy TO large;
ALTER TABLE barn ALTER size SET NOT NULL;
ALTER TABLE barn ADD CHECK (size > 20);
ALTER TABLE barn ADD CONSTRAINT huge CHECK (size > 20) NOT VALID, ALTER colour SET NOT NULL, ALTER size SET DEFAULT 30;
ALTER TABLE barn VALIDATE CONSTRAINT huge;
INSERT INTO barn_2a (id) VALUES (12);
TABLE shape;
SELECT * FROM barn ORDER BY id;
ALTER TABLE barn DROP CONSTRAINT huge, DROP doors, ALTER colour DROP NOT NULL, DROP IF EXISTS nothing;
TABLE shape;

-- No member changes alone.
ALTER TABLE barn_1 ADD extra int;
ALTER TABLE barn_1 DROP size;
ALTER TABLE barn_1 ALTER size TYPE int;
ALTER TABLE barn_1 ALTER id DROP NOT NULL;
ALTER TABLE barn_1 DROP CONSTRAINT large;
ALTER TABLE barn_1 RENAME size TO area;
ALTER TABLE barn_1 RENAME CONSTRAINT large TO big;
ALTER TABLE ONLY barn ADD extra int;
ALTER TABLE ONLY barn DROP size;
ALTER TABLE ONLY barn ADD CHECK (id > 0);
ALTER TABLE ONLY barn ALTER kind SET NOT NULL;
ALTER TABLE ONLY barn DROP CONSTRAINT large;
ALTER TABLE ONLY barn RENAME size TO area;
ALTER TABLE barn DROP kind;
ALTER TABLE barn ALTER id TYPE bigint;
ALTER TABLE barn SET (fillfactor = 50);

-- ATTACH and DETACH.
CREATE TABLE barn_3 (size bigint, id int, kind text, extra int);
ALTER TABLE barn ATTACH PARTITION barn_3 FOR VALUES FROM (20) TO (30);
ALTER TABLE barn_3 DROP extra;
ALTER TABLE barn ATTACH PARTITION barn_3 FOR VALUES FROM (20) TO (30);
ALTER TABLE barn_3 ALTER id SET NOT NULL, ADD colour varchar;
ALTER TABLE barn ATTACH PARTITION barn_3 FOR VALUES FROM (20) TO (30);
ALTER TABLE barn_3 ALTER colour TYPE text, ADD CONSTRAINT large CHECK (size > 0);
ALTER TABLE barn ATTACH PARTITION barn_3 FOR VALUES FROM (20) TO (30);
ALTER TABLE barn DROP CONSTRAINT barn_paint_check;
INSERT INTO barn_3 VALUES (1, 30);
ALTER TABLE barn ATTACH PARTITION barn_3 FOR VALUES FROM (20) TO (30);
ALTER TABLE barn ATTACH PARTITION barn_3 FOR VALUES FROM (20) TO (31);
ALTER TABLE barn ATTACH PARTITION barn_3 FOR VALUES FROM (40) TO (50);
ALTER TABLE barn_2 ATTACH PARTITION barn FOR VALUES IN ('x');
ALTER TABLE barn_1 ATTACH PARTITION barn_3 DEFAULT;
ALTER TABLE barn DETACH PARTITION barn_2a;
ALTER TABLE barn DETACH PARTITION barn_3 FINALIZE;
ALTER TABLE barn_2 DETACH PARTITION barn_2a CONCURRENTLY;

-- Indexes.
CREATE VIEW indexes AS SELECT pg_get_indexdef(indexrelid), relkind, indisvalid, inhparent::regclass
FROM pg_index JOIN pg_class ON oid = indexrelid LEFT JOIN pg_inherits ON inhrelid = oid WHERE relname ~ '^barn' ORDER BY relname;
CREATE INDEX barn_own ON barn_3 (lower(kind)) WHERE size > 1;
CREATE INDEX ON barn (lower(kind)) WHERE size > 1;
CREATE INDEX CONCURRENTLY ON barn (size);
CREATE UNIQUE INDEX ON barn (id);
CREATE INDEX barn_sized ON ONLY barn (size);
CREATE INDEX barn_1_sized ON barn_1 (size);
CREATE INDEX barn_2_sized ON barn_2 (size);
CREATE INDEX barn_3_sized ON barn_3 (size);
ALTER INDEX barn_sized ATTACH PARTITION barn_1_sized;
ALTER INDEX barn_sized ATTACH PARTITION barn_own;
ALTER INDEX barn_sized ATTACH PARTITION barn_2a_size_idx;
ALTER INDEX barn_sized ATTACH PARTITION barn_2_sized;
TABLE indexes;
ALTER INDEX barn_sized ATTACH PARTITION barn_3_sized;
DROP INDEX barn_own;
DROP INDEX CONCURRENTLY barn_sized;
DROP INDEX barn_lower_idx;
ALTER TABLE barn ADD PRIMARY KEY (kind, id);
UPDATE barn SET kind = 'straw' WHERE kind IS NULL;
ALTER TABLE barn ADD PRIMARY KEY (kind, id);
ALTER TABLE barn_1 DROP CONSTRAINT barn_1_pkey;
REINDEX TABLE barn;
REINDEX INDEX CONCURRENTLY barn_pkey;
CLUSTER barn USING barn_sized;
VACUUM (FULL, ANALYZE) barn;
BEGIN;
LOCK barn IN SHARE MODE;
SELECT relation::regclass::text FROM pg_locks WHERE mode = 'ShareLock' AND locktype = 'relation' AND pid = pg_backend_pid() ORDER BY 1;
REINDEX TABLE barn;
ROLLBACK;
ALTER TABLE barn DETACH PARTITION barn_3 CONCURRENTLY;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'barn_3'::regclass ORDER BY conname;
ALTER TABLE barn DROP CONSTRAINT barn_pkey;
TABLE indexes;
TABLE shape;
