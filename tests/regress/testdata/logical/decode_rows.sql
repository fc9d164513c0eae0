select slot_name from pg_create_logical_replication_slot('decode_rows', 'test_decoding', false);
create function changes(variadic options text[] default '{}') returns setof text language sql as
  $$ select data from pg_logical_slot_get_changes('decode_rows', null, null, variadic '{include-xids,0,skip-empty-xacts,1}' || options) $$;

create table calf (id int primary key, name text, weight numeric(6,2), born date);
insert into calf values (1, 'it''s', 40.5, '2024-02-29'), (2, null, null, null);
update calf set weight = weight + 1;
update calf set id = 3 where id = 2;
update calf set id = id, name = 'same key' where id = 1;
delete from calf where id = 1;
select changes();

-- Every replica identity.
create table pen (a int not null, b text not null, c int);
create unique index pen_b on pen (b, a);
insert into pen values (1, 'x', null), (2, 'y', 2), (3, 'z', 3), (4, 'w', 4);
update pen set c = 0 where a = 1;
delete from pen where a = 1;
alter table pen replica identity using index pen_b;
update pen set c = null where a = 2;
update pen set b = 'yy' where a = 2;
delete from pen where a = 2;
alter table pen replica identity full;
update pen set c = null where a = 3;
update pen set a = 30 where a = 3;
delete from pen where a = 30;
alter table pen add primary key (a), replica identity nothing;
update pen set a = 40;
delete from pen;
create table late (id int primary key deferrable, n int);
insert into late values (1, 1);
update late set id = 2;
delete from late;
select changes();

-- How values are printed.
create schema "Odd one";
create type mood as enum ('calm', 'it''s loud');
create type "Odd one".pair as (m mood, n int[]);
create domain small as int check (value < 10);
create table "Odd one"."select" ("user" bool, "A b" bit(3), vb varbit, f4 real, f8 float8, o oid, s smallint, l bigint, n numeric, c char(3),
  v varchar(5), q "char", by bytea, ts timestamp, iv interval, u uuid, j jsonb, a text[], r int4range, m mood, ms mood[], p "Odd one".pair, d small);
insert into "Odd one"."select" values (true, '101', '', 'NaN', -1e100, 7, -1, 1::bigint << 40, 12345678901234567890.10, 'a', 'b\c', 'q', '\x00ff',
  '2020-01-01 10:00', '1 day', '00112233-4455-6677-8899-aabbccddeeff', '{"k": "it''s"}', '{a,"b c",NULL}', '[1,3)', 'it''s loud', '{calm}', '(calm,"{1,2}")', 5);
update "Odd one"."select" set "user" = false, f4 = 1.5, s = -32768, n = 'NaN';
create table nothing ();
insert into nothing default values;
delete from nothing;
select changes();

-- Changes are decoded as the tables and types were then.
create table herd (id int primary key, m mood, old text);
begin;
insert into herd values (1, 'calm', 'a');
alter table herd add column n int default 7;
update herd set old = 'b';
alter table herd drop column old;
insert into herd values (2, 'calm', 8);
alter table herd rename column n to count;
alter table herd rename to flock;
alter type mood rename value 'calm' to 'quiet';
update flock set count = count + 1 where id = 1;
alter table flock alter count type text;
insert into flock values (3, 'quiet', 'nine');
commit;
alter type mood add value 'new' before 'quiet';
alter type mood rename to temper;
alter table flock set schema "Odd one";
update "Odd one".flock set m = 'new' where id = 3;
drop schema "Odd one" cascade;
drop type temper;
select changes();

-- Every way of writing.
create table dam (id int primary key, n int, twice int generated always as (n * 2) stored);
create table young (id int primary key, dam int references dam on update cascade on delete cascade);
copy dam from stdin;
1	10
2	20
\.
insert into young values (1, 1), (2, 2);
insert into dam values (2, 21), (3, 30) on conflict (id) do update set n = excluded.n;
insert into dam values (3, 0), (4, 40) on conflict do nothing;
merge into dam using (values (3), (4), (5)) s (id) on dam.id = s.id
  when matched and s.id = 3 then delete when matched then update set n = 0 when not matched then insert values (s.id, 50);
update dam set id = 11 where id = 1;
delete from dam where id = 2;
create table copied as select id from dam order by id;
select changes();

create table field (id int, v text, primary key (id)) partition by range (id);
create table low partition of field for values from (0) to (10);
create table high (v text, id int not null);
alter table field attach partition high for values from (10) to (20);
insert into field values (1, 'a');
insert into field values (11, 'b');
update field set id = 12 where id = 1;
truncate field;
truncate dam restart identity cascade;
truncate calf, pen restart identity;
select changes();

-- What is not decoded.
create temporary table passing (n int);
create unlogged table loose (n int);
insert into passing values (1);
insert into loose values (1);
truncate loose, passing;
create materialized view summary as select * from copied with no data;
refresh materialized view summary;
vacuum full copied;
create index on copied (id);
cluster copied using copied_id_idx;
create sequence tags;
select nextval('tags');
alter table copied add column r int default nextval('tags');
select changes();
delete from copied where id > 4;
alter table copied alter r type bigint;
select changes('include-rewrites', '1');

-- Savepoints and errors.
begin;
insert into calf (id) values (1);
savepoint a;
insert into calf (id) values (2);
savepoint b;
insert into calf (id) values (3);
release b;
truncate calf;
rollback to a;
insert into calf (id) values (4);
savepoint c;
insert into calf (id) values (5), (1);
rollback to c;
update calf set name = 'kept' where id = 4;
commit;
begin;
delete from calf;
rollback;
do $$ begin
  for i in 3..5 loop
    begin insert into calf (id) values (i + 100); insert into calf (id) values (i); exception when unique_violation then null; end;
  end loop;
end $$;
select changes();
select pg_drop_replication_slot('decode_rows');
