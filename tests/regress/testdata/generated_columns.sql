-- Stored generated columns.
CREATE TABLE pail (id int PRIMARY KEY, litres int, fat numeric, note text,
  cream numeric(6, 1) GENERATED ALWAYS AS (litres * fat) STORED CHECK (cream < 100),
  label text GENERATED ALWAYS AS (upper(note) || '!') STORED);
SELECT attname, attgenerated, pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attrelid = 'pail'::regclass ORDER BY attnum;
INSERT INTO pail VALUES (1, 10, 0.5, 'a'), (2, 20, 0.25, 'b'), (3, NULL, 1, NULL) RETURNING *;
INSERT INTO pail VALUES (4, 1, 1, 'c', DEFAULT, DEFAULT) RETURNING cream, label;
INSERT INTO pail VALUES (5, 1, 1, 'c', 1);
INSERT INTO pail OVERRIDING SYSTEM VALUE VALUES (5, 1, 1, 'c', 1);
INSERT INTO pail SELECT * FROM pail;
INSERT INTO pail VALUES (5, 200, 1, 'c');
UPDATE pail SET cream = 1;
UPDATE pail SET cream = DEFAULT WHERE id = 1 RETURNING *;
UPDATE pail SET litres = litres + 2 WHERE id % 2 = 0 RETURNING *; -- unordered
UPDATE pail SET (note, fat) = (SELECT 'z', 2) WHERE id = 1 RETURNING pail;
UPDATE pail SET fat = 50 WHERE id = 1;
INSERT INTO pail VALUES (1, 3, 3, 'new'), (6, 2, 2, 'six') ON CONFLICT (id) DO UPDATE SET note = excluded.label, litres = excluded.cream RETURNING *;
INSERT INTO pail VALUES (1) ON CONFLICT (id) DO UPDATE SET label = excluded.label;
MERGE INTO pail USING (VALUES (2, 4), (7, 8), (4, 6)) v(id, n) ON pail.id = v.id
  WHEN MATCHED THEN UPDATE SET litres = n WHEN NOT MATCHED THEN INSERT VALUES (v.id, n, 1, 'm');
COPY pail FROM STDIN;
8	2	3	copied
\.
COPY pail (id, cream) TO STDOUT;
SELECT * FROM pail ORDER BY id;
CREATE UNIQUE INDEX ON pail (label) WHERE id < 5;
UPDATE pail SET note = 'B' WHERE id = 4;

-- Many rows, of which some are selected, and large values.
CREATE TABLE many (a int, b int, big text, s int GENERATED ALWAYS AS (a + b) STORED, twice text GENERATED ALWAYS AS (big || big) STORED, same text GENERATED ALWAYS AS (big) STORED);
CREATE INDEX ON many (s);
INSERT INTO many (a, b) SELECT n, n % 7 FROM generate_series(1, 6000) n WHERE n % 5 <> 0;
UPDATE many SET b = -a WHERE a % 3 = 0;
SELECT count(*) FILTER (WHERE s <> a + b), count(*) FILTER (WHERE s = 0), (SELECT count(*) FROM many WHERE s = 0) FROM many;
UPDATE many SET big = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 500) n) WHERE a < 4;
UPDATE many SET big = 'small' WHERE a = 2;
DELETE FROM many WHERE a = 3;
SELECT a, length(twice), md5(same) = md5(big) FROM many WHERE a < 4 ORDER BY a;

-- Foreign keys.
CREATE TABLE barn (id int PRIMARY KEY, code int GENERATED ALWAYS AS (id * 10) STORED UNIQUE);
CREATE TABLE stall (barn int REFERENCES barn ON UPDATE CASCADE ON DELETE SET NULL, door text GENERATED ALWAYS AS ('door ' || barn) STORED);
CREATE TABLE sign (code int REFERENCES barn (code) ON UPDATE CASCADE ON DELETE CASCADE);
INSERT INTO barn VALUES (1), (2);
INSERT INTO stall VALUES (1), (2);
INSERT INTO sign VALUES (10), (20);
UPDATE barn SET id = 3 WHERE id = 1;
DELETE FROM barn WHERE id = 2;
SELECT * FROM stall, sign ORDER BY 1;
CREATE TABLE bad (a int, b int GENERATED ALWAYS AS (a) STORED REFERENCES barn ON UPDATE CASCADE);
CREATE TABLE bad (a int, b int GENERATED ALWAYS AS (a) STORED REFERENCES barn ON DELETE SET DEFAULT);

