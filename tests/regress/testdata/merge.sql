CREATE TABLE herd (id int PRIMARY KEY, name text NOT NULL DEFAULT 'calf', weight numeric(6,1) CHECK (weight > 0), tag serial);
CREATE TABLE scale (id int, weight numeric);
INSERT INTO herd (id, name, weight) VALUES (1, 'Ada', 100), (2, 'Bea', 200), (3, 'Cleo', 300);
INSERT INTO scale VALUES (1, 110.26), (2, NULL), (3, 300), (4, 40), (5, NULL);

-- The first clause that applies is taken.
MERGE INTO herd h USING scale s ON h.id = s.id
WHEN MATCHED AND s.weight IS NULL THEN DELETE
WHEN NOT MATCHED AND s.weight IS NULL THEN DO NOTHING
WHEN MATCHED AND s.weight = h.weight THEN DO NOTHING
WHEN MATCHED THEN UPDATE SET weight = s.weight, name = upper(name)
WHEN NOT MATCHED THEN INSERT (id, weight) VALUES (s.id, s.weight);
SELECT * FROM herd ORDER BY id;
MERGE INTO herd USING (VALUES (6)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, DEFAULT, (SELECT max(weight) FROM scale WHERE id < n));
MERGE INTO herd USING generate_series(5, 6) n ON id = n WHEN MATCHED THEN UPDATE SET (id, name) = (id * 10, 'moved');
MERGE INTO ONLY herd USING scale a JOIN scale b USING (id) ON herd.id = a.id AND b.weight < 50 WHEN MATCHED THEN UPDATE SET name = DEFAULT, weight = a.weight + b.weight;
MERGE INTO herd USING (SELECT) s ON false WHEN MATCHED THEN DELETE;
MERGE INTO herd USING (SELECT 1 AS id) s ON herd.id IN (SELECT s.id) WHEN MATCHED AND EXISTS (SELECT FROM scale WHERE id = herd.id) THEN UPDATE SET weight = 1;
SELECT * FROM herd ORDER BY id;
CREATE TABLE diary (id serial, note text DEFAULT 'quiet');
MERGE INTO diary USING generate_series(1, 3) n ON id = n WHEN NOT MATCHED AND n = 2 THEN INSERT (note) VALUES ('loud') WHEN NOT MATCHED THEN INSERT DEFAULT VALUES;
SELECT note, count(*), (SELECT sum(id) FROM diary) FROM diary GROUP BY 1 ORDER BY 1;

-- WITH
WITH taken AS (DELETE FROM scale WHERE weight IS NOT NULL RETURNING *), twice AS (SELECT id, weight * 2 AS weight FROM taken)
MERGE INTO herd USING twice ON herd.id = twice.id WHEN MATCHED THEN UPDATE SET weight = twice.weight;
SELECT id, weight FROM herd ORDER BY id;
WITH RECURSIVE s AS (SELECT 1) MERGE INTO herd USING s ON true WHEN MATCHED THEN DELETE;
WITH m AS (MERGE INTO herd USING scale ON true WHEN MATCHED THEN DELETE) SELECT 1;

