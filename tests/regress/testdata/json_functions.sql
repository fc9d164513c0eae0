-- The functions and operators that both JSON types have, on json.
CREATE TYPE mood AS ENUM ('calm');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE part AS (name text, size positive, moods mood[]);
CREATE TABLE whole (n int, gone int, c char(2), grid int[], p part, ps part[], j json, jb jsonb);
ALTER TABLE whole DROP gone;
CREATE TABLE pairs (n int, k text, v int);
INSERT INTO pairs VALUES (1, 'b', 10), (2, 'b', NULL), (3, 'a', 30);
CREATE TABLE samples (id serial, d json);
INSERT INTO samples (d) VALUES (' { "a" : {"b": "x\ty]", "c": [1,  2.0, null], "d": null}, "\u00e9": 1e2, "": null, "0": true } '),
  ('{"a": {"b": 1}, "a": {"c": []}}'), ('{ }'), ('[ "a\"", null,[{"a":null}] ,{"a":"}"}]'), ('[ ]'), ('"s\/" '), ('1.50'), ('null'), ('false');
SET TIME ZONE 'America/St_Johns';

SELECT d, k, d->k AS value, d->>k AS text FROM samples, unnest(ARRAY['a', 'é', '', '0']) k WHERE d->k IS NOT NULL ORDER BY id, k;
SELECT d, i, d->i AS value, d->>i AS text FROM samples, generate_series(-5, 4) i WHERE d->i IS NOT NULL ORDER BY id, i;
SELECT d, p, d#>p::text[] AS value, d#>>p::text[] AS text FROM samples,
  unnest(ARRAY['{}', '{a,b}', '{a,c,-1}', '{0}', '{" 1"}', '{"1 "}', '{+2,0}', '{-1,a}', '{a,NULL}', '{99999999999}', '{{a},{b}}']) p
WHERE d#>p::text[] IS NOT NULL ORDER BY id, p;
SELECT json_extract_path(d, 'a', 'c', '0'), json_extract_path_text(d, VARIADIC '{a,b}'), json_typeof(d), json_strip_nulls(d) FROM samples ORDER BY id;
SELECT json_extract_path('{}', ARRAY['a']);
SELECT json_extract_path('{}');
SELECT id, json_array_length(d), e.*, json_array_elements_text(d)
FROM (SELECT * FROM samples WHERE id IN (4, 5) OFFSET 0) s, json_array_elements(d) WITH ORDINALITY e
WHERE ordinality IN (1, 4) ORDER BY 1, 4, 5;
SELECT id, e.* FROM (SELECT * FROM samples WHERE id <= 3 OFFSET 0) s, ROWS FROM (json_each(d), json_each_text(d), json_object_keys(d)) WITH ORDINALITY e
ORDER BY id, ordinality;
SELECT json_each('{"a": [1,  2]}'), (json_each_text('{"a": null}')).*;
SELECT * FROM json_array_elements('[1]') e;
SELECT e FROM json_array_elements('[1]') e;
SELECT json_array_length('1');
SELECT json_array_length('{}');
SELECT json_array_elements('1');
SELECT json_array_elements_text('{}');
SELECT json_each('1');
SELECT json_each_text('[]');
SELECT json_object_keys('null');
SELECT json_object_keys('[]');

SELECT to_json(1), to_json(1.50), to_json(1e20::float8), to_json('NaN'::numeric), to_json('-inf'::float4), to_json(true), to_json(E'a"\n'::text),
  to_json('a'::char(3)), to_json('\x01'::bytea), to_json(1::oid), to_json(interval '1 day'), to_json(time '1:02'), to_json('{"b":1, "a":2}'::json), to_json(NULL::int);
SELECT to_json(date '2020-02-03'), to_json(date '0044-03-15 BC'), to_json(date 'infinity'), to_json(timestamp '2020-02-03 04:05:06.7'),
  to_json(timestamp '0044-03-15 BC'), to_json(timestamptz '-infinity'), to_json(timestamptz '2020-02-03 00:00Z'),
  to_json(timestamptz '1800-02-03 00:00Z'), to_json(timestamptz '2009-07-01 00:00Z'), to_json(timestamptz '0044-03-15 00:00Z BC');
SELECT to_json('{}'::int[]), to_json('[2:3][1:1]={{1},{NULL}}'::int[]), to_json('1 2'::int2vector), to_json('calm'::mood), to_json(3::positive),
  to_json(ARRAY[ROW(1, 'a', ROW()), NULL]), to_json(ROW('x', 1, '{calm}')::part), to_json(s) FROM (SELECT 1 AS b, NULL AS "a""", 3 AS b) s;
SELECT to_json('a');
SELECT json_build_array(), json_build_array(1, 'a', NULL, ARRAY[1], '[ 2]'::json), json_build_array(ARRAY[1, 2]),
  json_build_array(VARIADIC '{{1,2},{NULL,4}}'::int[]), json_build_array(VARIADIC NULL::int[]), json_build_array(VARIADIC '{}'::int[]);
SELECT json_build_object(), json_build_object('b', 1, 2.0, NULL, true, ROW(1), date '2020-01-02', 'x', 'b', 2), json_build_object(VARIADIC ARRAY['a', NULL]);
SELECT json_build_array(VARIADIC 1);
SELECT json_build_object('a');
SELECT json_build_object('a', 1, NULL, 2);
SELECT json_build_object(ARRAY[1], 2);
SELECT json_build_object('1'::jsonb, 2);
SELECT json_object('{}'), json_object('{b,1,a,NULL}'), json_object('{{a,1},{a,2}}'), json_object('{a,""}', '{NULL,x}'), json_object('{}', '{}');
SELECT json_object('{a}');
SELECT json_object('{{a,b,c}}');
SELECT json_object('{{{a,b}}}');
SELECT json_object('{NULL,1}');
SELECT json_object('{a}', '{1,2}');
SELECT json_object('{a}', '{}');

