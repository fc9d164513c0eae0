-- Drawing and setting.
CREATE SEQUENCE s;
SELECT currval('s');
SELECT lastval();
SELECT last_value, is_called FROM s;
SELECT nextval('s'), nextval('s'), currval('s'), lastval();
SELECT nextval('s'::text), nextval('public.s'), nextval(NULL);
SELECT setval('s', 40), currval('s'), nextval('s');
SELECT setval('s', 90, false), currval('s'), nextval('s');
SELECT setval('s', 0);
SELECT nextval('s'), currval('s') FROM generate_series(1, 3);
SELECT nextval('s') FROM generate_series(1, 5000) LIMIT 2;
SELECT last_value, is_called, pg_sequence_last_value('s') FROM s;
BEGIN;
SELECT nextval('s');
ROLLBACK;
SELECT nextval('s');
BEGIN READ ONLY;
SELECT currval('s');
SELECT nextval('s');
ROLLBACK;
BEGIN READ ONLY;
SELECT setval('s', 1);
ROLLBACK;
DISCARD SEQUENCES;
SELECT currval('s');
SELECT lastval();
CREATE SEQUENCE s;
CREATE SEQUENCE IF NOT EXISTS s START 7;
SELECT nextval('nowhere');
INSERT INTO s VALUES (1, 1, true);
DELETE FROM s;
TRUNCATE s;
COPY s TO STDOUT;
CREATE INDEX ON s (last_value);
ALTER TABLE s ADD COLUMN x int;
ALTER TABLE s RENAME last_value TO x;
DROP TABLE s;
SELECT nextval('s');
DROP SEQUENCE s;
SELECT lastval();
DROP SEQUENCE IF EXISTS s;

-- Options.
CREATE SEQUENCE bad INCREMENT 0;
CREATE SEQUENCE bad AS text;
CREATE SEQUENCE bad AS smallint MAXVALUE 40000;
CREATE SEQUENCE bad AS int MINVALUE -3000000000;
CREATE SEQUENCE bad MINVALUE 5 MAXVALUE 5;
CREATE SEQUENCE bad START 0;
CREATE SEQUENCE bad INCREMENT -2 START 1;
CREATE SEQUENCE bad CACHE 0;
CREATE SEQUENCE bad START 1 START 2;
CREATE SEQUENCE bad START 1.5;
CREATE SEQUENCE bad MAXVALUE 9223372036854775808;
CREATE SEQUENCE bad RESTART -4;
CREATE SEQUENCE up AS smallint START 32765 INCREMENT 2;
CREATE SEQUENCE down INCREMENT -3 MINVALUE -7;
CREATE SEQUENCE round MINVALUE 1 MAXVALUE 7 INCREMENT 3 START 4 CYCLE;
CREATE SEQUENCE wide INCREMENT 9223372036854775807 MINVALUE -9223372036854775808 CYCLE;
SELECT nextval('up'), nextval('up');
SELECT nextval('up');
SELECT nextval('down'), nextval('round'), nextval('wide') FROM generate_series(1, 3);
SELECT nextval('down');
SELECT nextval('round'), nextval('wide') FROM generate_series(1, 3);
ALTER SEQUENCE up AS bigint;
ALTER SEQUENCE down AS int NO MINVALUE;
ALTER SEQUENCE round NO CYCLE START 2 RESTART;
SELECT * FROM pg_sequences ORDER BY 2;
SELECT nextval('up'), nextval('down'), nextval('round');
ALTER SEQUENCE up AS smallint;
ALTER SEQUENCE round MINVALUE 3;
ALTER SEQUENCE nowhere RESTART;
ALTER SEQUENCE IF EXISTS nowhere RESTART;
SELECT seqrelid::regclass, seqtypid::regtype, seqstart, seqincrement, seqmax, seqmin, seqcache, seqcycle FROM pg_sequence ORDER BY seqrelid;
SELECT relkind, relpersistence, relnatts, relam FROM pg_class WHERE relname = 'up';

-- A session takes CACHE values at once, and loses those it has not used.
CREATE SEQUENCE cached CACHE 10 INCREMENT 2 MAXVALUE 50;
SELECT nextval('cached'), nextval('cached');
SELECT last_value FROM cached;
DISCARD SEQUENCES;
SELECT nextval('cached');
ALTER SEQUENCE cached CYCLE;
SELECT nextval('cached') FROM generate_series(1, 7);
SELECT setval('cached', 4), nextval('cached');

-- ALTER SEQUENCE rolls back.
BEGIN;
ALTER SEQUENCE round RESTART 5 MAXVALUE 1000;
SELECT nextval('round');
SAVEPOINT p;
ALTER SEQUENCE round RESTART 500;
SELECT nextval('round');
ROLLBACK TO p;
SELECT nextval('round');
ROLLBACK;
SELECT nextval('round');
DROP SEQUENCE up, down, round, wide, cached;

