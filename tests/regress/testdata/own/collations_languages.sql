-- The orders of the C library's locales are those that PostgreSQL 16 gives on glibc 2.36.
CREATE TABLE names (id int, name text COLLATE "en_US.utf8", padded char(8) COLLATE "en_US.utf8");
INSERT INTO names SELECT n, s, s FROM unnest(ARRAY['b', 'A', 'a b', 'Ab', 'ab', '_c', 'é', 'Z', 'a', 'e', '10', '9']) WITH ORDINALITY u(s, n);
SELECT string_agg(name, ',' ORDER BY name), string_agg(DISTINCT name, ','), string_agg(name, ',' ORDER BY name COLLATE "C" DESC) FROM names;
SELECT string_agg(padded, ',' ORDER BY padded), min(name), max(name), max(padded), max(ARRAY[name]), max(name COLLATE "C") FROM names;
SELECT name FROM names WHERE name BETWEEN 'ab' AND 'D' ORDER BY name DESC LIMIT 3;
SELECT DISTINCT ON (name) name FROM names WHERE id < 5;
SELECT name, rank() OVER (ORDER BY name), rank() OVER (ORDER BY name COLLATE "C"), min(name) OVER (ORDER BY id) FROM names WHERE id < 6 ORDER BY id;
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY name), rank('B') WITHIN GROUP (ORDER BY name) FROM names;
SELECT greatest(name, 'a'), least(name, 'a'), name < ANY ('{b}'), name > ALL (SELECT 'a'), (name, 1) < ('b', 0), ARRAY[name] < '{b}', bttextcmp(name, 'a') > 0,
  width_bucket(name, '{a,b,c}'::text[]), name ~<~ 'a' FROM names WHERE id = 8;
SELECT name FROM names WHERE id < 3 UNION SELECT 'a' ORDER BY 1;

CREATE TYPE label AS (n int, name text COLLATE "en_US.utf8");
SELECT l, l < ROW(1, 'B')::label FROM (SELECT ROW(1, name)::label FROM names WHERE id IN (1, 8, 9)) s(l) ORDER BY l;

CREATE UNIQUE INDEX ordered ON names (name, id);
SET enable_seqscan = off;
SELECT name FROM names WHERE name > 'a' AND name <= 'C' ORDER BY name;
SELECT name FROM names WHERE name IN ('Z', 'é', 'a') ORDER BY name DESC;
SELECT name FROM names WHERE name LIKE 'a%' ORDER BY name COLLATE "C";
SELECT name FROM names WHERE name COLLATE "C" < 'a' ORDER BY id;
SELECT name FROM names WHERE (name, id) > ('b', 1) ORDER BY name, id;
SELECT min(name) FROM names;
SELECT max(name COLLATE "C") FROM names;
ALTER TABLE names ALTER name TYPE text;
SELECT name FROM names WHERE name > 'Z' ORDER BY name;
RESET enable_seqscan;

CREATE FUNCTION precedes(a text, b text) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN RETURN a < b; END $$;
SELECT precedes('a', 'B'), precedes('a', 'B' COLLATE "en_US.utf8");

CREATE EXTENSION citext;
CREATE TABLE folded (t citext COLLATE "en_US.utf8" UNIQUE);
INSERT INTO folded VALUES ('É'), ('f'), ('_G'), ('e');
INSERT INTO folded VALUES ('é');
SELECT t, t < 'F' FROM folded ORDER BY t;

CREATE TABLE shelves (title text COLLATE "en_US.utf8") PARTITION BY RANGE (title);
CREATE TABLE shelf_a PARTITION OF shelves FOR VALUES FROM (MINVALUE) TO ('m');
CREATE TABLE shelf_m PARTITION OF shelves FOR VALUES FROM ('m') TO ('T');
CREATE TABLE shelf_t PARTITION OF shelves FOR VALUES FROM ('T') TO (MAXVALUE);
INSERT INTO shelves VALUES ('Zoo'), ('apple'), ('Moon'), ('École'), ('under');
SELECT tableoid::regclass, title FROM shelves ORDER BY title;
SELECT title FROM shelves ORDER BY title COLLATE "C";
SELECT title FROM shelves WHERE title > 'N' OR title = 'École' ORDER BY title;
SELECT title FROM shelves WHERE title COLLATE "C" < 'a' ORDER BY title;
INSERT INTO shelf_a VALUES ('Yak');

-- The orders of ICU's locales are those of ICU 72.
SELECT string_agg(name, ',' ORDER BY name COLLATE "en-US-x-icu"), string_agg(name, ',' ORDER BY name COLLATE unicode DESC) FROM names;
CREATE COLLATION natural_order (provider = icu, locale = 'en_US-u-kn-true');
SELECT 'file9' < 'file10' COLLATE natural_order, 'z' < 'ä' COLLATE "sv-x-icu", 'z' < 'ä' COLLATE "de_DE";
SELECT upper('straße' COLLATE "de-x-icu"), upper('straße' COLLATE "de_DE"), upper('i' COLLATE "tr_TR"), lower('I' COLLATE "tr-x-icu"), lower('ΟΣ' COLLATE unicode);
CREATE COLLATION refused (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE COLLATION refused (provider = icu, locale = 'und-u-kr-grek-latn');
CREATE COLLATION refused (provider = icu, locale = 'und', rules = '&a < z');
CREATE COLLATION refused (provider = icu, locale = '!');
