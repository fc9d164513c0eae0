-- Text and canonical forms.
SET TIME ZONE 'Europe/Oslo';
SELECT t::int4range, t::int8range, t::numrange FROM unnest(ARRAY[' EMPTY ', '[3,8]', '(3,8)', '(3,4)', '[3,3)', '[3,3]', '[,]', '(,8]', ' ( "3" ,\8] ']) t;
SELECT t::daterange, t::tsrange, t::tstzrange FROM unnest(ARRAY['(2021-02-28,2021-07-01]', '[-infinity,infinity]', '(-infinity,)']) t;
SELECT t, e.message, e.detail, e.sql_error_code FROM unnest(ARRAY['', 'empty x', '3,8', '[3', '[3)', '[3,8,9)', '[3,8) x', '["3,8)', '[8,3)', '[x,3)', '[3,2147483647]', '[3, )']) t, pg_input_error_info(t, 'int4range') e;
SELECT t::int4multirange, t::nummultirange FROM unnest(ARRAY['{}', ' { } ', '{Empty}', '{ [7,9] , (1,3), empty,[3,4]}', '{[1,2],[3,4]}', '{(,2),(1,)}']) t;
SELECT t, e.message, e.detail FROM unnest(ARRAY['', '[1,2)', '{', '{,}', '{[1,2),}', '{[1,2)', '{[1,2', '{[1,2) [3,4)}', '{} x', '{[1,2,3)}', '{[1)}']) t, pg_input_error_info(t, 'int4multirange') e;
SELECT range_send(int4range(3, NULL)), range_send('empty'::tsrange), range_send(numrange(1.5, 2, '(]')), multirange_send('{[1,2),[5,)}'::int8multirange);
SELECT ARRAY[int4range(1, 3), NULL, 'empty'], '{"[1,2]",empty}'::int8range[], ROW(numrange(1, 2), '{[1,2)}'::nummultirange), to_jsonb(int4range(1, 3));

-- Constructors.
SELECT int4range(NULL, 4, '[]'), numrange(1.50, NULL), daterange('2020-01-01', '2020-01-31', '(]'), int8range(2, 2), int4range('[1,2]');
SELECT int4range(1, 2, '[[');
SELECT int4range(1, 2, NULL);
SELECT numrange(2, 1);
SELECT int8range(1, 9223372036854775807, '[]');
SELECT daterange(NULL, '5874897-12-31', '[]');
SELECT int4multirange(), int4multirange(int4range(1, 2)), int4multirange(int4range(5, 6), '[1,5)', 'empty'), int4multirange(NULL::int4range);
SELECT nummultirange(VARIADIC ARRAY[numrange(4, 5), numrange(1, 2)]), multirange(int8range(1, 2)), 'empty'::daterange::datemultirange;
SELECT int4multirange(int4range(1, 2), NULL);
SELECT int4multirange(VARIADIC ARRAY[[int4range(1, 2)]]);
SELECT int4range_canonical('[1,2]'), int4range_subdiff(7, 2), numrange_subdiff(1.5, 4), daterange_subdiff('2020-03-01', '2020-02-01'), tsrange_subdiff('2020-01-02', '2020-01-01');

-- Operators, over every pair of a sample.
CREATE TABLE spans (r numrange PRIMARY KEY);
INSERT INTO spans VALUES ('empty'), ('(,)'), ('(,2)'), ('(,2]'), ('[2,2]'), ('[2,4)'), ('(2,4]'), ('[1,5]'), ('[4,)'), ('(4,)');
INSERT INTO spans VALUES ('[2.0,4.00)');
SELECT r, lower(r), upper(r), isempty(r), lower_inc(r), upper_inc(r), lower_inf(r), upper_inf(r), r @> 2.0, 4.0 <@ r, hash_range(r), hash_range_extended(r, 7) FROM spans ORDER BY r;
SELECT a.r, b.r, concat(a.r = b.r, a.r < b.r, a.r && b.r, a.r @> b.r, a.r <@ b.r, a.r << b.r, a.r >> b.r, a.r &< b.r, a.r &> b.r, a.r -|- b.r) AS tests,
  range_cmp(a.r, b.r), a.r * b.r, range_merge(a.r, b.r), multirange(a.r) + multirange(b.r), multirange(a.r) - multirange(b.r) FROM spans a, spans b ORDER BY 1, 2;
