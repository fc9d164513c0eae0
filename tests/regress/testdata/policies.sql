CREATE ROLE po_owner;
CREATE ROLE po_hands;
CREATE ROLE po_ann IN ROLE po_hands;
CREATE ROLE po_bob;
GRANT ALL ON SCHEMA public TO PUBLIC;
SET ROLE po_owner;
CREATE TABLE cow (id int PRIMARY KEY, keeper name, barn int, milk numeric CHECK (milk >= 0));
CREATE TABLE barn (id int PRIMARY KEY, open bool);
INSERT INTO barn VALUES (1, true), (2, false);
INSERT INTO cow VALUES (1, 'po_ann', 1, 10), (2, 'po_bob', 1, 1e400), (3, 'po_ann', 2, 30), (4, 'po_bob', 2, 0);
GRANT ALL ON cow, barn TO PUBLIC;
CREATE FUNCTION peek(text) RETURNS bool LANGUAGE plpgsql COST 0.0001 AS $$BEGIN RAISE NOTICE 'saw %', $1; RETURN true; END$$;
CREATE FUNCTION herd() RETURNS SETOF int LANGUAGE sql STABLE AS 'SELECT id FROM cow';
CREATE FUNCTION counted() RETURNS bigint LANGUAGE plpgsql AS $$BEGIN RETURN (SELECT count(*) FROM cow); END$$;
CREATE FUNCTION tallied() RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE AS 'SELECT count(*) FROM cow';
PREPARE seen AS SELECT (SELECT array_agg(id ORDER BY id) FROM cow), (SELECT sum(h) FROM herd() h), counted(), tallied(), row_security_active('cow');
ALTER TABLE cow ENABLE ROW LEVEL SECURITY;
EXECUTE seen;

-- With no policy, nothing is allowed.
SET ROLE po_ann;
EXECUTE seen;
INSERT INTO cow VALUES (9, 'po_ann', 1, 1);
UPDATE cow SET milk = 1;
DELETE FROM cow;
CREATE POLICY mine ON cow USING (true);

-- Definitions
SET ROLE po_owner;
CREATE POLICY own ON cow USING (keeper = current_user);
CREATE POLICY own ON cow USING (true);
CREATE POLICY bad ON cow FOR SELECT WITH CHECK (true);
CREATE POLICY bad ON cow FOR INSERT USING (true);
CREATE POLICY bad ON cow USING (id);
CREATE POLICY bad ON cow USING (max(id) > 0);
CREATE POLICY bad ON cow TO po_nobody USING (true);
ALTER POLICY bad ON cow USING (true);
DROP POLICY bad ON cow;
DROP POLICY IF EXISTS bad ON cow;
COMMENT ON POLICY own ON cow IS 'each their own';
SELECT obj_description(oid, 'pg_policy'), pg_describe_object(tableoid, oid, 0), polcmd, polroles, pg_get_expr(polqual, polrelid, true) FROM pg_policy;

-- Cached plans and functions follow the role and the setting.
SET ROLE po_ann;
EXECUTE seen;
SET ROLE po_bob;
EXECUTE seen;
SET row_security = off;
EXECUTE seen;
SELECT counted();
COPY cow TO STDOUT;
CREATE VIEW defined AS TABLE cow;
DROP VIEW defined;
RESET row_security;

-- Only leakproof conditions come first.
SET ROLE po_ann;
SELECT id FROM cow WHERE peek(keeper) ORDER BY id;
SELECT id FROM cow WHERE 1 / milk > 0 ORDER BY id;
SELECT id FROM cow WHERE milk > 0::float8 ORDER BY id;
SELECT c.n, b.id FROM barn b LEFT JOIN cow c (n) ON c.barn = b.id AND peek(c.keeper) WHERE b.id = 1;
SELECT cow FROM cow WHERE id IN (1, 2);
COPY cow TO STDOUT;

