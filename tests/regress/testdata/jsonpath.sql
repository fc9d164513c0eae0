-- The text form.
SELECT p::jsonpath FROM unnest(ARRAY['lax $.herd[*].name', 'STRICT $.Size.SIZE()', '$.**{2 to last}.*', '$.**{last}', '$[0, 2 to last - 1]',
  '-(2 + $x) * 3 - -1', '1 - (2 - 3) - 4', '(7).type()', '(1 < 2).type()', '0x1F + 1_000 + .5e2', '$."a\tb".c\u00e9 /* note */', '"\ud83d\udc04\x41"',
  '$ ? (@.a <> 1 && (@.b == null || !exists(@.c)) && (@ > $"x y") is unknown)', '$ like_regex "^a" flag "qi"', '$ starts with $s', '$.datetime("HH24")']) p;
SELECT p, (pg_input_error_info(p, 'jsonpath')).* FROM unnest(ARRAY['', '$.', '$ ? (@ = 1)', '$ ? (@.a)', '1 && 2', '(1 == 1) + 1', '12x', '3e+', '"open', '"\u12"',
  '"\u0000"', '"\ud83d"', '$ /* open', '@.a', '$ ? (last > 0)', '$.moo()', '$ like_regex "("', '$ like_regex "a" flag "z"']) p;
SELECT '$ like_regex "a" flag "x"'::jsonpath;
SELECT '$'::jsonpath = '$'::jsonpath;
SELECT DISTINCT p FROM (VALUES ('$'::jsonpath)) v(p);

CREATE TABLE farm (doc jsonb);
INSERT INTO farm VALUES ('{"herd": [{"name": "Bess", "kg": 410.5, "tags": ["calm", "old"]}, {"name": "dot", "kg": "95", "tags": []}, {"name": null}], "n": -2}');
CREATE FUNCTION try(doc jsonb, path jsonpath) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN jsonb_path_query_array(doc, path, '{"min": 100, "b": "B"}');
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Each path in both modes.
SELECT p, try(doc, p::jsonpath) AS lax, try(doc, ('strict ' || p)::jsonpath) AS strict, doc @? p::jsonpath AS found, doc @@ p::jsonpath AS matches
FROM farm, unnest(ARRAY['$.herd.name', '$.herd[*].kg', '$.n[*]', '$.n[0]', '$.n.*', '$.herd[last, 0 to 1].name', '$.herd[5]', '$.herd[1.9].name', '$.herd["a"]',
  '$.herd[1e10]', '$.herd[0].tags[$.herd[last].size(), last]', '$.**.name', '$.**{3}', '$.**{last}', '$.herd[*] ? (@.kg > $min).name', '$.herd ? (@.tags == "old").name',
  '$.herd[*] ? ((@.kg > 1) is unknown).name', '$.herd[*] ? (!exists(@.tags[*])).name', '$.herd[*].name ? (@ starts with $b)',
  '$.herd[*].name ? (@ like_regex "^D" flag "i")', '$.herd[*].name ? (@ != null)', '$.herd[*].kg > 1', '$.n < 0 || $.n == "a"', '$.n < 0 && $.n == "a"', '$ == $',
  '$.n * 3 + 7 % 4 - 1 / 8', '1 / ($.n + 2)', '$.herd + 1', '1 + $.none', '-$.herd[0 to 1].kg', '$.n.abs()', '$.herd[0].kg.floor()', '$.herd[0].kg.ceiling()',
  '$.herd[0 to 1].kg.double()', '$.herd[0].name.double()', '$.herd.abs()', '$.herd.size()', '$.n.size()', '$.herd[0].*.type()', '$.keyvalue() ? (@.key == "n")',
  '$.herd.keyvalue().key', '$.n.keyvalue()', '$nobody']) p;