CREATE TABLE sets AS SELECT DISTINCT multirange(a.r) + multirange(b.r) - multirange(c.r) AS m FROM spans a, spans b, spans c;
SELECT count(*), md5(string_agg(concat(m, lower(m), upper(m), isempty(m), lower_inc(m), upper_inf(m), m @> 2.0, 4.0 <@ m, range_merge(m), hash_multirange(m), hash_multirange_extended(m, 7)), ' ' ORDER BY m)) FROM sets;
SELECT md5(string_agg(concat(a.m < b.m, a.m && b.m, a.m @> b.m, a.m <@ b.m, a.m << b.m, a.m >> b.m, a.m &< b.m, a.m &> b.m, a.m -|- b.m, a.m + b.m, a.m - b.m, a.m * b.m), ' ' ORDER BY a.m, b.m)) FROM sets a, sets b;
SELECT md5(string_agg(concat(m && r, r && m, m @> r, r @> m, m <@ r, r <@ m, m << r, r << m, m >> r, r >> m, m &< r, r &< m, m &> r, r &> m, m -|- r, r -|- m), ' ' ORDER BY m, r)) FROM sets, spans;
SELECT int4range(1, 3) + '[3,5]', int4range(1, 9) - '[5,20)', int4range(1, 3) -|- '(2,5)', int4range(1, 9) @> '[2,3]', unnest('{[1,2],[7,8]}'::int4multirange);
SELECT int4range(1, 3) + int4range(4, 5);
SELECT int4range(1, 9) - int4range(4, 5);
SELECT int4range(1, 9) && int8range(4, 5);
SELECT int8range(1, 9) @> 4;

-- Literals still find the other overloads.
SELECT lower('AB'), upper(NULL), ARRAY[1, 2] @> '{1}', '{1}' <@ ARRAY[1, 2], '{2}' && ARRAY[2], '{"a":1}'::jsonb @> '{}', 1 << '2', '2' * 3, 'a' < 'b', '10.1.0.0/16' << inet '10.0.0.0/8';
SELECT isempty('empty');

-- Aggregates, indexes, partitions and views.
CREATE TABLE stays (room int, nights daterange);
INSERT INTO stays SELECT i % 3, daterange(date '2024-01-01' + i * 2, date '2024-01-01' + i * 2 + 3 + i % 3 * 9) FROM generate_series(1, 9) i;
INSERT INTO stays VALUES (3, NULL), (4, 'empty');
SET client_min_messages = warning;
CREATE INDEX ON stays USING gist (nights);
CREATE INDEX ON stays USING spgist (nights);
CREATE INDEX ON stays USING brin (nights);
RESET client_min_messages;
CREATE INDEX ON stays USING hash (nights);
CREATE INDEX ON stays (nights DESC);
SELECT indexdef FROM pg_indexes WHERE tablename = 'stays' ORDER BY 1;
SELECT room, range_agg(nights), range_intersect_agg(nights), range_agg(multirange(nights)), range_intersect_agg(multirange(nights)) FROM stays GROUP BY 1 ORDER BY 1;
SELECT range_agg(nights), range_intersect_agg(nights) FROM stays WHERE room > 9;
SELECT range_agg(nights) OVER (ORDER BY nights ROWS 1 PRECEDING) FROM stays WHERE room = 0;
SET enable_seqscan = off;
SELECT room FROM stays WHERE nights = '[2024-01-07,2024-01-09]';
SELECT nights FROM stays WHERE nights > '[2024-01-15,)' ORDER BY nights DESC;
RESET enable_seqscan;
CREATE VIEW busy AS SELECT room, nights * datemultirange('[2024-01-01,2024-01-05)', '[2024-01-08,)') AS part FROM (SELECT room, nights::datemultirange FROM stays WHERE nights @> date '2024-01-08' AND nights && '(,)' AND NOT datemultirange() @> nights) s;
SELECT * FROM busy ORDER BY 1, 2;
CREATE TABLE shards (r numrange) PARTITION BY HASH (r);
CREATE TABLE shard0 PARTITION OF shards FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE shard1 PARTITION OF shards FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO shards TABLE spans;
SELECT array_agg(r ORDER BY r) FROM shard0;
CREATE DOMAIN bounded AS int4range CHECK (NOT upper_inf(VALUE));
SELECT upper('[1,4]'::bounded), '[1,4]'::bounded @> 2, '[1,4]'::bounded = '[1,5)', pg_typeof('[1,4]'::bounded * '[2,3]'), range_agg('[1,2)'::bounded);
SELECT '[1,)'::bounded;

-- Polymorphic functions.
CREATE FUNCTION ends(anyrange) RETURNS anyarray LANGUAGE sql AS 'SELECT ARRAY[lower($1), upper($1)]';
CREATE FUNCTION without(r anyrange, hole anyrange) RETURNS anymultirange LANGUAGE plpgsql AS 'BEGIN RETURN multirange(r) - multirange(hole); END';
CREATE FUNCTION clamp(anycompatiblerange, anycompatible) RETURNS anycompatible LANGUAGE sql AS 'SELECT least(greatest($2, lower($1)), upper($1))';
SELECT ends(numrange(1.5, 2)), without(int4range(1, 9), '[3,4]'), clamp(numrange(1.5, 2.5), 7);
SELECT clamp(int4range(1, 2), 7.5);
SELECT clamp('[1,2)', 7);
CREATE FUNCTION around(anyelement) RETURNS anyrange LANGUAGE sql AS 'SELECT int4range(1, 2)';

-- The catalog.
SELECT oid, typname, typlen, typtype, typcategory, typarray, typalign, typstorage FROM pg_type WHERE typtype IN ('r', 'm') ORDER BY 1;
SELECT * FROM pg_range ORDER BY 1;
