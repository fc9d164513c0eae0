-- Spellings of a date.
select s, s::date from (values ('2024-02-29'), ('2024-2-9'), ('20240229'), ('240229'), ('2024.060'), ('2/29/2024'),
    ('2.29.24'), ('7/4/76'), ('February 29, 2024'), ('29 feb 2024'), ('29-FEB-24'), ('2024-Feb-29'), ('Thursday, Feb 29 2024'),
    ('J2460370'), ('  2024-02-29 23:59:59+11  '), ('0044-03-15 BC'), ('4714-11-24 BC'), ('5874897-12-31'),
    ('epoch'), ('infinity'), ('-Infinity')) v(s);
select '2023-02-29'::date;
select '2023-13-01'::date;
select '0000-01-01'::date;
select '4714-11-23 BC'::date;
select '5874898-01-01'::date;
select '2023-01'::date;
select 'soon'::date;
select ''::date;

-- DateStyle settles the order of fields.
select '03/04/05'::date, '3 4 2005'::date;
set datestyle = 'ISO, DMY';
select '03/04/05'::date, '3 4 2005'::date, '2005-03-04'::date;
set datestyle = 'ISO, YMD';
select '03/04/05'::date, '3 Apr 2005'::date;
reset datestyle;

-- Times.
select s, s::time from (values ('7:05'), ('07:05:09'), ('070509'), ('0705'), ('T070509.25'), ('07:05:09.1234565'), ('12:15 am'),
    ('12:15 PM'), ('3:00pm'), ('24:00'), ('23:59:60'), ('05:09.5'), ('07:05 EST'), ('07:05-03:30'), ('allballs'),
    ('2024-07-01 07:05 Europe/Oslo')) v(s);
select '24:00:01'::time;
select '07:60'::time;
select '13:00 pm'::time;
select '07:05 Europe/Oslo'::time;

-- Timestamps.
select s, s::timestamp, s::timestamptz from (values ('2024-07-01'), ('2024-07-01T08:30:15Z'), ('2024-07-01 08:30:15.5+05:45'),
    ('2024-07-01 08:30 -0330'), ('20240701T083015'), ('20240701 083015-02'), ('Mon Jul 1 8:30:15 2024 PDT'), ('7/1/2024 8:30 pm'),
    ('2024-07-01 24:00:00'), ('2024-07-01 08:30 asia/TOKYO'), ('2024-07-01 08:30 UTC+3'), ('2024-07-01 08:30 CET DST'),
    ('1850-07-01 08:30 America/Chicago'), ('0001-12-31 23:00 BC'), ('294276-12-31 23:59:59.999999'), ('J2460492.25'),
    ('epoch'), ('-infinity')) v(s);
select '294277-01-01'::timestamp;
select '2024-07-01 08:30+16'::timestamptz;
select '2024-07-01 08:30 Atlantis/Harbour'::timestamptz;
select '2024-07-01 08:30 09:30'::timestamp;
select 'today'::date = current_date, 'tomorrow'::date - 'yesterday'::date, 'today 12:00'::timestamp::time;

-- Precision.
select '07:05:09.56789'::time(2), '23:59:59.9'::time(0), '1999-12-31 23:59:59.5'::timestamp(0), '2024-07-01 08:30:15.5555Z'::timestamptz(3);

-- Intervals.
select s, s::interval from (values ('0'), ('90'), ('1 year 14 months 3 weeks'), ('@ 2 hrs 3 mins ago'), ('1.75 years'), ('1.5 mons'),
    ('2.5 weeks'), ('0.1 days'), ('1 millennium 2 centuries 3 decades'), ('5ms 7us'), ('1d2h3m4s'), ('3 4:05:06.7'), ('-3 +4:05'),
    ('-1-6'), ('2-3 -4 5:06'), ('100:00'), ('-1 mon 1 day'), ('P1Y2M3W4DT5H6M7.5S'), ('P-1.5D'), ('PT36H'),
    ('P0002-03-04T05:06:07'), ('P00020304T050607'), ('-9223372036854775808 us')) v(s);
select '1 day 2 days'::interval;
select '1 fortnight'::interval;
select '2147483648 days'::interval;
select '200000000 years'::interval;
select '1-12'::interval;
select 'P1H'::interval;
select interval '5' year, interval '5' month, interval '5' day, interval '5' hour, interval '5' minute, interval '5.55' second(1);
select interval '2 3' day to hour, interval '2:03' hour to minute, interval '2:03' minute to second, interval '30 months 4 days' year;

create table typed (t time(1), ts timestamp(0), i interval day to minute, j interval(2));
insert into typed values ('1:02:03.45', '2024-01-01 1:02:03.5', '1 2:03:04', '-1.005 s');
copy typed from stdin;
4:05:06.75	2024-01-01 4:05:06.4	7	0.994
\.
select * from typed order by t;
