-- Large values read the same however they are stored.
create table page (id int primary key, body text compression pglz, data bytea, tags text[]);
insert into page (id, body) values (1, 'short'), (2, repeat('calf ', 1000)), (3, repeat('herd ', 200000)), (5, null);
insert into page (id, body) select 4, string_agg(md5(g::text), '' order by g) from generate_series(1, 9000) g;
update page set data = body::bytea, tags = array[body, 'end'];
select id, length(body), md5(body), pg_column_compression(body), md5(data), md5(tags[1]), tags[2] from page order by id;
select id, pg_column_size(body) < length(body) / 10 as shrunk from page order by id;

-- Comparing, sorting, grouping and joining see values, never their stored form.
create table twin (id int, body text);
alter table twin alter body set storage external;
insert into twin select id + 10, body || '' from page;
select id, pg_column_compression(body), length(body) from twin order by id;
select page.id, twin.id from page join twin using (body) order by 1;
select min(id), count(*) from (select id, body from page union all select * from twin) both_tables group by body order by 1;
select id from page order by body desc;
select count(distinct body), length(max(body)) from page;
select id from page where body like '%herd %' or body = repeat('calf ', 1000) order by id;

-- A copy outlives its source, and a value outlives changes to the rest of its row.
create table copied as select id, body from page;
update page set id = id + 100;
update page set body = body;
update page set body = other.body from page other where page.id = 101 and other.id = 104;
delete from page where id = 104 returning md5(body);
begin;
update page set body = repeat('lost ', 100000);
delete from page where id = 103;
rollback;
vacuum page;
select id, md5(body) from page order by id;
drop table page;
select id, md5(body) from copied order by id;

-- A strategy applies to the values written after it is set.
create table kept (id int, body text compression pglz);
insert into kept values (1, repeat('x', 5000));
alter table kept alter body set storage external;
insert into kept values (2, repeat('x', 5000));
alter table kept alter body set storage main;
insert into kept values (3, repeat('x', 5000));
alter table kept alter body set storage plain;
insert into kept values (4, repeat('x', 5000));
select id, pg_column_compression(body), body = repeat('x', 5000) from kept order by id;

-- Constraints and indexes read large values too.
create table title (body text compression pglz unique check (body not like '%!'), n int);
insert into title values (repeat('a', 2500), 1), (repeat('b', 2500), 2);
insert into title values (repeat('a', 2500), 3);
insert into title values (repeat('a', 2500) || '!', 3);
insert into title select body, 4 from title;
create unique index on title (n, body);
update title set n = n + 10;
select n from title where body = repeat('b', 2500);
