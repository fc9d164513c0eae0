-- Bodies, parameters and overloads
CREATE FUNCTION add(a int, b int DEFAULT 10) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT a + $2';
CREATE FUNCTION add(a text, b text) RETURNS text STRICT RETURN a || add.b;
SELECT add(1, 2), add(1), add(b => 5, a => 2), add(1, b := NULL), add('x', 'y'), add('x', NULL);
SELECT add(b => 1);
SELECT add(a => 1, 2);
SELECT add(a => 1, a => 2);
SELECT add(1, a => 2);
SELECT add(1.5, 2);
SELECT add(DISTINCT 1);
CREATE FUNCTION add(a int) RETURNS int RETURN -1;
SELECT add(1);
DROP FUNCTION add;
DROP FUNCTION add(int);
DROP FUNCTION add(int);
DROP FUNCTION IF EXISTS add(int), nothing, nowhere.f(), f(notype);
DROP FUNCTION nothing;
DROP FUNCTION lower(text);
CREATE FUNCTION lower(int) RETURNS int RETURN $1 - 1;
CREATE FUNCTION lower(text) RETURNS text RETURN 'mine';
SELECT lower(5), lower('ABC'), public.lower('ABC');
SET search_path = public, pg_catalog;
SELECT lower(5), lower('ABC'), pg_catalog.lower('ABC');
RESET search_path;
CREATE FUNCTION first_of(VARIADIC items anyarray) RETURNS anyelement LANGUAGE sql AS 'SELECT items[1]';
SELECT first_of(3, 4), first_of('a'::text), first_of(VARIADIC ARRAY[1.5, 2]);
CREATE FUNCTION rounded(x numeric) RETURNS int LANGUAGE sql AS 'SELECT x UNION SELECT 100 ORDER BY 1';
SELECT rounded(2.6), rounded(200), rounded(NULL);
CREATE FUNCTION nothing() RETURNS void LANGUAGE sql AS '';
SELECT nothing() IS NULL;

-- Definitions that are refused
CREATE FUNCTION add(a int, b int) RETURNS int RETURN 1;
CREATE OR REPLACE FUNCTION add(a int, b int) RETURNS int RETURN 1;
CREATE OR REPLACE FUNCTION add(x int, b int = 1) RETURNS int RETURN 1;
CREATE OR REPLACE FUNCTION add(a int, b int = 1) RETURNS bigint RETURN 1;
CREATE FUNCTION bad() RETURNS int AS 'SELECT 1';
CREATE FUNCTION bad() RETURNS int LANGUAGE cobol AS 'SELECT 1';
CREATE FUNCTION bad() RETURNS int LANGUAGE sql;
CREATE FUNCTION bad() LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad() RETURNS int LANGUAGE sql AS 'SELECT 1, 2';
CREATE FUNCTION bad() RETURNS int LANGUAGE sql AS 'SELECT now()';
CREATE FUNCTION bad() RETURNS int LANGUAGE sql AS '';
CREATE FUNCTION bad() RETURNS int LANGUAGE sql AS 'SELEC 1';
CREATE FUNCTION bad(int) RETURNS int LANGUAGE sql AS 'SELECT $2';
CREATE FUNCTION bad() RETURNS int LANGUAGE sql AS 'SELECT x FROM missing';
CREATE FUNCTION bad(a int, a int) RETURNS int RETURN 1;
CREATE FUNCTION bad(a int = 1, b int) RETURNS int RETURN 1;
CREATE FUNCTION bad(a int = now()) RETURNS int RETURN 1;
CREATE FUNCTION bad(OUT a int) RETURNS text RETURN 1;
CREATE FUNCTION bad(VARIADIC a int) RETURNS int RETURN 1;
CREATE FUNCTION bad(int) RETURNS anyelement LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION bad() RETURNS int ROWS 5 RETURN 1;
CREATE FUNCTION bad() RETURNS int COST 0 RETURN 1;
CREATE FUNCTION bad() RETURNS int STABLE VOLATILE RETURN 1;
SET check_function_bodies = off;
CREATE FUNCTION late() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM item';
RESET check_function_bodies;
SELECT late();

