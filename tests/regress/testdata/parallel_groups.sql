create table reading (id int, meter int, kind int, amount numeric(8,2), label text);
insert into reading select g, nullif(g * 7 % 6007, 11), g % 9, (g % 501) / 4.0, nullif('m' || g % 3001, 'm5') from generate_series(1, 24000) g;
create table credit (meter int, amount int);
insert into credit select g * 3 % 6007, g % 70 from generate_series(1, 9000) g;
analyze reading, credit;
set parallel_setup_cost = 0;
set parallel_tuple_cost = 0;
set min_parallel_table_scan_size = 0;
set max_parallel_workers_per_gather = 2;

-- Many groups, which each worker finishes a share of.
select count(*), sum(n * coalesce(meter, 1)), sum(total) from (select meter, count(*) n, sum(amount) total from reading group by meter) g;
select count(*), sum(length(label) * n), max(mean)::numeric(9,3) from (select label, kind, count(*) n, avg(amount) mean from reading group by 1, 2 having sum(id) > 9000) g;
select count(*), sum(meter) from (select distinct meter, kind % 2 from reading) d;
select count(*), sum(g.n * c.amount) from (select meter, count(*) n from reading group by meter) g join credit c using (meter);
select md5(string_agg(ids, ';' order by ids)) from (select string_agg(id::text, ',' order by id desc) ids from reading group by meter) g;
select sum(middle) from (select percentile_disc(0.5) within group (order by id) middle from reading group by label) g;

-- DISTINCT aggregates.
select count(distinct id), sum(distinct id), count(*), max(label) from reading;
select count(distinct kind), sum(distinct kind) from reading;
select count(distinct label), count(distinct meter), count(distinct amount) from reading;
select kind % 2 odd, count(distinct meter), count(distinct meter) filter (where id > 20000), sum(id) from reading group by 1 order by 1;
select count(distinct 100 / kind) filter (where kind > 0) from reading;
select sum(n), sum(m) from (select count(distinct kind) n, count(distinct amount) m from reading group by label) g;
select count(distinct id), sum(distinct id) from reading where kind + id < 0;

-- Grouping sets. An empty one has one group, however many workers find no row.
select level, count(*), sum(n), sum(total) from (select grouping(meter, kind) level, count(*) n, sum(amount) total from reading group by cube (meter, kind)) g group by 1 order by 1;
select level, count(*), sum(n) from (select grouping(label, kind) level, count(distinct meter) n from reading group by rollup (label, kind)) g group by 1 order by 1;
select meter, count(*), count(distinct label) from reading where (id + kind)::text = label group by grouping sets ((meter), (), ());
select meter, count(*) from reading where (id + kind)::text = label group by rollup (meter);

-- Windows, whose partitions are dealt out.
select sum(r * id), sum(running), sum(before) from (
  select id, rank() over w r, sum(amount) over w running, lag(id) over w before from reading window w as (partition by meter order by kind, id)) s;
select sum(a * b), sum(c * id) from (
  select id, row_number() over (partition by label order by id) a, count(*) over (partition by label, kind) b, max(id) over (partition by meter) c from reading) s;
select md5(string_agg(meter || ':' || n, ',')) from (select meter, row_number() over (partition by meter order by id) n from reading where id < 15000 order by meter, id) s;
select sum(n), max(everything) from (select count(*) over (partition by meter) n, count(*) over () everything from reading) s;

-- UNION ALL, with arms that workers share and arms that they cannot.
select count(*), sum(meter) from (select meter from reading union all select meter from credit) u;
select count(*), sum(x) from (
  select meter x from reading where kind < 5 union all select max(amount) from credit union all values (1), (2)
  union all select g from generate_series(1, 3000) g union all (select id from reading order by id desc limit 10)) u;
select count(*), sum(u.x * c.amount) from (select meter x from reading union all select count(*) from reading group by meter) u join credit c on c.meter = u.x;
select count(*), count(id), count(meter) from (
  select r.id, c.meter from reading r full join credit c on c.meter = r.id - 20000 union all select 1, meter from credit) u;
select count(*) from (select meter from reading union select amount - 50 from credit) u;

-- Subqueries inside workers.
select count(*) from reading where amount > (select avg(amount) from credit);
select count(*) from reading where meter not in (select meter from credit where amount < 9) or kind = 1;
select sum((select count(*) from generate_series(1, kind) g where g % 2 = id % 2)) from reading;

-- The same with little memory.
set work_mem = '64kB';
select count(*), sum(n * coalesce(meter, 1)), sum(total) from (select meter, count(*) n, sum(amount) total from reading group by meter) g;
select count(distinct id), sum(distinct id), count(*) from reading;
select sum(r * id) from (select id, rank() over (partition by label order by id) r from reading) s;
reset work_mem;

-- An error reaches those who wait for the rows to be dealt.
select max(n) from (select count(distinct 1 / (id - 23000)) n from reading group by meter) g;

-- Workers read while the leader writes, and never see its rows.
create table summary as select meter, sum(amount) total from reading group by meter;
select count(*), sum(total) from summary;
select id, label into chosen from reading where kind = 3;
select count(*), sum(id) from chosen;
create materialized view sevens as select id from reading where kind = 7;
begin;
insert into reading select id + 24000, meter, kind, amount, label from reading where kind >= 7;
insert into reading select id + 48000, meter, kind, amount, label from reading where kind >= 7;
refresh materialized view sevens;
commit;
select count(*), count(distinct id) from sevens;
create table numbered (n serial primary key, id int unique);
insert into numbered (id) select id from reading where kind = 2;
select count(*), min(n), max(n), sum(id) from numbered;
insert into numbered (id) select id from reading where kind < 3 and id > 23990 order by id;
