-- Creating, altering and dropping databases. The names are unusual because a server's databases are shared.
SELECT oid, datname, datdba, encoding, datlocprovider, datistemplate, datallowconn, datconnlimit, dattablespace, datacl,
    shobj_description(oid, 'pg_database')
FROM pg_database WHERE oid < 16384 ORDER BY oid;

CREATE DATABASE regress_calf_a;
CREATE DATABASE "Regress ""calf"" b" WITH TEMPLATE = template0 OWNER = postgres ENCODING = 'utf-8' LC_COLLATE 'POSIX' LC_CTYPE 'C.UTF-8'
    LOCALE_PROVIDER libc TABLESPACE pg_default STRATEGY = FILE_COPY IS_TEMPLATE on ALLOW_CONNECTIONS 0 CONNECTION LIMIT 3;
CREATE DATABASE regress_calf_c TEMPLATE "Regress ""calf"" b" ENCODING 6 OWNER DEFAULT CONNECTION LIMIT DEFAULT;
CREATE VIEW ours AS SELECT datname, datcollate, datctype, datistemplate, datallowconn, datconnlimit, datacl
FROM pg_database WHERE datname ILIKE 'regress%calf%' ORDER BY datname;
SELECT * FROM ours;
SELECT pg_database_size('regress_calf_a') = pg_database_size(oid), has_database_privilege(oid, 'connect'),
    has_database_privilege(datname, 'create')
FROM pg_database WHERE datname = 'regress_calf_a';
SELECT pg_database_size('regress_calf_none');
SELECT count(*) FROM pg_database WHERE datname = current_database();

-- What CREATE DATABASE refuses.
CREATE DATABASE regress_calf_a;
CREATE DATABASE template0;
CREATE DATABASE regress_calf_x TEMPLATE regress_calf_none;
CREATE DATABASE regress_calf_x OWNER nobody_at_all;
CREATE DATABASE regress_calf_x OWNER postgres OWNER postgres;
CREATE DATABASE regress_calf_x colour 'brown';
CREATE DATABASE regress_calf_x ENCODING 'none';
CREATE DATABASE regress_calf_x ENCODING 'SJIS';
CREATE DATABASE regress_calf_x ENCODING 99;
CREATE DATABASE regress_calf_x ENCODING '6';
CREATE DATABASE regress_calf_x LC_COLLATE 'C';
CREATE DATABASE regress_calf_x TEMPLATE regress_calf_c LOCALE 'C.UTF-8';
CREATE DATABASE regress_calf_x LOCALE_PROVIDER other;
CREATE DATABASE regress_calf_x STRATEGY other;
CREATE DATABASE regress_calf_x TABLESPACE other;
CREATE DATABASE regress_calf_x TABLESPACE pg_global;
CREATE DATABASE regress_calf_x CONNECTION LIMIT -2;
CREATE DATABASE regress_calf_x CONNECTION LIMIT '1';
CREATE DATABASE regress_calf_x IS_TEMPLATE 'yes';
CREATE DATABASE regress_calf_x IS_TEMPLATE '1';
CREATE DATABASE regress_calf_x ALLOW_CONNECTIONS 2;
SELECT 1; CREATE DATABASE regress_calf_x;
BEGIN;
CREATE DATABASE regress_calf_x;
ROLLBACK;
BEGIN;
DROP DATABASE regress_calf_a;
ROLLBACK;
SET default_transaction_read_only = on;
CREATE DATABASE regress_calf_x;
DROP DATABASE regress_calf_a;
ALTER DATABASE regress_calf_a RENAME TO regress_calf_x;
RESET default_transaction_read_only;

-- ALTER DATABASE is transactional, together with other DDL.
BEGIN;
ALTER DATABASE regress_calf_a RENAME TO regress_calf_d;
CREATE TABLE kept (n int);
SAVEPOINT s;
ALTER DATABASE regress_calf_d CONNECTION LIMIT 7 IS_TEMPLATE true;
ALTER DATABASE regress_calf_c RENAME TO regress_calf_a;
SELECT * FROM ours;
ROLLBACK TO s;
ALTER DATABASE regress_calf_d WITH ALLOW_CONNECTIONS false;
COMMIT;
BEGIN;
ALTER DATABASE regress_calf_c RENAME TO regress_calf_x;
ROLLBACK;
SELECT * FROM ours;
SELECT * FROM kept;
ALTER DATABASE regress_calf_d RENAME TO regress_calf_c;
ALTER DATABASE regress_calf_none RENAME TO regress_calf_x;
ALTER DATABASE regress_calf_none IS_TEMPLATE true;
ALTER DATABASE regress_calf_d ENCODING 'UTF8';
ALTER DATABASE regress_calf_d TABLESPACE pg_default IS_TEMPLATE true;
ALTER DATABASE regress_calf_d SET TABLESPACE other;
ALTER DATABASE regress_calf_d CONNECTION LIMIT -5;

DROP DATABASE "Regress ""calf"" b";
DROP DATABASE template1;
ALTER DATABASE "Regress ""calf"" b" IS_TEMPLATE DEFAULT ALLOW_CONNECTIONS DEFAULT CONNECTION LIMIT DEFAULT;
SELECT * FROM ours;
DROP DATABASE "Regress ""calf"" b";
DROP DATABASE IF EXISTS regress_calf_c WITH (FORCE);
DROP DATABASE regress_calf_d;
DROP DATABASE regress_calf_d;
DROP DATABASE IF EXISTS regress_calf_d;
SELECT * FROM ours;
