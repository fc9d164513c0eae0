set work_mem = '1.5MB';
show work_mem;
set work_mem to 8192;
select setting, unit from pg_settings where name = 'work_mem';
set work_mem = '1kB';
set work_mem = 'lots';
set work_mem = 1, 2;
set enable_sort = maybe;
set parallel_tuple_cost = -0.5;
set shared_buffers = '1GB';
set server_version = '17';
set no_such_setting = 1;
show no_such_setting;
reset transaction_isolation;

-- SET rolls back, and SET LOCAL lasts until the end of the transaction.
begin;
set work_mem = '16MB';
rollback;
show work_mem;
begin;
set work_mem = '16MB';
set local work_mem = '32MB';
savepoint a;
set work_mem = '64MB';
rollback to a;
show work_mem;
commit;
show work_mem;
set local work_mem = '1MB';
select set_config('work_mem', '2MB', true), current_setting('work_mem');
set work_mem = '3MB'; select 1 / 0;
show work_mem;

-- Lists.
set search_path = "$user", 'My Schema', Other, public;
show search_path;
set search_path to default;
show search_path;
set datestyle = iso, dmy;
show datestyle;
select date '01/02/2003';
set datestyle = mdy;
select date '01/02/2003';

set time zone 'america/new_york';
show time zone;
select timestamptz '2020-06-01 12:00 UTC';
set time zone -3;
select timestamptz '2020-06-01 12:00 UTC';
set time zone interval '05:30' hour to minute;
show timezone;

-- A custom setting exists from its first SET on.
show app.tenant;
set app.tenant = 'north';
show App.Tenant;
reset all;
show app.tenant;
select set_config('app.login', 'ann', true);
show app.login;
begin;
set app.role = 'chief';
rollback;
show app.role;

set client_min_messages = warning;
drop table if exists absent;
commit;
set client_min_messages = error;
commit;

set statement_timeout = '20ms';
select pg_sleep(30);
