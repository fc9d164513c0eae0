CREATE TYPE address AS (street text, number int);
CREATE TYPE address AS (a int);
CREATE TYPE bad AS (a int, a text);
CREATE TYPE bad AS (a record);
CREATE TABLE address (a int);
SELECT * FROM address;
INSERT INTO address VALUES ('x', 1);
CREATE INDEX ON address (number);
ALTER TABLE address ADD COLUMN zip text;
DROP TABLE address;
CREATE TABLE house (id int, at address UNIQUE, former address[]);
INSERT INTO house VALUES (1, '(Elm,3)', '{"(Oak,1)"}'), (2, ROW('Ash', 9), NULL);
CREATE VIEW streets AS SELECT id, (at).street FROM house WHERE at <> '(Fir,0)'::address;

-- Stored values read a new attribute as NULL, and lose a dropped one.
ALTER TYPE address ADD ATTRIBUTE zip text;
ALTER TYPE address ADD ATTRIBUTE zip text;
ALTER TYPE address ADD ATTRIBUTE inner_one address[];
ALTER TYPE address ADD ATTRIBUTE inner_one house;
INSERT INTO house VALUES (3, '(Elm,3,)');
INSERT INTO house VALUES (3, '(Yew,5,N1)');
ALTER TYPE address DROP ATTRIBUTE number;
ALTER TYPE address DROP ATTRIBUTE IF EXISTS number;
ALTER TYPE address RENAME ATTRIBUTE street TO road;
ALTER TYPE address RENAME TO place;
SELECT id, at::text, former::text, (at).road FROM house ORDER BY house.at;
SELECT id FROM house WHERE at = '(Elm,)'::place;
SELECT * FROM streets ORDER BY 1;
SELECT pg_get_viewdef('streets');
SELECT relkind, reltype::regtype, relnatts FROM pg_class WHERE relname = 'place';

-- A table's row type follows the table.
CREATE TABLE street (houses house[]);
INSERT INTO street SELECT array_agg(h ORDER BY id) FROM house h WHERE id < 3;
ALTER TABLE house ADD COLUMN rooms int DEFAULT 4;
ALTER TABLE house ALTER former TYPE text;
ALTER TABLE house ADD COLUMN rooms int;
ALTER TABLE house DROP COLUMN former;
ALTER TYPE house RENAME TO home;
ALTER TABLE house RENAME TO home;
SELECT houses::text, pg_typeof(houses) FROM street;
DROP TABLE home;
DROP TABLE home CASCADE;
SELECT count(*) FROM street;
CREATE TYPE spare AS (a int, b place);
ALTER TYPE spare ALTER ATTRIBUTE a TYPE text, ADD ATTRIBUTE c int;
DROP TYPE place CASCADE;
SELECT '(x,1)'::spare::text;
