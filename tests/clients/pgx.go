package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgtype"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// column returns the only column of a query, and one its only value.
func column[V any](t *T, q querier, sql string, args ...any) []V {
	return Must(pgx.CollectRows(Must(q.Query(t, sql, args...)), pgx.RowTo[V]))
}

func one[V any](t *T, q querier, sql string, args ...any) V {
	return Must(pgx.CollectExactlyOneRow(Must(q.Query(t, sql, args...)), pgx.RowTo[V]))
}

func pgxSteps(p *Plan) {
	pgxQuerySteps(p)
	pgxTypeSteps(p)
	pgxBulkSteps(p)
	pgxErrorSteps(p)
	pgxTransactionSteps(p)
	pgxConnectionSteps(p)
}

func pgxQuerySteps(p *Plan) {
	p.Step("connect with the default sslmode", func(t *T) {
		conn := Must(pgx.Connect(t, strings.Replace(t.URL, "sslmode=disable", "application_name=barn", 1)))
		defer conn.Close(t)
		OK(conn.Ping(t))
		status := conn.PgConn().ParameterStatus
		Equal(strings.Split(status("server_version"), ".")[0], "16")
		for name, want := range map[string]string{
			"server_encoding": "UTF8", "client_encoding": "UTF8", "DateStyle": "ISO, MDY",
			"integer_datetimes": "on", "standard_conforming_strings": "on", "application_name": "barn",
		} {
			Equal(name+"="+status(name), name+"="+want)
		}
		Equal(one[uint32](t, conn, "SELECT pg_backend_pid()"), conn.PgConn().PID())
		Must(conn.Exec(t, "SET TIME ZONE 'Asia/Tokyo'"))
		Equal(status("TimeZone"), "Asia/Tokyo")
	})

	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec,
		pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		p.Step("mode "+mode.String(), func(t *T) {
			type item struct {
				ID    int64
				Name  string
				Price float64
				Photo []byte
				Note  *string
			}
			conn := t.Connect(func(c *pgx.ConnConfig) { c.DefaultQueryExecMode = mode })
			table := fmt.Sprintf("items_%d", mode)
			Must(conn.Exec(t, "CREATE TABLE "+table+" (id bigserial PRIMARY KEY, name text, price numeric(8,2), photo bytea, note text, added timestamptz)"))
			added := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
			for i, name := range []string{"pail", `it's a \ "rope"`, "fóðr 🐄"} {
				insert := "INSERT INTO " + table + " (name, price, photo, note, added) VALUES ($1, $2, $3, $4, $5) RETURNING id"
				Equal(one[int](t, conn, insert, name, 1.5*float64(i), []byte{0, 0xff, byte(i)}, nil, added), i+1)
			}
			rows := Must(conn.Query(t, "SELECT id, name, price, photo, note FROM "+table+" WHERE id > $1 AND added = $2 ORDER BY id LIMIT $3", 1, added, 5))
			Equal(Must(pgx.CollectRows(rows, pgx.RowToStructByName[item])), []item{
				{2, `it's a \ "rope"`, 1.5, []byte{0, 0xff, 1}, nil}, {3, "fóðr 🐄", 3, []byte{0, 0xff, 2}, nil},
			})
			Equal(Must(conn.Exec(t, "UPDATE "+table+" SET price = price - $1 WHERE id = ANY($2)", -1, []int64{1, 3, 9})).String(), "UPDATE 2")
			Equal(Must(conn.Exec(t, "DELETE FROM "+table+" WHERE price > $1", 2)).String(), "DELETE 1")
			Is(conn.QueryRow(t, "SELECT id FROM "+table+" WHERE id = $1", 3).Scan(new(int)), pgx.ErrNoRows)
		})
	}

	p.Step("describe infers parameter and column types", func(t *T) {
		t.Exec("CREATE TABLE described (id int, code varchar(10), price numeric(8,2), at timestamptz)")
		conn := t.Connect()
		d := Must(conn.Prepare(t, "", `SELECT code, price, count(*) OVER (), id + 1 AS next FROM described
			WHERE id = ANY($1) AND code = $2 AND ($3::bool OR price > $4) AND at < coalesce($5, now()) LIMIT $6`))
		Equal(d.ParamOIDs, []uint32{pgtype.Int4ArrayOID, pgtype.TextOID, pgtype.BoolOID, pgtype.NumericOID, pgtype.TimestamptzOID, pgtype.Int8OID})
		table := one[uint32](t, conn, "SELECT 'described'::regclass::oid")
		field := func(name string, table uint32, number uint16, oid uint32, size int16, modifier int32) pgconn.FieldDescription {
			return pgconn.FieldDescription{Name: name, TableOID: table, TableAttributeNumber: number, DataTypeOID: oid, DataTypeSize: size, TypeModifier: modifier}
		}
		Equal(d.Fields, []pgconn.FieldDescription{
			field("code", table, 2, pgtype.VarcharOID, -1, 14), field("price", table, 3, pgtype.NumericOID, -1, 8<<16+2+4),
			field("count", 0, 0, pgtype.Int8OID, 8, -1), field("next", 0, 0, pgtype.Int4OID, 4, -1),
		})
	})

	p.Step("prepared statement survives DDL", func(t *T) {
		t.Exec("CREATE TABLE rebuilt (id int, name text); INSERT INTO rebuilt VALUES (1, 'old')")
		conn := t.Connect()
		Must(conn.Prepare(t, "by_id", "SELECT name FROM rebuilt WHERE id = $1"))
		for range 8 {
			Equal(one[string](t, conn, "by_id", 1), "old")
		}
		t.Exec("ALTER TABLE rebuilt ADD extra int DEFAULT 7; CREATE INDEX ON rebuilt (id)")
		Equal(one[string](t, conn, "by_id", 1), "old")
		t.Exec("DROP TABLE rebuilt")
		State(conn.QueryRow(t, "by_id", 1).Scan(new(string)), "42P01")
		t.Exec("CREATE TABLE rebuilt (name text, id int); INSERT INTO rebuilt VALUES ('new', 1)")
		Equal(one[string](t, conn, "by_id", 1), "new")
	})

	p.Step("cached statement whose result type changes", func(t *T) {
		t.Exec("CREATE TABLE widened (a int); INSERT INTO widened VALUES (1)")
		conn := t.Connect()
		const query = "SELECT * FROM widened WHERE a = $1"
		Equal(one[int](t, conn, query, 1), 1)
		t.Exec("ALTER TABLE widened ADD b int DEFAULT 2")
		var a, b int
		State(conn.QueryRow(t, query, 1).Scan(&a), "0A000")
		OK(conn.QueryRow(t, query, 1).Scan(&a, &b)) // pgx has dropped the stale statement
		Equal([]int{a, b}, []int{1, 2})
	})
}

