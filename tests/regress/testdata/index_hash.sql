CREATE TABLE h (id int, small int2, big int8, word text, code char(4), amount numeric, ratio float8, day date, tags int[]);
CREATE UNIQUE INDEX ON h USING hash (id, word) INCLUDE (big);
CREATE INDEX ON h USING hash (id, word) INCLUDE (big);
CREATE INDEX ON h USING hash (id, missing);
CREATE INDEX ON h USING hash (id ASC);
CREATE INDEX ON h USING hash (id DESC);
CREATE INDEX ON h USING hash (id NULLS LAST);
CREATE INDEX ON h USING hash (missing DESC);
CREATE INDEX ON h USING hash (id) WITH (deduplicate_items = on);

-- Some rows come before the indexes, and some after.
INSERT INTO h SELECT i, i % 7, i * 10000000000, 'w' || i % 1000, i % 50, i / 4.0, i / 8.0, date '2020-01-01' + i % 365, ARRAY[i % 3, i % 5]
FROM generate_series(0, 2999) i;
INSERT INTO h DEFAULT VALUES;
CREATE INDEX ON h USING hash (id) WITH (fillfactor = 60);
CREATE INDEX ON h USING hash (small);
CREATE INDEX ON h USING hash (big);
CREATE INDEX ON h USING hash (word);
CREATE INDEX ON h USING hash (code);
CREATE INDEX ON h USING hash (amount);
CREATE INDEX ON h USING hash (ratio);
CREATE INDEX ON h USING hash (day);
CREATE INDEX ON h USING hash (tags);
INSERT INTO h SELECT i, i % 7, i * 10000000000, 'w' || i % 1000, i % 50, i / 4.0, i / 8.0, date '2020-01-01' + i % 365, ARRAY[i % 3, i % 5]
FROM generate_series(3000, 8999) i;
INSERT INTO h DEFAULT VALUES;

SELECT oid, amname, amtype FROM pg_am WHERE amname = 'hash';
SELECT relam, pg_get_indexdef(oid) FROM pg_class WHERE relname = 'h_id_idx';
SELECT attname, atttypid::regtype FROM pg_attribute WHERE attrelid = 'h_word_idx'::regclass;
SELECT indcollation, indoption, indisunique FROM pg_index WHERE indexrelid = 'h_word_idx'::regclass;

SET enable_seqscan = off;
SELECT word FROM h WHERE id = 4321;
SELECT word FROM h WHERE 17::int8 = id;
SELECT word FROM h WHERE id = 4294967313;
SELECT word FROM h WHERE id = NULL;
SELECT count(*), sum(id) FROM h WHERE small = 3;
SELECT id FROM h WHERE big = 50000000000;
SELECT id FROM h WHERE word = 'w77' AND id > 5000 ORDER BY id;
SELECT count(*) FROM h WHERE code = '7 ';
SELECT id FROM h WHERE amount = 2.500;
SELECT id FROM h WHERE amount = 3;
SELECT id FROM h WHERE ratio = '-0';
SELECT id FROM h WHERE ratio = 0.5::float4;
SELECT count(*) FROM h WHERE day = '2020-02-29';
SELECT count(*) FROM h WHERE day = timestamp '2020-02-29';
SELECT count(*) FROM h WHERE tags = '{1,4}';
SELECT id FROM h WHERE id IN (5, 8000, 5, NULL, -1, 77) ORDER BY id;
SELECT count(*) FROM h WHERE id = ANY (ARRAY(SELECT generate_series(1, 20000, 3)));
SELECT id FROM h WHERE id = (SELECT max(small) FROM h);
SELECT id FROM h WHERE id = 1 AND id = 2;
SELECT i, (SELECT count(*) FROM h WHERE small = i) FROM generate_series(5, 8) i ORDER BY i;
SELECT a.id, b.id FROM h a JOIN h b ON b.id = a.small WHERE a.word = 'w5' ORDER BY 1;

-- What a hash index cannot answer.
SELECT count(*) FROM h WHERE id IS NULL;
SELECT count(*) FROM h WHERE id IS NOT NULL;
SELECT count(*) FROM h WHERE id < 10;
SELECT count(*), min(id), max(id) FROM h;
SELECT id FROM h ORDER BY id LIMIT 3;

UPDATE h SET id = -id WHERE small = 2;
DELETE FROM h WHERE small = 3;
UPDATE h SET id = 12345 WHERE id IS NULL;
UPDATE h SET id = NULL WHERE id = 1;
BEGIN;
DELETE FROM h WHERE id = 4;
INSERT INTO h (id) VALUES (3);
ROLLBACK;
SELECT id FROM h WHERE id IN (1, 2, -2, 3, 4, 12345) ORDER BY id;
VACUUM h;
INSERT INTO h (id) SELECT 3 FROM generate_series(1, 3000);
SELECT id, count(*) FROM h WHERE id IN (1, 2, -2, 3, 4, 12345) GROUP BY id ORDER BY id;

-- A key may be of any length.
INSERT INTO h (id, word) SELECT -1, string_agg(md5(i::text), '' ORDER BY i) FROM generate_series(1, 4000) i;
SELECT id, length(word) FROM h WHERE word = (SELECT string_agg(md5(i::text), '' ORDER BY i) FROM generate_series(1, 4000) i);
REINDEX INDEX h_word_idx;
SELECT id, length(word) FROM h WHERE word = (SELECT string_agg(md5(i::text), '' ORDER BY i) FROM generate_series(1, 4000) i);

-- Among so many keys some have the same hash.
CREATE TABLE many AS SELECT generate_series(1, 200000) AS k;
CREATE INDEX ON many USING hash (k);
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SELECT count(*), sum(k - i) FROM generate_series(1, 200000) i JOIN many ON k = i;

TRUNCATE h;
INSERT INTO h (id) VALUES (4);
SELECT id FROM h WHERE id = 4;