-- New rows, before any constraint, and errors without values.
INSERT INTO cow VALUES (2, 'po_bob', 1, -1);
INSERT INTO cow VALUES (2, 'po_ann', 1, 1);
INSERT INTO cow VALUES (5, 'po_ann', 1, 1) RETURNING *;
UPDATE cow SET keeper = 'po_bob' WHERE id = 5;
UPDATE cow SET milk = milk + 1;
DELETE FROM cow WHERE id IN (4, 5) RETURNING id;
INSERT INTO cow VALUES (2, 'po_bob') ON CONFLICT DO NOTHING;
INSERT INTO cow VALUES (2, 'po_ann') ON CONFLICT DO NOTHING;
INSERT INTO cow VALUES (2, 'po_ann') ON CONFLICT (id) DO UPDATE SET keeper = 'po_ann';
INSERT INTO cow VALUES (2, 'po_ann') ON CONFLICT (id) DO UPDATE SET keeper = 'po_ann' WHERE false;
INSERT INTO cow VALUES (1, 'po_ann') ON CONFLICT (id) DO UPDATE SET keeper = 'po_bob';
INSERT INTO cow VALUES (1, 'po_ann') ON CONFLICT (id) DO UPDATE SET milk = 12 RETURNING *;

-- Restrictive policies, membership and subqueries
SET ROLE po_owner;
CREATE POLICY opened ON cow AS RESTRICTIVE TO po_hands USING (EXISTS (SELECT FROM barn WHERE barn.id = cow.barn AND open));
SET ROLE po_ann;
EXECUTE seen;
INSERT INTO cow VALUES (6, 'po_ann', 2, 1);
UPDATE cow SET barn = 2;
UPDATE cow SET milk = 13 RETURNING *;
SET ROLE po_bob;
EXECUTE seen;

-- A policy for each command
SET ROLE po_owner;
CREATE TABLE note (id int PRIMARY KEY, level int);
INSERT INTO note SELECT g, g FROM generate_series(1, 6) g;
GRANT ALL ON note TO PUBLIC;
ALTER TABLE note ENABLE ROW LEVEL SECURITY;
CREATE POLICY r ON note FOR SELECT USING (level < 5);
CREATE POLICY a ON note FOR INSERT WITH CHECK (level < 10);
CREATE POLICY w ON note FOR UPDATE USING (id % 2 = 0) WITH CHECK (level <> 0);
CREATE POLICY d ON note FOR DELETE USING (id > 3);
SET ROLE po_bob;
SELECT id FROM note ORDER BY id FOR UPDATE;
BEGIN;
UPDATE note SET level = 7;
DELETE FROM note;
ROLLBACK;
UPDATE note SET level = 7 WHERE id = 2;
UPDATE note SET level = level;
INSERT INTO note VALUES (7, 7) RETURNING id;
INSERT INTO note VALUES (7, 7);
MERGE INTO note USING (VALUES (1)) s (n) ON id = n WHEN MATCHED THEN UPDATE SET level = 1;
MERGE INTO note USING (VALUES (2)) s (n) ON id = n WHEN MATCHED THEN UPDATE SET level = 0;
MERGE INTO note USING (VALUES (2)) s (n) ON id = n WHEN MATCHED THEN DELETE;
MERGE INTO note USING (VALUES (20)) s (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, n);
MERGE INTO note USING (VALUES (1), (2), (4), (8)) s (n) ON id = n WHEN MATCHED AND n = 2 THEN UPDATE SET level = 1
  WHEN MATCHED AND n = 4 THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (n, 0);
WITH gone AS (DELETE FROM note RETURNING id) SELECT * FROM gone;

-- Views act as their owner, unless they are the invoker's.
CREATE VIEW bobs AS SELECT id, level FROM note;
SET ROLE po_owner;
CREATE VIEW owners AS SELECT id FROM note;
CREATE VIEW invokers WITH (security_invoker) AS SELECT id FROM note;
GRANT SELECT ON owners, invokers TO PUBLIC;
SET ROLE po_ann;
SELECT (SELECT count(*) FROM owners), (SELECT count(*) FROM invokers);
RESET ROLE;
SELECT count(*) FROM bobs;
INSERT INTO bobs VALUES (30, 30);
UPDATE bobs SET level = 2 WHERE id < 9;

