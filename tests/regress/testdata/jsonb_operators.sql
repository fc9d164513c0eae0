-- Containment, editing and subscripts.
CREATE TABLE docs (id serial, j jsonb);
INSERT INTO docs (j) VALUES ('"a"'), ('1.0'), ('null'), ('[]'), ('{}'), ('["a", 1, "b", "a"]'), ('[1, 1]'), ('[[1, 2], {"a": 1, "b": 2}]'), ('[[1]]'), ('[{"a": 1}]'),
  ('{"a": 1}'), ('{"a": [1, 2], "b": {"a": null}}'), ('{"a": [2]}'), ('{"b": {}}');
SELECT a.j, jsonb_agg(b.j ORDER BY b.id) FROM docs a JOIN docs b ON a.j @> b.j AND b.j <@ a.j GROUP BY a.id, a.j ORDER BY a.id;
SELECT j, j ? 'a', j ? '1', j ?| '{b,z,NULL}', j ?& '{a,b,NULL}', j ?| '{}', j ?& '{}', j ? ANY ('{b}') FROM docs ORDER BY id;
SELECT a.j, b.j, a.j || b.j FROM docs a, docs b WHERE a.id IN (1, 4, 5, 7, 12) AND b.id IN (3, 4, 5, 9, 11) ORDER BY a.id, b.id;
SELECT j, j - 'a', j - '{b,a,NULL}'::text[], jsonb_delete(j, 'b', 'z'), jsonb_delete(j, 'b') FROM docs WHERE id > 3 ORDER BY id;
SELECT i, '[0, 1]'::jsonb - i FROM generate_series(-3, 2) i;
SELECT '1'::jsonb - 'a';
SELECT '1'::jsonb - 0;
SELECT '{}'::jsonb - 0;
SELECT '{}'::jsonb - '{{a}}'::text[];
SELECT jsonb_pretty(j) FROM docs WHERE id IN (1, 4, 5, 8, 14) ORDER BY id;

SELECT p, j #- p AS deleted, jsonb_set(j, p, '9') AS set, jsonb_set(j, p, '9', false) AS replaced
FROM (VALUES ('{"a": [0, {"b": 1}], "e": [], "s": 1}'::jsonb)) d(j),
  (VALUES ('{}'::text[]), ('{a}'), ('{z}'), ('{z,y}'), ('{s,y}'), ('{a,0}'), ('{a,-1}'), ('{a,-3}'), ('{a,7}'), ('{a,7,b}'), ('{a,1,b}'), ('{a,1,c}'),
    ('{e,0}'), ('{e,-1}'), ('{z,NULL}'), ('{a,-2147483648}')) v(p);
SELECT i, jsonb_insert('[0, 1]', ARRAY[i::text], '"x"'), jsonb_insert('[0, 1]', ARRAY[i::text], '"x"', insert_after => true) FROM generate_series(-3, 3) i;
SELECT jsonb_insert('{}', '{a}', '1'), jsonb_insert('[]', '{5}', '1'), jsonb_set('[]', '{x}', '1', false), '[]'::jsonb #- '{NULL}';
SELECT jsonb_insert('{"a": 1}', '{a}', '1');
SELECT jsonb_set('[0]', '{x}', '1');
SELECT jsonb_set('{"a": 1}', '{a,NULL}', '1');
SELECT jsonb_set('1', '{}', '1');
SELECT '1'::jsonb #- '{a}';
SELECT jsonb_set_lax('{"a": 1}', '{a}', NULL, null_value_treatment => 'delete_key'), jsonb_set_lax('{"a": 1}', '{a}', NULL, true, 'return_target');
SELECT jsonb_set_lax('{}', '{a}', NULL), jsonb_set_lax(NULL, '{a}', '1'), jsonb_set_lax('{}', '{a}', '1', true, 'anything');
SELECT jsonb_set_lax('{}', '{a}', NULL, true, 'raise_exception');
SELECT jsonb_set_lax('{}', '{a}', NULL, true, 'anything');
SELECT jsonb_set_lax('{}', '{a}', '1', true, NULL);
SELECT jsonb_set(replacement => '1', path => '{a}', jsonb_in => '{}');
SELECT jsonb_set('{}', '{a}', new_value => '1');
SELECT jsonb_set('{}', '{a}', '1', path => '{b}');

SELECT j, j['a'], j[0], j[-1]['b'], j['0'][1::int2], j['a'][id - 11], j[NULL] FROM docs ORDER BY id;
SELECT j[1:2] FROM docs;
SELECT j[1.5] FROM docs;
SELECT j[1::int8] FROM docs;
CREATE VIEW parts AS SELECT (j['a'])[1], (j || j)['b']['a'] AS b, jsonb_set(j, '{a}', '0'), jsonb_delete(j, 'a', 'z') FROM docs WHERE id = 12;
SELECT * FROM parts;
CREATE DOMAIN small AS jsonb CHECK (NOT VALUE ? 'big');
CREATE TABLE edits (j jsonb, d small, a jsonb[]);
INSERT INTO edits (j['a'][2], j['b'], d[1]) VALUES ('1', NULL, '2') RETURNING j, d;
UPDATE edits SET j['a'][-3] = '"first"', j['a'][5]['x'][1] = 'true', j[7] = '7', j['c']['1'] = j['a'] RETURNING j;
UPDATE edits SET j['a'][-9] = '1';
UPDATE edits SET j['a']['x'] = '1';
UPDATE edits SET j['b']['x'] = '1';
UPDATE edits SET j[NULL] = '1';
UPDATE edits SET j['a'] = 1;
UPDATE edits SET j['a'].b = '1';
UPDATE edits SET d = NULL;
UPDATE edits SET d['big'] = '1';
UPDATE edits SET d['0'] = '1' RETURNING d, d[0];
UPDATE edits SET j = '1';
UPDATE edits SET j[0] = '1';
