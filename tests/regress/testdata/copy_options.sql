CREATE TABLE milk (id serial, cow text DEFAULT 'unknown', litres numeric(5,2) DEFAULT 1.5, note text);

-- WHERE sees the defaults.
COPY milk (cow, litres) FROM STDIN WHERE litres > 2 AND milk.id < 4;
Ada	1
Bea	3
Cleo	\N
Dot	5
\.
COPY milk (litres) FROM STDIN WHERE 1 / litres > 0;
1
0
\.
COPY milk FROM STDIN WHERE horns = 2;
\.
COPY milk FROM STDIN WHERE id;
\.
COPY milk FROM STDIN WHERE id IN (SELECT 1);
\.
COPY milk FROM STDIN WHERE max(id) > 1;
\.
COPY milk FROM STDIN WHERE generate_series(1, 2) > 1;
\.
SELECT * FROM milk;

-- DEFAULT
TRUNCATE milk RESTART IDENTITY;
COPY milk FROM STDIN (DEFAULT '\D');
\D	\D	\D	\N
10	\\D	2.345	D
\D	\N	\D	x
\.
COPY milk FROM STDIN (FORMAT csv, DEFAULT '?', FORCE_NULL (note));
?,"?",?,""
20,?,7,"?"
\.
COPY milk FROM STDIN (FORMAT csv, DEFAULT '?');
1,a,1,?
\.
SELECT * FROM milk ORDER BY id;
COPY milk TO STDOUT (DEFAULT '?');
COPY milk FROM STDIN (DEFAULT '\N');
\.
COPY milk FROM STDIN (DEFAULT E'a\tb');
\.
COPY milk FROM STDIN (DEFAULT E'\n');
\.
COPY milk FROM STDIN (FORMAT csv, DEFAULT '"');
\.
CREATE TABLE brand (id int, mark varchar(2) DEFAULT 'too long');
COPY brand (id) FROM STDIN;
\.

-- Options that do not go together.
COPY milk TO STDOUT (FORMAT binary, DELIMITER ',');
COPY milk TO STDOUT (FORMAT binary, NULL '');
COPY milk TO STDOUT (FORMAT binary, HEADER);
COPY milk FROM STDIN (FORMAT binary, DEFAULT '');
\.
COPY milk FROM STDIN (FORMAT binary);
this is no binary data
\.
COPY (SELECT 1 INTO nowhere) TO STDOUT;
COPY (MERGE INTO milk USING brand ON true WHEN MATCHED THEN DELETE) TO STDOUT;
COPY milk TO 'relative.txt';

-- ENCODING. These lines are UTF-8, which the first command takes for something else.
COPY milk (id, cow) FROM STDIN (ENCODING 'latin1');
30	é
\.
SELECT cow FROM milk WHERE id = 30;
COPY (SELECT cow FROM milk WHERE id = 30) TO STDOUT (ENCODING 'ISO-8859-1');
COPY (SELECT '€') TO STDOUT (ENCODING 'latin1');
COPY milk TO STDOUT (ENCODING 'moo');

-- FREEZE needs a table that the subtransaction has made or emptied.
COPY brand FROM STDIN (FREEZE);
\.
BEGIN;
TRUNCATE brand;
COPY brand FROM STDIN (FREEZE);
1	a
\.
SAVEPOINT s;
COPY brand FROM STDIN (FREEZE);
\.
ROLLBACK TO s;
TRUNCATE brand;
RELEASE s;
COPY brand FROM STDIN (FREEZE);
2	b
\.
COMMIT;
SELECT * FROM brand;

-- Domains are checked, also against NULL.
CREATE DOMAIN heads AS int NOT NULL DEFAULT 7 CHECK (VALUE > 0);
CREATE TABLE census (n heads, earlier heads[]);
COPY census FROM STDIN (DEFAULT '?');
1	{1,2}
?	\N
\.
COPY census FROM STDIN;
\N	{}
\.
COPY census FROM STDIN;
1	{0}
\.
SELECT * FROM census ORDER BY n;