-- Serial columns.
CREATE TABLE bad (a serial DEFAULT 1);
CREATE TABLE bad (a serial NULL);
CREATE TABLE bad (a serial[]);
CREATE SEQUENCE calf_id_seq;
CREATE TABLE calf (id serial PRIMARY KEY, small smallserial, "Big" bigserial, name text);
SELECT attname, atttypid::regtype, attnotnull, pg_get_expr(adbin, adrelid), pg_get_serial_sequence('calf', attname)
FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid = attrelid AND adnum = attnum) WHERE attrelid = 'calf'::regclass AND attnum > 0 ORDER BY attnum;
SELECT sequencename, data_type, max_value FROM pg_sequences ORDER BY 1;
SELECT objid::regclass, refobjid::regclass, refobjsubid FROM pg_depend WHERE objid = 'calf_small_seq'::regclass AND deptype = 'a';
SELECT pg_get_serial_sequence('calf', 'nowhere');
SELECT nextval('calf');
ALTER SEQUENCE calf RESTART;
INSERT INTO calf (name) VALUES ('a'), ('b') RETURNING *;
INSERT INTO calf VALUES (DEFAULT, 0, DEFAULT, 'c'), (100, DEFAULT, DEFAULT, 'd') RETURNING *;
INSERT INTO calf (name) VALUES ('e'), ('f') RETURNING id, currval('calf_id_seq1'), lastval();
INSERT INTO calf (name) SELECT nextval('calf_id_seq1') FROM generate_series(1, 3) RETURNING id, name;
INSERT INTO calf (small) VALUES (40000);
INSERT INTO calf (small) VALUES (1), (NULL), (3), (4);
COPY calf (name) FROM STDIN;
g
h
\.
SELECT * FROM calf ORDER BY "Big";
TRUNCATE calf;
INSERT INTO calf DEFAULT VALUES RETURNING id;
BEGIN;
TRUNCATE calf RESTART IDENTITY;
INSERT INTO calf DEFAULT VALUES RETURNING id;
ROLLBACK;
INSERT INTO calf DEFAULT VALUES RETURNING id;
TRUNCATE calf RESTART IDENTITY;
INSERT INTO calf (name) SELECT g FROM generate_series(1, 5000) g;
SELECT count(*), currval('calf_id_seq1') FROM calf WHERE id = name::int AND small = id AND "Big" = id;
SELECT count(DISTINCT nextval('calf_id_seq')) FROM calf;
UPDATE calf SET "Big" = DEFAULT WHERE id > 4997 RETURNING "Big";
CREATE TABLE pair (a int DEFAULT nextval('calf_id_seq'), b int DEFAULT nextval('calf_id_seq'), c int);
COPY pair (c) FROM STDIN;
1
2
\.
INSERT INTO pair (c) VALUES (3), (4);
SELECT * FROM pair ORDER BY c;

-- Dependencies, which outlast a rename.
ALTER SEQUENCE calf_id_seq RENAME TO tag;
CREATE SEQUENCE calf_id_seq;
CREATE VIEW next_tag AS SELECT nextval('tag');
CREATE VIEW last_tag AS SELECT last_value FROM tag;
ALTER TABLE pair ADD CONSTRAINT drawn CHECK (a <= pg_sequence_last_value('tag'));
ALTER TABLE tag RENAME TO label;
SELECT * FROM next_tag;
SELECT * FROM last_tag;
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'pair'::regclass;
DROP SEQUENCE label;
DROP SEQUENCE label CASCADE;
INSERT INTO pair (c) VALUES (5) RETURNING *;
DROP SEQUENCE calf_small_seq;
DROP SEQUENCE calf_small_seq CASCADE;
INSERT INTO calf DEFAULT VALUES;
ALTER TABLE pair ALTER a SET DEFAULT nextval('calf_id_seq1');
DROP TABLE calf;
ALTER TABLE calf DROP id;
ALTER TABLE calf DROP "Big";
ALTER SEQUENCE calf_id_seq OWNED BY calf.name;
ALTER SEQUENCE calf_id_seq OWNED BY calf;
ALTER SEQUENCE calf_id_seq OWNED BY calf.nowhere;
ALTER SEQUENCE calf_id_seq OWNED BY calf_pkey.id;
CREATE SEQUENCE kept OWNED BY public.calf.name;
ALTER SEQUENCE kept OWNED BY NONE;
DROP TABLE calf, pair;
SELECT sequencename FROM pg_sequences;
CREATE SCHEMA barn;
CREATE TABLE barn.stall (id serial, n int);
CREATE SEQUENCE barn.later OWNED BY barn.stall.n;
CREATE SEQUENCE stray OWNED BY barn.stall.n;
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef;
DROP SCHEMA barn CASCADE;
SELECT sequencename FROM pg_sequences;

-- Unlogged relations.
CREATE UNLOGGED TABLE scratch (id serial PRIMARY KEY, note text);
CREATE UNLOGGED TABLE scratch_copy AS SELECT 1 AS one;
CREATE UNLOGGED SEQUENCE scratch_counter;
CREATE UNLOGGED VIEW scratch_view AS SELECT 1;
CREATE VIEW persistence AS SELECT relname, relpersistence FROM pg_class WHERE relname LIKE 'scratch%' ORDER BY 1;
SELECT * FROM persistence;
INSERT INTO scratch (note) VALUES ('a'), (repeat('b', 100000));
ALTER TABLE scratch SET LOGGED;
ALTER SEQUENCE scratch_counter SET LOGGED;
ALTER SEQUENCE scratch SET LOGGED;
SELECT * FROM persistence;
ALTER TABLE scratch SET UNLOGGED;
ALTER TABLE scratch ADD extra bigserial;
SELECT * FROM persistence;
INSERT INTO scratch (note) VALUES ('c');
SELECT id, length(note), extra FROM scratch WHERE id > 0 ORDER BY id;
