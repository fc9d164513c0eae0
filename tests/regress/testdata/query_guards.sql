-- Rewrites must not evaluate what the query as written leaves alone.
create table owner (id int primary key, k int, parts int);
create table fact (id int primary key, k int, n int, t text);
insert into owner values (1, 1, 0), (2, 2, 5), (3, null, 2), (4, 2, 10);
insert into fact values (1, 1, 1, '5'), (2, 2, 2, '6'), (3, 2, 5, '7'), (4, 9, 0, 'bad'), (5, null, null, null);

-- A correlated aggregate runs only for the rows, and the groups, that ask for it.
select id, case when parts <> 0 then (select count(*) from fact where fact.k = 10 / parts) end from owner; -- unordered
select id from owner where parts = 0 or (select count(*) from fact where fact.k = 10 / parts) > 0; -- unordered
select id, coalesce(nullif(parts = 0, false), (select count(*) > 0 from fact where fact.k = 10 / parts)) from owner; -- unordered
select id, (select sum(n) from fact where fact.k = owner.k and t::int > 5) from owner; -- unordered
select id, (select sum(n) from fact where fact.k = owner.k and 10 / n = parts) from owner; -- unordered

-- A condition on outer values guards the bounds of a scan.
set enable_seqscan = off;
select id, (select t from fact where parts <> 0 and fact.id = 10 / parts) from owner order by 1;
select id, (select t from fact where parts <> 0 and fact.id = any (array[10 / parts])) from owner order by 1;
reset enable_seqscan;
select id, (select t from fact where parts <> 0 and fact.n = 10 / parts) from owner order by 1;

-- A subquery that is folded away is not folded itself.
select case when false then (select 1 / 0) else 1 end, coalesce(1, (select 1 / 0));
select 1 where false and exists (select from fact where n = 1 / 0);
select case when id < 0 then (select (select 1 / 0)) end from owner;

-- An aggregate that nothing reads is not computed.
select count(*) from (select k, sum(10 / parts) from owner group by k) s;
select k, most from (select k, sum(10 / parts), max(id) as most, avg(id) from owner group by k) s order by 1;
select 1 from (select sum(10 / parts) from owner) s;

-- A strict expression on the nullable side is computed only for the rows that join.
select id, z from owner left join (select 10 / n as z, k from fact) s using (k) order by 1, 2;
select id, z from owner left join (select t::int as z, k from fact) s using (k) order by 1, 2;
select id, z, one, c from owner full join (select n + 1 as z, 1 as one, coalesce(n, 0) + 1 as c, k from fact) s using (k) order by 1, 2, 3;
select id, z, p from owner left join lateral (select n + parts as z, parts + 1 as p from fact where fact.id = parts) s on true order by 1;

-- Texts that differ only in a literal do not share a match of two subqueries.
select id, (select count(*) from fact where n = 1 and k = owner.k) from owner order by (select count(*) from fact where n = 1 and k = owner.k), id;
select id, (select count(*) from fact where n = 1 and k = owner.k) from owner order by (select count(*) from fact where n = 2 and k = owner.k), id;
select (select count(*) from fact where n = 1 and k = owner.k) from owner group by (select count(*) from fact where n = 1 and k = owner.k) order by 1;
select (select count(*) from fact where n = 1 and k = owner.k) from owner group by (select count(*) from fact where n = 2 and k = owner.k) order by 1;

-- A condition with an effect is tested only for the rows that are wanted.
create sequence tick;
select id from owner where nextval('tick') > 2 limit 1;
select currval('tick');
select id, nextval('tick') from owner where nextval('tick') > 0 and k = 2 limit 1;
select exists (select from fact where nextval('tick') > 7), currval('tick');
select 1 from owner join fact using (id) where nextval('tick') > 9 + 0 * (parts + n) limit 1;
select currval('tick');
set my.count = 0;
select id from owner where set_config('my.count', (current_setting('my.count')::int + 1)::text, false) = '3';

-- Sets in the select list follow DISTINCT ON, unless a key needs them or there is no ORDER BY.
select distinct on (k) k, parts, generate_series(1, 2) + id from owner order by k, parts desc;
select distinct on (k) k, generate_series(1, 2) from owner order by k limit 3;
select distinct on (k) k, generate_series(1, 2) as g from owner order by k, g desc;
select distinct on (k) k, generate_series(1, 2) * 0 from owner; -- unordered
