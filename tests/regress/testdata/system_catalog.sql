CREATE SCHEMA barn;
CREATE TABLE calf (
    id bigint PRIMARY KEY DEFAULT 1 + 2::bigint, name varchar(20) NOT NULL DEFAULT 'x', "Weight" numeric(6,2) DEFAULT 40,
    born timestamptz DEFAULT now(), marks text[], CHECK ("Weight" > 0 AND id < 100 OR name IS NULL)
);
CREATE UNIQUE INDEX ON calf (name DESC, "Weight" NULLS FIRST);
CREATE TABLE barn.calf (id int);
CREATE VIEW heavy AS SELECT id, name FROM calf WHERE "Weight" > 100;

SELECT n.nspname, c.relname, c.relkind, c.relnatts, c.relchecks, c.relhasindex, c.relhasrules, c.relreplident, a.amname,
    pg_table_is_visible(c.oid), c.oid::regclass, pg_get_userbyid(c.relowner)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace LEFT JOIN pg_am a ON a.oid = c.relam
WHERE n.nspname IN ('public', 'barn') ORDER BY 1, 2;
SELECT attname, atttypid::regtype, format_type(atttypid, atttypmod), attlen, attndims, attbyval, attalign, attstorage, attnotnull,
    attcollation, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true)
FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
WHERE attrelid = 'calf'::regclass AND attnum > 0 ORDER BY attnum;
SELECT indexrelid::regclass, indisunique, indisprimary, indkey, indkey[0], 2 = ANY (indkey), indkey::int2[], indoption, indcollation,
    pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 2, true)
FROM pg_index WHERE indrelid = 'calf'::regclass ORDER BY indexrelid;
SELECT conname, conindid::regclass, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true)
FROM pg_constraint WHERE conrelid = 'calf'::regclass ORDER BY 1;
SELECT * FROM pg_tables WHERE tablename = 'calf' ORDER BY 1;
SELECT * FROM pg_views WHERE schemaname = 'public';
SELECT pg_get_viewdef('heavy', true), pg_get_viewdef('calf'::regclass), pg_get_indexdef(0), pg_get_constraintdef(0);
SET search_path = barn;
SELECT pg_get_viewdef('public.heavy'), 'public.calf'::regclass, 'barn.calf'::regclass, current_schema, current_schemas(true);
RESET search_path;

-- The system relations have PostgreSQL's columns.
SELECT c.oid, relname, relkind, string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE attnum > 0 AND relname IN ('pg_am', 'pg_attrdef', 'pg_attribute', 'pg_class', 'pg_collation', 'pg_constraint', 'pg_database',
    'pg_description', 'pg_index', 'pg_indexes', 'pg_inherits', 'pg_language', 'pg_namespace', 'pg_proc', 'pg_rewrite', 'pg_roles',
    'pg_settings', 'pg_shdescription', 'pg_tables', 'pg_tablespace', 'pg_type', 'pg_user', 'pg_views')
GROUP BY 1, 2, 3 ORDER BY 2;
SELECT oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typarray, typalign, typstorage, typcollation
FROM pg_type WHERE typname IN ('bool', 'int2', '_int8', 'numeric', 'text', 'name', 'interval', 'oidvector', 'void') ORDER BY 1;
SELECT oid, proname, prokind, proisstrict, proretset, provolatile, proargtypes, prorettype::regtype,
    pg_get_function_arguments(oid), pg_get_function_result(oid)
FROM pg_proc WHERE proname IN ('pg_get_expr', 'set_config', 'bool_and', 'pg_table_size') ORDER BY 1;
SET work_mem = '8MB';
SELECT setting, unit, vartype, context, source FROM pg_settings WHERE name = 'work_mem';

-- Names of objects.
SELECT ' Barn . "calf" '::regclass, 'calf'::text::regclass, 1259::regclass, 1::regclass, 'pg_class'::regclass::int, 'pg_class'::regclass::bigint;
SELECT 'int'::regtype, 'varchar(3)[]'::regtype, 'barn'::regnamespace, 'pg_typeof'::regproc, 1716::regproc, 0::regproc;
SELECT to_regclass('cow'), to_regclass('loft.calf'), to_regtype('cow'), to_regnamespace('loft'), to_regproc('abs');
SELECT 'cow'::regclass;
SELECT 'a b'::regclass;
SELECT 'a.b.c.d'::regclass;
SELECT 'cow'::regtype;
SELECT 'loft'::regnamespace;
SELECT 'abs'::regproc;
SELECT '1 2'::int2vector, ''::oidvector;
SELECT 'x'::pg_node_tree;

-- System functions.
SELECT current_user, session_user, version() LIKE 'PostgreSQL 16.%', pg_backend_pid() > 0, pg_encoding_to_char(6), pg_encoding_to_char(99);
SELECT pg_typeof(1.5), pg_typeof(NULL), pg_typeof(ARRAY['a']), format_type(1042, NULL), format_type(1042, -1), format_type(1, 1), format_type(NULL, 1);
SELECT set_config('my.calf', 'Ada', false), current_setting('my.calf'), current_setting('my.cow', true);
SELECT current_setting('my.cow');
SELECT obj_description('public'::regnamespace, 'pg_namespace'), obj_description('calf'::regclass), col_description('calf'::regclass, 1);
SELECT has_table_privilege('calf', 'select, INSERT'), has_schema_privilege('barn', 'usage'), has_table_privilege(1::oid, 'select');
SELECT has_table_privilege('calf', 'milk');
SELECT n, pg_size_pretty(n), pg_size_pretty(-n::numeric)
FROM unnest(ARRAY[0, 10239, 10240, 10751, 10752, 10485247, 10485248, 99999999999, 9223372036854775807]) n;
SELECT pg_column_size(1), pg_column_size(1::int8), pg_column_size('abc'::text), pg_column_size(NULL::int), pg_column_compression('abc'::text);
INSERT INTO calf (id, marks) VALUES (1, ARRAY[repeat('spot', 5000)]);
SELECT pg_column_size(name), pg_column_compression(name), pg_column_size(marks) < 1000, pg_column_compression(marks) IS NOT NULL FROM calf;
SELECT pg_relation_size('calf') > 0, pg_total_relation_size('calf') = pg_table_size('calf') + pg_indexes_size('calf'),
    pg_relation_size('heavy'), pg_table_size(1);
