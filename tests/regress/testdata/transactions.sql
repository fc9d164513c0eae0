create table ledger (n int primary key);

-- Statements in one message share a transaction, until COMMIT or BEGIN says otherwise.
insert into ledger values (1); insert into ledger values (1);
insert into ledger values (2); commit; insert into ledger values (2);
insert into ledger values (3); begin; insert into ledger values (4);
rollback;
table ledger;

-- Outside a block.
commit;
rollback;
commit and chain;
savepoint a;
release a;
rollback to a;
set transaction read only;

-- A failed block can only roll back.
begin;
begin;
insert into ledger values (5);
select 1 / 0;
select 1;
show work_mem;
savepoint a;
commit;
table ledger;

-- Savepoints undo rows and objects, and end a failure.
start transaction;
insert into ledger values (6);
savepoint a;
insert into ledger values (7);
create table scratch (n int);
savepoint b;
insert into ledger values (7);
rollback to nowhere;
rollback to b;
select * from ledger order by n;
rollback to a;
table scratch;
rollback to b;
rollback to a;
savepoint a;
insert into ledger values (8);
release a;
release a;
end;
select * from ledger order by n;

-- Modes.
begin isolation level repeatable read, read only;
show transaction_isolation;
select count(*) from ledger;
commit and chain;
select current_setting('transaction_isolation'), current_setting('transaction_read_only');
savepoint a;
insert into ledger values (9);
rollback to a;
delete from ledger;
rollback to a;
create table scratch (n int);
rollback to a;
explain analyze update ledger set n = 0;
rollback to a;
set transaction read write;
rollback and chain;
set transaction read write;
select 1;
set transaction isolation level read committed;
abort;
show transaction isolation level;
set session characteristics as transaction read only, isolation level repeatable read;
truncate ledger;
show transaction_isolation;
begin read write;
delete from ledger where n = 8;
commit;
reset all;

-- Some statements need a transaction to themselves.
begin;
discard all;
rollback;
select 1; vacuum ledger;
discard all;
discard plans;
checkpoint;
deallocate nothing;
deallocate all;
