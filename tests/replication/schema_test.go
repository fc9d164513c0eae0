package replication

import (
	"fmt"
	"testing"
)

// shape describes every table, index and sequence outside the system's schemas.
const shape = `SELECT line FROM (
	SELECT format('%s %s %s %s %s', c.oid::regclass, relkind, relreplident, pg_get_partkeydef(c.oid), pg_get_expr(relpartbound, c.oid)) FROM pg_class c WHERE c.oid > 16383
	UNION ALL SELECT format('%s.%s %s %s %s %s %s %s', attrelid::regclass, attname, format_type(atttypid, atttypmod), attcollation::regcollation,
		attnotnull, attidentity, attgenerated, (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum))
		FROM pg_attribute WHERE attrelid > 16383 AND attnum > 0 AND NOT attisdropped AND attrelid NOT IN (SELECT indexrelid FROM pg_index)
	UNION ALL SELECT format('%s %s %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) FROM pg_constraint WHERE conrelid > 16383
	UNION ALL SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid > 16383
	UNION ALL SELECT format('%s %s', seqrelid::regclass, (seqtypid, seqstart, seqincrement, seqmin, seqmax, seqcache, seqcycle)) FROM pg_sequence
) s (line) ORDER BY 1`

// A mirror is a publisher and a subscriber that replicate DDL and sequences.
type mirror struct {
	*testing.T
	from, to *node
	beats    int
}

func newMirror(t *testing.T, both, publications, options string) *mirror {
	m := &mirror{T: t, from: start(t, "", "wal_level=logical", "logical_decoding_work_mem=64kB"), to: start(t, "", "wal_retrieve_retry_interval=10ms")}
	for _, n := range []*node{m.from, m.to} {
		n.run("CREATE TABLE beat (n int);" + both)
	}
	m.from.run(publications)
	m.to.run(fmt.Sprintf("CREATE SUBSCRIPTION s CONNECTION '%s' PUBLICATION %s", m.from.url(), options))
	m.to.await("SELECT count(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'", "0")
	return m
}

const wholeMirror = "CREATE PUBLICATION p FOR ALL TABLES WITH (publish_ddl, publish_sequences)"

// apply runs SQL on the publisher, and waits until it has arrived.
func (m *mirror) apply(sql string) {
	m.Helper()
	m.from.run(sql)
	m.beats++
	m.from.run(fmt.Sprintf("INSERT INTO public.beat VALUES (%d)", m.beats))
	m.to.await("SELECT max(n) FROM public.beat", fmt.Sprint(m.beats))
}

func (m *mirror) same(after, query string) {
	m.Helper()
	if got, want := m.to.run(query), m.from.run(query); got != want {
		m.Fatalf("after %s\nthe subscriber has\n%s\nand the publisher\n%s", after, got, want)
	}
}

func (m *mirror) has(query, want string) {
	m.Helper()
	if got := m.to.run(query); got != want {
		m.Fatalf("%s on the subscriber is\n%s\nand not\n%s", query, got, want)
	}
}

