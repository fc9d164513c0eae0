-- to_char, to_date and to_timestamp.
set time zone 'America/St_Johns';
create table moments (t timestamptz);
insert into moments values ('2021-01-03 00:04:05.678912'), ('1999-09-22 13:11:12'), ('0044-03-15 12:00 BC'), ('12000-12-31 23:59:59'), ('infinity');
select to_char(t, 'Y,YYY YYYY YYY YY Y CC IYYY IYY IY I Q MM WW W IW DDD IDDD DD D ID J') from moments order by t;
select to_char(t, 'FMYYYY FMyy FMCC FMMM FMDDD FMDDth DDTH Jth FMRM rm| FMHH12 FMOF ddSP') from moments order by t;
select to_char(t, 'MONTH Month month MON Mon mon DAY Day day DY Dy dy FMMonth TMDay.') from moments order by t;
select to_char(t, 'HH HH12 HH24 MI SS SSSS SSSSS MS US FF1 FF2 FF3 FF4 FF5 FF6 AM p.m. BC a.d. TZ tz TZH:TZM OF') from moments order by t;
select to_char(timestamp '2020-02-03', '"Year" YYYY \"é\" "a\"b\c" \\ [TZ] OF FX "open'), to_char(date '2020-02-03', 'DD TZ'), to_char(time '15:04', 'HH:MI am'), to_char(now(), '');
select to_char(i, 'YYYY YY MM DD DDD HH HH24 MI SS MS SSSS [Q] [RM] W WW AM') from unnest('{0, 14 mons 40 days 100:05:07.0123, -14 mons -3 days -4:05:06.5, -1 year}'::interval[]) i;
select to_char(interval '1 day', 'Day');
select s, f, to_timestamp(s, f) from (values
  ('2021-03-04 05:06:07.5', 'YYYY-MM-DD HH24:MI:SS.MS'), ('20210304050607', 'YYYYMMDDHH24MISS'), ('4 mar 21 12:30 a.m.', 'DD Mon YY HH:MI P.M.'),
  ('  2021 / 3', 'YYYY-MM'), ('2021x3', 'FXYYYY MM'), ('2021y3m', 'YYYY"y"MM"m"'), ('2,021st iv 22nd', 'Y,YYYth RM DDth'), ('2020 53 7', 'IYYY IW ID'),
  ('2020 10', 'IYYY IW'), ('2020 100', 'IYYY IDDD'), ('2020 366', 'YYYY DDD'), ('2020 9', 'YYYY WW'), ('2020 2 3', 'YYYY MM W'), ('2459000', 'J'),
  ('20 00', 'CC YY'), ('20 15', 'CC YY'), ('3 15 BC', 'CC YY BC'), ('3 BC', 'CC BC'), ('-44', 'YYYY'), ('69', 'YY'), ('70', 'YY'), ('519', 'YYY'), ('520', 'YYY'),
  ('2020 -03:30', 'YYYY TZH:TZM'), ('2020  -03', 'YYYY  TZH'), ('2020 45', 'YYYY TZM'), ('2020 3661', 'YYYY SSSS'), ('2020 1.987', 'YYYY SS.FF2'),
  ('2020 1.002.000003', 'YYYY SS.MS.US'), ('Tuesday 2020 3', 'Day YYYY Q'), ('2020', 'YYYY-MM-DD'), ('2020 1 trailing', 'YYYY MM')) v(s, f);
select to_date('31 DECEMBER 5874897', 'DD month YYYY'), to_date('', '');
select to_date('5874898', 'YYYY');
select to_timestamp('300000', 'YYYY');
select to_date('2021-02-29', 'YYYY-MM-DD');
select to_date('2021 366', 'YYYY DDD');
select to_date('100', 'DDD');
select to_date('2021 1', 'YYYY IW');
select to_date('20211', 'YYYYMMDD');
select to_date('20211x01', 'YYYYMMDD');
select to_date('2021 x', 'YYYY MM');
select to_date('2021 Foo 1', 'YYYY Mon DD');
select to_date('1 Feb', 'MM Mon');
select to_date('99999999999', 'YYYY');
select to_date('2021', 'Y,YYY');
select to_timestamp('13', 'HH');
select to_timestamp('24', 'HH24');
select to_timestamp('16', 'TZH');
select to_timestamp('UTC', 'TZ');
