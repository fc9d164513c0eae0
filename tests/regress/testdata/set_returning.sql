-- Where set-returning calls may stand, and when they run.
CREATE TABLE pen (id int, feed text[], size int);
INSERT INTO pen VALUES (1, '{hay,oats}', 2), (2, '{hay}', 1), (3, '{}', 0), (4, '{oats,salt,hay}', 2);
SELECT generate_series(1, generate_series(1, 3));
SELECT generate_series(generate_series(1, 2), generate_series(2, 4)), unnest('{x,y}'::text[]);
SELECT generate_series(1, 2), generate_series(1, generate_series(1, 2)) + generate_series(10, 30, 10);
SELECT id, regexp_split_to_table(unnest(feed), 'a') FROM pen WHERE id < 3;

SELECT unnest(feed), count(*) FROM pen GROUP BY 1 ORDER BY 1;
SELECT upper(unnest(feed)) AS f, sum(size) FROM pen GROUP BY upper(unnest(feed)) HAVING sum(size) > 2 ORDER BY f;
SELECT count(*) FROM pen GROUP BY unnest(feed) ORDER BY 1;
SELECT size, count(*), generate_series(1, size) FROM pen GROUP BY size ORDER BY 1, 3;
SELECT size, count(*), generate_series(1, 2) FROM pen GROUP BY size, generate_series(1, 2) % 1 ORDER BY 1, 3;
SELECT generate_series(1, size) AS g, generate_series(1, generate_series(1, size)), count(*) FROM pen GROUP BY g ORDER BY 1, 2;
SELECT generate_series(1, generate_series(1, size)), count(*) FROM pen GROUP BY 1 ORDER BY 1;
SELECT size, unnest(feed) AS f, count(*) FROM pen GROUP BY ROLLUP (size, f) ORDER BY 1, 2;
SELECT generate_series(1, count(*)::int) FROM pen;
SELECT unnest(feed) FROM pen GROUP BY id;
SELECT unnest(feed) FROM pen GROUP BY upper(unnest(feed));
SELECT generate_series(1, count(*)) FROM pen GROUP BY 1;
CREATE FUNCTION twice(int) RETURNS SETOF int LANGUAGE sql AS 'VALUES ($1), ($1 + 1)';
SELECT twice(size), count(*) FROM pen GROUP BY twice(size) ORDER BY twice(size);

SELECT id, unnest(feed), rank() OVER (PARTITION BY unnest(feed) ORDER BY id) FROM pen ORDER BY 2, 1;
SELECT id, count(*) OVER (ORDER BY generate_series(1, size)) FROM pen ORDER BY 2, 1;
SELECT id, count(*) OVER (), unnest(feed) FROM pen ORDER BY 1, 3;
SELECT generate_series(1, row_number() OVER (ORDER BY id)) FROM pen WHERE id < 3;
SELECT unnest(feed), sum(count(*)) OVER (PARTITION BY generate_series(1, 2)) FROM pen GROUP BY 1 ORDER BY 1;

SELECT id, unnest(feed) FROM pen ORDER BY id DESC LIMIT 4;
SELECT id, generate_series(1, 6 / (4 - id)) FROM pen ORDER BY id LIMIT 3;
SELECT id FROM pen ORDER BY unnest(feed), id;
SELECT DISTINCT unnest(feed) FROM pen ORDER BY 1;
SELECT DISTINCT size, generate_series(1, 2) / 3 FROM pen ORDER BY size;
SELECT DISTINCT ON (size) id, unnest(feed) FROM pen ORDER BY size, id;
SELECT DISTINCT ON (unnest(feed)) unnest(feed), id FROM pen ORDER BY unnest(feed), id DESC;
SELECT (SELECT generate_series(1, 5) OFFSET id LIMIT 1) FROM pen;
SELECT generate_series(1, 3) IN (SELECT size FROM pen);
CREATE VIEW menu AS SELECT upper(unnest(feed)) AS f, generate_series(1, generate_series(1, max(size))) AS g FROM pen GROUP BY 1 ORDER BY 1, 2;
SELECT * FROM menu;
CREATE TABLE filled (n int);
INSERT INTO filled VALUES (generate_series(1, generate_series(1, 2))) RETURNING *;

