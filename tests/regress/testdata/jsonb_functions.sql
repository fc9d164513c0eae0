-- The functions and operators that both JSON types have, on jsonb.
CREATE TYPE mood AS ENUM ('calm');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE part AS (name text, size positive, moods mood[]);
CREATE TABLE whole (n int, gone int, c char(2), grid int[], p part, ps part[], j json, jb jsonb);
ALTER TABLE whole DROP gone;
CREATE TABLE pairs (n int, k text, v int);
INSERT INTO pairs VALUES (1, 'b', 10), (2, 'b', NULL), (3, 'a', 30);
CREATE TABLE samples (id serial, d jsonb);
INSERT INTO samples (d) VALUES (' { "a" : {"b": "x\ty]", "c": [1,  2.0, null], "d": null}, "\u00e9": 1e2, "": null, "0": true } '),
  ('{"a": {"b": 1}, "a": {"c": []}}'), ('{ }'), ('[ "a\"", null,[{"a":null}] ,{"a":"}"}]'), ('[ ]'), ('"s\/" '), ('1.50'), ('null'), ('false');
SET TIME ZONE 'America/St_Johns';

SELECT d, k, d->k AS value, d->>k AS text FROM samples, unnest(ARRAY['a', 'é', '', '0']) k WHERE d->k IS NOT NULL ORDER BY id, k;
SELECT d, i, d->i AS value, d->>i AS text FROM samples, generate_series(-5, 4) i WHERE d->i IS NOT NULL ORDER BY id, i;
SELECT d, p, d#>p::text[] AS value, d#>>p::text[] AS text FROM samples,
  unnest(ARRAY['{}', '{a,b}', '{a,c,-1}', '{0}', '{" 1"}', '{"1 "}', '{+2,0}', '{-1,a}', '{a,NULL}', '{99999999999}', '{{a},{b}}']) p
WHERE d#>p::text[] IS NOT NULL ORDER BY id, p;
SELECT jsonb_extract_path(d, 'a', 'c', '0'), jsonb_extract_path_text(d, VARIADIC '{a,b}'), jsonb_typeof(d), jsonb_strip_nulls(d) FROM samples ORDER BY id;
SELECT jsonb_extract_path('{}', ARRAY['a']);
SELECT jsonb_extract_path('{}');
SELECT id, jsonb_array_length(d), e.*, jsonb_array_elements_text(d)
FROM (SELECT * FROM samples WHERE id IN (4, 5) OFFSET 0) s, jsonb_array_elements(d) WITH ORDINALITY e
WHERE ordinality IN (1, 4) ORDER BY 1, 4, 5;
SELECT id, e.* FROM (SELECT * FROM samples WHERE id <= 3 OFFSET 0) s, ROWS FROM (jsonb_each(d), jsonb_each_text(d), jsonb_object_keys(d)) WITH ORDINALITY e
ORDER BY id, ordinality;
SELECT jsonb_each('{"a": [1,  2]}'), (jsonb_each_text('{"a": null}')).*;
SELECT * FROM jsonb_array_elements('[1]') e;
SELECT e FROM jsonb_array_elements('[1]') e;
SELECT jsonb_array_length('1');
SELECT jsonb_array_length('{}');
SELECT jsonb_array_elements('1');
SELECT jsonb_array_elements_text('{}');
SELECT jsonb_each('1');
SELECT jsonb_each_text('[]');
SELECT jsonb_object_keys('null');
SELECT jsonb_object_keys('[]');

SELECT to_jsonb(1), to_jsonb(1.50), to_jsonb(1e20::float8), to_jsonb('NaN'::numeric), to_jsonb('-inf'::float4), to_jsonb(true), to_jsonb(E'a"\n'::text),
  to_jsonb('a'::char(3)), to_jsonb('\x01'::bytea), to_jsonb(1::oid), to_jsonb(interval '1 day'), to_jsonb(time '1:02'), to_jsonb('{"b":1, "a":2}'::json), to_jsonb(NULL::int);
