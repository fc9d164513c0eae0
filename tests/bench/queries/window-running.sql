SELECT max(running)
FROM (SELECT sum(o_totalprice) OVER (ORDER BY o_orderdate, o_orderkey ROWS 100 PRECEDING) AS running FROM orders) sums;
