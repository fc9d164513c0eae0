-- A CTE is computed only as far as it is read.
CREATE SEQUENCE tag;
WITH c AS (SELECT nextval('tag') AS n FROM generate_series(1, 100)) SELECT * FROM c LIMIT 3;
SELECT currval('tag');
WITH c AS (SELECT nextval('tag') AS n FROM generate_series(1, 100)) (SELECT * FROM c LIMIT 2) UNION ALL (SELECT * FROM c LIMIT 4);
SELECT currval('tag');
WITH c AS MATERIALIZED (SELECT 6 / (3 - n) FROM generate_series(1, 5) n) SELECT * FROM c LIMIT 2;
WITH c AS (SELECT n FROM generate_series(1, 9000) n) SELECT count(*), sum(x.n) FROM c x JOIN c y USING (n) WHERE EXISTS (SELECT FROM c z WHERE z.n = x.n + 5);

-- The readers of a correlated one all see the same rows.
SELECT count(*), bool_and(x = y) FROM generate_series(1, 3000) o,
  LATERAL (WITH c AS (SELECT o + random() AS r, k FROM generate_series(1, 2) k) SELECT p.r AS x, q.r AS y FROM c p JOIN c q USING (k)) s;

-- One that SET reads may change the row first.
CREATE TABLE stall (id int PRIMARY KEY, calf text);
INSERT INTO stall VALUES (1, 'old'), (2, 'old'), (3, 'old');
WITH first AS (UPDATE stall SET calf = 'first' WHERE id = 1 RETURNING calf)
INSERT INTO stall VALUES (1), (2) ON CONFLICT (id) DO UPDATE SET calf = (SELECT calf || '!' FROM first) RETURNING *;
SELECT * FROM stall ORDER BY id;