SELECT count(DISTINCT pair -> 'id') FROM farm, jsonb_path_query(doc, '$.herd[*].keyvalue()') pair;
SELECT f, jsonb_path_query_array('["a\nb", "a.b"]', format('$[*] ? (@ like_regex "a.b" flag "%s" && !(@ like_regex "^b" flag "%1$s"))', f)::jsonpath)
FROM unnest(ARRAY['', 's', 'sm', 'q']) f;

-- Silence hides faults of the data only.
SELECT jsonb_path_query('[1, "a", 2]', '$[*].abs()', silent => true);
SELECT jsonb_path_exists('[1]', 'strict $.a', silent => true), jsonb_path_match('1', '$', silent => true), jsonb_path_query_first('[]', '$[0]');
SELECT jsonb_path_exists('[1, "a"]', '$[*].abs()'), jsonb_path_match('1', '$ == $x', '{"x": 1.0}');
SELECT jsonb_path_exists('[1, "a"]', 'strict $[*].abs()');
SELECT jsonb_path_match('1', '$');
SELECT jsonb_path_query('1', '$x', silent => true);
SELECT jsonb_path_query('1', '$', '[]', true);

-- Dates and times.
SET TimeZone = 'Asia/Kolkata';
SELECT s, try(to_jsonb(s), '$.datetime()'), try(to_jsonb(s), '$.datetime().type()') FROM unnest(ARRAY['2021-05-06', '07:08:09', '07:08:09.25-03:30', '2021-05-06 07:08:09',
  '2021-05-06T07:08:09+02', '2021-05-06 07:08', '2021-02-30']) s;
SELECT s, t, try(to_jsonb(s), format('$.datetime(%s)', to_jsonb(t))::jsonpath) FROM (VALUES ('6/5/2021', 'DD/MM/YYYY'), ('6-5', 'DD/MM'), ('6', 'DD/MM'), ('6 x', 'DD'),
  ('6x', 'DDx'), ('6y', 'DD"x"'), ('6 +1', 'DD TZH'), (' ', ' '), ('7:08 PM -02', 'HH:MI AM TZH'), ('44 BC 13', 'YYYY BC HH24'), ('25', 'HH24')) v(s, t);
SELECT a, b, try(jsonb_build_array(a, b), '$[0].datetime() < $[1].datetime()'), jsonb_path_match_tz(jsonb_build_array(a, b), '$[0].datetime() < $[1].datetime()')
FROM (VALUES ('2021-05-06', '2021-05-06 00:00:01'), ('2021-05-06', '2021-05-05 19:00:00+00'), ('2021-05-05 19:00:00+00', '2021-05-06 00:00:00'),
  ('10:00:00', '05:00:00+00'), ('10:00:00+02', '09:00:00+00'), ('10:00:00', '2021-05-06'), ('1000000-01-01', '2021-05-06 00:00:00')) v(a, b);
RESET TimeZone;

-- Paths in columns, views, indexes and parameters.
CREATE TABLE question (path jsonpath, others jsonpath[]);
INSERT INTO question VALUES ('$.n', '{$.a,"$[1, 2]"}'), ('$.herd[0].name', NULL), (NULL, NULL);
SELECT path, others, jsonb_path_query_first(doc, path) FROM farm, question;
CREATE VIEW heavy AS SELECT jsonb_path_query(doc, '$.herd[*] ? (@.kg > 100).name') AS name FROM farm WHERE doc @? '$.herd ? (@.name != "it''s")';
SELECT * FROM heavy;
CREATE INDEX ON farm USING gin (doc);
CREATE INDEX ON farm (jsonb_path_query_first(doc, '$.n'));
CREATE INDEX ON farm (jsonb_path_query_first_tz(doc, '$.n'));
SELECT count(*) FROM farm WHERE doc @@ '$.n == -2';
PREPARE ask AS SELECT jsonb_path_query(doc, $1) FROM farm WHERE jsonb_path_query_first(doc, $2)::int < $3;
EXECUTE ask('$.herd[*].name', '$.n', 0);
EXECUTE ask('$.n', '$.herd.size()', 4);
