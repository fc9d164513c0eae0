-- Every condition must find in a partitioned table what it finds in a plain one.
CREATE TABLE plain AS SELECT a, b, c FROM unnest('{NULL,-1,0,1,2,3,4,5,9,10,11}'::int[]) a, unnest('{NULL,0,1,2,5}'::bigint[]) b, unnest('{NULL,x,y}'::varchar[]) c;
CREATE TABLE ranged (LIKE plain) PARTITION BY RANGE (a, b);
CREATE TABLE ranged_1 PARTITION OF ranged FOR VALUES FROM (MINVALUE, MINVALUE) TO (0, 1);
CREATE TABLE ranged_2 PARTITION OF ranged FOR VALUES FROM (0, 1) TO (2, MINVALUE) PARTITION BY LIST (c);
CREATE TABLE ranged_2x PARTITION OF ranged_2 FOR VALUES IN ('x', NULL);
CREATE TABLE ranged_2y PARTITION OF ranged_2 DEFAULT;
CREATE TABLE ranged_3 PARTITION OF ranged FOR VALUES FROM (2, 1) TO (2, 5);
CREATE TABLE ranged_4 PARTITION OF ranged FOR VALUES FROM (3, MAXVALUE) TO (10, MAXVALUE);
CREATE TABLE ranged_rest PARTITION OF ranged DEFAULT;
CREATE TABLE listed (LIKE plain) PARTITION BY LIST (a);
CREATE TABLE listed_1 PARTITION OF listed FOR VALUES IN (1, 10, NULL) PARTITION BY LIST ((b > 1));
CREATE TABLE listed_1t PARTITION OF listed_1 FOR VALUES IN (true);
CREATE TABLE listed_1f PARTITION OF listed_1 FOR VALUES IN (false);
CREATE TABLE listed_1n PARTITION OF listed_1 DEFAULT;
CREATE TABLE listed_2 PARTITION OF listed FOR VALUES IN (2, 3) PARTITION BY RANGE (abs(b));
CREATE TABLE listed_2a PARTITION OF listed_2 FOR VALUES FROM (0) TO (2);
CREATE TABLE listed_2b PARTITION OF listed_2 DEFAULT;
CREATE TABLE listed_rest PARTITION OF listed DEFAULT;
CREATE TABLE hashed (LIKE plain) PARTITION BY HASH (a, c);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 4, REMAINDER 1);
CREATE TABLE hashed_3 PARTITION OF hashed FOR VALUES WITH (MODULUS 4, REMAINDER 3);
INSERT INTO ranged TABLE plain;
INSERT INTO listed TABLE plain;
INSERT INTO hashed TABLE plain;
SELECT tableoid::regclass::text, count(*) FROM (SELECT tableoid FROM ranged UNION ALL SELECT tableoid FROM listed UNION ALL SELECT tableoid FROM hashed) s GROUP BY 1 ORDER BY 1;
DO $$
DECLARE
	first text;
	second text;
	condition text;
	counts bigint[];
	tried int := 0;
BEGIN
	FOREACH first IN ARRAY ARRAY['a = 2', 'a = -1::bigint', 'a < 2', 'a <= 2', '3 < a', 'a >= 9', 'a <> 1', 'a IS NULL', 'a IS NOT NULL',
		'a IN (0, 3, NULL)', 'a NOT IN (1, 10)', 'a > ALL (''{1,3}'')', 'a IS DISTINCT FROM 2', 'a = (SELECT 0)', 'a = 2.0'] LOOP
		FOREACH second IN ARRAY ARRAY['AND true', 'AND b = 1', 'AND b < 1', 'AND b <> 5', 'OR b IS NULL', 'AND c = ''x''', 'AND c IS NULL',
			'AND abs(b) = 2', 'AND (b > 1) IS NOT TRUE', 'OR a = 9 AND c = ''y'''] LOOP
			condition := first || ' ' || second;
			EXECUTE format('SELECT ARRAY[(SELECT count(*) FROM plain WHERE %1$s), (SELECT count(*) FROM ranged WHERE %1$s),
				(SELECT count(*) FROM listed WHERE %1$s), (SELECT count(*) FROM hashed WHERE %1$s)]', condition) INTO counts;
			IF counts[1] <> ANY (counts) THEN
				RAISE NOTICE '% gives %', condition, counts;
			END IF;
			tried := tried + 1;
		END LOOP;
	END LOOP;
	RAISE NOTICE 'tried %', tried;
END $$;

-- Values that are known only when the plan runs.
SET plan_cache_mode = force_generic_plan;
PREPARE between (int, int) AS SELECT count(*), sum(b) FROM ranged WHERE a BETWEEN $1 AND $2;
EXECUTE between (0, 2);
EXECUTE between (4, 99);
EXECUTE between (NULL, 1);
RESET plan_cache_mode;
SELECT v, (SELECT count(*) FROM listed WHERE a = v AND b = 1 LIMIT 1), (SELECT max(b) FROM hashed WHERE a = v AND c = 'x') FROM generate_series(0, 6) v ORDER BY 1;
SELECT count(*), count(l.a), count(h.a) FROM listed l FULL JOIN hashed h USING (a, b, c);
SELECT count(*) FROM listed WHERE a = 1 / (SELECT 0) AND false;
SELECT count(*) FROM listed TABLESAMPLE BERNOULLI (100);

