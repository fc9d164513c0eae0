-- A row that a trigger keeps out of its new partition is deleted. PostgreSQL leaves its referrers dangling.
create table cow (id int primary key) partition by list (id);
create table cow_1 partition of cow for values in (1, 2);
create table cow_3 partition of cow for values in (3, 4);
create table bell (cow int references cow on update cascade on delete set null);
create table tag (cow int references cow on update cascade);
create function skip() returns trigger language plpgsql as 'begin return null; end';
create trigger skip before insert on cow_3 for each row execute function skip();
insert into cow values (1), (2);
insert into bell values (1);
insert into tag values (2);
update cow set id = 3 where id = 1;
select * from bell;
update cow set id = 4 where id = 2;

-- A table cannot get bounds while a statement writes it.
create table stray (id int not null);
create function adopt() returns trigger language plpgsql as 'begin alter table cow attach partition stray for values in (5); return new; end';
create trigger adopt before insert on stray for each row execute function adopt();
insert into stray values (6);

create table name (v varchar);
create unique index on name (v bpchar_ops);
create index on name (v bpchar_ops);
