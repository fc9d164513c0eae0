CREATE TABLE whole (a int) PARTITION BY LIST ((whole));
