CREATE TABLE post (day int, id int, title text, PRIMARY KEY (day, id));
INSERT INTO post SELECT i / 5000, i FROM generate_series(1, 10000) i;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT * FROM post WHERE (day, id) > (1, 9000) ORDER BY day, id LIMIT 3;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT * FROM post WHERE (day, id) <= (0, 10) ORDER BY day DESC, id DESC LIMIT 3;
EXPLAIN (COSTS OFF, VERBOSE) SELECT (p).title FROM (SELECT post AS p FROM post) s WHERE (p).day = 1 AND (p).id = 7;
