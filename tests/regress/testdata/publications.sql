-- Publications: what they may list, and what the catalogs then say.
SET client_min_messages = error;
CREATE SCHEMA barn;
CREATE TABLE calf (id int PRIMARY KEY, name text, weight numeric, twice int GENERATED ALWAYS AS (id * 2) STORED, tags int[]);
CREATE TABLE barn.stall (n int, m int);
CREATE TABLE herd (id int, kind text, note text, PRIMARY KEY (id, kind)) PARTITION BY LIST (kind);
CREATE TABLE herd_a (note text, kind text NOT NULL, id int NOT NULL);
ALTER TABLE herd ATTACH PARTITION herd_a FOR VALUES IN ('a');
CREATE TABLE barn.herd_b PARTITION OF herd FOR VALUES IN ('b');
CREATE UNLOGGED TABLE scratch (n int);
CREATE TEMP TABLE passing (n int);
CREATE VIEW seen AS SELECT 1 AS n;
CREATE SEQUENCE counter;
CREATE TYPE mood AS ENUM ('calm', 'wild');
CREATE TABLE temper (m mood, s text);
CREATE FUNCTION heavy(numeric) RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT $1 > 9';
CREATE PUBLICATION nothing;
CREATE PUBLICATION nothing;
CREATE PUBLICATION everything FOR ALL TABLES WITH (publish = 'insert, TRUNCATE');
CREATE PUBLICATION some_calves FOR TABLE calf (name, id) WHERE (id > 3 AND name LIKE 'M%'), ONLY barn.stall;
CREATE PUBLICATION barns FOR TABLES IN SCHEMA barn, barn, TABLE barn.stall WHERE (n > 1);
CREATE PUBLICATION leaves FOR TABLE herd, herd_a WHERE (id < 5);
CREATE PUBLICATION roots FOR TABLE herd (id, kind) WHERE (id IN (1, 2)), herd_a WITH (publish_via_partition_root);
SELECT pubname, puballtables, pubinsert, pubupdate, pubdelete, pubtruncate, pubviaroot FROM pg_publication ORDER BY 1;
SELECT * FROM pg_publication_tables ORDER BY 1, 2, 3;
SELECT pg_describe_object(tableoid, oid, 0), prattrs, pg_get_expr(prqual, prrelid) FROM pg_publication_rel ORDER BY 1;
SELECT pg_describe_object(tableoid, oid, 0) FROM pg_publication_namespace;
SELECT relid::regclass::text, attrs, pg_get_expr(qual, relid) FROM pg_get_publication_tables('leaves', 'roots') ORDER BY 1;
SELECT * FROM pg_get_publication_tables('nobody');
SELECT relname, pg_relation_is_publishable(oid), pg_get_replica_identity_index(oid) FROM pg_class
  WHERE relname IN ('calf', 'herd', 'scratch', 'passing', 'seen', 'stall') ORDER BY 1;
SELECT pg_describe_object(refclassid, refobjid, refobjsubid), deptype FROM pg_depend
  WHERE objid = (SELECT oid FROM pg_publication_rel WHERE prrelid = 'calf'::regclass) GROUP BY 1, 2 ORDER BY 1, 2;

-- What subscribers of versions 16 and 18 ask.
SELECT t.pubname FROM pg_catalog.pg_publication t WHERE t.pubname IN ('roots', 'nobody');
SELECT DISTINCT n.nspname, c.relname, gpt.attrs FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN (SELECT (pg_get_publication_tables(VARIADIC array_agg(pubname::text))).* FROM pg_publication WHERE pubname IN ('roots', 'some_calves')) AS gpt
  ON gpt.relid = c.oid ORDER BY 1, 2;
SELECT DISTINCT (CASE WHEN (array_length(gpt.attrs, 1) = c.relnatts) THEN NULL ELSE gpt.attrs END)
  FROM pg_publication p, LATERAL pg_get_publication_tables(p.pubname) gpt, pg_class c
  WHERE gpt.relid = 'calf'::regclass AND c.oid = gpt.relid AND p.pubname IN ('some_calves');
SELECT a.attnum, a.attname, a.atttypid, a.attnum = ANY(i.indkey) FROM pg_catalog.pg_attribute a
  LEFT JOIN pg_catalog.pg_index i ON (i.indexrelid = pg_get_replica_identity_index('calf'::regclass::oid::int))
  WHERE a.attnum > 0::pg_catalog.int2 AND NOT a.attisdropped AND a.attgenerated = '' AND a.attrelid = 'calf'::regclass ORDER BY a.attnum;
SELECT DISTINCT pg_get_expr(gpt.qual, gpt.relid) FROM pg_publication p, LATERAL pg_get_publication_tables(p.pubname) gpt
  WHERE gpt.relid = 'calf'::regclass AND p.pubname IN ('some_calves', 'everything') ORDER BY 1;

