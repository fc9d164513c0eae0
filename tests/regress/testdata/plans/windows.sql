create table t (id int primary key, a int, b int, v int);
insert into t select g, g % 5, g % 7, g from generate_series(1, 5000) g;
set max_parallel_workers_per_gather = 0;

-- One sort serves three windows and ORDER BY.
explain (costs off) select sum(v) over (), sum(v) over (partition by a), rank() over (partition by a order by b) from t order by a;
explain (costs off, verbose) select count(*) filter (where v > 1) over (order by a + 1), lag(v, 2) over (order by b desc) from t;

-- Only a condition on the partition's keys goes below a window.
explain (costs off) select * from (select a, b, rank() over (partition by a order by b) r from t) q where a = 1 and b = 2 and r < 3;

-- A window reads no further than it must.
explain (analyze, costs off, timing off, summary off) select row_number() over (order by id) from t limit 3;

explain (costs off, verbose) select a, b, grouping(a, b), sum(v) from t group by rollup (a, b);
explain (costs off) select a, b, count(distinct v) from t group by a, cube (b) having a = 1 and b = 2;
explain (costs off, format json) select count(distinct v) from t group by rollup (a);
set enable_hashagg = off;
explain (costs off) select a, b, sum(v) from t group by rollup (a, b);
