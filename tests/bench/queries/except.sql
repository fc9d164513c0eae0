SELECT count(*) FROM (SELECT ps_partkey, ps_suppkey FROM partsupp EXCEPT SELECT l_partkey, l_suppkey FROM lineitem WHERE l_tax = 0) unsold;
