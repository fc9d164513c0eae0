SELECT l_returnflag, count(DISTINCT l_partkey), count(DISTINCT l_suppkey) FROM lineitem GROUP BY 1 ORDER BY 1;
