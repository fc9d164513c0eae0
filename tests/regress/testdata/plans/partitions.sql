CREATE TABLE milk (day int, herd text, litres int) PARTITION BY RANGE (day);
CREATE TABLE milk_1 PARTITION OF milk FOR VALUES FROM (0) TO (1000);
CREATE TABLE milk_2 PARTITION OF milk FOR VALUES FROM (1000) TO (2000);
CREATE TABLE milk_3 PARTITION OF milk FOR VALUES FROM (2000) TO (3000) PARTITION BY LIST (herd);
CREATE TABLE milk_3a PARTITION OF milk_3 FOR VALUES IN ('a');
CREATE TABLE milk_3z PARTITION OF milk_3 DEFAULT;
CREATE INDEX ON milk (day);
INSERT INTO milk SELECT g % 3000, chr(97 + g % 7), g FROM generate_series(1, 9000) g;

-- Pruned while planning.
EXPLAIN (COSTS OFF) SELECT * FROM milk WHERE day = 1500;
EXPLAIN (COSTS OFF) SELECT * FROM milk WHERE day >= 1000 AND herd = 'a';
EXPLAIN (COSTS OFF) SELECT * FROM milk WHERE day IN (1, 2001) AND herd <> 'a';
EXPLAIN (COSTS OFF) SELECT * FROM milk WHERE day IS NULL;
EXPLAIN (COSTS OFF) UPDATE milk SET litres = 0 WHERE day < 2000;
SET enable_partition_pruning = off;
EXPLAIN (COSTS OFF) SELECT * FROM milk WHERE day = 1500;
RESET enable_partition_pruning;

-- Pruned as the plan starts, and for each outer row.
PREPARE since (int) AS SELECT count(*) FROM milk WHERE day >= $1;
EXPLAIN (COSTS OFF) EXECUTE since (2000);
SET plan_cache_mode = force_generic_plan;
EXPLAIN (COSTS OFF) EXECUTE since (2000);
RESET plan_cache_mode;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT * FROM milk WHERE day = (SELECT 5);
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT * FROM (VALUES (1), (2), (1001)) v (day) JOIN milk USING (day);

-- Ranges come in order, and workers share each scan.
EXPLAIN (COSTS OFF) SELECT * FROM milk WHERE day < 2000 ORDER BY day DESC LIMIT 3;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
EXPLAIN (COSTS OFF) SELECT sum(litres) FROM milk;

-- A date that is compared with a timestamp.
CREATE TABLE visit (day date) PARTITION BY RANGE (day);
CREATE TABLE visit_old PARTITION OF visit FOR VALUES FROM (MINVALUE) TO ('2000-01-01');
CREATE TABLE visit_new PARTITION OF visit FOR VALUES FROM ('2000-01-01') TO (MAXVALUE);
EXPLAIN (COSTS OFF) SELECT * FROM visit WHERE day < '1999-05-05 12:00'::timestamp;
EXPLAIN (COSTS OFF) SELECT * FROM visit WHERE day > now() - interval '1 week';
