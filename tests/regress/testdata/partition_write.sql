CREATE TABLE cow (id int, farm text, note text, weight int DEFAULT 100 CHECK (weight > 0), twice int GENERATED ALWAYS AS (weight * 2) STORED,
	PRIMARY KEY (id, farm)) PARTITION BY LIST (farm);
CREATE TABLE cow_hill PARTITION OF cow FOR VALUES IN ('hill');
CREATE TABLE cow_dale (gone int, weight int CONSTRAINT cow_weight_check CHECK (weight > 0), note text, farm text NOT NULL, id int NOT NULL,
	twice int GENERATED ALWAYS AS (weight * 2) STORED) PARTITION BY RANGE (id);
ALTER TABLE cow_dale DROP gone;
CREATE TABLE dale_low (farm text NOT NULL, gone text, id int NOT NULL, note text, weight int CONSTRAINT cow_weight_check CHECK (weight > 0),
	twice int GENERATED ALWAYS AS (weight * 2) STORED);
ALTER TABLE dale_low DROP gone;
ALTER TABLE cow_dale ATTACH PARTITION dale_low FOR VALUES FROM (0) TO (10);
CREATE TABLE dale_high PARTITION OF cow_dale FOR VALUES FROM (10) TO (100);
ALTER TABLE cow ATTACH PARTITION cow_dale FOR VALUES IN ('dale', 'vale');

INSERT INTO cow (id, farm) VALUES (1, 'hill'), (2, 'dale'), (20, 'vale'), (3, 'hill'), (4, 'vale') RETURNING tableoid::regclass, *;
INSERT INTO cow (id, farm) VALUES (5, 'moor');
INSERT INTO cow (id, farm) VALUES (500, 'dale');
INSERT INTO cow (id, farm, weight) VALUES (7, 'hill', 1), (7, 'dale', -1), (1, 'hill', 1), (8, 'moor', 1);
INSERT INTO cow (id, farm) VALUES (2, 'dale');
INSERT INTO cow_hill (id, farm) VALUES (9, 'dale');
INSERT INTO cow_dale (id, farm) VALUES (9, 'hill');
INSERT INTO dale_low (id, farm) VALUES (9, 'hill');
UPDATE dale_low SET id = 50;
UPDATE cow_dale SET farm = 'hill';
COPY cow (id, farm, note) FROM STDIN;
6	dale	copied
60	dale	copied
6	hill	copied
\.
COPY cow (id, farm) FROM STDIN;
61	dale
62	moor
\.
COPY cow TO STDOUT;
SELECT tableoid::regclass, cow FROM cow ORDER BY id, farm;
SELECT count(*) FROM ONLY cow;
UPDATE ONLY cow SET weight = 1;
DELETE FROM ONLY cow;

-- Rows move, with their large values.
UPDATE cow SET note = (SELECT string_agg(md5(g::text), '') FROM generate_series(1, 400) g) WHERE id = 2;
-- unordered
UPDATE cow SET id = id + 8, weight = weight + id WHERE id < 5 RETURNING tableoid::regclass, id, farm, md5(note), weight, twice;
-- unordered
UPDATE cow SET farm = CASE farm WHEN 'hill' THEN 'vale' ELSE 'hill' END WHERE id <> 6 RETURNING tableoid::regclass, id, farm, twice;
UPDATE cow SET farm = 'moor' WHERE id = 9;
UPDATE cow SET farm = 'hill' WHERE id = 6;
UPDATE cow SET id = v.id + 1 FROM (VALUES (9), (9)) v (id) WHERE cow.id = v.id;
VACUUM cow;
SELECT tableoid::regclass, id, farm, md5(note), weight, twice FROM cow ORDER BY id, farm;
-- unordered
DELETE FROM cow WHERE id IN (6, 60) RETURNING tableoid::regclass, id, farm;

-- ON CONFLICT and MERGE.
INSERT INTO cow (id, farm) VALUES (10, 'vale'), (1, 'dale'), (10, 'hill'), (1, 'dale') ON CONFLICT DO NOTHING RETURNING id, farm;
INSERT INTO cow AS c (id, farm, weight) VALUES (1, 'dale', 5), (2, 'dale', 6), (10, 'hill', 7), (11, 'vale', 8)
ON CONFLICT (id, farm) DO UPDATE SET weight = c.weight + excluded.weight, note = excluded.farm WHERE c.id <> 11 RETURNING tableoid::regclass, *;
INSERT INTO cow (id, farm) VALUES (1, 'dale') ON CONFLICT ON CONSTRAINT cow_pkey DO UPDATE SET id = 77;
INSERT INTO cow (id, farm) VALUES (1, 'dale'), (1, 'dale') ON CONFLICT (id, farm) DO UPDATE SET note = 'twice';
INSERT INTO cow (id, farm) VALUES (1, 'dale') ON CONFLICT (id) DO NOTHING;
MERGE INTO cow USING (VALUES (1, 'move'), (2, 'drop'), (12, 'feed'), (33, 'add'), (3, 'add')) s (id, what) ON cow.id = s.id
WHEN MATCHED AND what = 'move' THEN UPDATE SET farm = 'hill', note = what
WHEN MATCHED AND what = 'drop' THEN DELETE
WHEN MATCHED THEN UPDATE SET weight = weight + 1
WHEN NOT MATCHED THEN INSERT (id, farm) VALUES (s.id, 'vale');
SELECT tableoid::regclass, id, farm, left(note, 6), weight, twice FROM cow ORDER BY id, farm FOR UPDATE;
WITH gone AS (DELETE FROM cow WHERE farm = 'hill' RETURNING id) INSERT INTO cow (id, farm) SELECT id + 50, 'dale' FROM gone;

