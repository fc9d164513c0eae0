create table calf (id int primary key, pen text, born date, weight numeric, height float8, feeds int);
insert into calf values (1, 'north', '2024-01-31', 41.5, 0.71, 3), (2, 'north', '2024-02-29', 38, 0.7, 2), (3, 'north', '2024-02-29', 41.50, null, 3),
  (4, 'south', '2024-03-31', 52.25, 0.83, null), (5, 'south', null, null, 0.1, 5), (6, null, '2023-12-25', 47, 0.2, 1),
  (7, 'north', '2024-03-02', 60, 0.3, 6), (8, null, '2024-01-01', 33.125, 0.65, 1), (9, 'south', '2024-04-01', 52.25, 0.9, 4);

-- ranks
select id, row_number() over (order by id desc), rank() over w, dense_rank() over w, percent_rank() over w, cume_dist() over w
  from calf window w as (partition by pen order by weight) order by id;
select id, rank() over (), cume_dist() over (), percent_rank() over (partition by id), count(*) over () from calf order by id;
select id, ntile(4) over w, ntile(20) over w, ntile(1) over w, ntile(null) over w, ntile(feeds) over (partition by pen order by id) from calf window w as (order by id);
select ntile(0) over () from calf;
select row_number() over (), sum(1) over ();
select row_number() over (), sum(id) over () from calf where false;

-- other rows' values
select id, lag(id) over w, lead(id) over w, lag(weight, 2) over w, lead(weight, 2, 0) over w, lag(id, -1, 0.5) over w, lead(pen, 0) over w, lag(id, null, 7) over w
  from calf window w as (partition by pen order by id) order by id;
select id, lag(id, feeds - 3, -id) over w, lead(id, feeds) over w, lead(id, 2147483647) over w, lag(id, -2147483647) over w from calf window w as (order by id);
select id, first_value(id) over w, last_value(feeds) over w, nth_value(id, 2) over w, nth_value(id, feeds) over w from calf window w as (order by id);
select nth_value(id, 0) over () from calf;
select lag('a') over () from calf;

-- aggregates
select id, sum(weight) over w, avg(feeds) over w, min(born) over w, count(height) over w, sum(height) over w, stddev(weight) over w
  from calf window w as (partition by pen order by weight) order by id;
select id, sum(12 / (feeds - 3)) filter (where feeds <> 3) over w, count(*) filter (where pen = 'north') over w,
  string_agg(pen, '/') filter (where id % 2 = 1) over w, array_agg(feeds) over w, sum(weight) filter (where id > 2) over w
  from calf window w as (order by id rows between 2 preceding and 1 following);
select pen, sum(feeds), rank() over (order by sum(feeds) desc), sum(sum(feeds)) over (order by pen) from calf group by pen having count(*) > 1 order by pen;
select distinct pen, max(weight) over (partition by pen) from calf order by max(weight) over (partition by pen);

-- frames
select id, array_agg(id) over (w rows 1 preceding) a, array_agg(id) over (w rows between 3 preceding and 2 preceding) b,
  array_agg(id) over (w rows between 2 following and unbounded following) c, array_agg(id) over (w rows between 2 following and 1 following) d,
  count(*) over (w rows between 9223372036854775807 preceding and 9223372036854775807 following) e, sum(id) over (w rows between unbounded preceding and 2 preceding) f
  from calf window w as (order by id);
select id, sum(id) over (w groups 1 preceding) a, sum(id) over (w groups between 0 following and 1 following) b, sum(id) over (w groups between 2 preceding and 1 preceding) c,
  sum(id) over (w groups between 1 following and 9223372036854775807 following) d, sum(id) over (w range current row) e, sum(id) over (w groups between 1 preceding and 0 preceding) f
  from calf window w as (order by feeds) order by id;
select id, sum(id) over (w groups between 1 preceding and 1 following exclude current row) a, sum(id) over (w groups between 1 preceding and 1 following exclude group) b,
  sum(id) over (w groups between 1 preceding and 1 following exclude ties) c, sum(id) over (w groups between 1 following and 2 following exclude ties) d,
  first_value(feeds) over (w range between current row and unbounded following exclude group) e, last_value(id) over (w range unbounded preceding exclude ties) f,
  nth_value(feeds, 3) over (w range between unbounded preceding and unbounded following exclude ties) g
  from calf window w as (order by feeds) order by id;
select id, sum(id) over (order by feeds range 1 preceding) a, sum(id) over (order by feeds desc range between 1 following and 2::int2 following) b,
  sum(id) over (order by feeds nulls first range between 2 preceding and 1 preceding) c, sum(id) over (order by feeds desc nulls last range between 9223372036854775807 preceding and current row) d,
  sum(id) over (order by weight range between 3.5 preceding and 6 following) e, sum(id) over (order by height range between 0.1 preceding and 'infinity' following) f,
  sum(id) over (order by born range between '1 month' preceding and '1 day' following) g, sum(id) over (order by born::timestamptz desc range '31 days' preceding) h,
  sum(id) over (order by time '22:00' + feeds * interval '1 hour' range between '2 hours' preceding and '1 day 1 hour' following) i,
  sum(id) over (order by feeds * interval '20 days' range '1 month' preceding) j,
  sum(id) over (order by timetz '10:00+02' + feeds * interval '1 hour' range '1 hour' preceding) k
  from calf order by id;
select x, count(*) over (order by x::float4 range between 'inf' preceding and 'inf' preceding) a, count(*) over (order by x range between 'inf' following and 'inf' following) b,
  count(*) over (order by x range between 1 preceding and 1 following) c
  from unnest('{-inf,1,2,inf,nan,null}'::numeric[]) x order by x;
