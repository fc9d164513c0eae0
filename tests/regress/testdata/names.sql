-- How names are resolved: columns, FROM items, joins, LATERAL, WITH, and the names of results.
CREATE TABLE herd (id int PRIMARY KEY, name text, farm int);
CREATE TABLE farm (farm bigint, name varchar(10), acres numeric(6,1));
INSERT INTO herd VALUES (1, 'Daisy', 1), (2, 'Clover', 1), (3, 'Bess', 2), (4, 'Stray', NULL);
INSERT INTO farm VALUES (1, 'Hill', 10), (2, 'Dale', 20.5), (3, 'Bess', 5);
CREATE SCHEMA other;
CREATE TABLE other.herd (id int);
INSERT INTO other.herd VALUES (2);

-- Qualified and ambiguous names.
SELECT public.herd.id, other.herd.id FROM herd, other.herd WHERE public.herd.id = 1;
SELECT herd.id FROM herd, other.herd;
SELECT name FROM herd, farm;
SELECT nmae FROM herd;
SELECT nam FROM herd, farm;
SELECT herd.acres FROM herd, farm;
SELECT herd.id FROM herd h;
SELECT barn.id FROM herd;
SELECT barn.* FROM herd;
SELECT a.b.c.d.e FROM herd;
SELECT elsewhere.public.herd.id FROM herd;
SELECT * FROM barn;
SELECT * FROM other.barn;
SELECT * FROM herd, herd;
SELECT * FROM herd x, farm x;
SELECT *;
SELECT x FROM (SELECT 1 AS x, 2 AS x) s;
SELECT * FROM (SELECT 1 AS x, 2 AS x) s;
SELECT * FROM herd h(a, b) WHERE a = 1;
SELECT * FROM herd h(a, b, c, d);
SELECT n FROM (SELECT 1 AS n), (SELECT 2 AS m);
SELECT * FROM herd_pkey;

-- USING and NATURAL merge columns.
SELECT * FROM herd JOIN farm USING (farm) ORDER BY id;
SELECT * FROM herd NATURAL JOIN farm;
SELECT farm, herd.farm, farm.farm FROM herd FULL JOIN farm USING (farm) ORDER BY 1, 2;
SELECT name, pg_typeof(name) FROM herd RIGHT JOIN farm USING (name) ORDER BY 1;
SELECT u.*, id FROM herd JOIN farm USING (farm) AS u ORDER BY id;
SELECT j.k, j.id FROM (herd JOIN farm USING (farm)) j(k) ORDER BY 2;
SELECT herd.id FROM (herd JOIN farm USING (farm)) j;
SELECT count(*) FROM (SELECT 1 AS x) a NATURAL LEFT JOIN farm;
SELECT * FROM herd JOIN farm USING (id);
SELECT * FROM herd JOIN farm USING (farm, farm);
SELECT * FROM (herd CROSS JOIN farm) JOIN farm f USING (name);
SELECT * FROM herd JOIN (SELECT 'x' AS id) s USING (id);
SELECT * FROM herd a, herd b JOIN farm ON a.id = 1;
SELECT * FROM herd JOIN farm ON 1;

-- LATERAL.
SELECT id, twice FROM herd, LATERAL (SELECT id * 2 AS twice) s ORDER BY 1;
SELECT id, n FROM herd LEFT JOIN generate_series(3, id) n ON true ORDER BY 1, 2;
SELECT * FROM herd, (SELECT id) s;
SELECT * FROM herd, (SELECT herd.id) s;
SELECT * FROM herd RIGHT JOIN LATERAL (SELECT herd.id) s ON true;
UPDATE herd SET farm = 1 FROM LATERAL (SELECT herd.id AS x) s;
SELECT (SELECT x FROM (SELECT id AS x) s) FROM herd ORDER BY 1;

-- WITH.
WITH herd(n) AS (SELECT id FROM herd WHERE id < 3), big AS (SELECT max(n) FROM herd) SELECT * FROM herd, big ORDER BY 1;
WITH w AS (SELECT 1 AS n) SELECT (WITH w AS (SELECT n + 1 AS n FROM w) SELECT n FROM w), n FROM w;
WITH w AS (SELECT 1), w AS (SELECT 2) SELECT 1;
WITH w(a, b) AS (SELECT 1) SELECT 1;

-- Functions in FROM.
SELECT * FROM generate_series(5, 6);
SELECT g, g.n FROM generate_series(5, 6) g(n);
SELECT * FROM generate_series(5, 6) WITH ORDINALITY AS g;
SELECT * FROM ROWS FROM (generate_series(1, 3), unnest(ARRAY['a', 'b'])) WITH ORDINALITY;
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['a']) u(n, s);
SELECT * FROM abs(-2), coalesce(NULL, 3) c, CAST('4' AS int);
SELECT * FROM abs(generate_series(1, 2));
SELECT * FROM abs(1) AS a(n int);

-- The names of results.
SELECT 1, id, (id), id + 1, id::text, 1::bigint, abs(id)::text, true, (SELECT name FROM farm WHERE farm = 1) FROM herd WHERE id = 1;
SELECT CASE WHEN true THEN 1 END, CASE WHEN true THEN 1 ELSE id END, ARRAY[1], (ARRAY[1])[1], coalesce(1), nullif(1, 2),
  greatest(1), EXISTS (SELECT), ARRAY(SELECT 1), name COLLATE "C", date '2020-01-02' FROM herd WHERE id = 1;

-- ORDER BY prefers outputs, and GROUP BY inputs.
SELECT -id AS id FROM herd ORDER BY id;
SELECT -id AS id FROM herd ORDER BY id + 0;
SELECT id AS x, farm AS x FROM herd ORDER BY x;
SELECT id AS x, id AS x FROM herd ORDER BY x USING >;
SELECT id FROM herd ORDER BY 2;
SELECT id FROM herd ORDER BY 'id';
SELECT id FROM herd ORDER BY id USING =;
SELECT id % 2 AS id FROM herd GROUP BY id ORDER BY 1;
SELECT id % 2 AS odd FROM herd GROUP BY odd ORDER BY 1;
SELECT id FROM herd UNION SELECT farm FROM farm ORDER BY id + 1;
SELECT id FROM herd UNION SELECT farm FROM farm ORDER BY farm;
VALUES (1, 'a'), (2, 'b') ORDER BY -column1;
SELECT DISTINCT farm FROM herd ORDER BY id;
SELECT DISTINCT ON (farm) id FROM herd ORDER BY farm, id DESC;
SELECT DISTINCT ON (farm) id FROM herd ORDER BY id, farm;
SELECT id FROM herd LIMIT id;
SELECT id FROM herd ORDER BY 1 OFFSET '1' FETCH FIRST 1.6 ROWS ONLY;

-- A name is cut to 63 bytes, with a notice each time.
select 1 as LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLong, 2 as "LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLong", 3 as "LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongL""x", 4 as LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLoÉ;
select 1 as LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLong, 2 as "LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLong", 3 as "LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongL""x", 4 as LongLongLongLongLongLongLongLongLongLongLongLongLongLongLongLoÉ;
