create table unit (n integer, name text);
insert into unit values (1, 'microseconds'), (2, 'milliseconds'), (3, 'second'), (4, 'minute'), (5, 'hour'), (6, 'day'), (7, 'month'),
    (8, 'quarter'), (9, 'year'), (10, 'decade'), (11, 'century'), (12, 'millennium'), (13, 'week'), (14, 'dow'), (15, 'isodow'),
    (16, 'doy'), (17, 'isoyear'), (18, 'julian'), (19, 'epoch');

select name, pg_catalog.extract(name, timestamp '2021-01-03 17:45:09.25'), pg_catalog.extract(name, timestamp '0100-12-31 06:00 BC'),
    pg_catalog.extract(name, timestamp '-infinity'), date_part(name, timestamptz '2000-12-31 23:59:59.000001Z')
from unit order by n;
select name, pg_catalog.extract(name, date '2024-12-30'), date_part(name, date '0001-01-01 BC') from unit where n >= 6 order by n;
select name, pg_catalog.extract(name, time '17:45:09.25') from unit where n <= 5 or n = 19 order by n;
select name, pg_catalog.extract(name, interval '1234 years 8 mons 40 days 50:06:07.5'), date_part(name, interval '-14 mons -0:01:02.5')
from unit where n <= 12 or n = 19 order by n;
select extract(epoch from interval '170000000 years'), extract(epoch from timestamp '200000-01-01 00:00:00.5');
select extract(hour from date '2024-01-01');
select extract(day from time '1:00');
select extract(timezone from timestamp '2024-01-01');
select extract(dow from interval '1 day');
select extract(moon from date '2024-01-01');

create table day (d date);
insert into day select date '1999-01-01' + i from generate_series(0, 999) i;
select extract(year from d) y, count(*), sum(extract(week from d)) from day group by y order by y;
insert into day values ('infinity'), ('0010-01-01 BC'), (null);
select extract(year from d) y, count(*), count(extract(month from d)) from day group by y order by y;

select name, date_trunc(name, timestamp '2000-11-16 17:45:09.123456'), date_trunc(name, timestamp '0155-08-10 12:00 BC'),
    date_trunc(name, timestamp 'infinity')
from unit where n <= 13 order by n;
select name, date_trunc(name, interval '1234 years 8 mons 40 days -50:06:07.123456') from unit where n <= 12 order by n;
select date_trunc('week', interval '10 days');
select date_trunc('dow', timestamp '2024-01-01');

select date_bin('15 minutes', t, '2024-01-01 00:05') from (values (timestamp '2024-05-05 10:19:59'), ('2024-05-05 10:20'), ('1969-01-01')) v(t);
select date_bin('1 month', timestamp '2024-01-01', '2000-01-01');
select date_bin('0', timestamp '2024-01-01', '2000-01-01');

select make_date(2024, 2, 29), make_date(-44, 3, 15), make_time(8, 15, 23.5), make_timestamp(2024, 2, 29, 24, 0, 0);
select make_date(2023, 2, 29);
select make_date(0, 1, 1);
select make_time(8, 61, 1.5);
select make_interval(), make_interval(1, 2), make_interval(1, 2, 3, 4, 5, 6, 7.5);
select to_timestamp(0), to_timestamp(1700000000.25), to_timestamp('-infinity');
select to_timestamp(1e20);
select to_timestamp('NaN');
select isfinite(date 'infinity'), isfinite(timestamp '2024-01-01'), isfinite(timestamptz '-infinity'), isfinite(interval '1 day');
