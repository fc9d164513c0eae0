CREATE FUNCTION try(pattern text, subject text, flags text DEFAULT '') RETURNS text LANGUAGE sql
  AS $$ SELECT format('%s %s %s', regexp_like(subject, pattern, flags), regexp_match(subject, pattern, flags), regexp_replace(subject, pattern, '<\&>', 'g' || flags)) $$;
-- Which match, and which part of it for each group.
SELECT p, try(p, 'xaabab12') FROM unnest(ARRAY['a|aa|aab', '(a|aa)(ab|b)*', '(a*?)(a*b)+', '(a+)(.*?)(\d+)', 'x.*?(\d+)', '(?:x.*?(\d+)){1,1}', '(a*)+', '(a*)*', '(a*?)*b',
  '((a)|(b))+', '((a)|(b))*1', '(a|ab|b){0,3}1', '(a{1,2}?){2}', '(a){0}b', 'a*b*?(.*)', '(x)?(y)?', '(|a)+', '']) p;
-- Back-references.
SELECT p, try(p, 'the The cat cat catcat éé') FROM unnest(ARRAY['(\w+) \1', '(?i)(\w+) \1', '(.)\1', '(\w+)\1{1,}', '(\mc..)( \1)+', '(x)?\1', '(x*)\1t', '(c)(a).*?\2.*\1', '(?:(\w)\1|t)+']) p;
-- Constraints.
SELECT p, try(p, E'éa b_1\n20 ça') FROM unnest(ARRAY['\m.', '.\M', '\y', '\Y.', '[[:<:]]\d', '\w(?=\s)', '\w+(?!\w|$)', '(?<=\d)\d', '(?<!\w)\w', '(?<=^|\n)(?=(\w)\w(?<!a))..',
  '^.|.$', '(?n)^.|.$', '(?w)\A.|.\Z', '(?p)1.2', '(?n)1[^x]2', '(?n)1\D2']) p;
SELECT regexp_count('aaa', '(?<=a)a', 3), regexp_count('aaa', '^a', 2), regexp_instr('a.b.c', '(\w)(?=\.)', 2, 1, 1, '', 1), regexp_substr('k1=v1,k2=v2', '(\w+)=(\w+)', 1, 2, '', 2);
-- Syntaxes.
SELECT p, try(p, 'a+b aab {1} *c) \d') FROM unnest(ARRAY['(?b)a+b', '(?b)\(a\)\1', '(?b)a\{2\}', '(?b)*c', '(?b)\<a', '(?b)b$ ', '(?e)c)', '(?e)\d', '(?e)[\d]+', '(?q)a+', '***=\d', '***:(?i)A+',
  E'(?x) a {2} # twice\n b', 'a(?#comment)+', '{', '[]a-]+', '[[.plus-sign.][=b=]]', '[[.space.]-+]+', '[^\W\d]+', '\141\x2b\u0062', '[[:punct:]]+']) p;
SELECT try('É[[:lower:]][à-ë]', 'éAÈ', 'i'), try('a b', 'ab', 'x'), try('a.', 'aba.', 'q');
SELECT '' ~ '(a';
SELECT '' ~ 'a)';
SELECT '' ~ '[a';
SELECT '' ~ 'a{1';
SELECT '' ~ 'a{2,1}';
SELECT '' ~ 'a{256}';
SELECT '' ~ 'a**';
SELECT '' ~ '(?b)a**';
SELECT '' ~ '^*';
SELECT '' ~ '[b-a]';
SELECT '' ~ '[a-c-e]';
SELECT '' ~ '[[:calf:]]';
SELECT '' ~ '[[.calf.]]';
SELECT '' ~ '(a\1)';
SELECT '' ~ '(a)(?=\1)';
SELECT '' ~ '\q';
SELECT '' ~ '(?z)';
SELECT regexp_like('', '', 'qx');
SELECT regexp_replace('a', 'a', 'b', '1');
-- Patterns that make backtracking engines take for ever.
SELECT repeat('a', 50000) ~ '^(a|aa)*(a*)*b', length((regexp_match(repeat('ab', 20000), '((a|b)*)*$'))[1]), regexp_count(repeat('ab ', 20000), '(?<=a)b(?= )');
SELECT p, 'a_1' SIMILAR TO p, similar_to_escape(p) FROM unnest(ARRAY['[[:alpha:]_]+1', '[]_a]%', '[^]%]_1', 'a\_\d']) p;
SELECT substring('calf 12 of 34' SIMILAR '%#"[0-9]+#"%' ESCAPE '#'), similar_escape('a%', NULL);
SELECT 'a' LIKE 'a\', 'bc' NOT LIKE 'a\', 'a\' LIKE 'a\\';
SELECT 'ab' LIKE 'a\';
