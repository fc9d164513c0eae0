SELECT date_trunc('month', o_orderdate::timestamp), to_char(o_orderdate, 'Dy'), count(*) FROM orders GROUP BY 1, 2 ORDER BY 1, 2;