SELECT to_jsonb(date '2020-02-03'), to_jsonb(date '0044-03-15 BC'), to_jsonb(date 'infinity'), to_jsonb(timestamp '2020-02-03 04:05:06.7'),
  to_jsonb(timestamp '0044-03-15 BC'), to_jsonb(timestamptz '-infinity'), to_jsonb(timestamptz '2020-02-03 00:00Z'),
  to_jsonb(timestamptz '1800-02-03 00:00Z'), to_jsonb(timestamptz '2009-07-01 00:00Z'), to_jsonb(timestamptz '0044-03-15 00:00Z BC');
SELECT to_jsonb('{}'::int[]), to_jsonb('[2:3][1:1]={{1},{NULL}}'::int[]), to_jsonb('1 2'::int2vector), to_jsonb('calm'::mood), to_jsonb(3::positive),
  to_jsonb(ARRAY[ROW(1, 'a', ROW()), NULL]), to_jsonb(ROW('x', 1, '{calm}')::part), to_jsonb(s) FROM (SELECT 1 AS b, NULL AS "a""", 3 AS b) s;
SELECT to_jsonb('a');
SELECT jsonb_build_array(), jsonb_build_array(1, 'a', NULL, ARRAY[1], '[ 2]'::json), jsonb_build_array(ARRAY[1, 2]),
  jsonb_build_array(VARIADIC '{{1,2},{NULL,4}}'::int[]), jsonb_build_array(VARIADIC NULL::int[]), jsonb_build_array(VARIADIC '{}'::int[]);
SELECT jsonb_build_object(), jsonb_build_object('b', 1, 2.0, NULL, true, ROW(1), date '2020-01-02', 'x', 'b', 2), jsonb_build_object(VARIADIC ARRAY['a', NULL]);
SELECT jsonb_build_array(VARIADIC 1);
SELECT jsonb_build_object('a');
SELECT jsonb_build_object('a', 1, NULL, 2);
SELECT jsonb_build_object(ARRAY[1], 2);
SELECT jsonb_build_object('1'::jsonb, 2);
SELECT jsonb_object('{}'), jsonb_object('{b,1,a,NULL}'), jsonb_object('{{a,1},{a,2}}'), jsonb_object('{a,""}', '{NULL,x}'), jsonb_object('{}', '{}');
SELECT jsonb_object('{a}');
SELECT jsonb_object('{{a,b,c}}');
SELECT jsonb_object('{{{a,b}}}');
SELECT jsonb_object('{NULL,1}');
SELECT jsonb_object('{a}', '{1,2}');
SELECT jsonb_object('{a}', '{}');

SELECT jsonb_agg(v ORDER BY n), jsonb_agg_strict(v ORDER BY n), jsonb_agg(p ORDER BY n), jsonb_agg(CASE WHEN n <> 2 THEN ARRAY[n] END ORDER BY n), jsonb_agg(DISTINCT k) FROM pairs p;
SELECT jsonb_object_agg(k, v ORDER BY n), jsonb_object_agg_strict(k, v ORDER BY n), jsonb_object_agg_unique(n, v ORDER BY n),
  jsonb_object_agg_unique_strict(n, v ORDER BY n), jsonb_object_agg_strict(n, 'null'::json ORDER BY n) FROM pairs;
SELECT jsonb_agg(v), jsonb_object_agg(k, v) FROM pairs WHERE false;
SELECT jsonb_agg_strict(v), jsonb_object_agg_strict(k, v) FROM pairs WHERE v IS NULL;
SELECT jsonb_object_agg_unique(k, v ORDER BY n) FROM pairs;
SELECT jsonb_object_agg_unique_strict(k, v ORDER BY n) FROM pairs;
SELECT jsonb_object_agg(v, k) FROM pairs;
SELECT sum(jsonb_array_length(a)), count(*) FROM (SELECT jsonb_agg(i) a FROM generate_series(1, 9000) i GROUP BY i % 700) s;

