CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN small AS positive NOT NULL DEFAULT 7 CONSTRAINT below_ten CHECK (VALUE < 10);
CREATE DOMAIN code AS varchar(3) CHECK (CASE 'AAA' WHEN VALUE THEN false ELSE true END);
CREATE DOMAIN price AS numeric(6, 2);
CREATE DOMAIN pair AS int[] CHECK (cardinality(VALUE) = 2);
CREATE DOMAIN bad AS anyelement;
CREATE DOMAIN bad AS int UNIQUE;
CREATE DOMAIN bad AS int NULL NOT NULL;
CREATE DOMAIN bad AS int CHECK (other > 0);
CREATE DOMAIN bad AS int DEFAULT 1 DEFAULT 2;
CREATE DOMAIN positive AS text;
SELECT 5::positive, '5'::small, 2.6::positive, 'abcd'::code, 1.005::price, NULL::positive, ARRAY[1, 2]::pair;
SELECT 0::positive;
SELECT 0::small;
SELECT 10::small;
SELECT NULL::small;
SELECT 'AAA'::code;
SELECT '{1}'::pair;
SELECT '{1,0}'::positive[];
SELECT ARRAY[1, NULL]::small[];
SELECT '{1,NULL}'::small[];
SELECT ('{1,' || n || '}')::positive[] IS NULL FROM generate_series(1, 0, -1) n;
SELECT CASE WHEN n > 5 THEN NULL::small END FROM generate_series(1, 2) n;
SELECT pg_typeof(1::small), pg_typeof(1::small + 1), pg_typeof(coalesce(1::small, 2::small)), pg_typeof(coalesce(1::small, 2)), pg_typeof(ARRAY[1::small]);
SELECT pg_input_is_valid('3', 'small'), pg_input_is_valid('30', 'small'), (SELECT message FROM pg_input_error_info('0', 'small'));

CREATE TABLE item (id positive PRIMARY KEY, size small, code code UNIQUE, price price, corner pair);
INSERT INTO item (id, code, price, corner) VALUES (1, 'ab', 1.5, '{3,4}'), (2, 'cd', 22.555, NULL);
INSERT INTO item (id) VALUES (0);
INSERT INTO item (id, size) VALUES (3, NULL);
INSERT INTO item (id, code) VALUES (3, 'abcd');
INSERT INTO item (id, price) VALUES (3, 10000);
UPDATE item SET size = size + 3;
UPDATE item SET corner[3] = 1 WHERE id = 1;
UPDATE item SET corner[2] = 9 WHERE id = 1;
COPY item (id, size) FROM STDIN;
3	\N
\.
COPY item (id, size) FROM STDIN;
3	11
\.
COPY item (id, price) FROM STDIN;
3	0.125
\.
SELECT *, corner[1], 9 = ANY (corner), upper(code) FROM item ORDER BY id;
SELECT sum(price), max(code), avg(size), array_agg(price ORDER BY price)::text FROM item;
SELECT id FROM item WHERE code = 'cd' OR price = 1.5 ORDER BY 1;
SELECT (id + 1)::positive, count(*) FROM item GROUP BY (id + 1)::positive ORDER BY 1;
CREATE TABLE part (item int REFERENCES item, code text REFERENCES item (code));
INSERT INTO part VALUES (1, 'cd');
INSERT INTO part VALUES (9, NULL);
DELETE FROM item WHERE id = 2;
CREATE FUNCTION halve(n small) RETURNS positive LANGUAGE sql AS 'SELECT n / 2';
SELECT halve(4);
SELECT halve(1);
SELECT halve(NULL);
PREPARE sized (small) AS SELECT $1;
EXECUTE sized(9);

-- Changed constraints hold for the rows that there are, and for prepared statements.
ALTER DOMAIN positive ADD CHECK (VALUE < 7);
ALTER DOMAIN positive ADD CONSTRAINT low CHECK (VALUE < 7) NOT VALID;
EXECUTE sized(9);
ALTER DOMAIN positive VALIDATE CONSTRAINT low;
ALTER DOMAIN small SET DEFAULT 2;
UPDATE item SET size = DEFAULT;
ALTER DOMAIN positive RENAME CONSTRAINT low TO under_seven;
SELECT conname, convalidated, pg_get_constraintdef(oid) FROM pg_constraint WHERE contypid = 'positive'::regtype ORDER BY 1;
ALTER DOMAIN positive VALIDATE CONSTRAINT under_seven;
ALTER DOMAIN positive DROP CONSTRAINT under_seven;
ALTER DOMAIN positive DROP CONSTRAINT under_seven;
ALTER DOMAIN positive DROP CONSTRAINT IF EXISTS under_seven;
EXECUTE sized(9);
ALTER DOMAIN code SET NOT NULL;
ALTER TABLE item ADD COLUMN extra small;
ALTER DOMAIN small DROP DEFAULT;
ALTER TABLE item ADD COLUMN more small;
ALTER TABLE part ALTER item TYPE small USING item + 20;
CREATE TABLE lists (l positive[]);
ALTER DOMAIN positive ADD CHECK (VALUE <> 99);
DROP TABLE lists;
ALTER DOMAIN small RENAME TO tiny;
SELECT typname, typtype, typbasetype::regtype, typtypmod, typnotnull, typdefault FROM pg_type WHERE typname IN ('tiny', 'code') ORDER BY 1;

CREATE FUNCTION is_even(int) RETURNS bool IMMUTABLE RETURN $1 % 2 = 0;
CREATE DOMAIN even AS int CHECK (is_even(VALUE));
SELECT '{2,3}'::even[];
DROP FUNCTION is_even;
DROP FUNCTION is_even CASCADE;
SELECT 3::even;
DROP DOMAIN tiny;
DROP DOMAIN tiny, price CASCADE;
SELECT * FROM item ORDER BY id;

-- A check that reads its own domain does not end.
CREATE DOMAIN endless AS int;
CREATE FUNCTION again(t text) RETURNS bool LANGUAGE sql AS 'SELECT t::endless[] IS NOT NULL';
ALTER DOMAIN endless ADD CHECK (again('{' || VALUE || '}'));
SELECT 1::endless;
