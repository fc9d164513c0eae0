-- Operators, casts and their classes.
SELECT oid, oprkind, oprleft::regtype, oprright::regtype, oprresult::regtype, oprcom::regoperator, oprnegate::regoperator, oprcode, oprcanhash
FROM pg_operator WHERE oprright = 'int4'::regtype AND oprleft IN (0, 23) AND oprname IN ('=', '<', '-', '%') ORDER BY oid;
SELECT '+(int4, int8)'::regoperator, '-(NONE,numeric)'::regoperator::oid, '||/'::regoper, 'pg_catalog.||/'::regoper::oid, 96::regoper, 1::regoperator;
SELECT to_regoper('+'), to_regoper('+++'), to_regoperator('=(text,text)'), to_regoperator('=(text,int)');
SELECT '+'::regoper;
SELECT '+++'::regoper;
SELECT '+(int4)'::regoperator;
SELECT '+(int4,int4,int4)'::regoperator;
SELECT '+(text,text)'::regoperator;
SELECT casttarget::regtype, castfunc::regprocedure, castcontext, castmethod FROM pg_cast
WHERE castsource = 'int4'::regtype AND casttarget IN (16, 20, 21, 700, 1700) OR castsource = 'varchar'::regtype AND casttarget = 25 ORDER BY casttarget::oid;
SELECT opcname, opfname, amname FROM pg_opclass c JOIN pg_opfamily f ON f.oid = opcfamily JOIN pg_am a ON a.oid = opfmethod
WHERE opcintype IN ('int2'::regtype, 'date'::regtype, 'name'::regtype, 'inet'::regtype) ORDER BY 1, 3;
SELECT amopstrategy, amopopr::regoperator FROM pg_amop WHERE amopfamily = 1976 AND amoplefttype = 21 AND amoprighttype = 20 ORDER BY 1;
SELECT pg_operator_is_visible(96), pg_opclass_is_visible(1978), pg_opfamily_is_visible(1976), pg_operator_is_visible(1), pg_conversion_is_visible(1);
SELECT pg_describe_object('pg_operator'::regclass, 96, 0), pg_describe_object('pg_opclass'::regclass, 1978, 0), pg_describe_object('pg_opfamily'::regclass, 1976, 0);

-- An extension is no built-in, and its members say whose they are.
CREATE SCHEMA aside;
CREATE EXTENSION citext WITH SCHEMA aside;
SELECT extname, oid >= 16384 FROM pg_extension ORDER BY 1;
SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
WHERE deptype = 'e' AND classid IN ('pg_opclass'::regclass, 'pg_opfamily'::regclass, 'pg_cast'::regclass) ORDER BY 1;
SELECT oid::regoperator, pg_operator_is_visible(oid) FROM pg_operator WHERE oprnamespace = 'aside'::regnamespace AND oprname = '=';
COMMENT ON EXTENSION citext IS NULL;
SELECT obj_description(oid, 'pg_extension') FROM pg_extension WHERE extname = 'citext';
DROP EXTENSION citext;
SELECT count(*) FROM pg_operator WHERE oprnamespace <> 11;

SELECT * FROM pg_options_to_table(ARRAY['a=1', 'b', 'c=x=y', 'd=']);
SELECT * FROM pg_options_to_table(NULL);
SELECT pg_is_in_recovery(), tableoid::regclass FROM pg_cast LIMIT 1;
SELECT * FROM pg_foreign_server, pg_event_trigger, pg_subscription, pg_seclabels;