SELECT * FROM jsonb_populate_record(NULL::whole,
  '{"n": "7", "c": "a", "grid": [[1, null], [3, 4]], "p": {"size": 2, "moods": ["calm"]}, "ps": [{"name": [1,2]}, null, "(x,1,)"], "j": "s\n", "jb": {"b":1,"a":2}, "other": 0}');
SELECT jsonb_populate_record(ROW('old', 5, '{calm}')::part, '{"name": null, "size": 6}'), jsonb_populate_record(ROW('old', 5, NULL)::part, NULL),
  jsonb_populate_record(NULL::part, '{}'), jsonb_populate_record(NULL::part, NULL), jsonb_populate_record(ROW(1, ROW(2, 3)), '{"f1": 4}');
SELECT grid, n FROM jsonb_populate_recordset(NULL::whole, '[{"grid": []}, {"grid": [[], []]}, {"grid": "{1}"}, {"n": 1, "n": 2}]');
SELECT jsonb_populate_recordset(ROW('old', 5, NULL)::part, '[{}, {"name": true}]');
SELECT count(*) FROM jsonb_populate_recordset(NULL::part, NULL);
SELECT * FROM jsonb_to_record('{"a": 1.55, "b": {"name": "x"}, "c": [1, "x", [2]], "d": "2020-01-02"}') r(a numeric(5, 1), b part, c jsonb[], d date, e text);
SELECT r, r.* FROM jsonb_to_recordset('[{"a": 1}, {"b": "x"}]') AS r(a int, b text);
SELECT * FROM jsonb_to_record(NULL) AS r(a int);
SELECT * FROM jsonb_populate_record(NULL::record, '{"a": 1}') AS r(a int);
SELECT * FROM jsonb_populate_record(ROW(1), '{}') AS r(a text);
SELECT * FROM jsonb_populate_recordset(ROW(1), '[{}]') AS r(a int, b int);
SELECT jsonb_populate_record(NULL::record, '{}');
SELECT jsonb_to_record('{}');
SELECT jsonb_populate_record(1, '{}');
SELECT jsonb_populate_record(NULL::part, '[]');
SELECT jsonb_populate_record(NULL::part, '1');
SELECT jsonb_populate_record(NULL::part, '{"size": 0}');
SELECT jsonb_populate_record(NULL::part, '{"moods": ["sad"]}');
SELECT jsonb_populate_record(NULL::whole, '{"n": 1.5}');
SELECT jsonb_populate_record(NULL::whole, '{"c": "long"}');
SELECT jsonb_populate_record(NULL::whole, '{"p": 1}');
SELECT jsonb_populate_record(NULL::whole, '{"grid": 1}');
SELECT jsonb_populate_record(NULL::whole, '{"grid": [[1], 2]}');
SELECT jsonb_populate_record(NULL::whole, '{"grid": [1, [2]]}');
SELECT jsonb_populate_record(NULL::whole, '{"grid": [[1], [2, 3]]}');
SELECT jsonb_populate_record(NULL::whole, '{"grid": [[[[[[[1]]]]]]]}');
SELECT jsonb_populate_recordset(NULL::part, '{}');
SELECT jsonb_populate_recordset(NULL::part, '1');
SELECT jsonb_populate_recordset(NULL::part, '[1]');

CREATE VIEW summary AS
SELECT jsonb_extract_path_text(d, 'a', 'b') AS b, d #> '{a}' AS a, jsonb_build_array(VARIADIC ARRAY[id]) AS spread, jsonb_build_array(ARRAY[id]) AS nested, r.*
FROM (SELECT * FROM samples WHERE id = 1 OFFSET 0) s, jsonb_to_record(d) r(a_ varchar(3), "é" numeric);
SELECT * FROM summary;
