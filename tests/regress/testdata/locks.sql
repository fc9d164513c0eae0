CREATE TABLE pen (id int PRIMARY KEY, note text);
CREATE TABLE gate (id int);
CREATE TABLE named (id int);
CREATE SEQUENCE ticket;
CREATE VIEW inner_view AS SELECT id, 'named'::regclass AS other FROM pen WHERE id IN (SELECT id FROM gate);
CREATE VIEW outer_view AS SELECT * FROM inner_view;
CREATE VIEW held AS SELECT c.relname, l.mode FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
  WHERE l.pid = pg_backend_pid() AND c.relname IN ('pen', 'gate', 'named', 'inner_view', 'outer_view') ORDER BY 1, 2;
CREATE VIEW advised AS SELECT classid, objid, objsubid, mode, granted FROM pg_locks
  WHERE locktype = 'advisory' AND pid = pg_backend_pid() ORDER BY 1, 2, 3, 4;

-- LOCK TABLE
LOCK TABLE pen;
LOCK pen; SELECT * FROM held;
BEGIN READ ONLY;
LOCK pen IN ACCESS SHARE MODE;
LOCK pen IN ROW SHARE MODE;
LOCK pen IN ROW EXCLUSIVE MODE NOWAIT;
LOCK ONLY pen IN SHARE UPDATE EXCLUSIVE MODE;
SAVEPOINT s;
LOCK pen, gate IN SHARE MODE;
LOCK pen IN SHARE ROW EXCLUSIVE MODE;
LOCK pen IN EXCLUSIVE MODE;
LOCK public.pen NOWAIT;
LOCK pg_class IN ACCESS SHARE MODE;
SELECT * FROM held;
ROLLBACK TO s;
SELECT * FROM held;
COMMIT;
BEGIN;
LOCK outer_view IN EXCLUSIVE MODE;
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
SELECT * FROM held;
COMMIT;
SELECT 1; LOCK ticket;
SELECT 1; LOCK pen_pkey;
SELECT 1; LOCK nowhere;
SELECT 1; LOCK nowhere.pen;

-- The mode that each statement takes
INSERT INTO gate VALUES (1); SELECT * FROM held;
SELECT FROM gate FOR UPDATE; SELECT * FROM held;
ANALYZE gate; SELECT * FROM held;
CREATE INDEX gate_id ON gate (id); SELECT * FROM held WHERE mode <> 'AccessShareLock';
ALTER TABLE gate SET (fillfactor = 50, autovacuum_enabled = off); SELECT * FROM held;
ALTER TABLE gate RESET (fillfactor); SELECT * FROM held;
ALTER TABLE gate RESET (autovacuum_enabled), ADD width int; SELECT * FROM held;
ALTER TABLE gate RENAME width TO span; SELECT * FROM held WHERE relname = 'gate';
DROP INDEX gate_id; SELECT * FROM held;

-- Advisory locks
SELECT pg_advisory_lock(1), pg_advisory_lock(1), pg_advisory_lock_shared(1), pg_advisory_lock(0, 1), pg_try_advisory_lock(-1),
  pg_try_advisory_lock_shared(-2, -3), pg_advisory_lock(NULL);
SELECT * FROM advised;
SELECT pg_advisory_unlock(1), pg_advisory_unlock(1), pg_advisory_unlock(1), pg_advisory_unlock_shared(0, 1), pg_advisory_unlock_shared(-2, -3);
SELECT * FROM advised;
SELECT pg_advisory_unlock_all();
BEGIN;
SELECT pg_advisory_xact_lock(2), pg_advisory_lock(2), pg_try_advisory_xact_lock_shared(3, 3);
SAVEPOINT s;
SELECT pg_advisory_xact_lock(2), pg_advisory_xact_lock_shared(4), pg_advisory_lock(5);
ROLLBACK TO s;
SELECT pg_advisory_unlock(2), pg_advisory_unlock(2);
SELECT * FROM advised;
ROLLBACK;
SELECT * FROM advised;
DISCARD ALL;
SELECT * FROM advised;
SELECT count(pg_advisory_xact_lock(n)) FROM generate_series(1, 1000) n; SELECT count(*) FROM advised;

-- Transaction ids
BEGIN;
SELECT txid_current_if_assigned(), pg_current_xact_id_if_assigned();
SELECT txid_current()::text = pg_current_xact_id()::text AS same;
SELECT txid_current_if_assigned() = txid_current() AS same;
SELECT locktype, mode, granted, fastpath, waitstart FROM pg_locks
  WHERE pid = pg_backend_pid() AND (transactionid::text = txid_current()::text OR virtualxid = virtualtransaction) ORDER BY 1;
COMMIT;

-- The session as others see it
SET application_name = 'calf';
SELECT datname = current_database() AS here, usename, application_name, state, wait_event, backend_xid, leader_pid, backend_type,
  xact_start = now() AS began, backend_start <= query_start AS ordered, left(query, 14) FROM pg_stat_activity WHERE pid = pg_backend_pid();
SELECT pg_blocking_pids(pg_backend_pid()), pg_blocking_pids(-1), pg_cancel_backend(2147483647), pg_terminate_backend(2147483647, 5);
SELECT pg_terminate_backend(1, -1);
SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60);

SET client_min_messages = info; SHOW client_min_messages; DROP TABLE IF EXISTS nowhere;
SET client_min_messages = warning; DROP TABLE IF EXISTS nowhere; SELECT pg_advisory_unlock(9);
SET client_min_messages = error; SELECT pg_advisory_unlock(9);
SET client_min_messages = fatal;
