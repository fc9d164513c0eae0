-- The first scan passes the entries of the dead rows and removes them, so the second does not.
CREATE TABLE jobs (id int PRIMARY KEY) WITH (autovacuum_enabled = off);
INSERT INTO jobs SELECT generate_series(1, 6000);
DELETE FROM jobs WHERE id <= 4095;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT id FROM jobs ORDER BY id LIMIT 1;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT id FROM jobs ORDER BY id LIMIT 1;
SELECT count(*), min(id) FROM (SELECT id FROM jobs ORDER BY id LIMIT 5000) rest;
