SELECT o_clerk, o_orderpriority, max(o_comment) FROM orders GROUP BY 1, 2 ORDER BY 3, 1, 2 LIMIT 10;
