CREATE TABLE amount (id serial, n numeric);
INSERT INTO amount (n) VALUES (0), (0.25), (-0.004), (7), (-12.5), (1021.675), (-98765.4), (1234567), ('NaN');
CREATE TABLE picture (id serial, p text);
INSERT INTO picture (p) VALUES ('99G999D99'), ('FM99,999.99'), ('FM99990.00'), ('000000'), ('S99999.9'), ('99999.9S'), ('FM99999S'), ('99999.99PR'),
    ('FM99999PR'), ('MI99999'), ('99999MI'), ('PL99999'), ('SG99999'), ('99999th'), ('FM99999TH'), ('L99999V99'), ('9.99EEEE'), ('9eeee'),
    ('"herd 9: \"" 99999 x\"'), ('99 99.9 9'), ('.99'), ('');
SELECT p, array_agg(to_char(n, p) ORDER BY a.id) FROM picture, amount a WHERE n <> 'NaN' OR p !~* 'th' GROUP BY picture.id, p ORDER BY picture.id;
SELECT p, to_char(-42, p), to_char(9013::int8, p), to_char(0.125::float8, p), to_char(-1234.5::float4, p) FROM picture ORDER BY id;
SELECT to_char(n, 'RN'), to_char(n, 'FMrn') FROM unnest(ARRAY[0, 4, 9, 48, 1994, 3888, 4000, 2.5]) n;
SELECT to_char(n, 'FM999th') FROM unnest(ARRAY[1, 2, 3, 4, 11, 12, 21, 113]) n;
SELECT to_char(1 / 3::float8, '0.99999999999999999999'), to_char(1 / 3::float4, '0.9999999999'), to_char('inf'::float8, '9.9EEEE'),
    to_char('-inf'::numeric, '999'), to_char(9.996, '9.99EEEE'), to_char(1e-120, '9.9EEEE');

SELECT v, p, to_number(v, p) FROM (VALUES ('12,454.8-', '99G999D9S'), ('<3.50>', '9.99PR'), ('  -7', '9999'), ('$1,200.559', 'L9,999.99'),
    ('21st', '99th'), ('5-', '9MI'), ('+.5', 'S.9'), ('1234', '99V99'), ('12 34', '99 99'), ('no. 5', '"no. "9'), ('1,234', 'FM9,9999'), ('1', '')) t(v, p);
SELECT to_number('calf', '999');
SELECT to_number('123', '99.9EEEE');
SELECT to_number('XI', 'RN');

SELECT to_char(1, '9.9.9');
SELECT to_char(1, 'S9S');
SELECT to_char(1, '9PR9');
SELECT to_char(1, 'S9MI');
SELECT to_char(1, '9.9V9');
SELECT to_char(1, 'FM9EEEE');
SELECT to_char(1, '9EEEE9');
SET lc_numeric = 'C';
SHOW lc_numeric;
SELECT to_number('12', '.99');
