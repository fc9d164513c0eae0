CREATE ACCESS METHOD squeeze TYPE COMPRESSION HANDLER zlib;
CREATE ACCESS METHOD squeeze TYPE COMPRESSION HANDLER lz4;
CREATE ACCESS METHOD squash TYPE COMPRESSION HANDLER nobody;
SELECT amname FROM pg_am WHERE amtype = 'c' ORDER BY 1;

CREATE TABLE notes (id int, a text COMPRESSION squeeze WITH (level '4'), b text COMPRESSION zstd);
SELECT attname, attcompression, attoptions FROM pg_attribute WHERE attrelid = 'notes'::regclass AND attnum > 0 ORDER BY attnum;
CREATE TABLE bad (a text COMPRESSION zlib WITH (level '99'));
CREATE TABLE bad (a text COMPRESSION zlib WITH (speed 'high'));
CREATE TABLE bad (a text COMPRESSION zlib WITH (level '1', level '2'));
CREATE TABLE bad (a text COMPRESSION btree);

-- A value keeps the codec that it was written with.
INSERT INTO notes VALUES (1, repeat('moo', 9000), repeat('baa', 9000));
ALTER TABLE notes ALTER b SET COMPRESSION zlib WITH (level '9');
INSERT INTO notes VALUES (2, 'moo', repeat('baa', 9000));
DROP ACCESS METHOD squeeze;
DROP ACCESS METHOD squeeze CASCADE;
ALTER TABLE notes ALTER b SET STORAGE EXTERNAL;
INSERT INTO notes VALUES (3, repeat('moo', 9000), repeat('baa', 9000));
SELECT id, pg_column_compression(a) AS a, length(a), pg_column_compression(b) AS b, b = repeat('baa', 9000) FROM notes ORDER BY id;
DROP ACCESS METHOD lz4;
