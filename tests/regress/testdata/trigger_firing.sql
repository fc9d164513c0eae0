-- When triggers fire, in what order, and with what rows.
create function tell() returns trigger language plpgsql as $$ begin raise notice '% % % % on % (%): % -> %', tg_name, tg_when, tg_level, tg_op, tg_table_name, array_to_string(tg_argv, '+'), old, new; if tg_level = 'STATEMENT' then return null; elsif tg_op = 'DELETE' then return old; end if; return new; end $$;
create table calf (id int primary key, gone text, name text, weight numeric(6,2) default 40);
alter table calf drop column gone;
create trigger b_row before insert or update or delete on calf for each row execute function tell('one', 2, three);
create trigger a_row after insert or update or delete on calf for each row execute function tell();
create trigger "A_first" after insert on calf for each row execute function tell();
create trigger b_all before insert or update or delete or truncate on calf execute function tell();
create trigger a_all after insert or update or delete or truncate on calf execute function tell();
insert into calf values (1, 'Ada'), (2, 'Bo') returning *;
update calf set weight = weight + 1.5;
update calf set id = 3 where id = 2 returning id;
update calf set id = 3 where false;
delete from calf where id = 1 returning name;
copy calf (id, name) from stdin;
4	Cy
5	Di
\.
insert into calf values (4, 'again'), (6, 'Ed') on conflict (id) do update set name = excluded.name returning *;
insert into calf values (4, 'never') on conflict do nothing;
merge into calf using (values (3), (4), (7)) s (n) on id = n when matched and n = 3 then delete when matched then update set weight = 1 when not matched then insert values (n, 'new');
with moved as (delete from calf where id = 5) insert into calf values (8, 'Flo');
with more as (insert into calf values (9, 'Gus')) insert into calf values (10, 'Hal');
insert into calf values (11, 'Ivy'), (4, 'taken'), (12, 'Jo');
explain (analyze, costs off, timing off, summary off) insert into calf values (20, 'Kit');
truncate calf, calf;
drop table calf;

-- BEFORE triggers change and skip rows.
create table pen (id serial primary key, size int not null check (size > 0), label text unique, touched int default 0, area int generated always as (size * size) stored);
create function mend() returns trigger language plpgsql as $$ begin if new.label = 'skip' then return null; elsif new.label = 'old' then return old; end if; raise notice 'id % is current: %, area %', new.id, tg_op = 'UPDATE' or new.id = currval('pen_id_seq'), new.area; new.size := coalesce(abs(new.size), 1); new.touched := new.touched + 1; new.label := upper(new.label); new.area := -1; return new; end $$;
create trigger mend before insert or update on pen for each row execute function mend();
create trigger shown before insert on pen for each row when (new.label = 'B') execute function tell();
insert into pen (size, label) values (-2, 'a'), (3, 'skip'), (null, 'b') returning *;
insert into pen (size, label) values (0, 'c');
insert into pen (size, label) values (1, 'a');
update pen set size = -5 where label = 'A' returning *, tableoid::regclass;
update pen set label = 'skip' returning *;
update pen set label = 'old', size = 9 returning *; -- unordered
create trigger shown_too before update on pen for each row when (new.label = 'Z') execute function tell();
update pen set label = 'z' where label = 'B' returning *;
select id from pen where label = 'Z';
insert into pen (size, label) values (7, 'a'), (8, 'skip'), (9, 'q') on conflict (label) do update set size = -excluded.size, touched = excluded.touched + 10 returning *;
insert into pen (size, label) values (7, 'a') on conflict (label) do update set label = 'skip' returning *;
merge into pen using (values ('A'), ('skip'), ('m')) s (l) on label = l when matched then update set label = 'skip' when not matched then insert (label) values (l);
copy pen (size, label) from stdin;
-4	skip
-4	w
\.
create function spare() returns trigger language plpgsql as $$ begin return case when old.size <> 4 then old end; end $$;
create trigger spare before delete on pen for each row execute function spare();
select * from pen order by id;
with d as (delete from pen returning label) select * from d order by 1;
select label from pen;

-- Conditions and column lists.
create table hay (bale int, wet bool, note text);
create trigger c1 before update of wet, note on hay for each row execute function tell();
create trigger c2 after update on hay for each row when (old.* is distinct from new.*) execute function tell();
create trigger c3 after insert on hay for each row when (new.bale % 2 = 0 and new.tableoid <> 0) execute function tell();
create trigger c4 before delete on hay for each row when (old.wet) execute function tell();
create trigger c5 after update of bale on hay execute function tell();
create trigger c6 before insert on hay when (false) execute function tell();
insert into hay values (1, true), (2, false), (3, null), (4, null);
update hay set bale = bale where bale = 1;
update hay set wet = false where bale = 2;
update hay set wet = false where bale = 1;
update hay set wet = true where bale = 4;
delete from hay;

