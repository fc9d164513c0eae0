-- Triggers on partitioned tables.
create function tell() returns trigger language plpgsql as $$ begin raise notice '% % % % on %: % -> %', tg_name, tg_when, tg_level, tg_op, tg_table_name, old, new; return case when tg_level = 'ROW' then coalesce(new, old) end; end $$;
create table yield (year int, cow text, primary key (year, cow)) partition by range (year);
create table early partition of yield for values from (0) to (10);
create trigger b before insert or update or delete on yield for each row execute function tell();
create trigger a after insert or update of cow or delete on yield for each row execute function tell();
create trigger s after insert or update or truncate on yield execute function tell();
create table late (gone int, cow text not null, year int not null);
alter table late drop gone;
create trigger s after insert or truncate on late execute function tell();
alter table yield attach partition late for values from (10) to (20);
create table rest partition of yield default partition by list (cow);
create table rest_all partition of rest default;
select tgrelid::regclass::text, tgname, tgparentid <> 0, tgattr from pg_trigger order by 1, 2;
insert into yield values (1, 'a'), (11, 'b'), (2, 'c'), (30, 'd');
insert into late values ('e', 12);
update yield set cow = 'bb' where year = 11;
update yield set year = 13 where year = 1 returning *, tableoid::regclass;
insert into yield values (11, 'bb'), (14, 'f') on conflict (year, cow) do update set cow = 'bbb' returning *;
drop trigger b on late;
create or replace trigger b before insert on late for each row execute function tell();
alter trigger b on yield rename to before;
alter table yield disable trigger a;
alter table only yield enable trigger a;
select tgrelid::regclass::text, tgname, tgenabled from pg_trigger order by 1, 2;
drop trigger before on yield;
drop trigger a on yield;

-- BEFORE triggers and the partition key.
create function age() returns trigger language plpgsql as $$ begin if new.cow = 'old' then new.year := new.year + 10; elsif new.cow = 'skip' then return null; end if; new.cow := upper(new.cow); return new; end $$;
create trigger age before insert or update on yield for each row execute function age();
insert into yield values (3, 'old');
insert into early values (15, 'out');
insert into yield values (15, 'g'), (15, 'skip') returning *;
insert into yield values (16, 'h') on conflict do nothing returning *;
update yield set cow = 'old' where year = 2 returning *, tableoid::regclass;
update yield set cow = 'skip';
update early set cow = 'old';
create function refuse() returns trigger language plpgsql as $$ begin return null; end $$;
create trigger stay before delete on late for each row execute function refuse();
update yield set year = 5 where year >= 16 returning *;
drop trigger stay on late;
select tableoid::regclass, * from yield order by year, cow;

-- Transition tables have the parent's columns.
create function show() returns trigger language plpgsql as $$ begin raise notice '% %', tg_name, (select string_agg(r::text, ' ' order by year, cow) from rows r); return null; end $$;
create trigger rows after insert on yield referencing new table rows for each row execute function show();
create trigger rows after insert on late referencing new table rows for each row execute function show();
create trigger inserted after insert on yield referencing new table rows execute function show();
create trigger was after update on yield referencing old table rows execute function show();
create trigger now after update on yield referencing new table rows execute function show();
create trigger deleted after delete on yield referencing old table rows execute function show();
insert into yield values (7, 'i'), (17, 'j');
insert into late values ('k', 18);
update yield set year = 24 - year where year in (7, 12, 17);
delete from yield where year > 15;
truncate yield;

create constraint trigger due after insert on yield deferrable for each row when (new.year > 1) execute function tell();
begin;
set constraints due deferred;
insert into late values ('l', 19);
commit;
alter table yield detach partition late;
select tgname from pg_trigger where tgrelid = 'late'::regclass;
create trigger rows after insert on late referencing new table rows for each row execute function show();
alter table yield attach partition late for values from (10) to (20);
drop function age cascade;
drop table yield;
