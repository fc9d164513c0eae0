SELECT count(*) FROM (SELECT c_comment FROM customer UNION SELECT p_name FROM part UNION SELECT ps_comment FROM partsupp) texts;
