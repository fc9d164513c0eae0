-- A recursive term looks rows up in an index, or in a hash table that is built once.
CREATE TABLE tree (id int PRIMARY KEY, parent int);
INSERT INTO tree SELECT n, n / 2 FROM generate_series(1, 20000) n;
ANALYZE tree;
EXPLAIN (COSTS OFF) WITH RECURSIVE up AS (SELECT * FROM tree WHERE id = 900 UNION ALL SELECT t.* FROM tree t JOIN up ON t.id = up.parent) SELECT * FROM up;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF)
WITH RECURSIVE down(id) AS (SELECT 900 UNION SELECT t.id FROM tree t JOIN down ON t.parent = down.id) SELECT count(*) FROM down;
EXPLAIN (COSTS OFF) SELECT id FROM tree TABLESAMPLE SYSTEM (5) REPEATABLE (2) WHERE parent > 3;
EXPLAIN (COSTS OFF) SELECT generate_series(1, generate_series(1, id)) FROM tree ORDER BY parent FETCH FIRST 3 ROWS WITH TIES;
