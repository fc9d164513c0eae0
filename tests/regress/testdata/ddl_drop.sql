CREATE SCHEMA barn;
CREATE SCHEMA barn;
CREATE SCHEMA IF NOT EXISTS barn;
CREATE SCHEMA pg_barn;
CREATE SCHEMA loft AUTHORIZATION nobody;
CREATE TABLE barn.stall (id int PRIMARY KEY, size int);
CREATE INDEX ON barn.stall (size);
CREATE TABLE "Field" (id int);
CREATE VIEW big (stall) AS SELECT id, size FROM barn.stall WHERE size > 2;
CREATE VIEW barn.bigger AS SELECT * FROM big WHERE size > 4;
CREATE VIEW mixed AS SELECT stall FROM barn.bigger WHERE EXISTS (SELECT FROM "Field");
INSERT INTO barn.stall VALUES (1, 3), (2, 5);
SELECT * FROM barn.bigger;

-- A view may gain columns, and nothing else.
CREATE VIEW big AS SELECT 1;
CREATE VIEW bad (a, b) AS SELECT 1;
CREATE VIEW bad AS SELECT 1 AS a, 2 AS a;
CREATE OR REPLACE VIEW big AS SELECT 1 AS stall;
CREATE OR REPLACE VIEW big AS SELECT 1 AS pen, 2 AS size;
CREATE OR REPLACE VIEW big AS SELECT 1.5 AS stall, 2 AS size;
CREATE OR REPLACE VIEW "Field" AS SELECT 1 AS id;
CREATE OR REPLACE VIEW big AS SELECT id AS stall, size * 2 AS size, 'new' AS note FROM barn.stall;
SELECT * FROM barn.bigger ORDER BY 1;
CREATE INDEX ON big (size);

DROP TABLE barn.stall;
DROP TABLE barn.stall, "Field";
DROP VIEW big;
DROP SCHEMA barn;
DROP INDEX barn.stall_pkey;
DROP TABLE big;
DROP VIEW "Field";
DROP INDEX big;
DROP TABLE barn.stall_pkey;
DROP TABLE stall;
DROP INDEX stall_pkey;
DROP VIEW loft.big;
DROP SCHEMA loft;
DROP TABLE IF EXISTS stall, loft.stall;
DROP SCHEMA IF EXISTS loft;
DROP TABLE pg_class;
DROP SCHEMA pg_catalog;
DROP ACCESS METHOD btree;
DROP ACCESS METHOD IF EXISTS squash;

BEGIN;
DROP SCHEMA barn CASCADE;
SELECT to_regclass('big'), to_regclass('"Field"');
CREATE SCHEMA barn;
CREATE TABLE barn.stall (other text);
ROLLBACK;
SELECT * FROM barn.stall WHERE id = 2;

DROP INDEX barn.stall_size_idx;
DROP TABLE "Field" CASCADE;
DROP VIEW big, barn.bigger;
DROP TABLE barn.stall, barn.stall;
DROP SCHEMA barn;

-- Names are created in the first schema of the path that exists.
DROP SCHEMA public;
CREATE TABLE homeless ();
CREATE SCHEMA public;
CREATE SCHEMA AUTHORIZATION CURRENT_USER;
CREATE TABLE housed ();
SELECT schemaname FROM pg_tables WHERE tablename = 'housed';
