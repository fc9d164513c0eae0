package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/lib/pq"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

func scan[V any](row *sql.Row) (value V) {
	OK(row.Scan(&value))
	return value
}

func libpqSteps(p *Plan) {
	step := func(name string, run func(*T, *sql.DB)) {
		p.Step(name, func(t *T) { run(t, Must(sql.Open("postgres", t.URL))) })
	}

	step("ping and version", func(t *T, db *sql.DB) {
		OK(db.PingContext(t))
		Equal(scan[int](db.QueryRowContext(t, "SHOW server_version_num"))/10000, 16)
		Equal(scan[string](db.QueryRowContext(t, "SELECT left(version(), 14)")), "PostgreSQL 16.")
	})

	step("insert, select, update, delete", func(t *T, db *sql.DB) {
		Must(db.ExecContext(t, "CREATE TABLE stock (id serial PRIMARY KEY, name text NOT NULL, price numeric(8,2), sold bool, photo bytea)"))
		const insert = "INSERT INTO stock (name, price, sold, photo) VALUES ($1, $2, $3, $4) RETURNING id"
		Equal(scan[int](db.QueryRowContext(t, insert, "salt lick", 4.5, true, []byte{0, 1, '\\'})), 1)
		Equal(scan[int](db.QueryRowContext(t, insert, "halter", nil, nil, nil)), 2)
		type row struct {
			Price sql.NullString
			Sold  sql.NullBool
			Photo []byte
		}
		read := func(name string) (r row) {
			OK(db.QueryRowContext(t, "SELECT price, sold, photo FROM stock WHERE name LIKE $1 || '%'", name).Scan(&r.Price, &r.Sold, &r.Photo))
			return r
		}
		Equal(read("salt"), row{sql.NullString{String: "4.50", Valid: true}, sql.NullBool{Bool: true, Valid: true}, []byte{0, 1, '\\'}})
		Equal(read("halt"), row{})
		Equal(Must(Must(db.ExecContext(t, "UPDATE stock SET sold = $1", false)).RowsAffected()), 2)
		Equal(Must(Must(db.ExecContext(t, "DELETE FROM stock WHERE price IS NULL")).RowsAffected()), 1)
		Is(db.QueryRowContext(t, "SELECT id FROM stock WHERE id = $1", 2).Scan(new(int)), sql.ErrNoRows)
	})

	step("column types", func(t *T, db *sql.DB) {
		t.Exec("CREATE TABLE typed (a int8, b varchar(20), c numeric(9,3), d timestamptz, e text[], f jsonb)")
		rows := Must(db.QueryContext(t, "SELECT * FROM typed")) //nolint:rowserrcheck // Only the columns are read.
		defer rows.Close()
		var names []string
		types := Must(rows.ColumnTypes())
		for _, c := range types {
			names = append(names, c.Name()+" "+c.DatabaseTypeName())
		}
		Equal(names, []string{"a INT8", "b VARCHAR", "c NUMERIC", "d TIMESTAMPTZ", "e _TEXT", "f JSONB"})
		Equal(fmt.Sprint(types[1].Length()), "20 true")
		Equal(fmt.Sprint(types[2].DecimalSize()), "9 3 true")
	})

	p.Step("times follow the connection's zone", func(t *T) {
		db := Must(sql.Open("postgres", t.URL+"&timezone=America/New_York"))
		sent := time.Date(2024, 3, 9, 22, 30, 0, 1500, time.FixedZone("", 5*3600+1800))
		var same, nextDay, wall time.Time
		OK(db.QueryRowContext(t, "SELECT $1::timestamptz, $1::timestamptz + interval '1 day', $2::timestamp", sent, sent).Scan(&same, &nextDay, &wall))
		Equal(same.Format(time.RFC3339Nano), "2024-03-09T12:00:00.000002-05:00")
		Equal(nextDay.Sub(same), 23*time.Hour)
		Equal(wall.Format(time.DateTime), "2024-03-09 22:30:00")
	})

	step("arrays", func(t *T, db *sql.DB) {
		words := []string{"plain", "with space", `"quoted"`, `back\slash`, "{braces}", "", "NULL"}
		var back []string
		var doubled []int64
		OK(db.QueryRowContext(t, "SELECT $1::text[], ARRAY(SELECT n * 2 FROM generate_series(1, 9) n WHERE n = ANY($2) ORDER BY n)",
			pq.Array(words), pq.Array([]int64{7, 3})).Scan(pq.Array(&back), pq.Array(&doubled)))
		Equal(back, words)
		Equal(doubled, []int64{6, 14})
	})

	p.Step("binary_parameters", func(t *T) {
		db := Must(sql.Open("postgres", t.URL+"&binary_parameters=yes"))
		Equal(scan[string](db.QueryRowContext(t, "SELECT encode($1, 'hex') || $2::int + 1", []byte{0xca, 0x1f}, 41)), "ca1f42")
	})

	step("several result sets", func(t *T, db *sql.DB) {
		rows := Must(db.QueryContext(t, "SELECT 1 UNION ALL SELECT 2 ORDER BY 1; SELECT 3 WHERE false; SELECT 4"))
		defer rows.Close()
		var sets [][]int
		for more := true; more; more = rows.NextResultSet() {
			var set []int
			for rows.Next() {
				set = append(set, 0)
				OK(rows.Scan(&set[len(set)-1]))
			}
			sets = append(sets, set)
		}
		OK(rows.Err())
		Equal(sets, [][]int{{1, 2}, nil, {4}})
	})

	step("one statement shared by goroutines", func(t *T, db *sql.DB) {
		t.Exec("CREATE TABLE hits (page int PRIMARY KEY, n int)")
		db.SetMaxOpenConns(6)
		hit := Must(db.PrepareContext(t, "INSERT INTO hits VALUES ($1, 1) ON CONFLICT (page) DO UPDATE SET n = hits.n + 1"))
		t.Parallel(12, func(int) {
			for page := range 30 {
				Must(hit.ExecContext(t, page))
			}
		})
		t.Want("SELECT count(*), min(n), max(n) FROM hits", "30|12|12")
	})

	step("transaction options", func(t *T, db *sql.DB) {
		t.Exec("CREATE TABLE tally (n int); INSERT INTO tally VALUES (1)")
		tx := Must(db.BeginTx(t, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}))
		defer func() { _ = tx.Rollback() }()
		Equal(scan[string](tx.QueryRow("SHOW transaction_isolation")), "repeatable read")
		Equal(scan[int](tx.QueryRow("SELECT n FROM tally")), 1)
		t.Exec("UPDATE tally SET n = 2")
		Equal(scan[int](tx.QueryRow("SELECT n FROM tally")), 1)
		State(Err(tx.Exec("DELETE FROM tally")), "25006")
		Is(tx.Commit(), pq.ErrInFailedTransaction)
	})

	step("COPY FROM STDIN", func(t *T, db *sql.DB) {
		t.Exec("CREATE TABLE loaded (id int PRIMARY KEY, body text, raw bytea, note text)")
		tx := Must(db.BeginTx(t, nil))
		defer func() { _ = tx.Rollback() }()
		load := Must(tx.Prepare("COPY loaded (id, body, raw, note) FROM STDIN"))
		for id := range 5000 {
			Must(load.Exec(id, "tab\there \\N", []byte{byte(id)}, nil))
		}
		Equal(Must(Must(load.Exec()).RowsAffected()), 5000)
		OK(load.Close())
		OK(tx.Commit())
		t.Want("SELECT * FROM loaded WHERE id = 4999", "4999|tab\there \\N|\\x87|NULL")
	})

	step("error fields", func(t *T, db *sql.DB) {
		t.Exec("CREATE TABLE codes (a int, b varchar(2), UNIQUE (a, b)); INSERT INTO codes VALUES (1, 'x')")
		const insert = "INSERT INTO codes VALUES ($1, $2)"
		err := Err(db.ExecContext(t, insert, 1, "x"))
		State(err, "23505")
		e, _ := errors.AsType[*pq.Error](err)
		Equal([]string{e.Message, e.Table, e.Constraint, e.Detail}, []string{
			`duplicate key value violates unique constraint "codes_a_b_key"`, "codes", "codes_a_b_key", "Key (a, b)=(1, x) already exists.",
		})
		State(Err(db.ExecContext(t, insert, 1, "long")), "22001")
		State(Err(db.ExecContext(t, insert, int64(1)<<31, "y")), "22003")
	})

	step("context cancel", func(t *T, db *sql.DB) {
		db.SetMaxOpenConns(1)
		OK(db.PingContext(t))
		ctx, cancel := context.WithTimeout(t, 500*time.Millisecond)
		defer cancel()
		State(Err(db.ExecContext(ctx, "SELECT pg_sleep(60)")), "57014")
		Equal(scan[int](db.QueryRowContext(t, "SELECT 1")), 1)
	})

	p.Step("listener hears a trigger", func(t *T) {
		t.Exec(`CREATE TABLE births (id int, tag text);
			CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN PERFORM pg_notify('Births', json_build_object('op', TG_OP, 'row', row_to_json(NEW))::text); RETURN NULL; END $$;
			CREATE TRIGGER announce AFTER INSERT ON births FOR EACH ROW EXECUTE FUNCTION announce()`)
		listener := pq.NewListener(t.URL, time.Second, time.Second, nil)
		OK(listener.Listen("Births"))
		OK(listener.Ping())
		t.Exec("INSERT INTO births VALUES (1, 'A-1')")
		select {
		case n := <-listener.Notify:
			Equal(n.Extra, `{"op" : "INSERT", "row" : {"id":1,"tag":"A-1"}}`)
		case <-t.Done():
			Fail("no notification")
		}
	})
}
