CREATE TABLE calf (id int PRIMARY KEY, name varchar(8), weight numeric(5,1));
INSERT INTO calf VALUES (1, 'Daisy', 41.5), (2, 'Moo', 38), (3, 'Clover', NULL);

-- Declarations
CREATE FUNCTION scopes(n int, text) RETURNS text LANGUAGE plpgsql AS $$
<<top>>
DECLARE
  label ALIAS FOR $2;
  n int := n * 10;
  w calf.weight%TYPE DEFAULT 1.26;
  same w%TYPE = 2.55;
  limit_ CONSTANT int NOT NULL := 3;
  "Mixed Case" char(4) := 'ab';
BEGIN
  DECLARE n text := 'inner';
  BEGIN
    top.n := top.n + 1;
    RETURN concat_ws('|', scopes.n, top.n, n, label, w, same, limit_, "Mixed Case", $1);
  END;
END top $$;
SELECT scopes(4, 'x');
DO $$ DECLARE n int NOT NULL := 1; BEGIN n := NULL; END $$;
DO $$ DECLARE s varchar(2); BEGIN s := 'abc'; END $$;
DO $$ DECLARE n smallint; b bool; d date; BEGIN n := 2.5; b := 1; d := '2021-03-0' || 4; RAISE NOTICE '% % %', n, b, d; n := 40000; END $$;
DO $$ DECLARE n int; BEGIN n := true; END $$;
DO $$ BEGIN FOR i IN 1..2 LOOP DECLARE fresh int; BEGIN RAISE NOTICE '%', fresh; fresh := i; END; END LOOP; END $$;
DO $$ DECLARE message text := 'm'; query int; forward int[]; BEGIN query = 2; forward[query]:=-1; RAISE NOTICE '% % %', message, query, forward; END $$;
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
DO $$ DECLARE p positive; BEGIN END $$;
DO $$ DECLARE p positive := 1; BEGIN p := p + 1; RAISE NOTICE '%', p; p := p - 2; END $$;

-- Arithmetic at the edges of its types
CREATE FUNCTION edges(x anyelement, y anyelement) RETURNS text LANGUAGE plpgsql AS $$
DECLARE result text := '';
BEGIN
  FOR operator IN 1..4 LOOP
    BEGIN
      result := result || coalesce((CASE WHEN operator = 1 THEN x + y WHEN operator = 2 THEN x - y WHEN operator = 3 THEN x * y ELSE x / y END)::text, 'null') || '; ';
    EXCEPTION WHEN data_exception THEN result := result || SQLERRM || '; ';
    END;
  END LOOP;
  RETURN result || concat_ws(' ', x < y, x = y, x IS DISTINCT FROM y, NOT x >= y, x > 0 AND y > 0, x > 0 OR y > 0);
END $$;
SELECT edges(x, y) FROM (VALUES (2147483647, 1), (-2147483648, -1), (-2147483648, 1), (65536, 32768), (-7, 2), (7, 0), (NULL, 1), (0, NULL), (NULL, NULL)) v(x, y);
SELECT edges(x, y) FROM (VALUES (9223372036854775807, 1::int8), (-9223372036854775808, -1), (-9223372036854775808, 1), (4294967296, 2147483648), (4294967296, -2147483648), (0, -9223372036854775808)) v(x, y);
SELECT edges(x::int2, y::int2) FROM (VALUES (32767, 1), (-32768, -1), (181, 181), (182, 181)) v(x, y);
SELECT edges(x::float8, y::float8) FROM (VALUES ('1e308', '1e308'), ('1e-300', '1e-300'), ('1', '0'), ('NaN', '1'), ('Infinity', '2'), ('1.5', '1.5')) v(x, y);
SELECT edges(x, y) FROM (VALUES (1.50, 0.2), (-0.001, 0.001), (9223372036854775807, 0.5), (-9223372036854775807, 1), (1e-15, 1e-10), ('NaN', 1), (1e30, NULL)) v(x, y);
CREATE FUNCTION twice(n int) RETURNS int STRICT LANGUAGE sql AS 'SELECT coalesce(n, 1) * 2';
DO $$ DECLARE n int := -7; z int; BEGIN RAISE NOTICE '% % % % % %', n % 3, n % -3, n & 12, twice(twice(n)), twice(z), n IN (1, -7); END $$;