-- A row is changed at most once.
MERGE INTO herd USING (VALUES (1), (1)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET weight = 5;
MERGE INTO herd USING (VALUES (1), (1)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET id = 9;
MERGE INTO herd USING (VALUES (1), (1)) v (n) ON id = n WHEN MATCHED THEN DELETE;
MERGE INTO herd USING (VALUES (1, true), (1, false)) v (n, wanted) ON id = n WHEN MATCHED AND wanted THEN UPDATE SET weight = 5;
MERGE INTO herd USING (VALUES (7), (7)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n);

-- Constraints
MERGE INTO herd USING (VALUES (1)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET weight = 0;
MERGE INTO herd USING (VALUES (8)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, NULL);
CREATE TABLE visit (id int, calf int REFERENCES herd ON DELETE CASCADE);
MERGE INTO visit USING (VALUES (1), (2)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, n);
MERGE INTO visit USING (VALUES (1), (3)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, n);
MERGE INTO herd USING (VALUES (1)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET id = 2;
MERGE INTO herd USING (VALUES (1)) v (n) ON id = n WHEN MATCHED THEN DELETE;
SELECT * FROM visit;

-- What each clause can see, and other faults.
MERGE INTO herd USING scale ON true WHEN NOT MATCHED THEN INSERT VALUES (herd.id);
MERGE INTO herd USING scale ON true WHEN NOT MATCHED AND name = '' THEN DO NOTHING;
MERGE INTO herd USING scale ON true WHEN MATCHED AND id = 1 THEN DELETE;
MERGE INTO herd USING (SELECT herd.id) s ON true WHEN MATCHED THEN DELETE;
MERGE INTO herd USING LATERAL (SELECT herd.id) s ON true WHEN MATCHED THEN DELETE;
MERGE INTO herd USING herd ON true WHEN MATCHED THEN DELETE;
MERGE INTO herd USING scale ON true WHEN MATCHED THEN DELETE WHEN MATCHED AND false THEN DO NOTHING;
MERGE INTO herd USING scale ON true WHEN MATCHED AND 1 THEN DELETE;
MERGE INTO herd USING scale ON true WHEN MATCHED AND count(*) > 0 THEN DELETE;
MERGE INTO herd USING scale ON true WHEN MATCHED AND generate_series(1, 2) > 0 THEN DELETE;
MERGE INTO herd USING scale ON true WHEN MATCHED AND herd.xmin = herd.xmax THEN DELETE;
MERGE INTO herd USING scale ON true WHEN MATCHED AND herd.tableoid = 0 THEN DELETE;
MERGE INTO herd USING scale ON false WHEN NOT MATCHED THEN INSERT VALUES (max(id));
MERGE INTO herd USING scale ON false WHEN NOT MATCHED THEN INSERT VALUES (generate_series(1, 2));
MERGE INTO herd USING scale ON false WHEN NOT MATCHED THEN INSERT (id, name) VALUES (1);
MERGE INTO herd USING scale ON true WHEN MATCHED THEN UPDATE SET horns = 2;
CREATE VIEW heavy AS SELECT * FROM herd WHERE weight > 100;
MERGE INTO heavy USING scale ON true WHEN MATCHED THEN DELETE;
MERGE INTO herd_tag_seq USING scale ON true WHEN MATCHED THEN DELETE;
BEGIN READ ONLY;
MERGE INTO herd USING heavy ON false WHEN MATCHED THEN DELETE;
ROLLBACK;

-- Prepared, and in functions.
PREPARE weigh (int, numeric) AS MERGE INTO herd USING (SELECT $1 AS n) s ON id = n WHEN MATCHED THEN UPDATE SET weight = weight + $2 WHEN NOT MATCHED THEN INSERT (id, weight, tag) VALUES (n, $2, 0);
EXECUTE weigh(20, 1);
EXECUTE weigh(20, 2);
CREATE FUNCTION christen(n int, given text) RETURNS void LANGUAGE sql BEGIN ATOMIC MERGE INTO herd USING (SELECT) s ON id = n WHEN MATCHED THEN UPDATE SET name = given WHEN NOT MATCHED THEN INSERT VALUES (n, given, 1, 0); END;
SELECT christen(20, 'Dot'), christen(21, 'Eve');
SELECT * FROM herd WHERE id IN (20, 21) ORDER BY id;
CREATE FUNCTION idle() RETURNS int STABLE LANGUAGE sql AS $$ MERGE INTO herd USING scale ON false WHEN MATCHED THEN DELETE; SELECT 1 $$;
SELECT idle();

-- A row that a function has changed meanwhile cannot be changed by its caller.
CREATE FUNCTION feed(n int) RETURNS int LANGUAGE sql AS $$ UPDATE herd SET weight = weight + 1 WHERE id = n; SELECT n $$;
UPDATE herd SET tag = feed(id) WHERE id = 20;
DELETE FROM herd WHERE id = 20 AND feed(id) > 0;
MERGE INTO herd USING (VALUES (20)) v (n) ON id = n WHEN MATCHED AND feed(n) > 0 THEN DELETE;
UPDATE herd SET tag = feed(21) FROM generate_series(1, 3) WHERE id = 20;
MERGE INTO herd USING (VALUES (20), (20)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET tag = feed(21);
SELECT id, tag FROM herd WHERE id = 20 AND feed(id) > 0 FOR UPDATE;

-- Whole rows, parts of columns and several columns from a subquery.
CREATE TABLE crate (id int, sizes int[], label text);
MERGE INTO crate USING (VALUES (1, 2)) s (a, b) ON id = a WHEN NOT MATCHED THEN INSERT (id, sizes[1], sizes[2], label) VALUES (a, a, b, s::text);
MERGE INTO crate USING (VALUES (1, 2)) s (a, b) ON id = a WHEN MATCHED AND crate IS NOT NULL THEN UPDATE SET sizes[3] = b, (id, label) = (SELECT id + b, crate::text || label);
SELECT * FROM crate;
DO $$ DECLARE n int := 3; BEGIN MERGE INTO crate USING (SELECT n AS m) s ON id = m WHEN MATCHED THEN DELETE; GET DIAGNOSTICS n = ROW_COUNT; RAISE NOTICE '% %', n, FOUND; END $$;

-- Many batches, with the actions mixed and large values.
CREATE TABLE pasture (id int PRIMARY KEY, grass text);
INSERT INTO pasture SELECT n, repeat(md5(n::text), CASE WHEN n % 500 = 0 THEN 400 ELSE 1 END) FROM generate_series(2, 6000, 2) n;
MERGE INTO pasture USING generate_series(1, 7000) n ON id = n
WHEN MATCHED AND n % 3 = 0 THEN DELETE
WHEN MATCHED AND n % 5 = 0 THEN UPDATE SET id = -id, grass = grass || n
WHEN MATCHED AND n % 7 = 0 THEN UPDATE SET grass = NULL
WHEN NOT MATCHED AND n % 11 > 0 THEN INSERT VALUES (n, n / 7.0);
SELECT count(*), count(grass), sum(id), md5(string_agg(grass, '' ORDER BY id)) FROM pasture;
