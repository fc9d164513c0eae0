-- COPY in both formats and both directions.
create table log (id int primary key, note text default 'none', amount numeric(6,2) check (amount >= 0), day date);
copy log from stdin;
1<T>plain<T>1.005<T>2024-02-29
2<T>\N<T>\N<T>\N
3<T>tab\there\\N \101\x42\xzz\q\
second line<T>0<T>\N
4<T><T>9999.99<T>epoch
5<T>\\N<T>NaN<T>\N
\.
copy log (amount, id) from stdin (delimiter '|', null 'nil', freeze false, encoding 'utf-8');
nil|6
7|7
\.
copy log (id, note) from stdin (format csv, header match);
id,note
8,"say ""hi"", twice"
9,""
10,
11,half"way, quoted"
12,"two
lines"
\.
copy log (id, note) from stdin (format csv, quote '''', escape '\', delimiter ';', header);
anything at all
13;'it\'s a \\ and a \n'
\.
copy log (id, note) from stdin (format csv, force_not_null (note));
14,
\.
copy log (id, note) from stdin with csv null as 'NA' force null note;
15,"NA"
\.
select * from log order by id;
copy (select * from log order by id) to stdout;
copy (select * from log order by id) to stdout (format csv, header);
copy (select id, note from log where id > 7 order by id) to stdout (format csv, force_quote *, escape '\', null '-');
copy (select id, note as "a,b" from log where id > 12 order by id) to stdout (format csv, force_quote (id), header);
copy (select '\.' as "\.") to stdout (format csv, header);
copy (select E'a|b\r\b\f', array['x y', null], '\x00ff'::bytea) to stdout (delimiter '|', header);
copy (delete from log where id > 1 and id < 3 returning id, note) to stdout;
delete from log where id > 1;
copy log (day, id) to stdout;

-- A fault anywhere loads nothing, and the first one is reported.
copy log (id, amount) from stdin;
20	1
21	much
x	1
\.
copy log (id, amount) from stdin;
20	-1
21	much
\.
copy log (id, amount) from stdin;
20	10000
\.
copy log (id, amount) from stdin;
20	1
20	2
\.
copy log (id, amount) from stdin;
20
\.
copy log (id) from stdin;
20	1
\.
copy log (note) from stdin;
no id
\.
copy log (id, note) from stdin (format csv);
20,"open
\.
copy log (id, note) from stdin (format csv, header match);
id,remark
\.
copy log (id, note) from stdin (format csv, header match);
id
\.
copy log (id, note) from stdin (format csv, header match);
id,
\.
select count(*) from log;

copy log (id, id) to stdout;
copy log (nothing) to stdout;
copy log (id) to stdout (format csv, force_quote (note));
copy log to stdout (format csv, force_quote (nothing));
copy (select 1) to stdout (format csv, force_quote (nothing));
copy log to stdout (format xml);
copy log to stdout (format csv, format csv);
copy log to stdout (colour 'red');
copy log to stdout (delimiter);
copy log to stdout (delimiter '||');
copy log to stdout (delimiter 'n');
copy log to stdout (delimiter E'\n');
copy log to stdout (null E'\r');
copy log to stdout (null E'a\tb');
copy log to stdout (quote '"');
copy log to stdout (escape '"');
copy log to stdout (force_quote *);
copy log to stdout (header 2);
copy log to stdout (header match);
copy log to stdout (format csv, quote ',');
copy log to stdout (format csv, quote '');
copy log to stdout (format csv, null '"');
copy log to stdout (format csv, force_null (id));
copy log to stdout (format csv, force_not_null (id));
copy log to stdout (format csv, force_quote 1);
