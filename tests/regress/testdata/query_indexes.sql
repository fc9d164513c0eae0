create table reading (a int, b smallint, c text, d numeric);
insert into reading select nullif(g % 5, 4), nullif(g % 7, 6), 'k' || g % 3, g / 4.0 from generate_series(1, 35) g;
create index on reading (a, b desc);
create index on reading (c nulls first, d);
set enable_seqscan = off;
select a, b from reading where a = 1 and b > 2 order by b;
select a, b from reading where a = 1 and b <= 2 and b > 0 and b < 5 order by b desc;
select a, b from reading where a is null and b is not null order by b;
select a, b from reading where a in (3, 0, 3, null) and b is null order by a desc;
select a, b from reading where a >= 3 order by a desc, b limit 3;
select a, b from reading order by a, b desc limit 3;
select a, b from reading order by a desc, b limit 3;
select count(*) from reading where a < 5000000000 and a > -5000000000;
select count(*) from reading where a = 2 and b < 100000;
select count(*) from reading where a = 1.5;
select count(*) from reading where a = (select null::int);
select count(*) from reading where a > 2 and a < 1;
select count(*) from reading where a = any ('{}');
select d from reading where c = 'k1' and d between 1 and 2.50 order by d;
select c, count(*) from reading where c > 'k' group by c order by c;
-- A statement does not meet the rows that it has moved along the index.
update reading set a = a + 1 where a >= 0;
select a, count(*) from reading where a > 0 group by a order by a;
delete from reading where a = 2 and b < 3 returning b; -- unordered
select b from reading where a = 2 order by b;