-- Partitions, views and triggers.
CREATE TABLE yield (farm int, litres int, price int GENERATED ALWAYS AS (litres * 2) STORED) PARTITION BY LIST (farm);
CREATE TABLE usual PARTITION OF yield FOR VALUES IN (1);
CREATE TABLE organic PARTITION OF yield (price GENERATED ALWAYS AS (litres * 3) STORED) FOR VALUES IN (2);
INSERT INTO yield VALUES (1, 1), (2, 2), (1, 3) RETURNING *;
UPDATE yield SET farm = 2 WHERE litres = 3 RETURNING *;
CREATE VIEW prices AS SELECT * FROM usual;
ALTER VIEW prices ALTER price SET DEFAULT 0;
INSERT INTO prices VALUES (1, 1, DEFAULT);
CREATE FUNCTION haggle() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.litres := NEW.litres + 1; NEW.price := 0; RETURN NEW; END$$;
CREATE TRIGGER once BEFORE INSERT ON usual FOR EACH ROW EXECUTE FUNCTION haggle();
CREATE TRIGGER twice BEFORE INSERT ON usual FOR EACH ROW EXECUTE FUNCTION haggle();
INSERT INTO usual VALUES (1, 10) RETURNING *;

-- What cannot be declared.
CREATE TABLE bad (a int GENERATED ALWAYS AS (a + 1) STORED);
CREATE TABLE bad (a int GENERATED ALWAYS AS (b) STORED, b int GENERATED ALWAYS AS (1) STORED);
CREATE TABLE bad (a text GENERATED ALWAYS AS (bad::text) STORED);
CREATE TABLE bad (a timestamptz GENERATED ALWAYS AS (now()) STORED);
CREATE TABLE bad (t timestamptz, a date GENERATED ALWAYS AS (t::date) STORED);
CREATE TABLE bad (a int GENERATED ALWAYS AS ((SELECT 1)) STORED);
CREATE TABLE bad (b int, a int GENERATED ALWAYS AS (max(b)) STORED);
CREATE TABLE bad (a text GENERATED ALWAYS AS (xmin) STORED);
CREATE TABLE bad (b text, a int GENERATED ALWAYS AS (b) STORED);
CREATE TABLE bad (a int GENERATED ALWAYS AS (1) STORED DEFAULT 1);
CREATE TABLE bad (a int GENERATED ALWAYS AS (1) STORED GENERATED ALWAYS AS IDENTITY);

CREATE TABLE one (a int, b int GENERATED ALWAYS AS (a) STORED, c int);
INSERT INTO one VALUES (1, DEFAULT, 3);
COPY one TO STDOUT;

-- Changes.
CREATE FUNCTION halve(int) RETURNS int IMMUTABLE RETURN $1 / 2;
CREATE TABLE feed (kg int, sacks int CHECK (tableoid <> 0));
INSERT INTO feed VALUES (10, 1), (20, 2);
ALTER TABLE feed ADD half int GENERATED ALWAYS AS (halve(kg)) STORED NOT NULL, ADD n serial, ADD m int GENERATED ALWAYS AS (n * kg) STORED,
  ADD one int GENERATED ALWAYS AS (1) STORED, ADD own regclass GENERATED ALWAYS AS (tableoid) STORED;
ALTER TABLE feed ADD oops int GENERATED ALWAYS AS (1 / (sacks - 1)) STORED;
ALTER TABLE feed RENAME kg TO weight;
ALTER FUNCTION halve RENAME TO half_of;
INSERT INTO feed VALUES (30, 3);
SELECT * FROM feed ORDER BY 1;
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'feed'::regclass ORDER BY adnum;
ALTER TABLE feed ALTER weight TYPE bigint;
ALTER TABLE feed ALTER m TYPE numeric(8, 2), ALTER sacks TYPE text;
ALTER TABLE feed ALTER m TYPE int USING 1;
ALTER TABLE feed ALTER m TYPE date;
ALTER TABLE feed ALTER m SET DEFAULT 1;
ALTER TABLE feed ALTER m DROP DEFAULT;
ALTER TABLE feed ALTER sacks DROP EXPRESSION;
ALTER TABLE feed ALTER sacks DROP EXPRESSION IF EXISTS;
ALTER TABLE feed ALTER one DROP EXPRESSION;
INSERT INTO feed (weight, one) VALUES (40, 4);
DROP FUNCTION half_of;
DROP FUNCTION half_of CASCADE;
SELECT * FROM feed ORDER BY 1;
ALTER TABLE feed DROP n;
ALTER TABLE feed DROP weight CASCADE;
INSERT INTO feed DEFAULT VALUES RETURNING *;
