-- Casts and lengths.
SELECT 'abcdef'::varchar(3), 'é'::char(3), 'ab  '::char(4)::text, 'ab '::char(3) || 'c', true::text, false::char(2), 12345::varchar(2);
SELECT 'xyz'::text::"char", 'a'::"char"::int, (-1)::"char"::text, ''::text::"char"::int, length(repeat('é', 40)::name), 'n'::name::char(2);
SELECT 200::"char";
CREATE TABLE fits (v varchar(3), c char(3));
INSERT INTO fits VALUES ('abc   '::text, 'a'::text);
INSERT INTO fits VALUES ('abcd'::text, NULL);
SELECT v, c, length(c), octet_length(c), c = 'a', c = 'a     ', c < 'a!', c LIKE 'a', c LIKE 'a__' FROM fits;
SELECT length('naïve'), char_length(''), octet_length('naïve'), bit_length('é'), length('\x0001'::bytea);
-- Parts.
SELECT s, n, substr(s, n), substr(s, n, 3), left(s, n), right(s, n)
FROM (VALUES (''), ('calf'), ('twelve bytes'), ('añoñería')) t(s), (VALUES (-2147483647), (-2), (0), (1), (3), (9), (2147483647)) u(n) ORDER BY s, n;
SELECT substring('calf' FROM 2 FOR 2147483647), substring('calf' FOR 2), substring('\x010203'::bytea FROM 2 FOR 1), substr(NULL::text, 1);
SELECT substr('calf', 1, -1);
SELECT position('ñe' IN 'añoñería'), strpos('calf', ''), strpos('calf', 'x'), position('\x02'::bytea IN '\x0102'::bytea), 'calf' ^@ 'ca';
SELECT overlay('añoñería' PLACING 'é' FROM 2), overlay('calf' PLACING 'xy' FROM 2 FOR 0), overlay('calf' PLACING 'x' FROM 9), overlay('calf' PLACING 'x' FROM 3 FOR -1);
SELECT overlay('calf' PLACING 'x' FROM 0);
SELECT n, split_part('a,b,,d', ',', n), split_part('a,b', '', n) FROM (VALUES (-5), (-4), (-1), (1), (3), (4), (5)) t(n);
SELECT split_part('a', ',', 0);
-- Edits.
SELECT upper('naïve'), lower('ÉA'), initcap('o''neil 2nd éCOLE_x'), reverse('añb'), ascii('é'), ascii(''), chr(233), to_hex(-1), to_hex(255::bigint);
SELECT chr(0);
SELECT chr(55296);
SELECT trim('  a '), trim(LEADING 'xé' FROM 'éxaé'), rtrim('aéé', 'é'), ltrim(' a'), btrim('\x00ff00'::bytea, '\x00');
SELECT lpad('é', 4, 'ñx'), rpad('é', 4, 'ñx'), lpad('calf', 2), rpad('a', -1), lpad('a', 3, ''), rpad('a', 3), repeat('ab', 2), repeat('ab', -1);
SELECT repeat('ab', 1000000000);
SELECT lpad('a', 2000000000);
SELECT replace('banana', 'an', 'é'), replace('a', '', 'x'), translate('12341', '1412', 'é');
-- Joining and quoting.
SELECT 'a' || 1, 1.50 || 'a', 'a' || true, 'a' || NULL, 'a'::text || DATE '2001-02-03', '\x01'::bytea || '\x02';
SELECT concat(1, NULL, 'a', true, 'b'::char(2), ARRAY[1, 2]), concat(NULL), concat_ws('-', 1, NULL, ''), concat_ws(NULL, 1);
SELECT quote_ident('a1'), quote_ident('1a'), quote_ident('A"'), quote_ident('select'), quote_ident('between'), quote_ident('abort'), quote_ident('');
SELECT quote_literal('a''b'), quote_literal('a\b'), quote_literal(true), quote_nullable(NULL::int), quote_nullable(1.5), quote_nullable('a');
SELECT format('%s|%I|%L|%L|%s|%%', 1, 'A b', 'it''s', NULL, NULL), format('%2$s%s%1$s', 'a', 'b', 'c'), format('%4s|%-4s|%*s|%*1$s|', 3, 'é', -3, 'x'), format(NULL);
SELECT format('%s %s', 1);
SELECT format('%d', 1);
SELECT format('%1', 1);
SELECT format('%0$s', 1);
SELECT format('%I', NULL);
-- Bytes.
SELECT md5('calf'), md5(''::bytea), sha224('calf'), sha256('calf'), length(sha384('')), length(sha512(''));
SELECT encode('\x00ff5c41', 'hex'), encode('\x00ff5c41', 'escape'), encode('\x00ff5c41', 'BASE64'), strpos(encode(repeat('a', 60)::bytea, 'base64'), E'\n');
SELECT decode('00 ff', 'hex'), decode('a\\\001', 'escape'), decode(E'AP9c\n QQ==', 'base64'), convert_from(convert_to('é', 'UTF8'), 'UTF8');
SELECT decode('A', 'base64');
SELECT decode('A!', 'base64');
SELECT encode('', 'rot13');
SELECT convert_from('\xff', 'UTF8');
SELECT get_byte('\x01ff', 1), set_byte('\x01ff', 0, 258), get_bit('\x0002'::bytea, 9), set_bit('\x00ff'::bytea, 15, 0);
SELECT get_byte('\x01', 1);
