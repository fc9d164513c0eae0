create schema farm;
create table herd (id integer primary key, name varchar(20) not null unique, founded date default '2020-01-01');
create table calf (
    id bigint,
    herd integer not null,
    tag char(4),
    weight numeric(6,2) default 0 check (weight >= 0),
    born timestamp(0) with time zone,
    notes text[],
    primary key (herd, id)
);
create index calf_born on calf (born desc, tag);
create table farm.field (name text, area double precision);
create view heavy as select id, weight from calf where weight > 100;

\dt
\dt farm.*
\di
\dv
\dn
\l postgres
\d herd
\d calf
\d calf_born
\d farm.field
\d heavy

\copy herd from stdin
1	Highland	2001-05-06
2	tab\there	\N
\.
\copy calf from stdin with (format csv, header)
id,herd,tag,weight,born,notes
1,1,A1,120.5,2024-03-01 06:30:00+01,"{shy,""two words""}"
2,1,,35,,
\.
\copy (select * from herd order by id) to stdout
\copy calf to 'calf.csv' with (format csv)
truncate calf;
\copy calf from 'calf.csv' with (format csv)
select * from calf order by id;
select * from heavy;
