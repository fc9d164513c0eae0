CREATE TABLESPACE regress_barn LOCATION '';
CREATE TABLESPACE regress_barn LOCATION 'barn';
CREATE TABLESPACE regress_barn LOCATION '/it''s';
CREATE TABLESPACE regress_barn LOCATION '/no/such/barn';
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE pg_barn LOCATION '';
CREATE TABLESPACE regress_barn LOCATION '' WITH (fillfactor = 50);
BEGIN;
CREATE TABLESPACE regress_barn LOCATION '';
ROLLBACK;
CREATE ROLE regress_barn_hand;
CREATE TABLESPACE regress_barn LOCATION '' WITH (random_page_cost = 2.5);
CREATE TABLESPACE regress_barn LOCATION '';
CREATE TABLESPACE regress_hut OWNER regress_barn_hand LOCATION '';
ALTER TABLESPACE regress_hut RENAME TO regress_barn;
ALTER TABLESPACE regress_hut RENAME TO regress_shed;
ALTER TABLESPACE regress_barn SET (seq_page_cost = 1.5, effective_io_concurrency = 4);
ALTER TABLESPACE regress_barn RESET (random_page_cost);
ALTER TABLESPACE regress_hut RESET (random_page_cost);
COMMENT ON TABLESPACE regress_barn IS 'red';
SELECT spcname, spcowner::regrole, spcacl, spcoptions, shobj_description(oid, 'pg_tablespace'),
    replace(pg_tablespace_location(oid), oid::text, 'N') FROM pg_tablespace
    WHERE spcname IN ('pg_default', 'pg_global', 'regress_barn', 'regress_shed') ORDER BY 1;
CREATE VIEW placed AS SELECT relname, spcname FROM pg_class c LEFT JOIN pg_tablespace t ON t.oid = reltablespace
    WHERE relnamespace IN ('public'::regnamespace, pg_my_temp_schema()) AND relkind <> 'v' ORDER BY 1;

-- Every way to put something there.
CREATE TABLE calf (id int PRIMARY KEY USING INDEX TABLESPACE regress_shed, name text UNIQUE) TABLESPACE regress_barn;
INSERT INTO calf SELECT i, 'calf ' || i FROM generate_series(1, 3000) i;
CREATE INDEX calf_hash ON calf USING hash (name) TABLESPACE regress_barn;
CREATE TABLE twin TABLESPACE regress_shed AS TABLE calf;
CREATE MATERIALIZED VIEW tally TABLESPACE regress_barn AS SELECT count(*) FROM calf;
CREATE TABLE alike (LIKE calf INCLUDING INDEXES) TABLESPACE pg_default;
CREATE TABLE bad (a int) TABLESPACE pg_global;
CREATE INDEX ON calf (id) TABLESPACE regress_none;
TABLE placed;
SELECT tablespace FROM pg_tables WHERE tablename = 'calf' UNION ALL SELECT tablespace FROM pg_indexes WHERE indexname = 'calf_pkey'
    UNION ALL SELECT tablespace FROM pg_matviews WHERE matviewname = 'tally';
SELECT pg_tablespace_size('regress_barn') > 30000, (SELECT count(*) FROM pg_tablespace t, pg_tablespace_databases(t.oid) WHERE spcname = 'regress_barn');
SELECT pg_tablespace_size('regress_none');
DROP TABLESPACE regress_barn;
DROP TABLE alike;

-- Moving, and what leaves things where they are.
BEGIN;
ALTER TABLE calf SET TABLESPACE regress_shed;
UPDATE calf SET name = upper(name) WHERE id < 10;
ROLLBACK;
ALTER TABLE twin SET TABLESPACE regress_barn, SET TABLESPACE regress_shed;
ALTER TABLE twin ALTER id TYPE bigint, SET TABLESPACE regress_barn;
ALTER INDEX calf_hash SET TABLESPACE pg_default;
ALTER MATERIALIZED VIEW tally SET TABLESPACE regress_shed;
ALTER VIEW placed SET TABLESPACE regress_shed;
REFRESH MATERIALIZED VIEW tally;
VACUUM FULL calf;
REINDEX (TABLESPACE regress_barn) INDEX calf_name_key;
REINDEX (TABLESPACE regress_barn, CONCURRENTLY) INDEX calf_pkey;
TABLE placed;
SELECT count(*), sum(id), (SELECT id FROM calf WHERE name = 'calf 7'), (SELECT sum(id) FROM twin) FROM calf;
ALTER TABLE ALL IN TABLESPACE regress_barn OWNED BY regress_barn_hand SET TABLESPACE regress_shed;
ALTER TABLE ALL IN TABLESPACE regress_barn SET TABLESPACE pg_global;
ALTER TABLE ALL IN TABLESPACE regress_barn SET TABLESPACE regress_shed;
ALTER INDEX ALL IN TABLESPACE regress_barn SET TABLESPACE pg_default NOWAIT;
ALTER MATERIALIZED VIEW ALL IN TABLESPACE regress_shed SET TABLESPACE pg_default;
TABLE placed;
DROP TABLE calf, twin CASCADE;

