create table inbox (id int primary key, n int);
create table archive (id int, n int);
insert into inbox select i, i from generate_series(1, 6) i;

with moved as (delete from inbox where id > 4 returning *) insert into archive select * from moved;
with added (key) as (insert into inbox values (7, 7) returning id, n) select key, n, (select count(*) from inbox) from added;
with changed as (update inbox set n = n + 10 returning *) select a.id, b.n, inbox.n from changed a join changed b using (id) join inbox using (id) order by 1;

-- Each runs once and to its end, however much of it is read.
with x as (insert into archive values (100, 0), (101, 0)) select 1;
with x as (insert into archive select i, 0 from generate_series(1000, 5999) i returning id) select * from x limit 1;
with x as (delete from archive where id >= 1002 returning id) select * from x limit 0;
with x as not materialized (insert into archive values (102, 0) returning id) select * from x, x y where false;
with x as (insert into archive values (103, 0) returning id) select (select x.id + inbox.id from x) from inbox order by 1;
with x as (insert into archive values (104, 0) returning id) select id from x union all select id + 1 from x;
with x as (insert into archive values (105, 0)) values (1);
with x as (insert into archive values (106, 0), (107, 0)) update inbox set n = 0 where id = 1;
with x as (insert into archive values (108, 0), (109, 0)) delete from inbox where false;
with wanted as (select 108 as id), x as (delete from archive using wanted where archive.id = wanted.id returning n), y as (insert into archive select 110, n from x) select;
select * from archive order by id;

-- They do not see each other, and a row is changed once.
with a as (insert into inbox values (8, 8)), b as (delete from inbox where id = 8 returning *) select * from b;
with a as (update inbox set n = -1 where id = 2) update inbox set n = -2 where id = 2;
with a as (update inbox set n = -1 where id = 3 returning id) update inbox set n = -2 where id in (select id from a);
with a as (update inbox set n = -1 where id = 4), b as (update inbox set n = -2 where id = 4) select;
with a as (delete from inbox where id = 7 returning id) insert into inbox select id, 70 from a;
with a as (insert into inbox values (9, 9) returning id) insert into inbox select id from a;
with a as (insert into inbox values (9, 9) returning id) insert into inbox select id from a on conflict do nothing;
with a as (update inbox set n = 1 where id = 9 returning id) insert into inbox select id from a on conflict (id) do update set n = 2;
with a as (insert into inbox values (9, 1), (10, 1) on conflict (id) do update set n = inbox.n + 1 returning *) select * from a;
with a as (select 5 as n) insert into inbox values (10) on conflict (id) do update set n = (select n from a) returning *;
select * from inbox order by id;

-- Foreign keys are checked when all are done.
create table part (id int references inbox);
with parent as (insert into inbox values (11, 0)) insert into part values (11);
with parent as (insert into inbox values (12, 0)), child as (insert into part values (12) returning id) select * from child;
with child as (insert into part values (13)) select 1;
with child as (delete from part where id = 11) delete from inbox where id = 11;

create table kept as with gone as (delete from archive where id > 1000 returning id) select * from gone;
copy (with gone as (delete from kept returning id) select * from gone) to stdout;
select count(*) from kept;

create function shelve(key int) returns bigint language sql as
  'with x as (insert into archive values (key) returning id), y as (insert into archive values (-key)) select count(*) from x';
select shelve(500), shelve(501);
select id from archive where abs(id) between 500 and 501 order by id;

with x as (delete from inbox) select * from x;
with x (a) as (delete from inbox) select 1;
select * from (with x as (delete from inbox returning *) select * from x) s;
with a as (with x as (delete from inbox returning *) select * from x) select 1;
with a as (with x as (delete from inbox returning *) delete from archive) select 1;
insert into archive with x as (delete from inbox returning *) select * from x;
(with x as (delete from inbox returning id) select * from x) union select 1;
create view never as with x as (delete from inbox returning *) select * from x;
begin read only;
with x as (delete from archive) select 1;
rollback;

explain (costs off) with a as (delete from kept returning id), b as (insert into archive values (1)) select * from a;
explain (analyze, costs off, timing off, summary off) with a as (insert into kept values (1)) select 1;
select * from kept;
