CREATE TYPE spot AS (x int, y numeric(3,1));
CREATE TYPE trail AS (name text, start spot, steps spot[]);
CREATE TABLE pen (gone int, id int, tags text[]);
ALTER TABLE pen DROP COLUMN gone;
INSERT INTO pen VALUES (1, '{a,b}'), (2, NULL);

DO $$
DECLARE s spot; t trail; r record; p pen%ROWTYPE;
BEGIN
  RAISE NOTICE '% % % %', s, s.x, s IS NULL, t;
  s.y := 1.26;
  t := ROW('up', s, NULL);
  t.start.x := '7';
  t.steps[2] := (3, 4);
  t.steps[3].y := 5.55;
  RAISE NOTICE '% % %', s, t, (t.steps[3]).y;
  r := t;
  r.name := 42;
  RAISE NOTICE '% % % %', r.name, (r).start.x, t.name, pg_typeof(r);
  SELECT 1 AS a, 'b' AS b, 3 AS a INTO r;
  RAISE NOTICE '% % % %', r, r.b, r.a, r IS NULL;
  SELECT * INTO p FROM pen WHERE id = 1;
  p.id := 3; p.tags[1] := 'z';
  INSERT INTO pen VALUES (p.*);
  INSERT INTO pen SELECT p.id + 1, p.tags[2:];
  SELECT * INTO p FROM pen WHERE false;
  SELECT 1, 2, 3 INTO s;
  SELECT 8, 9 INTO t.name, s.x;
  RAISE NOTICE '% % %', p, s, t.name;
  s := '(5,6)';
  FOR r IN SELECT * FROM pen ORDER BY id LOOP RAISE NOTICE '% %', r, row_to_json(r); END LOOP;
  RAISE NOTICE '% %', r.id, s;
  r := NULL;
  RAISE NOTICE '%', r.id;
END $$;
DO $$ DECLARE r record; BEGIN SELECT 1 AS a INTO r; r.b := 2; END $$;
DO $$ DECLARE r record; BEGIN r.b := 2; END $$;
DO $$ DECLARE s spot; BEGIN RAISE NOTICE '%', s.z; END $$;
DO $$ DECLARE s spot; BEGIN s := ROW('x', 1); END $$;
DO $$ DECLARE s spot NOT NULL := (1, 2); BEGIN s := NULL; END $$;
DO $$ DECLARE t trail; BEGIN RAISE NOTICE '%', t.start.x; END $$;
CREATE DOMAIN east AS spot CHECK ((VALUE).x > 0);
DO $$ DECLARE e east := (1, 1); BEGIN e.x := 2; SELECT 3, 4 INTO e; RAISE NOTICE '%', e; e.x := 0; END $$;

-- Arrays
DO $$
DECLARE a int[]; b int[]; m int[] := '{{1,2},{3,4}}'; v varchar(2)[] := '{a}'; j jsonb := '{}';
BEGIN
  FOR i IN 1..5 LOOP a[i] := i * i; END LOOP;
  b := a;
  a[2] := a[1] + a[5];
  a[array_length(a, 1) + 1] := 7.6;
  a := a || a[6];
  a := array_append(a, NULL);
  RAISE NOTICE '% % % % % %', a, b, cardinality(a), a[0], a[9], a[NULL];
  a[-1] := 0;
  a[10] := 1;
  RAISE NOTICE '% % %', a, array_lower(a, 1), array_upper(a, 1);
  b[2:3] := ARRAY[0, 0];
  m[2][1] := '9';
  j['k'][1] := '5';
  RAISE NOTICE '% % % % %', b, m, m[1], (SELECT sum(n) FROM unnest(a) n), j;
  BEGIN v[2] := 'abc'; EXCEPTION WHEN OTHERS THEN RAISE NOTICE '% %', SQLERRM, v; END;
  BEGIN v := v || 'abc'::varchar; EXCEPTION WHEN OTHERS THEN RAISE NOTICE '% %', SQLERRM, v; END;
  a[NULL] := 1;
END $$;
DO $$ DECLARE n int; BEGIN n[1] := 1; END $$;
CREATE DOMAIN rising AS int[] CHECK (VALUE[1] < VALUE[2]);
DO $$ DECLARE r rising := '{1,2}'; BEGIN r[2] := 5; RAISE NOTICE '%', r; r[1] := 6; END $$;

-- Arguments and results
CREATE FUNCTION shifted(s spot) RETURNS spot LANGUAGE plpgsql AS 'BEGIN IF s IS NULL THEN RETURN NULL; END IF; $1.x := s.x + 1; RETURN s; END';
SELECT shifted((1, 2)), shifted(NULL), (shifted((1, 2))).*;
CREATE FUNCTION field_x(r record) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN r.x; END';
SELECT field_x(ROW(1, 2)::spot), field_x(v) FROM (VALUES ('ex')) v(x);
CREATE FUNCTION pens() RETURNS SETOF pen LANGUAGE plpgsql AS $$
DECLARE p pen;
BEGIN
  RETURN NEXT p;
  p.id := 8; RETURN NEXT p;
  RETURN NEXT (9, ARRAY['n']);
  RETURN QUERY SELECT * FROM pen WHERE id = 1;
END $$;
SELECT * FROM pens();
SELECT pens();
CREATE FUNCTION unassigned() RETURNS SETOF spot LANGUAGE plpgsql AS 'DECLARE r record; BEGIN RETURN NEXT NULL; RETURN NEXT r; END';
SELECT unassigned();
CREATE FUNCTION anything(n int) RETURNS record LANGUAGE plpgsql AS $$
BEGIN CASE n WHEN 1 THEN RETURN (1, 'a'::text); WHEN 2 THEN RETURN NULL; ELSE RETURN 5; END CASE; END $$;
SELECT anything(1), anything(2);
SELECT * FROM anything(1) AS (a int, b text);
SELECT * FROM anything(1) AS (a int, b int);
SELECT anything(3);
CREATE FUNCTION rows_of(query text) RETURNS SETOF record LANGUAGE plpgsql AS 'BEGIN RETURN QUERY EXECUTE query; END';
SELECT * FROM rows_of('VALUES (1, 2), (3, 4)') AS (a int, b int);
SELECT * FROM rows_of('VALUES (true)') AS (a bool);
SELECT * FROM rows_of('VALUES (true)') AS (a bool, b int);
CREATE FUNCTION wrong() RETURNS spot LANGUAGE plpgsql AS 'BEGIN RETURN (1, 2); END';
SELECT wrong();

-- Types that change
CREATE FUNCTION last_pen() RETURNS text LANGUAGE plpgsql AS 'DECLARE p pen; BEGIN SELECT * INTO p FROM pen ORDER BY id DESC; RETURN p; END';
SELECT last_pen();
ALTER TABLE pen ADD COLUMN size int DEFAULT 12, DROP COLUMN tags;
SELECT last_pen();
DROP FUNCTION pens;
DROP TABLE pen;
CREATE TABLE pen AS SELECT 'new'::text AS id;
SELECT last_pen();

DO $$
DECLARE c pg_class%ROWTYPE; n pg_namespace%ROWTYPE;
BEGIN
  RAISE NOTICE '%', c.relname;
  SELECT * INTO c FROM pg_class WHERE oid = 'pen'::regclass;
  n := (7, 'seven');
  RAISE NOTICE '% % %', c.relname, c.relnatts, n;
END $$;
CREATE FUNCTION only_output(OUT r record) LANGUAGE plpgsql AS 'BEGIN r := (1, 2); END';
SELECT only_output();
