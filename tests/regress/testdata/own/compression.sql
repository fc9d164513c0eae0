-- The codecs, options and limits that PostgreSQL does not have.
create table mixed (id int, body text);
create view sample as select string_agg('calf number ' || g % 700, ', ' order by g) as body from generate_series(1, 20000) g;
insert into mixed select 1, body from sample;
set default_toast_compression = zstd;
insert into mixed select 2, body from sample;
alter table mixed alter body set compression pglz;
insert into mixed select 3, body from sample;
alter table mixed alter body set compression zlib with (level '4');
insert into mixed select 4, body from sample;
select id, pg_column_compression(body), body = (select body from sample) as intact from mixed order by id;

-- A value keeps its codec until it is computed anew.
insert into mixed select 5, body from mixed where id = 1;
update mixed set body = body || '' where id = 2;
select id, pg_column_compression(body), body = (select body from sample) as intact from mixed order by id;

create table levels (fast text compression zlib with (level '1'), small text compression zlib with (level '9'));
insert into levels select body, body from sample;
select pg_column_size(small) < pg_column_size(fast) as smaller, small = fast as equal from levels;
create table refused (body text compression zlib with (level '10'));
create table refused (body text compression zstd with (speed '1'));
create table refused (body text compression pglz with (level '1'));
create table refused (body text compression brotli);

-- A value names its codec's handler, so it outlives the access method.
create access method deflate type compression handler zlib;
create table named (body text compression deflate);
insert into named select body from sample;
drop access method deflate;
drop access method deflate cascade;
select pg_column_compression(body), body = (select body from sample) as intact from named;
create access method missing type compression handler nobody;

-- An index key is never compressed.
create index on named (body);
create table keyed (body text primary key);
insert into keyed values (repeat('k', 8189));
insert into keyed values (repeat('k', 8190));
