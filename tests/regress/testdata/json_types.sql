-- Input, output, order and casts of json and jsonb.
SELECT ' {"b": 1, "a": [1.50, 1e3, -0, 2E-3, "é\u00e9\ud83d\ude00\n\/\u0001"], "b": {"aa": null, "c": true}} '::json;
SELECT ' {"b": 1, "a": [1.50, 1e3, -0, 2E-3, "é\u00e9\ud83d\ude00\n\/\u0001"], "b": {"aa": null, "c": true}} '::jsonb;
SELECT t, pg_input_is_valid(t, 'json') AS is_json, e.* FROM unnest(ARRAY[
  '', ' ', '{', '[1,', '[1 2]', '[1,]', '[,1]', '{"a"}', '{"a":}', '{"a":1,}', '{"a":1 "b"}', '{1:2}', '{"a":1]', '[}', ']',
  '01', '1.', '.5', '-', '-a', '1e', '1e+', '1.e3', '+1', '1x', '1.5.5', '1_000', '0x1', 'NaN', 'tru', 'True', 'nulls', 'é', '1 2', '#', '''a''',
  '"a', '"a\', '"\x"', '"\é"', '"\u12"', '"\u12g4"', '"\u', E'"a\nb"', E'"\t"', '"\u0000"', '"\\u0000"',
  '"\ud83d"', '"\ud83dx"', '"\ud83d\n"', '"\ud83d\ud83d"', '"\ude00"', '"\ud83d\u0041"', '"\ud83d', '1e200000', '1e-20000', '[]', '{}', '-0.0'
]) t, pg_input_error_info(t, 'jsonb') e;
SELECT '[1,'::json;
SELECT (repeat('[', 500) || repeat(']', 500))::jsonb::text = repeat('[', 500) || repeat(']', 500);
SELECT repeat('[', 1000000)::jsonb;
SELECT repeat('{"a":', 1000000)::json;

-- Containers on each side of each width of offsets.
SELECT n, jsonb_array_length(a), a->>-1, a->>(n / 2), o->>n::text, o->>'0', a::text::jsonb = a, length(o::text)
FROM unnest(ARRAY[1, 50, 52, 300, 11000, 14000]) n,
  LATERAL (SELECT jsonb_agg(i ORDER BY i) a, jsonb_object_agg(i, -i) o FROM generate_series(1, n) i) s;
SELECT length(j::text), j->'b', length(j->>'a'), j->repeat('k', 200)
FROM (SELECT format('{"b": 1, "a": "%s", "%s": 3, "b": 2}', repeat('x', 9000), repeat('k', 200))::jsonb j) s;

CREATE TABLE docs (id serial, j jsonb);
INSERT INTO docs (j) VALUES ('null'), ('[]'), ('{}'), ('""'), ('"a"'), ('"ab"'), ('"b"'), ('1'), ('1.0'), ('-2'), ('10'), ('true'), ('false'),
  ('[null]'), ('[[]]'), ('[1]'), ('[1.00]'), ('["z"]'), ('[{}]'), ('[0, 0]'), ('[[], 1]'), ('{"a": 1}'), ('{"a": 1.0}'), ('{"b": 0}'), ('{"aa": 0}'),
  ('{"a": []}'), ('{"a": null}'), ('{"aa": 1, "c": 1}'), ('{"b": 1, "d": 1}'), ('{"d": 1, "b": 1}'), (NULL);
SELECT id, j FROM docs ORDER BY j, id;
SELECT a.id, count(*) FILTER (WHERE b.j < a.j), sum(sign(jsonb_cmp(a.j, b.j))) FROM docs a, docs b GROUP BY a.id ORDER BY a.id;
SELECT array_agg(id ORDER BY id) FROM docs GROUP BY j HAVING count(*) > 1 ORDER BY 1;
SELECT count(*), count(DISTINCT a.j) FROM docs a JOIN docs b USING (j);
CREATE INDEX docs_order ON docs (j);
CREATE INDEX docs_hash ON docs USING hash (j);
SET enable_seqscan = off;
SELECT id FROM docs WHERE j = '{"a": 1.000}' ORDER BY id;
SELECT id FROM docs WHERE j <= 'null' ORDER BY j;
RESET enable_seqscan;
CREATE UNIQUE INDEX docs_unique ON docs (j);
SELECT greatest('1'::jsonb, '"z"', 'true'), '{1, "[2]"}'::jsonb[] < '{1.0, "[3]"}', '1'::jsonb IN ('2', '1.0');

CREATE TABLE notes (j json, js json[]);
INSERT INTO notes VALUES ('{"a": 1}', '{1, 2}'), ('[ 2 ]'::jsonb, '{1, 3}');
SELECT j, js, j::jsonb, js::jsonb[] FROM notes;
SELECT j FROM notes GROUP BY j;
SELECT js FROM notes GROUP BY js;
SELECT DISTINCT j FROM notes;
SELECT DISTINCT ON (j) 1 FROM notes;
SELECT j FROM notes ORDER BY j;
SELECT js FROM notes ORDER BY js;
SELECT j FROM notes UNION SELECT j FROM notes;
SELECT j FROM notes EXCEPT ALL SELECT j FROM notes;
SELECT count(*) FROM (SELECT j FROM notes UNION ALL SELECT j FROM notes) s;
SELECT count(DISTINCT j) FROM notes;
SELECT array_agg(j ORDER BY j) FROM notes;
SELECT max(j) FROM notes;
SELECT max(js) FROM notes;
SELECT j = j FROM notes;
SELECT j IS DISTINCT FROM j FROM notes;
SELECT greatest(j, j) FROM notes;
SELECT js = js FROM notes;
SELECT js < js FROM notes;
SELECT js @> js FROM notes;
SELECT array_position(js, '1') FROM notes;
SELECT array_remove(js, '1') FROM notes;
SELECT a = b FROM notes a, notes b;
CREATE INDEX ON notes (j);
CREATE INDEX ON notes USING hash (j);
ALTER TABLE notes ADD UNIQUE (j);
ALTER TABLE notes ALTER j TYPE jsonb;
SELECT j FROM notes ORDER BY j;

SELECT 'true'::jsonb::bool, '2.5'::jsonb::int, '-7'::jsonb::int2, '1e10'::jsonb::int8, '1.10'::jsonb::numeric, '0.1'::jsonb::float4, '0.1'::jsonb::float8;
SELECT '"1"'::jsonb::int;
SELECT 'null'::jsonb::bool;
SELECT '1'::jsonb::bool;
SELECT '[1]'::jsonb::numeric;
SELECT '{}'::jsonb::float8;
SELECT '1e10'::jsonb::int;
SELECT '1'::json::int;
SELECT 1::jsonb;
SELECT '"\u0000"'::json::jsonb;

SELECT id, jsonb_hash(j), jsonb_hash_extended(j, 0), jsonb_hash_extended(j, 7) FROM docs ORDER BY id;
SELECT jsonb_hash('[0, 0.00012, -1e9, 12345.678]'), jsonb_hash_extended('[0, 0.00012, -1e9, 12345.678]', -3);
SELECT jsonb_agg(i) OVER (ORDER BY i ROWS 1 PRECEDING), json_object_agg(i, i) OVER (ORDER BY i) FROM generate_series(1, 3) i;
SET DateStyle = 'German';
SET IntervalStyle = 'iso_8601';
SELECT to_json(ROW(date '2020-02-03', timestamp '2020-02-03 04:05', timestamptz '2020-02-03 04:05Z', timetz '04:05+03', interval '1 day'));
