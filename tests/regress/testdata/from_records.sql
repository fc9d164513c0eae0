-- Functions in FROM that give records, and column definition lists.
CREATE TABLE pet (id int, gone int, name varchar(5));
ALTER TABLE pet DROP gone;
INSERT INTO pet VALUES (1, 'Rex'), (2, NULL);
CREATE FUNCTION pets() RETURNS SETOF pet STABLE LANGUAGE sql AS 'SELECT * FROM pet';
CREATE FUNCTION one_pet(n int) RETURNS pet LANGUAGE sql AS 'SELECT * FROM pet WHERE id = n';
CREATE FUNCTION anything() RETURNS SETOF record LANGUAGE sql AS 'SELECT id, name FROM pet ORDER BY id';
CREATE FUNCTION inlined() RETURNS SETOF record STABLE LANGUAGE sql AS 'SELECT id, 5 FROM pet';
CREATE FUNCTION boxed() RETURNS record LANGUAGE sql AS 'SELECT ROW(1, 2)';
CREATE FUNCTION outs(OUT a int, OUT b int) LANGUAGE sql AS 'SELECT 1, 2';

SELECT p, pg_typeof(p), p.* FROM pets() p ORDER BY id;
SELECT n, p.*, p FROM generate_series(2, 3) n LEFT JOIN pets() p ON id = n ORDER BY n;
SELECT n, p.* FROM generate_series(1, 3) n, one_pet(n) p(key) ORDER BY n;
SELECT u, * FROM unnest(ARRAY[one_pet(1), NULL]) WITH ORDINALITY u;
SELECT * FROM unnest(ARRAY[one_pet(1)], ARRAY[7, 8]);
SELECT c, * FROM coalesce(one_pet(9), one_pet(1)) c;
SELECT * FROM anything() AS a(n bigint, s text);
SELECT * FROM anything() AS (n numeric(5, 2), s char(4));
SELECT * FROM generate_series(2, 3) g LEFT JOIN inlined() i(a int8, b int) ON a = g ORDER BY g;
SELECT * FROM boxed() b(x int, y int);
SELECT * FROM unnest(ARRAY[ROW(1, 'a'::text)]) u(x int, y text);
SELECT * FROM ROWS FROM (boxed() AS (x int, y int), anything() AS (x int, s text), outs()) WITH ORDINALITY r;
SELECT * FROM ROWS FROM (boxed()) AS r(x int, y int);

SELECT * FROM boxed();
SELECT * FROM boxed() b(x int);
SELECT * FROM boxed() b(x int, y text);
SELECT * FROM anything() a(n int);
SELECT * FROM anything() a(n date, s text);
SELECT * FROM boxed() b(x int, x int);
SELECT * FROM boxed() b(x anyelement);
SELECT * FROM boxed() b(x nothing);
SELECT * FROM outs() o(a int, b int);
SELECT * FROM pets() p(a int, b text);
SELECT * FROM abs(1) a(x int);
SELECT * FROM boxed() WITH ORDINALITY b(x int, y int);
SELECT * FROM ROWS FROM (boxed(), boxed()) b(x int, y int);
SELECT * FROM ROWS FROM (boxed() AS (x int, y int)) b(x int, y int);
SELECT * FROM unnest('{1}'::int[], '{2}'::int[]) u(x int, y int);

CREATE DOMAIN label AS text;
CREATE VIEW listed AS SELECT a.n FROM anything() a(n int, s label);
CREATE VIEW zipped AS SELECT * FROM ROWS FROM (boxed() AS (x int, y int), pets()) WITH ORDINALITY r(p, q);
CREATE VIEW renamed AS SELECT * FROM ROWS FROM (boxed() AS (x int, y int)) r(p);
ALTER DOMAIN label RENAME TO tag;
DROP DOMAIN tag;
SELECT * FROM listed;
SELECT * FROM zipped;
SELECT * FROM renamed;
SELECT pg_get_viewdef('listed');

SELECT concat(VARIADIC ARRAY[1, NULL, 2]), concat(ARRAY[1]), concat(VARIADIC NULL::int[]), concat_ws('-', VARIADIC ARRAY[true, false]),
  format('%s-%L', VARIADIC ARRAY['a', NULL]), format('a', VARIADIC NULL::text[]);
SELECT concat_ws(',', VARIADIC 1);

-- Views follow the fields of a function's result.
CREATE TYPE trio AS (a int, b int, c int);
CREATE TABLE duo (a int, b int);
CREATE VIEW of_type AS SELECT c, n FROM json_populate_record(NULL::trio, '{"a": 1, "b": 2, "c": 3}') WITH ORDINALITY t(a, b, c, n);
CREATE VIEW of_table AS SELECT b, ordinality FROM json_populate_record(NULL::duo, '{"a": 1, "b": 2}') WITH ORDINALITY t;
ALTER TYPE trio DROP ATTRIBUTE a;
ALTER TABLE duo DROP a;
SELECT * FROM of_type, of_table;
ALTER TYPE trio ADD ATTRIBUTE n text, DROP ATTRIBUTE b;
ALTER TABLE duo ADD z text;
SELECT * FROM of_type, of_table;
ALTER TYPE trio DROP ATTRIBUTE c;
ALTER TABLE duo DROP b;

CREATE FUNCTION procedural() RETURNS SETOF record LANGUAGE plpgsql AS 'BEGIN RETURN NEXT ROW(1, 2); RETURN QUERY SELECT 3, 4; END';
SELECT * FROM procedural() p(x int, y int);
SELECT pg_get_function_arguments(5054), pg_get_function_identity_arguments(3305), pg_get_function_arguments(3217);
