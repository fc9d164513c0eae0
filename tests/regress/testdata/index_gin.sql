CREATE TABLE post (id int, tags text[], scores numeric[], doc jsonb);
INSERT INTO post VALUES (1, '{a,b}', '{1.0,2}', '{"a": 1, "b": {"c": [1, "x"]}}'), (2, '{}', '{{1},{3}}', '{}'), (3, NULL, NULL, NULL),
  (4, '{a,NULL}', '{NULL}', '["a", {"a": 1.00}]'), (5, ARRAY[repeat('long', 5000)], '{}', '"a"'), (6, '{b,b,a}', '{2}', '{"x": "a", "b": []}');
CREATE INDEX ON post USING gin (tags, scores) WITH (fastupdate = off, gin_pending_list_limit = 128);
CREATE INDEX ON post USING gin (doc);
CREATE INDEX ON post USING gin ((doc -> 'b') jsonb_path_ops) WHERE id < 100;
SELECT pg_get_indexdef(indexrelid), indclass FROM pg_index WHERE indrelid = 'post'::regclass ORDER BY indexrelid;
SELECT attname, atttypid::regtype FROM pg_attribute WHERE attrelid IN ('post_tags_scores_idx'::regclass, 'post_doc_idx'::regclass, 'post_expr_idx'::regclass) ORDER BY 1;
SET enable_seqscan = off;
SELECT q, ARRAY(SELECT id FROM post WHERE tags @> q ORDER BY 1) AS contains, ARRAY(SELECT id FROM post WHERE tags <@ q ORDER BY 1) AS within,
  ARRAY(SELECT id FROM post WHERE q && tags ORDER BY 1) AS overlaps, ARRAY(SELECT id FROM post WHERE tags = q ORDER BY 1) AS equals
  FROM (VALUES ('{}'::text[]), ('{a}'), ('{a,b}'), ('{a,NULL}'), (NULL)) v (q);
SELECT id FROM post WHERE tags @> ARRAY[repeat('long', 5000)];
SELECT id FROM post WHERE tags @> ARRAY[repeat('long', 5001)];
SELECT id FROM post WHERE scores @> '{1.000}' ORDER BY 1;
SELECT id FROM post WHERE scores && '{2}' AND tags @> '{b}' AND tags <@ '{a,b}' ORDER BY 1;
SELECT q, ARRAY(SELECT id FROM post WHERE doc @> q ORDER BY 1) AS contains, ARRAY(SELECT id FROM post WHERE q <@ (doc -> 'b') AND id < 50 ORDER BY 1) AS inner
  FROM (VALUES ('{}'::jsonb), ('[]'), ('"a"'), ('{"a": 1.0}'), ('[{"a": 1}]'), ('{"c": ["x"]}'), ('{"c": []}'), ('{"b": {}}')) v (q);
SELECT q, ARRAY(SELECT id FROM post WHERE doc ? q[1] ORDER BY 1) AS first, ARRAY(SELECT id FROM post WHERE doc ?| q ORDER BY 1) AS any,
  ARRAY(SELECT id FROM post WHERE doc ?& q ORDER BY 1) AS all FROM (VALUES ('{}'::text[]), ('{a}'), ('{b,x}'), ('{c}'), ('{NULL,a}')) v (q);
UPDATE post SET tags = tags || '{c}', doc = doc || '{"new": 1}' WHERE tags @> '{b}' OR doc ? 'a' AND id = 4;
DELETE FROM post WHERE tags && '{c}' AND doc ? 'x';
VACUUM post;
SELECT id FROM post WHERE tags @> '{c}' AND doc ? 'new' ORDER BY 1 FOR UPDATE;
-- A rare item beside a common one.
INSERT INTO post (id, tags) SELECT i, ARRAY['common', (i % 1500)::text, (i % 2)::text] FROM generate_series(100, 6099) i;
SELECT id FROM post WHERE tags @> '{common,700}' ORDER BY 1;
SELECT count(*) FROM post WHERE tags @> '{common,1}' AND tags && '{0,701}';
SELECT gin_clean_pending_list('post_tags_scores_idx');
SELECT gin_clean_pending_list('post');
CREATE INDEX ON post (id);
SELECT gin_clean_pending_list('post_id_idx');
CREATE INDEX ON post USING gin (id);
CREATE INDEX ON post USING gin (tags jsonb_ops);
CREATE UNIQUE INDEX ON post USING gin (tags);
CREATE INDEX ON post USING gin (tags) INCLUDE (id);
CREATE INDEX ON post USING gin (tags DESC);
CREATE INDEX ON post USING gin (tags) WITH (gin_pending_list_limit = 1);
