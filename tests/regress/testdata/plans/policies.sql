-- A leakproof condition passes a policy and reaches an index; any other stays above it.
CREATE TABLE cow (id int PRIMARY KEY, farm int, name text);
INSERT INTO cow SELECT g, g % 10, 'cow' || g FROM generate_series(1, 20000) g;
CREATE TABLE pick (id int);
INSERT INTO pick VALUES (1), (2);
GRANT SELECT ON cow, pick TO PUBLIC;
ALTER TABLE cow ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON cow USING (farm = current_setting('app.farm')::int);
SET app.farm = 1;
SET ROLE pg_monitor;
EXPLAIN (COSTS OFF) SELECT * FROM cow WHERE id = 11 AND upper(name) = 'COW11';
EXPLAIN (COSTS OFF) SELECT * FROM pick JOIN cow USING (id);
