SELECT upper(split_part(o_comment, ' ', 2)), avg(length(replace(o_comment, 'e', ''))) FROM orders GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
