-- A volatile query that reads an outer column runs for each outer row, even if two have the same value.
create table item (id int primary key, kind int);
insert into item select n, n / 3 from generate_series(1, 6) n;
create sequence tick;

select count(distinct n), sum(k) from item, lateral (select nextval('tick') n, kind k) l;
select count(distinct n) from item, lateral (select nextval('tick') n, id) l;
select count(distinct n) from item left join lateral (select random() n, id + 1) l on true;
select count(distinct n) from item, lateral (select nextval('tick') n where kind >= 0) l;
select count(distinct n) from item, lateral (select nextval('tick') n) l;

-- So does a CTE.
select count(distinct n) from item, lateral (with c as (select nextval('tick') n, kind) table c) l;
select count(distinct (with c as (select nextval('tick') + 0 * kind n) select n from c)) from item;
select count(distinct (with c as (select nextval('tick') n) select n + 0 * kind from c)) from item;
select count(distinct (
  with recursive c (n) as (select nextval('tick') + 0 * kind union all select 0::int8 from c where n > 0) select sum(n) from c
)) from item;
with recursive r (step, n) as (
  select 1, 0::int8 union all select step + 1, (with c as (select nextval('tick') + step / 10 n) select n from c) from r where step < 4
) select count(distinct n) from r;

-- Within one run, all its readers see the same rows.
select id, (
  with c as (select nextval('tick') + 0 * item.kind n)
  select count(*) from c, item other where n = (select n + 0 * other.id from c)
) from item order by id;
