create table reading (id int, meter int, kind int, amount numeric(8,2), label text);
insert into reading select g, nullif(g * 7 % 6007, 11), g % 9, (g % 501) / 4.0, nullif('m' || g % 3001, 'm5') from generate_series(1, 24000) g;
create table credit (meter int, amount int);
insert into credit select g * 3 % 6007, g % 70 from generate_series(1, 9000) g;
analyze reading, credit;
set parallel_setup_cost = 0;
set parallel_tuple_cost = 0;
set min_parallel_table_scan_size = 0;
set max_parallel_workers_per_gather = 2;
set parallel_leader_participation = off;

-- Unlike PostgreSQL's workers, these can catch errors.
create function inverse(n int) returns int language plpgsql immutable parallel safe as $$ begin return 8 / n; exception when division_by_zero then return -1; end $$;
select sum(inverse(kind)) from reading;
select sum(case kind when 0 then -1 else 8 / kind end) from reading;

create function runs(statement text) returns int language plpgsql parallel safe as $$ begin execute statement; return 1; end $$;
select sum(runs('show work_mem')) from reading where id = 9000;
select sum(runs('set work_mem = 100')) from reading;
select sum(runs('select set_config(''work_mem'', ''100'', false)')) from reading;
select sum(runs('create table stray ()')) from reading;
select sum(runs('select from credit for update')) from reading;
select sum(runs('select pg_notify(''a'', ''b'')')) from reading;
select sum(runs('select pg_advisory_lock(1)')) from reading;
select sum(runs('select txid_current()')) from reading;

-- The locks that a worker takes are its transaction's.
begin;
select sum(runs('select from credit limit 1')) from reading where id = 9000;
select mode from pg_locks where relation = 'credit'::regclass and pid = pg_backend_pid();
commit;
select count(*) from pg_locks where relation = 'credit'::regclass;

-- A trigger in the leader writes and catches errors while workers call a function.
create table kept (id int, n int);
create table seen (id int primary key);
create function see() returns trigger language plpgsql as $$ begin insert into seen values (new.id % 10); return new; exception when unique_violation then return new; end $$;
create trigger see before insert on kept for each row execute function see();
create function credits(n int) returns int language plpgsql stable parallel safe as $$ begin return (select count(*) from seen); end $$;
insert into kept select id, 0 from reading where id % 41 = 0 and credits(id) = 0;
select count(*), (select count(*) from seen) from kept;
