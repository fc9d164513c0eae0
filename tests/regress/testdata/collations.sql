-- Only the collations that every PostgreSQL has. Those of languages are in own/collations_languages.sql.
CREATE TABLE words (id int, plain text, c text COLLATE "C", posix varchar(20) COLLATE "POSIX", list text[] COLLATE "C");
INSERT INTO words VALUES (1, 'École', 'École', 'École', '{b}'), (2, 'ardo é', 'ardo é', 'Zed', '{a}');
CREATE TABLE wrong (n int COLLATE "C");
CREATE TABLE wrong (t text COLLATE nowhere);
SELECT 1 COLLATE "C";
SELECT attname, attcollation::regcollation FROM pg_attribute WHERE attrelid = 'words'::regclass AND attnum > 0 ORDER BY attnum;

-- Case and classes
SELECT lower(plain), lower(c), upper(plain), upper(c), initcap(plain), initcap(c), upper(c COLLATE "C.utf8") FROM words ORDER BY id;
SELECT plain ILIKE 'éCOLE', c ILIKE 'éCOLE', c ILIKE 'ÉCOLE', plain ~* '^é', c ~* '^é', plain ~ '^\w+$', c ~ '^\w+$', c ~ '^\W', c ~ '\mcole' FROM words WHERE id = 1;
SELECT regexp_replace(plain, '[[:alpha:]]', '*', 'g'), regexp_replace(c, '[[:alpha:]]', '*', 'g'), regexp_matches(c, '\w+') FROM words ORDER BY id;
SELECT * FROM regexp_split_to_table('aéb' COLLATE ucs_basic, '\W');
SELECT upper('é'::name), 'É' COLLATE "C" ILIKE ANY (ARRAY['é', 'x']);

-- Derivation
SELECT collation for (plain), collation for (c || plain), collation for (c || posix), collation for ((c || posix) COLLATE "C"), collation for (list[1]) FROM words LIMIT 1;
SELECT collation for ('a'), collation for ('a'::text), collation for ('a'::name), collation for (1::text);
SELECT collation for (1);
SELECT collation for (CASE c WHEN 'x' THEN plain END), collation for (coalesce(plain, posix)), collation for (nullif(c, 'a')) FROM words LIMIT 1;
SELECT collation for (max(c)), collation for (first_value(max(posix)) OVER ()), collation for ((SELECT c FROM words LIMIT 1)) FROM words;
SELECT collation for (x), collation for (y) FROM (VALUES ('a' COLLATE "C", 'b'), ('c', 'd')) v(x, y) LIMIT 1;
WITH w AS (SELECT c FROM words UNION SELECT plain FROM words) SELECT DISTINCT collation for (c) FROM w;
SELECT DISTINCT collation for (u) FROM words, unnest(list) u;
SELECT collation for (c || 'x') FROM words GROUP BY c || 'x' LIMIT 1;
SELECT collation for (a) FROM json_to_record('{"a": "x"}') AS r(a text COLLATE "POSIX");
SELECT c COLLATE "C" < posix COLLATE "POSIX" FROM words;
SELECT c < posix FROM words;
SELECT c = posix FROM words;
SELECT c < posix FROM words WHERE false;
SELECT c < posix COLLATE "C" FROM words ORDER BY id;
SELECT lower(c || posix) FROM words;
SELECT c ~ posix FROM words;
SELECT greatest(c, posix) FROM words;
SELECT id FROM words ORDER BY c || posix;
SELECT 1 FROM words GROUP BY c || posix;
SELECT max(c || posix) FROM words;
SELECT string_agg(c COLLATE "C", posix COLLATE "POSIX") FROM words;
SELECT rank('a' COLLATE "C") WITHIN GROUP (ORDER BY plain COLLATE "POSIX") FROM words;
SELECT c FROM words UNION SELECT posix FROM words;
SELECT c FROM words UNION ALL SELECT posix FROM words ORDER BY 1;
SELECT count(*) FROM (SELECT c FROM words UNION ALL SELECT posix FROM words) u WHERE c > 'b';
CREATE TABLE mixed AS SELECT c || posix AS joined FROM words;
CREATE VIEW mixed AS SELECT c || posix AS joined FROM words;
WITH RECURSIVE r(s) AS (SELECT 'a'::text UNION ALL SELECT s || c FROM r, words WHERE false) SELECT * FROM r;
WITH RECURSIVE r(s) AS (SELECT 'é' COLLATE "C" UNION ALL SELECT upper(s) || 'x' FROM r WHERE length(s) < 2) SELECT s, collation for (s) FROM r;

-- Types
CREATE DOMAIN code AS text COLLATE "C";
CREATE DOMAIN subcode AS code;
CREATE DOMAIN wrong AS int COLLATE "C";
CREATE TYPE pair AS (a text COLLATE "POSIX", b subcode);
SELECT collation for ('é'::subcode), upper('é'::code), collation for ((p).a), collation for ((p).b) FROM (SELECT ROW('a', 'b')::pair AS p OFFSET 0) s;
SELECT typcollation::regcollation FROM pg_type WHERE typname IN ('subcode', '_code');

