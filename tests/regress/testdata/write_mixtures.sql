-- An index that names another table is not that table's.
create table pen (a int);
create table gate (of regclass, b int, c int);
create index on gate (c) where of = 'pen'::regclass;
create index on gate ((row(b)::pen));
insert into gate values ('pen', 1, 2);
alter table pen alter a set default 1;
insert into pen values (5);
truncate pen;
select count(*) from pg_index where indrelid = 'pen'::regclass;
set enable_seqscan = off;
select b from gate where c = 2 and of = 'pen'::regclass;
reset enable_seqscan;

-- A key cascades as it is stored in its new partition, after triggers and generated columns.
create table cow (barn int, n numeric(5, 1), stall numeric generated always as (n * 2) stored, unique (barn, stall)) partition by list (barn);
create table cow_1 partition of cow for values in (1);
create table cow_2 partition of cow for values in (2);
create table cow_3 (stall numeric generated always as (n * 2) stored, n numeric(5, 1), barn int);
alter table cow attach partition cow_3 for values in (3);
create table bell (name text, barn int, stall numeric, foreign key (barn, stall) references cow (barn, stall) on update cascade);
insert into cow values (1, 1), (1, 2), (1, 3), (1, null), (2, 1);
insert into bell values ('a', 1, 2), ('b', 1, 4), ('c', 1, 6);
update cow set barn = case when n = 2 then 3 else 2 end, n = n + 10 where barn = 1;
select * from bell order by name;
create function shift() returns trigger language plpgsql as 'begin new.n = new.n + 100; return new; end';
create trigger shift before insert on cow_1 for each row execute function shift();
insert into cow_1 values (1, -89);
update cow set barn = 1, n = n + 0 where barn > 1 and n > 11;
select * from bell order by name;
