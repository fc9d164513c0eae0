CREATE TABLE farm (id int PRIMARY KEY, code text UNIQUE, region int, plot int, note text, UNIQUE (region, plot));
CREATE TABLE barn (id int PRIMARY KEY, farm int REFERENCES farm, code varchar(9) REFERENCES farm (code) ON UPDATE CASCADE DEFERRABLE,
  plot bigint, region smallint, annex_of int REFERENCES barn INITIALLY DEFERRED,
  FOREIGN KEY (plot, region) REFERENCES farm (plot, region) MATCH FULL ON DELETE SET NULL (plot) ON UPDATE RESTRICT NOT VALID,
  FOREIGN KEY (farm) REFERENCES farm ON DELETE SET DEFAULT);
CREATE VIEW keys AS SELECT conname, conrelid::regclass::text AS from_table, pg_get_constraintdef(oid) AS definition FROM pg_constraint WHERE contype = 'f';
SELECT * FROM keys ORDER BY 1;
SELECT conname, condeferrable, condeferred, convalidated, conindid::regclass, confrelid::regclass, confupdtype, confdeltype, confmatchtype,
  connoinherit, conkey, confkey, confdelsetcols FROM pg_constraint WHERE contype = 'f' ORDER BY 1;
SELECT tablename, hastriggers FROM pg_tables WHERE schemaname = 'public' ORDER BY 1;

