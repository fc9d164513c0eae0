create table herd (pen int, s int2, i int4, b int8, r float4, d float8, fixed numeric(18, 2), free numeric, t text, c char(3), ok bool, day date, span interval);
insert into herd values
    (1, 32767, 2147483647, 9223372036854775807, 1.5, 0.25, 9999999999999999.99, 1.5, 'b', 'x', true, '2024-02-29', '1 mon'),
    (1, 32767, 2147483647, 9223372036854775807, 2.5, 0.75, 9999999999999999.99, 2.125, 'a', 'xy', false, '1999-01-01', '2 days 03:00'),
    (1, -4, 6, -3, -1, 8, 0.01, 1e30, 'B', 'w', true, 'infinity', '-1 hour'),
    (2, 5, 5, 5, 'inf', 'nan', 'NaN', 7, '', '', true, '2000-01-01', '1 day'),
    (2, 6, 12, 9, 1, 1, 1, 8, 'z', 'z', true, '2000-01-02', '25 hours'),
    (3, 1, 1, 1, 1, 1, 1, 'inf', 'only', 'o', false, '2001-01-01', '0');
insert into herd (pen) values (1), (4);

select pen, count(*), count(i), sum(s), sum(i), sum(b), sum(r), sum(d), sum(fixed), sum(free), sum(span) from herd group by pen order by pen;
select pen, avg(s), avg(i), avg(b), avg(r), avg(d), avg(fixed), avg(free), avg(span) from herd group by pen order by pen;
select pen, min(s), min(b), min(d), min(fixed), min(free), min(t), min(c), min(day), min(span), min(array[i, s]) from herd group by pen order by pen;
select pen, max(i), max(r), max(d), max(fixed), max(free), max(t), max(c), max(day), max(span), max(array[i, s]) from herd group by pen order by pen;
select pen, bool_and(ok), bool_or(ok), every(i > 0), bit_and(s), bit_or(i), bit_xor(b), any_value(pen * 2) from herd group by pen order by pen;
select pen, var_pop(s), var_samp(i), variance(b), stddev_pop(fixed), stddev_samp(free), stddev(i) from herd group by pen order by pen;
select pen, var_pop(r)::float4, var_samp(d)::float4, stddev_pop(d)::float4, stddev(r)::float4 from herd group by pen order by pen;
select count(*), sum(i), avg(fixed), min(t), bool_or(ok), var_pop(d), string_agg(t, ','), array_agg(i) from herd where false;
select sum(x) from (values (1e308::float8), (1e308)) v(x);

-- Totals that outgrow 64 bits.
select g % 2, sum(9999999999999999.99::numeric(18, 2)), avg(g * 1000000000000000), sum(-g * 1000000000000000), stddev(g)
from generate_series(1, 5000) g group by 1 order by 1;

-- Collecting.
select pen, string_agg(t, '-' order by t), string_agg(t, null order by t), string_agg(t, i::text order by t), array_agg(free order by free) from herd group by pen order by pen;
select string_agg(x, '\x00' order by x) from (values ('\x01'::bytea), (null), ('\xff')) v(x);
select array_agg(array[pen, i] order by i) from herd where pen = 2;
select array_agg(x) from (values (array[1]), (array[1, 2])) v(x);
select array_agg(x) from (values (null::int[])) v(x);
select array_agg(x) from (values ('{}'::int[])) v(x);

-- Intermediate results may pass numeric's limits.
select variance(8e131071 + g), sum(8e131071 * sign(2.5 - g)) from generate_series(1, 4) g;
select sum(8e131071) from generate_series(1, 2);
select avg(8e131071) from generate_series(1, 2);
select count(*) from generate_series(7e131071, 9e131071, 1e131071);
