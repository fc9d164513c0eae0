-- Columns, defaults and constraints, with their default names.
CREATE TABLE calf (
    id int PRIMARY KEY,
    name text NOT NULL DEFAULT 'unnamed' CHECK (name <> ''),
    tag varchar(8) UNIQUE,
    weight numeric(6,2) CHECK (weight > 0) CHECK (weight < 900),
    born date,
    weaned date,
    CHECK (born < weaned),
    CONSTRAINT twins UNIQUE (born, name),
    UNIQUE (id)
) WITH (fillfactor = 70, autovacuum_enabled = off);
SELECT conname, contype, conkey, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'calf'::regclass ORDER BY 1;
SELECT reloptions FROM pg_class WHERE relname = 'calf';
INSERT INTO calf (id) VALUES (1) RETURNING *;
INSERT INTO calf (id) VALUES (1);
INSERT INTO calf (id) VALUES (NULL);
INSERT INTO calf (id, weight) VALUES (2, 1000);
CREATE TABLE calf (a int);
CREATE TABLE IF NOT EXISTS calf (a int);
CREATE TABLE nothing ();
SELECT * FROM nothing;

-- Long names are cut to fit, and numbered when they collide.
CREATE TABLE a_table_whose_name_is_long_enough_to_be_cut_short (
    a_column_whose_name_is_long_enough_to_be_cut_one int UNIQUE CHECK (a_column_whose_name_is_long_enough_to_be_cut_one > 0),
    a_column_whose_name_is_long_enough_to_be_cut_two int UNIQUE,
    é int UNIQUE
);
SELECT conname FROM pg_constraint WHERE conname LIKE 'a\_table%' ORDER BY 1;

-- Bad definitions.
CREATE TABLE bad (a int, a text);
CREATE TABLE bad (xmin int);
CREATE TABLE bad (a record);
CREATE TABLE bad (a SETOF int);
CREATE TABLE bad (a nosuchtype);
CREATE TABLE bad (a int NULL NOT NULL);
CREATE TABLE bad (a int DEFAULT 1 DEFAULT 2);
CREATE TABLE bad (a int DEFAULT 'x');
CREATE TABLE bad (a int DEFAULT now());
CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY);
CREATE TABLE bad (a int, PRIMARY KEY (b));
CREATE TABLE bad (a int, UNIQUE (a, a));
CREATE TABLE bad (a int NOT NULL NOT DEFERRABLE);
CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0) CONSTRAINT c CHECK (a < 9));
CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0) CONSTRAINT c UNIQUE);
CREATE TABLE bad (a int CONSTRAINT calf UNIQUE);
CREATE TABLE bad (a int) WITH (fillfactor = 5);
CREATE TABLE bad (a int) WITH (fillfactor = 'full');
CREATE TABLE bad (a int) WITH (fillfactor = 50, fillfactor = 60);
CREATE TABLE bad (a int) WITH (autovacuum_enabled = maybe);
CREATE TABLE bad (a int) WITH (autovacuum_vacuum_scale_factor = 101.5);
CREATE TABLE bad (a int) WITH (colour = 'red');
CREATE TABLE bad (a int) WITH (barn.fillfactor = 50);
CREATE TABLE bad (a int) WITH (oids);
CREATE TABLE bad (a int) USING btree;
CREATE TABLE bad (a int) USING pile;
CREATE TABLE bad (a int) TABLESPACE attic;
CREATE TABLE bad (a int) ON COMMIT DROP;
CREATE TABLE nowhere.bad (a int);
CREATE TABLE pg_catalog.bad (a int);
CREATE TABLE elsewhere.public.bad (a int);
CREATE TABLE bad (a int STORAGE EXTERNAL);
CREATE TABLE bad (a text STORAGE cellar);
CREATE TABLE bad (a int COMPRESSION pglz);
CREATE TABLE bad (a text COMPRESSION squash);

-- Tables made from queries.
CREATE TABLE squares (n) AS SELECT i, i * i AS square, 'x' AS mark FROM generate_series(1, 3) i;
SELECT * FROM squares ORDER BY n;
CREATE TABLE IF NOT EXISTS squares AS SELECT 1;
CREATE TABLE no_calves AS SELECT tag, weight FROM calf WITH NO DATA;
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'no_calves'::regclass AND attnum > 0 ORDER BY attnum;
SELECT n INTO both_kinds FROM squares UNION SELECT square FROM squares;
SELECT * FROM both_kinds ORDER BY 1;
CREATE TABLE bad (a, b) AS SELECT 1;
CREATE TABLE bad AS SELECT 1 AS a, 2 AS a;
CREATE TABLE bad AS SELECT 1 / (n - 2) FROM squares;
SELECT to_regclass('bad');

-- Indexes.
CREATE INDEX ON squares (n);
CREATE INDEX ON squares (n);
CREATE INDEX ON squares (n DESC, n NULLS FIRST, square DESC NULLS LAST) WITH (fillfactor = 90);
CREATE UNIQUE INDEX "One Each" ON squares USING btree (square);
CREATE UNIQUE INDEX ON squares (mark);
CREATE INDEX IF NOT EXISTS "One Each" ON squares (n);
CREATE INDEX calf ON squares (n);
CREATE INDEX ON squares (cube);
CREATE INDEX ON missing (n);
CREATE INDEX ON pg_class (relname);
SELECT indexdef FROM pg_indexes WHERE tablename = 'squares' ORDER BY indexname;
INSERT INTO squares VALUES (-3, 9);

-- TRUNCATE empties the indexes too, and rolls back.
BEGIN;
TRUNCATE squares, calf;
INSERT INTO squares VALUES (-3, 9);
SELECT n FROM squares;
ROLLBACK;
SELECT n FROM squares WHERE square = 9;
TRUNCATE squares, squares RESTART IDENTITY CASCADE;
SELECT count(*) FROM squares;
TRUNCATE "One Each";
TRUNCATE pg_class;
TRUNCATE missing;

VACUUM squares;
VACUUM (ANALYZE, FREEZE) squares (n), calf;
ANALYZE calf (id);
VACUUM "One Each";
VACUUM squares (n);
VACUUM (tidy) squares;
ANALYZE (freeze) squares;
ANALYZE squares (cube);
ANALYZE squares (n, n);
BEGIN;
ANALYZE squares;
VACUUM squares;
ROLLBACK;
