CREATE ROLE ow_ann;
CREATE ROLE ow_bob;
CREATE ROLE ow_heir IN ROLE ow_ann;
CREATE SCHEMA farm;
GRANT ALL ON SCHEMA farm TO ow_ann, ow_bob;
SET search_path = farm;
SET ROLE ow_ann;
CREATE TABLE cow (id serial PRIMARY KEY, a int, b int CHECK (b > 0));
CREATE INDEX cow_a ON cow (a);
CREATE STATISTICS cow_ab ON a, b FROM cow;
CREATE VIEW cows AS SELECT a FROM cow;
CREATE MATERIALIZED VIEW tally AS SELECT count(*) FROM cow;
CREATE TABLE herd (a int) PARTITION BY LIST (a);
CREATE SEQUENCE tags;
CREATE TYPE mood AS ENUM ('calm');
CREATE TYPE pair AS (x int);
CREATE DOMAIN weight AS int;
CREATE COLLATION plain FROM "C";
CREATE FUNCTION moo() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER moo BEFORE INSERT ON cow FOR EACH ROW EXECUTE FUNCTION moo();
RESET ROLE;
CREATE VIEW public.owners AS
SELECT relname AS name, relowner::regrole FROM pg_class WHERE relnamespace = 'farm'::regnamespace
UNION SELECT typname, typowner FROM pg_type WHERE typnamespace = 'farm'::regnamespace AND typelem = 0
UNION SELECT proname, proowner FROM pg_proc WHERE pronamespace = 'farm'::regnamespace
UNION SELECT collname, collowner FROM pg_collation WHERE collnamespace = 'farm'::regnamespace
UNION SELECT stxname, stxowner FROM pg_statistic_ext ORDER BY 1;
TABLE public.owners;

-- A stranger
SET ROLE ow_bob;
ALTER TABLE cow ADD c int;
ALTER TABLE cow RENAME TO bull;
ALTER TABLE cow RENAME a TO z;
ALTER TABLE cow SET SCHEMA public;
ALTER TABLE cow OWNER TO ow_bob;
ALTER TABLE cow DISABLE TRIGGER moo;
ALTER TRIGGER moo ON cow RENAME TO low;
DROP TRIGGER moo ON cow;
ALTER INDEX cow_a RENAME TO cow_z;
DROP INDEX cow_a;
DROP INDEX CONCURRENTLY cow_a;
CREATE INDEX ON cow (b);
CREATE STATISTICS more ON a, b FROM cow;
ALTER STATISTICS cow_ab SET STATISTICS 5;
DROP STATISTICS cow_ab;
REINDEX TABLE cow;
REINDEX INDEX cow_a;
REINDEX SCHEMA farm;
CLUSTER cow USING cow_a;
VACUUM cow;
ANALYZE cow;
DROP TABLE cow;
COMMENT ON TABLE cow IS 'x';
COMMENT ON COLUMN cow.a IS 'x';
COMMENT ON TYPE int4 IS 'x';
COMMENT ON SCHEMA farm IS 'x';
CREATE OR REPLACE VIEW cows AS SELECT 1 AS a;
REFRESH MATERIALIZED VIEW tally;
CREATE TABLE pen PARTITION OF herd DEFAULT;
ALTER SEQUENCE tags RESTART;
CREATE SEQUENCE theirs OWNED BY cow.a;
ALTER TYPE mood ADD VALUE 'cross';
ALTER TYPE mood RENAME TO temper;
DROP TYPE mood;
DROP TYPE pair;
ALTER DOMAIN weight SET NOT NULL;
ALTER COLLATION plain RENAME TO fancy;
DROP COLLATION plain;
CREATE OR REPLACE FUNCTION moo() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
ALTER FUNCTION moo() SECURITY DEFINER;
DROP FUNCTION moo();
ALTER SCHEMA farm RENAME TO ranch;
DROP SCHEMA farm CASCADE;
DROP EXTENSION plpgsql;
DROP ACCESS METHOD btree;
CREATE DATABASE ow_never;
ALTER DATABASE template1 CONNECTION LIMIT 1;
ALTER DATABASE template1 OWNER TO ow_bob;
DROP DATABASE template0;
REASSIGN OWNED BY ow_ann TO ow_bob;
DROP OWNED BY ow_ann;
CREATE TABLE stray (a int);
SET ROLE ow_ann;
ALTER TABLE herd ATTACH PARTITION stray DEFAULT;

-- A member acts as the owner, and replaces without taking over.
SET ROLE ow_heir;
CREATE OR REPLACE VIEW cows AS SELECT a, b FROM cow;
CREATE OR REPLACE FUNCTION moo() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
ALTER TABLE cow ADD n serial;
CREATE INDEX cow_b ON cow (b);
ALTER TABLE cow OWNER TO ow_bob;
ALTER TABLE cow SET SCHEMA public;
ALTER SEQUENCE tags OWNER TO ow_heir;
ALTER TYPE mood OWNER TO CURRENT_USER;
RESET ROLE;
TABLE public.owners;

-- Giving away
ALTER INDEX cow_a OWNER TO ow_bob;
ALTER SEQUENCE cow_id_seq OWNER TO ow_bob;
ALTER TABLE cow OWNER TO ow_missing;
ALTER TABLE cow OWNER TO ow_bob, ADD m int;
ALTER TYPE pair OWNER TO ow_bob;
ALTER DOMAIN weight OWNER TO ow_bob;
ALTER FUNCTION moo OWNER TO ow_bob;
ALTER COLLATION plain OWNER TO ow_bob;
ALTER STATISTICS cow_ab OWNER TO ow_bob;
TABLE public.owners;

-- The owner of a schema may drop, but not alter, what is in it.
ALTER SCHEMA farm OWNER TO ow_bob;
SET ROLE ow_bob;
ALTER VIEW cows RENAME TO herds;
DROP VIEW cows;
RESET ROLE;

DROP ROLE ow_heir;
REASSIGN OWNED BY postgres TO ow_ann;
REASSIGN OWNED BY ow_heir, ow_bob TO ow_ann;
TABLE public.owners;
DROP ROLE ow_heir;
DROP VIEW public.owners;
DROP ROLE ow_ann;
DROP OWNED BY ow_ann, ow_bob CASCADE;
DROP ROLE ow_ann, ow_bob;
