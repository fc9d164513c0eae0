-- Input and output.
SELECT '{}'::int[], ' { 1 , NULL } '::int[], '{{1,2},{3,4}}'::int[], '[0:1][-1:-1]={{1},{2}}'::int[], '[2]={1.50,NaN}'::numeric[];
SELECT '{a b, "c,d" ,"",null,"null",\"x,y\ ,"\\",é}'::text[], '{1.5,-0,Infinity}'::float4[], '{a}'::char(2)[], ARRAY['\x01'::bytea], ARRAY[true];
SELECT '1'::int[];
SELECT '{1'::int[];
SELECT '{1,}'::int[];
SELECT '{1} x'::int[];
SELECT '{"a"b}'::text[];
SELECT '{{1},{2,3}}'::int[];
SELECT '{{1},2}'::int[];
SELECT '{x}'::int[];
SELECT '[1:3]={1}'::int[];
SELECT '[2:1]={1}'::int[];
SELECT '[2147483647:2147483647]={1}'::int[];
SELECT '{{{{{{{1}}}}}}}'::int[];
-- Constructors, casts and subscripts.
SELECT ARRAY[n, NULL], ARRAY[[n, 2], [3, 4]], ARRAY[]::int[], ARRAY[NULL::int[], '{}'] FROM generate_series(1, 2) n;
SELECT ARRAY[ARRAY[1], ARRAY[2, 3]];
SELECT '[0:2]={1.5,NULL,2.25}'::numeric[]::int[], '{1,2}'::int[]::text[], '{abc}'::text[]::varchar(2)[], '{1}'::int[]::numeric(3,1)[], '{1}'::int[]::text;
CREATE TABLE herds (id int, a int[]);
INSERT INTO herds VALUES (1, '{10,20,30}'), (2, '[0:1]={10,NULL}'), (3, '{{1,2,3},{4,5,6}}'), (4, '{}'), (5, NULL);
SELECT a[1], a[0], a[2][3], a[NULL], a[2:], a[:1], a[2:9][2:3], a[3:2], a[id] FROM herds ORDER BY id;
SELECT array_length(a, 1), array_lower(a, 1), array_upper(a, 2), array_dims(a), array_ndims(a), cardinality(a) FROM herds ORDER BY id;
-- Comparisons.
SELECT a FROM herds ORDER BY a;
SELECT 10 = ANY (a), 20 = ANY (a), 0 < ALL (a), 10 <> ALL (a), NULL::int = ANY (a), a @> '{10}', a <@ '{30,20,10}', a && '{5,NULL}' FROM herds ORDER BY id;
SELECT '{1.0}'::numeric[] = '{1.00}', '{1,NULL}'::int[] = '{1,NULL}', '[0:0]={1}'::int[] = '{1}';
SELECT n, n IN (1, 2, 3, 4, 5, 6, 7, 8, 9), n NOT IN (1, 2, 3, 4, 5, 6, 7, 8, 9, NULL) FROM (VALUES (1.00), (1.5), (NULL)) t(n);
-- Functions.
SELECT a || 1, 1 || a, a || '{7}'::int[], array_remove(a, 10), array_remove(a, NULL), array_position(a, NULL), array_positions(a, 10) FROM herds WHERE id <> 3 ORDER BY id;
SELECT a || '{7,8,9}'::int[], '{7,8,9}'::int[] || a, a || a, array_replace(a, 2, NULL), trim_array(a, 1) FROM herds WHERE id = 3;
SELECT a || 1 FROM herds WHERE id = 3;
SELECT a || '{7}'::int[] FROM herds WHERE id = 3;
SELECT trim_array('{1}'::int[], 2);
SELECT array_position('{a,b,a}'::text[], 'a', 2), array_fill(7, '{2,1}'), array_fill(NULL::text, '{2}', '{0}'), array_fill(1, '{0}');
SELECT array_fill(1, '{100000,100000}');
SELECT array_fill(1, '{1}', '{1,1}');
SELECT array_to_string(a, ','), array_to_string(a, '', '*'), array_to_string(a, NULL) FROM herds ORDER BY id;
SELECT string_to_array('a,,b', ','), string_to_array('a,,b', ',', ''), string_to_array('aé', NULL), string_to_array('ab', ''), string_to_array('', ','), string_to_array(NULL, ',');
-- Sets.
SELECT * FROM string_to_table('a-b', '-', 'b');
SELECT * FROM unnest('{{1.5,NULL},{2,1e30}}'::numeric[]);
SELECT * FROM generate_subscripts('[0:1]={a,b}'::text[], 1, true);
SELECT * FROM generate_subscripts('{a}'::text[], 2);
SELECT * FROM generate_series(2147483644, 2147483647, 2);
SELECT * FROM generate_series(9223372036854775807, -9223372036854775808, -9223372036854775808);
SELECT * FROM generate_series(1, 0, -0.5);
SELECT * FROM generate_series(1, 0);
SELECT count(*), sum(n) FROM generate_series(1, 4096) n;
SELECT * FROM generate_series(1, 2, 0);
SELECT * FROM generate_series(1, 'NaN'::numeric);
