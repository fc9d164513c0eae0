create table herd (id int primary key, name text, region char(5));
create table calf (id int primary key, herd int, weight numeric(6,1), born date, tag varchar(12));
create table visit (calf bigint, day date, fee numeric);
insert into herd values (1, 'alder', 'north'), (2, 'birch', 'south'), (3, 'cedar', null), (4, null, 'north');
insert into calf values (1, 1, 40.5, '2020-03-01', 'a'), (2, 1, 38.0, '2020-03-05', 'bb'), (3, 2, null, '2021-01-09', 'a'),
  (4, 2, 51.5, null, null), (5, null, 40.5, '2021-04-02', 'a long tag'), (6, 9, 29.0, '2020-03-01', 'a long tag');
insert into visit values (1, '2020-04-01', 10), (1, '2020-05-01', 10.00), (2, '2020-04-01', 12.5), (null, '2020-06-01', 3), (7, null, null);
create index on calf (herd, weight desc);
create index on visit (calf);
insert into herd (id, name) select id + 10, tag from calf where id < 3 returning *, (select count(*) from herd); -- unordered
update calf set weight = weight + 0.26, tag = tag || '!' where herd = 1 returning id, weight, tag, born; -- unordered
update calf set id = herd + 10, herd = id where id = 3 returning id, herd;
-- A row that the join gives twice is written once.
update calf c set weight = weight + 1 from visit v where v.calf = c.id returning c.id, c.weight; -- unordered
update herd h set name = (select max(tag) from calf where herd = h.id) where id < 4 returning h.*; -- unordered
delete from visit using calf where calf.id = visit.calf and calf.id = 1 returning visit.day, calf.tag; -- unordered
delete from calf c where not exists (select from herd where id = c.herd);
update calf set tag = 'none' where false;
update calf set weight = 1 / (id - 4);
insert into calf select id + 100, herd, weight from calf;
select * from calf order by id;
