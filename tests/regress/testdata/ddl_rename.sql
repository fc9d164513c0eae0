CREATE TABLE cow (id int PRIMARY KEY, name text CONSTRAINT named CHECK (name <> ''), herd int, CHECK (herd < id + 100));
CREATE TABLE herd (herd int, name text);
CREATE INDEX cow_name ON cow (name);
INSERT INTO cow VALUES (1, 'Daisy', 1), (2, 'Bella', 1), (3, 'Alma', 2);
INSERT INTO herd VALUES (1, 'north'), (2, 'south');
CREATE VIEW plain AS SELECT id, name FROM cow WHERE name <> 'Alma' ORDER BY name;
CREATE VIEW joined AS SELECT herd, cow.name, h.name AS pasture FROM cow JOIN herd h USING (herd);
CREATE VIEW nested AS WITH x AS (SELECT * FROM cow) SELECT name, (SELECT count(*) FROM herd WHERE herd.herd <= cow.herd) FROM cow WHERE id IN (SELECT id FROM x) GROUP BY id;
CREATE VIEW upper (key) AS SELECT id FROM plain UNION SELECT -id FROM plain;
CREATE VIEW sorted AS SELECT name AS label, id AS n FROM cow ORDER BY -herd, herd LIMIT 1;

ALTER TABLE cow RENAME name TO "Nick Name";
ALTER TABLE cow RENAME COLUMN herd TO label;
ALTER TABLE cow RENAME id TO name;
SELECT pg_get_viewdef('plain');
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'cow'::regclass ORDER BY 1;
SELECT pg_get_indexdef('cow_name'::regclass);
INSERT INTO cow VALUES (4, '', 1);
ALTER TABLE cow RENAME nowhere TO x;
ALTER TABLE cow RENAME label TO name;
ALTER TABLE cow RENAME label TO ctid;
ALTER TABLE cow RENAME xmin TO x;
ALTER TABLE nowhere RENAME a TO b;
ALTER TABLE IF EXISTS nowhere RENAME a TO b;
ALTER TABLE pg_class RENAME relname TO x;

-- The tables swap names, and the views follow.
ALTER TABLE cow RENAME TO herd;
ALTER TABLE cow RENAME TO h;
ALTER TABLE herd RENAME TO cow;
ALTER TABLE h RENAME TO herd;
ALTER VIEW plain RENAME id TO number;
ALTER VIEW plain RENAME TO simple;
ALTER VIEW cow RENAME TO x;
ALTER SEQUENCE cow RENAME TO x;
SELECT pg_get_viewdef('simple');
SELECT * FROM simple;
SELECT * FROM joined ORDER BY 2;
SELECT * FROM nested ORDER BY 1;
SELECT * FROM upper ORDER BY 1;
SELECT * FROM sorted;
DROP TABLE herd;
ALTER TABLE cow ADD label int, ADD pasture int;
SELECT * FROM nested ORDER BY 1;

-- A key and its index have one name.
ALTER INDEX cow_pkey RENAME TO named;
ALTER INDEX cow_pkey RENAME TO first;
ALTER TABLE herd RENAME CONSTRAINT first TO second;
ALTER TABLE herd RENAME CONSTRAINT second TO cow;
ALTER TABLE herd RENAME CONSTRAINT named TO second;
ALTER TABLE herd RENAME CONSTRAINT named TO has_name;
ALTER TABLE herd RENAME CONSTRAINT named TO x;
ALTER TABLE cow_name RENAME TO by_name;
SELECT conname FROM pg_constraint WHERE conrelid = 'herd'::regclass ORDER BY 1;
SELECT indexname FROM pg_indexes WHERE tablename = 'herd' ORDER BY 1;
INSERT INTO herd VALUES (1, 'Twin', 1);
INSERT INTO herd VALUES (4, '', 1);

BEGIN;
ALTER TABLE herd RENAME TO gone;
ALTER TABLE gone RENAME name TO id;
CREATE TABLE herd (other int);
SELECT * FROM simple;
ROLLBACK;
SELECT * FROM simple;
SELECT name FROM herd ORDER BY 1;
