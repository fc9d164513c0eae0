CREATE TABLE cow (id int PRIMARY KEY, herd smallint, weight numeric, name varchar(9), tag char(4), born date);
CREATE TABLE calf (id bigint PRIMARY KEY, herd bigint, weight numeric, name text COLLATE "C", tag char(6), born timestamp);
INSERT INTO cow SELECT g, nullif(g % 7, 3), round(g % 5, g % 3), nullif(chr(65 + g % 4 + g % 2 * 32), 'C'), 'x' || g % 3, date '2020-01-01' + g % 4 FROM generate_series(1, 12) g;
INSERT INTO calf SELECT g, nullif(g % 5 * 2, 4), round(g % 4, 2), chr(65 + g % 3 + g % 2 * 32), 'x' || g % 4, timestamp '2020-01-01' + g * interval '12 h' FROM generate_series(1, 10) g;
CREATE INDEX ON calf (name);
CREATE INDEX ON cow (herd DESC);
SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT a.id, b.id FROM cow a JOIN calf b USING (herd) ORDER BY 1, 2;
SELECT a.herd, a.id, b.id FROM cow a LEFT JOIN calf b ON a.herd = b.herd AND a.id < b.id ORDER BY 1 DESC, 2, 3 LIMIT 20;
SELECT a.id, b.id FROM cow a RIGHT JOIN calf b ON a.herd = b.herd AND a.id > 6 ORDER BY 1, 2;
SELECT a.id, b.id FROM cow a FULL JOIN calf b ON a.herd = b.herd AND a.id + b.id > 11 ORDER BY 1, 2;
SELECT a.id, b.id FROM cow a FULL JOIN (SELECT * FROM calf WHERE id < 0) b USING (herd) WHERE a.id IS DISTINCT FROM 2 ORDER BY 1 LIMIT 3;
SELECT id FROM cow a WHERE EXISTS (SELECT FROM calf b WHERE b.herd = a.herd AND b.id > a.id) ORDER BY 1;
SELECT id FROM cow a WHERE NOT EXISTS (SELECT FROM calf b WHERE b.herd = a.herd) ORDER BY 1;
SELECT a.id, a.weight, b.weight FROM cow a JOIN calf b ON a.weight = b.weight AND a.herd = b.herd ORDER BY 1, b.id;
SELECT b.name, a.id, b.id FROM cow a JOIN calf b ON a.name = b.name ORDER BY 1, 2, 3 LIMIT 20;
SELECT count(*), sum(a.id * b.id) FROM cow a JOIN calf b ON a.tag = b.tag;
SELECT count(*), sum(a.id * b.id) FROM cow a JOIN calf b ON a.born = b.born;
SELECT count(*), sum(a.id * b.id) FROM cow a JOIN calf b ON a.id / 2.0 = b.id::float8;
SELECT g, (SELECT count(*) FROM cow a FULL JOIN calf b ON a.id + g = b.id) FROM generate_series(0, 12, 4) g;
UPDATE cow a SET weight = b.id FROM calf b WHERE a.id = b.id + 8;
SELECT id, weight FROM cow WHERE id > 7 ORDER BY 1;
RESET ALL;

-- A cache keeps apart the values that are equal but can be told apart.
CREATE TABLE reading AS SELECT g AS id, round(1, g % 3) AS n, (ARRAY['0', '-0'])[g % 2 + 1]::float8 AS f, nullif(g % 4, 0) AS k FROM generate_series(1, 600) g;
ANALYZE reading;
SELECT shown, count(*) FROM reading r, LATERAL (SELECT concat(r.n, ' ', r.f, ' ', max(id)) AS shown FROM cow WHERE id > r.n) s GROUP BY 1 ORDER BY 1;
SELECT k, count(*), sum(s.id) FROM reading r LEFT JOIN LATERAL (SELECT id FROM cow WHERE herd = r.k ORDER BY id LIMIT 2) s ON true GROUP BY 1 ORDER BY 1;
SELECT g, (SELECT sum(s.id) FROM reading r, LATERAL (SELECT max(id) AS id FROM cow WHERE id < r.k + g) s) FROM generate_series(1, 3) g;

-- Orders that are partly there.
CREATE TABLE feed (day int, kg int, note text) PARTITION BY HASH (kg);
CREATE TABLE feed0 PARTITION OF feed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE feed1 PARTITION OF feed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO feed SELECT nullif(g / 40, 7), g * 37 % 101, g FROM generate_series(1, 9000) g;
CREATE INDEX ON feed (day);
ANALYZE feed;
SELECT * FROM feed0 ORDER BY day, kg DESC, note LIMIT 4 OFFSET 38;
SELECT * FROM feed0 ORDER BY day DESC, kg, note LIMIT 3;
SELECT * FROM feed ORDER BY day, kg, note LIMIT 4 OFFSET 100;
SELECT DISTINCT day, kg / 50 FROM feed1 ORDER BY 1, 2 LIMIT 4;
SELECT * FROM (SELECT day FROM feed0 UNION ALL SELECT id FROM cow UNION ALL SELECT 1) u ORDER BY 1 LIMIT 5 OFFSET 18;
SELECT g, (SELECT note FROM feed WHERE kg IN (g, g + 1) ORDER BY day, note LIMIT 1 OFFSET g) FROM generate_series(1, 3) g;
SELECT count(*) FROM (SELECT * FROM (SELECT day FROM feed0 UNION ALL SELECT kg FROM feed1) u LIMIT 5000 OFFSET 4500) s;
SET enable_sort = off;
SELECT md5(string_agg(note, ',')) FROM (SELECT note FROM feed ORDER BY day, kg, note) s;
SELECT sum(r * kg) FROM (SELECT kg, rank() OVER (PARTITION BY day ORDER BY kg) AS r FROM feed0) s;
RESET ALL;

SET max_parallel_workers_per_gather = 0;
EXPLAIN (COSTS OFF, FORMAT YAML) SELECT * FROM reading WHERE id < 3 ORDER BY k, f;
EXPLAIN (COSTS OFF, FORMAT XML) SELECT * FROM reading WHERE id < 3 ORDER BY k, f;
