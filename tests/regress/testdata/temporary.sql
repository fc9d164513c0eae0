-- A temporary table hides a permanent one of the same name.
SELECT pg_my_temp_schema();
SET search_path = nowhere, pg_temp, public;
SELECT current_schema() LIKE 'pg_temp_%';
RESET search_path;
CREATE TABLE stall (id int PRIMARY KEY, note text);
INSERT INTO stall VALUES (1, 'permanent');
SELECT note FROM stall;
CREATE TEMP TABLE stall (id serial PRIMARY KEY, note text);
INSERT INTO stall (note) VALUES ('temporary');
SELECT note FROM stall;
SELECT note FROM public.stall;
SELECT note FROM pg_temp.stall;
SELECT relname, relkind, relpersistence FROM pg_class WHERE relnamespace = pg_my_temp_schema() ORDER BY 1;
SELECT pg_is_other_temp_schema(pg_my_temp_schema()), (current_schemas(true))[1] LIKE 'pg_temp_%', current_schemas(false);
SELECT 'stall'::regclass, 'public.stall'::regclass;
SET search_path = public, pg_temp;
SELECT note FROM stall;
SET search_path = pg_temp, public;
CREATE TABLE loft (x int);
SELECT relpersistence FROM pg_class WHERE relname = 'loft';
CREATE UNLOGGED TABLE cellar (x int);
RESET search_path;
CREATE TEMP TABLE public.wrong (x int);
CREATE TEMP TABLE nowhere.wrong (x int);
CREATE TABLE wrong (x int) ON COMMIT DROP;
ALTER TABLE loft SET LOGGED;
DROP TABLE stall;
SELECT note FROM stall;

-- Functions are found only by a qualified name.
CREATE FUNCTION pg_temp.moo() RETURNS text LANGUAGE sql AS $$ SELECT 'temporary' $$;
SELECT moo();
SELECT pg_temp.moo();
SET search_path = pg_temp;
SELECT moo();
RESET search_path;

-- Types are found by the bare name, except in a call.
CREATE DOMAIN pg_temp.heads AS int CHECK (VALUE > 0);
CREATE DOMAIN legs AS int CHECK (VALUE = 4);
SELECT 1::heads, pg_temp.heads(2), legs('4');
SELECT heads(1);
SELECT legs(3);
CREATE TABLE paddock (id int, cows heads);

-- Views, sequences and copies.
CREATE VIEW over_loft AS SELECT * FROM stall WHERE id IN (SELECT x FROM loft);
CREATE VIEW public.wrong AS SELECT * FROM loft;
CREATE TEMP VIEW over_stall AS SELECT note FROM stall;
CREATE TEMP SEQUENCE ticket;
CREATE TEMP TABLE twin AS SELECT * FROM stall;
SELECT * INTO TEMP triplet FROM twin;
CREATE INDEX ON triplet (id);
SELECT relname, relkind, relpersistence FROM pg_class WHERE relnamespace = pg_my_temp_schema() ORDER BY 1;
ALTER TABLE stall RENAME note TO remark;
SELECT * FROM over_stall;

-- ON COMMIT
CREATE TEMP TABLE trough (x int PRIMARY KEY) ON COMMIT DELETE ROWS;
INSERT INTO trough VALUES (1);
SELECT * FROM trough;
BEGIN;
INSERT INTO trough VALUES (1), (2);
DECLARE kept CURSOR WITH HOLD FOR SELECT * FROM trough;
CREATE TEMP TABLE bucket ON COMMIT DROP AS SELECT 7 AS x;
CREATE VIEW over_bucket AS SELECT * FROM bucket;
SELECT * FROM trough, over_bucket ORDER BY 1;
COMMIT;
SELECT * FROM trough;
SELECT * FROM bucket;
SELECT * FROM over_bucket;
FETCH ALL kept;
CLOSE kept;
CREATE TEMP TABLE feeder (x int REFERENCES trough);
CREATE TEMP TABLE feeder (x int REFERENCES trough) ON COMMIT DELETE ROWS;
BEGIN;
INSERT INTO trough VALUES (1);
INSERT INTO feeder VALUES (1);
COMMIT;
SELECT count(*) FROM feeder;

-- Foreign keys stay on one side.
CREATE TEMP TABLE wrong (x int REFERENCES stall);
CREATE TABLE wrong (x int REFERENCES trough);
CREATE UNLOGGED TABLE wrong (x int REFERENCES trough);

-- A read-only transaction may change them, but not make them.
BEGIN READ ONLY;
INSERT INTO loft SELECT nextval('ticket') FROM stall;
UPDATE loft SET x = x + 1;
WITH gone AS (DELETE FROM twin RETURNING id) SELECT * FROM gone;
SELECT * FROM loft FOR UPDATE;
COPY loft FROM STDIN;
5
\.
SAVEPOINT s;
WITH gone AS (DELETE FROM stall RETURNING id) INSERT INTO loft SELECT * FROM gone;
ROLLBACK TO s;
SELECT * FROM loft, stall FOR UPDATE;
ROLLBACK TO s;
CREATE TEMP TABLE wrong (x int);
ROLLBACK TO s;
COMMIT;
BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY;
UPDATE loft SET x = x + 1;
COMMIT;
BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY DEFERRABLE;
UPDATE loft SET x = x + 1;
COMMIT;
SELECT * FROM loft ORDER BY 1;

-- DISCARD is transactional.
BEGIN;
DISCARD TEMP;
SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema();
ROLLBACK;
SELECT count(*) FROM loft;
DISCARD ALL;
SELECT * FROM paddock;
SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema();
SELECT pg_temp.moo();
