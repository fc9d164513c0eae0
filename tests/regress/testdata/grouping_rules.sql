-- What a grouped query may read, which query an aggregate belongs to, and where calls may stand.
CREATE TABLE cow (id int PRIMARY KEY, name text, pen int);
CREATE TABLE milk (cow int, litres int);
INSERT INTO cow VALUES (1, 'Daisy', 1), (2, 'Clover', 1), (3, 'Bess', 2);
INSERT INTO milk VALUES (1, 10), (1, 12), (2, 7);

SELECT (pen + 1) * 2, count(*) FROM cow GROUP BY pen + 1 ORDER BY 1;
SELECT pen, count(*) FROM cow GROUP BY (pen, 1) ORDER BY count(*);
SELECT 1 FROM cow GROUP BY ();
SELECT 1 FROM cow HAVING true;
SELECT 1 FROM cow ORDER BY count(*);
SELECT name FROM cow GROUP BY pen;
SELECT pen FROM cow GROUP BY pen + 1;
SELECT pen FROM cow GROUP BY pen HAVING id > 1;
SELECT pen FROM cow GROUP BY pen ORDER BY id;
SELECT *, count(*) FROM cow;

-- A primary key decides the rest of its row.
SELECT name, sum(litres), (SELECT pen) FROM cow LEFT JOIN milk ON cow = id GROUP BY id ORDER BY name;
SELECT litres FROM cow JOIN milk ON cow = id GROUP BY id;
SELECT name FROM (SELECT * FROM cow) c GROUP BY id;

-- Subqueries.
SELECT pen, (SELECT count(*) FROM milk WHERE cow = pen) FROM cow GROUP BY pen ORDER BY 1;
SELECT (SELECT count(*) FROM milk WHERE cow = id) FROM cow GROUP BY pen;
SELECT (SELECT count(*) FROM milk WHERE cow = pen) + 1 FROM cow GROUP BY (SELECT count(*) FROM milk WHERE cow = pen) ORDER BY 1;
SELECT (SELECT pen + 1) FROM cow GROUP BY (SELECT pen + 2);
SELECT DISTINCT (SELECT pen) FROM cow ORDER BY (SELECT pen) DESC;
SELECT (SELECT max(id)) FROM cow;
SELECT pen FROM cow GROUP BY pen HAVING EXISTS (SELECT FROM milk WHERE cow = min(id));
SELECT (SELECT sum(litres + id) FROM milk) FROM cow ORDER BY 1;
SELECT sum((SELECT max(litres) FROM milk WHERE cow = id)) FROM cow;
SELECT id FROM cow WHERE (SELECT max(id)) > 1;
SELECT * FROM cow, LATERAL (SELECT max(id)) s;

-- Misplaced aggregates.
SELECT max(count(*)) FROM cow;
SELECT id FROM cow WHERE count(*) > 1;
SELECT count(*) FROM cow GROUP BY 1;
SELECT 1 FROM cow GROUP BY count(*);
SELECT 1 FROM cow JOIN milk ON count(*) > 1;
SELECT count(*) FILTER (WHERE max(id) > 1) FROM cow;
SELECT 1 LIMIT count(*);
UPDATE cow SET pen = max(pen);
DELETE FROM cow RETURNING count(*);
SELECT string_agg(DISTINCT name, ',' ORDER BY name DESC) FROM cow;
SELECT string_agg(DISTINCT name, ',' ORDER BY id) FROM cow;

-- Set-returning functions.
SELECT generate_series(1, 3), generate_series(1, 2) * 10;
SELECT pen, generate_series(1, count(*)) AS n FROM cow GROUP BY pen ORDER BY pen, n DESC;
INSERT INTO milk VALUES (3, generate_series(1, 2)) RETURNING *;
INSERT INTO milk VALUES (3, generate_series(1, 2)), (3, 3);
SELECT 1 WHERE generate_series(1, 2) = 1;
SELECT CASE WHEN true THEN generate_series(1, 2) END;
SELECT sum(generate_series(1, 2));

-- Stored expressions.
CREATE TABLE bad (a int DEFAULT a);
CREATE TABLE bad (a int DEFAULT (SELECT 1));
CREATE TABLE bad (a int DEFAULT true);
CREATE TABLE bad (a int CHECK (a));
CREATE TABLE bad (a int CHECK (max(a) > 1));
