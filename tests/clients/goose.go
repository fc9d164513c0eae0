package main

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
	"testing/fstest"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

func gooseSteps(p *Plan) {
	const latest = 5
	migrations := os.DirFS(Path("testdata/migrations"))
	provider := func(t *T, files fs.FS, options ...goose.ProviderOption) *goose.Provider {
		return Must(goose.NewProvider(goose.DialectPostgres, Must(sql.Open("pgx", t.URL)), files, options...))
	}
	upTo := func(t *T, version int64) {
		m := provider(t, migrations)
		Must(m.UpTo(t, version))
		Equal(Must(m.GetDBVersion(t)), version)
	}

	p.Step("a failed migration is undone", func(t *T) {
		m := provider(t, fstest.MapFS{"1_broken.sql": {Data: []byte(
			"-- +goose Up\nCREATE TABLE half (n int);\nINSERT INTO half VALUES (1), (1);\nALTER TABLE half ADD UNIQUE (n);\n")}})
		State(Err(m.Up(t)), "23505")
		Equal(Must(m.GetDBVersion(t)), 0)
		t.Rejects("TABLE half", "42P01")
	})

	p.Step("up 1: extensions", func(t *T) {
		upTo(t, 1)
		t.Want("SELECT extname FROM pg_extension ORDER BY 1", "citext", "pgcrypto", "plpgsql", "uuid-ossp")
	})

	p.Step("up 2: tables", func(t *T) {
		upTo(t, 2)
		t.Want(`WITH account AS (INSERT INTO accounts (email) VALUES ('Ops@example.com') RETURNING id),
			project AS (INSERT INTO projects (owner_id, slug) SELECT id, 'Barn' FROM account RETURNING id)
			INSERT INTO tickets (project_id, parent_id, title, priority, labels, fields, updated_at)
			SELECT project.id, v.*, '2020-01-01' FROM project, (VALUES
				(NULL, 'roof', '1', '{urgent,wood}'::text[], '{"team": "build", "cost": 900}'::jsonb),
				(1, 'beams', '2', '{wood}', '{"team": "build", "cost": 250, "parts": [{"kind": "oak"}]}'),
				(2, 'nails', '5', '{}', '{"team": "buy"}')) v
			RETURNING id, state`, "1|open", "2|open", "3|open")
	})

	p.Step("up 3: partial, expression and GIN indexes", func(t *T) {
		upTo(t, 3)
		t.Want("SELECT indexdef FROM pg_indexes WHERE indexname IN ('projects_live_slug', 'tickets_fields', 'tickets_open') ORDER BY indexname",
			"CREATE UNIQUE INDEX projects_live_slug ON public.projects USING btree (owner_id, lower((slug)::text)) WHERE (deleted_at IS NULL)",
			"CREATE INDEX tickets_fields ON public.tickets USING gin (fields jsonb_path_ops)",
			"CREATE INDEX tickets_open ON public.tickets USING btree (project_id, updated_at DESC) INCLUDE (title) WHERE (state = 'open'::ticket_state)")
	})

	p.Step("up 4: triggers", func(t *T) {
		upTo(t, 4)
		t.Want("UPDATE tickets SET title = title WHERE id = 3 RETURNING updated_at = now()", "f")
		t.Want("UPDATE tickets SET state = 'closed' WHERE id = 3 RETURNING updated_at = now()", "t")
		t.Want("SELECT source, changed FROM changes", `tickets|{"state": "closed"}`)
	})

	p.Step("up 5: reshape a table with rows", func(t *T) {
		upTo(t, 5)
		t.Want("SELECT number, priority + 1 FROM tickets ORDER BY id", "1|2", "2|3", "3|6")
		t.Want("SELECT enum_range(NULL::ticket_state), 'blocked'::ticket_state < 'closed'", "{open,blocked,closed}|t")
		t.Want("TABLE backlog", "Barn|2|1")
		t.Rejects("UPDATE tickets SET priority = 9", "23514")
		t.Rejects("ALTER TABLE tickets DROP priority", "2BP01")
	})

	p.Step("citext", func(t *T) {
		Equal(one[string](t, t.Connect(), "SELECT email FROM accounts WHERE email = $1", "OPS@EXAMPLE.COM"), "Ops@example.com")
		t.Rejects("INSERT INTO accounts (email) VALUES ('ops@example.com')", "23505")
		t.Rejects("INSERT INTO accounts (email) VALUES ('ops')", "23514")
	})

	p.Step("pgcrypto and uuid-ossp", func(t *T) {
		t.Want(`UPDATE accounts SET password_hash = crypt('right', gen_salt('bf', 4))
			RETURNING password_hash = crypt('right', password_hash), password_hash = crypt('wrong', password_hash), substr(id::text, 15, 1)`, "t|f|4")
		t.Want("SELECT left(encode(digest('abc', 'sha256'), 'hex'), 16), length(gen_random_bytes(8))", "ba7816bf8f01cfea|8")
		t.Want("SELECT uuid_generate_v5(uuid_ns_dns(), 'www.example.com')", "2ed6657d-e927-568b-95e1-2665a8aea6a2")
	})

	p.Step("uniqueness among live rows only", func(t *T) {
		const insert = "INSERT INTO projects (owner_id, slug) SELECT id, 'BARN' FROM accounts"
		t.Rejects(insert, "23505")
		t.Want(insert+" ON CONFLICT (owner_id, lower(slug)) WHERE deleted_at IS NULL DO UPDATE SET deleted_at = now() RETURNING slug", "Barn")
		t.Want(insert+" RETURNING slug", "BARN")
	})

	p.Step("deferred foreign key", func(t *T) {
		conn := t.Connect()
		Must(conn.Exec(t, "BEGIN; INSERT INTO tickets (project_id, title) VALUES (gen_random_uuid(), 'lost')"))
		State(Err(conn.Exec(t, "COMMIT")), "23503")
		t.Want("SELECT count(*) FROM tickets", "3")
	})

	p.Step("jsonb and array queries", func(t *T) {
		conn := t.Connect()
		titles := func(where string, arg any) []string {
			return column[string](t, conn, "SELECT title FROM tickets WHERE "+where+" ORDER BY id", arg)
		}
		Equal(titles("fields @> $1", `{"parts": [{"kind": "oak"}]}`), []string{"beams"})
		Equal(titles("fields ->> 'team' = $1", "buy"), []string{"nails"})
		Equal(titles("fields ? 'cost' AND (fields -> 'cost')::int > $1", 300), []string{"roof"})
		Equal(titles("labels && $1", []string{"wood", "stone"}), []string{"roof", "beams"})
		t.Exec(`UPDATE tickets SET fields = jsonb_set(fields, '{parts,0,kind}', '"ash"') - 'cost', labels = array_append(labels, 'late') WHERE id = 2`)
		Equal(titles("fields @> $1", `{"parts": [{"kind": "oak"}]}`), []string{})
		Equal(titles("labels @> $1", []string{"late"}), []string{"beams"})
	})

	p.Step("report queries", func(t *T) {
		t.Want(`WITH RECURSIVE tree AS (
				SELECT id, title AS path FROM tickets WHERE parent_id IS NULL
				UNION ALL SELECT c.id, path || '/' || c.title FROM tickets c JOIN tree ON c.parent_id = tree.id)
			SELECT path FROM tree ORDER BY id DESC LIMIT 1`, "roof/beams/nails")
		t.Want(`SELECT p.slug, coalesce(top.list, '[]') FROM projects p LEFT JOIN LATERAL (
				SELECT jsonb_agg(jsonb_build_object('n', number, 'title', title) ORDER BY priority) AS list
				FROM tickets WHERE project_id = p.id AND (priority, id) > (1, 1)) top ON true
			ORDER BY p.deleted_at NULLS LAST`, `Barn|[{"n": 2, "title": "beams"}, {"n": 3, "title": "nails"}]`, "BARN|[]")
	})

	p.Step("a copy of the database for each parallel test", func(t *T) {
		t.Exec("CREATE DATABASE migrated TEMPLATE postgres")
		t.Parallel(4, func(i int) {
			name := fmt.Sprint("test_", i)
			t.Exec("CREATE DATABASE " + name + " TEMPLATE migrated")
			Equal(Must(t.Query(t.Server.URL(name), "INSERT INTO changes (source) VALUES ('test') RETURNING id")), "2")
			Equal(Must(t.Query(t.Server.URL(name), "DELETE FROM accounts; SELECT count(*) FROM tickets")), "0")
			t.Exec("DROP DATABASE " + name + " WITH (FORCE)")
		})
		Equal(Must(t.Query(t.Server.URL("migrated"), "SELECT count(*) FROM tickets")), "3")
	})

	p.Step("down one keeps the rows", func(t *T) {
		m := provider(t, migrations)
		Equal(Must(m.Down(t)).Source.Version, latest)
		t.Want("SELECT priority || '!' FROM tickets ORDER BY id", "1!", "2!", "5!")
		var states []goose.State
		for _, status := range Must(m.Status(t)) {
			states = append(states, status.State)
		}
		Equal(fmt.Sprint(states), "[applied applied applied applied pending]")
	})

	p.Step("truncate between tests", func(t *T) {
		t.Exec("TRUNCATE accounts, changes RESTART IDENTITY CASCADE")
		t.Want("INSERT INTO changes (source) VALUES ('test') RETURNING id, (SELECT count(*) FROM tickets)", "1|0")
	})

	p.Step("down to nothing", func(t *T) {
		Equal(len(Must(provider(t, migrations).DownTo(t, 0))), latest-1)
		t.Want("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", "goose_db_version")
		t.Want("SELECT to_regtype('ticket_state'), to_regtype('citext'), to_regproc('touch')", "NULL|NULL|NULL")
	})

	p.Step("three instances migrate at once", func(t *T) {
		var applied atomic.Int64
		t.Parallel(3, func(int) {
			locker := Must(lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 20)))
			applied.Add(int64(len(Must(provider(t, migrations, goose.WithSessionLocker(locker)).Up(t)))))
		})
		Equal(applied.Load(), latest)
		t.Want("SELECT count(*) FROM backlog", "0")
	})
}
