create table job (id int primary key, crew int, cost int);
create table crew (id int primary key, name text);
create sequence counter;
insert into job values (1, 1, 10), (2, 1, 20), (3, 2, 30), (4, 9, 40);
insert into crew values (1, 'red'), (2, 'blue');

select * from job order by cost desc limit 2 offset 1 for update;
select 1 for update;
select id from job where id = 2 for share nowait for update skip locked;
select j.id, c.name from job j left join crew c on c.id = j.crew order by 1 for no key update of j;
select j.id, c.name from job j left join crew c on c.id = j.crew where c.name > '' order by 1 for key share;
select * from (select * from job order by id limit 2) j, generate_series(1, 1), (values (0)) v order by 1 for update;
select id, (select name from crew where id = job.crew for share) from job order by 1;
select count(*) from (select from job for update) j where exists (select from crew for update);
with few as (select * from job where id < 3 for update) select sum(cost) from few;
with few as (select distinct crew from job) select * from few order by 1 for update;
insert into crew select id + 10, 'new' from job where id = 1 for update returning *;

-- Views
create view held as select j.id from job j, crew where crew.id = j.crew for update of j nowait for key share of crew skip locked;
select pg_get_viewdef('held');
select * from held order by 1 for share;
create view everything as select id from job union select id from crew;
select * from everything order by 1 for update;
create view totals as select sum(cost) from job;
select * from totals for update;

-- Refusals
select distinct crew from job for update;
select crew from job group by crew for share;
select 1 from job having true for key share;
select count(*) from job for no key update;
select generate_series(1, id) from job for update;
select id from job union select id from crew for update;
(select id from job for update) union all select id from crew;
select * from (select id from job union select id from crew) u for update;
select * from (select distinct crew from job) d for update;
values (1) for update;
select * from job left join crew on crew.id = job.crew for update;
select * from job full join crew on crew.id = job.crew for share of job;
select * from job for update of public.job;
select * from job j for update of job;
select * from (job join crew using (id)) x for update of x;
select * from generate_series(1, 2) g for update of g;
with w as (select 1) select * from w for update of w;
select * from counter for update;
begin read only;
select 1 for update;
select * from job for no key update;
rollback;