-- Statements and snapshots
CREATE TABLE item (id int PRIMARY KEY, name text);
CREATE TABLE part (item int REFERENCES item);
CREATE FUNCTION put(id int, name text) RETURNS bigint LANGUAGE sql AS 'INSERT INTO item VALUES (id, name); SELECT count(*) FROM item';
CREATE FUNCTION seen() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM item';
SELECT put(i, 'n' || i), seen(), late() FROM generate_series(1, 3) i;
SELECT put(i, 'again') FROM generate_series(4, 3, -1) i;
INSERT INTO item SELECT i, seen() || '/' || late() FROM generate_series(4, 6) i RETURNING name;
CREATE FUNCTION rename_all(name text) RETURNS bigint LANGUAGE sql AS 'UPDATE item SET name = rename_all.name || id RETURNING 1';
SELECT rename_all('r');
SELECT * FROM item ORDER BY id;
CREATE FUNCTION orphan() RETURNS void LANGUAGE sql AS 'INSERT INTO part VALUES (99); INSERT INTO item VALUES (99)';
SELECT orphan();
CREATE FUNCTION sneaky() RETURNS void STABLE LANGUAGE sql AS 'DELETE FROM item';
SELECT sneaky();
CREATE FUNCTION locker() RETURNS int STABLE LANGUAGE sql AS 'SELECT id FROM item FOR UPDATE';
SELECT locker();
CREATE FUNCTION ends() RETURNS void LANGUAGE sql AS 'COMMIT';
SELECT ends();
CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'TRUNCATE part; SELECT 1';
INSERT INTO part VALUES (wipe());
SELECT wipe();
CREATE FUNCTION bump(int) RETURNS text LANGUAGE sql AS $$UPDATE item SET name = 'inner' WHERE id = $1 RETURNING name$$;
BEGIN READ ONLY;
SELECT put(7, 'seven');
ROLLBACK;
CREATE FUNCTION zone() RETURNS text SET timezone = 'Asia/Tokyo' SET search_path = public, "B" LANGUAGE sql AS $$SELECT current_setting('timezone')$$;
SET timezone = 'UTC';
SELECT zone(), current_setting('timezone');

-- Arguments are computed once
CREATE SEQUENCE counter;
CREATE FUNCTION twice(x bigint) RETURNS bigint RETURN x + x;
SELECT twice(nextval('counter')), twice(twice((SELECT 2))) FROM generate_series(1, 2);
CREATE FUNCTION or_zero(x int) RETURNS int STRICT IMMUTABLE RETURN coalesce(x, 0);
SELECT or_zero(x), count(*) FROM (VALUES (1), (NULL), (1)) v (x) GROUP BY or_zero(x) ORDER BY 1;

-- Sets and several columns
CREATE FUNCTION above(least_id int) RETURNS SETOF item STABLE LANGUAGE sql AS 'SELECT * FROM item WHERE id > least_id ORDER BY id';
CREATE FUNCTION squares(n int) RETURNS TABLE (i int, square bigint) LANGUAGE sql AS 'SELECT i, i * i FROM generate_series(1, n) i';
CREATE FUNCTION upto(int) RETURNS SETOF int IMMUTABLE PARALLEL SAFE LANGUAGE sql AS 'SELECT generate_series(1, $1)';
CREATE FUNCTION divide(a int, b int, OUT quotient int, OUT int) STRICT LANGUAGE sql AS 'SELECT a / b, a % b';
CREATE FUNCTION next_of(INOUT n int) RETURN n + 1;
SELECT * FROM above(4);
SELECT i.id, a.id FROM item i LEFT JOIN above(i.id + 3) a ON true ORDER BY 1, 2;
SELECT id, (SELECT sum(u) FROM upto(id) u) FROM item ORDER BY 1;
SELECT * FROM squares(3) WITH ORDINALITY;
SELECT count(*), sum(square) FROM squares(5000);
SELECT upto(2), upto(3);
SELECT * FROM divide(7, 2), divide(NULL, 1) AS none, next_of(1);
SELECT * FROM divide(1, 0);

