SELECT count(DISTINCT o_comment) FROM orders;
