-- GRANT and REVOKE, and what the catalog shows of them.
create role g_ann;
create role g_bob;
create role g_cy;
create role "g team";
grant "g team" to g_cy;
create schema farm authorization g_ann;
grant usage on schema farm to public;
set search_path = farm;
set role g_ann;
create table herd (id int primary key, name text, price int);
create view names as select id, name from herd;
create sequence tag;
create function weigh(int) returns int language sql return $1 * 2;
create procedure feed() language sql as 'select 1';
create type mood as enum ('calm');
create type pair as (a int, b int);
create domain kilos as int;
create view lists as select relname, relacl::text from pg_class where relnamespace = 'farm'::regnamespace and relname <> 'lists' order by 1;
grant select on lists to public;
create view column_lists as select attname, attacl::text from pg_attribute where attrelid = 'herd'::regclass and attacl is not null order by attnum;
table lists;
grant select, update on herd, names to g_bob, "g team";
grant all on tag to g_bob with grant option;
grant select, delete on table tag to g_cy;
grant insert (id, name), all (price), select (ctid) on herd to g_cy;
table lists;
table column_lists;
revoke insert on herd from g_cy;
revoke grant option for update on sequence tag from g_bob;
revoke all on names from g_ann, g_bob, "g team";
table lists;
table column_lists;
alter table herd drop column price;
table column_lists;
-- What cannot be granted.
grant usage on herd to g_bob;
grant execute on herd to g_bob;
grant fly on herd to g_bob;
grant delete (id) on herd to g_bob;
grant select (nothing) on herd to g_bob;
grant select on herd to nobody;
grant select on herd to public with grant option;
grant select on herd_pkey to g_bob;
grant select on pair to g_bob;
grant select on sequence herd to g_bob;
grant insert on sequence tag to g_bob;
grant select (last_value) on sequence tag to g_bob;
grant temp on schema farm to g_bob;
grant usage on type _mood to g_bob;
grant usage on domain mood to g_bob;
grant execute on function feed() to g_bob;
grant usage on language c to g_bob;
grant usage on language cobol to g_bob;
grant usage on schema nowhere to g_bob;
grant connect on database nowhere to g_bob;
grant select on herd to g_bob granted by g_cy;
-- Chains of grant options.
grant select, insert on herd to g_bob with grant option granted by current_user;
set role g_bob;
grant select, delete on herd to g_cy with grant option;
grant delete on herd to g_cy;
revoke delete on herd from g_cy;
grant all on herd to "g team";
grant select (name) on herd to public;
grant select on names to g_cy;
grant select (id) on names to g_cy;
set role g_cy;
grant select on herd to g_bob with grant option;
grant select on herd to public;
table lists;
set role g_ann;
revoke select on herd from g_bob;
revoke grant option for select on herd from g_bob cascade;
table lists;
-- Other kinds of object.
revoke execute on all routines in schema farm from public;
grant execute on all functions in schema farm to g_bob;
grant execute on all procedures in schema farm to g_cy;
grant select on all sequences in schema farm to "g team";
revoke usage on type mood, pair from public;
grant usage on domain kilos to g_bob with grant option;
select proname, proacl from pg_proc where pronamespace = 'farm'::regnamespace order by 1;
select typname, typacl from pg_type where typnamespace = 'farm'::regnamespace and typacl is not null order by 1;
select nspname, nspacl from pg_namespace where nspname in ('farm', 'public', 'pg_catalog') order by 1;
-- Inquiries.
select has_table_privilege('g_bob', 'herd', 'select'), has_table_privilege('g_bob', 'herd', 'select with grant option'),
  has_table_privilege('g_cy'::regrole, 'herd'::regclass, 'truncate, update'), has_table_privilege('public', 'herd', 'select'),
  has_table_privilege('names', 'select'), has_table_privilege('names', 'select with grant option'), has_table_privilege(1, 'select');
select has_column_privilege('public', 'herd', 'name', 'select'), has_column_privilege('public', 'herd', 1::int2, 'select'),
  has_column_privilege('herd', 3::int2, 'select'), has_any_column_privilege('public', 'herd', 'select'), has_any_column_privilege('public', 'herd', 'update');
