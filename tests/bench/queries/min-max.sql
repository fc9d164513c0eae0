SELECT min(l_shipdate), max(l_shipdate), max(l_orderkey) FROM lineitem;
