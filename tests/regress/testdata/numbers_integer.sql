-- Input.
select s, s::int4 from (values (' 42 '), ('+7'), ('-0'), ('010'), ('1_000_000'), ('0x7fff_ffff'), ('-0X80000000'), ('0o17'), ('0b_101')) v(s);
select '32768'::int2;
select '-2147483649'::int4;
select '9223372036854775808'::int8;
select '1__0'::int4;
select '_1'::int4;
select '1_'::int4;
select '0x'::int4;
select '- 1'::int4;
select '1.0'::int4;
select ''::int8;
select s, s::bool from (values ('t'), ('TRU'), (' yes '), ('on'), ('1'), ('f'), ('n'), ('of'), ('0')) v(s);
select 'o'::bool;
select '4294967295'::oid, '-1'::oid, ' 17 '::oid, (-2)::oid, '4294967295'::oid::int4, '4294967295'::oid::int8;
select '4294967296'::oid;
select 4294967296::oid;

-- Arithmetic, in and across widths.
create table pairs (s int2, i int4, b int8);
insert into pairs values (7, -2, 3), (-7, 2, 5000000000), (32767, 2147483647, 9223372036854775807), (null, 1, 1);
select s + i, i - b, s * b, b / i, s / i, s % 4::int2, i % -1, b % 7, b / 7 from pairs where s < 100 order by s;
select s + 1, i + 1::int8, b - s, -b, @ i, abs(s), + s from pairs order by s;
select s + 1::int2 from pairs;
select i * 2 from pairs;
select -b - 2 from pairs;
select case when b < 100 then b * b end from pairs order by s;
select i / (i - 1) from pairs;
select i % 0 from pairs;
select (-2147483648)::int4 / -1;
select (-2147483648)::int4 * -1;
select (-2147483648)::int4 % -1, (-1073741824) * 2, (-4611686018427387904) * 2;
select abs((-32768)::int2);
select -((-9223372036854775808)::int8);
select s = i, i < b, b >= s from pairs order by s;

-- Bits and divisors.
select 12 & 10, 12 | 10, 12 # 10, ~12, 1 << 31, 1 << 33, -8 >> 1, 1::int8 << 40, 1::int2 << 15, 1::int2 << 16;
select gcd(12, -18), gcd(0, 0), lcm(4, -6), lcm(0, 5), gcd(10000000000, 6), mod(-7, 3);
select gcd((-2147483648)::int4, 0);
select lcm(2147483647, 2);

-- Casts.
select 2.5::int4, 3.5::int4, (-2.5)::int2, 2.5::float8::int4, 3.5::float4::int8, 5::bool, 0::bool, true::int4, 16777217::float4;
select b::numeric, b::float8, i::numeric(12, 1) from pairs order by s;
select i::int2 from pairs;
select 2147483647.5::int4;
select 2147483648::float4::int4;
select 'NaN'::float8::int8;
select 'NaN'::numeric::int4;
select '-inf'::numeric::int2;
select (-9223372036854775808.4)::int8;
