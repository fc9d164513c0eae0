select slot_name from pg_create_logical_replication_slot('decode_large', 'test_decoding', false);
create function changes(variadic options text[] default '{}') returns setof text language sql as
  $$ select data from pg_logical_slot_get_changes('decode_large', null, null, variadic '{include-xids,0,skip-empty-xacts,1}' || options) $$;
create function noise(seed text, n int) returns text language sql as $$ select string_agg(md5(seed || i), '' order by i) from generate_series(1, n) i $$;
create function brief() returns table (start text, length int, md5 text, unchanged bool) language sql as
  $$ select left(c, 70), length(c), md5(c), c like '%unchanged-toast-datum%' from changes() c $$;

create table bale (id int primary key, n int, outside text, squeezed text);
alter table bale alter outside set storage external;
insert into bale values (1, 0, noise('a', 5000), repeat('ab', 5000)), (2, 0, noise('b', 200), null);
update bale set n = 1;
update bale set id = 3 where id = 2;
update bale set outside = outside where id = 1;
update bale set outside = outside || 'more' where id = 1;
update bale set outside = 'short' where id = 3;
insert into bale select 4, n, outside, squeezed from bale where id = 1;
insert into bale values (4, 0, noise('c', 300)) on conflict (id) do update set outside = excluded.outside;
delete from bale where id = 4;
select * from brief();

-- Old values are whole.
alter table bale replica identity full;
update bale set n = 2 where id = 1;
update bale set outside = noise('d', 3000) where id = 1;
delete from bale where id = 1;
delete from bale;
select * from brief();

create table tagged (tag text primary key, n int);
alter table tagged alter tag set storage external;
insert into tagged values (noise('e', 70), 0);
update tagged set n = 1;
update tagged set tag = noise('f', 70);
delete from tagged;
select * from brief();

-- Past logical_decoding_work_mem.
set logical_decoding_work_mem = '64kB';
alter table bale replica identity default;
begin;
insert into bale select i, i, noise(i::text, 1 + i % 3 * 1500) from generate_series(1, 30) i;
savepoint s;
insert into bale (id, n) select i, i from generate_series(100, 20000) i;
rollback to s;
insert into bale (id, n) select i, -i from generate_series(100, 10000) i;
commit;
select count(*), md5(string_agg(c, '')) from changes() c;

-- How many blocks there are is not specified, so each kind of line is shown once.
begin;
insert into bale (id) select -i from generate_series(1, 10000) i;
savepoint s;
select pg_logical_emit_message(true, 'barn', 'not shown') is not null;
truncate tagged;
update bale set n = 0;
release s;
commit;
select distinct c collate "C" from changes('stream-changes', '1') c order by 1;
select pg_drop_replication_slot('decode_large');
