SELECT sum(o_totalprice)
FROM customer, LATERAL (SELECT o_totalprice FROM orders WHERE o_custkey = c_custkey ORDER BY 1 DESC LIMIT 1) dearest WHERE c_nationkey < 5;