-- Workers
CREATE FUNCTION name_of(int) RETURNS text STABLE PARALLEL SAFE LANGUAGE sql AS 'SELECT name FROM item WHERE id = $1';
CREATE TABLE many AS SELECT i % 8 AS id FROM generate_series(1, 8000) i;
SELECT name_of(id), count(*) FROM many GROUP BY 1 ORDER BY 1;

-- Recursion
CREATE FUNCTION fib(n int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE sql AS 'SELECT CASE WHEN n < 2 THEN n ELSE fib(n - 1) + fib(n - 2) END';
SELECT fib(12), fib(id) FROM item ORDER BY id;
CREATE FUNCTION forever(n int) RETURNS int LANGUAGE sql AS 'SELECT forever(n + 1)';
SELECT forever(1);

-- Plans follow the catalog
CREATE FUNCTION answer(bigint) RETURNS int IMMUTABLE RETURN 1;
CREATE FUNCTION relay() RETURNS int STABLE LANGUAGE sql AS 'SELECT answer(0) FROM item';
SELECT answer(0), relay();
BEGIN;
CREATE OR REPLACE FUNCTION answer(bigint) RETURNS int IMMUTABLE RETURN 2;
SELECT answer(0), relay();
ROLLBACK;
SELECT answer(0), relay();
CREATE FUNCTION answer(int) RETURNS int RETURN 3;
SELECT answer(0), relay();
DROP FUNCTION answer(int), answer(bigint);
SELECT answer(0), relay();

-- Dependencies
CREATE SCHEMA lib;
CREATE FUNCTION lib.positive(n int, least_n int = 1) RETURNS bool IMMUTABLE RETURN n >= least_n;
CREATE FUNCTION lib.seven() RETURNS int RETURN 7;
CREATE TABLE guarded (n int DEFAULT lib.seven() CHECK (lib.positive(n)));
SET search_path = public, lib;
CREATE VIEW judged AS SELECT positive(least_n => 5, n => n), lower(n), first_of(n, 2) FROM guarded;
CREATE FUNCTION fill(k int) RETURNS bigint BEGIN ATOMIC INSERT INTO guarded VALUES (seven() + k); SELECT sum(n) + k FROM guarded; END;
CREATE FUNCTION total() RETURNS bigint RETURN (SELECT sum(n) FROM guarded);
RESET search_path;
INSERT INTO guarded DEFAULT VALUES;
INSERT INTO guarded VALUES (0);
SELECT fill(1);
SELECT * FROM judged;
SELECT pg_get_viewdef('judged'), pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'guarded_n_check';
DROP FUNCTION lib.seven;
DROP FUNCTION lib.positive CASCADE;
DROP SCHEMA lib CASCADE;
ALTER TABLE guarded RENAME n TO m;
ALTER TABLE guarded RENAME TO open;
SELECT total();
ALTER TABLE open DROP m;
ALTER TABLE open ALTER m TYPE bigint;
DROP TABLE open;
DROP TABLE open CASCADE;
ALTER TABLE item ADD extra int DEFAULT seen();
SELECT * FROM above(5);

-- The catalog
ALTER FUNCTION twice STABLE PARALLEL RESTRICTED COST 5;
SELECT proname, provolatile, proparallel, proisstrict, proretset, procost, prorows, pronargs, pronargdefaults, proargtypes, proargmodes,
  proargnames, provariadic, proconfig, prosrc, oid::regproc, pg_function_is_visible(oid),
  pg_get_function_arguments(oid), pg_get_function_identity_arguments(oid), pg_get_function_result(oid)
FROM pg_proc WHERE pronamespace = 2200 AND proname IN ('add', 'lower', 'first_of', 'twice', 'above', 'squares', 'divide', 'zone') ORDER BY oid;
SELECT pg_get_functiondef('twice'::regproc), pg_get_functiondef('squares'::regproc), pg_get_functiondef('zone'::regproc);