-- Loops and choices
DO $$
DECLARE seen text := ''; n int := 0;
BEGIN
  <<rows>> FOR i IN REVERSE 9..1 BY 2 LOOP
    FOR j IN 1..i LOOP
      CONTINUE rows WHEN j = 3;
      EXIT rows WHEN i = 3;
      seen := seen || i || j || ' ';
      j := 100;
    END LOOP;
  END LOOP rows;
  WHILE n < 5 LOOP n := n + 2; CONTINUE; n := 100; END LOOP;
  LOOP n := n + 1; EXIT WHEN n > 7; END LOOP;
  <<part>> BEGIN EXIT part; n := 0; END;
  FOR i IN 2147483646..2147483647 LOOP n := n + 1; END LOOP;
  RAISE NOTICE '% % %', seen, n, FOUND;
  FOR i IN 1..0 LOOP NULL; END LOOP;
  RAISE NOTICE '%', FOUND;
END $$;
DO $$ BEGIN FOR i IN 1..NULL LOOP END LOOP; END $$;
DO $$ BEGIN FOR i IN 1..2 BY 0 LOOP END LOOP; END $$;
CREATE FUNCTION size_of(n numeric) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  CASE n WHEN 1, 2 THEN RETURN 'few'; WHEN 3 THEN RETURN 'three'; ELSE END CASE;
  IF n IS NULL THEN RETURN NULL; ELSIF n < 0 THEN RETURN n; ELSEIF n = 0 THEN RETURN 'none'; END IF;
  CASE WHEN n < 100 THEN RETURN 'many'; END CASE;
END $$;
SELECT size_of(n) FROM unnest('{2,3,NULL,-1,0,50}'::numeric[]) n;
SELECT size_of(100);
DO $$
DECLARE n int; part int[]; a text; b text;
BEGIN
  FOREACH n IN ARRAY ARRAY[[1, NULL], [3, 4]] LOOP RAISE NOTICE '%', n; END LOOP;
  FOREACH part SLICE 1 IN ARRAY '[0:1][5:6]={{1,2},{3,4}}'::int[] LOOP RAISE NOTICE '%', part; END LOOP;
  FOREACH a, b IN ARRAY ARRAY[(1, 'x'::text), NULL] LOOP RAISE NOTICE '% %', a, b; END LOOP;
  FOREACH n IN ARRAY '{}'::int[] LOOP END LOOP;
  RAISE NOTICE '%', FOUND;
  FOREACH part SLICE 2 IN ARRAY ARRAY[1] LOOP END LOOP;
END $$;

-- SQL statements
DO $$
DECLARE n bigint; who text; w numeric;
BEGIN
  SELECT name, weight INTO who, w FROM calf ORDER BY id;
  RAISE NOTICE '% % %', who, w, FOUND;
  SELECT INTO who, w name FROM calf WHERE id = 9;
  RAISE NOTICE '% % %', who, w, FOUND;
  UPDATE calf SET weight = weight + 1 WHERE weight > 0;
  GET DIAGNOSTICS n = ROW_COUNT;
  INSERT INTO calf VALUES (n + 2, 'Bess') RETURNING name INTO STRICT who;
  PERFORM FROM calf WHERE id > 100;
  RAISE NOTICE '% % %', n, who, FOUND;
  EXECUTE 'SELECT $1 || name FROM calf WHERE id >= $2 ORDER BY id' INTO who USING 'little ', 2;
  GET CURRENT DIAGNOSTICS n := ROW_COUNT;
  RAISE NOTICE '% % %', n, who, FOUND;
  CREATE TABLE heavy AS SELECT id, who AS tag FROM calf WHERE id < n;
  GET DIAGNOSTICS w = ROW_COUNT;
  EXECUTE 'DELETE FROM heavy WHERE id = 1; SELECT max(tag) FROM heavy' INTO who;
  n := count(*) FROM heavy;
  RAISE NOTICE '% % %', w, who, n;
  SHOW work_mem INTO who;
  DROP TABLE heavy;
  FOR n, who IN DELETE FROM calf WHERE id = 4 RETURNING id, name LOOP RAISE NOTICE '% %', n, who; END LOOP;
END $$;
DO $$ BEGIN SELECT 1; END $$;
DO $$ DECLARE n int; BEGIN UPDATE calf SET id = id INTO n; END $$;
DO $$ DECLARE n int; BEGIN UPDATE calf SET name = name RETURNING id INTO n; END $$;
DO $$ DECLARE n int; BEGIN n := id FROM calf; END $$;
DO $$ DECLARE n int; BEGIN n := 1, 2; END $$;
DO $$ BEGIN EXECUTE NULL; END $$;
DO $$ BEGIN EXECUTE ''; EXECUTE 'COMMIT'; END $$;
DO $$ BEGIN SAVEPOINT s; END $$;
DO $$ BEGIN COPY calf TO STDOUT; END $$;
DO $$ DECLARE n int; BEGIN FOR n IN SELECT id FROM calf LOOP TRUNCATE calf; END LOOP; END $$;
DO $$ DECLARE id int := 2; BEGIN PERFORM FROM calf WHERE id = 1; END $$;
DO $$ #variable_conflict use_variable
DECLARE id int := 2; BEGIN RAISE NOTICE '%', (SELECT sum(id) FROM calf); END $$;
SET plpgsql.variable_conflict = use_column;
DO $$ DECLARE id int := 9; BEGIN RAISE NOTICE '%', (SELECT sum(id) FROM calf); END $$;
RESET plpgsql.variable_conflict;
CREATE VIEW herd AS SELECT count(id) AS heads FROM calf;
DO $$ DECLARE id int := 9; BEGIN RAISE NOTICE '%', (SELECT heads + id FROM herd); END $$;

