-- Definitions
CREATE TABLE log (n int);
CREATE PROCEDURE note(n int DEFAULT 7) LANGUAGE sql AS 'INSERT INTO log VALUES (n)';
CREATE PROCEDURE split(whole numeric, OUT units int, INOUT rest numeric = 0) LANGUAGE sql AS 'SELECT floor($1), $1 - floor($1) + $2';
CREATE PROCEDURE total(OUT int, VARIADIC parts int[]) LANGUAGE plpgsql AS $$ BEGIN $1 := parts[1] + cardinality(parts); END $$;
CREATE PROCEDURE twice(INOUT a anyarray) LANGUAGE plpgsql AS $$ BEGIN a := a || a; END $$;
CREATE FUNCTION one() RETURNS int RETURN 1;
SELECT proname, prokind, prorettype::regtype, pg_get_function_arguments(oid), pg_get_function_identity_arguments(oid), pg_get_function_result(oid), oid::regprocedure::text
FROM pg_proc WHERE pronamespace = 'public'::regnamespace ORDER BY 1;
SELECT pg_get_functiondef('note'::regproc), pg_get_functiondef('total(int[])'::regprocedure);
CREATE PROCEDURE bad() IMMUTABLE LANGUAGE sql AS '';
CREATE PROCEDURE bad(a int = 1, OUT b int) LANGUAGE sql AS 'SELECT 1';
CREATE PROCEDURE bad(VARIADIC a int[], OUT b int) LANGUAGE sql AS 'SELECT 1';
CREATE PROCEDURE bad() LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE OR REPLACE PROCEDURE one() LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE note(INOUT n int DEFAULT 7) LANGUAGE sql AS 'SELECT 1';
-- Calls
CALL note();
CALL note(n => one() + 1);
CALL split(2.75, NULL);
CALL split(rest => 1, units => 1 / 0, whole => 2.5);
CALL split(2.75);
CALL total(NULL, 10, 20, 30);
CALL total(NULL, VARIADIC '{5}');
CALL twice(ARRAY['a']);
CALL note((SELECT 1));
CALL note(max(1));
CALL note(generate_series(1, 2));
CALL one();
CALL lower('a');
SELECT note(1);
SELECT * FROM note(1);
CREATE FUNCTION through(n int) RETURNS int LANGUAGE sql AS 'CALL note(n); SELECT n';
SELECT through(3);
DO $$
DECLARE u int; r numeric(4, 2) := 1; row log;
BEGIN
  FOR i IN 1..2 LOOP CALL split(i * 1.25, u, r); RAISE NOTICE '% %', u, r; END LOOP;
  CALL total(row.n, 4, 4);
  RAISE NOTICE '%', row;
  EXECUTE 'CALL split($1, NULL)' INTO u, r USING 9.5;
  RAISE NOTICE '% %', u, r;
END $$;
DO $$ BEGIN CALL split(1, 2); END $$;
DO $$ DECLARE u CONSTANT int := 1; BEGIN CALL total(u, 1); END $$;
SELECT * FROM log ORDER BY n;
-- Transactions
TRUNCATE log;
CREATE PROCEDURE evens(top int, INOUT kept int = 0) LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..top LOOP
    CALL note(i);
    IF i % 2 = 0 THEN kept := kept + 1; COMMIT; ELSE ROLLBACK; END IF;
  END LOOP;
END $$;
CALL evens(5);
CREATE PROCEDURE outer_one() LANGUAGE plpgsql AS $$
DECLARE k int := 10;
BEGIN
  CALL evens(2, k);
  DO 'BEGIN INSERT INTO log VALUES (50); COMMIT AND CHAIN; END';
  INSERT INTO log VALUES (k);
  COMMIT;
  INSERT INTO log VALUES (99);
  RAISE 'late';
END $$;
CALL outer_one();
SELECT * FROM log ORDER BY n;
BEGIN;
CALL evens(1);
ROLLBACK;
CREATE FUNCTION inside() RETURNS int LANGUAGE plpgsql AS 'DECLARE k int; BEGIN CALL evens(1, k); RETURN k; END';
SELECT inside();
CREATE PROCEDURE commits() LANGUAGE plpgsql AS 'BEGIN COMMIT; END';
CREATE PROCEDURE in_sql() LANGUAGE sql AS 'CALL commits()';
CALL in_sql();
DO $$ BEGIN EXECUTE 'CALL commits()'; END $$;
DO $$ BEGIN CALL commits(); EXCEPTION WHEN division_by_zero THEN END $$;
ALTER PROCEDURE commits SET work_mem = '1MB';
CALL commits();
ALTER ROUTINE commits RESET ALL SECURITY DEFINER;
CALL commits();
ALTER PROCEDURE commits() SECURITY INVOKER;
CALL commits();
-- Naming them
ALTER PROCEDURE commits STRICT;
ALTER FUNCTION commits() STABLE;
DROP FUNCTION commits;
DROP PROCEDURE one();
DROP PROCEDURE IF EXISTS absent(int), absent;
DROP ROUTINE IF EXISTS absent(int);
DROP PROCEDURE absent(int);
CREATE PROCEDURE split(numeric, int, numeric) LANGUAGE sql AS '';
DROP PROCEDURE split(numeric, int, numeric);
DROP PROCEDURE split(IN numeric, int, numeric);
DROP PROCEDURE split(numeric, int, numeric);
DROP ROUTINE one, commits;
SELECT to_regprocedure('note(integer)')::text, to_regprocedure('note()')::text, 'pg_catalog.round( numeric(3,1) , int4 )'::regprocedure::text, 'now()'::regprocedure::regproc;
SELECT 'note'::regprocedure;
SELECT 'note(int'::regprocedure;
SELECT 'note(int,)'::regprocedure;
SELECT 'note(text)'::regprocedure;