-- Settings and partitions.
SET default_tablespace = regress_none;
SET temp_tablespaces = regress_none;
SET default_tablespace = regress_barn;
SET temp_tablespaces = regress_shed;
CREATE TABLE herd (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TEMP TABLE passing (id int UNIQUE);
RESET default_tablespace;
RESET temp_tablespaces;
CREATE TABLE bad (id int) PARTITION BY LIST (id) TABLESPACE pg_default;
CREATE TABLE herd_1 PARTITION OF herd FOR VALUES IN (1);
CREATE TABLE herd_2 PARTITION OF herd FOR VALUES IN (2) TABLESPACE pg_default;
ALTER TABLE herd SET TABLESPACE regress_shed;
CREATE TABLE herd_3 PARTITION OF herd FOR VALUES IN (3);
TABLE placed;
DROP TABLESPACE regress_shed;
DROP TABLE herd, passing;

-- Privileges.
GRANT CREATE ON SCHEMA public TO regress_barn_hand;
SET ROLE regress_barn_hand;
CREATE TABLESPACE regress_own LOCATION '';
CREATE TABLE own (a int) TABLESPACE regress_barn;
CREATE TABLE own (a int) TABLESPACE regress_shed;
ALTER TABLE own SET TABLESPACE regress_barn;
SET temp_tablespaces = regress_barn;
SELECT pg_tablespace_size('regress_barn');
ALTER TABLESPACE regress_barn RENAME TO regress_mine;
ALTER TABLESPACE regress_barn OWNER TO regress_barn_hand;
COMMENT ON TABLESPACE regress_barn IS 'mine';
DROP TABLESPACE regress_barn;
ALTER TABLESPACE regress_shed SET (seq_page_cost = 2);
RESET ROLE;
GRANT USAGE ON TABLESPACE regress_barn TO regress_barn_hand;
GRANT ALL ON TABLESPACE regress_barn TO regress_barn_hand;
SELECT spcacl, has_tablespace_privilege('regress_barn_hand', oid, 'create') FROM pg_tablespace WHERE spcname = 'regress_barn';
SET ROLE regress_barn_hand;
ALTER TABLE ALL IN TABLESPACE regress_shed SET TABLESPACE regress_barn;
RESET ROLE;
DROP TABLE own;
DROP ROLE regress_barn_hand;
REASSIGN OWNED BY regress_barn_hand TO CURRENT_USER;
DROP OWNED BY regress_barn_hand;
DROP ROLE regress_barn_hand;

-- Databases.
CREATE DATABASE regress_barn_one TABLESPACE regress_barn;
CREATE DATABASE regress_barn_two TEMPLATE regress_barn_one;
DROP TABLESPACE regress_barn;
BEGIN;
ALTER DATABASE regress_barn_one SET TABLESPACE regress_shed;
ROLLBACK;
ALTER DATABASE regress_barn_one SET TABLESPACE regress_shed;
SELECT datname, spcname FROM pg_database d JOIN pg_tablespace t ON t.oid = dattablespace WHERE datname LIKE 'regress_barn%' ORDER BY 1;
ALTER DATABASE regress_barn_two SET TABLESPACE pg_default;
DROP TABLESPACE regress_barn;
DROP DATABASE regress_barn_one;
DROP DATABASE regress_barn_two;
DROP TABLESPACE regress_shed;
DROP TABLESPACE regress_shed;
DROP TABLESPACE IF EXISTS regress_shed;
DROP TABLESPACE pg_default;
