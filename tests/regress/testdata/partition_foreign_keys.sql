CREATE TABLE herd (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
CREATE TABLE herd_1 PARTITION OF herd FOR VALUES FROM (0) TO (10);
CREATE TABLE herd_2 (name text, id int NOT NULL);
ALTER TABLE herd ATTACH PARTITION herd_2 FOR VALUES FROM (10) TO (20);
CREATE TABLE cow (name text, herd bigint CONSTRAINT belongs REFERENCES herd ON UPDATE CASCADE ON DELETE CASCADE DEFERRABLE) PARTITION BY HASH (herd);
CREATE TABLE cow_0 PARTITION OF cow FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE cow_1 (herd bigint, name text);
INSERT INTO cow_1 VALUES (3, 'stray');
ALTER TABLE cow ATTACH PARTITION cow_1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO herd VALUES (1), (2), (3), (11), (12);
ALTER TABLE cow ATTACH PARTITION cow_1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO cow VALUES ('Bess', 1), ('Dot', 11), ('Flo', 12), ('Una', NULL);
INSERT INTO cow VALUES ('Meg', 4);
INSERT INTO cow VALUES ('Meg', 400);
BEGIN;
SET CONSTRAINTS belongs DEFERRED;
INSERT INTO cow VALUES ('Meg', 4);
INSERT INTO herd VALUES (4);
COMMIT;

-- A referenced row that moves is updated, not deleted, and its referrers may move in turn.
UPDATE herd SET id = 15 WHERE id = 1;
UPDATE herd SET id = 5 WHERE id = 11;
UPDATE herd_1 SET id = 6 WHERE id = 3;
DELETE FROM herd_2 WHERE id = 12;
SELECT tableoid::regclass, * FROM cow ORDER BY name;

-- A partition cannot take away rows that are referred to.
TRUNCATE herd_2;
DROP TABLE herd_2;
DO $$ BEGIN ALTER TABLE herd DETACH PARTITION herd_2; EXCEPTION WHEN foreign_key_violation THEN RAISE NOTICE 'still referenced'; END $$;
DELETE FROM cow WHERE herd = 15;
ALTER TABLE herd DETACH PARTITION herd_2;
INSERT INTO cow VALUES ('Bess', 15);

-- A detached partition keeps the key as its own.
ALTER TABLE cow_1 DROP CONSTRAINT belongs;
ALTER TABLE cow DETACH PARTITION cow_1;
DELETE FROM herd WHERE id = 6;
SELECT * FROM cow_1 ORDER BY name;
ALTER TABLE cow DROP CONSTRAINT belongs;
SELECT conrelid::regclass, conname, conparentid FROM pg_constraint WHERE contype = 'f' AND confrelid = 'herd'::regclass;
ALTER TABLE ONLY cow ADD FOREIGN KEY (herd) REFERENCES herd;
ALTER TABLE cow ADD FOREIGN KEY (herd) REFERENCES herd NOT VALID;
ALTER TABLE cow ADD FOREIGN KEY (herd) REFERENCES herd;
DROP TABLE cow_1;
TRUNCATE herd CASCADE;

-- A table that refers to itself.
CREATE TABLE kin (farm int, id int, mother int, PRIMARY KEY (farm, id), FOREIGN KEY (farm, mother) REFERENCES kin ON DELETE SET NULL (mother)) PARTITION BY LIST (farm);
CREATE TABLE kin_1 PARTITION OF kin FOR VALUES IN (1);
CREATE TABLE kin_2 PARTITION OF kin FOR VALUES IN (2);
INSERT INTO kin VALUES (1, 2, 1), (2, 1, NULL), (1, 1, NULL), (2, 2, 1);
INSERT INTO kin VALUES (2, 3, 9);
ALTER TABLE kin ALTER id TYPE bigint;
DELETE FROM kin WHERE farm = 2 AND id = 1;
SELECT * FROM kin ORDER BY farm, id;
DROP TABLE kin;
