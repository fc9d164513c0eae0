-- A view is kept as text, which must mean what its definition did.
CREATE TABLE a (k int PRIMARY KEY, v text);
CREATE TABLE b (k bigint, n numeric);
INSERT INTO a VALUES (1, 'x'), (2, 'y'), (3, 'y');
INSERT INTO b VALUES (2, 0.5), (4, 1.5);

CREATE VIEW plain AS SELECT k, v || '!' AS loud FROM a WHERE k > 1 ORDER BY v DESC, k LIMIT 5;
SELECT pg_get_viewdef('plain');
CREATE VIEW joined AS SELECT a.k, sum(n) FILTER (WHERE n > 0) AS total FROM a LEFT JOIN b ON a.k = b.k GROUP BY a.k HAVING count(*) > 0;
SELECT pg_get_viewdef('joined');
SELECT pg_get_viewdef('joined', true);
CREATE VIEW nested AS WITH w(x) AS (SELECT k FROM b) SELECT k FROM a WHERE k IN (SELECT x FROM w) UNION ALL SELECT 7 AS k;
SELECT * FROM nested ORDER BY 1;

CREATE VIEW merged AS SELECT * FROM (a FULL JOIN b USING (k)) j(key);
CREATE VIEW shadowed AS SELECT k, (SELECT count(*) FROM a WHERE a.k < z.k) AS below, (SELECT max(k) FROM a z) AS top FROM a z;
CREATE VIEW repeated(p, q) AS SELECT * FROM (SELECT 1 AS x, 2 AS x) s;
CREATE VIEW positions AS SELECT 7 AS seven, (SELECT v) AS v, count(*) FROM a GROUP BY 1, 2 ORDER BY 1, 2;
CREATE VIEW swapped AS SELECT -k AS k FROM a ORDER BY a.k LIMIT 1;
CREATE VIEW "Odd ""Name""" AS SELECT "select".* FROM unnest(ARRAY['it''s'], ARRAY[-1]) WITH ORDINALITY "select"("From", "a b");
CREATE SCHEMA elsewhere;
CREATE TABLE elsewhere.a (k int);
SET search_path = elsewhere, public;
SELECT * FROM merged ORDER BY key;
SELECT * FROM shadowed ORDER BY k;
SELECT * FROM repeated;
SELECT * FROM positions;
SELECT * FROM swapped;
SELECT * FROM "Odd ""Name""";
RESET search_path;

CREATE VIEW hen AS SELECT 1 AS n;
CREATE VIEW egg AS SELECT n FROM hen;
CREATE OR REPLACE VIEW hen AS SELECT n FROM egg;
SELECT * FROM hen;
