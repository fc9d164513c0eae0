SELECT l_partkey, l_suppkey, sum(l_quantity) AS quantity FROM lineitem GROUP BY 1, 2 ORDER BY quantity DESC, 1, 2 LIMIT 10;
