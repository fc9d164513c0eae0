CREATE TABLE calf (outer_one int);
CREATE FUNCTION noop() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE SCHEMA "The Barn" AUTHORIZATION CURRENT_USER
  CREATE TRIGGER watch BEFORE INSERT ON calf FOR EACH ROW EXECUTE FUNCTION noop()
  CREATE INDEX ON calf (id)
  CREATE VIEW ids AS SELECT id FROM calf
  CREATE TABLE "The Barn".calf (id int DEFAULT nextval('counter'))
  CREATE SEQUENCE counter;
SHOW search_path;
INSERT INTO "The Barn".ids DEFAULT VALUES RETURNING id;
SELECT relname, relkind FROM pg_class WHERE relnamespace = '"The Barn"'::regnamespace ORDER BY oid;
CREATE SCHEMA wrong CREATE TABLE public.t ();
CREATE SCHEMA wrong CREATE TEMP TABLE t ();
CREATE SCHEMA wrong CREATE TABLE t () CREATE VIEW v AS SELECT nothing FROM t;
CREATE SCHEMA IF NOT EXISTS wrong CREATE TABLE t ();
CREATE SCHEMA wrong AUTHORIZATION nobody;
SELECT current_schema, to_regnamespace('wrong'), to_regclass('wrong.t');
SELECT 'wrong.t'::text::regclass;
SELECT 'wrong.t'::regclass;
SELECT pg_get_serial_sequence('wrong.t', 'a');
