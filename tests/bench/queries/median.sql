SELECT o_orderpriority, percentile_disc(0.5) WITHIN GROUP (ORDER BY o_totalprice) FROM orders GROUP BY 1 ORDER BY 1;
