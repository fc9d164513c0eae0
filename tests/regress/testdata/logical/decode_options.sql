select slot_name from pg_create_logical_replication_slot('decode_options', 'test_decoding', false, true);
create function changes(variadic options text[] default '{}') returns setof text language sql as
  $$ select data from pg_logical_slot_get_changes('decode_options', null, null, variadic '{include-xids,0,skip-empty-xacts,1}' || options) $$;
create table calf (id int primary key);
select changes();

select pg_logical_emit_message(true, 'barn', 'alone') is not null;
begin;
select pg_logical_emit_message(true, 'barn', 'lost') is not null, pg_logical_emit_message(false, 'barn', 'at once') is not null;
rollback;
begin;
insert into calf values (1);
select pg_logical_emit_message(true, 'barn', 'bytes'::bytea) is not null;
savepoint s;
select pg_logical_emit_message(true, 'barn', 'undone') is not null;
rollback to s;
commit;
select changes();

-- Peeking, and stopping early.
insert into calf values (2), (3);
create temporary table mark as select pg_current_wal_lsn() as at;
insert into calf values (4);
insert into calf values (5);
select data from pg_logical_slot_peek_changes('decode_options', null, 1, 'include-xids', 'off', 'skip-empty-xacts', 'on');
select data from pg_logical_slot_peek_binary_changes('decode_options', null, 5, 'include-xids', 'off', 'skip-empty-xacts', 'on', 'force-binary', 'on');
select regexp_replace(data, '\d+(-\d\d-\d\d [\d:.]+[-+]\d\d)?', 'N', 'g'), data ~ xid::text or data ~ '^table', lsn <= pg_current_wal_lsn()
  from pg_logical_slot_peek_changes('decode_options', null, 1, 'include-timestamp', 'on', 'skip-empty-xacts', 'on');
select data from pg_logical_slot_get_changes('decode_options', (select at from mark), null, 'include-xids', '0', 'skip-empty-xacts', '1');
select encode(data, 'escape') from pg_logical_slot_get_binary_changes('decode_options', null, 2, 'include-xids', '0', 'skip-empty-xacts', '1');
-- It is consumed whether or not it is read.
select changes() limit 1;
select changes();

-- DDL alone is an empty transaction.
alter table calf add column n int;
select distinct data from pg_logical_slot_get_changes('decode_options', null, null, 'include-xids', '0') order by 1;

-- Two phases.
begin;
insert into calf values (6);
prepare transaction 'decode''s first';
insert into calf values (7);
select changes();
commit prepared 'decode''s first';
begin;
insert into calf values (8);
prepare transaction 'decode second';
select changes();
rollback prepared 'decode second';
begin;
insert into calf values (9);
prepare transaction 'third_nodecode';
select changes();
commit prepared 'third_nodecode';
select changes();

select changes('no-such', 'thing');
select changes('only-local', 'perhaps');
select changes('force-binary', 'on');
select changes('odd');
select changes('only-local', null);
select * from pg_logical_slot_get_changes('decode_options', null, null, variadic '{{a,b},{c,d}}');
select * from pg_logical_slot_get_changes('decode_options', null, null, variadic null::text[]);
select * from pg_logical_slot_get_changes(null, null, null);
select * from pg_logical_slot_peek_changes('decode_missing', null, null);
create role decode_stranger;
set role decode_stranger;
select * from pg_logical_slot_peek_changes('decode_options', null, null);
select pg_log_standby_snapshot();
select pg_logical_emit_message(false, 'barn', 'from anybody') is not null;
reset role;
drop role decode_stranger;
select pg_log_standby_snapshot() is not null;
select changes();
select pg_drop_replication_slot('decode_options');