-- A default partition takes what no other does, as long as that is so.
CREATE TABLE cow_rest PARTITION OF cow DEFAULT;
PREPARE add (int, text) AS INSERT INTO cow (id, farm) VALUES ($1, $2) RETURNING tableoid::regclass;
PREPARE direct (int, text) AS INSERT INTO cow_rest (id, farm) VALUES ($1, $2);
EXECUTE add (1, 'moor');
EXECUTE direct (1, 'fen');
EXECUTE direct (1, 'hill');
TRUNCATE cow_rest;
CREATE TABLE cow_moor PARTITION OF cow FOR VALUES IN ('moor');
EXECUTE add (2, 'moor');
EXECUTE direct (3, 'moor');
ALTER TABLE cow DETACH PARTITION cow_moor;
EXECUTE add (2, 'moor');
TRUNCATE ONLY cow;
TRUNCATE cow;
SELECT (SELECT count(*) FROM cow), (SELECT count(*) FROM cow_moor);

-- Many batches, interleaved.
CREATE TABLE tag (n int PRIMARY KEY, v int) PARTITION BY HASH (n);
DO $$ BEGIN FOR r IN 0..6 LOOP EXECUTE format('CREATE TABLE tag_%s PARTITION OF tag FOR VALUES WITH (MODULUS 7, REMAINDER %1$s)', r); END LOOP; END $$;
INSERT INTO tag SELECT g, g FROM generate_series(1, 6000) g;
UPDATE tag SET n = n + 10000 WHERE n % 2 = 0;
INSERT INTO tag SELECT g, 0 FROM generate_series(1, 3000) g ON CONFLICT (n) DO UPDATE SET v = -tag.v;
SELECT tableoid::regclass::text, count(*), sum(n), sum(v) FROM tag GROUP BY 1 ORDER BY 1;

-- Row triggers of the parent fire on the partitions, and a row that moves is deleted and inserted.
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE NOTICE '% % on %: % to %', TG_WHEN, TG_OP, TG_TABLE_NAME, OLD, NEW;
	IF TG_WHEN = 'BEFORE' AND NEW.v = 0 THEN
		NEW.n := NEW.n + 10;
	END IF;
	RETURN coalesce(NEW, OLD);
END $$;
CREATE TABLE gate (n int, v int) PARTITION BY RANGE (n);
CREATE TABLE gate_1 PARTITION OF gate FOR VALUES FROM (0) TO (10);
CREATE TRIGGER early BEFORE INSERT OR UPDATE OR DELETE ON gate FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER late AFTER INSERT OR UPDATE OR DELETE ON gate FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TABLE gate_2 (v int, n int);
ALTER TABLE gate ATTACH PARTITION gate_2 FOR VALUES FROM (10) TO (20);
INSERT INTO gate VALUES (11, 1), (1, 2), (12, 3);
UPDATE gate SET n = n + 14 WHERE n = 1 RETURNING *;
ALTER TABLE gate DETACH PARTITION gate_2;
DELETE FROM gate_2;
CREATE FUNCTION widen() RETURNS int LANGUAGE plpgsql AS 'BEGIN CREATE TABLE gate_3 PARTITION OF gate DEFAULT; RETURN 1; END';
DO $$ BEGIN INSERT INTO gate VALUES (widen(), 1); EXCEPTION WHEN object_in_use THEN RAISE NOTICE 'in use'; END $$;

-- Transition tables have the parent's columns, and a deferrable key is checked in each partition.
CREATE TABLE stall (n int UNIQUE DEFERRABLE, who text) PARTITION BY RANGE (n);
CREATE TABLE stall_1 PARTITION OF stall FOR VALUES FROM (0) TO (3);
CREATE TABLE stall_2 (who text, n int);
ALTER TABLE stall ATTACH PARTITION stall_2 DEFAULT;
CREATE FUNCTION list() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE NOTICE '% %', TG_OP, (SELECT string_agg(r::text, ' ' ORDER BY n) FROM changed r);
	RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON stall REFERENCING NEW TABLE AS changed EXECUTE FUNCTION list();
CREATE TRIGGER moved AFTER UPDATE ON stall REFERENCING NEW TABLE AS changed EXECUTE FUNCTION list();
CREATE TRIGGER taken AFTER DELETE ON stall REFERENCING OLD TABLE AS changed EXECUTE FUNCTION list();
INSERT INTO stall VALUES (1, 'Ada'), (3, 'Bess'), (2, 'Dot'), (4, 'Flo');
UPDATE stall SET n = n + 1;
BEGIN;
SET CONSTRAINTS stall_n_key DEFERRED;
UPDATE stall SET n = 5 WHERE n = 2;
COMMIT;
DELETE FROM stall WHERE n < 4;
