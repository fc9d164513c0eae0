SELECT round(sum(l_extendedprice / l_quantity), 2), round(stddev(l_quantity), 6) FROM lineitem WHERE l_shipmode = 'AIR';
