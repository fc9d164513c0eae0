-- Keys.
CREATE TABLE bad (a int, b int) PARTITION BY LIST (a, b);
CREATE TABLE bad (a int) PARTITION BY RANGE (z);
CREATE TABLE bad (a int) PARTITION BY RANGE (ctid);
CREATE TABLE bad (a int) PARTITION BY RANGE ((a + random()));
CREATE TABLE bad (a int) PARTITION BY RANGE ((1 + 1));
CREATE TABLE bad (a int) PARTITION BY RANGE ((max(a)));
CREATE TABLE bad (a int) PARTITION BY RANGE (((SELECT 1)));
CREATE TABLE bad (a json) PARTITION BY RANGE (a);
CREATE TABLE bad (a bit(3)) PARTITION BY HASH (a);
CREATE TABLE bad (a int) PARTITION BY RANGE (a text_ops);
CREATE TABLE bad (a int, b int GENERATED ALWAYS AS (a * 2) STORED) PARTITION BY RANGE (b);
CREATE TABLE bad (a int, b int PRIMARY KEY) PARTITION BY RANGE (a);
CREATE TABLE bad (a int UNIQUE) PARTITION BY RANGE ((a + 1));
CREATE TABLE bad (a int CHECK (a > 0) NO INHERIT) PARTITION BY RANGE (a);
CREATE TABLE bad (a int) PARTITION BY RANGE (a) WITH (fillfactor = 50);

-- Ranges.
CREATE TABLE milk (day date, herd int, litres numeric(6,1) NOT NULL DEFAULT 0 CHECK (litres >= 0)) PARTITION BY RANGE (day, herd);
CREATE TABLE milk_old PARTITION OF milk FOR VALUES FROM (MINVALUE, MINVALUE) TO ('2020-01-01', MINVALUE);
CREATE TABLE milk_a PARTITION OF milk (litres DEFAULT 1, herd NOT NULL) FOR VALUES FROM ('2020-01-01', -5) TO ('2020-01-01', 10);
CREATE TABLE milk_b PARTITION OF milk FOR VALUES FROM ('2020-01-01', 10) TO ('2020-06-01'::date + 1, MAXVALUE);
CREATE TABLE milk_rest PARTITION OF milk DEFAULT;
CREATE TABLE bad PARTITION OF milk DEFAULT;
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2020-03-01', 0) TO ('2021-01-01', 0);
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2020-01-01', -9) TO ('2020-01-01', 0);
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2022-01-01', 1) TO ('2022-01-01', 1);
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2022-01-01') TO ('2023-01-01');
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2022-01-01', NULL) TO ('2023-01-01', 1);
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2022-01-01', 1) TO (MAXVALUE, 1);
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2022-01-01', herd) TO ('2023-01-01', 1);
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM (true, 1) TO ('2023-01-01', 1);
CREATE TABLE bad PARTITION OF milk FOR VALUES IN (1);
CREATE TABLE bad PARTITION OF milk (nope NOT NULL) FOR VALUES FROM ('2022-01-01', 1) TO ('2023-01-01', 1);
CREATE TABLE bad PARTITION OF milk_a DEFAULT;
CREATE TEMP TABLE bad PARTITION OF milk FOR VALUES FROM ('2022-01-01', 1) TO ('2023-01-01', 1);
INSERT INTO milk VALUES ('2022-05-05', 1);
CREATE TABLE bad PARTITION OF milk FOR VALUES FROM ('2022-01-01', 1) TO ('2023-01-01', 1);

-- Lists and hashes, nested.
CREATE TABLE calf (name text, breed varchar(9), tag bigint) PARTITION BY LIST (lower(breed));
CREATE TABLE calf_dairy PARTITION OF calf FOR VALUES IN ('jersey', 'holstein', 'jersey') PARTITION BY HASH (tag, name);
CREATE TABLE calf_unknown PARTITION OF calf FOR VALUES IN (NULL, 'o''dd');
CREATE TABLE calf_rest PARTITION OF calf DEFAULT PARTITION BY RANGE ((tag + 1), name text_pattern_ops);
CREATE TABLE bad PARTITION OF calf FOR VALUES IN ('angus', NULL);
CREATE TABLE dairy_0 PARTITION OF calf_dairy FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE dairy_1 PARTITION OF calf_dairy FOR VALUES WITH (MODULUS 8, REMAINDER 5);
CREATE TABLE bad PARTITION OF calf_dairy FOR VALUES WITH (MODULUS 4, REMAINDER 2);
CREATE TABLE bad PARTITION OF calf_dairy FOR VALUES WITH (MODULUS 4, REMAINDER 1);
CREATE TABLE bad PARTITION OF calf_dairy FOR VALUES WITH (MODULUS 6, REMAINDER 1);
CREATE TABLE bad PARTITION OF calf_dairy FOR VALUES WITH (MODULUS 4, REMAINDER 4);
CREATE TABLE bad PARTITION OF calf_dairy FOR VALUES WITH (MODULUS 0, REMAINDER 0);
CREATE TABLE bad PARTITION OF calf_dairy DEFAULT;

