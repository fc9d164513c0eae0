CREATE TABLE herd (id int PRIMARY KEY, name text);
CREATE TABLE cow (id int PRIMARY KEY, herd int REFERENCES herd);
INSERT INTO herd SELECT generate_series(0, 9);
INSERT INTO cow VALUES (1, 1), (2, NULL);
INSERT INTO cow VALUES (3, 1), (4, 40), (5, 20) RETURNING id;
UPDATE cow SET herd = 77;
DELETE FROM herd;
UPDATE herd SET id = id + 100;
UPDATE herd SET id = id, name = 'same';
COPY cow FROM STDIN;
6	1
7	70
\.
-- NO ACTION lets another row take the key, and RESTRICT does not.
UPDATE herd SET id = id - 1;
ALTER TABLE cow DROP CONSTRAINT cow_herd_fkey, ADD FOREIGN KEY (herd) REFERENCES herd ON UPDATE RESTRICT ON DELETE RESTRICT;
UPDATE herd SET id = id - 1;
DROP TABLE cow, herd;

-- Each action, with and without an index to search.
CREATE TABLE field (a int, b text, PRIMARY KEY (a, b));
CREATE TABLE follows (n int, a bigint, b varchar(3), FOREIGN KEY (b, a) REFERENCES field (b, a) ON UPDATE CASCADE ON DELETE CASCADE);
CREATE TABLE forgets (n int, a int, b text, FOREIGN KEY (a, b) REFERENCES field ON UPDATE SET NULL ON DELETE SET NULL (b));
CREATE TABLE falls_back (n int, a int DEFAULT 0, b text DEFAULT 'z', FOREIGN KEY (a, b) REFERENCES field ON UPDATE SET DEFAULT ON DELETE SET DEFAULT);
CREATE TABLE whole (a int, b text, FOREIGN KEY (a, b) REFERENCES field MATCH FULL);
CREATE INDEX ON forgets (b DESC, n);
CREATE INDEX ON falls_back USING hash (a);
INSERT INTO field VALUES (0, 'z'), (1, 'a'), (1, 'b'), (2, 'a'), (3, 'c');
INSERT INTO follows VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'a'), (4, 9, NULL), (5, 1, 'a'), (6, 3, 'c');
INSERT INTO forgets SELECT * FROM follows;
INSERT INTO falls_back SELECT * FROM follows;
INSERT INTO whole VALUES (NULL, NULL), (9, NULL);
UPDATE field SET b = 'too long' WHERE a = 3;
UPDATE field SET a = a + 10 WHERE b = 'a';
DELETE FROM field WHERE b = 'b';
SELECT * FROM follows JOIN forgets USING (n) JOIN falls_back USING (n) ORDER BY n;
DELETE FROM field WHERE a = 0;
DELETE FROM falls_back WHERE a = 0;
DELETE FROM field WHERE a IN (0, 3);
ALTER TABLE falls_back ALTER a SET DEFAULT 99;
DELETE FROM field WHERE a = 3;
ALTER TABLE follows ADD CHECK (a < 50);
UPDATE field SET a = 60 WHERE a = 3;
DROP TABLE field, follows, forgets, falls_back, whole;

-- Types that differ, and values that are equal but not alike.
CREATE TABLE mixed (n numeric UNIQUE, f float8 UNIQUE, d date UNIQUE, t timestamp UNIQUE, c char(4) UNIQUE, big bigint UNIQUE, long text UNIQUE);
CREATE TABLE other (i int REFERENCES mixed (n) ON DELETE SET NULL, n numeric REFERENCES mixed (n) ON UPDATE CASCADE ON DELETE SET NULL,
  f float4 REFERENCES mixed (f), t timestamp REFERENCES mixed (d), d date REFERENCES mixed (t), c text REFERENCES mixed (c),
  small smallint REFERENCES mixed (big) ON UPDATE CASCADE, long text REFERENCES mixed (long) ON UPDATE CASCADE);
INSERT INTO mixed VALUES (1.0, 0.5, '2020-01-01', '2020-01-02', 'ab', 7, repeat('moo', 800));
INSERT INTO other VALUES (1, 1.000, 0.5, '2020-01-01', '2020-01-02', 'ab ', 7, repeat('moo', 800));
INSERT INTO other (t) VALUES ('2020-01-01 01:00');
UPDATE mixed SET n = 1.00, long = repeat('baa', 801);
SELECT n, length(long) FROM other;
UPDATE mixed SET big = 100000;
UPDATE mixed SET t = '2020-01-02 00:00:01';
UPDATE mixed SET c = 'cd';
DELETE FROM mixed;
DROP TABLE mixed, other;

