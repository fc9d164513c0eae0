-- The type pg_lsn.
SELECT '0/0'::pg_lsn, 'a/Bc'::pg_lsn, '00000001/00000002'::pg_lsn, 'FFFFFFFF/FFFFFFFF'::pg_lsn, pg_typeof('1/1'::pg_lsn);
SELECT ''::pg_lsn;
SELECT '1'::pg_lsn;
SELECT '1/'::pg_lsn;
SELECT '/1'::pg_lsn;
SELECT ' 1/1'::pg_lsn;
SELECT '1/1 '::pg_lsn;
SELECT '-1/1'::pg_lsn;
SELECT '+1/1'::pg_lsn;
SELECT '1_0/1'::pg_lsn;
SELECT 'G/1'::pg_lsn;
SELECT '000000001/1'::pg_lsn;
SELECT '1/1/1'::pg_lsn;
SELECT '1/1'::pg_lsn::text, '2/2'::text::pg_lsn, '{1/1,NULL,F0000000/0}'::pg_lsn[], pg_column_size('1/1'::pg_lsn);
SELECT '1/1'::pg_lsn::numeric;
SELECT 1::pg_lsn;

-- Arithmetic.
SELECT '1/0'::pg_lsn - '0/1', '0/0'::pg_lsn - 'FFFFFFFF/FFFFFFFF'::pg_lsn, pg_wal_lsn_diff('FFFFFFFF/FFFFFFFF', '0/0');
SELECT '0/FFFFFFFF'::pg_lsn + 1, 16 + '0/1'::pg_lsn, '1/0'::pg_lsn - 1::bigint, '0/1'::pg_lsn - 0.5, '0/1'::pg_lsn + -1.4;
SELECT '7FFFFFFF/FFFFFFFF'::pg_lsn + 1, '0/0'::pg_lsn + 18446744073709551615, NULL::pg_lsn + 1;
SELECT 'FFFFFFFF/FFFFFFFF'::pg_lsn + 1;
SELECT '0/1'::pg_lsn - 2;
SELECT '0/1'::pg_lsn + 'NaN'::numeric;
SELECT '0/1'::pg_lsn - 'NaN'::numeric;
SELECT '0/1'::pg_lsn + 'Infinity'::numeric;
SELECT '0/1'::pg_lsn + '0/1'::pg_lsn;
SELECT pg_lsn(0), pg_lsn(1.5), pg_lsn(-0.4), pg_lsn(23783416::numeric), pg_lsn(18446744073709551615), pg_lsn('1/1');
SELECT pg_lsn(-0.5);
SELECT pg_lsn(18446744073709551616);
SELECT pg_lsn(1e100);
SELECT pg_lsn('NaN'::numeric);

-- Order is that of unsigned numbers, in comparisons, sorts, groups, joins and indexes.
CREATE TABLE positions (at pg_lsn, n int);
INSERT INTO positions VALUES ('80000000/0', 1), ('0/0', 2), ('FFFFFFFF/FFFFFFFF', 3), (NULL, 4), ('7FFFFFFF/FFFFFFFF', 5), ('0/0', 6), ('1/0', 7);
SELECT at, at < '80000000/0', at <= '1/0', at = '0/0', at <> '0/0', at >= '80000000/0', at > '1/0' FROM positions ORDER BY at DESC, n;
SELECT min(at), max(at), count(DISTINCT at), greatest(min(at), '2/0'), least(max(at), '2/0') FROM positions;
SELECT at, count(*) FROM positions GROUP BY at ORDER BY at;
SELECT a.n, b.n FROM positions a JOIN positions b USING (at) ORDER BY 1, 2;
SELECT n FROM positions WHERE at IN ('1/0', '80000000/0') ORDER BY n;
SELECT sum(at) FROM positions;
CREATE UNIQUE INDEX ON positions (at);
CREATE INDEX ON positions (at);
SET enable_seqscan = off;
SELECT at FROM positions WHERE at BETWEEN '0/1' AND '80000000/0' ORDER BY at;
RESET enable_seqscan;
CREATE VIEW late AS SELECT n FROM positions WHERE at > 'F0000000/0';
SELECT * FROM late;
COPY (SELECT at FROM positions ORDER BY n) TO STDOUT;

-- The log.
SELECT pg_walfile_name('0/1'), pg_walfile_name('0/1000000'), pg_walfile_name('0/1000001'), pg_walfile_name('2A/FF000010'), pg_walfile_name('0/0');
SELECT pg_current_wal_flush_lsn() <= pg_current_wal_lsn(), pg_current_wal_lsn() <= pg_current_wal_insert_lsn();
SELECT * FROM pg_stat_wal WHERE false;
SELECT pg_stat_reset_shared('other');