-- FORCE, BYPASSRLS and foreign keys
SET ROLE po_owner;
CREATE TABLE calf (id int, mother int REFERENCES cow ON DELETE CASCADE);
ALTER TABLE calf ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
ALTER TABLE cow FORCE ROW LEVEL SECURITY;
CREATE POLICY born ON calf FOR INSERT WITH CHECK (true);
EXECUTE seen;
INSERT INTO calf VALUES (1, 4);
INSERT INTO calf VALUES (1, 40);
SET ROLE po_bob;
DELETE FROM cow WHERE id = 4;
RESET ROLE;
TABLE calf;
ALTER ROLE po_bob BYPASSRLS;
SET ROLE po_bob;
EXECUTE seen;

-- Recursion
SET ROLE po_owner;
ALTER TABLE barn ENABLE ROW LEVEL SECURITY;
CREATE POLICY used ON barn USING (id IN (SELECT barn FROM cow));
SET ROLE po_ann;
TABLE cow;
SET ROLE po_owner;
ALTER POLICY used ON barn USING (id = 1);
CREATE POLICY below ON note AS RESTRICTIVE FOR UPDATE USING (id < (SELECT max(id) FROM note));
SET ROLE po_ann;
UPDATE note SET level = 3 RETURNING *;

-- The table that is named decides for its partitions and heirs. Triggers come first.
SET ROLE po_owner;
CREATE TABLE yield (day int, litres int, keeper name) PARTITION BY RANGE (day);
CREATE TABLE early (keeper name, litres int, day int);
ALTER TABLE yield ATTACH PARTITION early FOR VALUES FROM (0) TO (10);
CREATE TABLE late PARTITION OF yield FOR VALUES FROM (10) TO (20);
CREATE TABLE feed (kilos int);
CREATE TABLE hay (dry bool) INHERITS (feed);
INSERT INTO hay VALUES (1), (200);
CREATE FUNCTION sign() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.keeper = coalesce(NEW.keeper, current_user); RETURN NEW; END$$;
CREATE TRIGGER signed BEFORE INSERT ON yield FOR EACH ROW EXECUTE FUNCTION sign();
GRANT ALL ON yield, feed TO PUBLIC;
ALTER TABLE yield ENABLE ROW LEVEL SECURITY;
ALTER TABLE feed ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON yield USING (keeper = current_user) WITH CHECK (keeper = current_user AND litres < day AND yield IS NOT NULL);
CREATE POLICY light ON feed USING (kilos < 100);
INSERT INTO yield VALUES (1, 1), (11, 1);
SET ROLE po_ann;
INSERT INTO yield VALUES (5, 3), (15, 12);
INSERT INTO yield VALUES (5, 7);
INSERT INTO yield VALUES (5, 7) ON CONFLICT DO NOTHING;
UPDATE yield SET day = 6 WHERE day = 15;
UPDATE yield SET day = 16 WHERE day = 5;
SELECT * FROM yield ORDER BY day;
UPDATE feed SET kilos = 100;
UPDATE feed SET kilos = 2 RETURNING *;

-- Renames and dependencies
RESET ROLE;
ALTER TABLE barn RENAME TO shed;
ALTER TABLE shed RENAME open TO unlocked;
ALTER TABLE cow RENAME barn TO shed;
ALTER TABLE cow RENAME TO beast;
ALTER POLICY own ON beast RENAME TO opened;
ALTER POLICY own ON beast RENAME TO kept;
SELECT * FROM pg_policies ORDER BY tablename, policyname;
SET ROLE po_ann;
TABLE beast;
RESET ROLE;
ALTER TABLE shed ALTER unlocked TYPE text;
ALTER TABLE shed DROP unlocked;
DROP TABLE shed;
DROP ROLE po_hands;
BEGIN;
DROP TABLE shed CASCADE;
ROLLBACK;
ALTER TABLE beast DROP keeper CASCADE;
DROP OWNED BY po_hands;
SELECT count(*) FROM pg_policies WHERE tablename = 'beast';
SET client_min_messages = warning;
DROP OWNED BY po_owner, po_ann, po_bob CASCADE;
DROP ROLE po_owner, po_hands, po_ann, po_bob;
