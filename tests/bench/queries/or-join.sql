SELECT count(*) FROM part JOIN partsupp ON p_partkey = ps_partkey WHERE p_size = 1 OR ps_availqty < 100;
