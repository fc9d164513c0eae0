-- NOT NULL, CHECK and unique keys, as rows are written and as the constraints are added.
create table calf (
  id int primary key,
  name text not null default 'nameless',
  born date,
  weaned date,
  weight numeric(5,1) check (weight > 0),
  tag text unique,
  constraint in_order check (weaned > born)
);
insert into calf values (1, 'Ada', '2020-01-01', '2022-01-01', 99.96, 'a'), (2, 'Bo', null, null, 120, null), (3, 'Cy', null, null, null, null);
insert into calf (id, name) values (4, null);
insert into calf (name) values ('Di');
insert into calf (id, weight) values (4, 0.04);
insert into calf (id, born, weaned, weight) values (4, '2020-01-01', '2019-01-01', -1);
insert into calf (id) values (1);
insert into calf (id, tag) values (4, 'b'), (5, 'b');
-- The first faulty row decides the error.
insert into calf (id, name, weight) values (4, 'Di', 1), (1, 'Ed', 1), (5, null, 1);
insert into calf (id, name, weight) values (4, 'Di', -1), (5, null, 1), (1, 'Ed', 1);
insert into calf (id, tag) values (4, 'a'), (1, 'z');
insert into calf (id, weight) select g, 3000 - g from generate_series(10, 5000) g;
select * from calf order by id;

-- An update is checked against the columns that it leaves alone.
update calf set weaned = '2019-06-01' where id = 1;
update calf set born = '2023-01-01';
update calf set name = null where id = 2;
update calf set tag = 'a' where id = 3;
update calf set id = id + 1;
update calf set id = id - 1;
update calf set id = id, tag = tag, weight = weight * 2;
update calf set id = case when id = 1 then 10 else id end, weight = 'NaN' where id > 0;
select * from calf order by id;
select name from calf where id = 10;
select name from calf where id = 1;
select id from calf where tag = 'a';

-- A key is free again once its row is deleted, or its insertion undone.
begin;
delete from calf where id = 10;
insert into calf (id, tag) values (10, 'c'), (11, 'd');
rollback;
insert into calf (id, tag) values (11, 'd');
insert into calf (id) values (10);
delete from calf where id = 10;
vacuum calf;
insert into calf (id) values (10);
select id, name from calf order by id;

-- Keys are equal when their values are.
create table measure (n numeric unique, f float8 unique, c char(4) unique, i interval unique);
insert into measure values (1.0, 0, 'a', '1 day');
insert into measure (n) values (1.000);
insert into measure (f) values ('-0');
insert into measure (c) values ('a  ');
insert into measure (i) values ('24 hours');
update measure set n = 1.00, f = '-0', i = '24 hours';
select * from measure where n = 1;

create table share (n int check (100 / n > 1));
insert into share values (1), (200), (0);
insert into share values (1), (0), (200);

-- Rows that exist are checked when a constraint comes.
create table herd as select g as id, g % 3000 as ring, nullif(g, 4500) as seen, 'member of the herd ' || g % 4999 as label from generate_series(1, 5000) g;
alter table herd add primary key (seen);
alter table herd alter seen set not null;
alter table herd add check (id < 5000);
alter table herd add unique (ring);
create unique index on herd (label desc);
delete from herd where id in (4500, 5000);
alter table herd add primary key (seen);
alter table herd add check (id < 5000);
create unique index on herd (label desc);
alter table herd add unique (ring, id);
insert into herd values (7, 1, 9000, 'member of the herd 17');
insert into herd values (7, 7, 9000, 'new');
insert into herd values (7, null, 9000, null), (7, null, 9001, null);
create unique index on herd (id, ring, label);
select id from herd where label = 'member of the herd 1234';
select count(*) from herd where ring = 7;
