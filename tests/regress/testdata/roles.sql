-- Attributes
CREATE ROLE ro_plain;
CREATE USER ro_user CREATEDB CONNECTION LIMIT 3 VALID UNTIL '2040-01-02 03:04:05+00';
CREATE GROUP ro_group NOINHERIT USER ro_user;
CREATE ROLE ro_boss CREATEROLE;
CREATE ROLE ro_super SUPERUSER;
CREATE ROLE ro_plain;
CREATE ROLE pg_mine;
CREATE ROLE ro_bad LOGIN NOLOGIN;
CREATE ROLE ro_bad CONNECTION LIMIT -2;
CREATE ROLE ro_bad VALID UNTIL 'soon';
CREATE ROLE ro_bad IN ROLE ro_missing;
ALTER ROLE ro_plain REPLICATION BYPASSRLS VALID UNTIL 'infinity' PASSWORD '';
ALTER ROLE pg_monitor LOGIN;
ALTER ROLE postgres NOSUPERUSER;
SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolbypassrls, rolconnlimit, rolpassword, rolvaliduntil
FROM pg_authid WHERE rolname LIKE 'ro\_%' ORDER BY 1;
SELECT usename, usecreatedb, passwd FROM pg_user WHERE usename LIKE 'ro\_%';
SELECT groname, grolist::regrole[] FROM pg_group WHERE groname LIKE 'ro\_%' ORDER BY 1;
SELECT oid, rolname FROM pg_roles WHERE oid < 16384 ORDER BY 1;
SELECT 'ro_user'::regrole, to_regrole('ro_missing'), 10::regrole, pg_get_userbyid(1);
SELECT 'ro_missing'::regrole;
COMMENT ON ROLE ro_plain IS 'nobody special';
SELECT shobj_description('ro_plain'::regrole, 'pg_authid');
BEGIN;
ALTER ROLE ro_plain RENAME TO ro_renamed;
SELECT to_regrole('ro_plain'), to_regrole('ro_renamed');
ROLLBACK;
ALTER ROLE ro_plain RENAME TO ro_user;

-- Membership
CREATE VIEW members AS SELECT roleid::regrole::text, member::regrole::text, grantor::regrole::text, admin_option, inherit_option, set_option
FROM pg_auth_members WHERE roleid::regrole::text LIKE 'ro\_%' ORDER BY 1, 2, 3;
GRANT SELECT ON members TO PUBLIC;
GRANT ro_plain TO ro_group WITH ADMIN OPTION;
GRANT ro_plain TO ro_group;
GRANT ro_user TO ro_plain;
GRANT ro_plain TO ro_user WITH FORCE TRUE;
GRANT ro_plain TO PUBLIC;
TABLE members;
SELECT pg_has_role('ro_user', 'ro_plain', 'member'), pg_has_role('ro_user', 'ro_plain', 'usage'), pg_has_role('ro_user', 'ro_plain', 'set'),
  pg_has_role('ro_user', 'ro_group', 'usage with admin option'), pg_has_role('ro_user'::regrole::oid, 'ro_plain', 'member with admin option');
SELECT pg_has_role('ro_user', 'drive');
SET ROLE ro_user;
GRANT ro_plain TO ro_boss WITH ADMIN TRUE, SET FALSE;
GRANT ro_group TO ro_boss;
SET ROLE ro_boss;
GRANT ro_plain TO ro_group WITH ADMIN OPTION;
GRANT ro_plain TO ro_user GRANTED BY ro_group;
GRANT ro_plain TO ro_user;
SELECT * FROM information_schema.applicable_roles ORDER BY 1, 2;
SELECT * FROM information_schema.enabled_roles ORDER BY 1;
RESET ROLE;
TABLE members;
REVOKE ro_plain FROM ro_boss;
REVOKE ADMIN OPTION FOR ro_plain FROM ro_group;
DROP ROLE ro_group;
REVOKE ADMIN OPTION FOR ro_plain FROM ro_group CASCADE;
ALTER GROUP ro_group ADD USER ro_boss;
ALTER GROUP ro_group DROP USER ro_boss;
TABLE members;

-- CREATEROLE
SET SESSION AUTHORIZATION ro_boss;
CREATE ROLE ro_hired CREATEDB;
CREATE ROLE ro_hired;
SET ROLE ro_hired;
SET createrole_self_grant = 'lend';
SET createrole_self_grant = set, inherit;
SET createrole_self_grant = 'set, inherit';
CREATE ROLE ro_deputy;
TABLE members;
ALTER ROLE ro_hired LOGIN;
ALTER ROLE ro_hired NOSUPERUSER;
ALTER ROLE ro_user NOLOGIN;
ALTER ROLE ro_boss PASSWORD NULL;
ALTER ROLE ro_boss CONNECTION LIMIT 1;
ALTER ROLE ro_super PASSWORD NULL;
ALTER ROLE ro_boss RENAME TO ro_chief;
COMMENT ON ROLE ro_user IS 'no';
GRANT ro_super TO ro_boss;
DROP ROLE ro_user;
DROP ROLE ro_boss;
DROP ROLE CURRENT_USER;
DROP ROLE IF EXISTS ro_missing, ro_hired;

-- The session's users
SET ROLE ro_deputy;
SELECT session_user, current_user, current_setting('role'), current_setting('is_superuser');
RESET ALL;
SELECT current_user;
SET ROLE ro_super;
SET ROLE ro_missing;
SET SESSION AUTHORIZATION ro_user;
SELECT session_user, current_user, current_setting('role');
BEGIN;
SET LOCAL ROLE ro_group;
SAVEPOINT s;
SET ROLE ro_plain;
SELECT current_user;
ROLLBACK TO s;
SELECT current_user;
COMMIT;
SELECT current_user;
SELECT set_config('role', 'ro_group', false);
SELECT current_user;
DISCARD ALL;
SELECT session_user, current_user, current_setting('is_superuser');

-- "$user", in a statement that is cached
CREATE SCHEMA AUTHORIZATION ro_user CREATE VIEW whose AS SELECT 'the user''s';
CREATE VIEW whose AS SELECT 'public';
PREPARE whose AS TABLE whose;
EXECUTE whose;
SET ROLE ro_user;
EXECUTE whose;

-- What is for superusers
SET session_replication_role = replica;
SET deadlock_timeout = '2s';
CHECKPOINT;
COPY whose TO '/nonexistent/out';
SELECT pg_stat_reset();
SELECT count(*) FROM pg_authid;
CREATE ROLE ro_bad;
CREATE ACCESS METHOD mine TYPE INDEX HANDLER bthandler;
CREATE FUNCTION tight() RETURNS int LEAKPROOF RETURN 1;
CREATE EXTENSION citext;
SELECT pg_cancel_backend(pg_backend_pid());
SELECT state, query, backend_type FROM pg_stat_activity WHERE pid = pg_backend_pid();
RESET ROLE;
SET deadlock_timeout = '2s';
SET ROLE ro_user;
RESET ALL;
SHOW deadlock_timeout;
RESET ROLE;

DROP ROLE pg_monitor;
DROP ROLE ro_user;
DROP OWNED BY ro_user;
DROP ROLE ro_plain, ro_user, ro_group, ro_boss, ro_super, ro_deputy;
TABLE members;
