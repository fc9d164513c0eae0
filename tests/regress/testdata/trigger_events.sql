-- AFTER triggers among foreign keys, transition tables and deferral.
create function tell() returns trigger language plpgsql as $$ begin raise notice '% % % on %: % -> %', tg_name, tg_level, tg_op, tg_table_name, old, new; return case when tg_level = 'ROW' then coalesce(new, old) end; end $$;
create table farm (id int primary key);
create table field (id int primary key, farm int references farm on delete cascade on update cascade);
create table gate (id int, farm int references farm on delete set null on update cascade);
insert into farm values (1), (2), (3);
insert into field values (10, 2), (11, 1), (12, 2);
insert into gate values (20, 1), (21, 2);
create trigger "Early" after update or delete on farm for each row execute function tell();
create trigger late after update or delete on farm for each row execute function tell();
create trigger whole after update or delete on farm execute function tell();
create trigger b before update or delete on field for each row execute function tell();
create trigger a after update or delete on field for each row execute function tell();
create trigger bs before update or delete on field execute function tell();
create trigger "as" after update or delete on field execute function tell();
create trigger b before update of farm on gate for each row execute function tell();
update farm set id = id + 10 where id = 1;
delete from farm where id = 3;
delete from farm;
select * from gate order by id;

-- A trigger that sorts before the check may mend what it would find.
create table nest (farm int references farm);
create function found_farm() returns trigger language plpgsql as $$ begin insert into farm values (new.farm); return null; end $$;
create trigger mend after insert on nest for each row execute function found_farm();
insert into nest values (7);
alter trigger mend on nest rename to "Mend";
insert into nest values (7), (8);

-- Transition tables.
create table milk (cow int primary key, gone int, litres numeric(5,1), note text);
alter table milk drop gone;
create function show_new() returns trigger language plpgsql as $$ begin raise notice '% new: %', tg_name, (select string_agg(n::text, ' ' order by cow) from fresh n); return null; end $$;
create function show_old() returns trigger language plpgsql as $$ declare s text; begin execute 'select string_agg(stale::text, '' '' order by cow) from stale' into s; raise notice '% old: %', tg_name, s; return null; end $$;
create function show_both() returns trigger language plpgsql as $$ declare r record; begin for r in select cow, n.litres - o.litres as gain from stale o full join fresh n using (cow) order by 1 loop raise notice '% %', tg_name, r; end loop; return null; end $$;
create trigger i after insert on milk referencing new table fresh execute function show_new();
create trigger u after update on milk referencing old table stale new table fresh execute function show_both();
create trigger u_swapped after update on milk referencing old table fresh new table stale execute function show_both();
create trigger d after delete on milk referencing old table stale for each row execute function show_old();
insert into milk values (1, 10), (2, 20.5);
insert into milk select * from milk where false;
update milk set litres = litres * 2;
insert into milk values (2, 1), (3, 3) on conflict (cow) do update set litres = excluded.litres;
merge into milk using (values (1), (3), (4)) s (c) on cow = c when matched and c = 1 then delete when matched then update set litres = 0 when not matched then insert values (c, 4);
copy milk from stdin;
5	5	five
\.
with a as (insert into milk values (6)) insert into milk values (7);
alter table milk add fat int default 3;
insert into milk values (8);
delete from milk where cow > 6;
create function misuse() returns trigger language plpgsql as $$ begin execute tg_argv[0]; return null; end $$;
create function peek() returns bigint language plpgsql as $$ begin return (select count(*) from fresh); end $$;
create or replace trigger i after insert on milk referencing new table fresh execute function misuse('delete from fresh');
insert into milk values (9);
create or replace trigger i after insert on milk referencing new table fresh execute function misuse('select peek()');
insert into milk values (9);
create or replace trigger i after insert on milk referencing new table fresh execute function misuse('select * from public.fresh');
insert into milk values (9);
create or replace trigger i after insert on milk referencing new table fresh execute function misuse('create table kept as with fresh2 as (table fresh) select cow from fresh2');
insert into milk values (9);
table kept;

