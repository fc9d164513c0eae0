-- Records mean in a view what they meant in its query.
create table pair (id int primary key, other int);
insert into pair values (1, null), (2, 5);

-- Two records are equal where both have a NULL, though two lists of fields are not.
create view compared as
select id, row(id, other) = row(id, other) as fields, row(id, other)::record = row(id, other)::record as records,
  row(row(other)) = row(row(other)) as nested, row(row(other), 1) < row(row(other), 2) as ordered,
  row(id, other)::record = (select row(1, null::int)) as selected
from pair;
select * from compared order by id;
create table checked (a int, b int, check (row(a, b)::record <> row(1, null::int)::record));
insert into checked values (1, 2);
insert into checked values (1, null);

-- The fields of a whole row may share a name.
create view twice as select json_agg(x order by x)::text as rows from (select a.id, b.id from pair a, pair b where a.id = 1) x;
table twice;
create view padded as select id, to_json(x)::text as x from pair left join (select null::int a, null::int a) x on id = 1;
select * from padded order by id;
create view grouped as with w as (select 1, 2 from pair) select to_json(w)::text as w, count(*) from w group by w;
table grouped;
create view zipped as select to_json(x)::text as x from rows from (generate_series(1, 2), generate_series(3, 3)) x;
table zipped;
alter table pair rename to couple;
select * from compared order by id;
table twice;
table grouped;
