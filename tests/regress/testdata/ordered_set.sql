CREATE TABLE weighing (id int, herd int, kg float8, price numeric, tag text, took interval);
INSERT INTO weighing SELECT i, i % 4, CASE WHEN i % 11 > 0 THEN i * 37 % 101 END, i * 13 % 17 / 4.0, 'tag' || i * i % 13, i % 9 * interval '7 hours'
    FROM generate_series(1, 9000) i;
SELECT herd, percentile_cont(0.333) WITHIN GROUP (ORDER BY id), percentile_disc(0.333) WITHIN GROUP (ORDER BY kg DESC),
    percentile_disc(0.9) WITHIN GROUP (ORDER BY tag), percentile_cont(0.4999) WITHIN GROUP (ORDER BY took) FILTER (WHERE id < 30),
    mode() WITHIN GROUP (ORDER BY tag), mode() WITHIN GROUP (ORDER BY price DESC)
    FROM weighing GROUP BY herd ORDER BY herd;
SELECT percentile_cont(ARRAY[1, 0, 0.5, NULL, 0.5, 0.25]) WITHIN GROUP (ORDER BY id), percentile_disc('[0:1][2:3]={{0.1,1},{NULL,0}}'::float8[]) WITHIN GROUP (ORDER BY price),
    percentile_cont(ARRAY[0.1, 0.7]) WITHIN GROUP (ORDER BY took), percentile_disc('{}'::float8[]) WITHIN GROUP (ORDER BY tag),
    percentile_cont(NULL::float8) WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT herd, rank(50) WITHIN GROUP (ORDER BY kg), rank(NULL) WITHIN GROUP (ORDER BY kg), rank(50) WITHIN GROUP (ORDER BY kg DESC),
    dense_rank('tag4', 2.5) WITHIN GROUP (ORDER BY tag, price DESC), percent_rank(herd * 10.5) WITHIN GROUP (ORDER BY id),
    cume_dist(7) WITHIN GROUP (ORDER BY kg NULLS FIRST), dense_rank(NULL, 9) WITHIN GROUP (ORDER BY kg, herd)
    FROM weighing GROUP BY herd ORDER BY herd;
SELECT herd + 1, percentile_disc((herd + 1) / 4.0) WITHIN GROUP (ORDER BY id) FROM weighing GROUP BY herd + 1 ORDER BY 1;

-- No rows, in a query and in a correlated one.
SELECT rank(1) WITHIN GROUP (ORDER BY id), dense_rank(1) WITHIN GROUP (ORDER BY id), percent_rank(1) WITHIN GROUP (ORDER BY id),
    cume_dist(1) WITHIN GROUP (ORDER BY id), mode() WITHIN GROUP (ORDER BY id), percentile_cont(0.5) WITHIN GROUP (ORDER BY id),
    percentile_disc(ARRAY[0.5]) WITHIN GROUP (ORDER BY id) FROM weighing WHERE id < 0;
SELECT h, (SELECT rank(100) WITHIN GROUP (ORDER BY id) FROM weighing WHERE herd = h), (SELECT regr_count(id, kg) FROM weighing WHERE herd = h)
    FROM generate_series(3, 4) h ORDER BY h;

-- The value that is sorted is the one that is returned.
SELECT percentile_disc(0) WITHIN GROUP (ORDER BY random()) < 0.01 AS low, percentile_disc(1) WITHIN GROUP (ORDER BY random()) > 0.99 AS high FROM weighing;

SET work_mem = '64kB';
SELECT count(*), sum(m), sum(r), min(t) FROM (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY kg) AS m, rank(4000) WITHIN GROUP (ORDER BY id) AS r,
    mode() WITHIN GROUP (ORDER BY tag) AS t FROM weighing GROUP BY id % 2500) groups;
SELECT percentile_cont(ARRAY[0.2, 0.75]) WITHIN GROUP (ORDER BY id), mode() WITHIN GROUP (ORDER BY tag), dense_rank(80) WITHIN GROUP (ORDER BY kg) FROM weighing;
RESET work_mem;

CREATE VIEW medians AS SELECT herd, percentile_cont(0.5) WITHIN GROUP (ORDER BY kg DESC) FILTER (WHERE id > 8000) AS median,
    rank(herd, 'tag9') WITHIN GROUP (ORDER BY id NULLS FIRST, tag), mode() WITHIN GROUP (ORDER BY tag) FROM weighing GROUP BY herd;
SELECT * FROM medians ORDER BY herd;

-- Only the sorted arguments say which query an aggregate belongs to.
SELECT (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY w.id)) FROM weighing w;
SELECT f, (SELECT percentile_disc(f) WITHIN GROUP (ORDER BY id) FROM weighing) FROM (VALUES (0.1), (0.2)) v(f) ORDER BY f;
SELECT (SELECT rank(n) WITHIN GROUP (ORDER BY w.id) FROM generate_series(1, 1) n) FROM weighing w;

SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT percentile_disc(ARRAY[0.5, 'NaN']) WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT percentile_cont(0.5, kg) FROM weighing;
SELECT percentile_cont() WITHIN GROUP (ORDER BY kg, kg) FROM weighing;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY tag) FROM weighing;
SELECT percentile_cont(kg) WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT percentile_cont(max(kg)) WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT mode() WITHIN GROUP (ORDER BY max(id)) FROM weighing;
SELECT max() WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT abs() WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT rank(1, 2) WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT rank(true) WITHIN GROUP (ORDER BY id) FROM weighing;
SELECT 1 FROM weighing WHERE mode() WITHIN GROUP (ORDER BY id) > 0;
SELECT mode() WITHIN GROUP (ORDER BY id) OVER () FROM weighing;
SELECT rank(1) OVER () FROM weighing;

-- Direct arguments see the NULLs of a grouping set.
SELECT herd * 1000, rank(herd * 1000) WITHIN GROUP (ORDER BY id) FROM weighing GROUP BY ROLLUP (herd * 1000) ORDER BY 1;
SELECT herd, rank(herd) WITHIN GROUP (ORDER BY kg), mode() WITHIN GROUP (ORDER BY tag) FROM weighing GROUP BY CUBE (herd) ORDER BY 1;
CREATE VIEW ranks AS SELECT rank(herd + 5) WITHIN GROUP (ORDER BY id) FROM weighing GROUP BY herd + 5;
SELECT * FROM ranks ORDER BY 1;
SELECT mode() WITHIN GROUP (ORDER BY 'calf');
SELECT percentile_cont(fraction => 0.5) WITHIN GROUP (ORDER BY id) FROM weighing;
CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql RETURN 2 * n;
SELECT twice() WITHIN GROUP (ORDER BY id) FROM weighing;
