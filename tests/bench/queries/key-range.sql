SELECT o_orderkey, sum(l_quantity) FROM orders JOIN lineitem ON l_orderkey = o_orderkey GROUP BY 1 ORDER BY 1 LIMIT 100;