-- Results
CREATE FUNCTION split(total int, OUT half int, INOUT note text, VARIADIC extra int[]) LANGUAGE plpgsql AS $$
BEGIN half := total / 2 + cardinality(extra); note := note || $2; END $$;
SELECT * FROM split(9, 'n', 1, 1);
SELECT split(9, NULL, 1);
CREATE FUNCTION names(top int) RETURNS TABLE (rank int, called text) LANGUAGE plpgsql AS $$
BEGIN
  rank := 0; called := 'first'; RETURN NEXT;
  RETURN QUERY SELECT id, name::text FROM calf WHERE id <= top ORDER BY id;
  RETURN QUERY EXECUTE 'SELECT $1, $2' USING 99, FOUND::text;
  IF top > 1 THEN RETURN; END IF;
  RETURN QUERY SELECT id, name FROM calf;
END $$;
SELECT * FROM names(2);
SELECT * FROM names(1);
CREATE FUNCTION larger(a anyelement, b anyelement) RETURNS anyarray LANGUAGE plpgsql AS $$
DECLARE best a%TYPE := greatest(a, b); BEGIN $0[2] := best; RETURN $0; END $$;
SELECT larger(1, 2), larger('b'::text, 'a'), larger(date '2020-01-02', NULL);
CREATE FUNCTION nothing() RETURNS int LANGUAGE plpgsql AS 'BEGIN END';
SELECT nothing();
CREATE FUNCTION fib(n int) RETURNS numeric IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN CASE WHEN n < 2 THEN n ELSE fib(n - 1) + fib(n - 2) END; END';
SELECT fib(12);
CREATE FUNCTION endless(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN endless(n + 1); END';
SELECT endless(0);
SET work_mem = '64kB';
CREATE FUNCTION lots(n int) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN FOR i IN 1..n LOOP RETURN NEXT repeat('x', 50) || i; END LOOP; RETURN QUERY SELECT i::text FROM generate_series(1, n) i; END $$;
SELECT count(*), md5(string_agg(t, '' ORDER BY i)) FROM lots(5000) WITH ORDINALITY l(t, i);
SELECT n, (SELECT right(t, 2) FROM lots(n) t LIMIT 1) FROM (VALUES (4000), (3), (5000)) v(n);
RESET work_mem;

-- Snapshots
CREATE FUNCTION heads_now() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN count(*) FROM calf; END';
CREATE FUNCTION heads_then() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN count(*) FROM calf; END';
CREATE FUNCTION birth(n int) RETURNS bigint LANGUAGE plpgsql AS 'BEGIN INSERT INTO calf VALUES (n); RETURN heads_then(); END';
SELECT birth(n), heads_now(), heads_then() FROM generate_series(11, 12) n;
ALTER FUNCTION birth STABLE;
SELECT birth(13);

-- What is compiled follows the catalog and the settings
CREATE SCHEMA barn;
CREATE FUNCTION place() RETURNS text LANGUAGE sql RETURN 'field';
CREATE FUNCTION barn.place() RETURNS text LANGUAGE sql RETURN 'barn';
DO $$
BEGIN
  FOR i IN 1..4 LOOP
    RAISE NOTICE '% %', place(), timestamptz '2020-01-01 00:00Z';
    CASE i
      WHEN 1 THEN CREATE OR REPLACE FUNCTION public.place() RETURNS text LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN true THEN 'meadow' END; END;
      WHEN 2 THEN PERFORM set_config('search_path', 'barn', true);
      ELSE SET LOCAL timezone = 'Asia/Tokyo';
    END CASE;
  END LOOP;
END $$;
CREATE FUNCTION in_barn() RETURNS text SET search_path = barn LANGUAGE plpgsql AS 'BEGIN RETURN place(); END';
SELECT in_barn(), place();
SELECT pg_get_functiondef('in_barn'::regproc), lanname FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE proname = 'in_barn';
SET standard_conforming_strings = off;
SET escape_string_warning = off;
DO $$ BEGIN RAISE NOTICE 'a\101\'%', '\102'; END $$;
