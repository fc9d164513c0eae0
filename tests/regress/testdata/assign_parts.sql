CREATE TYPE pt AS (x int, y varchar(2));
CREATE TYPE route AS (stops pt[], home pt);
CREATE DOMAIN rising AS int[] CHECK (VALUE[1] < VALUE[2]);
CREATE TABLE t (id int PRIMARY KEY, a int[], p pt, r route, d rising);
INSERT INTO t (id, a[2], a[4], p.y, r.stops[1].x, r.home.y, d[1], d[2]) VALUES (1, 2, '4', 'a', 5, 'h', 1, 2) RETURNING *;
INSERT INTO t (id, a[1:2][1:2], p.x) VALUES (2, '{1,2,3,4,5}', 1.6), (3, NULL, NULL) RETURNING *;
INSERT INTO t (id, a[0], p.y) SELECT 4, '7', 'b' RETURNING *;
INSERT INTO t (id, a, a[1]) VALUES (5, '{}', 1);
INSERT INTO t (id, a[1]) VALUES (5, DEFAULT);
INSERT INTO t (id, p.y) VALUES (5, 'long');
INSERT INTO t (id, a[id]) VALUES (5, 1);
-- One dimension grows.
UPDATE t SET a[3] = a[2] + 1, a[7] = 7, a[-1] = -1 WHERE id = 1 RETURNING a;
UPDATE t SET a[6:9] = '{6,7,8,9}', a[-4:-3] = '{{4},{3}}', a[:-4] = '{0}' WHERE id = 1 RETURNING a;
UPDATE t SET a[-1:1] = '{1,2,3}', a[(SELECT 1):] = '{9}' WHERE id = 4 RETURNING a;
UPDATE t SET a[:] = NULL WHERE id = 4 RETURNING a;
UPDATE t SET a[:] = '{1}' WHERE id = 4;
UPDATE t SET a[2:1] = '{1}' WHERE id = 4;
UPDATE t SET a[1][1] = 1 WHERE id = 4;
UPDATE t SET a[NULL] = 1 WHERE id = 4;
UPDATE t SET a[2000000000] = 1 WHERE id = 4;
UPDATE t SET a[2147483647] = 1 WHERE id = 3;
UPDATE t SET a[:2] = '{1,2}' WHERE id = 3;
UPDATE t SET a[2][3][4] = 1 WHERE id = 3 RETURNING a;
-- Several do not.
UPDATE t SET a[2][1] = NULL, a[:][2:2] = '{8,9}' WHERE id = 2 RETURNING a;
UPDATE t SET a[2:2] = '{5,6}' WHERE id = 2 RETURNING a;
UPDATE t SET a[3][1] = 1 WHERE id = 2;
UPDATE t SET a[1] = 1 WHERE id = 2;
-- Fields, nested parts and domains.
UPDATE t SET p.x = id, r.stops[id].y = (p).y, r.stops[1].x = 0, r.home = (1, 'z') WHERE id IN (1, 4) RETURNING p, r; -- unordered
UPDATE t SET d[1] = 5, d[2] = 6 WHERE id = 1 RETURNING d;
UPDATE t SET d[1] = 7 WHERE id = 1;
UPDATE t SET p.z = 1;
UPDATE t SET p.x = true;
UPDATE t SET a[1] = true;
UPDATE t SET id[1] = 1;
UPDATE t SET id.x = 1;
UPDATE t SET p.x = DEFAULT;
UPDATE t SET p.x = 1, p = NULL;
UPDATE t SET p = NULL, p.x = 1;
INSERT INTO t (id, p.x) VALUES (4, 9) ON CONFLICT (id) DO UPDATE SET a[2] = (excluded.p).x, p.y = 'c' RETURNING a, p;
-- Several columns from one source.
CREATE TABLE m (k int PRIMARY KEY, x bigint, y bigint DEFAULT -1, l int[]);
INSERT INTO m VALUES (1), (2), (3);
CREATE SEQUENCE s;
UPDATE m SET (y, x, l[1]) = (SELECT n, n * 10, k FROM nextval('s') n WHERE k < 3) WHERE k <> 2 RETURNING *; -- unordered
UPDATE m SET (x, y) = (SELECT count(*), max(o.k) FROM m o WHERE o.k < m.k), (l) = (SELECT ARRAY[k]) RETURNING *; -- unordered
UPDATE m SET (x, y) = (SELECT k, k FROM m);
UPDATE m SET (x, y) = (SELECT 1);
UPDATE m SET (x, y) = (SELECT 1, true);
UPDATE m SET (x, y) = ROW(((5, 'a')::pt).x, DEFAULT) WHERE k = 1 RETURNING *;
UPDATE m SET (x, y) = ROW((q).*) FROM (SELECT (6, 7) q) s WHERE k = 1 RETURNING m.*;
UPDATE m SET (x, y) = m;
ALTER SEQUENCE s RESTART;
INSERT INTO m VALUES (1, 8) ON CONFLICT (k) DO UPDATE SET (x, y) = (SELECT n + excluded.x, n FROM nextval('s') n) RETURNING *;
MERGE INTO m USING (VALUES (2), (9)) v (k) ON m.k = v.k
  WHEN MATCHED THEN UPDATE SET (x, y) = (SELECT n + v.k, n FROM nextval('s') n), l[3] = 3
  WHEN NOT MATCHED THEN INSERT (k, l[2]) VALUES (v.k, 2);
INSERT INTO m SELECT 10, (q).* FROM (SELECT (6, 7) q) s;
INSERT INTO m VALUES (11, (ROW(1, 2)).*);
SELECT * FROM m ORDER BY k;
-- Samples.
SELECT array_dims(s), s @> a AND s <@ a FROM (SELECT '[0:4]={1,2,3,4,5}'::int[] a) q, array_shuffle(a) s;
SELECT array_sample('[0:2][3:4]={{1,2},{1,2},{1,2}}'::int[], 2), array_sample('{1}'::int[], 0), array_shuffle('{}'::int[]);
SELECT count(DISTINCT array_sample('{1,2,3}'::int[], 2)) FROM generate_series(1, 500);
SELECT array_sample('{1}'::int[], 2);
SELECT array_agg(('{a,NULL,c}'::text[])[i]) FROM unnest('{1,3,3,2,9,1}'::int[]) i;
-- Arrays of arrays.
SELECT ARRAY(VALUES ('{1}'::int[]), (NULL));
SELECT ARRAY(SELECT '{}'::int[]);
SELECT ('1 2'::int2vector)[0:0], ARRAY['1 2'::int2vector], btarraycmp(ARRAY[1], ARRAY[2]), array_larger(ARRAY[1], ARRAY[2]), array_smaller(ARRAY[1], ARRAY[2]);