SELECT json_agg(v ORDER BY n), json_agg_strict(v ORDER BY n), json_agg(p ORDER BY n), json_agg(CASE WHEN n <> 2 THEN ARRAY[n] END ORDER BY n), json_agg(DISTINCT k) FROM pairs p;
SELECT json_object_agg(k, v ORDER BY n), json_object_agg_strict(k, v ORDER BY n), json_object_agg_unique(n, v ORDER BY n),
  json_object_agg_unique_strict(n, v ORDER BY n), json_object_agg_strict(n, 'null'::json ORDER BY n) FROM pairs;
SELECT json_agg(v), json_object_agg(k, v) FROM pairs WHERE false;
SELECT json_agg_strict(v), json_object_agg_strict(k, v) FROM pairs WHERE v IS NULL;
SELECT json_object_agg_unique(k, v ORDER BY n) FROM pairs;
SELECT json_object_agg_unique_strict(k, v ORDER BY n) FROM pairs;
SELECT json_object_agg(v, k) FROM pairs;
SELECT sum(json_array_length(a)), count(*) FROM (SELECT json_agg(i) a FROM generate_series(1, 9000) i GROUP BY i % 700) s;

SELECT * FROM json_populate_record(NULL::whole,
  '{"n": "7", "c": "a", "grid": [[1, null], [3, 4]], "p": {"size": 2, "moods": ["calm"]}, "ps": [{"name": [1,2]}, null, "(x,1,)"], "j": "s\n", "jb": {"b":1,"a":2}, "other": 0}');
SELECT json_populate_record(ROW('old', 5, '{calm}')::part, '{"name": null, "size": 6}'), json_populate_record(ROW('old', 5, NULL)::part, NULL),
  json_populate_record(NULL::part, '{}'), json_populate_record(NULL::part, NULL), json_populate_record(ROW(1, ROW(2, 3)), '{"f1": 4}');
SELECT grid, n FROM json_populate_recordset(NULL::whole, '[{"grid": []}, {"grid": [[], []]}, {"grid": "{1}"}, {"n": 1, "n": 2}]');
SELECT json_populate_recordset(ROW('old', 5, NULL)::part, '[{}, {"name": true}]');
SELECT count(*) FROM json_populate_recordset(NULL::part, NULL);
SELECT * FROM json_to_record('{"a": 1.55, "b": {"name": "x"}, "c": [1, "x", [2]], "d": "2020-01-02"}') r(a numeric(5, 1), b part, c json[], d date, e text);
SELECT r, r.* FROM json_to_recordset('[{"a": 1}, {"b": "x"}]') AS r(a int, b text);
SELECT * FROM json_to_record(NULL) AS r(a int);
SELECT * FROM json_populate_record(NULL::record, '{"a": 1}') AS r(a int);
SELECT * FROM json_populate_record(ROW(1), '{}') AS r(a text);
SELECT * FROM json_populate_recordset(ROW(1), '[{}]') AS r(a int, b int);
SELECT json_populate_record(NULL::record, '{}');
SELECT json_to_record('{}');
SELECT json_populate_record(1, '{}');
SELECT json_populate_record(NULL::part, '[]');
SELECT json_populate_record(NULL::part, '1');
SELECT json_populate_record(NULL::part, '{"size": 0}');
SELECT json_populate_record(NULL::part, '{"moods": ["sad"]}');
SELECT json_populate_record(NULL::whole, '{"n": 1.5}');
SELECT json_populate_record(NULL::whole, '{"c": "long"}');
SELECT json_populate_record(NULL::whole, '{"p": 1}');
SELECT json_populate_record(NULL::whole, '{"grid": 1}');
SELECT json_populate_record(NULL::whole, '{"grid": [[1], 2]}');
SELECT json_populate_record(NULL::whole, '{"grid": [1, [2]]}');
SELECT json_populate_record(NULL::whole, '{"grid": [[1], [2, 3]]}');
SELECT json_populate_record(NULL::whole, '{"grid": [[[[[[[1]]]]]]]}');
SELECT json_populate_recordset(NULL::part, '{}');
SELECT json_populate_recordset(NULL::part, '1');
SELECT json_populate_recordset(NULL::part, '[1]');

CREATE VIEW summary AS
SELECT json_extract_path_text(d, 'a', 'b') AS b, d #> '{a}' AS a, json_build_array(VARIADIC ARRAY[id]) AS spread, json_build_array(ARRAY[id]) AS nested, r.*
FROM (SELECT * FROM samples WHERE id = 1 OFFSET 0) s, json_to_record(d) r(a_ varchar(3), "é" numeric);
SELECT * FROM summary;

SELECT array_to_json('{{1,2},{3,4}}'::int[], true), array_to_json('{a,b}'::text[]), row_to_json(ROW(1, ARRAY[2, 3]), true), row_to_json(p) FROM pairs p WHERE n = 2;
SELECT json_typeof('"\u0000"'), json_array_length('["\ud800"]'), json_array_elements('["\u0000"]');
SELECT '{"a": 1, "b": "\u0000"}'::json -> 'a';
SELECT json_object_keys('{"\ud800": 1}');
SELECT json_populate_record(from_json => '{"size": 1}', base => NULL::part);
SELECT ('[1]'::json)[0];
