create table stock (id int primary key, code text unique, n int not null default 0 check (n >= 0), note text);
insert into stock values (1, 'a', 1), (2, 'b', 2);

-- DO NOTHING
insert into stock values (1, 'z'), (3, 'b'), (4, 'd'), (4, 'e'), (5, 'd'), (5, null), (6, null) on conflict do nothing returning *;
insert into stock values (1, 'y') on conflict (id) do nothing;
insert into stock values (7, 'a') on conflict (id) do nothing;
insert into stock values (1, 'b') on conflict (code) do nothing;
insert into stock values (7, 'a') on conflict on constraint stock_code_key do nothing;
insert into stock values (1, 'a', -1) on conflict do nothing;
insert into stock values (1, 'a', null) on conflict do nothing;
insert into stock values (8, 'a', 0), (1, 'q', -1) on conflict (id) do nothing;

-- DO UPDATE
insert into stock values (1, 'x', 10), (9, 'i', 9), (2, 'y', 20) on conflict (id) do update set n = stock.n + excluded.n returning *;
insert into stock as s values (1, 'x', 5), (2, 'x', 50) on conflict (id) do update set n = excluded.n, note = s.code || excluded.code where s.n < excluded.n returning s.id, n, note;
insert into stock values (1), (1) on conflict (id) do update set n = 1 where false;
insert into stock values (1, 'x', 1), (1, 'x', 2) on conflict (id) do update set n = excluded.n where excluded.n = 2 returning *;
insert into stock values (1, 'x', 2), (1, 'x', 1) on conflict (id) do update set n = excluded.n where excluded.n = 2;
insert into stock values (20), (20) on conflict (id) do update set n = 1;
insert into stock values (1), (2), (1) on conflict (id) do update set n = 1;
insert into stock values (1) on conflict (id) do update set n = -1;
insert into stock values (1) on conflict (id) do update set n = null;
insert into stock values (1) on conflict (id) do update set code = 'b';
insert into stock values (1, 'k', 3, 'row') on conflict (id) do update set (id, code, n, note) = row(excluded.*) returning *;
insert into stock values (1) on conflict (id) do update set (n, note) = (default, 'pair') returning *;
insert into stock values (4, 'p'), (4, 'r') on conflict (id) do update set id = 40 returning *;
insert into stock values (5), (50) on conflict (id) do update set id = 50;
insert into stock values (2, 'k') on conflict (id) do update set n = (select count(*) from stock t where t.id <= excluded.id)
  where exists (select from stock t where t.code = excluded.code) returning id, n, (select max(id) from stock);
insert into stock select id + 1, null, n from stock order by id on conflict (id) do update set n = excluded.n + 100 returning *;
select * from stock order by id;
begin;
insert into stock values (60) on conflict (id) do update set n = stock.n + 1 returning n;
insert into stock values (60) on conflict (id) do update set n = stock.n + 1 returning n;
delete from stock where id = 60;
insert into stock values (60) on conflict (id) do update set n = stock.n + 1 returning n;
rollback;

-- Names
insert into stock values (1) on conflict do update set n = 1;
insert into stock values (1) on conflict (id) do update set n = n + 1;
insert into stock values (1) on conflict (id) do update set stock.n = 1;
insert into stock values (1) on conflict (id) do update set n = 1, n = 2;
insert into stock values (1) on conflict (id) do update set n = excluded.m;
insert into stock values (1) on conflict (id) do update set n = sum(1);
insert into stock as s values (1) on conflict (id) do update set n = stock.n;
insert into stock values (1) on conflict (id) do update set n = 1 returning excluded.n;
insert into stock as excluded values (1) on conflict (id) do update set n = excluded.n;

-- Inference
create table pair (a int, gone int, b varchar, c numeric(6, 2), constraint small check (a < 100));
alter table pair drop column gone;
insert into pair values (1, 'x', 1) on conflict do nothing;
insert into pair values (1, 'x', 1) on conflict (a) do nothing;
create unique index pair_ab on pair (a desc, b);
create unique index pair_ba on pair (b, a);
create index pair_c on pair (c);
insert into pair values (1, 'x', 2) on conflict (b, a, b) do update set c = pair.c + excluded.c / 3 returning *;
insert into pair values (1, 'x', 2) on conflict ((a) int4_ops, b collate "default" text_ops) where c > 5 do nothing;
insert into pair values (1, 'x', 2) on conflict (a, b collate "C") do nothing;
insert into pair values (1, 'x', 2) on conflict (a, b collate nowhere) do nothing;
insert into pair values (1, 'x', 2) on conflict (a) do nothing;
insert into pair values (1, 'x', 2) on conflict (a, b, c) do nothing;
insert into pair values (1, 'x', 2) on conflict (c) do nothing;
insert into pair values (1, 'x', 2) on conflict (a, lower(b)) do nothing;
insert into pair values (1, 'x', 2) on conflict (a, d) do nothing;
insert into pair values (1, 'x', 2) on conflict (a desc, b) do nothing;
insert into pair values (1, 'x', 2) on conflict (a nulls first, b) do nothing;
insert into pair values (1, 'x', 2) on conflict (a, b) where (select true) do nothing;
insert into pair values (1, 'x', 2) on conflict (a, b) where excluded.a = 1 do update set c = 1;
insert into pair values (1, 'x', 2) on conflict on constraint small do nothing;
insert into pair values (1, 'x', 2) on conflict on constraint pair_ab do nothing;

-- Many batches, in which new and taken keys alternate
create table tally (k int primary key, hits int);
insert into tally select i * 7 % 3000, i from generate_series(1, 9000) i on conflict do nothing;
insert into tally select i * 3 / 2, 1 from generate_series(1, 5000) i on conflict (k) do update set hits = tally.hits + excluded.hits where tally.k % 5 > 0;
insert into tally select i, 1 from generate_series(1, 8000) i on conflict (k) do update set hits = tally.hits * 2;
insert into tally select i, 1 from generate_series(7000, 9000) i on conflict (k) do update set k = excluded.k, hits = tally.hits + 5;
select count(*), sum(k), sum(k::bigint * hits) from tally;
create sequence ticket;
insert into tally values (1), (2), (3) on conflict (k) do update set hits = nextval('ticket') where nextval('ticket') > 0 returning *;

create function bump(key int) returns int language sql as
  'insert into tally values (key, 0) on conflict (k) do update set hits = tally.hits + 1 returning hits';
select bump(-1), bump(-1), bump(-1);
insert into tally values (-2, bump(-2)) on conflict (k) do update set hits = 9;

-- Large values
create table page (id int primary key, body text, hits int);
alter table page alter body set storage external;
insert into page select i, repeat(md5(i::text), 500), 0 from generate_series(1, 3) i;
insert into page select id + 1, body from page order by id on conflict (id) do update set body = page.body || excluded.body returning id, md5(body);
insert into page values (1, repeat('x', 9000)) on conflict (id) do update set hits = 1 returning length(body), hits;

-- Foreign keys
create table line (id int primary key, k int references tally on update cascade);
insert into line values (1, 1), (1, -1) on conflict do nothing;
insert into line values (1, -1) on conflict (id) do update set k = excluded.k;
insert into line values (2, -1) on conflict (id) do update set k = excluded.k;
insert into tally values (1) on conflict (k) do update set k = -5;
select * from line;

explain (costs off) insert into stock values (1) on conflict do nothing;
explain (costs off) insert into pair values (1) on conflict (a, b) do update set c = 1 where excluded.c > pair.c;
explain (analyze, costs off, timing off, summary off) insert into stock values (1), (2), (70) on conflict (id) do update set n = 1 where stock.id = 1;
