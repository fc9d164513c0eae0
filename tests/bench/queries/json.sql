SELECT sum(length(doc::text))
FROM (SELECT jsonb_agg(jsonb_build_object('key', ps_suppkey, 'cost', ps_supplycost)) AS doc FROM partsupp GROUP BY ps_partkey) docs;
