CREATE TABLE words (w text);
INSERT INTO words VALUES (''), ('calf'), ('Calf'), ('half a calf'), ('50%'), ('a_b'), ('a\b'), ('écu'), (NULL);
SELECT p, string_agg(w, ',' ORDER BY w) FILTER (WHERE w LIKE p), count(*) FILTER (WHERE w ILIKE p), count(*) FILTER (WHERE w NOT LIKE p)
FROM words, (VALUES (''), ('%'), ('calf'), ('c%'), ('%alf'), ('%a%a%'), ('_cu'), ('ÉC_'), ('%\%'), ('a\_b'), ('a\\b'), ('%_l_'), ('__%_')) t(p) GROUP BY p ORDER BY p;
SELECT '50%' LIKE '50é%' ESCAPE 'é', 'a\b' LIKE 'a\b' ESCAPE '', 'a#' LIKE 'a##' ESCAPE '#', 'é'::bytea LIKE '__', 'pg_class'::name LIKE 'pg\_%';
SELECT 'a' LIKE 'a' ESCAPE 'ab';
SELECT 'ab' LIKE 'a\';
SELECT w FROM words WHERE w LIKE ANY (ARRAY['c%', '%b']) AND w NOT LIKE ALL (ARRAY['a\_%', 'x']) ORDER BY w;
SELECT 'a' LIKE ANY (ARRAY['b', NULL]), 'a' LIKE ALL (ARRAY['a', NULL]), 'a' LIKE ALL (ARRAY['b', NULL]), NULL::text LIKE ALL ('{}');
SELECT 'abc' SIMILAR TO '_(b|d)%', 'abc' SIMILAR TO 'a', 'a.c' SIMILAR TO 'a.[b-d]+', 'a%' SIMILAR TO 'a#%' ESCAPE '#', substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#');
-- Regular expressions.
SELECT s, p, s ~ p, s !~* p FROM (VALUES
  ('calf', '^(calf)$'), ('Calf', '^c'), ('Calf', '(?i)^c'), (E'a\nb', 'a.b'), (E'a\nb', '(?n)a.b'), (E'a\nb', '(?n)^b'), ('a{', 'a{'), ('aaa', '^a{2,}$'),
  ('é', '^\w$'), ('é', '[[:alpha:]]'), ('1', '[^\d]'), (']', '[]a]'), ('-', '[a-]'), ('[', '[[]'), ('A', '\x41'), ('A', '\u0041'), ('a.b', '***=a.b'), ('axb', '***=a.b'),
  ('a calf', '\mcalf\M'), ('calfs', '\ycalf\y'), ('ab', '(?x) a b # both'), ('ab', 'a(?#x)b\Z'), ('a\', '\B')) t(s, p);
SELECT 'pg_class'::name ~ '^pg_', 'a'::char(2) ~ 'a $';
SELECT 'a' ~ '(';
SELECT 'a' ~ '[a';
SELECT 'a' ~ '*';
SELECT 'a' ~ 'a{256}';
SELECT 'a' ~ '[b-a]';
SELECT 'a' ~ '\q';
SELECT 'a' ~ '[[:calf:]]';
SELECT substring('abcd' FROM 'a|ab|abc'), substring('abcd' FROM 'b(.)'), substring('abcd' FROM 'x'), substring('aaa' FROM 'a+?'), regexp_substr('ab12', '(\d)+'), regexp_count('abab', 'b?');
SELECT regexp_replace('abab', 'b', '[\&]'), regexp_replace('abab', '(A)(x)?', '\2\1\1\\\z', 'gi'), regexp_replace('aéc', 'é*', 'X', 'g'), regexp_replace('aab', '^a', '', 'g');
SELECT regexp_match('k=v', '(\w)=(\w)(!)?'), regexp_match('k', '.'), regexp_match('k', 'x'), regexp_like('K', 'k', 'i');
SELECT regexp_match('k', 'k', 'g');
SELECT regexp_like('k', 'k', 'z');
SELECT * FROM regexp_matches('a1 b2', '(\w)(\d)', 'g');
SELECT * FROM regexp_matches('a1 b2', '\d');
SELECT regexp_split_to_array('a, b,c', ',\s*'), regexp_split_to_array('aé c', '\s*'), regexp_split_to_array(',a,', ','), regexp_split_to_array('', ',');
SELECT * FROM regexp_split_to_table('aXbxc', 'x', 'i');
-- Starts, occurrences and groups.
SELECT n, regexp_count('é1 é22 3', '\d+', n), regexp_instr('é1 é22 3', '\d+', n, 2, 1), regexp_substr('é1 é22 3', '(é)?(\d+)', 1, n, '', 1), regexp_replace('é1 é22 3', '\d+', '#', 2, n - 1)
FROM (VALUES (1), (3), (9), (20)) t(n);
SELECT regexp_count('aaa', '^a', 2), regexp_count(E'a\na', '^a', 1, 'n'), regexp_replace('ab ab', '\y', '|', 'g'), regexp_replace('aab', '^a*|$', '|', 'g'), regexp_substr('ab', 'b', 1, 1, '', 1);
SELECT regexp_instr('a', 'a', 0);
SELECT regexp_substr('a', 'a', 1, 0);
SELECT substring('foobar' SIMILAR '%#"o+#"%' ESCAPE '#'), substring('aab' SIMILAR 'a*#"%' ESCAPE '#');
