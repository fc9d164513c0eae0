-- Polymorphic defaults
CREATE FUNCTION pick(a anyelement = 'none'::text, b anyelement = NULL) RETURNS anyelement LANGUAGE sql AS 'SELECT coalesce(b, a)';
SELECT pick(), pick(1), pick(1, 2), pick(b => 'x'::text), pg_typeof(pick());
SELECT pg_get_function_arguments('pick'::regproc);
CREATE VIEW picked AS SELECT pick();
CREATE OR REPLACE FUNCTION pick(a anyelement = 1, b anyelement = NULL) RETURNS anyelement LANGUAGE sql AS 'SELECT a';
CREATE FUNCTION widen(a anycompatible, b anycompatible = 1.5, OUT low anycompatible, OUT every anycompatiblearray) LANGUAGE sql AS 'SELECT least(a, b), ARRAY[a, b]';
SELECT * FROM widen(1);
CREATE FUNCTION count_of(VARIADIC a anyarray = '{}'::int[]) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN cardinality(a); END';
SELECT count_of(), count_of(true, false), count_of(VARIADIC a => ARRAY['a']);
CREATE FUNCTION bad(a anyarray = 1) RETURNS int LANGUAGE sql AS 'SELECT 1';
-- Renames reach a body that writes
CREATE TYPE mood AS ENUM ('calm', 'wild');
CREATE TABLE cow (id int PRIMARY KEY, name text, m mood);
CREATE FUNCTION loud(text) RETURNS text RETURN upper($1);
CREATE FUNCTION enrol(n int, called text) RETURNS text BEGIN ATOMIC
  INSERT INTO cow VALUES (n, loud(called), 'calm'::mood) ON CONFLICT (id) DO UPDATE SET name = cow.name || excluded.name;
  DELETE FROM cow WHERE id > n;
  UPDATE cow SET name = name || called WHERE public.cow.id = enrol.n RETURNING name;
END;
SELECT enrol(1, 'a');
CREATE SCHEMA farm;
ALTER TABLE cow RENAME name TO called;
ALTER TABLE cow RENAME id TO tag;
ALTER TABLE cow RENAME TO calf;
ALTER TABLE calf SET SCHEMA farm;
ALTER TYPE mood RENAME TO temper;
ALTER FUNCTION loud RENAME TO shout;
ALTER FUNCTION enrol RENAME TO admit;
SELECT admit(1, 'b');
DROP FUNCTION shout;
-- A large set
SET work_mem = '64kB';
CREATE FUNCTION many(n int) RETURNS TABLE (i int, t text) LANGUAGE sql AS 'SELECT i, repeat(i::text, 20) FROM generate_series(1, n) i';
SELECT count(*), sum(length(t)), bool_and(i = ordinality) FROM many(20000) WITH ORDINALITY;
SELECT n, (SELECT i FROM many(n) OFFSET 2500 LIMIT 1) FROM (VALUES (3000), (10), (5000)) v (n);
-- Their text
CREATE FUNCTION priced(n bigint = 1, OUT tag int, m numeric = 2 + 3) BEGIN ATOMIC SELECT tag FROM farm.calf WHERE tag = n ORDER BY called; END;
SELECT pg_get_functiondef('priced'::regproc), priced(), pg_get_functiondef('lower(text)'::regprocedure);
SELECT i, pg_get_function_arg_default('priced'::regproc, i) FROM generate_series(0, 4) i;
CREATE VIEW naming AS SELECT 'priced(bigint, numeric)'::regprocedure;
DROP FUNCTION priced;
-- EXECUTE in a body
PREPARE forget AS DELETE FROM farm.calf RETURNING tag;
CREATE FUNCTION emptied() RETURNS bigint LANGUAGE sql AS 'EXECUTE forget; SELECT count(*) FROM farm.calf';
SELECT emptied();