-- The first row decides, and then the oldest constraint.
CREATE TABLE hand (id int PRIMARY KEY);
CREATE TABLE chore (checker int REFERENCES hand, doer int REFERENCES hand ON DELETE CASCADE, payer int REFERENCES hand);
INSERT INTO hand SELECT generate_series(1, 6);
INSERT INTO chore VALUES (1, 1, 70), (80, 1, 1);
INSERT INTO chore VALUES (1, 1, NULL), (NULL, 2, 2), (4, 3, NULL), (5, 6, NULL);
DELETE FROM hand WHERE id = 1;
DELETE FROM hand WHERE id = 2;
DELETE FROM hand WHERE id IN (3, 4);
DELETE FROM hand WHERE id IN (5, 6);
SELECT * FROM chore ORDER BY doer;

-- Chains and cycles.
CREATE TABLE link (id int PRIMARY KEY, next int REFERENCES link ON DELETE CASCADE ON UPDATE CASCADE);
CREATE INDEX ON link (next);
INSERT INTO link SELECT i, i % 1000 + 1 FROM generate_series(1, 1000) i;
UPDATE link SET id = -id;
SELECT count(*), min(next), max(next) FROM link;
DELETE FROM link WHERE id = -7;
SELECT count(*) FROM link;
CREATE TABLE pair (a int REFERENCES hand ON UPDATE CASCADE, b int REFERENCES hand ON UPDATE CASCADE, PRIMARY KEY (a, b));
CREATE TABLE mark (a int, b int, FOREIGN KEY (a, b) REFERENCES pair ON UPDATE CASCADE);
INSERT INTO hand VALUES (10);
INSERT INTO pair VALUES (10, 10);
INSERT INTO mark VALUES (10, 10);
UPDATE hand SET id = 11 WHERE id = 10;
SELECT * FROM mark;

-- More rows than a batch, on both sides.
CREATE TABLE many (id int PRIMARY KEY);
CREATE TABLE more (id int REFERENCES many ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO many SELECT generate_series(1, 5000);
INSERT INTO more SELECT i / 2 + 1 FROM generate_series(0, 10000) i;
INSERT INTO more SELECT i / 2 + 1 FROM generate_series(0, 9999) i;
UPDATE many SET id = id - 1;
DELETE FROM many WHERE id % 3 > 0;
SELECT count(*), sum(id) FROM more;
-- An action clears the way for a check, row after row.
BEGIN;
ALTER TABLE more ADD FOREIGN KEY (id) REFERENCES many;
DELETE FROM many WHERE id < 900;
SELECT count(*) FROM more;
ROLLBACK;
-- More keys than validation may keep.
SET maintenance_work_mem = '1MB';
INSERT INTO many SELECT generate_series(5000, 30000);
CREATE TABLE most AS SELECT id FROM many UNION ALL SELECT 30001;
ALTER TABLE most ADD FOREIGN KEY (id) REFERENCES many;
DELETE FROM most WHERE id = 30001;
ALTER TABLE most ADD FOREIGN KEY (id) REFERENCES many;

-- The checks wait for all that a statement writes.
CREATE TABLE pen (id int PRIMARY KEY, tag int UNIQUE);
CREATE TABLE pig (id int PRIMARY KEY, pen int REFERENCES pen ON UPDATE CASCADE);
WITH built AS (INSERT INTO pen VALUES (1, 1)) INSERT INTO pig VALUES (1, 1) RETURNING id;
WITH bought AS (INSERT INTO pig VALUES (2, 2)) SELECT 1 LIMIT 0;
INSERT INTO pig VALUES (1, 9) ON CONFLICT DO NOTHING;
INSERT INTO pig VALUES (1, 1), (3, 9) ON CONFLICT DO NOTHING;
INSERT INTO pig VALUES (1, 9) ON CONFLICT (id) DO UPDATE SET pen = excluded.pen;
REINDEX TABLE CONCURRENTLY pen;
INSERT INTO pen VALUES (5, 1) ON CONFLICT (tag) DO UPDATE SET id = excluded.id;
SELECT * FROM pig;
WITH sold AS (DELETE FROM pig) DELETE FROM pen;
