set timezone = 'europe/berlin';
show timezone;

-- The clocks skip 02:00 to 03:00 on 31 March, and repeat it on 27 October.
select s, s::timestamptz from (values ('2024-03-31 01:59'), ('2024-03-31 02:30'), ('2024-03-31 03:00'), ('2024-10-27 01:59'),
    ('2024-10-27 02:30'), ('2024-10-27 02:30+02'), ('1880-01-01'), ('2500-07-01')) v(s);
select t + interval '1 day', t + interval '24 hours', t + interval '1 month', t + interval '1 day' - t, age(t + interval '24 hours', t)
from (values (timestamptz '2024-03-30 12:00')) v(t);
select date_trunc('hour', t), date_trunc('day', t), date_trunc('day', t, 'Pacific/Auckland'), t::date, t::time, t::timestamp
from (values (timestamptz '2024-10-27 02:30+02'), ('2024-10-27 02:30+01'), ('2024-10-27 23:30Z')) v(t);
select * from generate_series(timestamptz '2024-03-30', '2024-04-01', '1 day');
select * from generate_series(timestamptz '2024-03-30', '2024-04-02', '1 day', 'UTC');
select date_add('2024-03-09 12:00-05', '1 day', 'America/New_York'), date_subtract(timestamptz '2024-04-01', '1 day');
select date '2024-07-01'::timestamptz, date '2024-07-01' = timestamptz '2024-06-30 22:00Z';

select z, timestamptz '2024-07-01 12:00Z' at time zone z, timestamp '2024-07-01 12:00' at time zone z
from (values ('UTC'), ('asia/kathmandu'), ('America/Port-au-Prince'), ('Etc/GMT+5'), ('EST'), ('EST5EDT'), ('UTC+3'), ('-04:30'),
    ('AAA3BBB,M3.2.0,M11.1.0'), (null)) v(z);
select timestamptz '2024-07-01 12:00Z' at time zone interval '-04:30', timestamp '2024-07-01 12:00' at time zone interval '2 hours';
select timestamp '2024-07-01' at time zone 'Atlantis';
select timestamp '2024-07-01' at time zone interval '1 day';
select make_timestamptz(2024, 7, 1, 12, 0, 0), make_timestamptz(2024, 7, 1, 12, 0, 0, '+05'), make_timestamptz(2024, 7, 1, 12, 0, 0, 'Asia/Dubai');

set timezone = 'America/St_Johns';
select extract(timezone from t), extract(timezone_hour from t), extract(timezone_minute from t), extract(hour from t), t
from (values (timestamptz '2024-01-01 00:00Z')) v(t);
set time zone -7;
select current_setting('timezone'), timestamptz '2024-01-01 00:00Z';
set time zone interval '+05:30' hour to minute;
select current_setting('timezone'), timestamptz '2024-01-01 00:00Z';
set timezone = 'utc+2';
select current_setting('timezone'), timestamptz '2024-01-01 00:00Z';
set timezone = 'Atlantis';

-- A transaction has one present.
begin;
create table present as select now() as t;
select pg_sleep(0.002);
select t = now(), t = transaction_timestamp(), t = current_timestamp, t = 'now', t < statement_timestamp(), t < clock_timestamp(),
    t::date = current_date, t::time = localtime, t::timestamp = localtimestamp
from present;
commit;
set statement_timeout = '20ms';
select pg_sleep(60);
