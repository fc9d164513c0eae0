SELECT count(*), sum(o_totalprice)
FROM (SELECT o_totalprice, rank() OVER (PARTITION BY o_custkey ORDER BY o_orderdate DESC) AS place FROM orders) ranked WHERE place <= 2;
