create table reading (id int, meter int, kind int, amount numeric(8,2), label text);
insert into reading select g, nullif(g * 7 % 6007, 11), g % 9, (g % 501) / 4.0, nullif('m' || g % 3001, 'm5') from generate_series(1, 24000) g;
create table credit (meter int, amount int);
insert into credit select g * 3 % 6007, g % 70 from generate_series(1, 9000) g;
analyze reading, credit;
create table rate (kind int primary key, factor int);
insert into rate select g, g + 2 from generate_series(0, 8) g;
create table journal (id int);
create sequence ticket;
create function priced(k int, x numeric) returns numeric language plpgsql stable parallel safe as $$ begin return x * (select factor from rate where kind = k); end $$;
create function steps(n int) returns setof int language plpgsql parallel safe as $$ begin for i in 1..n loop return next i; end loop; end $$;
create function checked(n int) returns int language plpgsql parallel safe as $$ begin if n = 20000 then raise notice 'met %', n; elsif n = -20001 then raise exception 'refused %', n; end if; return n; end $$;
create function noted(n int) returns int language plpgsql parallel safe as $$ begin insert into journal values (n); return n; end $$;
create function noted_unsafely(n int) returns int language plpgsql as $$ begin insert into journal values (n); return n; end $$;
create function draws(n int) returns bigint language sql parallel safe as 'select nextval(''ticket'') + n from rate limit 1';
set parallel_setup_cost = 0;
set parallel_tuple_cost = 0;
set min_parallel_table_scan_size = 0;
set max_parallel_workers_per_gather = 2;

select sum(priced(kind, amount)) from reading where id % 8 = 0;
select count(*), sum(s) from reading, steps(kind) s where id % 8 = 0;
select sum(checked(id)) from reading;
select sum(checked(-id)) from reading;

-- A worker's function sees the transaction's own rows and tables, under its locks.
begin;
lock table rate;
update rate set factor = 1;
create table bonus as select 5 extra;
create function with_bonus(n int) returns int language plpgsql stable parallel safe as $$ begin return n + (select extra from bonus); end $$;
select sum(priced(kind, amount)), sum(with_bonus(kind)) from reading where id % 8 = 0;
rollback;

-- It cannot write, but the same function can where there is no Gather.
select sum(noted(id)) from reading;
select sum(draws(id)) from reading;
select noted(1);
select sum(noted_unsafely(id)) from reading where id % 4000 = 0;
insert into credit select noted(id), 0 from reading where id % 4000 = 0;
select count(*) from journal;

-- What is restricted stays in the leader.
create function in_leader(n int) returns int language plpgsql stable parallel restricted as $$ begin return n + 1; end $$;
select sum(in_leader(kind)) from reading where amount > 100;
select count(*) from reading where amount > 100 and in_leader(kind) = 3;
select count(*) from reading r join credit c on c.meter = r.meter and in_leader(r.kind) > c.amount;
select count(*) from (select meter, random() r from reading group by meter) g where r < 2;
select sum(n) from (select sum(in_leader(kind)) over (partition by meter) n from reading where id < 9000) w;
select count(*) from (select id from reading order by id limit in_leader(4)) l;
with recursive endless(n) as (select 1 union all select n + 1 from endless), twice as materialized (select meter from credit)
select (select sum(n) from (select n from endless limit 5) few), count(*) from reading join twice using (meter);
with recursive kinds(k) as (select min(kind) from reading union all select k + 2 from kinds where k < 6)
select count(*) from reading join kinds on k = kind;
select count(*) from (select id from reading union all select oid::int from pg_class where relname = 'reading') u;
select count(*) from reading where kind > (select in_leader(min(amount)) from credit);
with high as materialized (select meter from credit where amount > (with recursive n(i) as (select 1 union all select i + 1 from n) select i from n offset 49 limit 1))
select count(*), (select count(*) from high) from reading where meter not in (select meter from high) and kind < (select in_leader(3));

-- Functions run as the current user, and a definer's as its owner.
create function whose(n int) returns name language plpgsql stable parallel safe as $$ begin return current_user; end $$;
create function whose_in_sql(n int) returns name language sql stable parallel safe as 'select current_user from rate limit 1';
create function owners(n int) returns name language plpgsql stable parallel safe security definer set work_mem = '5MB' as $$ begin return current_user || current_setting('work_mem'); end $$;
create function journaled(n int) returns bigint language plpgsql stable parallel safe as $$ begin return (select count(*) from journal); end $$;
grant select on reading, rate to pg_monitor;
begin;
declare late cursor for select whose(id), whose_in_sql(id) from reading;
fetch late;
set local role pg_monitor;
fetch late;
select distinct whose(id), whose_in_sql(id), owners(id) from reading where id % 16 = 0;
select sum(journaled(id)) from reading;
rollback;
