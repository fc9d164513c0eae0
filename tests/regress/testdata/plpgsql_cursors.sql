CREATE TABLE bale (id int, weight int);
INSERT INTO bale SELECT n, 10 * n FROM generate_series(1, 5) n;

DO $$
DECLARE
  c SCROLL CURSOR (low int, high int) FOR SELECT id FROM bale WHERE id BETWEEN low AND high ORDER BY id;
  n int; moved bigint;
BEGIN
  OPEN c(high := 5, low := 2);
  FETCH c INTO n; RAISE NOTICE 'next %', n;
  FETCH LAST FROM c INTO n; RAISE NOTICE 'last %', n;
  FETCH PRIOR IN c INTO n; RAISE NOTICE 'prior %', n;
  FETCH RELATIVE 2 - n FROM c INTO n; RAISE NOTICE 'relative %', n;
  FETCH ABSOLUTE 9 FROM c INTO n; RAISE NOTICE 'absolute % %', n, FOUND;
  MOVE BACKWARD ALL IN c; GET DIAGNOSTICS moved = ROW_COUNT;
  MOVE FORWARD 2 IN c; MOVE c;
  FETCH BACKWARD FROM c INTO n; RAISE NOTICE 'moved % to %', moved, n;
  CLOSE c;
  FOR r IN c(4, 9) LOOP RAISE NOTICE '% %', r, FOUND; END LOOP;
  FETCH c INTO n;
END $$;
DO $$ DECLARE c refcursor; BEGIN CLOSE c; END $$;
DO $$ DECLARE c refcursor := 'c'; BEGIN OPEN c FOR SELECT 1; OPEN c FOR SELECT 2; END $$;
DO $$ DECLARE c refcursor; n int; BEGIN OPEN c NO SCROLL FOR SELECT id FROM bale; MOVE LAST IN c; END $$;
DO $$ DECLARE c refcursor; BEGIN OPEN c FOR DELETE FROM bale; END $$;
DO $$ DECLARE c CURSOR FOR SELECT 1; BEGIN FOR r IN c LOOP CLOSE c; END LOOP; END $$;
DO $$ DECLARE c CURSOR (a int) FOR SELECT a; BEGIN OPEN c; END $$;
DO $$ DECLARE c CURSOR (a int, b int) FOR SELECT a; BEGIN OPEN c(1, a := 2); END $$;
DO $$ DECLARE c int; BEGIN OPEN c FOR SELECT 1; END $$;
DO $$ DECLARE c refcursor; n int; BEGIN FETCH ALL FROM c INTO n; END $$;
DO $$
DECLARE c CURSOR FOR SELECT * FROM bale; d refcursor; b bale;
BEGIN
  FOR r IN c LOOP UPDATE bale SET weight = weight + r.id WHERE CURRENT OF c; END LOOP;
  OPEN d FOR UPDATE bale SET weight = -weight WHERE id > 3 RETURNING *;
  FETCH d INTO b;
  RAISE NOTICE '% % %', c, b, (SELECT array_agg(weight ORDER BY id) FROM bale);
END $$;

CREATE FUNCTION bales(c refcursor, low int) RETURNS refcursor LANGUAGE plpgsql AS $$
BEGIN OPEN c FOR EXECUTE 'SELECT id FROM bale WHERE id > $1 ORDER BY 1' USING low; low := 0; RETURN c; END $$;
BEGIN;
SELECT bales('mine', 2);
FETCH 2 FROM mine;
SELECT name, statement, is_holdable FROM pg_cursors;
DO $$ DECLARE c refcursor := 'mine'; n int; BEGIN PERFORM bales('lost', 0); FETCH c INTO n; RAISE 'at %', n; EXCEPTION WHEN OTHERS THEN RAISE NOTICE '%', SQLERRM; END $$;
FETCH mine;
FETCH lost;
ROLLBACK;

CREATE FUNCTION closes(what text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'CLOSE ' || what; RETURN what; END $$;
BEGIN;
DECLARE other CURSOR FOR SELECT 1;
DECLARE own CURSOR FOR SELECT closes(what) FROM (VALUES ('ALL'), ('own')) v(what);
FETCH own;
SELECT name FROM pg_cursors;
FETCH own;
ROLLBACK;
SELECT closes('ALL') FROM bale;

-- Transactions
CREATE TABLE ledger (n int);
DO $$
DECLARE started timestamptz := now();
BEGIN
  FOR i IN 1..4 LOOP
    INSERT INTO ledger VALUES (i);
    IF i % 2 = 0 THEN COMMIT; ELSE ROLLBACK; END IF;
  END LOOP;
  SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
  COMMIT AND CHAIN;
  RAISE NOTICE '% %', current_setting('transaction_isolation'), now() > started;
  DO 'BEGIN INSERT INTO ledger VALUES (5); COMMIT AND NO CHAIN; END';
  RAISE NOTICE '%', current_setting('transaction_isolation');
  INSERT INTO ledger VALUES (6);
  RAISE 'late';
END $$;
SELECT * FROM ledger ORDER BY n;
TRUNCATE ledger;
DO $$
DECLARE r record; c CURSOR FOR SELECT id FROM bale ORDER BY id FOR UPDATE;
BEGIN
  FOR r IN SELECT n FROM generate_series(1, 120) n LOOP
    INSERT INTO ledger VALUES (r.n);
    IF r.n % 7 = 0 THEN ROLLBACK; ELSIF r.n > 3 THEN COMMIT; END IF;
  END LOOP;
  FOR b IN c LOOP
    DELETE FROM bale;
    RAISE NOTICE '%', b.id;
    IF b.id < 3 THEN ROLLBACK; ELSE COMMIT; END IF;
  END LOOP;
END $$;
SELECT count(*), sum(n), (SELECT count(*) FROM pg_cursors) FROM ledger;
DO $$ DECLARE r record; BEGIN FOR r IN DELETE FROM ledger RETURNING n LOOP COMMIT; END LOOP; END $$;
DO $$ DECLARE c refcursor := 'c'; BEGIN OPEN c FOR SELECT 1; COMMIT; MOVE c; END $$;
DO $$ BEGIN COMMIT; EXCEPTION WHEN division_by_zero THEN END $$;
DO $$ BEGIN RAISE 'x'; EXCEPTION WHEN OTHERS THEN COMMIT; END $$;
DO $$ BEGIN EXECUTE 'DO ''BEGIN COMMIT; END'''; END $$;
DO $$ BEGIN SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; END $$;
CREATE FUNCTION commits() RETURNS void LANGUAGE plpgsql AS 'BEGIN COMMIT; END';
DO $$ BEGIN PERFORM commits(); END $$;
BEGIN;
DO $$ BEGIN ROLLBACK; END $$;
ROLLBACK;
