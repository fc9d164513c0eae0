-- Runs a statement, and tells all about its error.
CREATE FUNCTION report(command text, OUT state text, OUT message text, OUT detail text, OUT hint text, OUT context text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE command;
EXCEPTION WHEN OTHERS OR assert_failure THEN
  GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, message = MESSAGE_TEXT, detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT, context = PG_EXCEPTION_CONTEXT;
END $$;
CREATE TABLE stall (id int PRIMARY KEY, note text CHECK (note <> ''));

-- RAISE
DO $$ BEGIN
  RAISE NOTICE '100%% of %, % and %', NULL, ARRAY[1], true;
  RAISE WARNING E'a\tb%', 'c' USING DETAIL = 'd';
  RAISE INFO USING MESSAGE = 1 + 1;
  RAISE NOTICE division_by_zero;
  RAISE LOG 'hidden'; RAISE DEBUG 'hidden';
  SET LOCAL client_min_messages = debug1;
  RAISE DEBUG 'shown';
  SET LOCAL client_min_messages = error;
  RAISE WARNING 'hidden'; RAISE INFO 'always';
END $$;
SELECT * FROM report($$DO 'BEGIN RAISE ''no %'', 1 USING HINT = ''h'', DETAIL := 2, ERRCODE = ''unique_violation''; END'$$);
DO $$ BEGIN RAISE SQLSTATE 'AB123'; END $$;
DO $$ BEGIN RAISE USING HINT = 'h'; END $$;
DO $$ BEGIN RAISE USING ERRCODE = 'nonsense'; END $$;
DO $$ BEGIN RAISE 'm' USING MESSAGE = 'n'; END $$;
DO $$ BEGIN RAISE 'm' USING HINT = NULL; END $$;
DO $$ BEGIN RAISE; END $$;
DO $$ DECLARE t text; BEGIN GET STACKED DIAGNOSTICS t = MESSAGE_TEXT; END $$;
DO $$ BEGIN ASSERT true; ASSERT NULL, 'n' || 1; EXCEPTION WHEN OTHERS THEN NULL; END $$;
SET plpgsql.check_asserts = off;
DO $$ BEGIN ASSERT false; END $$;
RESET plpgsql.check_asserts;

-- Handlers
DO $$
DECLARE n int := 0; a text; b text; c text;
BEGIN
  INSERT INTO stall VALUES (1);
  FOR i IN 1..4 LOOP
    BEGIN
      n := n + 1;
      SET LOCAL work_mem = '7MB';
      INSERT INTO stall VALUES (i + 10);
      CREATE TABLE undone ();
      INSERT INTO stall VALUES (i, CASE i WHEN 2 THEN '' END);
      IF i = 3 THEN RAISE SQLSTATE '39004' USING COLUMN = 'c', TABLE = 't', CONSTRAINT = 'k'; END IF;
      EXIT;
    EXCEPTION
      WHEN unique_violation THEN RAISE NOTICE 'first %', SQLSTATE;
      WHEN integrity_constraint_violation OR null_value_not_allowed THEN
        GET STACKED DIAGNOSTICS a = CONSTRAINT_NAME, b = TABLE_NAME, c = COLUMN_NAME;
        RAISE NOTICE '% % % % %', SQLSTATE, a, b, c, current_setting('work_mem');
    END;
  END LOOP;
  RAISE NOTICE '% % %', n, (SELECT array_agg(id ORDER BY id) FROM stall), current_setting('work_mem');
END $$;
CREATE FUNCTION insert_or_not(n int) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN INSERT INTO stall VALUES (n); RETURN true; EXCEPTION WHEN SQLSTATE '23505' THEN RETURN false; END $$;
BEGIN;
SAVEPOINT mine;
SELECT n, insert_or_not(n / 2) FROM generate_series(2, 6) n;
SELECT insert_or_not(NULL);
ROLLBACK TO mine;
SELECT count(*) FROM stall;
COMMIT;
DO $$ BEGIN
  BEGIN PERFORM 1 / 0;
  EXCEPTION WHEN OTHERS THEN
    BEGIN RAISE 'inner'; EXCEPTION WHEN OTHERS THEN RAISE NOTICE '%', SQLERRM; END;
    RAISE NOTICE '%', SQLERRM;
    RAISE;
  END;
END $$;
DO $$ DECLARE n int := 1 / 0; BEGIN EXCEPTION WHEN OTHERS THEN NULL; END $$;
SET statement_timeout = 20;
DO $$ BEGIN LOOP BEGIN LOOP END LOOP; EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP; END $$;
RESET statement_timeout;
CREATE FUNCTION stubborn() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_cancel_backend(pg_backend_pid());
  LOOP END LOOP;
EXCEPTION WHEN query_canceled THEN RETURN count(*) FROM stall;
END $$;
SELECT stubborn();

-- CONTEXT
CREATE FUNCTION fail(how int, stall_id int = 1) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  n int := 10 / how;
  r record;
BEGIN
  CASE how
    WHEN 1 THEN n := n / (how - 1);
    WHEN 2 THEN INSERT INTO stall VALUES (stall_id);
    WHEN 3 THEN RETURN 'x'::text;
    WHEN 4 THEN PERFORM fail(2);
    WHEN 5 THEN IF 1 / 0 = 1 THEN END IF;
    WHEN 6 THEN n := 1 / 0;
    WHEN 7 THEN EXECUTE 'SELECT missing';
    WHEN 8 THEN n := r.f;
    WHEN 9 THEN BEGIN RETURN fail(2); EXCEPTION WHEN OTHERS THEN RAISE; END;
    WHEN 10 THEN FOR r IN SELECT 1 / (id - 1) FROM stall LOOP END LOOP;
    WHEN 11 THEN n := (SELECT 1 / (id - 1) FROM stall WHERE id = 1);
    WHEN 12 THEN NULL;
    WHEN 13 THEN RETURN id FROM stall;
  END CASE;
END $$;
SELECT n, state, message, hint, context FROM generate_series(0, 14) n, report('SELECT fail(' || n || ')');
CREATE FUNCTION whereabouts() RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text; me oid; BEGIN GET DIAGNOSTICS t = PG_CONTEXT, me = PG_ROUTINE_OID; RETURN me::regproc || ': ' || t; END $$;
DO $$ DECLARE t text; BEGIN
  SELECT whereabouts() INTO t FROM stall;
  RAISE NOTICE '%', t;
END $$;

-- The optional checks
SET plpgsql.print_strict_params = on;
SELECT state, message, detail, hint FROM report($$DO 'DECLARE n int := 0; t text := ''it''''s''; z text; BEGIN SELECT id INTO STRICT n FROM stall WHERE t IS DISTINCT FROM z AND id > n; END'$$);
SELECT state, message, detail, hint FROM report($$DO 'DECLARE n int; BEGIN EXECUTE ''SELECT 1 WHERE $1 = 0'' INTO STRICT n USING 1, NULL::int; END'$$);
RESET plpgsql.print_strict_params;
SET plpgsql.extra_warnings = 'all';
CREATE FUNCTION careless(n int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE n int; m int; BEGIN SELECT id INTO n, m FROM stall; END $$;
SELECT careless(1);
SET plpgsql.extra_errors = too_many_rows, shadowed_variables;
SELECT careless(1);
SET plpgsql.extra_errors = nonsense;
RESET ALL;

-- What is found before a body runs
DO $$ BEGIN RAISE NOTICE 'not reached'; SELEC 1; END $$;
DO $$ BEGIN missing := 1; END $$;
DO $$ DECLARE n CONSTANT int := 1; BEGIN n := 2; END $$;
DO $$ DECLARE n int; n int; BEGIN END $$;
DO $$ DECLARE n int NOT NULL; BEGIN END $$;
DO $$ DECLARE n nonsense; BEGIN END $$;
DO $$ DECLARE n nonsense%ROWTYPE; BEGIN END $$;
DO $$ DECLARE n anyelement; BEGIN END $$;
DO $$ DECLARE n int COLLATE "C"; BEGIN END $$;
DO $$ DECLARE n ALIAS FOR $1; BEGIN END $$;
DO $$ <<a>> BEGIN END b $$;
DO $$ <<a>> BEGIN CONTINUE a; END $$;
DO $$ BEGIN EXIT; END $$;
DO $$ BEGIN LOOP EXIT a; END LOOP; END $$;
DO $$ BEGIN IF true; END $$;
DO $$ BEGIN IF (true THEN END IF; END $$;
DO $$ BEGIN WHILE LOOP END LOOP; END $$;
DO $$ BEGIN FOR r IN SELECT 1 LOOP END LOOP; END $$;
DO $$ BEGIN RAISE '% %', 1; END $$;
DO $$ BEGIN RAISE 'x', 1; END $$;
DO $$ BEGIN RETURN 1; END $$;
DO $$ BEGIN RETURN NEXT 1; END $$;
DO $$ BEGIN EXCEPTION WHEN nonsense THEN END $$;
DO $$ BEGIN EXCEPTION WHEN SQLSTATE 'abcde' THEN END $$;
DO $$ DECLARE t text; BEGIN GET DIAGNOSTICS t = MESSAGE_TEXT; END $$;
DO $$ BEGIN NULL; $$;
DO LANGUAGE sql 'SELECT 1';
DO LANGUAGE cobol '';
CREATE FUNCTION refused(int) RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION refused(OUT n int) LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE FUNCTION refused(n int) RETURNS TABLE (n int) LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION on_change() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := TG_NARGS; RETURN NEW; END';
SELECT on_change();
SET check_function_bodies = off;
CREATE FUNCTION unchecked() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; SELEC; END';
CREATE FUNCTION broken() RETURNS int LANGUAGE plpgsql AS 'BEGIN
  RETURN 1; ENDS';
RESET check_function_bodies;
SELECT unchecked();
SELECT * FROM report('SELECT broken()');