func TestDDLKeepsBothSidesAlike(t *testing.T) {
	const contents = `CREATE TYPE mood AS ENUM ('calm', 'wild');
		CREATE FUNCTION contents() RETURNS SETOF text LANGUAGE plpgsql AS $$ DECLARE t regclass; BEGIN
		FOR t IN SELECT oid FROM pg_class WHERE relkind = 'r' AND oid > 16383 LOOP
			RETURN QUERY EXECUTE format('SELECT %L || r::text FROM %s r', t, t);
		END LOOP; END $$`
	for _, streaming := range []string{"off", "parallel"} {
		t.Run(streaming, func(t *testing.T) {
			m := newMirror(t, contents, wholeMirror, "p WITH (ddl, sequences, streaming = "+streaming+")")
			for _, sql := range []string{
				`CREATE TABLE calf (id serial PRIMARY KEY, name text COLLATE "C" NOT NULL DEFAULT 'it''s', m mood, w numeric(5,1) CHECK (w > 0),
					twice int GENERATED ALWAYS AS (id * 2) STORED); INSERT INTO calf (m, w) VALUES ('calm', 1), ('wild', 2)`,
				`CREATE SCHEMA "Old Barn" CREATE TABLE "a ""b" (n bigint GENERATED ALWAYS AS IDENTITY (START 7) UNIQUE, calf int REFERENCES public.calf) CREATE INDEX ON "a ""b" (calf)`,
				`SET LOCAL search_path = "Old Barn"; SET LOCAL DateStyle = 'SQL, DMY'; SET LOCAL TimeZone = 'Asia/Tokyo'; INSERT INTO "a ""b" (calf) VALUES (1);
					ALTER TABLE "a ""b" ADD born timestamp DEFAULT '02/03/2020', ADD seen timestamptz DEFAULT now(), REPLICA IDENTITY FULL;
					ALTER TABLE "a ""b" ALTER born TYPE timestamptz`,
				`ALTER TABLE calf ADD luck float8 DEFAULT random(), ADD tag bigserial; UPDATE calf SET name = 'Dot' WHERE id = 1`,
				`ALTER TABLE calf ALTER name DROP DEFAULT, ALTER name TYPE int USING length(name) + w, ALTER name SET DEFAULT 4, DROP w, ALTER name DROP NOT NULL`,
				`ALTER TABLE calf RENAME name TO size; ALTER TABLE calf RENAME TO heifer; ALTER INDEX calf_pkey RENAME TO k; INSERT INTO heifer DEFAULT VALUES`,
				`CREATE UNIQUE INDEX CONCURRENTLY by_tag ON heifer (tag)`, `REINDEX TABLE CONCURRENTLY heifer`,
				`CREATE INDEX ON heifer ((size + 1) DESC) INCLUDE (m) WHERE m = 'calm'; ALTER TABLE heifer REPLICA IDENTITY USING INDEX by_tag; ALTER INDEX by_tag RENAME TO tagged`,
				`ALTER TABLE heifer ADD CONSTRAINT small CHECK (size < 99) NOT VALID, ALTER twice DROP EXPRESSION`,
				`ALTER TABLE heifer VALIDATE CONSTRAINT small; ALTER TABLE heifer RENAME CONSTRAINT small TO little; DROP INDEX heifer_expr_m_idx`,
				`ALTER SCHEMA "Old Barn" RENAME TO barn; ALTER TABLE heifer SET SCHEMA barn; ALTER SEQUENCE barn.calf_id_seq INCREMENT 5 MINVALUE 100 START 100 RESTART`,
				`ALTER TABLE barn."a ""b" ALTER n SET GENERATED BY DEFAULT, ALTER CONSTRAINT "a ""b_calf_fkey" DEFERRABLE; ALTER TABLE barn."a ""b" ALTER n DROP IDENTITY`,
				`CREATE TABLE many AS SELECT n, md5(n::text) FROM generate_series(1, 5000) n; ALTER TABLE many ADD id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY; DELETE FROM many WHERE n > 9`,
				`BEGIN; CREATE TABLE kept (LIKE many INCLUDING ALL); SAVEPOINT s; DROP TABLE many; CREATE TABLE undone (); ROLLBACK TO s; COMMIT`,
				`CREATE TABLE herd (id int PRIMARY KEY, s text DEFAULT 'x') PARTITION BY RANGE (id); CREATE INDEX ON herd (s);
					CREATE TABLE low PARTITION OF herd (s DEFAULT 'y' NOT NULL) FOR VALUES FROM (0) TO (10); CREATE TABLE high (s text, id int NOT NULL);
					INSERT INTO high VALUES ('h', 11); ALTER TABLE herd ATTACH PARTITION high DEFAULT; INSERT INTO herd VALUES (1)`,
				`ALTER TABLE herd ADD r float8 DEFAULT random(), ADD CHECK (id >= 0); ALTER TABLE herd RENAME s TO t; ALTER TABLE herd ALTER t TYPE varchar(9)`,
				`ALTER TABLE herd DETACH PARTITION low; DROP TABLE herd; DROP SCHEMA barn CASCADE`,
				`DO $$ BEGIN CREATE TEMP TABLE passing (n int); DROP TABLE passing, kept; CREATE SEQUENCE alone CYCLE; END $$`, `DROP SEQUENCE alone`,
			} {
				m.apply(sql)
				m.same(sql, shape)
				m.same(sql, "SELECT * FROM contents() ORDER BY 1")
			}
		})
	}
}

func TestDDLKeepsToThePublications(t *testing.T) {
	m := newMirror(t, "CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE unlisted (n int); CREATE SCHEMA s", `
		ALTER TABLE t ADD secret int DEFAULT 7; INSERT INTO t VALUES (1), (2), (3), (4);
		CREATE PUBLICATION low FOR TABLE beat, t (id, v) WHERE (id < 3) WITH (publish_ddl);
		CREATE PUBLICATION odd FOR TABLE t (id, v) WHERE (id % 2 = 1) WITH (publish_ddl);
		CREATE PUBLICATION roots FOR TABLES IN SCHEMA s WITH (publish_ddl, publish_via_partition_root);
		CREATE PUBLICATION other FOR ALL TABLES WITH (publish_ddl)`, "low, odd, roots WITH (ddl)")
	m.apply(`CREATE INDEX shown ON t (v); CREATE INDEX hidden ON t (secret); ALTER TABLE t ADD more int; DROP TABLE unlisted; CREATE TABLE outside ();
		CREATE TABLE s.root (n int) PARTITION BY LIST (n); CREATE TABLE s.leaf PARTITION OF s.root DEFAULT; INSERT INTO s.root VALUES (5)`)
	m.has("SELECT string_agg(relname || relkind::text, ' ' ORDER BY relname) FROM pg_class WHERE oid > 16383", "beatr rootr showni tr t_pkeyi unlistedr")
	m.has("SELECT * FROM s.root", "5")
	m.apply("ALTER PUBLICATION low SET TABLE beat, t WHERE (id < 3); ALTER PUBLICATION odd SET TABLE t WHERE (id % 2 = 1)")
	m.to.run("ALTER TABLE t ADD secret int, ADD more int")
	m.apply("ALTER TABLE t ADD n serial")
	m.has("SELECT string_agg(id || ':' || n, ' ' ORDER BY id) FROM t", "1:1 2:2 3:3")
}