select has_function_privilege('g_bob', 'weigh(int)', 'execute'), has_function_privilege('g_cy', 'weigh(int)', 'execute'), has_function_privilege('abs(int)', 'execute'),
  has_sequence_privilege('g_cy', 'tag', 'usage'), has_type_privilege('g_bob', 'mood[]', 'usage'), has_type_privilege('int', 'usage'), has_language_privilege('sql', 'usage');
select has_schema_privilege('public', 'create'), has_schema_privilege('farm', 'create'), has_database_privilege(current_database(), 'create'),
  has_database_privilege(current_database(), 'temp'), has_database_privilege('template1', 'temp'), has_tablespace_privilege('pg_default', 'create'),
  has_parameter_privilege('log_statement', 'set'), has_table_privilege('pg_authid', 'select'), has_table_privilege('pg_class', 'select');
select has_table_privilege('herd', 'usage');
select has_table_privilege('nobody', 'herd', 'select');
select has_column_privilege('herd', 'nothing', 'select');
select has_sequence_privilege('herd', 'usage');
select has_server_privilege('far', 'usage');
-- The standard's views show what concerns the user.
set role g_bob;
select grantor, grantee, table_name, privilege_type, is_grantable from information_schema.table_privileges where table_schema = 'farm' order by 3, 2, 1, 4;
select grantor, grantee, table_name, privilege_type from information_schema.role_table_grants where table_schema = 'farm' order by 3, 2, 1, 4;
select grantor, grantee, column_name, privilege_type from information_schema.column_privileges where table_name = 'herd' order by 3, 2, 1, 4;
select grantee, routine_name from information_schema.routine_privileges where routine_schema = 'farm' order by 1, 2;
select grantee, object_name, object_type, is_grantable from information_schema.usage_privileges where object_schema = 'farm' order by 1, 2;
select table_name from information_schema.tables where table_schema = 'farm' order by 1;
select table_name, view_definition from information_schema.views where table_schema = 'farm' order by 1;
select routine_name, routine_definition from information_schema.routines where routine_schema = 'farm' order by 1;
reset role;
-- A new owner takes the old one's place in the lists.
alter table herd owner to g_bob;
table lists;
-- Default privileges.
alter default privileges for role g_ann grant select on tables to g_bob;
alter default privileges for role g_ann in schema farm grant insert on tables to g_bob, g_cy with grant option;
alter default privileges for role g_ann revoke execute on functions from public;
alter default privileges for role g_ann in schema farm grant usage on sequences to g_cy;
alter default privileges for role g_ann grant usage on types to public;
alter default privileges in schema farm grant usage on schemas to g_bob;
alter default privileges grant select (id) on tables to g_bob;
alter default privileges grant usage on tables to g_bob;
select defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl from pg_default_acl order by 3, 2;
set role g_ann;
alter default privileges for role g_bob grant select on tables to g_ann;
create table later (id serial);
create function later() returns int return 1;
select * from lists where relname like 'later%';
select proacl from pg_proc where proname = 'later';
alter default privileges revoke select on tables from g_bob;
reset role;
drop role g_cy;
drop owned by g_cy;
drop role g_cy;
select defaclnamespace::regnamespace, defaclobjtype, defaclacl from pg_default_acl order by 2, 1;
select * from lists where relname like 'later%';
-- The type aclitem.
select acldefault('r', 'g_ann'::regrole), acldefault('d', 'g_ann'::regrole), acldefault('s', 'g_ann'::regrole), acldefault('c', 10);
select grantor::regrole, grantee::regrole, privilege_type, is_grantable from aclexplode('{"\"g team\"=w*r/g_ann",=U/g_bob}');
select makeaclitem(0, 'g_ann'::regrole, 'select, temp', false), 'group g_bob=ar*/g_ann'::aclitem,
  acldefault('r', 'g_ann'::regrole) @> 'g_ann=r/g_ann'::aclitem, 'g_ann=r/g_ann'::aclitem = 'g_ann=w/g_ann'::aclitem;
select 'g_ann=q/g_ann'::aclitem;
select 'g_ann=r/'::aclitem;
select 'nobody=r/g_ann'::aclitem;
select 'g_ann'::aclitem;
set client_min_messages = warning;
drop schema farm cascade;
select defaclobjtype from pg_default_acl;
drop owned by g_ann, g_bob, "g team";
drop role g_ann, g_bob, "g team";
