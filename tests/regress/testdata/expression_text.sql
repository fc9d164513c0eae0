-- Stored expressions print as PostgreSQL prints them.
CREATE TABLE shown (
  i int DEFAULT -1, b bigint, n numeric(6,2) DEFAULT 1.5, t text DEFAULT 'it''s \', v varchar(5), c char(2), d date DEFAULT CURRENT_DATE, f bool, a int[],
  CONSTRAINT arithmetic CHECK (i + 1 - (i - 2) * -i > (i + i) / 2 AND i - (i - 1) < b),
  CONSTRAINT logic CHECK ((f OR i IS NULL) AND NOT (f AND d IS NOT NULL) OR (i > 0) IS NOT TRUE),
  CONSTRAINT distinctness CHECK (i IS DISTINCT FROM 1 AND t IS NOT DISTINCT FROM 'a'),
  CONSTRAINT lists CHECK (i IN (1, 2) AND t NOT IN ('a', 'b') AND i <= ALL (a)),
  CONSTRAINT casts CHECK (v <> '' AND c = 'x' AND (i + 1)::text <> t::varchar(2) AND n > 1.5 AND n::int > -1),
  CONSTRAINT calls CHECK (coalesce(nullif(i, 0), greatest(1, length(t))) > 0 AND left(t, 1) NOT LIKE 'x%'),
  CONSTRAINT keywords CHECK (substring(t FROM 1 FOR 2) <> trim(LEADING 'x' FROM t) AND extract(year FROM d) > 0.5 AND position('a' IN t) > 0),
  CONSTRAINT subscripts CHECK (a[1] > (a[1:])[2] AND a <> ARRAY[]::int[])
);
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'shown'::regclass ORDER BY conname;
SELECT pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid = 'shown'::regclass ORDER BY conname;
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'shown'::regclass ORDER BY adnum;