-- A cascade adds to the tables of its statement, until a trigger has seen them.
create table line (cow int primary key, dam int references line on delete cascade);
create trigger d after delete on line referencing old table stale execute function show_old();
insert into line values (1, null), (2, 1), (3, 2), (4, null), (5, 4), (6, 5);
delete from line where cow = 1;
create trigger c after delete on line referencing old table stale for each row execute function show_old();
delete from line where cow = 4;

-- Many events, and large tables.
set work_mem = '64kB';
create table straw (n int, filler text);
create table seen (n bigint, size bigint);
create function sum_up() returns trigger language plpgsql as $$ begin insert into seen select count(*), sum(length(b.filler)) from stale a join fresh b using (n); return null; end $$;
create function note_row() returns trigger language plpgsql as $$ begin if new.n % 2000 = 0 then insert into seen values (new.n, length(old.filler)); end if; return null; end $$;
insert into straw select n, repeat('x', case when n % 4000 = 0 then 50000 else 1500 end) from generate_series(1, 4000) n;
create trigger sum_up after update on straw referencing old table stale new table fresh execute function sum_up();
create trigger note_row after update on straw for each row execute function note_row();
update straw set filler = filler || 'y';
select * from seen order by 1, 2;
reset work_mem;

-- Constraint triggers.
create table debt (n int);
create constraint trigger later after insert or delete on debt deferrable initially deferred for each row when (true) execute function tell();
create constraint trigger soon after insert on debt deferrable for each row execute function tell();
create constraint trigger fixed after update on debt for each row execute function tell();
insert into debt values (1);
begin;
insert into debt values (2);
savepoint s;
insert into debt values (3);
set constraints later immediate;
rollback to s;
set constraints soon deferred;
insert into debt values (4);
delete from debt where n = 2;
commit;
begin;
set constraints all deferred;
update debt set n = 5 where n = 4;
set constraints fixed deferred;
rollback;
begin;
insert into debt values (6);
alter table debt add m int;
rollback;
begin;
insert into debt values (6);
truncate debt;
rollback;
begin;
insert into debt values (6);
drop table debt;
rollback;
begin;
insert into debt values (7);
drop trigger later on debt;
commit;
drop trigger soon on debt;
create function repay() returns trigger language plpgsql as $$ begin raise notice 'repay %', new.n; if new.n < 0 then raise exception 'negative'; elsif new.n > 0 then insert into debt values (new.n - 1); end if; return null; end $$;
create constraint trigger repay after insert on debt initially deferred for each row execute function repay();
insert into debt values (2), (1);
begin;
insert into debt values (-1);
commit;
do $$ begin insert into debt values (-1); set constraints all immediate; exception when others then raise notice 'caught %', sqlerrm; end $$;
select count(*) from debt;

-- Views.
create table bull (id int primary key, name text);
create view shout as select id, upper(name) as name, length(name) as size from bull where id > 0;
create function write_bull() returns trigger language plpgsql as $$ begin if tg_op = 'DELETE' then delete from bull where id = old.id; return case when old.id <> 3 then old end; elsif new.id = 0 then return null; elsif tg_op = 'INSERT' then insert into bull values (new.id, lower(new.name)); else update bull set id = new.id, name = lower(new.name) where id = old.id; end if; new.size := length(new.name); return new; end $$;
create trigger write_bull instead of insert or update or delete on shout for each row execute function write_bull();
create trigger x instead of update on shout for each row execute function tell();
create trigger b before insert or update of name on shout execute function tell();
create trigger a after insert or delete on shout execute function tell();
alter view shout alter name set default 'anon';
insert into shout values (1, 'Max'), (0, 'None'), (2, default) returning *;
insert into shout values (3, 'Rex') on conflict do nothing;
insert into shout values (3, 'Rex') on conflict (id) do nothing;
copy shout (id) from stdin;
0
4
\.
update shout set name = name || '!' where size = 3 and id = 1 returning *, shout;
update shout s set id = 0 from bull b where b.id = s.id and b.name = 'rex' returning b.name;
update shout set id = id + n from (values (10)) v (n) where id = 4 returning n, id;
create view quiet as select id, name from shout where id < 10 with check option;
update quiet set name = 'Lee' where id = 2 returning *;
insert into quiet values (11, 'Far');
with d as (delete from shout where id < 4 returning *) select * from d order by id;
merge into shout using bull on true when matched then delete;
select * from bull order by id;