-- Order, and cached plans as partitions come and go.
CREATE TABLE day (n int PRIMARY KEY, note text) PARTITION BY RANGE (n);
CREATE VIEW own AS SELECT * FROM ONLY day;
PREPARE every AS SELECT count(*), min(n), max(n) FROM day;
EXECUTE every;
CREATE TABLE day_2 PARTITION OF day FOR VALUES FROM (100) TO (200);
CREATE TABLE day_1 PARTITION OF day FOR VALUES FROM (0) TO (100);
INSERT INTO day SELECT g * 7 % 200, g FROM generate_series(1, 200) g;
EXECUTE every;
SELECT n FROM day ORDER BY n DESC LIMIT 2 OFFSET 99;
SELECT n FROM day WHERE n > 97 ORDER BY n LIMIT 4;
CREATE TABLE day_3 (note text, n int NOT NULL);
INSERT INTO day_3 VALUES ('late', 250);
ALTER TABLE day ATTACH PARTITION day_3 FOR VALUES FROM (200) TO (300);
EXECUTE every;
TRUNCATE day_1;
EXECUTE every;
BEGIN;
ALTER TABLE day DETACH PARTITION day_2;
EXECUTE every;
ROLLBACK;
EXECUTE every;
DROP TABLE day_3;
EXECUTE every;
SELECT count(*), pg_get_viewdef('own') ~ 'ONLY day' FROM own;
BEGIN;
DECLARE reading CURSOR FOR SELECT n FROM day;
FETCH 1 FROM reading;
TRUNCATE day_2;
ROLLBACK;

-- A cursor knows which partition its row is in.
INSERT INTO day VALUES (1), (2);
BEGIN;
DECLARE editing CURSOR FOR SELECT n FROM day WHERE n IN (1, 2, 105) ORDER BY n FOR UPDATE;
FETCH 1 FROM editing;
UPDATE day SET note = 'current' WHERE CURRENT OF editing RETURNING *;
FETCH 2 FROM editing;
DELETE FROM day_1 WHERE CURRENT OF editing;
DELETE FROM day WHERE CURRENT OF editing RETURNING n;
COMMIT;
SELECT count(*) FROM day WHERE tableoid = 'day_2'::regclass;

-- A join's keys filter the scan of each partition.
CREATE TABLE fact (k int, v int) PARTITION BY RANGE (v);
CREATE TABLE fact_1 PARTITION OF fact FOR VALUES FROM (0) TO (2000);
CREATE TABLE fact_2 (v int, k int);
ALTER TABLE fact ATTACH PARTITION fact_2 DEFAULT;
INSERT INTO fact SELECT g % 300, g FROM generate_series(1, 4000) g;
SELECT count(*), sum(v) FROM fact JOIN day ON k = n;
SELECT count(*), sum(v) FROM fact JOIN day ON k = n WHERE v >= 2000;

-- Dates and timestamps, compared with wider types.
CREATE TABLE visit (day date, at timestamp) PARTITION BY RANGE (day);
CREATE TABLE visit_1 PARTITION OF visit FOR VALUES FROM (MINVALUE) TO ('2024-03-10');
CREATE TABLE visit_2 PARTITION OF visit FOR VALUES FROM ('2024-03-10') TO (MAXVALUE) PARTITION BY RANGE (at);
CREATE TABLE visit_2a PARTITION OF visit_2 FOR VALUES FROM (MINVALUE) TO ('2024-03-10 03:00');
CREATE TABLE visit_2b PARTITION OF visit_2 FOR VALUES FROM ('2024-03-10 03:00') TO (MAXVALUE);
INSERT INTO visit SELECT t, t FROM generate_series('2024-03-07'::timestamp, '2024-03-13', '2 hours') t UNION ALL VALUES ('infinity'::timestamp, 'infinity'::timestamp);
SET timezone = 'America/New_York';
SELECT v::text, (SELECT count(*) FROM visit WHERE day >= v), (SELECT count(*) FROM visit WHERE day < v), (SELECT count(*) FROM visit WHERE day = v),
	(SELECT count(*) FROM visit WHERE at <= v), (SELECT count(*) FROM visit WHERE day > v::timestamp)
FROM unnest('{-infinity,2024-03-09 23:00,2024-03-10,2024-03-10 05:00,2024-03-12,infinity}'::timestamptz[]) v ORDER BY v;
RESET timezone;

-- Through views.
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM fact WHERE k < 2 WITH CHECK OPTION;
UPDATE guarded SET v = v + 2000 WHERE v < 400;
UPDATE guarded SET k = 5;
SELECT * FROM guarded WHERE v BETWEEN 2000 AND 2102 ORDER BY v FOR UPDATE;
DELETE FROM guarded WHERE k = 1;
DELETE FROM own;
CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM fact;
REFRESH MATERIALIZED VIEW totals;
TABLE totals;
