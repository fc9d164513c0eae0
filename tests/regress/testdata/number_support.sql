SELECT setseed(0.25);
SELECT random() FROM generate_series(1, 3);
SELECT round(random_normal(10, 2)::numeric, 9) FROM generate_series(1, 2);
SET seed = -1;
SELECT random();
SHOW seed;
SELECT setseed(1.5);

SELECT num_nulls(1, NULL, 'a', NULL::int[]), num_nonnulls(1, NULL, 'a', ARRAY[NULL]);
SELECT num_nulls(a, b), num_nonnulls(a) FROM (VALUES (1, 'x'), (NULL, 'y'), (NULL, NULL)) v(a, b);

SELECT int4larger(1, 2), int8smaller(-1, 2), float8larger('NaN', 1), numeric_larger(1.0, 1.00), numeric_smaller(1.0, 1.00), oidlarger(4000000000, 1),
    btint4cmp(1, 2), btfloat8cmp('NaN', 'inf'), numeric_cmp(2, 2.0), btboolcmp(true, false), pg_lsn_cmp('1/0', '0/1');
SELECT int4inc(1), int8inc(1), int8dec(1), int8inc_any(1, 'x'::text), numeric_inc(1.5), dround(2.5), dexp(0), numeric_sqrt(4), numeric_div_trunc(7, 2);
SELECT int4inc(2147483647);
SELECT int2send(-2::int2), int8send(258), float4send(1.5), float8send(-0.1), numeric_send(12.5), boolsend(true);

SELECT n, hashint8(n), hashint8extended(n, -3), hashfloat8(n), hashfloat8extended(n, 5) FROM unnest(ARRAY[0, 1, -1, 1e12, -1e12]::int8[]) n;
SELECT hashint2(-7::int2), hashint4(-7), hashoid(4000000000), hashfloat4('NaN'), hashfloat4('-0'), hashname('calf');
SELECT n, hashtext(left('a calf in a field of clover', n)), hashtextextended(left('a calf in a field of clover', n), n) FROM unnest(ARRAY[0, 1, 8, 9, 11, 12, 13, 24, 27]) n;

PREPARE junk AS SELECT $1st;
SELECT $1_0;
SELECT 12calves;
SELECT 0x1Fg;

SELECT s, pg_size_bytes(s) FROM unnest(ARRAY['12', ' 1.5 kB ', '-2mb', '1e3 GB', '.5TB', '3 bytes', '7 B', '1PB']) s;
SELECT pg_size_bytes('1 calf');
SELECT pg_size_bytes('kB');
SELECT pg_size_bytes('9000 PB');
SELECT random_normal(stddev => 0), random_normal(mean => 3, stddev => 0), random_normal() BETWEEN -50 AND 50 AS plausible;
SELECT num_nulls(VARIADIC ARRAY[[1, NULL], [NULL, NULL]]), num_nonnulls(VARIADIC '{a,NULL}'::text[]), num_nulls(VARIADIC NULL::int[]);
