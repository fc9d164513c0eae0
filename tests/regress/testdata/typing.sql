-- How expressions get their types: literals, overloads, casts and common types.
CREATE TABLE item (small smallint, big bigint, price numeric(5,2), code char(3), label varchar(4), tags text[], made date);
INSERT INTO item VALUES (1, 2, 3.456, 'a', 'bcd  ', '{x,y}', '2020-02-29');
SELECT * FROM item;

-- Literals.
SELECT pg_typeof(2147483647), pg_typeof(2147483648), pg_typeof(-2147483648), pg_typeof(9223372036854775808), pg_typeof(1e2),
  pg_typeof('a'), pg_typeof(NULL), 0x1F, 1_000;
SELECT pg_typeof(a), pg_typeof(b) FROM (SELECT 'a' AS a, NULL AS b) s;
SELECT small + '2', made < '2021-01-01', tags = '{x,y}', 'a' || 'b', 'a' < 'b', 'yes' AND true FROM item;
SELECT small + 'two' FROM item;

-- Operators and functions.
SELECT pg_typeof(small + small), pg_typeof(small + big), pg_typeof(small + price), pg_typeof(price + 1::real),
  pg_typeof(small + 1::real), pg_typeof(code || label), pg_typeof(made + 1), pg_typeof(made + interval '1 day') FROM item;
SELECT pg_typeof(round(1)), pg_typeof(round(1, 1)), pg_typeof(abs('1')), pg_typeof(sum(small)), pg_typeof(max(label)) FROM item;
SELECT code = 'a  ', label = 'bcd', code = 'a'::text, 'a' || 1, 1 || 'a' FROM item;
SELECT tags || 'z'::text, tags || '{z}', ARRAY[1] || 2.5, array_length(tags, 1) FROM item;
SELECT 1 OPERATOR(pg_catalog.+) 2, pg_catalog.length('abc'), '1'::pg_catalog.int4;
SELECT 1 + true;
SELECT - true;
SELECT NULL + NULL;
SELECT 1 || 2;
SELECT length(1);
SELECT sum('1');
SELECT public.length('a');
SELECT nowhere.length('a');
SELECT array_length('{1}', 1);
SELECT abs(DISTINCT 1);
SELECT count();

-- Casts.
SELECT 'abcdef'::varchar(2), 1.25::numeric(3,1), 12::char(1), '{abc}'::varchar(2)[], ARRAY[1.5]::int[], ARRAY['1']::int[], ARRAY[]::int[];
SELECT text(1), int4('2'), int4(2.6), date('2020-01-01'), '12'::text::int, interval '1' year;
SELECT made::int FROM item;
SELECT 1::nothing;
SELECT 1::nothing[];
SELECT 1::numeric(1001);
SELECT 1::text(3);
SELECT ARRAY[];
SELECT 1 COLLATE "C";
SELECT 'a' COLLATE "none";
SELECT 1 WHERE 1;
SELECT NOT 1;
SELECT 1 IS TRUE;
SELECT 1 LIMIT true;

-- Common types.
SELECT pg_typeof(coalesce(1, 2.5)), pg_typeof(CASE WHEN true THEN small ELSE big END), pg_typeof(greatest(1, 2::real)),
  pg_typeof(ARRAY[1, 2.5]), pg_typeof(coalesce(NULL, NULL)), pg_typeof(nullif(small, big)), pg_typeof(nullif(1, 2.5)) FROM item;
SELECT 1 UNION SELECT '2' UNION SELECT 2.5 ORDER BY 1;
(SELECT DISTINCT big FROM item) UNION ALL (SELECT 0.5 ORDER BY 1) ORDER BY 1;
VALUES (1, NULL), (2.5, 'a');
SELECT NULL UNION SELECT NULL UNION SELECT 1;
SELECT 1 UNION SELECT 1, 2;
SELECT coalesce(1, true);
SELECT CASE WHEN true THEN 1 ELSE 'a'::text END;
SELECT CASE '1' WHEN 1 THEN 1 END;
VALUES (1), (true);
VALUES (1), (1, 2);

-- IN, ANY, BETWEEN and rows.
SELECT small IN (1, 2.5), small IN (big, 1), small NOT IN (2, NULL), label IN ('a', 'b'), big = ANY ('{1,2}'), 'x' LIKE ANY (tags),
  big > ALL (ARRAY[small]) FROM item;
SELECT 2 BETWEEN 3 AND 1, 2 BETWEEN SYMMETRIC 3 AND 1, 2 NOT BETWEEN SYMMETRIC 3 AND 1, (SELECT 2) BETWEEN 1 AND 2.5;
SELECT (1, 2) < (1, 3), (1, 2) <= (1, 2), (2, NULL) > (1, 1), (1, NULL) > (1, 1), (NULL, 2) < (1, 1), (1, NULL) = (2, 1), (1, 'a') <> (1, 'b');
SELECT (1, 2) IN ((1, 3), (1, 2)), (1, NULL) IS NULL, (1, NULL) IS NOT NULL, (1, NULL) IS DISTINCT FROM (1, NULL), (1, 2) BETWEEN (0, 9) AND (1, 2);
SELECT (1, 2) IN (SELECT small, big FROM item), (1, 3) > ALL (SELECT small, big FROM item), (1, 2) = (SELECT small, big FROM item),
  '2' IN (SELECT big FROM item);
SELECT 1 IN (1, true);
SELECT 1 = ANY (1);
SELECT 1 + ANY (ARRAY[1]);
SELECT (1, 2) = (1, 2, 3);
SELECT 1 IN (SELECT 1, 2);
SELECT (SELECT 1, 2);
SELECT tags[1], tags[1.6], tags[2:], tags[:1] FROM item;
SELECT small[1] FROM item;
SELECT tags[true] FROM item;

-- Assignment.
INSERT INTO item (label, small) VALUES (12, 1.5), (DEFAULT, '3') RETURNING label, small;
INSERT INTO item (made, price) SELECT '2020-01-01', 1 RETURNING made, price;
UPDATE item SET (small, big) = (big, small), code = DEFAULT WHERE big = 2 RETURNING small, big, code;
INSERT INTO item (label) VALUES ('too long');
INSERT INTO item (small) VALUES (40000);
INSERT INTO item (small) VALUES ('1'::text);
INSERT INTO item (small) SELECT true;
INSERT INTO item (small) VALUES (1, 2);
INSERT INTO item (small, big) VALUES (1);
INSERT INTO item (small, small) VALUES (1, 2);
INSERT INTO item (tiny) VALUES (1);
INSERT INTO item (small) VALUES (big);
INSERT INTO item (small) VALUES (DEFAULT + 1);
UPDATE item SET small = 1, small = 2;
UPDATE item SET (small, big) = (1, 2, 3);
UPDATE item SET made = 1;