-- Refusals.
CREATE PUBLICATION bad WITH (colour = 'red');
CREATE PUBLICATION bad WITH (publish = 'select');
CREATE PUBLICATION bad WITH (publish = 'insert,');
CREATE PUBLICATION bad WITH (publish);
CREATE PUBLICATION bad WITH (publish = '', publish = 'insert');
CREATE PUBLICATION bad WITH (publish_via_partition_root = 2);
CREATE PUBLICATION bad FOR TABLE scratch;
CREATE PUBLICATION bad FOR TABLE passing;
CREATE PUBLICATION bad FOR TABLE seen;
CREATE PUBLICATION bad FOR TABLE counter;
CREATE PUBLICATION bad FOR TABLE calf_pkey;
CREATE PUBLICATION bad FOR TABLE pg_class;
CREATE PUBLICATION bad FOR TABLE nowhere;
CREATE PUBLICATION bad FOR TABLES IN SCHEMA pg_catalog;
CREATE PUBLICATION bad FOR TABLES IN SCHEMA nowhere;
CREATE PUBLICATION bad FOR TABLES IN SCHEMA barn WHERE (n > 1);
CREATE PUBLICATION bad FOR TABLES IN SCHEMA barn (n);
CREATE PUBLICATION bad FOR calf;
CREATE PUBLICATION bad FOR TABLE calf, CURRENT_SCHEMA;
CREATE PUBLICATION bad FOR TABLE calf (id, id);
CREATE PUBLICATION bad FOR TABLE calf (twice);
CREATE PUBLICATION bad FOR TABLE calf (ctid);
CREATE PUBLICATION bad FOR TABLE calf (horns);
CREATE PUBLICATION bad FOR TABLE calf (id), calf;
CREATE PUBLICATION bad FOR TABLE calf, calf WHERE (true);
CREATE PUBLICATION bad FOR TABLE calf (id), TABLES IN SCHEMA barn;
CREATE PUBLICATION bad FOR TABLE herd (id);
CREATE PUBLICATION bad FOR TABLE herd WHERE (id > 1);
CREATE PUBLICATION bad FOR TABLE calf WHERE (id);
CREATE PUBLICATION bad FOR TABLE calf WHERE (heavy(weight));
CREATE PUBLICATION bad FOR TABLE calf WHERE (random() > 0.5);
CREATE PUBLICATION bad FOR TABLE calf WHERE (name = current_user);
CREATE PUBLICATION bad FOR TABLE calf WHERE (id IN (SELECT 1));
CREATE PUBLICATION bad FOR TABLE calf WHERE (sum(id) > 1);
CREATE PUBLICATION bad FOR TABLE calf WHERE (generate_series(1, id) > 1);
CREATE PUBLICATION bad FOR TABLE calf WHERE (xmin = '1');
CREATE PUBLICATION bad FOR TABLE calf WHERE (calf IS NULL);
CREATE PUBLICATION bad FOR TABLE calf WHERE (tags[1] = 1);
CREATE PUBLICATION bad FOR TABLE calf WHERE (name::int = 1);
CREATE PUBLICATION bad FOR TABLE temper WHERE (m = 'calm');
CREATE PUBLICATION fine FOR TABLE calf WHERE (coalesce(nullif(id, 1), greatest(id, 2)) = ANY (ARRAY[1, 2]) OR (id, name) < (1, 'a' COLLATE "C")
  OR CASE id WHEN 1 THEN weight IS NULL END IS TRUE OR ROW(id, 2) IS NULL OR id IS DISTINCT FROM 3), TABLES IN SCHEMA CURRENT_SCHEMA;
DROP PUBLICATION fine;

-- Altering.
ALTER PUBLICATION nobody ADD TABLE calf;
ALTER PUBLICATION everything ADD TABLE calf;
ALTER PUBLICATION everything DROP TABLES IN SCHEMA barn;
ALTER PUBLICATION some_calves ADD TABLE calf;
ALTER PUBLICATION some_calves ADD TABLES IN SCHEMA barn;
ALTER PUBLICATION some_calves DROP TABLE herd;
ALTER PUBLICATION some_calves DROP TABLE calf (id);
ALTER PUBLICATION some_calves DROP TABLE calf WHERE (true);
ALTER PUBLICATION some_calves DROP TABLES IN SCHEMA barn;
ALTER PUBLICATION barns ADD TABLES IN SCHEMA barn;
ALTER PUBLICATION barns ADD TABLE calf (id);
ALTER PUBLICATION roots SET (publish_via_partition_root = false);
ALTER PUBLICATION barns SET TABLE temper (s);
ALTER PUBLICATION nothing ADD TABLES IN SCHEMA barn, TABLE temper;
ALTER PUBLICATION nothing DROP TABLE temper;
ALTER PUBLICATION nothing RENAME TO barns;
ALTER PUBLICATION nothing RENAME TO something;
ALTER PUBLICATION something SET (publish = '');
COMMENT ON PUBLICATION something IS 'of little use';
SELECT pubname, pubinsert, obj_description(oid, 'pg_publication') FROM pg_publication WHERE pubname = 'something';
ALTER TABLE calf RENAME name TO called;
ALTER TABLE calf RENAME TO heifer;
ALTER SCHEMA barn RENAME TO shed;
SELECT * FROM pg_publication_tables WHERE pubname IN ('barns', 'something', 'some_calves') ORDER BY 1, 2, 3;
ALTER TABLE heifer SET UNLOGGED;
ALTER TABLE heifer ALTER called TYPE varchar(9);
ALTER TABLE heifer DROP called;
ALTER TABLE heifer DROP called CASCADE;
DROP SCHEMA shed CASCADE;
DROP PUBLICATION IF EXISTS nobody, leaves;
SELECT pubname, tablename FROM pg_publication_tables WHERE pubname <> 'everything' ORDER BY 1, 2;
SELECT count(*) FROM pg_publication_namespace;
DROP PUBLICATION barns, something, some_calves, roots, everything;

