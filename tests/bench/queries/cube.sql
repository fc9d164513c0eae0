SELECT o_orderstatus, o_orderpriority, extract(year FROM o_orderdate), sum(o_totalprice)
FROM orders GROUP BY CUBE (1, 2, 3) ORDER BY 1, 2, 3;