-- Functions take the collation of their arguments.
CREATE FUNCTION shout(t text) RETURNS text LANGUAGE sql AS 'SELECT upper(t)';
CREATE FUNCTION shout_twice(t text) RETURNS text LANGUAGE sql AS 'SELECT 1; SELECT upper(t) FROM words LIMIT 1';
CREATE FUNCTION shout_slowly(t text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE copy text := t; own text COLLATE "C" := t; BEGIN RETURN upper(copy) || ' ' || upper(own); END $$;
SELECT shout(plain), shout(c), shout_twice(plain), shout_twice(c), shout_slowly(plain), shout_slowly(c) FROM words WHERE id = 2;

-- Stored SQL
CREATE VIEW sorted AS SELECT c, upper(plain COLLATE "C") AS loud, (plain || 'x') COLLATE "POSIX" AS longer, 'a' COLLATE "C" AS a
  FROM words WHERE plain >= 'a' COLLATE "C";
SELECT pg_get_viewdef('sorted'), pg_get_viewdef('sorted', true);
SELECT *, collation for (loud) FROM sorted ORDER BY c;
CREATE OR REPLACE VIEW sorted AS SELECT plain AS c, '' AS loud, '' AS longer, '' AS a FROM words;
CREATE TABLE copied AS SELECT * FROM sorted;
CREATE TABLE alike (LIKE copied);
ALTER TABLE alike ALTER loud TYPE text, ALTER a TYPE varchar COLLATE "POSIX", ADD b text COLLATE ucs_basic;
SELECT attname, attcollation::regcollation FROM pg_attribute WHERE attrelid = 'alike'::regclass AND attnum > 0 ORDER BY attnum;

-- Indexes
CREATE INDEX own ON words (c COLLATE "C");
CREATE UNIQUE INDEX other ON words (plain COLLATE "POSIX" DESC);
CREATE INDEX enclosed ON words ((plain COLLATE "C"), ((c || posix) COLLATE "C"), lower(c));
CREATE INDEX ON words (id COLLATE "C");
CREATE INDEX ON words ((c || posix));
SELECT pg_get_indexdef(indexrelid), indcollation FROM pg_index WHERE indrelid = 'words'::regclass ORDER BY indexrelid;
INSERT INTO words (plain) VALUES ('École') ON CONFLICT (plain COLLATE "POSIX") DO NOTHING;
INSERT INTO words (plain) VALUES ('École') ON CONFLICT (plain COLLATE "C") DO NOTHING;

-- Partition keys
CREATE TABLE parted (a text, b text COLLATE "C") PARTITION BY RANGE (a COLLATE "POSIX", (b COLLATE "C"), (lower(b) COLLATE "default"));
SELECT pg_get_partkeydef(partrelid), partcollation FROM pg_partitioned_table;
CREATE TABLE wrong (n int) PARTITION BY LIST (n COLLATE "C");
CREATE TABLE wrong (a text COLLATE "C", b text COLLATE "POSIX") PARTITION BY LIST ((a || b));

-- CREATE, ALTER and DROP
CREATE COLLATION bytes FROM "C";
CREATE COLLATION bytes (locale = 'C');
CREATE COLLATION IF NOT EXISTS bytes FROM "POSIX";
CREATE COLLATION split (lc_collate = 'C', lc_ctype = 'C.utf8', provider = libc);
CREATE COLLATION wrong FROM "default";
CREATE COLLATION wrong (lc_collate = 'C');
CREATE COLLATION wrong (locale = 'C', lc_ctype = 'C');
CREATE COLLATION wrong (locale = 'nonsense');
CREATE COLLATION wrong (locale = 'C', provider = other);
CREATE COLLATION wrong (locale = 'C', deterministic = false);
CREATE COLLATION wrong (colour = 'C');
SELECT upper('é' COLLATE bytes), upper('é' COLLATE split);
CREATE TABLE uses (a text COLLATE bytes, b text CHECK (b COLLATE bytes > ''), c text);
CREATE INDEX uses_c ON uses (c COLLATE bytes);
CREATE VIEW uses_view AS SELECT c FROM uses ORDER BY c COLLATE bytes;
CREATE DOMAIN uses_domain AS text COLLATE bytes;
CREATE SCHEMA elsewhere;
ALTER COLLATION bytes RENAME TO split;
ALTER COLLATION bytes RENAME TO octets;
ALTER COLLATION octets SET SCHEMA elsewhere;
ALTER COLLATION elsewhere.octets OWNER TO CURRENT_USER;
ALTER COLLATION elsewhere.octets REFRESH VERSION;
SELECT pg_get_viewdef('uses_view'), pg_get_indexdef('uses_c'::regclass), to_regcollation('octets'), 'elsewhere.octets'::regcollation;
INSERT INTO uses VALUES ('a', 'b', 'c');
SELECT collname, collprovider, collencoding, collcollate, collctype, collversion, pg_collation_is_visible(oid)
  FROM pg_collation WHERE oid > 16000 AND collnamespace <> 11 ORDER BY 1;
DROP COLLATION elsewhere.octets;
DROP COLLATION elsewhere.octets CASCADE;
SELECT *, to_regclass('uses_c'), to_regclass('uses_view'), to_regtype('uses_domain') FROM uses;
DROP COLLATION IF EXISTS octets, nowhere.octets, split;
DROP COLLATION "C";
CREATE COLLATION listed FROM "C";
CREATE VIEW listing AS SELECT upper(a) FROM json_to_record('{"a": "é"}') AS r(a text COLLATE listed);
DROP COLLATION listed;
ALTER COLLATION listed RENAME TO relisted;
SELECT * FROM listing;