select x, count(*) over (order by x range between 2 preceding and 2 following) from unnest('{-9223372036854775808,-9223372036854775807,9223372036854775806,9223372036854775807}'::int8[]) x;
select in_range(5, 3, 2, false, true), in_range(5, 3, 2, true, true), in_range(1.5, 3, 1, true, false);
select sum(id) over (rows -1 preceding) from calf;
select sum(id) over (rows between 1 preceding and null following) from calf;
select sum(id) over (order by weight range -1 preceding) from calf;
select sum(id) over (order by height range 'nan' preceding) from calf;
select sum(id) over (order by born range '-1 day' preceding) from calf;
select sum(id) over (order by pen range 1 preceding) from calf;
select sum(id) over (order by id range 1.5 preceding) from calf;
select sum(id) over (order by id, pen range 1 preceding) from calf;
select sum(id) over (groups 1 preceding) from calf;
select sum(id) over (rows id preceding) from calf;
select sum(id) over (rows true preceding) from calf;
select sum(id) over (rows count(*) preceding) from calf;
select sum(id) over (rows between 1 following and current row) from calf;

-- frames that span batches, and long ones
select sum(a), sum(b), sum(c), sum(d), sum(e), sum(f), sum(g), sum(h), sum(i) from (
  select sum(v) over (w rows between 150 preceding and 70 following) a, avg(v / 4.0) over (w rows between 2100 preceding and 30 preceding exclude group) b,
    count(v) filter (where v > 5) over (w range between 40 following and 300 following exclude ties) c, rank() over w d, lag(v, 2500, 1) over (w rows current row) e,
    sum(v) over (w groups between current row and unbounded following) f, (cume_dist() over w)::numeric(9,6) g, lead(v, v * 100) over w h, sum(v) over w i
  from (select g / 3000 p, g k, nullif(g * 7 % 23, 4) v from generate_series(1, 5000) g) t window w as (partition by p order by k)) q;

-- windows share sorts, and run in PostgreSQL's order
select id, sum(id) over (order by id), sum(id) over (order by -id) from calf;
select id, sum(id) over (order by id % 3), sum(id) over (partition by id % 3 order by id desc), count(*) over () from calf;
select id, row_number() over () from (select id from calf order by id desc) t limit 3;

-- conditions, subqueries and parameters
select * from (select id, pen, rank() over (partition by pen order by id) r, count(*) over () n from calf) t where pen = 'south' and id > 4 order by id;
select * from (select id, pen, rank() over (partition by pen order by id) r from calf) t where pen = 'north' and r <= 3 and id > 1 order by id;
select id, (select max(s) from (select sum(c.id) over (order by c.id rows o.feeds preceding) s from calf c) t) from calf o where feeds is not null order by id;
select id, sum((select feeds from calf i where i.id = c.id + 1)) over (order by (select -c.id) rows (select 1) preceding) from calf c order by id;
select id, rank() over (order by (select pen)), count(*) over (partition by (select pen)) from calf order by id;
select pen, rank() over (order by (select pen)), count(*) over (partition by (select pen)) from calf group by pen order by pen;
select id, lag(calf) over w, jsonb_agg(pen) over w, corr(id, feeds) over w from calf where id < 4 window w as (order by (id, pen) rows 1 preceding);
select id from calf where id in (select row_number() over () * 2 from calf) order by rank() over (order by id desc);
select a.id, b.n from calf a left join (select id, row_number() over (order by id) n from calf where id > 7) b using (id) where a.id > 6 order by 1;
select generate_series(1, 2), count(*) over () from calf where id < 3;
prepare moving(int) as select sum(id) over (order by id rows $1 preceding) from calf where id < 5;
execute moving(1);
execute moving(2);
create function place(int) returns bigint language sql as 'select row_number() over ()';
select place(id) from calf where id < 3;

-- views
create view ranked as select id, rank() over w, sum(feeds) filter (where id > 1) over (w rows between 1 preceding and unbounded following exclude ties) s,
  count(*) over (p order by born desc range interval '1 month' preceding) c, lag(id, 1, 0) over (order by abs(id), id + 1, 1) l
  from calf window p as (partition by pen), w as (p order by id nulls first);
select pg_get_viewdef('ranked');
alter table calf rename feeds to meals;
select * from ranked order by id;
alter table calf drop born;

-- mistakes
select rank() from calf;
select abs(id) over () from calf;
select id from calf where rank() over () = 1;
select pen from calf group by pen having rank() over () = 1;
select rank() over () from calf group by 1;
select 1 from calf a join calf b on rank() over () = 1;
select * from abs(rank() over ());
update calf set meals = rank() over ();
delete from calf returning rank() over ();
insert into calf values (rank() over ());
select sum(rank() over ()) from calf;
select sum(rank() over ()) over () from calf;
select rank() over (order by rank() over ()) from calf;
select sum(generate_series(1, 2)) over () from calf;
select sum(distinct id) over () from calf;
select array_agg(id order by id) over () from calf;
select rank() filter (where true) over () from calf;
select count() over () from calf;
select mode() within group (order by id) over () from calf;
select rank() over w from calf;
select 1 from calf window w as (), w as ();
select 1 from calf window v as (w), w as ();
select rank() over (w partition by id) from calf window w as ();
select rank() over (w order by id) from calf window w as (order by id);
select rank() over (w) from calf window w as (rows current row);
select pen, rank() over (order by id) from calf group by pen;
select rank() over () from calf for update;
select 1 union select 2 order by rank() over ();
