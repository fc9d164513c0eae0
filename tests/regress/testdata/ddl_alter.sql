CREATE TABLE herd (id int, name text, age int);
INSERT INTO herd VALUES (1, 'Ada', 2), (1, 'Bea', NULL), (NULL, 'Cleo', -1);

-- The rows that are there must meet a new constraint.
ALTER TABLE herd ADD PRIMARY KEY (id);
UPDATE herd SET id = 2 WHERE name = 'Bea';
ALTER TABLE herd ADD PRIMARY KEY (id);
ALTER TABLE herd ALTER age SET NOT NULL;
ALTER TABLE herd ADD CHECK (age >= 0);
DELETE FROM herd WHERE id IS NULL;
ALTER TABLE herd ADD PRIMARY KEY (id), ADD UNIQUE (name), ADD CHECK (age >= 0), ALTER name SET NOT NULL;
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'herd'::regclass ORDER BY 1;
INSERT INTO herd VALUES (NULL, 'Dot');
INSERT INTO herd VALUES (3, 'Ada');
INSERT INTO herd VALUES (3, 'Dot', -1);

ALTER TABLE herd ADD PRIMARY KEY (name);
ALTER TABLE herd ADD UNIQUE (horns);
ALTER TABLE herd ADD CONSTRAINT herd_age_check CHECK (true);
ALTER TABLE herd ALTER id DROP NOT NULL;
ALTER TABLE herd ALTER horns SET DEFAULT 2;
ALTER TABLE herd DROP CONSTRAINT horns;
ALTER TABLE herd DROP CONSTRAINT IF EXISTS horns;
ALTER TABLE flock ADD CHECK (true);
ALTER TABLE IF EXISTS flock ADD CHECK (true);
ALTER TABLE pg_class ADD CHECK (true);

-- Drops come first, wherever they are written.
ALTER TABLE herd ADD CONSTRAINT herd_age_check CHECK (age < 30), DROP CONSTRAINT herd_age_check,
    ALTER age SET DEFAULT -1, ALTER age DROP DEFAULT, ALTER name DROP NOT NULL, DROP CONSTRAINT herd_name_key;
INSERT INTO herd VALUES (3, NULL), (4, 'Ada') RETURNING *;
SELECT indexname FROM pg_indexes WHERE tablename = 'herd';

BEGIN;
ALTER TABLE herd DROP CONSTRAINT herd_pkey, ALTER age DROP DEFAULT;
INSERT INTO herd VALUES (3) RETURNING *;
ROLLBACK;
INSERT INTO herd VALUES (3);

-- A view that groups by the key needs it.
CREATE VIEW by_id AS SELECT id, name FROM herd GROUP BY id;
CREATE VIEW everyone AS SELECT * FROM herd;
ALTER TABLE herd DROP CONSTRAINT herd_pkey;
ALTER TABLE herd DROP CONSTRAINT herd_pkey CASCADE;

ALTER TABLE herd SET (fillfactor = 50, parallel_workers = 2);
ALTER TABLE herd SET (fillfactor = 60), RESET (parallel_workers);
ALTER TABLE herd RESET (fillfactor = 1);
SELECT reloptions FROM pg_class WHERE relname = 'herd';

ALTER TABLE herd ALTER name SET STORAGE EXTERNAL, ALTER name SET COMPRESSION pglz;
SELECT attstorage, attcompression FROM pg_attribute WHERE attrelid = 'herd'::regclass AND attname = 'name';
ALTER TABLE herd ALTER name SET STORAGE DEFAULT, ALTER name SET COMPRESSION DEFAULT;
SELECT attstorage, attcompression FROM pg_attribute WHERE attrelid = 'herd'::regclass AND attname = 'name';
ALTER TABLE herd ALTER age SET STORAGE MAIN;
ALTER TABLE herd ALTER age SET COMPRESSION pglz;