-- Replica identity.
CREATE TABLE keyless (a int NOT NULL, b int, c int);
CREATE PUBLICATION p FOR TABLE keyless;
UPDATE keyless SET b = 1;
DELETE FROM keyless WHERE false;
MERGE INTO keyless USING (SELECT 1) s ON true WHEN MATCHED THEN DELETE;
INSERT INTO keyless VALUES (1, 1, 1);
CREATE UNIQUE INDEX keyless_a ON keyless (a);
INSERT INTO keyless VALUES (1) ON CONFLICT DO NOTHING;
INSERT INTO keyless VALUES (2) ON CONFLICT (a) DO UPDATE SET b = 2;
PREPARE change AS UPDATE keyless SET b = 2;
ALTER PUBLICATION p SET (publish = 'delete');
EXECUTE change;
ALTER PUBLICATION p SET (publish = 'update, delete');
EXECUTE change;
ALTER TABLE keyless REPLICA IDENTITY USING INDEX keyless_a;
EXECUTE change;
ALTER PUBLICATION p SET TABLE keyless WHERE (b > 0);
EXECUTE change;
ALTER TABLE keyless REPLICA IDENTITY FULL;
EXECUTE change;
ALTER PUBLICATION p SET TABLE keyless (a, b, c);
DELETE FROM keyless;
ALTER TABLE keyless REPLICA IDENTITY USING INDEX keyless_a;
EXECUTE change;
ALTER PUBLICATION p SET TABLE keyless (b);
EXECUTE change;
ALTER PUBLICATION p SET TABLE keyless;
DROP INDEX keyless_a;
EXECUTE change;
ALTER TABLE keyless ADD FOREIGN KEY (a) REFERENCES heifer ON DELETE CASCADE NOT VALID;
INSERT INTO heifer (id) VALUES (1);
DELETE FROM heifer;
CREATE TABLE herd_c PARTITION OF herd FOR VALUES IN ('c');
ALTER TABLE herd_c REPLICA IDENTITY NOTHING;
ALTER PUBLICATION p SET TABLE herd;
UPDATE herd SET note = '';
UPDATE herd SET note = '' WHERE kind = 'a';
DELETE FROM herd WHERE kind = 'c';
ALTER PUBLICATION p SET (publish_via_partition_root);
ALTER PUBLICATION p SET TABLE herd (id, kind) WHERE (id > 1);
UPDATE herd_a SET note = '';
ALTER PUBLICATION p SET TABLE herd WHERE (note > '');
UPDATE herd_a SET note = '';

-- Privileges.
CREATE ROLE regress_publisher;
CREATE ROLE regress_heir;
SET ROLE regress_publisher;
ALTER PUBLICATION p SET (publish = '');
DROP PUBLICATION p;
RESET ROLE;
DO $$BEGIN EXECUTE format('GRANT CREATE ON DATABASE %I TO regress_publisher, regress_heir', current_database()); END$$;
ALTER TABLE temper OWNER TO regress_publisher;
CREATE PUBLICATION whole FOR ALL TABLES;
ALTER PUBLICATION whole OWNER TO regress_publisher;
SET ROLE regress_publisher;
CREATE PUBLICATION own FOR ALL TABLES;
CREATE PUBLICATION own FOR TABLES IN SCHEMA public;
CREATE PUBLICATION own FOR TABLE heifer;
CREATE PUBLICATION own FOR TABLE temper;
ALTER PUBLICATION own ADD TABLES IN SCHEMA public;
ALTER PUBLICATION own OWNER TO regress_heir;
RESET ROLE;
GRANT regress_heir TO regress_publisher;
SET ROLE regress_publisher;
ALTER PUBLICATION whole OWNER TO regress_heir;
ALTER PUBLICATION own OWNER TO regress_heir;
RESET ROLE;
DROP ROLE regress_heir;
REASSIGN OWNED BY regress_heir TO regress_publisher;
DROP OWNED BY regress_publisher, regress_heir;
DROP ROLE regress_publisher, regress_heir;
SELECT pubname FROM pg_publication;
