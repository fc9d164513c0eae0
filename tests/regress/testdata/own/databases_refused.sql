-- Options of databases that are not built.
CREATE DATABASE d TEMPLATE template0 ENCODING 'LATIN1';
CREATE DATABASE d OID 20000;
SELECT pg_stat_reset_shared('io');
