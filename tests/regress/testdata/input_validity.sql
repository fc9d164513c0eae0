SELECT t, v, pg_input_is_valid(v, t) FROM (VALUES
    ('12', 'smallint'), ('70000', 'smallint'), ('calf', 'int'), ('1e400', 'double precision'), ('maybe', 'bool'),
    ('12.345', 'numeric(4,2)'), ('123.45', 'numeric(4,2)'), ('abc  ', 'varchar(3)'), ('abcd', 'char(3)'),
    ('{1,2}', 'int[]'), ('{1,x}', 'int[]'), ('{abc}', 'varchar(2)[]'), ('2023-02-30', 'date'),
    ('pg_class', 'regclass'), ('nowhere', 'regclass'), (NULL, 'int'), ('1', NULL)) AS cases(v, t);
SELECT * FROM pg_input_error_info('123.45', 'numeric(4,2)');
SELECT * FROM pg_input_error_info('calf', 'bigint');
SELECT * FROM pg_input_error_info('7', 'bigint');
SELECT * FROM pg_input_error_info(NULL, 'bigint');
SELECT v, sql_error_code FROM (VALUES ('1'), ('x'), ('99999')) AS cases(v), pg_input_error_info(v, 'int2') ORDER BY v;
SELECT pg_input_is_valid('1', 'no_such_type');
SELECT pg_input_is_valid('1', 'numeric(0)');
SELECT pg_input_error_info('x', 'int'), (pg_input_error_info('1.5', 'int')).sql_error_code, pg_input_error_info('1', 'int'), pg_input_error_info(NULL, 'int');
CREATE DOMAIN herd_size AS int CHECK (VALUE < 100);
SELECT pg_input_is_valid('99', 'herd_size'), pg_input_is_valid('{1,100}', 'herd_size[]'), * FROM pg_input_error_info('100', 'herd_size');
