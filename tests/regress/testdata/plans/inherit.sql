-- Heirs whose checks contradict the conditions are left out.
CREATE TABLE log (day int NOT NULL, kind text, CHECK (day < 0) NO INHERIT);
CREATE TABLE log_1 (CHECK (day >= 0 AND day < 10)) INHERITS (log);
CREATE TABLE log_2 (CHECK (day BETWEEN 10 AND 19), CHECK (kind IN ('a', 'b'))) INHERITS (log);
CREATE TABLE log_3 () INHERITS (log);
ALTER TABLE log_3 ADD CHECK (day >= 20) NOT VALID;
EXPLAIN (COSTS OFF) SELECT * FROM log WHERE day = 12;
EXPLAIN (COSTS OFF) SELECT * FROM log WHERE day > 5 AND kind = 'c';
EXPLAIN (COSTS OFF) SELECT * FROM log WHERE day IS NULL;
EXPLAIN (COSTS OFF) DELETE FROM log WHERE day IN (1, 2);
EXPLAIN (COSTS OFF) SELECT * FROM log_1 WHERE day = 12;
SET constraint_exclusion = on;
EXPLAIN (COSTS OFF) SELECT * FROM log_1 WHERE day = 12;
SET constraint_exclusion = off;
EXPLAIN (COSTS OFF) SELECT * FROM log WHERE day = 12;
RESET constraint_exclusion;
-- Their indexes are merged for an order, and workers are spread over them.
INSERT INTO log_1 SELECT g % 10, 'a' FROM generate_series(1, 5000) g;
INSERT INTO log_2 SELECT 10 + g % 10, 'a' FROM generate_series(1, 5000) g;
CREATE INDEX ON log_1 (day);
CREATE INDEX ON log_2 (day);
EXPLAIN (COSTS OFF) SELECT * FROM log ORDER BY day LIMIT 1;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT count(*) FROM log;