func pgxBulkSteps(p *Plan) {
	p.Step("batch", func(t *T) {
		t.Exec("CREATE TABLE batched (n int PRIMARY KEY)")
		var batch pgx.Batch
		for n := 1; n <= 1000; n++ {
			batch.Queue("INSERT INTO batched VALUES ($1)", n)
		}
		var sum int
		batch.Queue("SELECT sum(n) FROM batched").QueryRow(func(row pgx.Row) error { return row.Scan(&sum) })
		OK(t.Connect().SendBatch(t, &batch).Close())
		Equal(sum, 500500)
	})

	p.Step("a failed batch leaves nothing behind", func(t *T) {
		t.Exec("CREATE TABLE half_batched (n int PRIMARY KEY)")
		var batch pgx.Batch
		for _, n := range []int{1, 2, 1, 3} {
			batch.Queue("INSERT INTO half_batched VALUES ($1)", n)
		}
		conn := t.Connect()
		State(conn.SendBatch(t, &batch).Close(), "23505")
		Equal(one[int](t, conn, "SELECT count(*) FROM half_batched"), 0)
	})

	p.Step("insert from unnested arrays", func(t *T) {
		t.Exec("CREATE TABLE unnested (id int PRIMARY KEY, name text); INSERT INTO unnested VALUES (2, 'old')")
		Equal(Must(t.Connect().Exec(t, `INSERT INTO unnested SELECT * FROM unnest($1::int[], $2::text[])
			ON CONFLICT (id) DO UPDATE SET name = excluded.name`, []int{1, 2}, []*string{nil, new("new")})).String(), "INSERT 0 2")
		t.Want("SELECT * FROM unnested ORDER BY id", "1|NULL", "2|new")
	})

	p.Step("65535 parameters", func(t *T) {
		t.Exec("CREATE TABLE many (a int, b int, c int)")
		var tuples []string
		var args []any
		for n := 1; n < 65535; n += 3 {
			tuples = append(tuples, fmt.Sprintf("($%d,$%d,$%d)", n, n+1, n+2))
			args = append(args, n, n+1, n+2)
		}
		Must(t.Connect().Exec(t, "INSERT INTO many VALUES "+strings.Join(tuples, ","), args...))
		t.Want("SELECT count(*), sum(a + b + c) FROM many", "21845|2147450880")
	})

	p.Step("CopyFrom", func(t *T) {
		t.Exec("CREATE TABLE copied (id bigint PRIMARY KEY, name text, at timestamptz, tags int[], source text DEFAULT 'copy')")
		rows := pgx.CopyFromSlice(20000, func(i int) ([]any, error) {
			return []any{i, fmt.Sprint("row\t", i), time.Unix(int64(i), 0), []int{i, 1}}, nil
		})
		Equal(Must(t.Connect().CopyFrom(t, pgx.Identifier{"copied"}, []string{"id", "name", "at", "tags"}, rows)), 20000)
		t.Want("SELECT count(*), sum(id) FROM copied", "20000|199990000")
		t.Want("SELECT * FROM copied WHERE id = 3661", "3661|row\t3661|1970-01-01 01:01:01+00|{3661,1}|copy")
	})

	p.Step("a failed CopyFrom leaves nothing behind", func(t *T) {
		t.Exec("CREATE TABLE half_copied (id int PRIMARY KEY)")
		conn := t.Connect()
		load := func(row func(int) ([]any, error)) error {
			return Err(conn.CopyFrom(t, pgx.Identifier{"half_copied"}, []string{"id"}, pgx.CopyFromSlice(30000, row)))
		}
		State(load(func(i int) ([]any, error) { return []any{i % 100}, nil }), "23505")
		State(load(func(i int) ([]any, error) {
			if i == 20000 {
				return nil, errors.New("the source broke")
			}
			return []any{i}, nil
		}), "57014")
		Equal(one[int](t, conn, "SELECT count(*) FROM half_copied"), 0)
	})

	p.Step("CopyTo", func(t *T) {
		var out strings.Builder
		tag := Must(t.Connect().PgConn().CopyTo(t, &out, `COPY (VALUES (1, 'a,b'), (2, NULL), (3, ''), (4, 'say "moo"')) TO STDOUT (FORMAT csv)`))
		Equal(tag.String(), "COPY 4")
		SameText(out.String(), "1,\"a,b\"\n2,\n3,\"\"\n4,\"say \"\"moo\"\"\"\n")
	})

	p.Step("an 8 MB value", func(t *T) {
		t.Exec("CREATE TABLE blobs (id int PRIMARY KEY, body bytea, reads int)")
		body := make([]byte, 8<<20)
		for i := range body {
			body[i] = byte(i * i >> 7)
		}
		conn := t.Connect()
		Must(conn.Exec(t, "INSERT INTO blobs VALUES (1, $1, 0)", body))
		Must(conn.Exec(t, "UPDATE blobs SET reads = 1"))
		Equal(string(one[[]byte](t, conn, "SELECT body FROM blobs")) == string(body), true)
	})
}

