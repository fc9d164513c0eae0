-- What is not built is refused by name.
CREATE TABLE t (a int, b text);
CREATE VIEW v AS SELECT * FROM t;
CREATE ACCESS METHOD m TYPE INDEX HANDLER bthandler;
GRANT SET ON PARAMETER work_mem TO PUBLIC;
