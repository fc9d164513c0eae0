-- The options of pgoutput, and which messages it sends.
CREATE TABLE calf (id int PRIMARY KEY, name text);
CREATE TABLE other (n int);
CREATE PUBLICATION p FOR TABLE calf WHERE (id > 0);
CREATE PUBLICATION narrow FOR TABLE calf (id);
SELECT 1 FROM pg_create_logical_replication_slot('regress_pgoutput', 'pgoutput');
CREATE FUNCTION sent(VARIADIC options text[]) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(chr(get_byte(data, 0)) || CASE WHEN chr(get_byte(data, 0)) IN ('R', 'I', 'U', 'D') THEN encode(substr(data, 6), 'hex') ELSE '' END, ' ')
  FROM pg_logical_slot_peek_binary_changes('regress_pgoutput', NULL, NULL, VARIADIC options) $$;
INSERT INTO other VALUES (1);
INSERT INTO calf VALUES (-1, 'out');
INSERT INTO calf VALUES (1, 'in');
UPDATE calf SET id = id * -2;
SELECT 1 FROM pg_logical_emit_message(true, 'note', 'moo');
DELETE FROM calf;
SELECT sent('proto_version', '1', 'publication_names', 'p');
SELECT sent('proto_version', '4', 'publication_names', 'NARROW', 'binary', 'on', 'messages', 'true', 'origin', 'none', 'streaming', 'parallel');
SELECT sent('proto_version', '1', 'publication_names', 'p, narrow');
SELECT sent('proto_version', '1', 'publication_names', 'nobody');
SELECT sent('proto_version', '1', 'publication_names', 'p,');
SELECT sent('proto_version', '1');
SELECT sent('publication_names', 'p');
SELECT sent('proto_version', '5', 'publication_names', 'p');
SELECT sent('proto_version', 'one');
SELECT sent('proto_version', '1', 'proto_version', '1');
SELECT sent('proto_version', '1', 'publication_names', 'p', 'streaming', 'on');
SELECT sent('proto_version', '3', 'publication_names', 'p', 'streaming', 'parallel');
SELECT sent('proto_version', '2', 'publication_names', 'p', 'two_phase', 'on');
SELECT sent('streaming', 'maybe');
SELECT sent('binary', 'maybe');
SELECT sent('origin', 'some');
SELECT sent('colour', 'red');
SELECT pg_drop_replication_slot('regress_pgoutput');
