-- The types
select '(0,1)'::tid, '(4294967295,65535)'::tid, '(0,0)'::tid, '(-1,0)'::tid, '{"(1,2)"}'::tid[];
select '(1,65536)'::tid;
select '(1)'::tid;
select '(4294967296,1)'::tid;
select min(t), max(t), bool_and(t >= '(0,0)') from unnest('{"(2,1)","(1,9)","(1,10)","(1,0)"}'::tid[]) t;
select '010'::xid, '0xff'::xid, '-1'::xid, '7'::xid = 7, '7'::xid <> 7, '7'::xid <> '8', '7'::xid::text;
select '4294967296'::xid;
select 'x'::xid;
select '1'::xid < '2'::xid;
select x from (values ('1'::xid)) v (x) order by x;
select x, x::xid from unnest('{18446744073709551615,4294967297,0,9223372036854775808}'::xid8[]) x order by x;
select '18446744073709551616'::xid8;

create table part (id int primary key, qty int);
insert into part values (1, 5), (2, 6), (3, 7) returning ctid, xmax, tableoid::regclass, id;
select ctid, xmax, p.tableoid::regclass, * from part p order by ctid desc;
select count(distinct xmin::text), max(ctid) from part;
select count(*) from part group by xmin;
select xmin = xmin from part group by id;
select id from part where ctid = '(0,2)';
select id from part where ctid in ('(0,3)', '(0,1)', '(0,3)', '(0,0)', '(0,60000)', '(4000000000,1)', null) order by 1;
select id from part where ctid = null::tid or ctid > '(0,2)';
select a.id, b.id, b.tableoid::regclass from part a left join part b on a.ctid = b.ctid and b.qty > 5 order by 1;
select id from part where id = 2 and xmax = 0 and tableoid = 'part'::regclass;
select tableoid::regclass from pg_class where relname = 'part';

begin;
update part set qty = 8 where id = 1 returning xmin::text = txid_current()::text, xmax;
update part set id = 4 where id = 2 returning xmin::text = txid_current()::text, ctid <> '(0,2)', id;
delete from part where id = 3 returning xmin::text = txid_current()::text, xmax::text = txid_current()::text, ctid;
insert into part values (5, 0) returning xmin::text = txid_current()::text, age(xmin);
select id, xmin::text = txid_current()::text from part order by 1;
rollback;
select id, age(xmin) > 0 from part order by 1;
delete from part where ctid in (select ctid from part order by id desc limit 2);
select * from part;

create view stamped as select p.ctid as place, xmax as locker from part p;
select pg_get_viewdef('stamped');
select place from stamped;
select ctid from stamped;
select ctid from part a, part b;
select ctid from part a join part b using (id);
select xmin from (select * from part) p;
create table bad (xmin int);
create table bad (id int check (xmin <> 0));
create table bad as select ctid from part;
alter table part rename qty to tableoid;
select attname, attnum, atttypid::regtype, attlen, attbyval, attalign, attstorage, attnotnull, attstattarget
from pg_attribute where attrelid = 'part'::regclass order by attnum;
select count(*) from pg_attribute where attrelid in ('stamped'::regclass, 'part_pkey'::regclass);
create table bad (id xid primary key);
create index on part (ctid);