func TestDDLIsOffUnlessBothAsk(t *testing.T) {
	for publication, options := range map[string]string{wholeMirror: "p", "CREATE PUBLICATION p FOR ALL TABLES": "p WITH (ddl, sequences)"} {
		m := newMirror(t, "CREATE SEQUENCE q", publication, options)
		m.apply("CREATE TABLE t (); SELECT nextval('q')")
		m.has("SELECT to_regclass('t') IS NULL AND NOT is_called FROM q", "t")
	}
}

func TestDDLHasOnlyTheOwnersPrivileges(t *testing.T) {
	m := newMirror(t, "CREATE TABLE t (n int)", wholeMirror+"; INSERT INTO t VALUES (1)", "p WITH (ddl, disable_on_error, password_required = false)")
	m.to.run(`CREATE ROLE keeper LOGIN; ALTER TABLE beat OWNER TO keeper; ALTER SUBSCRIPTION s OWNER TO keeper; CREATE SCHEMA own AUTHORIZATION keeper`)
	m.apply("CREATE SCHEMA own; CREATE TABLE own.made ()")
	m.has("SELECT tableowner FROM pg_tables WHERE tablename = 'made'", "keeper")
	m.from.run("DROP TABLE t")
	m.to.await("SELECT subenabled FROM pg_subscription", "f")
	m.has("TABLE t", "1")
}

func TestDDLDuringTheFirstCopy(t *testing.T) {
	m := newMirror(t, "", wholeMirror, "p WITH (ddl)")
	m.apply("ALTER PUBLICATION p SET (publish_ddl = false)")
	m.to.run("CREATE TABLE t (n int CHECK (n < 0))") // The copy fails until this goes.
	m.apply("CREATE TABLE t (n int); ALTER PUBLICATION p SET (publish_ddl)")
	m.apply("INSERT INTO t VALUES (1), (2)")
	m.to.run("ALTER SUBSCRIPTION s REFRESH PUBLICATION")
	m.apply("ALTER TABLE t RENAME n TO m; ALTER TABLE t ADD id serial; INSERT INTO t VALUES (3)")
	m.to.run("ALTER TABLE t DROP CONSTRAINT t_n_check")
	m.to.await("SELECT count(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'", "0")
	m.same("the copy", "TABLE t ORDER BY 1")
}

func TestSequencesStayAhead(t *testing.T) {
	m := newMirror(t, "CREATE TABLE t (id serial); CREATE SEQUENCE down INCREMENT -1; CREATE SEQUENCE unlisted",
		`INSERT INTO t SELECT FROM generate_series(1, 50); ALTER SEQUENCE down OWNED BY t.id;
		CREATE PUBLICATION p FOR TABLE t, beat WITH (publish_sequences)`, "p WITH (sequences)")
	const ahead = "SELECT last_value >= (SELECT max(id) FROM t) AND is_called FROM t_id_seq"
	m.has(ahead, "t")
	for range 3 {
		m.apply("INSERT INTO t SELECT FROM generate_series(1, 70)")
		m.has(ahead, "t")
	}
	m.apply("BEGIN; SELECT nextval('down'), nextval('unlisted'); ROLLBACK")
	m.has("SELECT down.last_value <= -1 AND down.is_called AND NOT unlisted.is_called FROM down, unlisted", "t")
	m.apply("SELECT setval('t_id_seq', 9, false)")
	m.same("setval", "SELECT last_value, is_called FROM t_id_seq")
	m.apply("ALTER SEQUENCE t_id_seq RESTART 500")
	m.same("RESTART", "SELECT last_value, is_called FROM t_id_seq")
	m.apply("TRUNCATE t RESTART IDENTITY; INSERT INTO t DEFAULT VALUES")
	m.has(ahead+" WHERE last_value < 500", "t")
}