-- What a trigger sees, and may not do.
create table tally (n int);
create function count_rows() returns trigger language plpgsql as $$ begin raise notice '% sees % at depth %', tg_when, (select count(*) from tally), pg_trigger_depth(); return new; end $$;
create function count_stable() returns trigger stable language plpgsql as $$ begin raise notice 'stable sees %', (select count(*) from tally); return new; end $$;
create trigger one before insert on tally for each row execute function count_rows();
create trigger two after insert on tally for each row execute function count_rows();
create trigger zed after insert on tally for each row execute function count_stable();
insert into tally values (1), (2), (3);
select pg_trigger_depth();
drop table tally;
create table tally (n int, m int);
insert into tally values (1, 0), (2, 0);
create function meddle() returns trigger language plpgsql as $$ begin if pg_trigger_depth() = 1 then execute tg_argv[0]; end if; return coalesce(new, old); end $$;
create trigger meddle before update or delete on tally for each row execute function meddle('update tally set m = m + 1 where n = 2');
update tally set m = 5;
update tally set m = 5 where n = 2;
delete from tally where n = 2;
update tally set m = 5 where n = 1;
update tally set m = m + 1 from (values (1), (1)) v (k) where n = k;
merge into tally using (values (1), (1)) v (k) on n = k when matched then update set m = 0;
merge into tally using (values (2)) v (k) on n = k when matched then delete;
select * from tally order by n;
create or replace trigger meddle after update on tally for each row execute function meddle('alter table tally add x int');
update tally set m = 0;
create or replace trigger meddle before insert on tally for each row execute function meddle('truncate hay');
copy tally from stdin;
9	9
\.
create or replace trigger meddle before insert on tally for each row execute function meddle('drop table tally');
copy tally from stdin;
9	9
\.
create function endless() returns trigger language plpgsql as $$ begin insert into tally values (new.n + 1); return new; end $$;
create or replace trigger meddle after insert on tally for each row execute function endless();
insert into tally values (1);
create function misfit() returns trigger language plpgsql as $$ begin return row(1, 'x'::text); end $$;
create or replace trigger meddle before insert on tally for each row execute function misfit();
insert into tally values (1);
create or replace trigger meddle before insert on tally execute function misfit();
insert into tally values (1);

-- Redundant updates.
create table same (a int, b text, c numeric);
insert into same values (1, null, 1.0), (2, 'x', 2);
create trigger quiet before update on same for each row execute function suppress_redundant_updates_trigger();
update same set a = a, b = b;
update same set b = 'x';
update same set c = 1.00 where a = 1;
create trigger wrong before insert on same for each row execute function suppress_redundant_updates_trigger();
insert into same values (3);

-- Large values pass through, whether or not the function reads them.
create table tome (id int primary key, body text, pages int);
alter table tome alter body set storage external;
create table tome_log (id int, was text, size int);
create function stamp() returns trigger language plpgsql as $$ begin new.pages := coalesce(new.pages, 0) + 1; if new.id = 3 and tg_op = 'UPDATE' then return old; end if; return new; end $$;
create function measure() returns trigger language plpgsql as $$ begin insert into tome_log values (old.id, md5(old.body), length(new.body)); return null; end $$;
create trigger stamp before insert or update on tome for each row execute function stamp();
create constraint trigger measure after update or delete on tome initially deferred for each row execute function measure();
create trigger zquiet before update on tome for each row execute function suppress_redundant_updates_trigger();
insert into tome select n, repeat(md5(n::text), 1000) from generate_series(1, 3) n;
insert into tome select id + 10, body from tome where id = 1 returning length(body);
begin;
update tome set id = id + 100 where id = 1 returning length(body), pages;
update tome set body = body || 'more' where id in (2, 3) returning length(body);
delete from tome where id in (2, 11);
commit;
vacuum tome;
select id, md5(body), pages from tome order by id;
select * from tome_log order by id, size;

-- A row with no columns is still a row.
create table bare ();
create trigger b before insert or delete on bare for each row execute function tell();
create trigger a after insert on bare referencing new table n for each row execute function tell();
insert into bare default values;
delete from bare;