-- What the catalog says.
SELECT relname, relkind, relispartition, relhassubclass, pg_get_expr(relpartbound, oid), pg_get_partkeydef(oid)
FROM pg_class WHERE relname ~ '^(milk|calf|dairy)' ORDER BY 1;
SELECT relname, pg_get_partition_constraintdef(oid) FROM pg_class WHERE relname ~ '^(milk|calf)' ORDER BY 1;
SELECT pg_get_partition_constraintdef('dairy_1'::regclass) ~ '8, 5, tag, name';
SELECT partrelid::regclass, partstrat, partnatts, partdefid::regclass, partattrs, partclass, pg_get_expr(partexprs, partrelid)
FROM pg_partitioned_table WHERE partrelid IN ('milk'::regclass, 'calf'::regclass) ORDER BY partstrat;
SELECT inhrelid::regclass::text, inhseqno, inhdetachpending FROM pg_inherits WHERE inhparent = 'calf'::regclass ORDER BY 1;
SELECT * FROM pg_partition_tree('calf') ORDER BY relid::text;
SELECT * FROM pg_partition_ancestors('dairy_1');
SELECT pg_partition_root('dairy_1'), pg_partition_root('pg_class'), pg_relation_size('calf');
SELECT attname, attnotnull, attislocal, attinhcount, pg_get_expr(adbin, adrelid)
FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attrelid = 'milk_a'::regclass AND attnum > 0 ORDER BY attnum;
SELECT conname, conislocal, coninhcount FROM pg_constraint WHERE conrelid = 'milk_a'::regclass;
SELECT satisfies_hash_partition('calf_dairy'::regclass, 8, r, 7::bigint, 'Bess'::text) FROM generate_series(0, 7) r;
SELECT satisfies_hash_partition('calf_dairy'::regclass, 8, 0, 7::bigint);
SELECT satisfies_hash_partition('calf_dairy'::regclass, 8, 0, 7, 'Bess'::text);
SELECT satisfies_hash_partition('calf'::regclass, 8, 0, 7);

-- Rows hash as they do in PostgreSQL.
CREATE FUNCTION spread(type text, VARIADIC literals text[]) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
	found int[];
BEGIN
	EXECUTE format('CREATE TABLE hashed (v %s) PARTITION BY HASH (v)', type);
	EXECUTE format('SELECT array_agg(r ORDER BY n) FROM unnest($1) WITH ORDINALITY AS l (v, n), generate_series(0, 100) r
		WHERE satisfies_hash_partition(''hashed''::regclass, 101, r, v::%s)', type) INTO found USING literals;
	DROP TABLE hashed;
	RETURN found;
END $$;
CREATE TYPE pair AS (a int, b text);
SELECT spread('int2', '1', '-1', NULL), spread('int8', '1', '-1', '9000000000', '-9000000000'), spread('bool', 't', 'f'), spread('oid', '4000000000');
SELECT spread('text', '', 'a calf and her mother'), spread('char(5)', 'ab'), spread('name', 'ab'), spread('"char"', 'a'), spread('bytea', '\x00ff');
SELECT spread('numeric', '0', '1.50', '-12345678.9', 'NaN'), spread('float4', '1.5', '0'), spread('float8', '-2.25', 'NaN');
SELECT spread('date', '1999-01-01', '2024-02-29'), spread('timestamptz', '2024-01-01 00:00+02'), spread('time', '12:30'), spread('timetz', '12:30+02'), spread('interval', '1 mon 2 days');
SELECT spread('uuid', '123e4567-e89b-12d3-a456-426614174000'), spread('inet', '10.0.0.1/8', '::1'), spread('jsonb', '{"a": [1]}'), spread('pg_lsn', '1/2');
SELECT spread('int[]', '{}', '{1,NULL,3}'), spread('pair', '(1,a)', '(,b)');

-- A key follows renames, and its table goes with what it needs.
CREATE FUNCTION half(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1 / 2; END';
CREATE TABLE pen (size int, spare int) PARTITION BY LIST (half(size));
CREATE TABLE pen_2 PARTITION OF pen FOR VALUES IN (2);
ALTER TABLE pen RENAME size TO area;
ALTER FUNCTION half RENAME TO halve;
SELECT pg_get_partkeydef('pen'::regclass);
INSERT INTO pen VALUES (5) RETURNING tableoid::regclass, *;
DROP FUNCTION halve;
DROP FUNCTION halve CASCADE;
SELECT to_regclass('pen'), to_regclass('pen_2');
DROP TABLE calf_dairy;
SELECT relid FROM pg_partition_tree('calf') ORDER BY relid::text;
DROP TABLE calf, milk;
SELECT count(*) FROM pg_class WHERE relname ~ '^(milk|calf|dairy)';
