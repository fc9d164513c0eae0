SELECT sum(o_totalprice) FROM (SELECT DISTINCT ON (o_custkey) o_totalprice FROM orders ORDER BY o_custkey, o_orderkey DESC) last;
