-- Where a value comes from.
select source, context, category from pg_settings where name in ('enable_sort', 'log_statement') order by name;
set enable_sort = on;
select source, setting, boot_val, reset_val, pending_restart from pg_settings where name = 'enable_sort';
begin;
reset enable_sort;
select source from pg_settings where name = 'enable_sort';
rollback;
select source from pg_settings where name = 'enable_sort';
reset all;
select source from pg_settings where name = 'enable_sort';
set log_statement = 'some';
set backtrace_functions = 'a-b';

-- The settings of a role.
begin;
create role regress_settings_keeper;
alter role regress_settings_keeper set work_mem = '2MB';
alter role regress_settings_keeper set search_path = barn, 'Big Barn';
alter role regress_settings_keeper set datestyle = 'iso, dmy';
alter role regress_settings_keeper set work_mem = 3072;
alter role regress_settings_keeper set barn.name = 'red';
set lock_timeout = '90s';
alter role regress_settings_keeper in database template1 set lock_timeout from current;
select setdatabase, setconfig from pg_db_role_setting where setrole = 'regress_settings_keeper'::regrole order by 1;
savepoint a;
alter role regress_settings_keeper set work_mem = 'lots';
rollback to a;
alter role regress_settings_keeper set wurk_mem = 1;
rollback to a;
alter role regress_settings_keeper set shared_buffers = '1GB';
rollback to a;
alter role regress_settings_keeper in database no_such_barn reset all;
rollback to a;
alter database no_such_barn set work_mem = '1MB';
rollback to a;
alter system set work_mem = '1MB';
rollback to a;
set role regress_settings_keeper;
savepoint b;
alter role regress_settings_keeper set log_statement = 'none';
rollback to b;
alter role regress_settings_keeper set barn.name = 'blue';
rollback to b;
alter role all set work_mem = '1MB';
rollback to b;
alter database template1 set work_mem = '1MB';
rollback to b;
alter role regress_settings_keeper reset all;
reset role;
select rolconfig from pg_roles where rolname = 'regress_settings_keeper';
alter role regress_settings_keeper in database template1 reset lock_timeout;
alter role regress_settings_keeper set barn.name to default;
select count(*) from pg_db_role_setting where setrole = 'regress_settings_keeper'::regrole;
rollback;

-- The shapes of the views.
select attrelid::regclass::text, string_agg(attname || ' ' || atttypid::regtype, ', ' order by attnum) from pg_attribute
where attnum > 0 and attrelid in ('pg_file_settings'::regclass, 'pg_db_role_setting'::regclass, 'pg_stat_database'::regclass,
    'pg_stat_progress_copy'::regclass, 'pg_stat_progress_create_index'::regclass)
group by 1 order by 1;
create extension pg_stat_statements;
select attname, atttypid::regtype from pg_attribute where attrelid = 'pg_stat_statements'::regclass and attnum > 0 order by attnum;
drop extension pg_stat_statements;

-- A SET in a function outlasts the function's own clause.
create function settle() returns text language plpgsql set lock_timeout = '1s' as $$ begin set lock_timeout = '2s'; return 'set'; end $$;
select settle(), current_setting('lock_timeout');
show barn."no name";