func pgxErrorSteps(p *Plan) {
	fields := func(err error) *pgconn.PgError {
		e, ok := errors.AsType[*pgconn.PgError](err)
		if !ok {
			Fail("got %v, want an error from the server", err)
		}
		return e
	}

	p.Step("constraint errors name their objects", func(t *T) {
		t.Exec(`CREATE TABLE herds (id int PRIMARY KEY, name text NOT NULL UNIQUE);
			CREATE TABLE cows (herd_id int REFERENCES herds, age int CHECK (age >= 0));
			INSERT INTO herds VALUES (1, 'red'); INSERT INTO cows VALUES (1, 3)`)
		conn := t.Connect()
		for _, c := range [][2]string{
			{"INSERT INTO herds VALUES (2, 'red')", "23505|public|herds||herds_name_key|Key (name)=(red) already exists."},
			{"INSERT INTO herds VALUES (2, NULL)", "23502|public|herds|name||Failing row contains (2, null)."},
			{"INSERT INTO cows VALUES (5, 1)", `23503|public|cows||cows_herd_id_fkey|Key (herd_id)=(5) is not present in table "herds".`},
			{"DELETE FROM herds", `23503|public|cows||cows_herd_id_fkey|Key (id)=(1) is still referenced from table "cows".`},
			{"UPDATE cows SET age = -1", "23514|public|cows||cows_age_check|Failing row contains (1, -1)."},
		} {
			e := fields(Err(conn.Exec(t, c[0])))
			Equal(strings.Join([]string{e.Code, e.SchemaName, e.TableName, e.ColumnName, e.ConstraintName, e.Detail}, "|"), c[1])
		}
	})

	p.Step("errors at parse, bind and execute", func(t *T) {
		conn := t.Connect()
		e := fields(Err(conn.Exec(t, "SELECT $1::int, nope", 1)))
		Equal(fmt.Sprintln(e.SeverityUnlocalized, e.Code, e.Position, e.Message), "ERROR 42703 17 column \"nope\" does not exist\n")
		State(conn.PgConn().ExecParams(t, "SELECT $1::int", [][]byte{[]byte("x")}, nil, nil, nil).Read().Err, "22P02")
		State(Err(conn.Exec(t, "SELECT $1::text", "a\x00b")), "22021")
		State(Err(conn.Exec(t, "SELECT 6 / (3 - n) FROM generate_series(1, $1::int) n", 5)), "22012")
		Equal(one[int](t, conn, "SELECT $1::int", 7), 7)
	})

	p.Step("RAISE carries its fields", func(t *T) {
		var notices []string
		conn := t.Connect(func(c *pgx.ConnConfig) {
			c.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { notices = append(notices, n.Severity+" "+n.Message) }
		})
		e := fields(Err(conn.Exec(t, `DO $$ BEGIN
			RAISE NOTICE 'checked % pens', 3;
			RAISE EXCEPTION 'pen % is full', 2 USING ERRCODE = 'PC001', DETAIL = 'It holds 8.', HINT = 'Try pen 3.';
		END $$`)))
		Equal(notices, []string{"NOTICE checked 3 pens"})
		Equal([]string{e.Code, e.Message, e.Detail, e.Hint}, []string{"PC001", "pen 2 is full", "It holds 8.", "Try pen 3."})
	})

	p.Step("connect to a missing database", func(t *T) {
		State(Err(pgx.Connect(t, t.Server.URL("missing"))), "3D000")
	})
}