-- What cannot be a foreign key.
CREATE TABLE keyless (a int);
CREATE UNLOGGED TABLE fleeting (a int PRIMARY KEY);
CREATE TABLE lists (a int[] PRIMARY KEY);
CREATE TABLE bad (a int REFERENCES nowhere);
CREATE TABLE bad (a int REFERENCES keys);
CREATE TABLE bad (a int REFERENCES keyless);
CREATE TABLE bad (a int REFERENCES fleeting);
CREATE TABLE bad (a oid REFERENCES pg_class (oid));
CREATE TABLE bad (a int REFERENCES farm (region));
CREATE TABLE bad (a int REFERENCES farm (missing));
CREATE TABLE bad (a int REFERENCES farm (region, plot));
CREATE TABLE bad (a int, FOREIGN KEY (a, a) REFERENCES farm (id, id));
CREATE TABLE bad (a int, FOREIGN KEY (b) REFERENCES farm);
CREATE TABLE bad (a int, FOREIGN KEY (xmin) REFERENCES farm);
CREATE TABLE bad (a int, b int, FOREIGN KEY (a) REFERENCES farm ON DELETE SET NULL (b));
CREATE TABLE bad (a text REFERENCES farm);
CREATE TABLE bad (a numeric REFERENCES farm);
CREATE TABLE bad (a smallint[] REFERENCES lists);
CREATE TABLE bad (a int CONSTRAINT twin REFERENCES farm CONSTRAINT twin REFERENCES farm);
CREATE TABLE bad (a int REFERENCES farm DEFERRABLE NOT DEFERRABLE);
CREATE TABLE bad (a int REFERENCES farm INITIALLY DEFERRED INITIALLY IMMEDIATE);
CREATE TABLE bad (a int REFERENCES farm NOT DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE bad (a int REFERENCES farm NOT NULL DEFERRABLE);

-- Existing rows.
INSERT INTO farm VALUES (1, 'one', 1, 1), (2, 'two', 1, 2);
CREATE TABLE calf (id int, farm int, region int, plot int);
INSERT INTO calf VALUES (1, 1, 1, 1), (2, NULL, 1, NULL), (3, 9, NULL, NULL), (4, 8, NULL, NULL);
ALTER TABLE calf ADD FOREIGN KEY (farm) REFERENCES farm;
ALTER TABLE calf ADD FOREIGN KEY (region, plot) REFERENCES farm (region, plot) MATCH FULL;
ALTER TABLE calf ADD FOREIGN KEY (region, plot) REFERENCES farm (region, plot);
ALTER TABLE calf ADD CONSTRAINT home FOREIGN KEY (farm) REFERENCES farm NOT VALID;
INSERT INTO calf VALUES (5, 7);
UPDATE calf SET id = 30 WHERE id = 3;
ALTER TABLE calf VALIDATE CONSTRAINT home;
SELECT * FROM keys WHERE from_table = 'calf' ORDER BY 1;
DELETE FROM calf WHERE farm > 2;
ALTER TABLE calf VALIDATE CONSTRAINT home, ALTER CONSTRAINT home DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE calf ADD born int DEFAULT 3 REFERENCES farm;
ALTER TABLE calf ADD born int DEFAULT 2 REFERENCES farm;
ALTER TABLE calf ADD dam int REFERENCES calf (id), ADD UNIQUE (id);
ALTER TABLE farm VALIDATE CONSTRAINT farm_pkey;
ALTER TABLE farm VALIDATE CONSTRAINT missing;
ALTER TABLE farm ALTER CONSTRAINT farm_pkey DEFERRABLE;

-- Changes at either end.
ALTER TABLE calf RENAME CONSTRAINT home TO lives_at;
ALTER TABLE farm RENAME id TO "Number";
CREATE SCHEMA hidden;
CREATE TABLE hidden.pen (id int PRIMARY KEY);
ALTER TABLE calf ADD pen int REFERENCES hidden.pen;
SELECT * FROM keys WHERE from_table = 'calf' ORDER BY 1;
ALTER TABLE calf ALTER born TYPE bigint;
ALTER TABLE calf ALTER born TYPE text;
ALTER TABLE calf ALTER born TYPE int USING born + 5;
ALTER TABLE farm ALTER "Number" TYPE int USING "Number" + 5;
ALTER TABLE farm ALTER "Number" TYPE numeric;
UPDATE calf SET born = 3;
DELETE FROM farm WHERE "Number" = 2;
ALTER TABLE hidden.pen SET UNLOGGED;
ALTER TABLE fleeting ADD next int REFERENCES fleeting;
CREATE UNLOGGED TABLE brief (a int REFERENCES fleeting);
ALTER TABLE brief SET LOGGED;
ALTER TABLE fleeting SET LOGGED;

TRUNCATE farm;
TRUNCATE farm, barn;
BEGIN;
TRUNCATE hidden.pen CASCADE;
SELECT count(*) FROM calf;
ROLLBACK;
TRUNCATE farm, barn, calf;

DROP TABLE hidden.pen;
DROP SCHEMA hidden CASCADE;
ALTER TABLE farm DROP CONSTRAINT farm_code_key;
ALTER TABLE farm DROP CONSTRAINT farm_code_key CASCADE;
CREATE UNIQUE INDEX by_note ON farm (note DESC);
ALTER TABLE calf ADD note text REFERENCES farm (note);
INSERT INTO farm VALUES (1, NULL, NULL, NULL, 'first');
INSERT INTO calf (id, born, note) VALUES (1, 1, 'first');
DROP INDEX by_note;
ALTER TABLE farm DROP note;
ALTER TABLE farm DROP note CASCADE;
ALTER TABLE barn DROP id;
ALTER TABLE barn DROP id CASCADE;
ALTER TABLE barn DROP region, DROP CONSTRAINT barn_farm_fkey1;
SELECT * FROM keys ORDER BY 1;
DROP TABLE farm;
DROP TABLE farm, barn CASCADE;
SELECT * FROM keys ORDER BY 1;
DROP TABLE fleeting, brief, calf;
CREATE TABLE hen (id int PRIMARY KEY, egg int);
CREATE TABLE egg (id int PRIMARY KEY, hen int REFERENCES hen);
ALTER TABLE hen ADD FOREIGN KEY (egg) REFERENCES egg;
DROP TABLE hen, egg;
SELECT * FROM keys;
