SELECT count(*) FROM orders WHERE o_comment ~ 'f[a-z]+ly (pending|final)' OR o_comment ILIKE '%IRONIC%dep%';