func pgxTransactionSteps(p *Plan) {
	p.Step("savepoints", func(t *T) {
		t.Exec("CREATE TABLE saved (n int PRIMARY KEY)")
		insert := func(tx pgx.Tx, n int) error { return Err(tx.Exec(t, "INSERT INTO saved VALUES ($1)", n)) }
		OK(pgx.BeginFunc(t, t.Connect(), func(tx pgx.Tx) error {
			OK(insert(tx, 1))
			State(pgx.BeginFunc(t, tx, func(tx pgx.Tx) error {
				OK(pgx.BeginFunc(t, tx, func(tx pgx.Tx) error { return insert(tx, 2) }))
				return insert(tx, 1)
			}), "23505")
			t.Want("SELECT count(*) FROM saved", "0")
			return pgx.BeginFunc(t, tx, func(tx pgx.Tx) error { return insert(tx, 3) })
		}))
		t.Want("SELECT n FROM saved ORDER BY n", "1", "3")
	})

	p.Step("a failed transaction refuses work", func(t *T) {
		conn := t.Connect()
		tx := Must(conn.Begin(t))
		Equal(conn.PgConn().TxStatus(), 'T')
		State(Err(tx.Exec(t, "SELECT 1 / 0")), "22012")
		Equal(conn.PgConn().TxStatus(), 'E')
		State(Err(tx.Exec(t, "SELECT $1::int", 1)), "25P02")
		Is(tx.Commit(t), pgx.ErrTxCommitRollback)
		Equal(conn.PgConn().TxStatus(), 'I')
	})

	p.Step("serializable refuses write skew", func(t *T) {
		t.Exec("CREATE TABLE gates (id int PRIMARY KEY, shut bool); INSERT INTO gates VALUES (1, true), (2, true)")
		var txs [2]pgx.Tx
		for i := range txs {
			txs[i] = Must(t.Connect().BeginTx(t, pgx.TxOptions{IsoLevel: pgx.Serializable}))
			Equal(one[int](t, txs[i], "SELECT count(*) FROM gates WHERE shut"), 2)
		}
		open := func(i int) error {
			return errors.Join(Err(txs[i].Exec(t, "UPDATE gates SET shut = false WHERE id = $1", i+1)), txs[i].Commit(t))
		}
		OK(open(0))
		State(open(1), "40001")
		t.Want("SELECT id FROM gates WHERE shut", "2")
	})

	p.Step("a deadlock has one victim", func(t *T) {
		t.Exec("CREATE TABLE crossed (id int PRIMARY KEY, n int); INSERT INTO crossed VALUES (0, 0), (1, 0)")
		const bump = "UPDATE crossed SET n = n + 1 WHERE id = $1"
		var txs [2]pgx.Tx
		var errs [2]error
		for i := range txs {
			txs[i] = Must(t.Connect().Begin(t))
			Must(txs[i].Exec(t, bump, i))
		}
		t.Parallel(2, func(i int) { errs[i] = errors.Join(Err(txs[i].Exec(t, bump, 1-i)), txs[i].Commit(t)) })
		State(errors.Join(errs[:]...), "40P01")
		t.Want("SELECT n FROM crossed", "1", "1")
	})

	p.Step("pool of concurrent transfers", func(t *T) {
		t.Exec("CREATE TABLE purses (id int PRIMARY KEY, coins int); INSERT INTO purses VALUES (0, 1000), (1, 0), (2, 0)")
		pool := t.Pool(8)
		t.Parallel(16, func(i int) {
			for range 25 {
				OK(pgx.BeginFunc(t, pool, func(tx pgx.Tx) error {
					Must(tx.Exec(t, "UPDATE purses SET coins = coins - 2 WHERE id = 0"))
					return Err(tx.Exec(t, "UPDATE purses SET coins = coins + 2 WHERE id = $1", 1+i%2))
				}))
				Equal(one[int](t, pool, "SELECT sum(coins) FROM purses"), 1000)
			}
		})
		t.Want("SELECT coins FROM purses ORDER BY id", "200", "400", "400")
	})
}