-- Look-ups by each key, by lists of keys, and from joins and subqueries.
CREATE TABLE farm (id int PRIMARY KEY, parent int CONSTRAINT up REFERENCES farm, size int DEFAULT 3);
CREATE TABLE calf (id int PRIMARY KEY, farm int CONSTRAINT home REFERENCES farm, CONSTRAINT small CHECK (id < 9)) PARTITION BY RANGE (id);
CREATE TABLE young PARTITION OF calf FOR VALUES FROM (0) TO (5);
CREATE DOMAIN age AS int CONSTRAINT small CHECK (VALUE < 9);
SELECT conname, conrelid::regclass FROM pg_constraint WHERE confrelid = 'farm'::regclass ORDER BY 1, 2;
SELECT conname, conrelid::regclass FROM pg_constraint WHERE conindid = 'farm_pkey'::regclass ORDER BY 1, 2;
SELECT conrelid::regclass, contypid::regtype FROM pg_constraint WHERE conname = 'small' ORDER BY conrelid;
SELECT conname FROM pg_constraint WHERE confrelid = 0 AND connamespace = 2200 ORDER BY 1;
SELECT b.conname FROM pg_constraint a JOIN pg_constraint b ON b.oid = a.oid WHERE a.conname IN ('up', 'small') ORDER BY 1;
SELECT relname FROM pg_class WHERE relname = ANY ('{farm,calf,farm,NULL,none}') ORDER BY 1;
SELECT relname FROM pg_class WHERE relname = 'farm'::text OR relname = 'young' ORDER BY 1;
SELECT relname FROM pg_class WHERE relname ~ '^(farm)$';
SELECT relname FROM pg_class WHERE relname ~ '^(far.)$';
SELECT relname FROM pg_class WHERE relname::text = 'calf  '::char(6);
SELECT attname FROM pg_attribute WHERE attrelid IN ('farm'::regclass, 'calf'::regclass) AND attnum = 2 ORDER BY 1;
SELECT inhrelid::regclass FROM pg_inherits WHERE inhparent = 'calf'::regclass;
SELECT indexname FROM pg_indexes WHERE tablename = 'young';
SELECT name, (SELECT count(*) FROM pg_attribute WHERE attrelid = to_regclass(name) AND attnum > 0),
  (SELECT relname FROM pg_class WHERE reltype = to_regtype(name)),
  (SELECT string_agg(deptype::text, '') FROM pg_depend JOIN pg_attrdef d ON objid = d.oid AND classid = d.tableoid WHERE adrelid = to_regclass(name))
FROM unnest('{farm,missing,calf,farm}'::text[]) name;

-- What a dump needs of definitions.
SELECT relname[0], relname[3], relname[4] = '', relname[63] = '', relname[64], relname[-1], relname[0][0], pg_typeof(relname[0]) FROM pg_class WHERE relname = 'farm';
SELECT relname[0:1] FROM pg_class;
SELECT pg_tablespace_location(1663);
CREATE DOMAIN price AS numeric(5,2);
CREATE DOMAIN tag AS varchar(4);
CREATE TABLE sale (id int PRIMARY KEY, p price, t tag, CHECK (p * 2 > p::numeric(4,1) AND t <> 'x'));
CREATE INDEX ON sale ((p + 1), lower(t));
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'sale_check';
SELECT indexdef FROM pg_indexes WHERE tablename = 'sale' ORDER BY 1;
CREATE VIEW grouped AS SELECT * FROM (SELECT id, t FROM sale GROUP BY id) g;
SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
WHERE classid = 'pg_rewrite'::regclass AND refobjid = (SELECT oid FROM pg_constraint WHERE conname = 'sale_pkey');
CREATE FUNCTION padded(char, bit) RETURNS char RETURN $1;
SELECT oid::regprocedure, pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc WHERE proname = 'padded';
SET check_function_bodies = off;
CREATE FUNCTION sell() RETURNS int BEGIN ATOMIC INSERT INTO sale VALUES (1, 2, 'a') ON CONFLICT (t) DO NOTHING RETURNING id; END;
SELECT sell();
CREATE UNIQUE INDEX ON sale (t);
SELECT sell();
CREATE VIEW hen AS SELECT 1 AS n;
CREATE VIEW egg AS TABLE hen;
CREATE OR REPLACE VIEW hen AS TABLE egg;
SELECT count(*) > 0 FROM pg_depend;
