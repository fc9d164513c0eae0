CREATE TABLE booking (room int, during int4range, EXCLUDE USING gist (room WITH =, during WITH &&));
CREATE EXTENSION btree_gist;
CREATE TABLE booking (room int, during int4range, off bool DEFAULT false, EXCLUDE USING gist (room WITH =, during WITH &&) WHERE (NOT off));
INSERT INTO booking VALUES (1, '[1,5)'), (1, '[5,9)'), (2, '[1,9)'), (1, 'empty'), (1, 'empty'), (NULL, '[1,9)'), (NULL, '[1,9)'), (3, '(,)');
INSERT INTO booking VALUES (1, '[4,5)');
INSERT INTO booking VALUES (3, '[1000,1001)');
INSERT INTO booking VALUES (4, '[1,3)'), (4, '[2,4)');
INSERT INTO booking VALUES (1, '[4,5)', true);
UPDATE booking SET off = false WHERE off;
UPDATE booking SET during = '[0,4)' WHERE during = '[1,5)';
UPDATE booking SET off = false WHERE off;
INSERT INTO booking VALUES (1, '[8,12)'), (1, '[9,12)'), (1, '[11,20)'), (1, '[12,13)') ON CONFLICT DO NOTHING RETURNING during;
INSERT INTO booking VALUES (1, '[8,12)') ON CONFLICT ON CONSTRAINT booking_room_during_excl DO NOTHING;
INSERT INTO booking VALUES (1, '[8,12)') ON CONFLICT ON CONSTRAINT booking_room_during_excl DO UPDATE SET room = 9;
INSERT INTO booking VALUES (1, '[8,12)') ON CONFLICT (room, during) DO NOTHING;
CREATE TABLE copied (LIKE booking INCLUDING ALL);
INSERT INTO copied VALUES (1, '[1,2]'), (1, '[2,3]');
REINDEX TABLE booking;
REINDEX TABLE CONCURRENTLY booking;
VACUUM FULL booking;
ALTER TABLE booking ALTER room TYPE bigint;
INSERT INTO booking VALUES (2, '[8,12)');
DROP EXTENSION btree_gist;

-- Definitions that are refused
CREATE TABLE bad (a int, EXCLUDE (a WITH <));
CREATE TABLE bad (a int, EXCLUDE (a WITH <>));
CREATE TABLE bad (a int, EXCLUDE USING gist (a WITH &&));
CREATE TABLE bad (a int4range, EXCLUDE USING gist (a WITH @>));
CREATE TABLE bad (a int[], EXCLUDE USING gin (a WITH &&));
CREATE TABLE bad (a int, EXCLUDE (b WITH =));
CREATE TABLE bad (a int, EXCLUDE (a WITH =)) PARTITION BY LIST (a);
CREATE TABLE split (a int) PARTITION BY LIST (a);
ALTER TABLE split ADD EXCLUDE (a WITH =);
CREATE TABLE bad (LIKE booking INCLUDING INDEXES, EXCLUDE (nothing WITH =));

-- Other methods and operators
CREATE TABLE tag (a text, b int, c text, EXCLUDE (lower(a) WITH =) INCLUDE (b) WITH (fillfactor = 50), EXCLUDE USING hash (c WITH =));
INSERT INTO tag VALUES ('A', 1, repeat('x', 9000)), (NULL, 1, NULL), (NULL, 1, NULL);
INSERT INTO tag VALUES ('a', 2, 'y');
INSERT INTO tag VALUES ('b', 2, repeat('x', 9000)), ('a', 2, 'z'), ('c', 2, repeat('x', 9001)) ON CONFLICT DO NOTHING RETURNING a;
CREATE TABLE stall (n int, kind text, EXCLUDE USING gist (n WITH =, kind WITH <>));
INSERT INTO stall VALUES (1, 'cow'), (1, 'cow'), (2, 'pig');
INSERT INTO stall VALUES (1, 'pig');
INSERT INTO stall VALUES (2, 'cow');
CREATE TABLE net (a inet, EXCLUDE USING gist (a inet_ops WITH &&));
INSERT INTO net VALUES ('10.1.0.0/16'), ('10.2.3.4'), ('::/0'), ('10.3.0.0/16');
INSERT INTO net VALUES ('10.1.200.7');
INSERT INTO net VALUES ('10.2.0.0/16');
CREATE TABLE apart (a numrange, m int4multirange, EXCLUDE USING gist (a WITH -|-), EXCLUDE USING gist (m WITH &&));
INSERT INTO apart VALUES ('[-1.5,0)', '{[1,3),[7,9)}'), ('(0,2)', '{[3,7)}'), ('[1,3)', '{}');
INSERT INTO apart VALUES ('[-9,-1.5)', NULL);
INSERT INTO apart VALUES (NULL, '{[-5,0),[8,20)}');

-- ALTER TABLE, and deferral
CREATE TABLE shift (id int, starts timestamp, ends timestamp);
INSERT INTO shift VALUES (1, '2030-01-01', '2030-01-03'), (2, '2030-01-02', 'infinity');
ALTER TABLE shift ADD EXCLUDE USING gist (tsrange(starts, ends) WITH &&);
UPDATE shift SET starts = '2030-01-03' WHERE id = 2;
ALTER TABLE shift ADD CONSTRAINT alone EXCLUDE USING gist (tsrange(starts, ends) WITH &&) DEFERRABLE;
UPDATE shift SET starts = starts + '1 day', ends = ends + '1 day';
UPDATE shift SET ends = '2031-01-01' WHERE id = 1;
INSERT INTO shift VALUES (3) ON CONFLICT DO NOTHING;
BEGIN;
SET CONSTRAINTS alone DEFERRED;
INSERT INTO shift VALUES (3, '2030-01-02', '2030-01-03');
DELETE FROM shift WHERE id = 1;
COMMIT;
BEGIN;
SET CONSTRAINTS alone DEFERRED;
INSERT INTO shift VALUES (4, '2040-01-02', '2040-01-03');
COMMIT;
SELECT conname, contype, conkey, cardinality(conexclop), condeferrable, indisexclusion, indisunique, pg_get_constraintdef(c.oid), pg_get_constraintdef(c.oid, true), pg_get_indexdef(conindid)
  FROM pg_constraint c JOIN pg_index ON indexrelid = conindid WHERE contype = 'x' ORDER BY conname;
SELECT conexclop FROM pg_constraint WHERE conrelid = 'copied'::regclass;
DROP INDEX alone;
ALTER TABLE shift DROP CONSTRAINT alone;
INSERT INTO shift VALUES (4, '2040-01-02', '2040-01-03');
CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 2;
ALTER TABLE shift ADD EXCLUDE (twice(id) WITH =);
DROP FUNCTION twice CASCADE;
SELECT count(*) FROM pg_constraint WHERE conrelid = 'shift'::regclass;

-- Spans of many lengths, in no order: just those go in that meet no earlier one.
CREATE TABLE span (n int, r int8range, EXCLUDE USING gist (r WITH &&));
INSERT INTO span SELECT g, int8range(s, s + (1::int8 << g % 13) + g % 7) FROM generate_series(1, 3000) g, LATERAL (SELECT g::int8 * g * 7919 % 200003 - 100000) x (s)
  ORDER BY g ON CONFLICT DO NOTHING;
SELECT count(*), sum(n) FROM span;
REINDEX TABLE span;
