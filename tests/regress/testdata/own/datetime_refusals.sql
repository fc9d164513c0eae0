select to_char(date '2024-01-01', 'YYYY');
select to_date('2024', 'YYYY');
select to_timestamp('2024', 'YYYY');
select '12:00+01'::timetz;
set datestyle = 'German';
set intervalstyle = 'iso_8601';
