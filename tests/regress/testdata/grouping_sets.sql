create table sale (id int primary key, region text, breed text not null, year int, price numeric, kilos float8);
insert into sale values (1, 'east', 'angus', 2023, 100.5, 0.1), (2, 'east', 'jersey', 2023, 80, 0.2), (3, 'west', 'angus', 2024, 120, 0.3),
  (4, null, 'angus', 2024, null, 0.4), (5, 'west', 'angus', 2023, 100.50, null), (6, 'east', 'jersey', null, 75.25, 0.7);

select region, breed, grouping(region, breed), count(*), sum(price), avg(price), max(year) from sale group by rollup (region, breed) order by 3, 1, 2;
select region, year, grouping(year, region), sum(kilos) from sale group by cube (region, year) order by 3, 1, 2;
select breed, region, year, count(*) from sale group by breed, grouping sets ((region, year), grouping sets (year, ())) order by grouping(region, year), 1, 2, 3;
select region, breed, year, count(*) from sale group by rollup ((region, breed), year) order by grouping(region, year), 1, 2, 3;
select breed, count(*) from sale group by rollup (breed), rollup (breed) order by 1;
select breed, count(*) from sale group by distinct rollup (breed), rollup (breed) order by 1;
select breed, grouping(breed) from sale group by breed order by 1;
select breed, grouping(breed) from sale group by grouping sets ((breed)), () order by 1;
select distinct breed from sale group by cube (breed, year) order by 1;

-- empty sets have a group even without rows
select breed, grouping(breed), count(*), sum(price), array_agg(id) from sale where false group by grouping sets ((), breed, ());
select count(*) from sale where id > 9 group by grouping sets (breed, year);
select 1 from sale group by grouping sets ((), ());
select count(*) from sale group by rollup (breed) having breed is not null and count(*) = 0;
select n, (select count(*) from (select 1 from sale where id < n group by cube (region)) t) from generate_series(1, 4) n;

-- keys are NULL only after grouping
select year, year + 1, coalesce(year, 0), sum(year), count(year) from sale group by rollup (year) order by grouping(year), 1;
select year % 2, year, count(*) from sale group by grouping sets (year % 2, year) order by grouping(year), 1, 2;
select 7 as seven, count(*) from sale group by rollup (1) order by 1;
select x, y, count(*) from (select breed x, breed y, 1 z from sale) t group by grouping sets (x, y) order by 1, 2;
create view twins as select year a, year b, count(*) from sale group by a, rollup (b, b);
select * from twins; -- unordered
select z, z is null, count(*) from (select 1 z from sale) t group by rollup (z) order by 1;
select * from (select breed, count(*) from sale group by rollup (breed)) t where breed is null;
select breed, count(*) from sale group by rollup (breed) having breed = 'angus' or grouping(breed) = 1 order by 1;
select breed, year, count(*) from sale group by breed, rollup (year) having breed = 'jersey' and year is null order by 3;
select a.id, t.* from sale a left join (select id, grouping(id) g from sale where id < 2 group by rollup (id)) t using (id) where a.id < 3 order by 1;
select id, breed, year, count(*) from sale where id < 3 group by id, rollup (year) order by 1, 3;
select id, breed from sale group by rollup (id);

-- all kinds of aggregate
select region, count(distinct price), string_agg(breed, ',' order by id desc), sum(price) filter (where year = 2023),
  percentile_disc(0.5) within group (order by id), rank(region) within group (order by region)
  from sale group by rollup (region) order by grouping(region), 1;
select breed, sum(count(*)) over (order by grouping(breed), breed), rank() over (partition by grouping(breed) order by count(*)) from sale group by rollup (breed) order by 2;
create sequence ticket;
select breed, count(nextval('ticket')) filter (where id > 1) from sale group by rollup (breed) order by 1;
select currval('ticket');

-- subqueries
select breed, (select grouping(breed)), (select count(*) from sale i where i.breed = o.breed) from sale o group by rollup (breed) order by 1;
select (select grouping(year) from sale group by year limit 1), (select upper(o.breed)) from sale o group by cube (breed) order by 2;
select n, t.* from generate_series(1, 2) n, lateral (select n as m, count(*) from sale group by rollup (n)) t order by 1, 2;

-- many groups
select g, count(*), sum(n), sum(total) from (select grouping(a, b, c) g, count(*) n, sum(v) total
  from (select v, v % 1000 a, v % 7 b, (v % 3)::text c from generate_series(1, 5000) v) t group by cube (a, b, c)) q group by g order by g;

create view report as select region, breed, grouping(region, breed) as level, sum(price) from sale
  group by distinct rollup (region, (breed, year)), grouping sets ((), year, (region, year), cube (breed));
select pg_get_viewdef('report');
alter table sale rename breed to kind;
select level, count(*), sum(sum) from report group by 1 order by 1;

select grouping(kind) from sale;
select grouping(year) from sale group by kind;
select 1 from sale where grouping(kind) = 0 group by kind;
select sum(grouping(kind)) from sale group by kind;
select year from sale group by rollup (kind);
select 1 from sale group by rollup (count(*));
select 1 from sale group by cube (id, id, id, id, id, id, id, id, id, id, id, id, id);
select 1 from sale group by cube (id, id, id, id, id, id, id, id, id, id, id, id), rollup (id);
select grouping(id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id) from sale group by id;
select 1 from sale group by grouping sets ((), ()) for update;
