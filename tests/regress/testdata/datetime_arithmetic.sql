select date '2024-02-28' + 2, 2 + date '2023-02-28', date '0001-01-01' - 1, date '2024-03-01' - date '2023-03-01', date 'infinity' - 7;
select date '5874897-12-31' + 1;
select date 'infinity' - date '2024-01-01';
select date '2024-01-31' + interval '1 month', interval '1 year' + date '2024-02-29', date '2024-03-31' - interval '1 mon 1 day';
select date '2024-01-31' + time '24:00', time '6:30' + date '2024-01-31';
select time '23:00' + interval '1 day 2 hours', time '1:00' - interval '2 hours', time '1:00' - time '13:30';
select timestamp '2024-03-01' - timestamp '2024-01-01 06:00', timestamp '2024-01-01' - timestamp '2024-01-02 00:00:01';
select timestamp 'infinity' + interval '1 day';
select timestamp '294276-12-31' + interval '1 day';
select timestamp '2024-01-01' - interval '2147483647 months';
select timestamp 'infinity' - timestamp '2024-01-01';

select i, -i, i + i, i * 0.3, 1.5 * i, i / 7
from (values (interval '1 month'), ('1 year 5 days 3:00'), ('-7 mons 11 days -0:00:01')) v(i);
select interval '1 day' / 0;
select interval '1 day' * 1e10;
select interval '2147483647 days' + interval '1 day';
select i, justify_hours(i), justify_days(i), justify_interval(i)
from (values (interval '65 days 50 hours'), ('1 month -1 hour'), ('-1 day 1 hour'), ('2 months -45 days')) v(i);

-- Intervals compare by length.
select interval '1 month' = interval '30 days', interval '1 day' < interval '24:00:01', interval '-1 day 25 hours' > interval '0';
create table span (i interval unique);
insert into span values ('1 year'), ('-2 hours'), ('359 days'), ('1 day -1 second'), (null);
insert into span values ('360 days');
select i from span order by i;
select count(distinct i) from (values (interval '1 day'), ('24 hours'), ('25 hours')) v(i);

-- Casts, and comparisons across types.
select timestamp '1999-12-31 23:59:59.9'::date, timestamp '1960-05-05 01:02'::time, timestamp 'infinity'::time, timestamp '-infinity'::date;
select interval '-1 hour'::time, time '13:14'::interval, date 'infinity'::timestamp;
select date '300000-01-01'::timestamp;
select date '2024-01-01' = timestamp '2024-01-01', date '2024-01-01' < timestamptz '2024-01-01 00:00:01Z',
    timestamp '2024-01-01' >= timestamptz '2024-01-01 00:00+01';

select age(a, b), age(b, a) from (values (timestamp '2024-03-01', timestamp '1990-01-31 12:00'), ('2023-03-30', '2023-02-28'),
    ('2023-05-01', '2023-02-28 23:00')) v(a, b);
select age(current_date::timestamp), age(current_date::timestamptz - interval '3 days');

select (a, b) overlaps (c, d) from (values (time '1:00', time '3:00', time '2:00', time '4:00'), ('1:00', '2:00', '2:00', '3:00'),
    ('3:00', '1:00', '2:00', '2:00'), ('1:00', '1:00', '1:00', '1:00'), ('1:00', '3:00', '2:00', null), ('1:00', '3:00', null, '4:00'),
    ('1:00', null, '2:00', '3:00'), ('1:00', '2:00', '1:00', null), (null, null, '1:00', '2:00')) v(a, b, c, d);
select (date '2024-01-01', interval '1 month') overlaps (date '2024-01-31', date '2024-02-05');

select * from generate_series(timestamp '2024-01-31', '2024-04-30', '1 month');
select * from generate_series(timestamptz '2024-01-01', '2023-12-31', '-9 hours');
select count(*) from generate_series(timestamp '2024-01-01', '2024-01-05', '1 minute');
select * from generate_series(timestamp '2024-01-01', '2024-01-05', '0');