SELECT 1 WHERE generate_series(1, 2) = 1;
SELECT 1 FROM pen HAVING generate_series(1, 2) = 1;
SELECT 1 FROM pen JOIN filled ON generate_series(1, 2) = 1;
SELECT 1 LIMIT generate_series(1, 2);
VALUES (generate_series(1, 2));
UPDATE filled SET n = generate_series(1, 2);
DELETE FROM filled RETURNING generate_series(1, 2);
SELECT max(generate_series(1, 2));
SELECT count(*) FILTER (WHERE generate_series(1, 2) = 1);
SELECT max(generate_series(1, 2)) OVER ();
SELECT count(*) OVER (ROWS generate_series(1, 2) PRECEDING);
SELECT CASE WHEN true THEN generate_series(1, 2) END;
SELECT CASE WHEN generate_series(1, 2) = 1 THEN 1 END;
SELECT coalesce(generate_series(1, 2), 0);
SELECT generate_series(1, 2) = 1 AND true;
SELECT NOT generate_series(1, 2) = 1;
SELECT * FROM generate_series(1, generate_series(1, 2));
SELECT (generate_series(1, 2), 1) = (1, 1);
SELECT unnest(feed) FROM pen FOR UPDATE;

-- In FROM, anything that looks like a call.
SELECT * FROM coalesce(NULL, 4) WITH ORDINALITY;
SELECT * FROM ROWS FROM (CAST(2 AS text), generate_series(1, 2), greatest(1, 5), nullif(1, 1)) WITH ORDINALITY AS r(a, b);
SELECT id, c FROM pen, CAST(size * 2 AS int8) c ORDER BY 1;
SELECT p.id, q.* FROM pen p, coalesce(p) WITH ORDINALITY q WHERE p.id = 2;
SELECT * FROM CAST(NULL AS pen);
SELECT * FROM coalesce(ROW(1, 'x'::text)) AS r(n int, s text);
SELECT * FROM coalesce(ROW(1, 2)) AS r(n int);
SELECT * FROM coalesce(1) AS r(n int);
SELECT * FROM coalesce(ROW(1, 2));
SELECT d = current_date, ordinality FROM current_date WITH ORDINALITY AS t(d);
CREATE VIEW odd AS SELECT * FROM ROWS FROM (CAST(1 + 2 AS int8), coalesce(3, 4), nullif(1, 2)) WITH ORDINALITY AS r(a, b, c, n), unnest(ARRAY[1], ARRAY[2, 3]) u(x, y);
SELECT * FROM odd;
SELECT pg_get_viewdef('odd', true);

-- A function in FROM whose arguments read no column runs once.
CREATE SEQUENCE ticket;
CREATE FUNCTION tickets(int) RETURNS SETOF bigint LANGUAGE sql AS $$ SELECT nextval('ticket') FROM generate_series(1, $1) $$;
SELECT id, r.* FROM pen, ROWS FROM (tickets(2), generate_series(1, size)) r ORDER BY 1, 2;
SELECT id, (SELECT max(t) + id FROM tickets(3) t WHERE t > id) FROM pen ORDER BY 1;
SELECT currval('ticket');

SELECT catcode, catdesc, barelabel, baredesc, count(*), md5(string_agg(word, ' ' ORDER BY word COLLATE "C")) FROM pg_get_keywords() GROUP BY 1, 2, 3, 4 ORDER BY 1, 3;
SELECT 1::anyelement, ARRAY[2]::anyarray, NULL::void;
CREATE FUNCTION open_pens(int) RETURNS void LANGUAGE sql AS 'DECLARE pens CURSOR FOR SELECT id FROM pen WHERE size = $1 ORDER BY 1';
BEGIN;
SELECT open_pens(2);
FETCH ALL FROM pens;
COMMIT;
