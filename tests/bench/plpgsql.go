package main

import "fmt"

const plpgsqlFunctions = `
CREATE OR REPLACE FUNCTION spin(n int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE total bigint := 0;
BEGIN
  FOR i IN 1..n LOOP
    IF i % 3 = 0 THEN total := total + i; ELSE total := total - 1; END IF;
  END LOOP;
  RETURN total;
END $$;
CREATE OR REPLACE FUNCTION grade(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  IF n % 10 = 0 THEN RETURN 0; END IF;
  RETURN n % 7 + 1;
END $$;
CREATE OR REPLACE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.updated_at := now();
  RETURN NEW;
END $$;
CREATE OR REPLACE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO history VALUES (NEW.id, TG_OP, OLD.balance, NEW.balance, now());
  RETURN NULL;
END $$`

func plpgsql(b *bench) error {
	const update = "UPDATE accounts SET balance = balance + 1"
	servers, rows := b.startServers(), b.scaled(200_000)
	for _, c := range []struct{ name, setup, timed, check string }{
		{name: "loop", timed: fmt.Sprintf("SELECT spin(%d)", 10*rows)},
		{name: "call-per-row", timed: "SELECT sum(grade(id + i)) FROM accounts, generate_series(1, 5) i"},
		{"before-trigger", "CREATE TRIGGER touch BEFORE UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION touch()",
			update, "SELECT count(updated_at), sum(balance) FROM accounts"},
		{"after-trigger", "CREATE TRIGGER audit AFTER UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION audit()",
			update, "SELECT count(*), sum(was), sum(balance) FROM history"},
	} {
		b.measure(servers, benchCase{name: c.name, warmUp: true, metrics: []metric{{unit: "ms", group: "PL/pgSQL time"}},
			run: func(s *server) (sample, error) {
				if _, err := s.exec("SET max_parallel_workers_per_gather = 0", "SET client_min_messages = warning",
					"DROP TABLE IF EXISTS accounts, history", plpgsqlFunctions,
					"CREATE TABLE accounts (id int PRIMARY KEY, owner text, balance int, updated_at timestamptz)",
					"CREATE TABLE history (id int, op text, was int, balance int, at timestamptz)",
					fmt.Sprintf("INSERT INTO accounts SELECT n, 'owner ' || n, n %% 1000 FROM generate_series(1, %d) n", rows),
					"VACUUM ANALYZE accounts", c.setup); err != nil {
					return sample{}, err
				}
				r, err := s.query(c.timed)
				if err != nil {
					return sample{}, err
				}
				ms := r.ms
				if c.check != "" {
					r, err = s.query(c.check)
				}
				return sample{[]float64{ms}, r}, err
			}})
	}
	return nil
}