func pgxConnectionSteps(p *Plan) {
	p.Step("LISTEN and NOTIFY", func(t *T) {
		listener, sender := t.Connect(), t.Connect()
		Must(listener.Exec(t, "LISTEN barn"))
		Must(sender.Exec(t, "BEGIN; NOTIFY barn, 'undone'; ROLLBACK"))
		Must(sender.Exec(t, "BEGIN; NOTIFY barn, 'one'; NOTIFY barn, 'one'; NOTIFY field, 'elsewhere'"))
		Must(t.Connect().Exec(t, "SELECT pg_notify($1, $2)", "barn", "committed first"))
		Must(sender.Exec(t, "NOTIFY barn, 'two'; COMMIT"))
		Equal(Must(listener.WaitForNotification(t)).Payload, "committed first")
		for _, payload := range []string{"one", "two"} {
			Equal(*Must(listener.WaitForNotification(t)), pgconn.Notification{PID: sender.PgConn().PID(), Channel: "barn", Payload: payload})
		}
	})

	p.Step("context cancel keeps the connection", func(t *T) {
		conn := t.Connect(func(c *pgx.ConnConfig) {
			c.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
				return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: 10 * time.Second}
			}
		})
		for _, endless := range []string{
			"SELECT pg_sleep(60)",
			"SELECT count(*) FROM generate_series(1, 9999) a, generate_series(1, 9999) b, generate_series(1, 9999) c WHERE a + b + c = a * b * 0.5",
		} {
			ctx, cancel := context.WithTimeout(t, 300*time.Millisecond)
			defer cancel()
			State(Err(conn.Exec(ctx, endless)), "57014")
			Equal(one[int](t, conn, "SELECT 1"), 1)
		}
	})

	p.Step("context cancel that drops the connection frees its locks", func(t *T) {
		t.Exec("CREATE TABLE held (n int); INSERT INTO held VALUES (1)")
		conn := t.Connect()
		Must(conn.Exec(t, "BEGIN; UPDATE held SET n = 100"))
		ctx, cancel := context.WithTimeout(t, 300*time.Millisecond)
		defer cancel()
		Is(Err(conn.Exec(ctx, "SELECT pg_sleep(60)")), context.DeadlineExceeded)
		t.Want("UPDATE held SET n = n + 1 RETURNING n", "2")
	})

	p.Step("statement_timeout and lock_timeout", func(t *T) {
		t.Exec("CREATE TABLE busy (n int); INSERT INTO busy VALUES (1)")
		Must(t.Connect().Exec(t, "BEGIN; UPDATE busy SET n = 2"))
		t.Rejects("SET statement_timeout = '100ms'; UPDATE busy SET n = 3", "57014")
		t.Rejects("SET lock_timeout = 100; ALTER TABLE busy ADD m int", "55P03")
		t.Want("SELECT * FROM busy", "1")
	})

	p.Step("pg_stat_activity and pg_terminate_backend", func(t *T) {
		victim := t.Connect(func(c *pgx.ConnConfig) { c.RuntimeParams["application_name"] = "forgotten" })
		Must(victim.Exec(t, "BEGIN"))
		const from = " FROM pg_stat_activity WHERE application_name = 'forgotten'"
		t.Want("SELECT datname, usename, state"+from, "postgres|postgres|idle in transaction")
		t.Want("SELECT pg_terminate_backend(pid)"+from, "t")
		State(Err(victim.WaitForNotification(t)), "57P01")
	})

	p.Step("connection state is private and DISCARD ALL clears it", func(t *T) {
		conn := t.Connect()
		Must(conn.Exec(t, "CREATE TEMP TABLE mine AS SELECT 1 AS n; SET app.tenant = 'a'"))
		Must(conn.Exec(t, "BEGIN; SELECT set_config('app.tenant', 'b', true)"))
		Equal(one[string](t, conn, "SELECT current_setting('app.tenant') || n FROM mine"), "b1")
		Must(conn.Exec(t, "COMMIT"))
		Equal(one[string](t, conn, "SHOW app.tenant"), "a")
		t.Want("SELECT current_setting('app.tenant', true), to_regclass('mine')", "NULL|NULL")
		Must(conn.Exec(t, "DISCARD ALL"))
		State(Err(conn.Exec(t, "TABLE mine")), "42P01")
	})

	p.Step("a schema for each parallel test", func(t *T) {
		t.Parallel(6, func(i int) {
			schema := fmt.Sprint("test_", i)
			conn := t.Connect(func(c *pgx.ConnConfig) { c.RuntimeParams["search_path"] = schema })
			Must(conn.Exec(t, "CREATE SCHEMA "+schema+"; CREATE TABLE things (id serial PRIMARY KEY, owner text)"))
			Equal(one[string](t, conn, "INSERT INTO things (owner) VALUES (current_schema) RETURNING owner || '/' || id"), schema+"/1")
			Must(conn.Exec(t, "DROP SCHEMA "+schema+" CASCADE"))
			State(Err(conn.Exec(t, "TABLE things")), "42P01")
		})
	})
}
